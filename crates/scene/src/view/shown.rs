//! What is on screen, and the frame that draws it.

use std::sync::Arc;

use planish_normals::Source;
use planish_render::{Camera, Frame, Overlay, Placement, Segments};

use crate::document::Document;
use crate::view::builder::Built;
use crate::view::layout::Layout;
use crate::{ObjectId, Settings};

/// What is on screen.
#[derive(Default)]
pub(crate) struct Shown {
    pub settings: Settings,
    pub objects: Vec<(ObjectId, Built)>,
    pub layout: Arc<Layout>,
    pub grid: Option<(Segments, Placement)>,
}

impl Shown {
    /// The document's choices of display and visibility need no building, so they apply at once.
    pub(crate) fn frame(&self, camera: Camera, document: &Document) -> Frame<'_> {
        let mut display = document.settings.display;
        display.silhouettes = self.settings.overlays.features;
        // Curvature has its colours only once the worker has made them.
        if document.settings.shows_curvature() != self.settings.shows_curvature() {
            display.style = self.settings.display.style;
        }
        let mut frame = Frame::new(camera, display);
        frame.legend = self.settings.shows_curvature().then(|| self.layout.top_curvature() as f32);
        frame
            .overlays
            .extend(self.grid.iter().map(|(segments, placement)| Overlay::new(segments, *placement)));
        for ((id, built), &placement) in self.objects.iter().zip(&self.layout.placements) {
            let (open, surface) = (document.objects.get(*id), &built.surface.0);
            if open.is_some_and(|open| !open.is_visible(None)) {
                continue;
            }
            let look = |labels| {
                open.is_none_or(|open| open.shows(labels))
                    .then(|| built.appearance.0.look(built.wanted.model.mesh(), labels.material))
            };
            let mut object = planish_render::Object::new(&surface.mesh);
            (object.placement, object.lit) = (placement, built.wanted.normals.source != Source::None);
            object.looks = surface.labels.iter().map(look).collect();
            frame.objects.push(object);
            let features = surface.sketched.iter().filter(|_| self.settings.overlays.features);
            frame.overlays.extend(features.map(|sketched| Overlay::new(&sketched.features, placement)));
            frame.overlays.extend(built.overlays.iter().map(|segments| Overlay::new(&segments.0, placement)));
        }
        frame
    }
}
