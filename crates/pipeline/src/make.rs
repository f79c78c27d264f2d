//! Makes the meshes that are to be saved, after refusing whatever can be known to fail.

use std::collections::BTreeSet;

use planish_export::MAX_GLB_BYTES;
use planish_export::internal::Map;
use planish_mesh::{Assembly, Material, Mesh, Texture, TextureSlot};
use planish_normals::{Shading, Source};
use planish_subdiv::Size;
use planish_subdiv::internal::check_finite;

use crate::access;
use crate::budget::{Budget, size_text};
use crate::companions::needs_file;
use crate::cost::{self, Load, Purpose};
use crate::output::{center, sides};
use crate::refine::{Refine, on_cpu};
use crate::sides::with_one_sided_twins;
use crate::unfinished::refuse_inputs;
use crate::{Accuracy, Format, Journal, Model, Normals, Output, Problem, Stage, Subdivision};

/// The least size at which `f32` still has all its digits for a model's detail.
const SMALLEST: f64 = 1e-31;

impl Model {
    /// Subdivides the cages, gives them normals, and scales and turns them, ready for [`save_assembly`](Self::save_assembly).
    /// Whatever can be known to fail is refused before the work. It runs on the CPU, whatever the backend.
    pub fn assembly_for(
        &self,
        output: &Output,
        subdivision: &Subdivision,
        normals: &Normals,
        journal: &mut Journal,
    ) -> Result<Assembly, Problem> {
        self.assembly_by(&on_cpu, output, subdivision, normals, journal)
    }

    /// Like [`assembly_for`](Self::assembly_for), with all the instances as one mesh, ready for [`save`](Self::save).
    pub fn mesh_for(
        &self,
        output: &Output,
        subdivision: &Subdivision,
        normals: &Normals,
        journal: &mut Journal,
    ) -> Result<Mesh, Problem> {
        self.merged(&self.assembly_for(output, subdivision, normals, journal)?)
    }

    /// Like [`assembly_for`](Self::assembly_for), with another way to refine.
    #[doc(hidden)]
    pub fn assembly_by(
        &self,
        refine: Refine,
        output: &Output,
        subdivision: &Subdivision,
        normals: &Normals,
        journal: &mut Journal,
    ) -> Result<Assembly, Problem> {
        if !output.force {
            refuse_inputs(&output.path, self.files().chain(output.texture.as_deref()))?;
        }
        let has_hidden = output.format.is_usd() && !self.assembly.hidden.is_empty();
        let with_hidden =
            has_hidden.then(|| self.with_assembly(self.assembly.clone().with_hidden_included()));
        let model = with_hidden.as_ref().unwrap_or(self);
        model
            .refuse_outside(output.format)
            .and_then(|()| model.make(refine, output, subdivision, normals, journal))
            .map_err(|problem| problem.in_file(&self.path))
    }

    /// Fails if an output of some format would take in a file that does not belong to the model.
    fn refuse_outside(&self, format: Format) -> Result<(), Problem> {
        let mut taken = Vec::new();
        for mesh in self
            .assembly
            .prototypes
            .iter()
            .map(|prototype| &prototype.mesh)
            .filter(|_| !self.outside.is_empty())
        {
            match format {
                Format::Glb | Format::Usdz => {
                    let used =
                        mesh.labels().filter_map(|labels| labels.material).filter(|_| mesh.uvs().is_some());
                    for material in
                        BTreeSet::from_iter(used).into_iter().map(|number| &mesh.materials()[number as usize])
                    {
                        taken.extend(
                            material
                                .textures
                                .iter()
                                .filter(|(slot, _)| Map::takes(**slot))
                                .map(|(_, texture)| texture),
                        );
                    }
                }
                Format::Obj | Format::Usda | Format::Usdc => {
                    let textures = mesh.materials().iter().flat_map(|material| material.textures.values());
                    taken.extend(textures.filter(|texture| needs_file(texture, format)));
                }
                Format::Stl | Format::Ply => {}
            }
        }
        access::refuse(&self.outside, !matches!(format, Format::Stl | Format::Ply), taken.into_iter())
    }

    /// All the instances as one mesh, if that fits in memory.
    #[doc(hidden)]
    pub fn merged(&self, assembly: &Assembly) -> Result<Mesh, Problem> {
        self.check_room_for_one(assembly)?;
        assembly.merged().map_err(|error| Problem::from(error).in_file(&self.path))
    }

    /// Fails if [`mesh`](Self::mesh) would not fit in memory.
    #[doc(hidden)]
    pub fn check_merging(&self) -> Result<(), Problem> {
        self.check_room_for_one(&self.assembly)
    }

    fn check_room_for_one(&self, assembly: &Assembly) -> Result<(), Problem> {
        let bytes = if assembly.sole_mesh().is_some() { 0 } else { assembly.total(|mesh| 2 * mesh.bytes()) };
        self.budget()
            .check("making one mesh of its instances", bytes)
            .map_err(|problem| problem.in_file(&self.path))
    }

    /// The model smoothed, to be kept in memory. With no `normals`, it gets none that it does not have by the way.
    #[doc(hidden)]
    pub fn smoothed(
        &self,
        refine: Refine,
        subdivision: &Subdivision,
        (accuracy, max_edge): (Option<Accuracy>, Option<f64>),
        normals: Option<&Normals>,
        journal: &mut Journal,
    ) -> Result<Self, Problem> {
        // Arrays cost what PLY does: all instances as one mesh, and nothing more.
        let (output, none) = (
            Output { accuracy, max_edge, ..Output::new("", Format::Ply) },
            Normals { source: Source::None, ..Normals::default() },
        );
        let mut work = || -> Result<_, Problem> {
            let [_, mut made] = self.shaped(
                refine,
                &output,
                Purpose::Keeping,
                subdivision,
                normals.unwrap_or(&none),
                journal,
            )?;
            for own in &mut made.prototypes {
                own.level = own.level.saturating_sub(subdivision.level);
                if let Some(normals) = normals.filter(|_| !own.mesh.is_cloud()) {
                    own.mesh = self.with_normals(&own.mesh, normals, journal)?;
                }
            }
            Ok(made)
        };
        Ok(self.derived(work().map_err(|problem| problem.in_file(&self.path))?, None))
    }

    /// The prepared cages, and the meshes that they become.
    fn shaped(
        &self,
        refine: Refine,
        output: &Output,
        purpose: Purpose,
        subdivision: &Subdivision,
        normals: &Normals,
        journal: &mut Journal,
    ) -> Result<[Assembly; 2], Problem> {
        self.assembly.prototypes.iter().try_for_each(|cage| check_finite(&cage.mesh))?;
        let mut budget =
            self.budget().taking(cost::writing(&self.assembly, output.format, output.texture.as_deref()));
        if output.accuracy.is_none() {
            // This builds the cages' adjacency, which is part of subdividing.
            journal.time(Stage::Subdivide, || {
                self.check_level(&budget, output.format, purpose, subdivision, normals)
            })?;
        } else {
            budget = self.beside_surfaces(budget, subdivision, false)?;
        }
        let mut cages = self.prepared(subdivision, journal)?;
        for mesh in cages.prototypes.iter_mut().map(|cage| &mut cage.mesh) {
            if let Some(path) = &output.texture {
                *mesh = self.textured(mesh, path, journal)?;
            }
            if output.format == Format::Glb {
                *mesh = with_one_sided_twins(mesh)?;
            }
        }
        let made = match output.accuracy {
            Some(accuracy) => self.tessellated(&cages, accuracy, output, budget, journal)?,
            None => self.refined(&cages, subdivision, refine, journal)?,
        };
        Ok([cages, made])
    }

    fn make(
        &self,
        refine: Refine,
        output: &Output,
        subdivision: &Subdivision,
        normals: &Normals,
        journal: &mut Journal,
    ) -> Result<Assembly, Problem> {
        let normals = Normals {
            source: if output.format == Format::Stl { Source::None } else { normals.source },
            ..*normals
        };
        let [cages, mut made] =
            self.shaped(refine, output, Purpose::Writing(output.format), subdivision, &normals, journal)?;
        if !output.format.holds_cages() {
            for prototype in &mut made.prototypes {
                prototype.mesh = prototype.mesh.without_holes()?;
            }
        }
        let has_faces = cages.total(|mesh| mesh.topology().face_count() as u64) > 0;
        if made.total(|mesh| (mesh.topology().face_count() + mesh.elements().len()) as u64) == 0
            && (has_faces || subdivision.level > 0 || made.bounds().is_none())
        {
            let cause = if has_faces { "every face is a hole" } else { "it has no faces" };
            return Err(Problem::new("empty", format!("there is nothing to write: {cause}")));
        }

        let is_auto =
            normals.source == Source::Auto && normals.shading == Shading::Smooth && !normals.splits();
        for (own, cage) in
            made.prototypes.iter_mut().zip(&cages.prototypes).filter(|both| !both.0.mesh.is_cloud())
        {
            let is_copied = (subdivision.level == 0 || cage.is_polygonal)
                && output.format != Format::Glb
                && !cage.mesh.topology().is_refined();
            let has_exact_normals = output.accuracy.is_some() && !cage.is_polygonal;
            let needs_none = output.format.is_usd() && !own.is_polygonal;
            if !(is_auto && (is_copied || has_exact_normals) || needs_none) {
                own.mesh = self.with_normals(&own.mesh, &normals, journal)?;
            }
        }
        let scale = output.scale_for(&made, || Ok(sides(&made).max_element()))?;
        if scale < 1.0
            && Some(sides(&cages).max_element()).is_some_and(|side| side > 0.0 && side * scale < SMALLEST)
        {
            return Err(Problem::new("bad-scale", "the scaled model is too small for 32-bit numbers"));
        }
        output.transform(&mut made, scale)?;
        if output.center {
            center(&mut made)?;
        }
        if output.format == Format::Stl && has_faces {
            planish_export::check_stl_precision(&made).map_err(|error| Problem::new("too-far", error))?;
            self.check_for_printing(&made, scale, output, subdivision, journal)?;
        }
        Ok(made)
    }

    /// Gives an image to the faces whose material names none.
    fn textured(&self, mesh: &Mesh, path: &std::path::Path, journal: &mut Journal) -> Result<Mesh, Problem> {
        let texture = Texture::new(path);
        if !texture.is_present() {
            return Err(
                Problem::new("bad-texture", "cannot read this texture: there is no such file").in_file(path)
            );
        } else if mesh.uvs().is_none() {
            journal.warn(
                Problem::new("no-uvs", "it has no UVs, so the texture is not used").in_file(&self.path),
            );
            return Ok(mesh.clone());
        }
        let (mut materials, mut parts) = (mesh.materials().to_vec(), mesh.parts().to_vec());
        if parts.iter().any(|part| part.labels.material.is_none()) {
            parts.iter_mut().for_each(|part| {
                part.labels.material = part.labels.material.or(Some(materials.len() as u32))
            });
            materials.push(Material::new(path.file_stem().unwrap_or_default().to_string_lossy()));
        }
        for material in &mut materials {
            material.textures.entry(TextureSlot::Diffuse).or_insert(texture.clone());
        }
        Ok(mesh.clone().with_materials(materials)?.with_parts(parts)?)
    }

    fn check_level(
        &self,
        budget: &Budget,
        format: Format,
        purpose: Purpose,
        subdivision: &Subdivision,
        normals: &Normals,
    ) -> Result<(), Problem> {
        let is_merged = !format.has_instances() && self.assembly.sole_mesh().is_none();
        let loads = Vec::from_iter(self.assembly.prototypes.iter().map(|cage| Load {
            highest: if subdivision.leaves(cage) { 0 } else { u32::MAX },
            cage: &cage.mesh,
            normals: *normals,
            copies: if is_merged { cage.instances.len() as u64 } else { 0 },
        }));
        let glb_bytes = |level| {
            loads.iter().try_fold(0u64, |sum, Load { cage, highest, .. }| {
                let size = Size::of(
                    &(*cage).clone().with_rules(subdivision.rules(cage.rules())),
                    u32::min(level, *highest),
                )
                .ok()?;
                let floats =
                    3 + 3 * u64::from(normals.source != Source::None) + 2 * u64::from(cage.uvs().is_some());
                Some(
                    sum.saturating_add(size.vertices.saturating_mul(4 * floats))
                        .saturating_add(size.triangles().saturating_mul(12)),
                )
            })
        };
        let fits = budget.check_level(&loads, subdivision, purpose);
        // Finding the size takes memory too.
        let is_limited = format == Format::Glb && (fits.is_ok() || budget.bytes > 2 * self.bytes());
        if let Some(needed) =
            is_limited.then(|| glb_bytes(subdivision.level)).flatten().filter(|&bytes| bytes > MAX_GLB_BYTES)
        {
            let best = (0..subdivision.level)
                .rev()
                .find(|&level| glb_bytes(level) <= Some(MAX_GLB_BYTES))
                .unwrap_or(0);
            let message = format!(
                "level {} is {} as GLB, which holds at most 4 GiB; level {best} fits, or write PLY",
                subdivision.level,
                size_text(needed)
            );
            return Err(Problem::new("too-large", message));
        }
        fits.map(drop)
    }
}
