//! Where a stage's meshes stand.
//!
//! Instances may nest, so that a few lines stand for millions of meshes. What is instanced is therefore gathered once,
//! as a group that others refer to, and each group counts the meshes in it. Only a count that is allowed is spelled out.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use glam::DAffine3;
use planish_mesh::{Problem, Prototype, Visibility};

use super::mesh::Cage;
use super::paint::Paint;
use crate::context::{Context, check_instance_count};

/// What a prim takes from those above it, as far as the top of its group.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    pub matrix: DAffine3,
    /// The matrix goes straight to the world.
    pub is_absolute: bool,
    pub paint: Paint,
    pub is_invisible: bool,
    /// What the nearest purpose makes of it.
    pub purpose: Option<Visibility>,
}

impl Setting {
    /// The same, taken further up.
    pub(super) fn under(self, above: Self) -> Self {
        Self {
            matrix: if self.is_absolute { self.matrix } else { above.matrix * self.matrix },
            is_absolute: self.is_absolute || above.is_absolute,
            paint: self.paint.or(above.paint),
            is_invisible: self.is_invisible || above.is_invisible,
            purpose: self.purpose.or(above.purpose),
        }
    }

    pub(super) fn visibility(self) -> Visibility {
        if self.is_invisible { Visibility::Hidden } else { self.purpose.unwrap_or_default() }
    }
}

#[derive(Clone)]
pub(super) enum Item {
    /// By its number.
    Cage(usize),
    Group(Rc<Group>),
}

/// Things in their places, each with its path from the top of the group.
#[derive(Default)]
pub(super) struct Group {
    entries: Vec<(String, Setting, Item)>,
    /// How many meshes it comes to.
    pub count: u64,
}

impl Group {
    pub(super) fn add(
        &mut self,
        path: String,
        setting: Setting,
        item: Item,
        context: &mut Context,
    ) -> Result<(), Problem> {
        let count = match &item {
            Item::Cage(_) => 1,
            Item::Group(group) => group.count,
        };
        if count > 0 {
            self.count += count;
            check_instance_count(self.count)?;
            context.spend((size_of::<(String, Setting, Item)>() + path.len()) as u64)?;
            self.entries.push((path, setting, item));
        }
        Ok(())
    }

    /// Each cage, once for each paint that it takes, with all its places.
    pub(super) fn prototypes(&self, cages: &[Cage], context: &mut Context) -> Result<Vec<Prototype>> {
        let mut prototypes = Vec::new();
        let mut numbers = HashMap::new();
        self.visit("", Setting::default(), &mut |path, setting, cage| {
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
            let mut instance = context.instance(path, setting.matrix)?;
            instance.visibility = setting.visibility();
            prototypes[number].instances.push(instance);
            Ok(())
        })?;
        Ok(prototypes)
    }

    fn visit(
        &self,
        top: &str,
        above: Setting,
        place: &mut dyn FnMut(String, Setting, usize) -> Result<()>,
    ) -> Result<()> {
        for (path, setting, item) in &self.entries {
            let (path, setting) = (format!("{top}{path}"), setting.under(above));
            match item {
                Item::Cage(cage) => place(path, setting, *cage)?,
                Item::Group(group) => group.visit(&path, setting, place)?,
            }
        }
        Ok(())
    }
}
