//! Compares the limit surface with OpenSubdiv's `Bfr`, in double precision, at seeded places.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use planish_cages::distance;
use planish_mesh::{Mesh, Scheme};
use planish_subdiv::{Plan, subdivide};
use planish_surface::{LimitSurface, Place, level_places};

use super::cases::Case;
use super::children::corner_map;
use super::exemptions::{faces_with_held_uvs, faces_with_sound_patches};
use super::levels::reference;
use super::verdict::{Tally, largest, worse};
use crate::programs::{opensubdiv, opensubdiv_flags, output, save, save_places};

/// OpenSubdiv is exact only further than 2^-10 from a pole or a semi-sharp crease.
pub const MARGIN: f32 = 1.0 / 500.0;
/// About how many places a cage gets.
const PLACES: usize = 600;
/// The error that is allowed in UVs.
pub const UV_ERROR: f32 = 1e-4;
/// No random cage's crease outlasts this level.
const DEEP: u32 = 5;

/// The worst error in positions, as a share of the cage's size; in first and in second derivatives, as a share of
/// theirs; and in UVs.
pub fn errors(case: &Case, program: &Path, tally: &Tally) -> Result<[f32; 4]> {
    let folder = tempfile::tempdir()?;
    let [cage_file, asked, answered] =
        ["cage.obj", "places.csv", "out.csv"].map(|name| folder.path().join(name));
    let [low, high] = case.cage.bounds().unwrap_or_default();
    let faces = case.cage.topology().face_count();
    let places = planish_cages::places(&case.cage, 0..faces, (PLACES / faces.max(1)).max(4), MARGIN);
    let places: Vec<Place> =
        places.into_iter().map(|(face, corner, uv)| Place::new(face, corner, uv)).collect();
    save(&case.cage, &cage_file)?;
    save_places(&places, &asked)?;

    let size = distance(low, high);
    let mut worst = [0.0; 4];
    for cage in case.variants() {
        let files = [case.file.as_ref().unwrap_or(&cage_file), &asked, &answered];
        output(Command::new(program).arg("eval").args(files).args(opensubdiv_flags(&cage)))?;
        let rows: Vec<[f32; 20]> =
            csv::Reader::from_path(&answered)?.deserialize().collect::<Result<_, _>>()?;
        ensure!(rows.len() == places.len(), "the counts differ");
        let surface = LimitSurface::new(&cage)?;
        let is_sound = faces_with_sound_patches(&cage)?;
        let is_held = faces_with_held_uvs(&cage)?;
        let mut disputed = BTreeSet::new();
        tally.offer(places.len());
        for (place, row) in places.iter().zip(rows).filter(|(place, _)| is_sound[place.face as usize][0]) {
            tally.compare(1);
            let at = &[*place];
            let theirs = row.as_chunks::<3>().0;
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
            let mut uv = uv.map_or(0.0, |uv| distance(uv[0], [row[18], row[19]]));
            if uv > UV_ERROR && is_held[place.face as usize] {
                disputed.insert(place.face);
                uv = 0.0;
            }
            worst = worse(worst, [distance(ours[0], theirs[0]) / size, share(1..3, 1.0), second, uv]);
        }
        if !disputed.is_empty() {
            worst = worse(worst, [0.0, 0.0, 0.0, refined_uv_error(&cage, files[0], &surface, &disputed)?]);
        }
    }
    Ok(worst)
}

/// The worst error in the UVs of some faces, against OpenSubdiv's own refinement in place of `Bfr`.
fn refined_uv_error(cage: &Mesh, file: &Path, surface: &LimitSurface, faces: &BTreeSet<u32>) -> Result<f32> {
    let theirs = reference(&opensubdiv()?, file, cage, DEEP, true)?;
    let ours = subdivide(cage, DEEP)?;
    let plan = Plan::new(cage.topology(), &cage.rules(), DEEP)?;
    let refined = ours.topology();
    let all = level_places(cage, refined, DEEP, 0.0)?;
    let pair = |(their_corner, corner): (usize, usize)| {
        // The limit masks are not exact at every pole, so the cage's own vertices are left out.
        let vertex = Some(refined.indices()[corner] as usize).filter(|&at| at >= cage.positions().len())?;
        // On a seam, a vertex's place may be that of the other side.
        let face = plan.cage_face(refined.layout().face_of(corner))? as u32;
        let place = all[vertex].filter(|at| at.face == face && faces.contains(&face))?;
        Some((place, theirs.uvs()?.at(theirs.topology(), their_corner)?))
    };
    let (places, expected): (Vec<Place>, Vec<[f32; 2]>) =
        corner_map(cage, &plan).into_iter().enumerate().filter_map(pair).unzip();
    ensure!(*faces == places.iter().map(|place| place.face).collect(), "a disputed face was not compared");
    let found = surface.uvs(&places)?.context("there are no UVs")?;
    Ok(largest(found.into_iter().zip(expected).map(|(a, b)| distance(a, b))))
}
