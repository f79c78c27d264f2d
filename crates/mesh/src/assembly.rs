//! Several meshes, each in one or more places.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, Vec3};

use crate::{Axis, Mesh, Space};

/// What a file holds: meshes, their places, and what it says of its axes and unit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Assembly {
    /// Each mesh once, however often it is placed.
    pub prototypes: Vec<Prototype>,
    /// What the file has but does not show. It is neither drawn nor counted, and only USD is written with it.
    pub hidden: Vec<Prototype>,
    /// The up axis, if the file states one.
    pub up: Option<Axis>,
    /// The length of its unit in metres, if the file states one.
    pub meters_per_unit: Option<f64>,
}

/// A mesh in its own space, and where it stands in the world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prototype {
    /// The mesh, with its own rules and materials.
    pub mesh: Mesh,
    /// Its places.
    pub instances: Vec<Instance>,
    /// Whether its faces are the surface itself, and no cage to be smoothed.
    pub is_polygonal: bool,
    /// The level that the file shows it at.
    pub level: u32,
}

/// One place of a mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// The names of the nodes that lead to it, each after a slash. Empty in a file that has no nodes.
    pub path: String,
    /// Where the mesh's x, y and z axes go, and then its zero. A mirror also turns the faces over.
    pub matrix: [[f64; 3]; 4],
    /// Whether it shows.
    pub visibility: Visibility,
}

/// Whether an instance shows, or why not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    /// It does.
    #[default]
    Shown,
    /// It is switched off.
    Hidden,
    /// It is an aid for the modeller: USD's purpose `guide`.
    Guide,
    /// It is a light stand-in for something else: USD's purpose `proxy`.
    Proxy,
}

impl Default for Instance {
    /// With no name, and not moved.
    fn default() -> Self {
        Self::new("", DAffine3::IDENTITY.to_cols_array_2d())
    }
}

impl Instance {
    /// A named place.
    pub fn new(path: impl Into<String>, matrix: [[f64; 3]; 4]) -> Self {
        Self { path: path.into(), matrix, visibility: Visibility::Shown }
    }

    /// Its matrix.
    pub fn affine(&self) -> DAffine3 {
        DAffine3::from_cols_array_2d(&self.matrix)
    }

    /// From a mesh's positions, which are measured from its origin, to the world.
    pub fn to_world(&self, mesh: &Mesh) -> DAffine3 {
        self.affine() * DAffine3::from_translation(mesh.origin().into())
    }

    /// The most that it lengthens anything by. That is exact unless it shears, and then it is too much.
    pub fn stretch(&self) -> f64 {
        let linear = self.affine().matrix3;
        let bound = |square: DMat3| (square.abs() * glam::DVec3::ONE).max_element().sqrt();
        bound(linear.transpose() * linear).min(bound(linear * linear.transpose()))
    }
}

impl Prototype {
    /// A cage at some places.
    pub fn new(mesh: Mesh, instances: Vec<Instance>) -> Self {
        Self { mesh, instances, is_polygonal: false, level: 0 }
    }

    /// The most that any instance lengthens anything by.
    pub fn stretch(&self) -> f64 {
        self.instances.iter().map(Instance::stretch).fold(f64::MIN_POSITIVE, f64::max)
    }

    /// The same places for another mesh.
    pub fn with_mesh(&self, mesh: Mesh) -> Self {
        Self { mesh, instances: self.instances.clone(), ..*self }
    }
}

impl From<Mesh> for Assembly {
    fn from(mesh: Mesh) -> Self {
        Self { prototypes: vec![Prototype::new(mesh, vec![Instance::default()])], ..Self::default() }
    }
}

impl From<Vec<Mesh>> for Assembly {
    /// Meshes that stand where they are, in a file that has no nodes.
    fn from(meshes: Vec<Mesh>) -> Self {
        let prototypes = meshes.into_iter().map(|mesh| Prototype::new(mesh, vec![Instance::default()]));
        Self { prototypes: prototypes.collect(), ..Self::default() }
    }
}

impl Assembly {
    /// What its coordinates mean.
    pub fn space(&self) -> Space {
        Space { up: self.up, meters_per_unit: self.meters_per_unit }
    }

    /// The same things in another space, as far as both are stated.
    pub fn in_space(&self, space: Space) -> Self {
        let change = DAffine3::from_mat3(self.space().to(space));
        let mut moved = self.clone();
        for instance in
            moved.prototypes.iter_mut().chain(&mut moved.hidden).flat_map(|own| &mut own.instances)
        {
            instance.matrix = (change * instance.affine()).to_cols_array_2d();
        }
        Self {
            up: self.up.and(space.up),
            meters_per_unit: self.meters_per_unit.and(space.meters_per_unit),
            ..moved
        }
    }

    /// With the instances that do not show moved from its prototypes to the [`hidden`](Self::hidden) ones.
    pub fn with_hidden_apart(mut self) -> Self {
        for prototype in &mut self.prototypes {
            let is_hidden = |instance: &mut Instance| instance.visibility != Visibility::Shown;
            let instances: Vec<Instance> = prototype.instances.extract_if(.., is_hidden).collect();
            if !instances.is_empty() {
                self.hidden.push(Prototype { mesh: prototype.mesh.clone(), instances, ..*prototype });
            }
        }
        self.prototypes.retain(|prototype| !prototype.instances.is_empty());
        self
    }

    /// With the hidden prototypes among the others, to be worked on alike.
    pub fn with_hidden_included(mut self) -> Self {
        self.prototypes.append(&mut self.hidden);
        self
    }

    /// Its mesh, if that is all there is to it.
    pub fn sole_mesh(&self) -> Option<&Mesh> {
        match &self.prototypes[..] {
            [Prototype { mesh, instances, .. }] if *instances == [Instance::default()] => Some(mesh),
            _ => None,
        }
    }

    /// Each instance with its mesh, prototype by prototype.
    pub fn instances(&self) -> impl Iterator<Item = (&Mesh, &Instance)> + Clone {
        self.prototypes.iter().flat_map(|own| own.instances.iter().map(|instance| (&own.mesh, instance)))
    }

    /// The sum of some count over all instances.
    pub fn total(&self, count: impl Fn(&Mesh) -> u64) -> u64 {
        let counts =
            self.prototypes.iter().map(|own| count(&own.mesh).saturating_mul(own.instances.len() as u64));
        counts.fold(0, u64::saturating_add)
    }

    /// The sum of some count over its meshes, however often each is placed.
    pub fn each_once(&self, count: impl Fn(&Mesh) -> u64) -> u64 {
        self.prototypes.iter().map(|prototype| count(&prototype.mesh)).fold(0, u64::saturating_add)
    }

    /// The vertices of all its instances.
    pub fn vertex_count(&self) -> u64 {
        self.total(|mesh| mesh.positions().len() as u64)
    }

    /// The faces of all its instances.
    pub fn face_count(&self) -> u64 {
        self.total(|mesh| mesh.topology().face_count() as u64)
    }

    /// The triangles that those faces come to.
    pub fn triangle_count(&self) -> u64 {
        self.total(|mesh| mesh.topology().triangle_count() as u64)
    }

    /// About the memory that it holds once it has been read, with its packed images.
    pub fn bytes(&self) -> u64 {
        const INSTANCE: u64 = 400;
        let all = self.prototypes.iter().chain(&self.hidden);
        let textures = all
            .clone()
            .flat_map(|prototype| prototype.mesh.materials())
            .flat_map(|material| material.textures.values());
        // Textures may share their bytes.
        let images: HashMap<_, _> = textures
            .flat_map(|texture| &texture.packed)
            .map(|tile| (tile.bytes.as_ptr(), tile.bytes.len() as u64))
            .collect();
        // The allocator keeps some of what reading has freed.
        let of_prototype = |Prototype { mesh, instances, .. }: &Prototype| {
            mesh.bytes() * 3 / 2 + mesh.label_bytes() + INSTANCE * instances.len() as u64
        };
        all.map(of_prototype).sum::<u64>() + images.values().sum::<u64>()
    }

    /// The sides of its [`bounds`](Self::bounds).
    pub fn sides(&self) -> glam::DVec3 {
        self.bounds()
            .map_or(glam::DVec3::ZERO, |[low, high]| glam::DVec3::from(high) - glam::DVec3::from(low))
    }

    /// A name for each of the [`instances`](Self::instances): the end of its path, or all of it if another ends alike.
    pub fn names(&self) -> Vec<&str> {
        let paths = self.instances().map(|(_, instance)| instance.path.trim_start_matches('/'));
        let ends = paths.clone().map(|path| path.rsplit('/').next().unwrap_or(path));
        let mut counts = HashMap::<&str, usize>::new();
        ends.clone().for_each(|end| *counts.entry(end).or_default() += 1);
        paths.zip(ends).map(|(path, end)| if counts[end] == 1 { end } else { path }).collect()
    }

    /// The box round the finite vertices that are used and shown, in the world's space.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        let mut bounds = None::<[glam::DVec3; 2]>;
        for Prototype { mesh, instances, .. } in &self.prototypes {
            let used = mesh.used_vertices();
            let shown = instances.iter().filter(|instance| instance.visibility == Visibility::Shown);
            for matrix in shown.map(|instance| instance.to_world(mesh)) {
                let points = mesh.positions().iter().zip(&used).filter(|point| *point.1);
                let points = points.map(|(&point, _)| matrix.transform_point3(Vec3::from(point).as_dvec3()));
                for point in points.filter(|point| point.is_finite()) {
                    bounds = Some(bounds.map_or([point; 2], |[low, high]| [low.min(point), high.max(point)]));
                }
            }
        }
        bounds.map(|corners| corners.map(Into::into))
    }
}
