//! Writes a mesh, and what goes beside it.

use std::io::{self, Write};
use std::path::Path;

use planish_mesh::{Choice, Material, Mesh, TextureSlot};

use crate::unfinished::{Unfinished, is_same_file, write_failure};
use crate::{Format, Journal, Model, Output, Problem, Stage, grouped};

/// Files that are written but not yet in their places. Dropping this leaves the old ones.
#[must_use]
pub struct Saved(pub(crate) Vec<Unfinished>);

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
        let losses = written.map_err(|error| match matches!(error, planish_export::Error::Empty { .. }) {
            true => Problem::new("empty", error).in_file(&self.path),
            false => write_failure(&output.path, error),
        })?;
        let warning = |loss| {
            Problem::new("not-carried", format!("in {}, {loss}", output.format.name().to_uppercase()))
                .in_file(&output.path)
        };
        journal.warnings.extend(losses.into_iter().map(warning));
        let topology = mesh.topology();
        let has_polygons = matches!(output.format, Format::Obj | Format::Ply)
            && topology.triangle_count() > topology.face_count();
        let (count, what) = if has_polygons {
            (topology.face_count(), "face")
        } else {
            (topology.triangle_count(), "triangle")
        };
        journal.notes.push(format!(
            "{}: {} {what}{}",
            output.path.display(),
            grouped(count as u64),
            if count == 1 { "" } else { "s" }
        ));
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
