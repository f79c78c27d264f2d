//! Normals, beside the loop that everyone writes first.

use anyhow::Result;
use glam::Vec3;
use planish_mesh::Mesh;
use planish_normals::{Options, Weight, corner_normals};
use planish_subdiv::subdivide;
use serde_json::json;

use super::table::Table;
use super::{Bench, timing};

/// The baseline: on one thread, adds each quad's weighted unit normal into its vertices, and normalises those.
fn plain_loop(mesh: &Mesh, weight: Weight) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; mesh.positions().len()];
    for quad in mesh.topology().indices().as_chunks::<4>().0 {
        let p = quad.map(|vertex| Vec3::from(mesh.positions()[vertex as usize]));
        let normal = (p[2] - p[0]).cross(p[3] - p[1]).normalize_or_zero();
        for corner in 0..4 {
            let a = p[(corner + 1) % 4] - p[corner];
            let b = p[(corner + 3) % 4] - p[corner];
            sums[quad[corner] as usize] +=
                if weight == Weight::Angle { normal * a.cross(b).length().atan2(a.dot(b)) } else { normal };
        }
    }
    sums.iter_mut().for_each(|sum| *sum = sum.normalize_or(Vec3::Z));
    sums
}

pub fn table(bench: &Bench) -> Result<Table> {
    let cage = &bench.cages[0];
    let mesh = subdivide(&cage.mesh, cage.level_with(1_000_000)?)?;
    let quads = planish::grouped(mesh.topology().face_count() as u64);
    let mut table = Table::new(format!(
        "Normals for {quads} quads of `{}`, beside a plain loop on one thread.",
        cage.name
    ));
    let [uniform, angle] = [
        timing::best(|| plain_loop(&mesh, Weight::Uniform)),
        timing::best(|| plain_loop(&mesh, Weight::Angle)),
    ];
    let cases = [
        ("uniform", Options::default().weight(Weight::Uniform), uniform, 2),
        ("angle-weighted", Options::default(), angle, 6),
        ("split at 30°, against the plain angle loop", Options::default().smooth_angle(Some(30.0)), angle, 1),
    ];
    for (case, options, plain, target) in cases {
        let ours = timing::best(|| corner_normals(&mesh, &options));
        let met = if plain / ours >= f64::from(target) { "yes" } else { "no" };
        table.add(json!({ "case": case, "ours ms": ours, "plain ms": plain, "ratio": plain / ours, "target": target, "met": met }));
    }
    Ok(table)
}
