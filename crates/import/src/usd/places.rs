//! Where a stage's meshes stand.
//!
//! Instances may nest, so that a few lines stand for millions of meshes. What is instanced is therefore gathered once,
//! as a group that others refer to, and each group counts the meshes in it. Only a count that is allowed is spelled out.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use glam::DAffine3;
use openusd::sdf::Path;
use planish_mesh::{Asset, Code, Details, Node, Problem, Prototype, Skin, Visibility};

use rustc_hash::FxHashMap;

use super::mesh::Cage;
use super::paint::{Paint, PaintBits};
use crate::context::{Context, check_instance_count};

/// What a prim takes from those above it, as far as the top of its group.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    pub paint: Paint,
    pub is_invisible: bool,
    /// What the nearest purpose makes of it.
    pub purpose: Option<Visibility>,
}

impl Setting {
    /// The same, taken further up.
    pub(super) fn under(self, above: Self) -> Self {
        Self {
            paint: self.paint.or(above.paint),
            is_invisible: self.is_invisible || above.is_invisible,
            purpose: self.purpose.or(above.purpose),
        }
    }

    pub(super) fn visibility(self) -> Visibility {
        if self.is_invisible { Visibility::Hidden } else { self.purpose.unwrap_or_default() }
    }
}

/// A prim on the way from the top of a group to something in it. It becomes a node wherever the group stands.
pub(super) struct Step {
    pub parent: Option<Rc<Step>>,
    /// One with no name stands for the node that the group is at, and only adds its matrix to that node's.
    pub name: String,
    pub matrix: DAffine3,
    /// The matrix goes straight to the world.
    pub is_absolute: bool,
    pub setting: Setting,
    pub details: Option<Box<Details>>,
}

/// The nodes of a group's steps, in one of the places where it stands.
struct Placing<'a> {
    top: Option<&'a Node>,
    above: Setting,
    nodes: FxHashMap<*const Step, Node>,
}

impl Placing<'_> {
    fn node(&mut self, step: &Rc<Step>, context: &mut Context) -> Result<Node> {
        if let Some(known) = self.nodes.get(&Rc::as_ptr(step)) {
            return Ok(known.clone());
        }
        let parent = match &step.parent {
            Some(parent) => Some(self.node(parent, context)?),
            None => self.top.cloned(),
        };
        let node = match &parent {
            Some(top) if step.name.is_empty() && step.is_absolute => {
                Node::in_world(top.parent(), top.name(), step.matrix)
            }
            Some(top) if step.name.is_empty() && (step.details.is_some() || top.is_moved_by_tracks()) => {
                Node::new(Some(top), top.name(), step.matrix)
            }
            Some(top) if step.name.is_empty() => {
                Node::new(top.parent(), top.name(), top.local() * step.matrix)
            }
            _ if step.is_absolute => Node::in_world(parent.as_ref(), &step.name, step.matrix),
            _ => Node::new(parent.as_ref(), &step.name, step.matrix),
        };
        let node = match &step.details {
            Some(details) => node.with_details((**details).clone()),
            None => node,
        };
        let node = context.node(node.with_visibility(step.setting.under(self.above).visibility()))?;
        Ok(self.nodes.entry(Rc::as_ptr(step)).or_insert(node).clone())
    }
}

#[derive(Clone)]
pub(super) enum Item {
    /// By its number.
    Cage(usize),
    Group(Rc<Group>),
    /// A node that is kept though no mesh is at it.
    Marker,
    /// The next joint of the skeleton that has this shared path.
    Joint(Path),
}

/// Things in their places, each with the last step to it.
#[derive(Default)]
pub(super) struct Group {
    entries: Vec<(Rc<Step>, Item)>,
    /// How many meshes and markers it comes to.
    pub count: u64,
}

impl Group {
    pub(super) fn add(&mut self, step: Rc<Step>, item: Item, context: &mut Context) -> Result<(), Problem> {
        let count = match &item {
            Item::Cage(_) | Item::Marker | Item::Joint(_) => 1,
            Item::Group(group) => group.count,
        };
        if count > 0 {
            self.count += count;
            check_instance_count(self.count)?;
            context.spend((size_of::<(Rc<Step>, Step, Item)>() + step.name.len()) as u64)?;
            self.entries.push((step, item));
        }
        Ok(())
    }

    /// Each cage, once for each paint that it takes, with all its places; and the other nodes.
    pub(super) fn spelled_out(&self, cages: &[Cage], context: &mut Context) -> Result<Asset> {
        let mut spelling = Spelling {
            cages,
            context,
            asset: Asset::default(),
            numbers: FxHashMap::default(),
            skeletons: HashMap::new(),
        };
        spelling.add_group(self, None, Setting::default())?;
        Ok(spelling.asset)
    }
}

struct Spelling<'a> {
    cages: &'a [Cage],
    context: &'a mut Context,
    asset: Asset,
    /// Those of the prototypes, by their cages and their paint.
    numbers: FxHashMap<(usize, PaintBits), usize>,
    /// The joints of each skeleton, where it was last placed.
    skeletons: HashMap<Path, Vec<Node>>,
}

impl Spelling<'_> {
    fn add_group(&mut self, group: &Group, top: Option<&Node>, above: Setting) -> Result<()> {
        let mut placing = Placing { top, above, nodes: FxHashMap::default() };
        // A mesh may come before its skeleton.
        let mut skeletons: HashMap<Path, Vec<Node>> = HashMap::new();
        for (step, item) in &group.entries {
            if let Item::Joint(skeleton) = item {
                skeletons.entry(skeleton.clone()).or_default().push(placing.node(step, self.context)?);
            }
        }
        self.skeletons.extend(skeletons);
        for (step, item) in &group.entries {
            let node = placing.node(step, self.context)?;
            let setting = step.setting.under(above);
            match item {
                Item::Cage(cage) => self.add_cage(*cage, &node, setting)?,
                Item::Group(group) => self.add_group(group, Some(&node), setting)?,
                Item::Marker | Item::Joint(_) => self.asset.markers.push(node),
            }
        }
        Ok(())
    }

    fn add_cage(&mut self, number: usize, node: &Node, setting: Setting) -> Result<()> {
        let cage = &self.cages[number];
        let paint = cage.unpainted.paint_under(setting.paint);
        let count = self.asset.prototypes.len();
        let place = if cage.binding.is_some() {
            count
        } else {
            *self.numbers.entry((number, paint.bits())).or_insert(count)
        };
        if place == count {
            let mut prototype = Prototype::new(cage.unpainted.with(paint)?, Vec::new());
            prototype.is_polygonal = cage.is_polygonal;
            prototype.level = cage.level;
            prototype.extras.clone_from(&cage.extras);
            if let Some(binding) = &cage.binding {
                let absent = || {
                    Problem::new(
                        Code::BadIndex,
                        format!("the skeleton of {} is not on the stage", node.path()),
                    )
                };
                let joints = self.skeletons.get(&binding.skeleton).ok_or_else(absent)?.clone();
                prototype.skin = Some(Skin { joints, inverse_binds: binding.inverse_binds.clone() });
                self.context.spend(prototype.mesh.bytes())?;
            }
            self.context
                .spend(size_of_val(prototype.mesh.materials()) as u64 + size_of::<Prototype>() as u64)?;
            self.asset.prototypes.push(prototype);
        }
        self.asset.prototypes[place].instances.push(self.context.instance(node)?);
        Ok(())
    }
}
