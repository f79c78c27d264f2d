//! What someone who prints an STL file wants to know of it.

use glam::DMat3;
use planish_mesh::internal::area_and_volume;
use planish_mesh::{Assembly, Prototype, Report};

use crate::output::sides;
use crate::{Journal, Model, Output, Problem, Subdivision};

fn volume(assembly: &Assembly) -> f64 {
    let of = |own: &Prototype| {
        area_and_volume(&own.mesh, DMat3::IDENTITY)[1]
            * own.instances.iter().map(|instance| instance.affine().matrix3.determinant().abs()).sum::<f64>()
    };
    assembly.prototypes.iter().map(of).sum()
}

impl Model {
    /// Says how large a model has become, and warns if it is open. Subdivision neither opens nor closes a surface, but at holes.
    pub(crate) fn check_for_printing(
        &self,
        made: &Assembly,
        scale: f64,
        output: &Output,
        subdivision: &Subdivision,
        journal: &mut Journal,
    ) -> Result<(), Problem> {
        let rounded = |x: f64| format!("{x:.3e}").parse().unwrap_or(f32::NAN);
        let [x, y, z] = sides(made).to_array().map(rounded);
        journal.notes.push(format!(
            "{}: the size is {x} x {y} x {z}, which slicers read as millimetres",
            output.path.display()
        ));
        let (mut is_closed, mut is_smoothed) = (true, false);
        for cage in &self.assembly.prototypes {
            let is_refined =
                (subdivision.level > 0 || output.accuracy.is_some()) && !subdivision.leaves(cage);
            // STL has no indices, so faces that only touch are joined in it.
            is_closed &= (Report::new(&cage.mesh)?.watertight
                || !is_refined && Report::new(&planish_mesh::weld(&cage.mesh, 0.0)?.mesh)?.watertight)
                && (!is_refined || cage.mesh.topology().holes().is_empty());
            is_smoothed |= is_refined;
        }
        if !is_closed {
            let advice = self.closing_distance().map_or(
                "`planish info` on the cage shows why".to_owned(),
                |distance| {
                    format!("its positions differ by rounding, and --weld-distance {distance} closes it")
                },
            );
            journal.warnings.push(
                Problem::new(
                    "not-watertight",
                    format!("it is not watertight, so it may not print; {advice}"),
                )
                .in_file(&output.path),
            );
        } else if is_smoothed {
            let own = volume(made);
            let change = 100.0 * (own / (volume(&self.assembly) * scale.powi(3)) - 1.0);
            let (way, advice) = if change >= 0.0 {
                ("more", "")
            } else {
                (
                    "less",
                    if subdivision.interpolate || change > -1.0 {
                        ""
                    } else {
                        "; --interpolate keeps it from shrinking"
                    },
                )
            };
            let note = format!(
                "{}: the volume is {}, which is {:.1}% {way} than the cage's{advice}",
                output.path.display(),
                rounded(own),
                change.abs()
            );
            journal.notes.extend(change.is_finite().then_some(note));
        }
        Ok(())
    }
}
