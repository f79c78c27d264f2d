//! The layers of what is drawn over a cage's surface.

use planish_gpu::{Edges, GpuMesh};
use planish_mesh::Mesh;
use planish_render::Mode;

use crate::Settings;
use crate::view::builder::{Builder, Layer, Lines, Stop, at_any_level};
use crate::view::contour::Contours;
use crate::view::overlay::{self, Stroke};
use crate::view::wanted::Wanted;

impl Builder<'_> {
    pub(super) fn lines(&self, wanted: &Wanted, cage: &Mesh) -> Result<Lines, Stop> {
        let Settings { subdivision, overlays, display, .. } = self.settings;
        let is_sketched = wanted.is_sketched(self.settings);
        let subdivision = if is_sketched { wanted.stand_in(subdivision) } else { *subdivision };
        let refined = || self.refined(wanted, cage, &subdivision);
        let mut lines = Lines::default();
        let strokes = |layer, make: &dyn Fn() -> Result<Vec<Stroke>, Stop>| {
            self.layer(wanted, layer, |_| Ok(overlay::upload(self.gpu, &make()?)?))
        };
        if cage.is_cloud() || !cage.elements().is_empty() {
            lines
                .marks
                .push(strokes(Layer::Elements(subdivision), &|| Ok(overlay::elements(&refined()?.0)))?);
        }
        if overlays.normals {
            lines.marks.push(strokes(Layer::NormalLines(subdivision, wanted.normals), &|| {
                Ok(wanted.normal_lines(&refined()?.0)?)
            })?);
        }
        if self.settings.shows_features() && !is_sketched {
            lines
                .features
                .push(strokes(Layer::Features(subdivision), &|| Ok(overlay::features(&refined()?.0)))?);
        }
        if self.settings.shows_silhouettes() && !is_sketched {
            let contours = self.layer(wanted, Layer::Contours(subdivision), |_| {
                let contours = Contours::new(&refined()?.0, false)?;
                let bytes = contours.bytes();
                Ok((contours, bytes))
            })?;
            if display.mode == Mode::Outline && subdivision.level == 0 {
                let layer = Layer::HardEdges(subdivision, display.is_light());
                lines.features.insert(0, strokes(layer, &|| Ok(overlay::hard_edges(&contours.0, display)))?);
            }
            lines.contours = Some(contours);
        }
        if overlays.cage {
            let body = self.layer(wanted, Layer::Body(at_any_level(subdivision)), |_| {
                let bare = Mesh::new(cage.positions().to_vec(), cage.topology().clone())?;
                Ok((GpuMesh::upload(self.gpu.device(), &bare, Edges::Without)?, 2 * bare.bytes()))
            })?;
            lines.cage =
                Some((strokes(Layer::Cage(at_any_level(subdivision)), &|| Ok(overlay::cage(cage)?))?, body));
        }
        Ok(lines)
    }
}

impl Wanted {
    pub(crate) fn normal_lines(&self, refined: &Mesh) -> Result<Vec<Stroke>, planish_mesh::Problem> {
        let mesh = planish::with_normals(refined, &self.normals, self.model.path(), &mut Default::default())?;
        Ok(overlay::normals(&mesh, self.normals.shading == planish_normals::Shading::Flat))
    }
}
