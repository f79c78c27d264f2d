//! What is on screen, and the frame that draws it.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3A};
use planish_gpu::Gpu;
use planish_mesh::{Labels, Problem, linear_color};
use planish_normals::Source;
use planish_render::{Camera, Frame, Overlay, Segments};

use crate::document::Document;
use crate::view::builder::Built;
use crate::view::layout::Layout;
use crate::view::overlay::{self, Stroke};
use crate::view::tints::tints;
use crate::view::viewpoint::Viewpoint;
use crate::{Handle, ObjectId, Settings};

/// In pixels, how far toward the eye a silhouette is drawn, so that the surface on its inner side does not cover it.
const FORWARD: f64 = 3.0;

/// What is on screen.
#[derive(Default)]
pub(crate) struct Shown {
    pub settings: Settings,
    pub objects: Vec<Built>,
    pub layout: Arc<Layout>,
    pub grid: Option<(Segments, DAffine3)>,
    /// By file and cage.
    pub selection: HashMap<(ObjectId, usize), Segments>,
    /// As the last frame saw them.
    pub silhouettes: Option<(Segments, DAffine3)>,
}

impl Shown {
    /// Of the files, in order.
    pub(crate) fn ids(&self) -> impl Iterator<Item = ObjectId> {
        self.objects.chunk_by(|a, b| a.wanted.id == b.wanted.id).map(|cages| cages[0].wanted.id)
    }

    /// Each instance that is shown, and which of its parts are.
    pub(crate) fn instances<'a: 'b, 'b>(
        &'a self,
        document: &'b Document,
    ) -> impl Iterator<Item = (&'a Built, &'a DAffine3, impl Fn(&Labels) -> bool + 'b)> + 'b {
        self.objects.iter().flat_map(move |built| {
            built.wanted.shown(document).map(move |(placement, _, shows)| (built, placement, shows))
        })
    }

    pub(crate) fn mark_selection(&mut self, gpu: &Gpu, document: &Document) {
        self.selection.clear();
        for built in self.objects.iter().filter(|built| built.wanted.first == 0) {
            let id = built.wanted.id;
            let cage = built.wanted.number;
            let count = built.cage().positions().len() as u32;
            let selected = document
                .selection
                .range(Handle::new(id, cage, [0; 2])..=Handle::new(id, cage, [u32::MAX; 2]));
            // The document may be a save ahead of what is shown.
            let strokes = overlay::selection(
                built.cage(),
                selected.map(|handle| handle.vertices).filter(|ends| ends[1] < count),
                &document.settings.display,
            );
            self.selection.extend(
                Some(strokes)
                    .filter(|all| !all.is_empty())
                    .and_then(|all| Some(((id, cage), overlay::upload(gpu, &all).ok()?.0))),
            );
        }
    }

    /// Finds the silhouettes for the next frame. They are kept as seen from the camera's target, where `f32` is enough.
    pub(crate) fn trace(
        &mut self,
        gpu: &Gpu,
        document: &Document,
        Viewpoint { camera, size, .. }: Viewpoint,
    ) -> Result<(), Problem> {
        let (color, width) = overlay::silhouette_pen(&document.settings);
        let mut strokes = Vec::new();
        let view = camera.view();
        let step = FORWARD * 2.0 * f64::from(camera.lens().0) / f64::from(size[1]);
        for (built, placement, shows) in
            self.instances(document).filter(|_| document.settings.shows_silhouettes())
        {
            let sketched = built.surface.0.sketched.as_ref().and_then(|sketch| sketch.contours.as_ref());
            let Some(contours) = sketched.or(built.lines.contours.as_ref().map(|made| &made.0)) else {
                continue;
            };
            let matrix = view * *placement;
            let seen = |point: Vec3A| {
                let point = matrix.transform_point3(point.as_dvec3());
                (if camera.orthographic { point + step * DVec3::Z } else { point * (1.0 - step) } + DVec3::Z)
                    .as_vec3()
                    .into()
            };
            strokes.extend(
                contours
                    .seen(&camera, size[1], placement, shows)
                    .iter()
                    .map(|piece| Stroke::new(piece.ends.map(seen), color, width)),
            );
        }
        let placement =
            DAffine3::from_mat3_translation(glam::DMat3::from_mat4(view).inverse(), camera.target.into());
        self.silhouettes =
            if strokes.is_empty() { None } else { Some((overlay::upload(gpu, &strokes)?.0, placement)) };
        Ok(())
    }

    /// The document's choices of display and visibility need no building, so they apply at once.
    pub(crate) fn frame(&self, camera: Camera, document: &Document) -> Frame<'_> {
        let mut display = document.settings.display;
        let quantity = self.settings.quantity();
        // A measure has its colours only once the worker has made them.
        if document.settings.quantity() != quantity {
            display.style = self.settings.display.style;
        }
        let mut frame = Frame::new(camera, display);
        let tints = tints(document);
        if let Some((quantity, first)) = quantity.zip(self.objects.first()) {
            frame.legend = first.top;
            frame.legend_title = quantity.title(first.wanted.space.meters_per_unit);
        }
        frame.is_rigid = true;
        frame
            .overlays
            .extend(self.grid.iter().map(|(segments, placement)| Overlay::new(segments, *placement)));
        let line_work = |segments, placement| {
            let mut overlay = Overlay::new(segments, placement);
            overlay.can_be_dashed = true;
            overlay
        };
        frame
            .overlays
            .extend(self.silhouettes.iter().map(|(segments, placement)| line_work(segments, *placement)));
        for built @ Built { wanted, lines, surface, .. } in &self.objects {
            let look = |labels: &Labels| {
                let mut look = built.appearance.0.look(built.cage(), labels.material);
                let is_bare = look.color == planish_render::Look::default().color;
                look.color = tints
                    .get(&wanted.id)
                    .copied()
                    .or(document.settings.color.filter(|_| is_bare).map(linear_color))
                    .unwrap_or(look.color);
                look
            };
            let looks = Vec::from_iter(surface.0.labels.iter().map(look));
            for (&placement, _, shows) in wanted.shown(document) {
                let mut object = planish_render::Object::new(&surface.0.mesh);
                object.placement = placement;
                object.lit = wanted.normals.source != Source::None;
                object.looks = surface
                    .0
                    .labels
                    .iter()
                    .zip(&looks)
                    .map(|(labels, look)| shows(labels).then_some(*look))
                    .collect();
                frame.objects.push(object);
                let sketched = surface
                    .0
                    .sketched
                    .iter()
                    .filter(|_| self.settings.shows_features())
                    .map(|sketch| &sketch.features);
                frame.overlays.extend(
                    sketched
                        .chain(lines.features.iter().map(|made| &made.0))
                        .map(|segments| line_work(segments, placement)),
                );
                frame.overlays.extend(lines.marks.iter().map(|made| Overlay::new(&made.0, placement)));
                let Some((cage, body)) = &lines.cage else { continue };
                let selection = self.selection.get(&(wanted.id, wanted.number));
                for (segments, keeps_color) in
                    selection.map(|chosen| (chosen, true)).into_iter().chain([(&cage.0, false)])
                {
                    let mut overlay = Overlay::new(segments, placement);
                    overlay.body = Some(&body.0);
                    overlay.keeps_color = keeps_color;
                    frame.overlays.push(overlay);
                }
            }
        }
        frame
    }
}
