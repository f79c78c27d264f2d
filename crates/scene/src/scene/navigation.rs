//! Moves the camera by what is in the picture.

use glam::{DVec3, Vec3};
use planish_mesh::{Problem, vector_area};
use planish_render::Camera;

use crate::document::handle::{neighbours, wedges};
use crate::view::builder::Built;
use crate::{Handle, Scene};

/// The eye stops this far from a surface, as a share of the scene's size. Nearer, `f32` would show.
const CLOSEST: f64 = 1e-4;
/// An edge or a vertex is looked at from this many times the length of the edges round it.
const EDGES_AWAY: f64 = 12.0;

impl Scene {
    /// The point of a surface at a place in a picture of this size, in pixels from its top left corner.
    pub fn point_at(&mut self, place: [f64; 2], size: [u32; 2]) -> Result<Option<[f64; 3]>, Problem> {
        Ok(self.renderer.point_at(&self.shown.frame(self.camera, &self.document), size, place)?)
    }

    /// Zooms toward what is at a place in the picture. That stays where it is, and is never passed through.
    pub fn zoom_at(&mut self, place: [f64; 2], size: [u32; 2], factor: f64) -> Result<(), Problem> {
        let point = self.point_at(place, size)?.unwrap_or(self.camera.unproject(place, size));
        self.camera.zoom_toward(point, 1.0);
        let most = self.camera.distance / (CLOSEST * self.shown.layout.size());
        self.camera.zoom_toward(point, factor.min(most.max(1.0)));
        Ok(())
    }

    fn built(&self, handle: &Handle) -> Option<&Built> {
        let is_own = |built: &&Built| (built.wanted.id, built.wanted.number) == (handle.object, handle.cage);
        self.shown
            .objects
            .iter()
            .find(is_own)
            .filter(|built| (handle.vertices[1] as usize) < built.cage().positions().len())
    }

    /// Where the ends of an edge, or a vertex twice, are in the world, for each instance.
    pub fn ends(&self, handle: Handle) -> Vec<[[f64; 3]; 2]> {
        let Some(built) = self.built(&handle) else { return Vec::new() };
        let points = handle.vertices.map(|vertex| built.cage().positions()[vertex as usize]);
        built
            .wanted
            .placements
            .iter()
            .map(|placement| {
                points.map(|point| placement.transform_point3(glam::Vec3::from(point).as_dvec3()).into())
            })
            .collect()
    }

    /// A camera that looks straight at an edge or a vertex, from close by.
    pub fn camera_at(&self, handle: Handle) -> Option<Camera> {
        let built = self.built(&handle)?;
        let [a, b] = self.ends(handle).first()?.map(DVec3::from);
        let cage = built.cage();
        let matrix = glam::DMat4::from(built.wanted.placements[0]);
        let faces = handle.vertices.into_iter().flat_map(|vertex| wedges(cage.topology(), vertex));
        let normal: DVec3 = faces
            .map(|wedge| vector_area(cage.positions(), cage.topology().face(wedge.1)).normalize_or_zero())
            .sum();
        let around = neighbours(cage.topology(), handle.vertices[0]);
        let length = |&vertex: &u32| {
            matrix.transform_point3(Vec3::from(cage.positions()[vertex as usize]).as_dvec3()).distance(a)
        };
        let size = self.shown.layout.size();
        let mean = around.iter().map(length).sum::<f64>() / around.len().max(1) as f64;
        let mut camera =
            self.camera.looking_along(matrix.inverse().transpose().transform_vector3(normal).into());
        camera.target = a.midpoint(b).into();
        camera.distance = (EDGES_AWAY * mean).min(2.0 * size).max(CLOSEST * size);
        Some(camera).filter(|_| (a + b).is_finite())
    }
}
