//! A model's cages as the parts of a STEP file.

use glam::{DAffine3, DVec3, Vec3};
use planish_mesh::{Asset, Code, Mesh, Node, Problem, Prototype, Scheme, srgb_color};
use planish_step::Part;
use planish_surface::{Error, LimitSurface, spline_bytes};

use crate::journal::{Journal, Stage, counted, rounded_up};
use crate::model::Model;
use crate::options::values::misuse;
use crate::options::{Fineness, Options, Tolerance};
use crate::output::{Output, Scale};
use crate::prepare::{advise, prepare, preparing_bytes};
use crate::select::by_object;

/// The tolerance, where none is given, as a share of the cage's diagonal.
const USUAL: f64 = 1e-5;
/// The same for the mesh that `--fit` and `--center` measure.
const MEASURED: f64 = 1e-4;

/// STEP's tolerance, which is its only fineness.
pub(crate) fn tolerance(options: &Options) -> Result<Tolerance, Problem> {
    match options.fineness {
        _ if options.max_edge.is_some() => Err(misuse("STEP has no triangles, so it takes no --max-edge")),
        Fineness::Tolerance(tolerance) => Ok(tolerance),
        Fineness::Level(0) => Ok(Tolerance::Share(USUAL)),
        Fineness::Level(_) | Fineness::Triangles(_) | Fineness::Budgets(_) => Err(misuse(
            "STEP holds the exact surface, so it takes no --level or --triangles; --tolerance is for its poles",
        )),
    }
}

/// Each face's colour: the mean of its corners', or else its material's.
fn colors(cage: &Mesh) -> Vec<Option<[f32; 3]>> {
    if cage.colors().is_some() {
        let topology = cage.topology();
        let color = |corner: usize| Vec3::from(cage.color_at(corner).unwrap_or_default());
        let mean = |face: usize| {
            topology.face_corners(face).map(color).sum::<Vec3>() / topology.face(face).len() as f32
        };
        return (0..topology.face_count()).map(|face| Some(mean(face).into())).collect();
    }
    let mut colors = Vec::new();
    for part in cage.parts() {
        let diffuse = part.labels.material.and_then(|number| cage.materials()[number as usize].diffuse);
        colors.resize(part.faces.end, diffuse.map(srgb_color));
    }
    colors
}

/// The cage of a prepared mesh. One that is left as it is has flat faces.
fn cage_of(prototype: &Prototype) -> Result<Mesh, Problem> {
    let mut rules = prototype.mesh.rules();
    let advice =
        "--scheme catmull-clark smooths its faces as they are, and --quads first joins halves of quads";
    if prototype.is_finished {
        let message = format!(
            "STEP needs a cage, and this is a finished model of triangles; `planish cage` finds the cage of one that was subdivided, or {advice}"
        );
        return Err(Problem::new(Code::BadFormat, message));
    } else if prototype.is_polygonal {
        rules.scheme = Scheme::Bilinear;
    } else if rules.scheme == Scheme::Loop {
        return Err(Problem::new(Code::BadFormat, format!("STEP cannot hold a Loop surface; {advice}")));
    }
    Ok(prototype.mesh.clone().with_rules(rules))
}

/// What takes the world to the output: its scale, its turn and its centring.
fn to_output(model: &Model, output: &Output, options: &Options) -> Result<(DAffine3, f64), Problem> {
    let scale = output.scale(&model.asset);
    let mut bounds = [DVec3::ZERO; 2];
    if matches!(scale, Scale::ToFit(_)) || output.writing.center {
        let fineness = Fineness::Tolerance(Tolerance::Share(MEASURED));
        let mesh = crate::smooth(model, &Options { fineness, keeps_normals: true, ..options.clone() })?;
        bounds = mesh.asset.bounds().unwrap_or_default().map(DVec3::from);
    }
    let factor = scale.factor(|| Ok((bounds[1] - bounds[0]).max_element()))?;
    let middle = if output.writing.center { bounds[0].midpoint(bounds[1]) } else { DVec3::ZERO };
    let [from, to] = output.turn(&model.asset);
    Ok((DAffine3::from_mat3(from.turn_onto(to) * factor) * DAffine3::from_translation(-middle), factor))
}

/// The prepared cages, and their parts.
pub(crate) fn parts(
    model: &Model,
    output: &Output,
    options: &Options,
    journal: &mut Journal,
) -> Result<(Asset, Vec<Part>), Problem> {
    let model = &model.with_asset(model.asset.frozen());
    let bytes = |cage: &Mesh| cage.bytes() + preparing_bytes(cage, &options.rules, true) + spline_bytes(cage);
    model.budget().check("its solids", model.asset.each_once(bytes))?;
    let cages = prepare(model, &options.rules, journal)?;
    let (matrix, factor) = to_output(model, output, options)?;
    let size = model.asset.sides().length();
    let tolerance = match tolerance(options)? {
        Tolerance::Distance(distance) => distance / factor,
        Tolerance::Share(share) => share * size,
    };
    let file_name = model.path.file_stem().unwrap_or_default().to_string_lossy();

    let mut parts = Vec::new();
    let mut error = 0f64;
    for prototype in
        by_object(cages.clone())?.prototypes.iter().filter(|cage| cage.mesh.topology().face_count() > 0)
    {
        let cage = cage_of(prototype)?;
        let stretch = prototype.stretch();
        let splines =
            match journal.time(Stage::Subdivide, || LimitSurface::new(&cage)?.splines(tolerance / stretch)) {
                Err(Error::NoSurface) => continue,
                Err(Error::TooFine { finest }) => {
                    let least = rounded_up(f64::from(finest) * stretch * factor);
                    return Err(Problem::new(
                        Code::TooFine,
                        format!("its poles cannot be held to that tolerance; --tolerance {least} would do"),
                    ));
                }
                splines => splines?,
            };
        error = error.max(splines.tolerance * stretch);
        let object = cage.parts()[0].labels.object.as_deref();
        // A file with no names has its one mesh called so.
        let of_node =
            prototype.instances.first().map(Node::name).filter(|&name| !name.is_empty() && name != "mesh");
        let name = prototype.name.as_deref().or(of_node).or(object).unwrap_or(&file_name);
        let place = |node: &Node| {
            (
                if node.name().is_empty() { name } else { node.name() }.to_owned(),
                matrix * node.to_world(&cage),
            )
        };
        let mut part = Part::new(name, splines);
        part.colors = colors(&cage);
        // A place of no size shows nothing.
        part.places = prototype
            .instances
            .iter()
            .map(place)
            .filter(|(_, place)| place.matrix3.determinant() != 0.0)
            .collect();
        parts.extend((!part.places.is_empty()).then_some(part));
    }
    if parts.is_empty() {
        return Err(Error::NoSurface.into());
    }
    advise(model, &cages, &options.rules, journal);
    if error > 0.0 {
        journal.note(
            &model.path,
            format!(
                "the faces are exact but at the poles, where they are within {}",
                rounded_up(error * factor)
            ),
        );
    }
    Ok((cages, parts))
}

/// Such as "1 closed shell, of 252 faces".
pub(crate) fn contents(parts: &[Part]) -> String {
    let shells = parts.iter().flat_map(|part| &part.splines.shells);
    let closed = shells.clone().filter(|shell| shell.is_closed).count() as u64;
    let counts = [(closed, "closed shell"), (shells.clone().count() as u64 - closed, "open shell")];
    let kinds = Vec::from_iter(
        counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun)),
    );
    format!(
        "{}, of {}",
        kinds.join(" and "),
        counted(shells.map(|shell| shell.faces.len() as u64).sum(), "face")
    )
}
