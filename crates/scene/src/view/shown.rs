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
    pub objects: Vec<Built>,
    pub layout: Arc<Layout>,
    pub grid: Option<(Segments, Placement)>,
}

impl Shown {
    /// Of the files, in order.
    pub(crate) fn ids(&self) -> impl Iterator<Item = ObjectId> {
        self.objects
            .iter()
            .map(|built| &built.wanted)
            .filter(|wanted| wanted.number == 0)
            .map(|wanted| wanted.id)
    }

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
        for built @ Built { wanted, .. } in &self.objects {
            let (open, surface) = (document.objects.get(wanted.id), &built.surface.0);
            if open.is_some_and(|open| !open.is_visible(None)) {
                continue;
            }
            let cage = &built.cages.0.prototypes[wanted.number].mesh;
            let looks = Vec::from_iter(
                surface.labels.iter().map(|labels| built.appearance.0.look(cage, labels.material)),
            );
            for (&placement, name) in wanted.placements.iter().zip(&wanted.model.names[wanted.number]) {
                let mut object = planish_render::Object::new(&surface.mesh);
                (object.placement, object.lit) = (placement, wanted.normals.source != Source::None);
                object.looks = surface
                    .labels
                    .iter()
                    .zip(&looks)
                    .map(|(labels, look)| open.is_none_or(|open| open.shows(name, labels)).then_some(*look))
                    .collect();
                if !name.is_empty() && !looks.is_empty() && object.looks.iter().all(Option::is_none) {
                    continue;
                }
                frame.objects.push(object);
                let features = surface.sketched.iter().filter(|_| self.settings.overlays.features);
                frame.overlays.extend(features.map(|sketched| Overlay::new(&sketched.features, placement)));
                frame
                    .overlays
                    .extend(built.overlays.iter().map(|segments| Overlay::new(&segments.0, placement)));
            }
        }
        frame
    }
}
