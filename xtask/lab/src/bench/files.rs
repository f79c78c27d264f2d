//! Reading OBJ: beside other readers, and as files grow.

use std::fs::File;
use std::io::BufReader;
use std::process::Command;

use anyhow::Result;
use planish_mesh::{Attribute, Mesh};
use planish_normals::{Options, Source};
use planish_subdiv::subdivide;
use serde_json::json;

use super::table::Table;
use super::{Bench, timing};
use crate::programs::{figures, peer};

pub fn reading(bench: &Bench) -> Result<Table> {
    let cage = &bench.cages[0];
    let mut mesh = Source::Generate
        .apply(&subdivide(&cage.with_uvs, cage.level_with(1_000_000)?)?, &Options::default())?;
    if mesh.uvs().is_none() {
        let flattened = Attribute::per_vertex(mesh.positions().iter().map(|&[x, y, _]| [x, y]).collect());
        mesh = mesh.with_uvs(Some(flattened))?;
    }
    // The other readers refuse tags.
    let bare = planish_mesh::Topology::from_faces(mesh.positions().len(), mesh.topology().faces())?;
    let file = bench.saved(&mesh.clone().with_topology(bare)?.with_rules(Default::default()))?;
    let megabytes = file.metadata()?.len() as f64 / 1e6;
    let quads = planish::grouped(mesh.topology().face_count() as u64);
    let mut table =
        Table::new(format!("Reading {quads} quads with UVs and normals, a file of {megabytes:.0} MB."));

    let ours = timing::median(7, || timing::stage("read", &file, 0, &[]))?;
    let mut readers = vec![
        ("Planish", ours, None),
        (
            "Planish, one thread",
            timing::median(7, || timing::stage("read", &file, 0, &["--threads", "1"]))?,
            None,
        ),
    ];
    let obj_rs = || -> Result<_> { Ok(obj::raw::parse_obj(BufReader::new(File::open(&file)?))?) };
    obj_rs()?;
    readers.push(("obj-rs", timing::median(3, || Ok(timing::once(obj_rs)))?, Some(6)));
    if bench.opensubdiv.is_some() {
        let program = peer("tinyobj_ref", &[])?;
        readers.push((
            "tinyobjloader",
            timing::median(3, || Ok(figures(Command::new(&program).arg(&file))?["read_ms"]))?,
            Some(6),
        ));
    }
    for (reader, ms, target) in readers {
        table.add(json!({ "reader": reader, "ms": ms, "MB/s": megabytes / ms * 1e3, "times ours": ms / ours, "target": target }));
    }
    Ok(table)
}

fn strip(quads: u32) -> Mesh {
    let points = (0..2 * quads + 2).map(|i| [(i / 2) as f32 / 7.0, (i % 2) as f32, (i as f32).sin()]);
    planish_cages::mesh(points.collect(), (0..quads).map(|i| [2 * i, 2 * i + 2, 2 * i + 3, 2 * i + 1]))
}

fn polygon(corners: u32) -> Mesh {
    let points = (0..corners)
        .map(|i| std::f32::consts::TAU * i as f32 / corners as f32)
        .map(|angle| [angle.cos(), angle.sin(), 0.0]);
    planish_cages::mesh(points.collect(), [Vec::from_iter(0..corners)])
}

pub fn growth(bench: &Bench) -> Result<Table> {
    let mut table = Table::new("What ten times the input costs, from 100,000 to a million.");
    for (case, make) in [
        ("quads", strip as fn(u32) -> Mesh),
        ("corners of one face", polygon),
        ("faces at one vertex", planish_cages::spindle),
    ] {
        let measure = |count: u32| -> Result<[Option<f64>; 3]> {
            let file = bench.saved(&make(count))?;
            let time = |stage, level| timing::median(5, || timing::stage(stage, &file, level, &[])).map(Some);
            Ok([
                time("read", 0)?,
                time("subdivide", 1)?,
                bench.opensubdiv.as_ref().map(|_| timing::peak_memory(&file, 0, "none")).transpose()?,
            ])
        };
        let small = measure(100_000)?;
        let large = measure(1_000_000)?;
        let [read, subdivide, memory] =
            [0, 1, 2].map(|i| large[i].zip(small[i]).map(|(large, small)| large / small));
        table.add(json!({ "more": case, "times the reading": read, "times its memory": memory, "times level 1": subdivide }));
    }
    Ok(table)
}
