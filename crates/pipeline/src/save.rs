//! Writes a mesh, and what goes beside it.

use std::io::{self, Write};
use std::path::Path;

use planish_export::{Loss, UsdForm};
use planish_mesh::{Assembly, Choice, Material, Mesh, Topology, Wrap};

use crate::companions::{Companions, beside};
use crate::prepare::under_one_rule;
use crate::select::by_object;
use crate::unfinished::{Unfinished, is_same_file, write_failure};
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
        let start = std::time::Instant::now();
        let mut file = Unfinished::create(&output.path)?;
        let mut companions = Companions::new(&output.path);
        let (format, is_file, mut assembly) = (output.format, file.is_file(), assembly.clone());
        let folder = output.path.parent().filter(|_| is_file).unwrap_or(Path::new(""));
        if is_file && matches!(format, Format::Obj | Format::Usda | Format::Usdc) {
            companions.add_images(&mut assembly, format)?;
        }
        let name = format.name().to_uppercase();
        if format == Format::Obj {
            let (alike, is_exact) = under_one_rule(&assembly, false)?;
            let note = format!("{}: in OBJ, all the meshes get the rules of one", output.path.display());
            journal.notes.extend((!is_exact).then_some(note));
            assembly = alike;
        } else if format.is_usd() {
            assembly = by_object(assembly)?;
        }
        let out = Counted(&mut *file.writer, &progress);
        let written = match format {
            Format::Obj => {
                self.write_obj(&self.merged(&assembly)?, output, is_file.then_some(&mut companions), out)?
            }
            Format::Stl => planish_export::write_stl(&self.merged(&assembly)?, out),
            Format::Ply => planish_export::write_ply(&self.merged(&assembly)?, out),
            Format::Glb => planish_export::write_glb_assembly(&assembly, planish_normals::tangents, out),
            Format::Usda => planish_export::write_usd(&assembly, UsdForm::Text(folder), out),
            Format::Usdc => planish_export::write_usd(&assembly, UsdForm::Binary(folder), out),
            Format::Usdz => planish_export::write_usd(&assembly, UsdForm::Archive, out),
        };
        journal.add_time(Stage::Write, start.elapsed());
        let mut losses =
            written.map_err(|error| match matches!(error, planish_export::Error::Empty { .. }) {
                true => Problem::new("empty", error).in_file(&self.path),
                false => write_failure(&output.path, error),
            })?;
        losses.extend((!assembly.hidden.is_empty() && !format.is_usd()).then_some(Loss::Hidden));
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
        companions.files.push(file);
        Ok(Saved(companions.files))
    }

    /// An OBJ file names the input's MTL files if it can have no companions, or if its own would be one of those.
    fn write_obj(
        &self,
        mesh: &Mesh,
        output: &Output,
        companions: Option<&mut Companions>,
        out: Counted,
    ) -> Result<Result<Vec<Loss>, planish_export::Error>, Problem> {
        let folder = output.path.parent().filter(|_| companions.is_some()).unwrap_or(Path::new(""));
        let has_definitions =
            mesh.materials().iter().any(|material| *material != Material::new(&material.name));
        let usual = beside(&output.path, ".mtl");
        let is_inputs =
            output.texture.is_none() && self.libraries.iter().any(|library| is_same_file(library, &usual));
        let (mut libraries, mut losses) = (self.libraries.clone(), Vec::new());
        match companions {
            Some(companions) if has_definitions && !is_inputs => {
                let mut text = Vec::new();
                planish_obj::write_mtl(mesh.materials(), folder, &mut text)
                    .map_err(|error| write_failure(&usual, error))?;
                libraries = vec![companions.add("", "mtl", &text)?];
            }
            None if has_definitions && libraries.is_empty() => losses.push(Loss::Materials),
            Some(_) | None => {}
        }
        for texture in mesh.materials().iter().flat_map(|material| material.textures.values()) {
            if texture.rotation != 0.0 || ![[Wrap::Repeat; 2], [Wrap::Clamp; 2]].contains(&texture.wrap) {
                losses.push(Loss::Wrap { path: texture.path.clone() });
            }
        }
        Ok(planish_obj::write_with_libraries(mesh, &libraries, folder, out)
            .map(|()| losses)
            .map_err(Into::into))
    }
}
