//! Several meshes, each at one or more nodes of a tree.

use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, Vec3};

use crate::rig::Reframing;
use crate::{Axis, Clip, Details, Mesh, Node, NodeId, Skin, Space, Visibility};

/// What a file holds: meshes, the tree of nodes that they stand at, and what it says of its axes and unit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Asset {
    /// Each mesh once, however often it is placed.
    pub prototypes: Vec<Prototype>,
    /// What the file has but does not show. It is neither drawn nor counted, and only USD is written with it.
    pub hidden: Vec<Prototype>,
    /// Nodes that are kept though no mesh stands at them: pivots, joints, cameras and lights.
    pub markers: Vec<Node>,
    /// Its animations. The nodes have their tracks.
    pub clips: Vec<Clip>,
    /// The choices that its file offers, by the names of their sets.
    pub variants: BTreeMap<String, BTreeSet<String>>,
    /// Its file's copyright line.
    pub copyright: Option<Arc<str>>,
    /// Its author's own data, as JSON.
    pub extras: Option<Arc<str>>,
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
    /// The nodes that it stands at.
    pub instances: Vec<Node>,
    /// Whether its faces are the surface itself, and no cage to be smoothed.
    pub is_polygonal: bool,
    /// Whether it is taken for a finished model: triangles that lie on their shape, from a file that states no scheme.
    pub is_finished: bool,
    /// The level that the file shows it at.
    pub level: u32,
    /// The mesh's own name, in a format that has one beside those of its nodes.
    pub name: Option<Arc<str>>,
    /// Its author's own data, as JSON.
    pub extras: Option<Arc<str>>,
    /// The joints that its mesh has weights for. A mesh that has a skin stands at one node.
    pub skin: Option<Skin>,
}

impl Prototype {
    /// A cage at some places.
    pub fn new(mesh: Mesh, instances: Vec<Node>) -> Self {
        Self {
            mesh,
            instances,
            is_polygonal: false,
            is_finished: false,
            level: 0,
            name: None,
            extras: None,
            skin: None,
        }
    }

    /// The most that any instance lengthens anything by.
    pub fn stretch(&self) -> f64 {
        self.instances.iter().map(Node::stretch).fold(f64::MIN_POSITIVE, f64::max)
    }

    /// The same places for another mesh.
    pub fn with_mesh(&self, mesh: Mesh) -> Self {
        Self { mesh, ..self.clone() }
    }

    /// Its instances, and its joints.
    fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.instances.iter_mut().chain(self.skin.iter_mut().flat_map(|skin| &mut skin.joints))
    }
}

impl From<Mesh> for Asset {
    fn from(mesh: Mesh) -> Self {
        Self { prototypes: vec![Prototype::new(mesh, vec![Node::default()])], ..Self::default() }
    }
}

impl From<Vec<Mesh>> for Asset {
    /// Meshes that stand where they are, in a file that has no nodes.
    fn from(meshes: Vec<Mesh>) -> Self {
        let prototypes = meshes.into_iter().map(|mesh| Prototype::new(mesh, vec![Node::default()]));
        Self { prototypes: prototypes.collect(), ..Self::default() }
    }
}

fn reframed(node: &Node, reframing: &Reframing) -> Details {
    let mut details = node.details().clone();
    details.parts = details.parts.map(|parts| reframing.parts(parts));
    for track in &mut details.tracks {
        *track = reframing.track(track);
    }
    details
}

impl Asset {
    /// What its coordinates mean.
    pub fn space(&self) -> Space {
        Space { up: self.up, meters_per_unit: self.meters_per_unit }
    }

    /// The nodes of its shown meshes, their joints, its markers, and all those above them. Each comes once, and after its
    /// parent.
    pub fn nodes(&self) -> Vec<&Node> {
        let instances = self.instances().map(|(_, instance)| instance);
        let joints =
            self.prototypes.iter().flat_map(|prototype| &prototype.skin).flat_map(|skin| &skin.joints);
        let mut nodes = Vec::new();
        let mut seen = FxHashSet::default();
        for last in instances.chain(joints).chain(&self.markers) {
            let start = nodes.len();
            nodes.extend(last.lineage().take_while(|node| seen.insert(node.id())));
            nodes[start..].reverse();
        }
        nodes
    }

    /// The same tree of other nodes. `change` gets each old node once, with its new parent.
    pub fn with_nodes(mut self, change: impl Fn(&Node, Option<&Node>) -> Node) -> Self {
        // The old nodes are held too, so that no new one can take an id of theirs.
        let mut changed: FxHashMap<NodeId, [Node; 2]> = FxHashMap::default();
        let prototypes = self.prototypes.iter_mut().chain(&mut self.hidden);
        for last in prototypes.flat_map(Prototype::nodes_mut).chain(&mut self.markers) {
            let waiting: Vec<&Node> =
                last.lineage().take_while(|node| !changed.contains_key(&node.id())).collect();
            for old in waiting.into_iter().rev() {
                let new = change(old, old.parent().map(|parent| &changed[&parent.id()][1]));
                changed.insert(old.id(), [old.clone(), new]);
            }
            *last = changed[&last.id()][1].clone();
        }
        self
    }

    /// All of it moved as one, by the nodes at the top. The matrix has one scale along all axes.
    pub fn moved(self, by: DAffine3) -> Self {
        if by == DAffine3::IDENTITY {
            return self;
        }
        let reframing = Reframing::followed_by(by);
        self.with_nodes(|node, parent| match parent {
            Some(_) => node.with_place(parent, node.local(), by * node.world()),
            None => node
                .with_place(None, by * node.local(), by * node.world())
                .with_details(reframed(node, &reframing)),
        })
    }

    /// The nodes and skins for meshes whose axes have changed places by `turn`, and whose lengths are multiplied.
    pub fn with_nodes_in_other_axes(mut self, turn: DMat3, scale: f64) -> Self {
        let turned = |DAffine3 { matrix3, translation }| {
            DAffine3::from_mat3_translation(turn * matrix3 * turn.transpose(), turn * translation * scale)
        };
        let skins =
            self.prototypes.iter_mut().chain(&mut self.hidden).flat_map(|prototype| &mut prototype.skin);
        for matrix in skins.flat_map(|skin| &mut skin.inverse_binds) {
            *matrix = turned(*matrix);
        }
        let reframing = Reframing::in_other_axes(turn, scale);
        self.with_nodes(|node, parent| {
            let mut details = reframed(node, &reframing);
            if details.camera.is_some() || details.light.is_some() {
                details.aim = DQuat::from_mat3(&turn) * details.aim;
                details.scale_lengths(scale);
            }
            node.with_place(parent, turned(node.local()), turned(node.world())).with_details(details)
        })
    }

    /// The same things in another space, as far as both are stated.
    pub fn in_space(&self, space: Space) -> Self {
        let moved = self.clone().moved(DAffine3::from_mat3(self.space().to(space)));
        Self {
            up: self.up.and(space.up),
            meters_per_unit: self.meters_per_unit.and(space.meters_per_unit),
            ..moved
        }
    }

    /// With the instances that do not show moved from its prototypes to the [`hidden`](Self::hidden) ones.
    pub fn with_hidden_apart(mut self) -> Self {
        for prototype in &mut self.prototypes {
            let is_hidden = |instance: &mut Node| instance.visibility() != Visibility::Shown;
            let instances: Vec<Node> = prototype.instances.extract_if(.., is_hidden).collect();
            if !instances.is_empty() {
                self.hidden.push(Prototype { instances, ..prototype.clone() });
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
            [Prototype { mesh, instances, .. }] if matches!(&instances[..], [only] if only.is_blank()) => {
                Some(mesh)
            }
            _ => None,
        }
    }

    /// Each instance with its mesh, prototype by prototype.
    pub fn instances(&self) -> impl Iterator<Item = (&Mesh, &Node)> + Clone {
        self.prototypes
            .iter()
            .flat_map(|prototype| prototype.instances.iter().map(|instance| (&prototype.mesh, instance)))
    }

    /// The sum of some count over all instances.
    pub fn total(&self, count: impl Fn(&Mesh) -> u64) -> u64 {
        let counts = self
            .prototypes
            .iter()
            .map(|prototype| count(&prototype.mesh).saturating_mul(prototype.instances.len() as u64));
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
        let textures =
            all.clone().flat_map(|prototype| prototype.mesh.materials()).flat_map(crate::Material::images);
        // Textures may share their bytes.
        let images: HashMap<_, _> = textures
            .flat_map(|texture| &texture.packed)
            .map(|tile| (tile.bytes.as_ptr(), tile.bytes.len() as u64))
            .collect();
        // The allocator keeps some of what reading has freed.
        let of_prototype = |Prototype { mesh, instances, .. }: &Prototype| {
            mesh.bytes() * 3 / 2 + mesh.label_bytes() + INSTANCE * instances.len() as u64
        };
        let tracks = if self.clips.is_empty() { Vec::new() } else { self.tracks() };
        let keys =
            tracks.iter().map(|track| (size_of_val(track.times()) + size_of_val(track.values())) as u64);
        all.map(of_prototype).chain(images.into_values()).chain(keys).sum::<u64>()
            + INSTANCE * self.markers.len() as u64
    }

    /// The sides of its [`bounds`](Self::bounds).
    pub fn sides(&self) -> glam::DVec3 {
        self.bounds()
            .map_or(glam::DVec3::ZERO, |[low, high]| glam::DVec3::from(high) - glam::DVec3::from(low))
    }

    /// A name for each of the [`instances`](Self::instances): its node's, or its whole path if another has that name too.
    pub fn names(&self) -> Vec<Cow<'_, str>> {
        let mut counts = HashMap::<&str, usize>::new();
        for (_, node) in self.instances() {
            *counts.entry(node.name()).or_default() += 1;
        }
        let mut names = Vec::new();
        for (_, node) in self.instances() {
            let is_unique = counts[node.name()] == 1;
            names.push(if is_unique {
                node.name().into()
            } else {
                node.path().trim_start_matches('/').to_owned().into()
            });
        }
        names
    }

    /// The box round the finite vertices that are used and shown, in the world's space.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        let mut bounds = None::<[glam::DVec3; 2]>;
        for Prototype { mesh, instances, .. } in &self.prototypes {
            let used = mesh.used_vertices();
            let shown = instances.iter().filter(|instance| instance.visibility() == Visibility::Shown);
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
