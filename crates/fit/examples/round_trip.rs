//! Subdivides each of some OBJ cages to levels 1 to 3, shuffles that, and looks for the cage again.
//!
//! A file whose name starts with `loop_` or `bilinear_` has that scheme. It prints a line for each cage that does not come back.

use planish_cages::{quantised, shuffled, with_scheme};
use planish_fit::{Origin, unsubdivide};
use planish_mesh::{Choice, Mesh, Scheme};
use planish_subdiv::{subdivide, subdivide_to_limit};

const WAYS: [&str; 4] = ["plain", "triangles", "16 bits", "limit"];

fn dense(cage: &Mesh, level: u32, way: &str) -> Result<Mesh, Box<dyn std::error::Error>> {
    Ok(match way {
        "triangles" => subdivide(cage, level)?.triangulated()?,
        "16 bits" => quantised(&subdivide(cage, level)?),
        "limit" => subdivide_to_limit(cage, level)?,
        _ => subdivide(cage, level)?,
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut counts = [0; WAYS.len()];
    let paths: Vec<std::path::PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    for path in &paths {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let scheme = name.split('_').next().and_then(Scheme::named).unwrap_or_default();
        let cage = with_scheme(planish_obj::read(path)?.mesh, scheme);
        for (way, count) in WAYS.into_iter().zip(&mut counts) {
            let mut faults = Vec::new();
            for level in 1..=3 {
                let found = unsubdivide(&shuffled(&dense(&cage, level, way)?, 1))?;
                let faces: usize = found.iter().map(|piece| piece.cage.topology().face_count()).sum();
                if let Some(piece) = found.iter().find(|piece| piece.origin != Origin::Exact) {
                    faults.push(format!("{level}: {:?} {:.1e}", piece.origin, piece.distances.greatest()));
                } else if faces > cage.topology().face_count() {
                    faults.push(format!("{level}: {faces} faces"));
                } else if let Some((name, error)) = found.iter().find_map(|piece| piece.changed.first()) {
                    faults.push(format!("{level}: {name} {error:.1e}"));
                }
            }
            *count += usize::from(faults.is_empty());
            if !faults.is_empty() {
                println!("{name}, {way}, at level {}", faults.join("; "));
            }
        }
    }
    for (way, count) in WAYS.into_iter().zip(counts) {
        println!("{way}: {count} of {} come back from every level", paths.len());
    }
    Ok(())
}
