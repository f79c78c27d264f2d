//! MikkTSpace tangents (Mikkelsen 2008), which bakers and engines agree on.

use bevy_mikktspace::{Geometry, TangentSpace, generate_tangents};
use glam::Vec3;
use planish_mesh::{Attribute, Mesh};

/// A unit tangent for each corner, along increasing `u`, with the sign of the bitangent as its fourth number.
/// Returns `None` unless the mesh has both normals and UVs.
pub fn tangents(mesh: &Mesh) -> Option<Attribute<4>> {
    let corner_count = mesh.topology().indices().len();
    let mut input = Triangles {
        mesh,
        normals: mesh.normals()?,
        uvs: mesh.uvs()?,
        triangles: mesh.triangles(),
        tangents: vec![[0.0; 4]; corner_count],
    };
    generate_tangents(&mut input).ok()?;
    let tangents = (0..corner_count).map(|corner| {
        let [x, y, z, sign] = input.tangents[corner];
        let tangent = Vec3::new(x, y, z)
            .try_normalize()
            .unwrap_or_else(|| input.unit_normal(corner).any_orthonormal_vector());
        tangent.extend(if sign < 0.0 { -1.0 } else { 1.0 }).into()
    });
    Some(Attribute::trusted(tangents.collect(), (0..corner_count as u32).collect()))
}

struct Triangles<'a> {
    mesh: &'a Mesh,
    normals: &'a Attribute<3>,
    uvs: &'a Attribute<2>,
    triangles: Vec<[u32; 3]>,
    tangents: Vec<[f32; 4]>,
}

impl Triangles<'_> {
    fn unit_normal(&self, corner: usize) -> Vec3 {
        Vec3::from(self.normals.at(self.mesh.topology(), corner).unwrap_or_default()).normalize_or(Vec3::Z)
    }
}

impl Geometry for Triangles<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, vertex: usize) -> [f32; 3] {
        self.mesh.positions()[self.mesh.topology().indices()[self.triangles[face][vertex] as usize] as usize]
    }

    fn normal(&self, face: usize, vertex: usize) -> [f32; 3] {
        self.unit_normal(self.triangles[face][vertex] as usize).into()
    }

    fn tex_coord(&self, face: usize, vertex: usize) -> [f32; 2] {
        self.uvs.at(self.mesh.topology(), self.triangles[face][vertex] as usize).unwrap_or_default()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, vertex: usize) {
        if let Some(space) = space {
            self.tangents[self.triangles[face][vertex] as usize] = space.tangent_encoded();
        }
    }
}
