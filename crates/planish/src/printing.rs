//! What someone who prints an STL file wants to know of it.

use std::path::Path;

use glam::DMat3;
use planish_mesh::{Asset, Code, Problem, Prototype, Report, area_and_volume};

use crate::advice::closing_distance;
use crate::journal::Journal;
use crate::options::{Options, Treatment};
use crate::unfacet::as_shells;

fn volume(asset: &Asset) -> f64 {
    let of = |prototype: &Prototype| {
        let [_, volume] = area_and_volume(&prototype.mesh, DMat3::IDENTITY);
        let scales = prototype.instances.iter().map(|instance| instance.world().matrix3.determinant().abs());
        volume * scales.sum::<f64>()
    };
    asset.prototypes.iter().map(of).sum()
}

fn to_four_digits(x: f64) -> f32 {
    format!("{x:.3e}").parse().unwrap_or(f32::NAN)
}

/// Whether what a cage becomes is closed. Subdivision neither opens nor closes a surface, but at holes.
fn is_closed(cage: &Prototype, is_smoothed: bool) -> Result<bool, Problem> {
    if !cage.mesh.topology().holes().is_empty() {
        return Ok(false);
    }
    if Report::new(&cage.mesh)?.watertight {
        return Ok(true);
    }
    // STL has no indices, so faces that only touch are joined in it.
    Ok(!is_smoothed && Report::new(&planish_mesh::weld(&cage.mesh, 0.0)?.mesh)?.watertight)
}

/// Says how large some cages have become, and warns if they are open.
pub(crate) fn check_for_printing(
    cages: &Asset,
    made: &Asset,
    scale: f64,
    path: &Path,
    options: &Options,
    journal: &mut Journal,
) -> Result<(), Problem> {
    let [x, y, z] = made.sides().to_array().map(to_four_digits);
    journal.note(path, format!("the size is {x} x {y} x {z}, which slicers read as millimetres"));

    let is_smoothed =
        |cage: &Prototype| options.fineness.smooths() && options.rules.treatment(cage) != Treatment::Leave;
    let is_unfaceted =
        |cage: &Prototype| is_smoothed(cage) && options.rules.treatment(cage) == Treatment::Unfacet;
    for cage in &cages.prototypes {
        let cage = &if is_unfaceted(cage) { cage.with_mesh(as_shells(&cage.mesh)?) } else { cage.clone() };
        if !is_closed(cage, is_smoothed(cage))? {
            let advice = match closing_distance(cages) {
                Some(distance) => {
                    format!("its positions differ by rounding, and --weld-distance {distance} closes it")
                }
                None => "`planish info` on the cage shows why".to_owned(),
            };
            let message = format!("it is not watertight, so it may not print; {advice}");
            journal.warn(Problem::new(Code::NotWatertight, message).in_file(path));
            return Ok(());
        }
    }
    if !cages.prototypes.iter().any(is_smoothed) {
        return Ok(());
    }
    let after = volume(made);
    let percent = 100.0 * (after / (volume(cages) * scale.powi(3)) - 1.0);
    if percent.is_finite() {
        let way = if percent >= 0.0 { "more" } else { "less" };
        let has_shrunk =
            percent <= -1.0 && !options.rules.interpolate && !cages.prototypes.iter().any(is_unfaceted);
        let advice = if has_shrunk { "; --interpolate keeps it from shrinking" } else { "" };
        let volume = to_four_digits(after);
        journal.note(
            path,
            format!("the volume is {volume}, which is {:.1}% {way} than the cage's{advice}", percent.abs()),
        );
    }
    Ok(())
}
