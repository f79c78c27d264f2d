//! `planish info`.

use std::collections::HashSet;
use std::io::Write;

use bytesize::ByteSize;
use planish_mesh::{Labels, Mesh, Report, TextureSlot};
use planish_obj::printable;
use planish_pipeline::{Model, Problem, grouped};
use planish_subdiv::{MAX_LEVEL, Size};
use serde_json::{Value, json};

use crate::args::InfoArgs;
use crate::messages;

pub fn run(args: &InfoArgs) -> anyhow::Result<()> {
    let print = |text: String| writeln!(std::io::stdout(), "{text}");
    let described = Model::read(&args.file, &args.reading.start()?)
        .and_then(|model| Ok((Report::new(model.mesh())?, model)));
    let (report, model) = described.inspect_err(|problem| {
        if args.json {
            let Problem { code, file, line, message, .. } = problem;
            let file = file.as_ref().map(|file| file.to_string_lossy());
            let _ = print(json_text(
                &json!({ "error": { "code": code, "file": file, "line": line, "message": message } }),
            ));
        }
    })?;
    let mut journal = model.journal().clone();
    journal.warnings.extend(model.split_vertices());
    let mut description = as_json(model.mesh(), &report, &journal.warnings);
    if let Some(first) = journal.warnings.first().filter(|_| args.reading.strict) {
        description["error"] = problem_json(first);
    }
    print(if args.json { json_text(&description) } else { as_text(&model, &report) })?;
    messages::report(&mut journal, &args.reading)?;
    messages::timings(&journal, &args.reading);
    Ok(())
}

/// JSON allows DEL and the C1 controls unescaped, but a terminal may act on them.
fn json_text(value: &Value) -> String {
    let escaped = |c: char| {
        if c.is_control() && c != '\n' { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }
    };
    format!("{value:#}").chars().map(escaped).collect()
}

fn names<'a>(mesh: &'a Mesh, name: impl Fn(&'a Labels) -> Option<&'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    mesh.labels().filter_map(name).filter(|&name| seen.insert(name)).collect()
}

fn levels(mesh: &Mesh) -> impl Iterator<Item = (u32, Size)> {
    let last = if mesh.topology().face_count() == 0 { 0 } else { MAX_LEVEL };
    (0..=last).map_while(|level| Some((level, Size::of(mesh, level).ok().filter(Size::fits_indices)?)))
}

/// The shortest decimal of an `f32`, where a plain cast would show its binary noise.
fn decimal(x: f32) -> f64 {
    x.to_string().parse().unwrap_or_default()
}

fn bounds(mesh: &Mesh) -> Option<[[f64; 3]; 2]> {
    Some(mesh.bounds()?.map(|corner| std::array::from_fn(|axis| mesh.origin()[axis] + decimal(corner[axis]))))
}

fn problem_json(Problem { code, file, line, count, message, .. }: &Problem) -> Value {
    json!({ "code": code, "file": file.as_ref().map(|file| file.to_string_lossy()), "line": line, "count": count, "message": message })
}

fn as_json(mesh: &Mesh, report: &Report, warnings: &[Problem]) -> Value {
    let materials = mesh.materials().iter().map(|material| {
        let map = material.textures.get(&TextureSlot::Diffuse).map(|texture| texture.path.to_string_lossy());
        json!({ "name": material.name, "diffuse": material.diffuse.map(|color| color.map(decimal)), "diffuse_map": map })
    });
    let levels = levels(mesh).map(|(level, size)| json!({ "level": level, "vertices": size.vertices, "faces": size.faces, "triangles": size.triangles(), "bytes": size.bytes }));
    json!({
        "vertices": mesh.positions().len(),
        "faces": mesh.topology().face_count(),
        "corners": mesh.topology().indices().len(),
        "triangles": report.triangles,
        "quads": report.quads,
        "ngons": report.ngons,
        "edges": report.edges,
        "boundary_edges": report.boundary_edges,
        "non_manifold_edges": report.non_manifold_edges,
        "flipped_edges": report.flipped_edges,
        "flipped_faces": report.flipped_faces,
        "unused_vertices": report.unused_vertices,
        "duplicate_positions": report.duplicate_positions,
        "poles": report.poles,
        "creases": mesh.topology().creases().len(),
        "uvs": mesh.uvs().map_or(0, |uvs| uvs.values().len()),
        "normals": mesh.normals().map_or(0, |normals| normals.values().len()),
        "components": report.components,
        "euler_characteristic": report.euler_characteristic,
        "watertight": report.watertight,
        "bounds": bounds(mesh).map(|[min, max]| json!({ "min": min, "max": max })),
        "area": report.area,
        "volume": report.volume,
        "objects": names(mesh, |labels| labels.object.as_deref()),
        "groups": names(mesh, |labels| labels.group.as_deref()),
        "materials": materials.collect::<Vec<_>>(),
        "levels": levels.collect::<Vec<_>>(),
        "warnings": warnings.iter().map(problem_json).collect::<Vec<_>>(),
    })
}

fn counted(count: usize, one: &str, several: &str) -> String {
    format!("{} {}", grouped(count as u64), if count == 1 { one } else { several })
}

fn as_text(model: &Model, report: &Report) -> String {
    let (mesh, topology) = (model.mesh(), model.mesh().topology());
    let rounded = |x: f64| format!("{x:.4e}").parse().unwrap_or(x).to_string();
    let listed = |names: Vec<&str>| {
        let more = if names.len() > 8 { format!(" and {} more", names.len() - 8) } else { String::new() };
        printable(&names[..names.len().min(8)].join(", ")) + &more
    };
    let extras = [
        mesh.uvs().map(|_| "UVs".to_owned()),
        mesh.normals().map(|_| "normals".to_owned()),
        mesh.colors().map(|_| "vertex colours".to_owned()),
        (!topology.creases().is_empty()).then(|| counted(topology.creases().len(), "crease", "creases")),
        (!mesh.elements().is_empty())
            .then(|| counted(mesh.elements().len(), "line or point", "lines and points")),
    ];
    let closure = if report.watertight {
        "watertight".to_owned()
    } else {
        format!("not watertight, {}", counted(report.boundary_edges, "open edge", "open edges"))
    };
    let facts = [
        ("vertices", grouped(mesh.positions().len() as u64)),
        (
            "faces",
            format!("{} ({})", grouped(topology.face_count() as u64), counted(report.quads, "quad", "quads")),
        ),
        ("edges", grouped(report.edges as u64)),
        (
            "shape",
            format!(
                "{}, {closure}, Euler characteristic {}",
                counted(report.components, "piece", "pieces"),
                report.euler_characteristic
            ),
        ),
        (
            "size",
            bounds(mesh)
                .map(|[low, high]| [0, 1, 2].map(|axis| rounded(high[axis] - low[axis])).join(" x "))
                .unwrap_or_default(),
        ),
        ("area", rounded(report.area)),
        ("volume", if report.watertight { rounded(report.volume) } else { String::new() }),
        ("has", extras.into_iter().flatten().collect::<Vec<_>>().join(", ")),
        ("objects", listed(names(mesh, |labels| labels.object.as_deref()))),
        ("groups", listed(names(mesh, |labels| labels.group.as_deref()))),
        ("materials", listed(mesh.materials().iter().map(|material| material.name.as_str()).collect())),
    ];
    let mut lines = vec![model.name()];
    lines.extend(
        facts.iter().filter(|fact| !fact.1.is_empty()).map(|(name, value)| format!("  {name:10} {value}")),
    );
    lines.push("\nWhat may subdivide badly".to_owned());
    lines.extend(troubles(report).into_iter().map(|trouble| format!("  {trouble}")));
    lines.push(format!("\n  level {:>14} {:>14} {:>14} {:>10}", "vertices", "faces", "triangles", "memory"));
    lines.extend(levels(mesh).map(|(level, size)| {
        format!(
            "  {level:5} {:>14} {:>14} {:>14} {:>10}",
            grouped(size.vertices),
            grouped(size.faces),
            grouped(size.triangles()),
            ByteSize(size.bytes).display().si().to_string()
        )
    }));
    lines.join("\n")
}

fn troubles(report: &Report) -> Vec<String> {
    let poles: Vec<String> = report
        .poles
        .iter()
        .map(|(valence, &count)| format!("{} of valence {valence}", grouped(count as u64)))
        .collect();
    let troubles = [
        (report.triangles, "triangle", "triangles", "each becomes a pole of valence 3"),
        (report.ngons, "n-gon", "n-gons", "each becomes a pole, and may ripple"),
        (report.poles.values().sum(), "pole", "poles", &poles.join(", ")),
        (report.non_manifold_edges, "non-manifold edge", "non-manifold edges", "they stay sharp"),
        (report.flipped_faces, "flipped face", "flipped faces", "the edges round them stay sharp"),
        (
            report.duplicate_positions,
            "duplicate position",
            "duplicate positions",
            "the surface may come apart; --weld joins them",
        ),
        (report.unused_vertices, "unused vertex", "unused vertices", "they stay where they are"),
    ];
    let found = troubles
        .iter()
        .filter(|trouble| trouble.0 > 0)
        .map(|&(count, one, several, result)| format!("{}: {result}", counted(count, one, several)));
    Some(found.collect::<Vec<_>>()).filter(|found| !found.is_empty()).unwrap_or(vec!["nothing".to_owned()])
}
