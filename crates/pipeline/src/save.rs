//! Writes a mesh, and what goes beside it.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use planish_export::internal::ending_of;
use planish_export::{Loss, UsdForm};
use planish_mesh::{Assembly, Choice, Material, Mesh, Topology};

use crate::prepare::under_one_rule;
use crate::select::by_object;
use crate::unfinished::{Unfinished, is_same_file, refuse_inputs, write_failure};
use crate::{Format, Journal, Model, Output, Problem, Stage, grouped};

/// Files that are written but not yet in their places. Dropping this leaves the old ones.
#[must_use]
pub struct Saved(pub(crate) Vec<Unfinished>);

#[doc(hidden)]
impl From<Unfinished> for Saved {
    fn from(file: Unfinished) -> Self {
        Self(vec![file])
    }
}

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

/// A file beside an output and named after it, as far as a line of OBJ or MTL can name that.
fn beside(output: &Path, ending: &str) -> PathBuf {
    let stem = output.file_stem().unwrap_or_default();
    let text = stem.to_string_lossy();
    let words = text.replace(|c: char| c.is_control() || matches!(c, '\\' | '"' | '@'), "_");
    let words = words.split_whitespace().map(|word| if word == "#" { "_" } else { word });
    let mut plain = Vec::from_iter(words).join(" ");
    if plain.starts_with('-') {
        plain.replace_range(..1, "_");
    }
    output.with_file_name(OsString::from_iter([
        if plain == text { stem } else { plain.as_ref() },
        ending.as_ref(),
    ]))
}

/// Whether the start of an OBJ file names a library.
fn names(obj: &Path, library: &Path) -> bool {
    let (mut start, name) = (Vec::new(), library.file_name().unwrap_or_default().to_string_lossy());
    let _ = std::fs::File::open(obj).and_then(|file| file.take(1 << 16).read_to_end(&mut start));
    let is_it = |rest: &str| rest.trim().trim_start_matches("./") == name;
    String::from_utf8_lossy(&start)
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix("mtllib"))
        .any(is_it)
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
        let mut assembly = Assembly::from(mesh.clone());
        (assembly.up, assembly.meters_per_unit) = (Some(output.turn[1]), self.assembly.meters_per_unit);
        assembly.prototypes[0].is_polygonal =
            output.accuracy.is_some() || mesh.topology().is_refined() && mesh.normals().is_some();
        self.save_assembly(&assembly, output, journal, progress)
    }

    /// Like [`save`](Self::save). GLB and USD keep the instances, and the other formats get them as one mesh.
    /// Packed images that the format cannot hold are written beside it.
    pub fn save_assembly(
        &self,
        assembly: &Assembly,
        output: &Output,
        journal: &mut Journal,
        progress: impl Fn(u64) + Sync,
    ) -> Result<Saved, Problem> {
        let (mut file, mut files, start) =
            (Unfinished::create(&output.path)?, Vec::new(), std::time::Instant::now());
        let (format, is_file, mut assembly) = (output.format, file.is_file(), assembly.clone());
        let folder = output.path.parent().filter(|_| is_file).unwrap_or(Path::new(""));
        if is_file && matches!(format, Format::Obj | Format::Usda | Format::Usdc) {
            self.unpack_images(&mut assembly, output, &mut files)?;
        }
        let name = format.name().to_uppercase();
        if format == Format::Obj {
            let (alike, is_exact) = under_one_rule(&assembly, false)?;
            let note = format!("{}: in OBJ, all the meshes get the rules of one", output.path.display());
            journal.notes.extend((!is_exact).then_some(note));
            assembly = alike;
        } else if format.is_usd() {
            assembly = by_object(&assembly)?.unwrap_or(assembly);
        }
        let out = Counted(&mut *file.writer, &progress);
        let written = match format {
            Format::Obj => self
                .write_obj(&self.merged(&assembly)?, &output.path, is_file, out, &mut files, journal)?
                .map(|()| Vec::new())
                .map_err(Into::into),
            Format::Stl => planish_export::write_stl(&self.merged(&assembly)?, out),
            Format::Ply => planish_export::write_ply(&self.merged(&assembly)?, out),
            Format::Glb => planish_export::write_glb_assembly(&assembly, planish_normals::tangents, out),
            Format::Usda => planish_export::write_usd(&assembly, UsdForm::Text(folder), out),
            Format::Usdc => planish_export::write_usd(&assembly, UsdForm::Binary(folder), out),
            Format::Usdz => planish_export::write_usd(&assembly, UsdForm::Archive, out),
        };
        journal.add_time(Stage::Write, start.elapsed());
        let losses = written.map_err(|error| match matches!(error, planish_export::Error::Empty { .. }) {
            true => Problem::new("empty", error).in_file(&self.path),
            false => write_failure(&output.path, error),
        })?;
        // Once a cage is refined, its tags have done their work.
        let has_cage =
            assembly.prototypes.iter().any(|own| !own.mesh.topology().is_refined() && !own.is_polygonal);
        for loss in losses.into_iter().filter(|loss| has_cage || *loss != Loss::Tags) {
            let problem = Problem::new("not-carried", format!("in {name}, {loss}")).in_file(&output.path);
            if loss.is_inherent() { journal.notes.push(problem.to_string()) } else { journal.warn(problem) }
        }
        let [faces, triangles, points] =
            [Topology::face_count, Topology::triangle_count, Topology::vertex_count]
                .map(|count| assembly.total(|mesh| count(mesh.topology()) as u64));
        let (count, what) = match format {
            _ if faces == 0 && assembly.total(|mesh| mesh.elements().len() as u64) == 0 => (points, "point"),
            Format::Stl | Format::Glb => (triangles, "triangle"),
            Format::Obj | Format::Ply | Format::Usda | Format::Usdc | Format::Usdz => {
                (faces, if triangles > faces { "face" } else { "triangle" })
            }
        };
        journal.notes.push(format!(
            "{}: {} {what}{}",
            output.path.display(),
            grouped(count),
            if count == 1 { "" } else { "s" }
        ));
        files.push(file);
        Ok(Saved(files))
    }

    /// Gives each packed image a file, named after the output.
    fn unpack_images(
        &self,
        assembly: &mut Assembly,
        output: &Output,
        files: &mut Vec<Unfinished>,
    ) -> Result<(), Problem> {
        let mut paths = HashMap::<PathBuf, PathBuf>::new();
        for mesh in assembly.prototypes.iter_mut().map(|own| &mut own.mesh) {
            let mut materials = mesh.materials().to_vec();
            for texture in materials.iter_mut().flat_map(|material| material.textures.values_mut()) {
                let Some(content) = texture.content.take() else { continue };
                if !paths.contains_key(&texture.path) {
                    let ending = ending_of(&content)
                        .or(texture.path.extension().and_then(|ending| ending.to_str()))
                        .unwrap_or("image");
                    let path = beside(&output.path, &format!("-texture{}.{ending}", paths.len() + 1));
                    refuse_inputs(&path, self.files().filter(|_| !output.force))?;
                    let mut file = Unfinished::create(&path)?;
                    file.writer.write_all(&content).map_err(|error| write_failure(&path, error))?;
                    files.push(file);
                    paths.insert(texture.path.clone(), path);
                }
                texture.path.clone_from(&paths[&texture.path]);
            }
            *mesh = mesh.clone().with_materials(materials)?;
        }
        Ok(())
    }

    /// Where it cannot have an MTL file of its own without touching the input's, the OBJ names the input's.
    fn write_obj(
        &self,
        mesh: &Mesh,
        path: &Path,
        is_file: bool,
        out: Counted,
        files: &mut Vec<Unfinished>,
        journal: &mut Journal,
    ) -> Result<io::Result<()>, Problem> {
        let (own, folder) =
            (beside(path, ".mtl"), path.parent().filter(|_| is_file).unwrap_or(Path::new("")));
        let has_definitions =
            mesh.materials().iter().any(|material| *material != Material::new(&material.name));
        if !is_file || !has_definitions || own == path || self.files().any(|input| is_same_file(input, &own))
        {
            return Ok(planish_obj::write_with_libraries(mesh, &self.libraries, folder, out));
        }
        if own.exists() && !names(path, &own) {
            let message = format!(
                "it is being replaced, and did not belong to {}; to keep such a file, choose another name or add --strict",
                path.display()
            );
            journal.warn(Problem::new("replaces-other", message).in_file(&own));
        }
        let mut library = Unfinished::create(&own)?;
        planish_obj::write_mtl(mesh.materials(), folder, io::BufWriter::new(&mut library.writer))
            .map_err(|error| write_failure(&own, error))?;
        files.push(library);
        Ok(planish_obj::write_with_libraries(mesh, &[own], folder, out))
    }
}
