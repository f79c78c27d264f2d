//! Where a stage's meshes stand.
//!
//! Instances may nest, so that a few lines stand for millions of meshes. What is instanced is therefore gathered once,
//! as a group that others refer to, and each group counts the meshes in it. Only a count that is allowed is spelled out.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use glam::DAffine3;
use planish_mesh::{Node, Problem, Prototype, Visibility};

use super::mesh::Cage;
use super::paint::Paint;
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
}

/// The nodes of a group's steps, in one of the places where it stands.
struct Placing<'a> {
    top: Option<&'a Node>,
    above: Setting,
    nodes: HashMap<*const Step, Node>,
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
            Some(top) if step.name.is_empty() => {
                Node::new(top.parent(), top.name(), top.local() * step.matrix)
            }
            _ if step.is_absolute => Node::in_world(parent.as_ref(), &step.name, step.matrix),
            _ => Node::new(parent.as_ref(), &step.name, step.matrix),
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
}

/// Things in their places, each with the last step to it.
#[derive(Default)]
pub(super) struct Group {
    entries: Vec<(Rc<Step>, Item)>,
    /// How many meshes it comes to.
    pub count: u64,
}

impl Group {
    pub(super) fn add(&mut self, step: Rc<Step>, item: Item, context: &mut Context) -> Result<(), Problem> {
        let count = match &item {
            Item::Cage(_) => 1,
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

    /// Each cage, once for each paint that it takes, with all its places.
    pub(super) fn prototypes(&self, cages: &[Cage], context: &mut Context) -> Result<Vec<Prototype>> {
        let mut prototypes = Vec::new();
        let mut numbers = HashMap::new();
        self.visit(None, Setting::default(), context, &mut |node, setting, cage, context| {
            let Cage { unpainted, is_polygonal, level } = &cages[cage];
            let paint = unpainted.paint_under(setting.paint);
            let number = *numbers.entry((cage, paint.bits())).or_insert(prototypes.len());
            if number == prototypes.len() {
                let mut prototype = Prototype::new(unpainted.with(paint)?, Vec::new());
                prototype.is_polygonal = *is_polygonal;
                prototype.level = *level;
                context
                    .spend(size_of_val(prototype.mesh.materials()) as u64 + size_of::<Prototype>() as u64)?;
                prototypes.push(prototype);
            }
            prototypes[number].instances.push(context.instance(node)?);
            Ok(())
        })?;
        Ok(prototypes)
    }

    fn visit(
        &self,
        top: Option<&Node>,
        above: Setting,
        context: &mut Context,
        place: &mut Place,
    ) -> Result<()> {
        let mut placing = Placing { top, above, nodes: HashMap::new() };
        for (step, item) in &self.entries {
            let node = placing.node(step, context)?;
            let setting = step.setting.under(above);
            match item {
                Item::Cage(cage) => place(&node, setting, *cage, context)?,
                Item::Group(group) => group.visit(Some(&node), setting, context, place)?,
            }
        }
        Ok(())
    }
}

/// Is told of a cage, by its number, at a node.
type Place<'a> = dyn FnMut(&Node, Setting, usize, &mut Context) -> Result<()> + 'a;
