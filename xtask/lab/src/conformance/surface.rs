//! Compares the limit surface with OpenSubdiv's `Bfr`, in double precision, at seeded places.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use planish_cages::distance;
use planish_mesh::Scheme;
use planish_surface::{LimitSurface, Place};

use super::cases::Case;
use super::exemptions::faces_with_sound_patches;
use super::verdict::{Tally, largest, worse};
use crate::programs::{opensubdiv_flags, output, save, save_places};

/// OpenSubdiv is exact only further than 2^-10 from a pole or a semi-sharp crease.
const MARGIN: f32 = 1.0 / 500.0;
/// About how many places a cage gets.
const PLACES: usize = 600;

/// The worst error in positions, as a share of the cage's size; in first and in second derivatives, as a share of
/// theirs; and in UVs.
pub fn errors(case: &Case, program: &Path, tally: &Tally) -> Result<[f32; 4]> {
    let folder = tempfile::tempdir()?;
    let [own, asked, answered] = ["cage.obj", "places.csv", "out.csv"].map(|name| folder.path().join(name));
    let ([low, high], faces) = (case.cage.bounds().unwrap_or_default(), case.cage.topology().face_count());
    let places = planish_cages::places(&case.cage, 0..faces, (PLACES / faces.max(1)).max(4), MARGIN);
    let places: Vec<Place> =
        places.into_iter().map(|(face, corner, uv)| Place::new(face, corner, uv)).collect();
    save(&case.cage, &own)?;
    save_places(&places, &asked)?;

    let (size, mut worst) = (distance(low, high), [0.0; 4]);
    for cage in case.variants() {
        let files = [case.file.as_ref().unwrap_or(&own), &asked, &answered];
        output(Command::new(program).arg("eval").args(files).args(opensubdiv_flags(&cage)))?;
        let rows: Vec<[f32; 20]> =
            csv::Reader::from_path(&answered)?.deserialize().collect::<Result<_, _>>()?;
        ensure!(rows.len() == places.len(), "the counts differ");
        let (surface, is_sound) = (LimitSurface::new(&cage)?, faces_with_sound_patches(&cage)?);
        tally.offer(places.len());
        for (place, row) in places.iter().zip(rows).filter(|(place, _)| is_sound[place.face as usize][0]) {
            tally.compare(1);
            let (at, theirs) = (&[*place], row.as_chunks::<3>().0);
            let points = surface.points(at);
            ensure!(points.is_err() == row[0].is_nan(), "only one of us has a hole at face {}", place.face);
            let Ok(points) = points else { continue };
            let ours = surface.derivatives(at)?;
            let ours =
                [points.positions, ours.du, ours.dv, ours.duu, ours.duv, ours.dvv].map(|values| values[0]);
            // Where derivatives all but vanish, they are measured against a hundredth of the cage.
            let share = |kinds: std::ops::Range<usize>, sign: f32| {
                let scale: f32 = theirs[1..kinds.end].iter().map(|&value| distance(value, [0.0; 3])).sum();
                largest(kinds.map(|kind| distance(ours[kind], theirs[kind].map(|x| sign * x))))
                    / scale.max(0.01 * size)
            };
            // Under Loop, OpenSubdiv 3.5 negates second derivatives in each patch that lies upside down.
            let second = share(3..6, 1.0)
                .min(share(3..6, if cage.rules().scheme == Scheme::Loop { -1.0 } else { 1.0 }));
            let uv = surface.uvs(at)?.filter(|_| is_sound[place.face as usize][1]);
            let uv = uv.map_or(0.0, |uv| distance(uv[0], [row[18], row[19]]));
            worst = worse(worst, [distance(ours[0], theirs[0]) / size, share(1..3, 1.0), second, uv]);
        }
    }
    Ok(worst)
}
