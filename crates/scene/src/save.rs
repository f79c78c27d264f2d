//! Refines a model and writes it.

use std::io::{self, Write};
use std::path::Path;

use planish_export::MAX_GLB_BYTES;
use planish_gpu::Gpu;
use planish_mesh::{Material, Mesh, Report, TextureSlot};
use planish_normals::{Shading, Source};
use planish_subdiv::Size;

use crate::budget::{Budget, Purpose, size_text};
use crate::journal::not_finite;
use crate::unfinished::{Unfinished, is_same_file, refuse_inputs, write_failure};
use crate::{Backend, Choice, Format, Journal, Model, Normals, Output, Problem, Stage, Subdivision};

/// Files that are written but not yet in their places. Dropping this leaves the old ones.
#[must_use]
pub struct Saved(Vec<Unfinished>);

impl Saved {
    /// Puts them in their places.
    pub fn commit(self) -> Result<(), Problem> {
        self.0.into_iter().try_for_each(Unfinished::finish)
    }
}

/// Reports the bytes that pass through it.
struct Counted<'a>(&'a mut (dyn Write + Send), &'a (dyn Fn(u64) + Sync));

impl Write for Counted<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&count| self.1(count as u64))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Model {
    /// Subdivides the cage, gives it normals, and scales and turns it, ready for [`save`](Self::save).
    /// Whatever can be known to fail is refused before the work.
    pub fn mesh_for(
        &self,
        output: &Output,
        subdivision: &Subdivision,
        normals: &Normals,
        journal: &mut Journal,
    ) -> Result<Mesh, Problem> {
        if !output.force {
            refuse_inputs(&output.path, self.files())?;
        }
        self.make(output, subdivision, normals, journal).map_err(|problem| problem.in_file(&self.path))
    }

    fn make(
        &self,
        output: &Output,
        subdivision: &Subdivision,
        normals: &Normals,
        journal: &mut Journal,
    ) -> Result<Mesh, Problem> {
        if let Some(vertex) =
            self.mesh.positions().iter().position(|point| !point.iter().all(|x| x.is_finite()))
        {
            return Err(not_finite(vertex));
        }
        let is_plain_auto =
            normals.source == Source::Auto && normals.shading == Shading::Smooth && !normals.splits();
        let is_copied =
            is_plain_auto && subdivision.level == 0 && matches!(output.format, Format::Obj | Format::Ply);
        let normals = Normals {
            source: if output.format == Format::Stl { Source::None } else { normals.source },
            ..*normals
        };
        let purpose = if output.format == Format::Glb { Purpose::Glb } else { Purpose::Streaming };
        let budget = Budget::new(self.reading.max_memory);
        // This builds the cage's adjacency, which is part of subdividing.
        journal.time(Stage::Subdivide, || {
            self.check_format(output.format, subdivision, &normals)?;
            budget.check_level(&[(&self.mesh, normals)], subdivision, purpose)
        })?;
        let gpu = (subdivision.backend == Some(Backend::Gpu) && subdivision.level > 0)
            .then(Gpu::open)
            .transpose()?;
        let mut mesh = self.refined(subdivision, gpu.as_ref(), journal)?;
        if mesh.topology().face_count() == 0 && mesh.elements().is_empty() {
            if mesh.positions().is_empty() || self.mesh.topology().face_count() > 0 || subdivision.level > 0 {
                let cause = if self.mesh.topology().face_count() > 0 {
                    "every face is a hole"
                } else {
                    "it has no faces"
                };
                return Err(Problem::new("empty", format!("there is nothing to write: {cause}")));
            }
        } else if !is_copied {
            mesh = self.with_normals(&mesh, &normals, journal)?;
        }
        let mesh = output.transformed(mesh)?;
        if output.format == Format::Stl {
            self.check_for_printing(&mesh, output, journal)?;
        }
        Ok(mesh)
    }

    fn check_format(
        &self,
        format: Format,
        subdivision: &Subdivision,
        normals: &Normals,
    ) -> Result<(), Problem> {
        let cage = self.mesh.clone().with_rules(subdivision.rules(self.mesh.rules()));
        let floats = 3 + 3 * u64::from(normals.source != Source::None) + 2 * u64::from(cage.uvs().is_some());
        let bytes = |level| {
            let size = Size::of(&cage, level).ok()?;
            Some(size.vertices.saturating_mul(4 * floats).saturating_add(
                (size.corners.saturating_sub(size.faces.saturating_mul(2))).saturating_mul(12),
            ))
        };
        let Some(needed) =
            bytes(subdivision.level).filter(|&bytes| format == Format::Glb && bytes > MAX_GLB_BYTES)
        else {
            return Ok(());
        };
        let best =
            (0..subdivision.level).rev().find(|&level| bytes(level) <= Some(MAX_GLB_BYTES)).unwrap_or(0);
        let message = format!(
            "level {} is {} as GLB, which holds at most 4 GiB; level {best} fits, or write PLY",
            subdivision.level,
            size_text(needed)
        );
        Err(Problem::new("too-large", message))
    }

    /// Says how large an STL is, and warns if it is open. Subdivision neither opens nor closes a surface, but at holes.
    fn check_for_printing(&self, mesh: &Mesh, output: &Output, journal: &mut Journal) -> Result<(), Problem> {
        let [low, high] = mesh.bounds().unwrap_or_default();
        let [x, y, z] =
            [0, 1, 2].map(|axis| format!("{:.3e}", high[axis] - low[axis]).parse().unwrap_or(f32::NAN));
        journal.notes.push(format!(
            "{}: the size is {x} x {y} x {z}, which slicers read as millimetres",
            output.path.display()
        ));
        let is_refined = mesh.topology().is_refined();
        // STL has no indices, so faces that only touch are joined in it.
        let is_closed = Report::new(&self.mesh)?.watertight
            || !is_refined && Report::new(&planish_mesh::weld(mesh, 0.0)?.mesh)?.watertight;
        if !is_closed || is_refined && !self.mesh.topology().holes().is_empty() {
            let message = "it is not watertight, so it may not print; `planish info` on the cage shows why";
            journal.warnings.push(Problem::new("not-watertight", message).in_file(&output.path));
        }
        Ok(())
    }

    /// Writes a mesh made from this model, and an MTL file beside an OBJ. `progress` is told of the bytes as they go.
    pub fn save(
        &self,
        mesh: &Mesh,
        output: &Output,
        journal: &mut Journal,
        progress: impl Fn(u64) + Sync,
    ) -> Result<Saved, Problem> {
        let (mut file, mut files) = (Unfinished::create(&output.path)?, Vec::new());
        let is_file = file.is_file();
        let out = Counted(&mut *file.writer, &progress);
        let written = journal.time(Stage::Write, || -> Result<_, Problem> {
            Ok(match output.format {
                Format::Obj => self
                    .write_obj(mesh, &output.path, is_file, out, &mut files)?
                    .map(|()| Vec::new())
                    .map_err(Into::into),
                Format::Stl => planish_export::write_stl(mesh, out),
                Format::Ply => planish_export::write_ply(mesh, out),
                Format::Glb => {
                    let has_map = |material: &Material| {
                        [TextureSlot::Normal, TextureSlot::Bump]
                            .iter()
                            .any(|slot| material.textures.contains_key(slot))
                    };
                    let tangents = mesh
                        .materials()
                        .iter()
                        .any(has_map)
                        .then(|| planish_normals::tangents(mesh))
                        .flatten();
                    planish_export::write_glb(mesh, tangents.as_ref(), out)
                }
            })
        })?;
        let losses = written.map_err(|error| match error {
            planish_export::Error::Empty { .. } => Problem::new("empty", error).in_file(&self.path),
            _ => write_failure(&output.path, error),
        })?;
        let warning = |loss| {
            Problem::new("not-carried", format!("in {}, {loss}", output.format.name().to_uppercase()))
                .in_file(&output.path)
        };
        journal.warnings.extend(losses.into_iter().map(warning));
        files.push(file);
        Ok(Saved(files))
    }

    /// Where it cannot have an MTL file of its own without touching the input's, the OBJ names the input's.
    fn write_obj(
        &self,
        mesh: &Mesh,
        path: &Path,
        is_file: bool,
        out: Counted,
        files: &mut Vec<Unfinished>,
    ) -> Result<io::Result<()>, Problem> {
        let (own, folder) =
            (path.with_extension("mtl"), path.parent().filter(|_| is_file).unwrap_or(Path::new("")));
        let has_definitions =
            mesh.materials().iter().any(|material| *material != Material::new(&material.name));
        if !is_file || !has_definitions || own == path || self.files().any(|input| is_same_file(input, &own))
        {
            return Ok(planish_obj::write_with_libraries(mesh, &self.libraries, folder, out));
        }
        let mut library = Unfinished::create(&own)?;
        planish_obj::write_mtl(mesh.materials(), folder, io::BufWriter::new(&mut library.writer))
            .map_err(|error| write_failure(&own, error))?;
        files.push(library);
        Ok(planish_obj::write_with_libraries(mesh, &[own], folder, out))
    }
}
