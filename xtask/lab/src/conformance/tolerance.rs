//! Holds `--tolerance` to its promise, over seeded random cages with creases of every sharpness.
//!
//! The places where the surface is furthest from the mesh are searched for on our own surface, which is quick. Their
//! distances are then measured again from OpenSubdiv's points, wherever that is exact.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use fastrand::Rng;
use planish_cages::{Near, Trouble, distance};
use planish_mesh::{Crease, Mesh, Scheme, Topology};
use planish_surface::{LimitSurface, Place, Target};
use rayon::prelude::*;

use super::exemptions::faces_with_sound_patches;
use super::surface::MARGIN;
use crate::programs::{opensubdiv_flags, output, save, save_places};

/// How many places of each domain the search starts from, and from how many of the worst it climbs.
const STARTS: usize = 400;
const CLIMBERS: usize = 30;

/// An open sheet of hills, in which some whole rows and columns of edges are creased, and some single edges.
fn sheet(rng: &mut Rng) -> Result<Mesh> {
    let side = rng.u32(3..8);
    let height = 4.0 * 0.05f32.powf(rng.f32());
    let mut positions = Vec::new();
    for vertex in 0..side * side {
        let x = (vertex % side) as f32 + 0.6 * rng.f32();
        let y = (vertex / side) as f32 + 0.6 * rng.f32();
        positions.push([x, y, height * rng.f32()]);
    }
    let is_creased: Vec<bool> = (0..2 * side).map(|_| rng.u8(..4) == 0).collect();
    let mut faces = Vec::new();
    let mut creases = Vec::new();
    for row in 0..side - 1 {
        for column in 0..side - 1 {
            let first = row * side + column;
            faces.push([first, first + 1, first + side + 1, first + side]);
            for (line, other) in [(row, first + 1), (side + column, first + side)] {
                if is_creased[line as usize] != (rng.u8(..6) == 0) {
                    creases.push(Crease::new(first, other, 1.0));
                }
            }
        }
    }
    let topology = Topology::from_faces(positions.len(), &faces)?.with_creases(creases)?;
    Ok(Mesh::new(positions, topology)?)
}

/// A gear with n-gons for caps, whose faces are slivers.
fn gear(rng: &mut Rng) -> Result<Mesh> {
    let sides = rng.u32(8..200);
    let depth = 0.2 * 1e-3f32.powf(rng.f32());
    let height = 3.0 * 0.1f32.powf(rng.f32());
    let mut positions = Vec::new();
    let mut faces = vec![
        Vec::from_iter((0..sides).rev().map(|side| 2 * side)),
        Vec::from_iter((0..sides).map(|side| 2 * side + 1)),
    ];
    for side in 0..sides {
        let (y, x) = (std::f32::consts::TAU * side as f32 / sides as f32).sin_cos();
        let radius = 1.0 - depth * rng.f32();
        positions.push([radius * x, radius * y, 0.0]);
        positions.push([radius * x, radius * y, height]);
        let next = (side + 1) % sides;
        faces.push(vec![2 * side, 2 * next, 2 * next + 1, 2 * side + 1]);
    }
    let creased = (0..sides).filter(|_| rng.u8(..8) == 0);
    let creases = creased.map(|side| Crease::new(2 * side, 2 * ((side + 1) % sides), 1.0)).collect();
    let topology = Topology::from_faces(positions.len(), &faces)?.with_creases(creases)?;
    Ok(Mesh::new(positions, topology)?)
}

/// A random cage whose creases have one sharpness, and a tolerance from 1% to 0.005% of its diagonal.
fn case(seed: u64) -> Result<(Mesh, f32)> {
    let mut rng = Rng::with_seed(seed);
    let cage = match seed % 5 {
        _ if seed % 20 == 3 => gear(&mut rng)?,
        0 | 1 => sheet(&mut rng)?,
        2 | 3 => planish_cages::random(seed, Scheme::CatmullClark, Trouble::Sharp).with_uvs(None)?,
        _ => planish_cages::random(seed, Scheme::Loop, Trouble::Sharp).with_uvs(None)?,
    };
    let sharpness = f32::from(rng.u8(2..=40)) / 4.0;
    let creases = cage
        .topology()
        .creases()
        .iter()
        .map(|crease| Crease::new(crease.vertices[0], crease.vertices[1], sharpness));
    let topology = Topology::clone(cage.topology()).with_creases(creases.collect())?;
    let [low, high] = cage.bounds().unwrap_or_default();
    Ok((cage.with_topology(topology)?, distance(low, high) * 0.01 * 200f32.powf(-rng.f32())))
}

/// The places that are furthest from a mesh, each with its distance.
fn worst_places(surface: &LimitSurface, mesh: &Near) -> Result<Vec<(f32, Place)>> {
    let cage = surface.cage();
    let starts = planish_cages::places(cage, 0..cage.topology().face_count(), STARTS, 1e-5);
    let starts: Vec<Place> =
        starts.into_iter().map(|(face, corner, uv)| Place::new(face, corner, uv)).collect();
    let distances = surface.points(&starts)?.positions.into_iter().map(|point| mesh.distance(point));
    let mut worst: Vec<(f32, Place)> = distances.zip(starts).collect();
    worst.sort_by(|a, b| b.0.total_cmp(&a.0));
    worst.truncate(CLIMBERS);
    let mut rng = Rng::with_seed(1);
    for (furthest, place) in &mut worst {
        for _ in 0..150 {
            let uv =
                place.uv.map(|x| (x + (rng.f32() - 0.5) * 0.2 * 1e-3f32.powf(rng.f32())).clamp(0.0, 1.0));
            let next = Place::new(place.face, place.corner, uv);
            let Ok(points) = surface.points(&[next]) else { continue };
            let distance = mesh.distance(points.positions[0]);
            if distance > *furthest {
                *furthest = distance;
                *place = next;
            }
        }
    }
    Ok(worst)
}

/// The greatest distance that is found, as a share of the tolerance, and where.
fn worst_share(seed: u64, program: &Path) -> Result<(f32, String)> {
    let (cage, tolerance) = case(seed)?;
    let surface = LimitSurface::new(&cage)?;
    let mesh = Near::new(&surface.tessellate(&Target::tolerance(tolerance))?.mesh, 2.0 * tolerance);
    let mut worst = worst_places(&surface, &mesh)?;

    let folder = tempfile::tempdir()?;
    let files = ["cage.obj", "places.csv", "out.csv"].map(|name| folder.path().join(name));
    save(&cage, &files[0])?;
    save_places(&Vec::from_iter(worst.iter().map(|(_, place)| *place)), &files[1])?;
    output(Command::new(program).arg("eval").args(&files).args(opensubdiv_flags(&cage)))?;
    let is_sound = faces_with_sound_patches(&cage)?;
    for ((distance, place), row) in worst.iter_mut().zip(csv::Reader::from_path(&files[2])?.deserialize()) {
        let [x, y, z, ..]: [f32; 20] = row?;
        let [u, v] = place.uv;
        let rest = if cage.rules().scheme == Scheme::Loop { 1.0 - u - v } else { 1.0 - u.max(v) };
        if is_sound[place.face as usize][0] && u.min(v).min(rest) > MARGIN {
            *distance = distance.max(mesh.distance([x, y, z]));
        }
    }
    let (distance, place) = worst.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    let sharpness = cage.topology().creases().first().map(|crease| crease.sharpness);
    Ok((
        distance / tolerance,
        format!("cage {seed}, sharpness {sharpness:?}, tolerance {tolerance}, at {place:?}"),
    ))
}

/// Fails if the cage of any of these seeds breaks its tolerance.
pub fn sweep(seeds: &[u64], program: &Path) -> Result<()> {
    let count = seeds.len();
    let mut shares =
        seeds.par_iter().copied().map(|seed| worst_share(seed, program)).collect::<Result<Vec<_>>>()?;
    shares.sort_by(|a, b| b.0.total_cmp(&a.0));
    let broken = shares.iter().take_while(|(share, _)| *share > 1.0).count();
    for (share, case) in shares.iter().take(broken.clamp(1, 20)) {
        println!("{:.1}% of the tolerance: {case}", 100.0 * share);
    }
    println!("{} of {count} meshes keep to their tolerance", shares.len() - broken);
    ensure!(broken == 0, "a tolerance is broken");
    Ok(())
}

#[test]
#[ignore = "needs OpenSubdiv and a C++ compiler"]
fn creased_cages_keep_to_their_tolerances() -> Result<()> {
    // Those after the first twenty bend in a narrow band beside a crease, or between the samples of a tile.
    let seeds = Vec::from_iter((0..20).chain([90, 403, 876, 1055, 1490, 1611, 2167]));
    sweep(&seeds, &crate::programs::opensubdiv_surface()?)
}
