//! Goes through a composed stage, and finds each mesh that shows and all its places.

use std::collections::HashMap;

use anyhow::Result;
use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use openusd::schemas::geom::{Imageable, Xformable};
use openusd::sdf::Path;
use openusd::usd::{Prim, SchemaBase, SchemaKind};
use planish_mesh::{Instance, Prototype};

use super::files::Files;
use super::material::{Shading, bound};
use super::mesh::{Subset, Unchecked};
use super::syntax::check_name;
use super::values::Timed;
use crate::context::{MAX_DEPTH, too_deep};

/// Any prim may have a transform, whatever its type.
struct Placed<'a>(&'a Prim);

impl SchemaBase for Placed<'_> {
    const KIND: SchemaKind = SchemaKind::ConcreteTyped;

    fn prim(&self) -> &Prim {
        self.0
    }
}

impl Imageable for Placed<'_> {}
impl Xformable for Placed<'_> {}

/// What a prim takes from those above it.
#[derive(Clone, Default)]
pub(super) struct Inherited {
    matrix: DAffine3,
    material: Option<Path>,
    color: Option<[f32; 3]>,
    depth: usize,
}

/// A mesh's shared path, those of its materials, and its inherited colour.
type Identity = (Path, Vec<Option<Path>>, Option<[u32; 3]>);

pub(super) struct Walk {
    files: Files,
    pub prototypes: Vec<Prototype>,
    /// The number of a prototype, and a place of it.
    pub found: Vec<(usize, Instance)>,
    numbers: HashMap<Identity, Option<usize>>,
    shadings: HashMap<Path, Option<Shading>>,
}

fn skipped_kind(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "Camera" => "cameras",
        "Skeleton" | "SkelAnimation" => "skins",
        "BlendShape" => "blend shapes",
        "BasisCurves" | "NurbsCurves" | "HermiteCurves" | "NurbsPatch" => "curves and NURBS",
        "Cube" | "Sphere" | "Cylinder" | "Cylinder_1" | "Cone" | "Capsule" | "Capsule_1" | "Plane" => {
            "shapes that are not meshes"
        }
        "Points" => "particles",
        "Volume" | "TetMesh" => "volumes",
        _ if kind.contains("Light") => "lights",
        _ => return None,
    })
}

impl Walk {
    pub(super) fn new(files: Files) -> Self {
        Self {
            files,
            prototypes: Vec::new(),
            found: Vec::new(),
            numbers: HashMap::new(),
            shadings: HashMap::new(),
        }
    }

    fn skip(&self, kind: &str, count: usize) {
        self.files.0.borrow_mut().context.skip(kind, count);
    }

    fn place(&mut self, prototype: usize, path: String, matrix: DAffine3) -> Result<()> {
        self.found.push((prototype, self.files.0.borrow_mut().context.instance(path, matrix)?));
        Ok(())
    }

    pub(super) fn visit(&mut self, prim: &Timed, above: &Inherited) -> Result<()> {
        let kind = prim.kind()?;
        if above.depth > MAX_DEPTH {
            return Err(too_deep().into());
        } else if matches!(&*kind, "Material" | "Shader" | "NodeGraph" | "GeomSubset")
            || !prim.is_present()?
            || prim.word("visibility")? == "invisible"
            || matches!(&*prim.word("purpose")?, "proxy" | "guide")
        {
            return Ok(());
        }
        let placed = Placed(&prim.prim);
        let ops = placed.xform_op_order()?.unwrap_or_default();
        ops.iter().try_for_each(|op| check_name(op))?;
        let local =
            DAffine3::from_mat4(DMat4::from_cols_array(&placed.local_to_parent_transform(prim.time)?.0));
        let colors = if kind == "Mesh" { Vec::new() } else { prim.vectors("primvars:displayColor")? };
        let own = Inherited {
            matrix: if placed.resets_xform_stack()? { local } else { above.matrix * local },
            material: bound(prim)?.or(above.material.clone()),
            color: colors.first().map(|color| color.map(|x| x as f32)).or(above.color),
            depth: above.depth + 1,
        };
        let moving = ops
            .into_iter()
            .filter(|op| !op.starts_with('!'))
            .chain(["points".to_owned(), "positions".to_owned()]);
        self.skip(
            "animations",
            usize::from(
                moving
                    .into_iter()
                    .any(|name| prim.prim.attribute(name).value_might_be_time_varying().unwrap_or(false)),
            ),
        );
        match &*kind {
            "PointInstancer" => return self.scatter(prim, &own),
            "Mesh" => self
                .mesh(prim, &own)?
                .map_or(Ok(()), |number| self.place(number, prim.prim.path().to_string(), own.matrix))?,
            other => skipped_kind(other).into_iter().for_each(|kind| self.skip(kind, 1)),
        }
        prim.prim.children()?.into_iter().try_for_each(|child| self.visit(&prim.at(child), &own))
    }

    /// The number of a mesh's prototype, which is read the first time.
    fn mesh(&mut self, prim: &Timed, own: &Inherited) -> Result<Option<usize>> {
        let mut bindings = vec![(None, own.material.clone())];
        for child in prim.prim.children()?.into_iter().map(|child| prim.at(child)) {
            if child.kind()? == "GeomSubset"
                && child.is_present()?
                && matches!(&*child.word("elementType")?, "" | "face")
            {
                bindings.extend(bound(&child)?.map(|material| (Some(child), Some(material))));
            }
        }
        let material = |path: &Option<Path>| path.as_ref().map(|path| prim.at(prim.prim.stage().prim(path)));
        let shared = bindings
            .iter()
            .map(|binding| material(&binding.1).map(|material| material.shared_path()).transpose());
        let identity = (
            prim.shared_path()?,
            shared.collect::<Result<Vec<_>>>()?,
            own.color.map(|color| color.map(f32::to_bits)),
        );
        if let Some(&known) = self.numbers.get(&identity) {
            return Ok(known);
        }
        let mut subsets = Vec::new();
        for ((subset, path), shared) in bindings.iter().zip(&identity.1) {
            if let Some((material, shared)) =
                material(path).zip(shared.clone()).filter(|both| !self.shadings.contains_key(&both.1))
            {
                let shading = Shading::of(&material, &self.files)?;
                self.skip("materials with no UsdPreviewSurface", usize::from(shading.is_none()));
                self.shadings.insert(shared, shading);
            }
            subsets.push(Subset {
                name: subset.as_ref().and_then(|subset| subset.prim.path().name()).map(str::to_owned),
                faces: subset
                    .as_ref()
                    .map(|subset| subset.indices("indices"))
                    .transpose()?
                    .unwrap_or_default(),
                shading: shared.as_ref().and_then(|shared| self.shadings[shared].clone()),
            });
        }
        let mesh = Unchecked::read(prim, &subsets, own.color)?;
        let prototype = mesh.map(|mesh| mesh.finish(&mut self.files.0.borrow_mut().context)).transpose()?;
        let number = prototype.as_ref().map(|_| self.prototypes.len());
        self.prototypes.extend(prototype);
        Ok(*self.numbers.entry(identity).or_insert(number))
    }

    /// A point instancer's prototypes are visited once, as if they had no parent.
    fn scatter(&mut self, prim: &Timed, own: &Inherited) -> Result<()> {
        let mut contents = Vec::new();
        for path in prim.prim.relationship("prototypes").targets()? {
            let (start, root) = (self.found.len(), prim.at(prim.prim.stage().prim(&path)));
            self.visit(&root, &Inherited { matrix: DAffine3::IDENTITY, ..own.clone() })?;
            contents.push((path, self.found.split_off(start)));
        }
        let (positions, scales, ids) =
            (prim.vectors("positions")?, prim.vectors("scales")?, prim.numbers("ids")?);
        let turns = Some(prim.vectors("orientationsf")?)
            .filter(|turns| !turns.is_empty())
            .unwrap_or(prim.vectors("orientations")?);
        let hidden: std::collections::HashSet<i64> =
            prim.numbers("invisibleIds")?.into_iter().map(|id| id as i64).collect();
        for (point, (which, position)) in prim.indices("protoIndices")?.into_iter().zip(positions).enumerate()
        {
            let Some((root, meshes)) = contents
                .get(which as usize)
                .filter(|_| !hidden.contains(&ids.get(point).map_or(point as i64, |&id| id as i64)))
            else {
                continue;
            };
            let turn = turns
                .get(point)
                .and_then(|&turn| DVec4::from(turn).try_normalize())
                .map_or(DQuat::IDENTITY, DQuat::from_vec4);
            let matrix = own.matrix
                * DAffine3::from_scale_rotation_translation(
                    scales.get(point).map_or(DVec3::ONE, |&scale| scale.into()),
                    turn,
                    position.into(),
                );
            for (number, instance) in meshes {
                let path = format!(
                    "{}/{}_{point}{}",
                    prim.prim.path(),
                    root.name().unwrap_or_default(),
                    &instance.path[root.as_str().len()..]
                );
                self.place(*number, path, matrix * instance.affine())?;
            }
        }
        Ok(())
    }
}
