//! Goes through a composed stage, and finds each mesh and all its places.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use anyhow::Result;
use glam::{DAffine3, DVec3};
use openusd::sdf::{Path, Value};
use openusd::usd::Stage;
use planish_mesh::{Code, Prototype, Visibility};

use super::binding::{Bindings, BindingsKey};
use super::files::Files;
use super::material::Shading;
use super::mesh::{Cage, Subset, Unchecked};
use super::paint::{Paint, Palette};
use super::places::{Group, Item, Setting, Step};
use super::shapes::is_shape;
use super::transform::{Transform, rotation};
use super::values::{Timed, numbers};
use crate::context::{MAX_DEPTH, check_instance_count, too_deep};

/// What a prim takes from those above it.
#[derive(Clone, Default)]
struct Inherited {
    setting: Setting,
    bindings: Bindings,
    skeleton: Option<Timed>,
    /// The last step from the top of its group.
    step: Option<Rc<Step>>,
    /// Whether it is the top of its group itself, as the prototype of a point instancer is.
    is_top: bool,
    depth: usize,
}

impl Inherited {
    /// For what is gathered as a group of its own.
    fn for_group(&self, is_top: bool) -> Self {
        Self { setting: Setting::default(), step: None, is_top, ..self.clone() }
    }
}

struct Walk<'a> {
    files: &'a Files,
    cages: Vec<Cage>,
    /// By a mesh's shared path and those of its materials.
    numbers: HashMap<(Path, Vec<Option<Path>>), Option<usize>>,
    shadings: HashMap<Path, Option<Shading>>,
    /// What has been instanced, by its path and the bindings above it.
    groups: HashMap<(Path, BindingsKey), Rc<Group>>,
    prototypes: HashMap<Recipe, Path>,
}

/// What an instance is composed of: its specs but for its own, and the bits of its arcs' offsets in time.
type Recipe = (Vec<(String, Path)>, Vec<[u64; 2]>);

/// The meshes of a stage at its start, each with its places.
pub(super) fn prototypes(stage: &Stage, files: &Files) -> Result<Vec<Prototype>> {
    let mut walk = Walk {
        files,
        cages: Vec::new(),
        numbers: HashMap::new(),
        shadings: HashMap::new(),
        groups: HashMap::new(),
        prototypes: HashMap::new(),
    };
    let mut all = Group::default();
    for name in stage.root_prims()? {
        let prim = Timed::new(stage.prim(format!("/{name}")), stage.start_time_code());
        walk.visit(&prim, &Inherited::default(), &mut all)?;
    }
    all.prototypes(&walk.cages, &mut files.0.borrow_mut().context)
}

fn skipped_kind(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "Camera" => "cameras",
        "Skeleton" | "SkelAnimation" => "skins",
        "BlendShape" => "blend shapes",
        "BasisCurves" | "NurbsCurves" | "HermiteCurves" | "NurbsPatch" => "curves and NURBS",
        "Points" => "particles",
        "Volume" | "TetMesh" => "volumes",
        _ if kind.contains("Light") => "lights",
        _ => return None,
    })
}

/// The ids of the points that an instancer has switched off, from all the layers that edit their list.
fn inactive_ids(prim: &Timed) -> Result<HashSet<i64>> {
    let mut ids = HashSet::new();
    for opinion in prim.opinions("inactiveIds")?.into_iter().rev() {
        let Value::Int64ListOp(edit) = opinion else {
            ids.extend(numbers(opinion).into_iter().map(|id| id as i64));
            continue;
        };
        ids.retain(|id| !edit.explicit && !edit.deleted_items.contains(id));
        ids.extend(
            [edit.explicit_items, edit.added_items, edit.prepended_items, edit.appended_items].concat(),
        );
    }
    Ok(ids)
}

impl Walk<'_> {
    fn skip(&self, kind: &str, count: usize) {
        self.files.0.borrow_mut().context.skip(kind, count);
    }

    fn add(&self, group: &mut Group, step: &Rc<Step>, item: Item) -> Result<()> {
        Ok(group.add(step.clone(), item, &mut self.files.0.borrow_mut().context)?)
    }

    /// The step to a prim, and what it passes on.
    fn inherit(&self, prim: &Timed, paint: Paint, above: &Inherited) -> Result<(Rc<Step>, Inherited)> {
        let has = |name: &str| prim.has(name).unwrap_or(false);
        let transform = Transform::of(prim)?;
        let moves = |name: &str| {
            has(name) && prim.prim.attribute(name).value_might_be_time_varying().unwrap_or(false)
        };
        self.skip("animations", usize::from(transform.is_animated || moves("points") || moves("positions")));
        self.skip("curved parts of splines", usize::from(transform.lacks_spline));
        let purpose = prim.word("purpose")?;
        let setting = Setting {
            paint,
            is_invisible: prim.word("visibility")? == "invisible",
            purpose: match &*purpose {
                "" => None,
                "guide" => Some(Visibility::Guide),
                "proxy" => Some(Visibility::Proxy),
                _ => Some(Visibility::Shown),
            },
        };
        let skeleton =
            if has("skel:skeleton") { prim.target("skel:skeleton")? } else { above.skeleton.clone() };
        let setting = setting.under(above.setting);
        let name = prim.prim.path().name().filter(|_| !above.is_top).unwrap_or_default().to_owned();
        let step = Rc::new(Step {
            parent: above.step.clone(),
            name,
            matrix: transform.matrix,
            is_absolute: transform.is_absolute,
            setting,
        });
        let bindings = above.bindings.with_those_of(prim)?;
        Ok((
            step.clone(),
            Inherited {
                setting,
                bindings,
                skeleton,
                step: Some(step),
                is_top: false,
                depth: above.depth + 1,
            },
        ))
    }

    /// Adds a prim and all under it to a group.
    fn visit(&mut self, prim: &Timed, above: &Inherited, group: &mut Group) -> Result<()> {
        let kind = prim.kind()?;
        if above.depth > MAX_DEPTH {
            return Err(too_deep().into());
        } else if matches!(&*kind, "Material" | "Shader" | "NodeGraph" | "GeomSubset")
            || !prim.is_present()?
        {
            return Ok(());
        }

        let is_cage = kind == "Mesh" || is_shape(&kind);
        let is_instancer = kind == "PointInstancer";
        // Those two have a colour for each of their own parts.
        let paint = if is_cage || is_instancer { Paint::default() } else { Palette::of(prim)?.at(0) };
        let (step, here) = self.inherit(prim, paint, above)?;
        if is_instancer {
            return self.scatter(prim, &Palette::of(prim)?, &here, group);
        }
        if is_cage && let Some(cage) = self.cage(prim, &kind, &here)? {
            self.add(group, &step, Item::Cage(cage))?;
        }
        if let Some(kind) = skipped_kind(&kind).filter(|_| here.setting.visibility() == Visibility::Shown) {
            self.skip(kind, 1);
        }
        if !prim.prim.is_instance()? {
            return self.visit_children(prim, &here, group);
        }
        let shared = self.prototype(prim)?;
        let inner = here.for_group(false);
        let contents =
            self.group(shared, &here, |walk, contents| walk.visit_children(prim, &inner, contents))?;
        self.add(group, &step, Item::Group(contents))
    }

    /// The path that an instance shares with those that have the same contents. The stage is asked once for each recipe,
    /// since it takes time in proportion to the instances that it has been asked about.
    fn prototype(&mut self, prim: &Timed) -> Result<Path> {
        let specs = prim.prim.prim_stack()?.into_iter().skip(1).collect();
        let graph = prim.prim.prim_index().graph()?;
        let offsets = graph.nodes().map(|node| node.map_to_root().time_offset());
        let recipe = (specs, offsets.map(|time| [time.offset, time.scale].map(f64::to_bits)).collect());
        if let Some(known) = self.prototypes.get(&recipe) {
            return Ok(known.clone());
        }
        let Some(path) = prim.prim.prototype()? else { return Ok(prim.prim.path().clone()) };
        Ok(self.prototypes.entry(recipe).or_insert(path).clone())
    }

    fn visit_children(&mut self, prim: &Timed, here: &Inherited, group: &mut Group) -> Result<()> {
        prim.prim.children()?.into_iter().try_for_each(|child| self.visit(&prim.at(child), here, group))
    }

    /// The group of what has a shared path. It is gathered the first time.
    fn group(
        &mut self,
        shared: Path,
        above: &Inherited,
        gather: impl FnOnce(&mut Self, &mut Group) -> Result<()>,
    ) -> Result<Rc<Group>> {
        let key = above.bindings.key().map(|bindings| (shared, bindings));
        if let Some(known) = key.as_ref().and_then(|key| self.groups.get(key)) {
            return Ok(known.clone());
        }
        let mut group = Group::default();
        gather(self, &mut group)?;
        let group = Rc::new(group);
        self.groups.extend(key.map(|key| (key, group.clone())));
        Ok(group)
    }

    /// The subsets of a mesh that have a material of their own, after the mesh itself, each with its material.
    fn bound_subsets(prim: &Timed, here: &Inherited) -> Result<Vec<(Option<Timed>, Option<Timed>)>> {
        let material = |bindings: &Bindings, own: &Timed| {
            bindings.material(own.prim.path()).map(|path| prim.at(prim.prim.stage().prim(path)))
        };
        let mut subsets = vec![(None, material(&here.bindings, prim))];
        for child in prim.prim.children()?.into_iter().map(|child| prim.at(child)) {
            if child.kind()? != "GeomSubset"
                || !child.is_present()?
                || !matches!(&*child.word("elementType")?, "" | "face")
            {
                continue;
            }
            let bindings = here.bindings.with_those_of(&child)?;
            if bindings.depth() > here.bindings.depth() {
                let material = material(&bindings, &child);
                subsets.push((Some(child), material));
            }
        }
        Ok(subsets)
    }

    fn shading(&mut self, material: &Timed) -> Result<Option<Shading>> {
        let path = material.shared_path()?;
        if !self.shadings.contains_key(&path) {
            let shading = Shading::of(material, self.files)?;
            self.skip("materials with no UsdPreviewSurface", usize::from(shading.is_none()));
            self.shadings.insert(path.clone(), shading);
        }
        Ok(self.shadings[&path].clone())
    }

    /// The number of the cage of a mesh or a shape, which is read the first time. `None` if it has no faces.
    fn cage(&mut self, prim: &Timed, kind: &str, here: &Inherited) -> Result<Option<usize>> {
        let bound = Self::bound_subsets(prim, here)?;
        let materials =
            bound.iter().map(|(_, material)| material.as_ref().map(Timed::shared_path).transpose());
        let identity = (prim.shared_path()?, materials.collect::<Result<Vec<_>>>()?);
        if let Some(&known) = self.numbers.get(&identity) {
            return Ok(known);
        }
        let mut subsets = Vec::new();
        for (subset, material) in &bound {
            subsets.push(Subset {
                name: subset.as_ref().and_then(|subset| subset.prim.path().name()).map(str::to_owned),
                faces: subset
                    .as_ref()
                    .map(|subset| subset.indices("indices"))
                    .transpose()?
                    .unwrap_or_default(),
                shading: material.as_ref().map(|material| self.shading(material)).transpose()?.flatten(),
            });
        }
        let cage = Unchecked::read(prim, kind, &subsets, here.skeleton.as_ref()).and_then(|mesh| {
            mesh.map(|mesh| mesh.finish(&mut self.files.0.borrow_mut().context)).transpose()
        });
        let cage = match cage {
            // What does not show should not keep the rest from being read.
            Err(error) if here.setting.visibility() != Visibility::Shown && is_fault_of_mesh(&error) => {
                self.skip("hidden meshes that have faults", 1);
                None
            }
            cage => cage?,
        };
        let number = cage.as_ref().map(|_| self.cages.len());
        self.cages.extend(cage);
        Ok(*self.numbers.entry(identity).or_insert(number))
    }

    /// A point instancer's prototypes are gathered as if they had no parent.
    fn scatter(
        &mut self,
        prim: &Timed,
        palette: &Palette,
        here: &Inherited,
        group: &mut Group,
    ) -> Result<()> {
        let mut contents = Vec::new();
        for path in prim.prim.relationship("prototypes").targets()? {
            let root = prim.at(prim.prim.stage().prim(&path));
            let inner = here.for_group(true);
            let name = path.name().unwrap_or_default().to_owned();
            contents
                .push((name, self.group(path, here, |walk, contents| walk.visit(&root, &inner, contents))?));
        }
        let kinds = prim.indices("protoIndices")?;
        let inactive = inactive_ids(prim)?;
        let counts =
            kinds.iter().filter_map(|&kind| contents.get(kind as usize)).map(|(_, contents)| contents.count);
        if inactive.is_empty() {
            check_instance_count(counts.sum())?;
        }
        let (positions, scales, ids) =
            (prim.vectors("positions")?, prim.vectors("scales")?, prim.numbers("ids")?);
        let mut turns = prim.vectors("orientationsf")?;
        if turns.is_empty() {
            turns = prim.vectors("orientations")?;
        }
        let invisible: HashSet<i64> = prim.numbers("invisibleIds")?.into_iter().map(|id| id as i64).collect();
        for (point, (kind, position)) in kinds.into_iter().zip(positions).enumerate() {
            let id = ids.get(point).map_or(point as i64, |&id| id as i64);
            let Some((name, contents)) = contents.get(kind as usize).filter(|_| !inactive.contains(&id))
            else {
                continue;
            };
            let matrix = DAffine3::from_scale_rotation_translation(
                scales.get(point).map_or(DVec3::ONE, |&scale| scale.into()),
                rotation(turns.get(point).copied().unwrap_or_default()),
                position.into(),
            );
            let setting = Setting {
                paint: palette.at(point),
                is_invisible: invisible.contains(&id),
                ..Setting::default()
            };
            let step = Step {
                parent: here.step.clone(),
                name: format!("{name}_{point}"),
                matrix,
                is_absolute: false,
                setting: setting.under(here.setting),
            };
            self.add(group, &Rc::new(step), Item::Group(contents.clone()))?;
        }
        Ok(())
    }
}

fn is_fault_of_mesh(error: &anyhow::Error) -> bool {
    error.downcast_ref::<planish_mesh::Problem>().is_some_and(|problem| problem.code != Code::TooLarge)
}
