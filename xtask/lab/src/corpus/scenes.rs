//! Reads every model under a folder, and saves it in each format and reads that back. Where a modelling program's own
//! smoothed result lies beside one, as an OBJ file whose name begins the model's, the two are compared.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use glam::Vec3;
use planish::{Fineness, Format, Model, Options, files_in};
use planish_mesh::{Choice, Mesh, Report};

fn models(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut all = files_in(dir).unwrap_or_default();
    let mut folders = Vec::from_iter(
        std::fs::read_dir(dir)?.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()),
    );
    folders.sort();
    folders.iter().try_for_each(|folder| models(folder).map(|found| all.extend(found)))?;
    Ok(all)
}

/// Triangles, and the sides of the box round them.
fn shape(model: &Model) -> (u64, Vec3) {
    let [low, high] = model.asset().bounds().unwrap_or_default().map(glam::DVec3::from);
    (model.asset().total(|mesh| mesh.topology().triangle_count() as u64), (high - low).as_vec3())
}

fn triangles_of_holes(mesh: &Mesh) -> u64 {
    mesh.topology().holes().iter().map(|&face| mesh.topology().face(face as usize).len() as u64 - 2).sum()
}

fn round_trip(model: &Model, format: Format, folder: &Path) -> Result<()> {
    let path = folder.join("saved").with_extension(format.name());
    let mut options = Options::default();
    // Nothing is turned, so that the bounds can be compared.
    options.writing.output_up = model.asset().up;
    planish::write(model, &path, &options)?;
    let again = planish::read(&path, &Default::default())?;
    let units = model.asset().meters_per_unit.zip(format.meters_per_unit());
    let unit = units.map_or(1.0, |(from, to)| from / to) as f32;
    let [(triangles, sides), found] = [model, &again].map(shape);
    let cut = if format.holds_cages() { 0 } else { model.asset().total(triangles_of_holes) };
    ensure!(
        found.0 == triangles - cut && found.1.distance(sides * unit) <= 1e-5 * unit * sides.length(),
        "as {format:?} it became {found:?}"
    );
    let [before, after] =
        [model, &again].map(|model| Report::of_asset(model.asset()).map(|report| report.watertight));
    ensure!(after? >= before? || cut > 0, "as {format:?} it is no longer closed");
    Ok(())
}

/// The furthest that a vertex of either mesh is from the other's, once each has a size of one.
fn distance(meshes: [&Mesh; 2]) -> f32 {
    let [a, b] = meshes.map(|mesh| {
        let [low, high] = mesh.bounds().unwrap_or_default().map(Vec3::from);
        Vec::from_iter(mesh.positions().iter().map(|&point| Vec3::from(point) / low.distance(high)))
    });
    let furthest = |from: &[Vec3], to: &[Vec3]| {
        from.iter().map(|p| to.iter().map(|q| p.distance(*q)).fold(f32::MAX, f32::min)).fold(0.0, f32::max)
    };
    furthest(&a, &b).max(furthest(&b, &a))
}

fn check(path: &Path, reference: Option<&PathBuf>, folder: &Path) -> Result<String> {
    let model = planish::read(path, &Default::default())?;
    let mut said =
        format!("{} triangles in {} instances", shape(&model).0, model.asset().instances().count());
    if shape(&model).0 > 0 {
        // STEP is not read, and has a check of its own.
        for &format in Format::ALL.iter().filter(|&&format| format != Format::Step) {
            round_trip(&model, format, folder)?;
        }
    }
    if let Some(reference) = reference {
        let ours = planish::smooth(&model, &Fineness::Level(model.level()).into())?.mesh()?.clone();
        let theirs = planish_obj::read(reference)?.mesh;
        let error = distance([&ours, &theirs]);
        let faces = [&ours, &theirs].map(|mesh| mesh.topology().face_count());
        ensure!(
            error <= 1e-5 && faces[0] == faces[1],
            "level {} has {faces:?} faces, and is {error:e} of its size off",
            model.level()
        );
        said += &format!("; level {} is {error:.1e} of its size from its program's own", model.level());
    }
    Ok(said)
}

pub fn run(dir: &Path) -> Result<()> {
    let (objs, paths): (Vec<_>, Vec<_>) =
        models(dir)?.into_iter().partition(|path| Format::of(path) == Some(Format::Obj));
    ensure!(!paths.is_empty(), "there is no expected.tsv, and no model but OBJ files");
    let folder = tempfile::tempdir()?;
    let mut wrong = 0;
    for path in &paths {
        let begins =
            |obj: &&PathBuf| path.to_string_lossy().starts_with(&*obj.with_extension("").to_string_lossy());
        let result =
            check(path, objs.iter().filter(begins).max_by_key(|obj| obj.as_os_str().len()), folder.path());
        wrong += usize::from(result.is_err());
        println!(
            "{}: {}",
            path.strip_prefix(dir)?.display(),
            result.unwrap_or_else(|error| format!("WRONG: {error}"))
        );
    }
    ensure!(wrong == 0, "{wrong} of {} files are wrong", paths.len());
    println!("All {} files are right.", paths.len());
    Ok(())
}
