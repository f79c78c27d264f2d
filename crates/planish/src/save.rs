//! Writes finished meshes, and what goes beside them.

use std::io::{self, Write};
use std::path::Path;

use planish_export::Loss;
use planish_mesh::{Asset, Choice, Code, Material, Mesh, Problem, Prototype, TextureSlot, Wrap};

use crate::companions::{Companions, beside};
use crate::journal::{Journal, Stage, Stopwatch, counted};
use crate::model::Model;
use crate::one_cage::under_one_rule;
use crate::options::Format;
use crate::output::Output;
use crate::select::by_object;
use crate::unfacet::looks_finished;
use crate::unfinished::{Saved, Unfinished, is_same_file, write_failure};

/// The unit of a STEP file whose input states none.
const MILLIMETRE: f64 = 0.001;

/// Reports the bytes that pass through it.
struct Counted<'a> {
    out: &'a mut (dyn Write + Send),
    progress: &'a (dyn Fn(u64) + Sync),
}

impl Write for Counted<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&count| (self.progress)(count as u64))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// GLB and USD keep the instances, and the other formats get them as one mesh. Packed images that the format cannot
/// hold are written beside it.
pub(crate) fn save(
    model: &Model,
    mut meshes: Asset,
    parts: &[planish_step::Part],
    output: &Output,
    journal: &mut Journal,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<Saved, Problem> {
    let start = Stopwatch::start();
    let Output { path, format, .. } = output;
    let mut file = Unfinished::create(path)?;
    let mut companions = Companions::new(path);
    // A pipe has nothing beside it.
    let is_file = file.is_file();
    let folder = path.parent().filter(|_| is_file).unwrap_or(Path::new(""));
    let lost_textures =
        if *format == Format::Obj { keep_textures_of_main_uvs(&mut meshes)? } else { Vec::new() };
    if *format == Format::Ply {
        keep_color_textures(&mut meshes)?;
    }
    if is_file && matches!(format, Format::Obj | Format::Ply | Format::Usda | Format::Usdc) {
        companions.add_images(&mut meshes, *format)?;
    }
    let mut out = Counted { out: &mut *file.writer, progress };
    let written = match format {
        Format::Obj => {
            let (alike, is_exact) = under_one_rule(&meshes, false)?;
            if !is_exact {
                journal.note(path, "in OBJ, all the meshes get the rules of one");
            }
            let is_polygonal = meshes.prototypes.iter().all(|made| made.is_polygonal);
            let (mesh, seams) = with_colors_by_vertex(model, &alike, is_polygonal)?;
            let (libraries, losses) =
                libraries_for(model, &mesh, output, folder, is_file.then_some(&mut companions))?;
            // Triangles with no tag at all would be read as a finished model.
            let is_cage = meshes.prototypes.iter().all(|cage| !cage.is_finished && !cage.is_polygonal)
                && model.asset.prototypes.iter().all(|cage| !cage.is_finished);
            let needs_tag = is_cage && looks_finished(&Prototype::new(mesh.clone(), Vec::new()));
            planish_obj::write_with_libraries(&mesh, &libraries, folder, &mut out)
                .and_then(|()| {
                    if needs_tag { planish_obj::write_scheme(mesh.rules().scheme, out) } else { Ok(()) }
                })
                .map(|()| losses.into_iter().chain(seams).collect())
                .map_err(Into::into)
        }
        Format::Stl => planish_export::write_stl(&model.merge(&meshes)?, out),
        Format::Ply if is_file => planish_export::write_ply_in(&model.merge(&meshes)?, folder, out),
        Format::Ply => planish_export::write_ply(&model.merge(&meshes)?, out),
        Format::ThreeMf => planish_export::write_3mf(&by_object(meshes.clone())?, out),
        Format::Step => {
            let losses = planish_export::losses_as_solids(&meshes);
            planish_step::write(parts, meshes.meters_per_unit.unwrap_or(MILLIMETRE), out)
                .map(|()| losses)
                .map_err(Into::into)
        }
        Format::Glb => planish_export::write_glb(&meshes, output.packing, planish_normals::tangents, out),
        Format::Usda | Format::Usdc | Format::Usdz => {
            write_usd(&by_object(meshes.clone())?, *format, folder, out)
        }
    };
    journal.add_time(Stage::Write, start.elapsed());
    let losses = match written {
        Ok(losses) => [losses, lost_textures].concat(),
        Err(error @ planish_export::Error::Empty { .. }) => {
            return Err(Problem::new(Code::Empty, error).in_file(&model.path));
        }
        Err(error) => return Err(write_failure(path, error)),
    };
    report(&meshes, output, losses, journal);
    journal.note(
        path,
        if *format == Format::Step { crate::solids::contents(parts) } else { contents(&meshes, *format) },
    );
    companions.files.push(file);
    Ok(Saved(companions.files))
}

/// Some meshes as one. OBJ has one colour at a vertex, so it is parted at their seams, unless it is still a cage.
fn with_colors_by_vertex(
    model: &Model,
    meshes: &Asset,
    is_polygonal: bool,
) -> Result<(Mesh, Option<Loss>), Problem> {
    let mesh = model.merge(meshes)?;
    if mesh.corner_colors().is_none() {
        Ok((mesh, None))
    } else if is_polygonal && !mesh.topology().has_tags() {
        model.budget().check("parting its colours", 4 * mesh.bytes())?;
        Ok((mesh.parted_at_color_seams()?, None))
    } else {
        Ok((mesh, Some(Loss::ColorSeams)))
    }
}

/// OBJ has one set of UVs, on which a texture of any other would lie wrongly.
fn keep_textures_of_main_uvs(meshes: &mut Asset) -> Result<Vec<Loss>, Problem> {
    let mut losses = Vec::new();
    for mesh in meshes.prototypes.iter_mut().map(|prototype| &mut prototype.mesh) {
        if mesh
            .materials()
            .iter()
            .flat_map(|material| material.textures.values())
            .all(|texture| texture.uv_set.is_empty())
        {
            continue;
        }
        let mut materials = mesh.materials().to_vec();
        let others = materials
            .iter_mut()
            .flat_map(|material| material.textures.extract_if(.., |_, texture| !texture.uv_set.is_empty()));
        losses.extend(others.map(|(_, texture)| Loss::Texture {
            path: texture.path,
            cause: "it lies on a second set of UVs".to_owned(),
        }));
        *mesh = mesh.clone().with_materials(materials)?;
    }
    Ok(losses)
}

/// PLY names only the textures that give its faces their colours, so no other needs a file.
fn keep_color_textures(meshes: &mut Asset) -> Result<(), Problem> {
    for mesh in meshes.prototypes.iter_mut().map(|prototype| &mut prototype.mesh) {
        if mesh.materials().iter().all(|material| material.textures.is_empty()) {
            continue;
        }
        let mut is_shown = vec![false; mesh.materials().len()];
        for part in mesh.parts().iter().filter(|part| planish_export::color_texture(mesh, part).is_some()) {
            is_shown[part.labels.material.unwrap_or_default() as usize] = true;
        }
        let mut materials = mesh.materials().to_vec();
        for (material, is_shown) in materials.iter_mut().zip(is_shown) {
            material.textures.retain(|&slot, _| is_shown && slot == TextureSlot::Diffuse);
        }
        *mesh = mesh.clone().with_materials(materials)?;
    }
    Ok(())
}

#[cfg(feature = "usd")]
fn write_usd(
    meshes: &Asset,
    format: Format,
    folder: &Path,
    out: Counted,
) -> Result<Vec<Loss>, planish_export::Error> {
    use planish_export::UsdForm;
    let form = if format == Format::Usdz {
        UsdForm::Archive
    } else if format == Format::Usda {
        UsdForm::Text(folder)
    } else {
        UsdForm::Binary(folder)
    };
    planish_export::write_usd(meshes, form, out)
}

#[cfg(not(feature = "usd"))]
fn write_usd(_: &Asset, _: Format, _: &Path, _: Counted) -> Result<Vec<Loss>, planish_export::Error> {
    Err(io::Error::from(io::ErrorKind::Unsupported).into())
}

/// Says what the file has lost.
fn report(meshes: &Asset, output: &Output, mut losses: Vec<Loss>, journal: &mut Journal) {
    let Output { path, format, .. } = output;
    if !meshes.hidden.is_empty() && !format.is_usd() {
        losses.push(Loss::Hidden);
    }
    losses.extend(output.loses_rig.then_some(Loss::Rig));
    // Once a cage is refined, its tags have done their work.
    let has_cage =
        meshes.prototypes.iter().any(|cage| !cage.mesh.topology().is_refined() && !cage.is_polygonal);
    for loss in losses.into_iter().filter(|loss| has_cage || *loss != Loss::Tags) {
        let message = format!("in {}, {loss}", format.name().to_uppercase());
        if loss.is_inherent() {
            journal.note(path, message);
        } else {
            let code = if loss == Loss::ColorSeams { Code::MixedColors } else { Code::NotCarried };
            journal.warn(Problem::new(code, message).in_file(path));
        }
    }
}

fn contents(meshes: &Asset, format: Format) -> String {
    let faces = meshes.face_count();
    let triangles = meshes.triangle_count();
    if faces == 0 && meshes.total(|mesh| mesh.elements().len() as u64) == 0 {
        counted(meshes.vertex_count(), "point")
    } else if triangles == faces || matches!(format, Format::Stl | Format::Glb | Format::ThreeMf) {
        counted(triangles, "triangle")
    } else {
        counted(faces, "face")
    }
}

/// The MTL files that an OBJ file names, and what those lose. They are the input's if the output can have no
/// companions, or if its own would be one of those.
fn libraries_for(
    model: &Model,
    mesh: &Mesh,
    output: &Output,
    folder: &Path,
    companions: Option<&mut Companions>,
) -> Result<(Vec<std::path::PathBuf>, Vec<Loss>), Problem> {
    let has_definitions = mesh.materials().iter().any(|material| *material != Material::new(&material.name));
    let usual = beside(&output.path, ".mtl");
    let is_inputs = output.writing.texture.is_none()
        && model.libraries.iter().any(|library| is_same_file(library, &usual));
    let mut libraries = model.libraries.clone();
    let mut losses = Vec::from_iter(
        mesh.attributes().iter().any(|(kind, _)| kind.is_further()).then_some(Loss::Attributes),
    );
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
    Ok((libraries, losses))
}
