use std::collections::{HashMap, HashSet};

use crate::Material;

/// The materials of several meshes: equal ones once, and others under names that differ.
#[derive(Default)]
pub struct Palette {
    /// In order of first use.
    pub materials: Vec<Material>,
    by_name: HashMap<String, Vec<(Material, u32)>>,
    taken: HashSet<String>,
}

impl Palette {
    /// A material's number, after adding it if it is new.
    pub fn number(&mut self, material: &Material) -> u32 {
        let namesakes = self.by_name.entry(material.name.clone()).or_default();
        // Looking only at the latest keeps the cost linear, and at worst keeps a material twice.
        if let Some(&(_, number)) = namesakes.iter().rev().take(64).find(|known| known.0 == *material) {
            return number;
        }
        let numbered =
            |count| if count == 1 { material.name.clone() } else { format!("{}_{count}", material.name) };
        let name = (namesakes.len() + 1..).map(numbered).find(|name| self.taken.insert(name.clone()));
        namesakes.push((material.clone(), self.materials.len() as u32));
        self.materials.push(Material { name: name.unwrap_or_default(), ..material.clone() });
        self.materials.len() as u32 - 1
    }
}
