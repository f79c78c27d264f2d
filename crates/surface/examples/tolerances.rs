//! Prints what each tolerance costs, for an OBJ file or for the built-in jug.

use std::time::Instant;

use planish_surface::{LimitSurface, Target};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let jug = || planish_obj::parse(planish_assets::JUG.as_bytes(), None);
    let cage = std::env::args_os().nth(1).map_or_else(jug, planish_obj::read)?.mesh.with_uvs(None)?;
    let [low, high] = cage.bounds().unwrap_or_default().map(glam::Vec3::from);
    for share in [1e-2, 1e-3, 1e-4, 1e-5] {
        let start = Instant::now();
        let mesh = LimitSurface::new(&cage)?.tessellate(&Target::tolerance(share * low.distance(high)))?.mesh;
        println!(
            "{share:e} of the diagonal: {} triangles in {:.1?}",
            mesh.topology().face_count(),
            start.elapsed()
        );
    }
    Ok(())
}
