//! Goes through a composed stage, and finds each mesh and all its places.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;

use openusd::sdf::Path;
use openusd::usd::Stage;
use planish_mesh::{Asset, Code, Details, Parts, Visibility};

use super::binding::{Bindings, BindingsKey};
use super::elements::has_elements;
use super::files::Files;
use super::instancer::Points;
use super::material::Shading;
use super::mesh::{Cage, Subset, Unchecked};
use super::paint::{Paint, Palette};
use super::places::{Group, Item, Setting, Step};
use super::shapes::is_shape;
use super::skin::Bending;
use super::timeline::{Timeline, shears};
use super::transform::Transform;
use super::values::Timed;
use super::variants::{Offer, add_offer};
use super::{details, skeleton};
use crate::context::{MAX_DEPTH, too_deep};
use crate::rig::set_clips;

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
    timeline: Timeline,
    /// That of the first animation of a skeleton.
    clip_name: Option<String>,
    variants: Offer,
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

/// The meshes and nodes of a stage.
pub(super) fn asset(stage: &Stage, files: &Files) -> Result<Asset> {
    let mut walk = Walk {
        files,
        timeline: Timeline::of(stage)?,
        clip_name: None,
        variants: Offer::new(),
        cages: Vec::new(),
        numbers: HashMap::new(),
        shadings: HashMap::new(),
        groups: HashMap::new(),
        prototypes: HashMap::new(),
    };
    let mut all = Group::default();
    for prim in Timed::roots(stage, walk.timeline.rest)? {
        walk.visit(&prim, &Inherited::default(), &mut all)?;
    }
    let mut asset = all.spelled_out(&walk.cages, &mut files.0.borrow_mut().context)?;
    set_clips(&mut asset, walk.timeline.clips(walk.clip_name.as_deref().unwrap_or("animation")));
    asset.variants = walk.variants;
    Ok(asset)
}

fn skipped_kind(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "BasisCurves" | "NurbsCurves" | "HermiteCurves" | "NurbsPatch" => {
            "curves that are not linear, and NURBS,"
        }
        "Volume" | "TetMesh" => "volumes",
        _ if kind.contains("Light") => "dome lights and lights of meshes",
        _ => return None,
    })
}

impl Walk<'_> {
    fn skip(&self, kind: &str, count: usize) {
        self.files.0.borrow_mut().context.skip(kind, count);
    }

    fn add(&self, group: &mut Group, step: &Rc<Step>, item: Item) -> Result<()> {
        Ok(group.add(step.clone(), item, &mut self.files.0.borrow_mut().context)?)
    }

    /// The step to a prim, and what it passes on but for that step.
    fn inherit(
        &self,
        prim: &Timed,
        transform: &Transform,
        paint: Paint,
        above: &Inherited,
    ) -> Result<(Step, Inherited)> {
        let has = |name: &str| prim.has(name).unwrap_or(false);
        self.skip("curved parts of splines", usize::from(transform.lacks_spline));
        self.skip(
            "changes in time of anything but transforms, points and blend shapes",
            usize::from(prim.sample_times(["visibility"])?.len() > 1),
        );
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
        let step = Step {
            parent: above.step.clone(),
            name: if above.is_top { String::new() } else { prim.name()? },
            matrix: transform.matrix,
            is_absolute: transform.is_absolute,
            setting,
            details: None,
        };
        let bindings = above.bindings.with_those_of(prim)?;
        Ok((
            step,
            Inherited { setting, bindings, skeleton, step: None, is_top: false, depth: above.depth + 1 },
        ))
    }

    /// All that a prim's node has beside its place, which is `at_rest` until it moves.
    fn details(&self, prim: &Timed, kind: &str, at_rest: &Transform) -> Result<Details> {
        let mut details = Details {
            camera: (kind == "Camera").then(|| details::camera(prim)).transpose()?,
            light: kind.ends_with("Light").then(|| details::light(prim, kind)).transpose()?.flatten(),
            extras: details::extras(prim, "planish:extras")?,
            ..Details::default()
        };
        for moments in self.timeline.moments(at_rest.sample_times(prim)?, true) {
            self.files.spend_on(moments.codes.len(), 16)?;
            let mut keys = Vec::new();
            let mut has_shear = false;
            for &code in &moments.codes {
                let transform = Transform::of(&prim.at_time(code))?;
                has_shear |= shears(transform.matrix);
                keys.extend([Parts::of(transform.matrix)]);
                self.skip("curved parts of splines", usize::from(transform.lacks_spline));
            }
            self.skip("shears that change in time", usize::from(has_shear));
            details.tracks.extend(moments.tracks(&keys, Parts::of(at_rest.matrix))?);
        }
        details.parts = (!details.tracks.is_empty()).then(|| Parts::of(at_rest.matrix));
        Ok(details)
    }

    fn add_joints(&mut self, prim: &Timed, step: &Rc<Step>, group: &mut Group) -> Result<()> {
        if let Some(animation) = skeleton::animation_of(prim)? {
            self.clip_name.get_or_insert(animation.name()?);
        }
        let path = prim.shared_path()?;
        let mut steps: Vec<Rc<Step>> = Vec::new();
        for joint in skeleton::joints(prim, &self.timeline, self.files)? {
            let step = Rc::new(Step {
                parent: Some(joint.parent.map_or(step, |parent| &steps[parent]).clone()),
                name: joint.name,
                matrix: joint.local,
                is_absolute: false,
                setting: step.setting,
                details: Some(joint.details.into()),
            });
            self.add(group, &step, Item::Joint(path.clone()))?;
            steps.push(step);
        }
        Ok(())
    }

    /// Adds a prim and all under it to a group.
    fn visit(&mut self, prim: &Timed, above: &Inherited, group: &mut Group) -> Result<()> {
        let kind = prim.kind()?;
        if above.depth > MAX_DEPTH {
            return Err(too_deep().into());
        } else if matches!(&*kind, "Shader" | "NodeGraph" | "GeomSubset" | "BlendShape" | "SkelAnimation")
            || !prim.is_present()?
        {
            return Ok(());
        }
        add_offer(prim, &mut self.variants)?;
        if kind == "Material" {
            return Ok(());
        }

        let is_cage = kind == "Mesh" || is_shape(&kind) || has_elements(prim, &kind)?;
        let is_instancer = kind == "PointInstancer";
        // Those two have a colour for each of their own parts.
        let paint = if is_cage || is_instancer { Paint::default() } else { Palette::of(prim)?.at(0) };
        let transform = Transform::of(prim)?;
        let (mut step, mut here) = self.inherit(prim, &transform, paint, above)?;
        let mut details = self.details(prim, &kind, &transform)?;
        let cage = if is_cage { self.cage(prim, &kind, &here)? } else { None };
        if let Some(cage) = cage.map(|number| &self.cages[number]) {
            details.weights.clone_from(&cage.weights);
            details.tracks.extend(cage.tracks.iter().cloned());
        }
        let is_seen = details.camera.is_some() || details.light.is_some();
        step.details = (details != Details::default()).then(|| details.into());
        let step = Rc::new(step);
        here.step = Some(step.clone());

        if is_instancer {
            return self.scatter(prim, &Palette::of(prim)?, &here, group);
        } else if let Some(cage) = cage {
            self.add(group, &step, Item::Cage(cage))?;
        } else if kind == "Skeleton" {
            self.add_joints(prim, &step, group)?;
        } else if is_seen {
            self.add(group, &step, Item::Marker)?;
        } else if let Some(kind) =
            skipped_kind(&kind).filter(|_| here.setting.visibility() == Visibility::Shown)
        {
            self.skip(kind, 1);
        }
        if !prim.is_instance()? {
            let count = group.count;
            self.visit_children(prim, &here, group)?;
            let is_pivot = kind == "Xform" && group.count == count && !above.is_top;
            return if is_pivot { self.add(group, &step, Item::Marker) } else { Ok(()) };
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
        let specs = prim.specs()?.iter().skip(1).cloned().collect();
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
        prim.children()?.try_for_each(|child| self.visit(&child, here, group))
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
        let material = |bindings: &Bindings, bound: &Timed| {
            bindings.material(bound.prim.path()).map(|path| prim.at(prim.prim.stage().prim(path)))
        };
        let mut subsets = vec![(None, material(&here.bindings, prim))];
        for child in prim.children()? {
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
            self.skip(
                "materials with no UsdPreviewSurface or MaterialX surface",
                usize::from(shading.is_none()),
            );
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
        self.skip("widths of points and lines", usize::from(kind != "Mesh" && prim.has("widths")?));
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
        let bending =
            |points: &[_]| Bending::read(prim, points, here.skeleton.as_ref(), &self.timeline, self.files);
        let cage = Unchecked::read(prim, kind, &subsets, bending).and_then(|mesh| {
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
        let points = Points::read(prim, &self.timeline, self.files, |kind| {
            contents.get(kind).map_or(0, |(_, group)| group.count)
        })?;
        for point in points.iter() {
            let point = point?;
            let Some((name, contents)) = contents.get(point.kind) else { continue };
            let setting = Setting {
                paint: palette.at(point.number),
                is_invisible: point.is_invisible,
                ..Setting::default()
            };
            let step = Step {
                parent: here.step.clone(),
                name: format!("{name}_{}", point.number),
                matrix: point.matrix,
                is_absolute: false,
                setting: setting.under(here.setting),
                details: point.details,
            };
            self.add(group, &Rc::new(step), Item::Group(contents.clone()))?;
        }
        Ok(())
    }
}

fn is_fault_of_mesh(error: &anyhow::Error) -> bool {
    error.downcast_ref::<planish_mesh::Problem>().is_some_and(|problem| problem.code != Code::TooLarge)
}
