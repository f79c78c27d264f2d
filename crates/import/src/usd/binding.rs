//! Which material a prim has.
//!
//! The binding nearest to a prim wins, unless one above it is stronger than its descendants. On one prim, a binding
//! to a collection comes before a direct one. A binding for previews comes before one for any purpose, and that
//! before one for final pictures.

use std::rc::Rc;

use anyhow::Result;
use openusd::sdf::{Path, Value};
use openusd::usd::{Collection, MembershipQuery, is_collection_api_path};

use super::syntax::check_name;
use super::values::Timed;

const PURPOSES: [&str; 3] = ["preview", "", "full"];

struct Binding {
    /// An index into the purposes.
    purpose: usize,
    material: Path,
    is_strong: bool,
    /// With none, it is for the prim and all under it.
    members: Option<MembershipQuery>,
}

/// The bindings of a prim and of those above it, from the top down.
#[derive(Clone, Default)]
pub(super) struct Bindings(Vec<Rc<[Binding]>>);

/// Prims whose bindings have the same key give the same materials to what is under them.
pub(super) type BindingsKey = Vec<(usize, Path, bool)>;

impl Binding {
    /// From a relationship `material:binding[:collection][:PURPOSE][:NAME]`, by what follows its first two words.
    fn read(prim: &Timed, name: &str, rest: &str) -> Result<Option<Self>> {
        check_name(name)?;
        let words: Vec<&str> = rest.split(':').skip(1).collect();
        let purpose = match words[..] {
            [] | ["collection", _] => "",
            [purpose] | ["collection", purpose, _] => purpose,
            _ => return Ok(None),
        };
        let relationship = prim.prim.relationship(name);
        let (collections, materials): (Vec<Path>, Vec<Path>) =
            relationship.targets()?.into_iter().partition(|path| is_collection_api_path(path).is_some());
        let purpose = PURPOSES.iter().position(|&known| known == purpose);
        let (Some(purpose), Some(material)) = (purpose, materials.into_iter().next()) else {
            return Ok(None);
        };
        let members = match collections.first().and_then(is_collection_api_path) {
            Some((owner, name)) => {
                Some(Collection::new(owner, name).compute_membership_query(prim.prim.stage())?)
            }
            None if words.len() > 1 => return Ok(None),
            None => None,
        };
        let strength =
            prim.note(name, "bindMaterialAs")?.and_then(|value: Value| value.cast::<String>().ok());
        let is_strong = strength.as_deref() == Some("strongerThanDescendants");
        Ok(Some(Self { purpose, material, is_strong, members }))
    }
}

impl Bindings {
    /// With those of a prim that lies under them.
    pub(super) fn with_those_of(&self, prim: &Timed) -> Result<Self> {
        let mut bound = Vec::new();
        for name in prim.names()? {
            if let Some(rest) =
                name.strip_prefix("material:binding").filter(|rest| rest.is_empty() || rest.starts_with(':'))
            {
                bound.extend(Binding::read(prim, name, rest)?);
            }
        }
        bound.sort_by_key(|binding| binding.members.is_none());
        let mut all = self.clone();
        all.0.extend((!bound.is_empty()).then(|| bound.into()));
        Ok(all)
    }

    pub(super) fn depth(&self) -> usize {
        self.0.len()
    }

    /// The material of the prim at a path.
    pub(super) fn material(&self, path: &Path) -> Option<Path> {
        (0..PURPOSES.len()).find_map(|purpose| {
            let applies = |binding: &&Binding| {
                binding.purpose == purpose
                    && binding.members.as_ref().is_none_or(|members| members.is_path_included(path))
            };
            let mut bindings = self.0.iter().filter_map(|of_prim| of_prim.iter().find(applies));
            let strongest = bindings.clone().find(|binding| binding.is_strong);
            strongest.or(bindings.next_back()).map(|binding| binding.material.clone())
        })
    }

    /// `None` if there is a collection among them, since that tells one path from another.
    pub(super) fn key(&self) -> Option<BindingsKey> {
        let key = |binding: &Binding| {
            binding.members.is_none().then(|| (binding.purpose, binding.material.clone(), binding.is_strong))
        };
        self.0.iter().flat_map(|of_prim| of_prim.iter()).map(key).collect()
    }
}
