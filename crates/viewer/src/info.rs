//! `planish info`.

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use bytesize::ByteSize;
use planish::{Journal, Model, Problem, Treatment, grouped};
use planish_mesh::{Asset, Choice, Material, Mesh, Prototype, Report, TextureSlot, printable};
use planish_subdiv::{MAX_LEVEL, Size};
use serde_json::{Value, json};

use crate::args::InfoArgs;
use crate::{batch, messages};

pub fn run(args: &InfoArgs) -> anyhow::Result<()> {
    args.running.start()?;
    let is_batch = batch::is_batch(&args.files);
    let mut descriptions = Vec::new();
    let mut times = Journal::default();
    let print = |text: String| writeln!(std::io::stdout(), "{text}");
    let mut describe = |file: &PathBuf| -> anyhow::Result<()> {
        let read = planish::read(file, &args.running.reading).and_then(|model| Ok((model.report()?, model)));
        let (report, model) = read.inspect_err(|Problem { code, file: named, line, message, .. }| {
            let error = json!({ "code": code.name(), "file": named.as_ref().map(|file| file.to_string_lossy()), "line": line, "message": message });
            descriptions.push(json!({ "file": file.to_string_lossy(), "error": error }));
        })?;
        let mut journal = model.journal().clone();
        let closing = planish::closing_distance(model.asset());
        journal
            .warnings
            .extend(planish::split_vertices(model.asset()).map(|problem| problem.in_file(model.path())));
        let mut description = as_json(model.asset(), &report, &journal.warnings);
        description["file"] = json!(file.to_string_lossy());
        description["weld_distance"] = json!(closing.map(decimal));
        let cage = planish::likely_cage(&model);
        description["subdivision"] =
            json!(cage.map(|(levels, faces)| json!({ "levels": levels, "faces": faces })));
        if let Some(first) = journal.warnings.first().filter(|_| args.running.strict) {
            description["error"] = problem_json(first);
        }
        descriptions.push(description);
        if !args.json {
            print(as_text(&model, &report, closing, cage) + if is_batch { "\n" } else { "" })?;
        }
        messages::report(&mut journal, &args.running)?;
        times.merge(&journal);
        Ok(())
    };
    let result = if is_batch {
        batch::run_each(&batch::files(&args.files)?, describe)
    } else {
        describe(&args.files[0])
    };
    if args.json {
        print(json_text(&if is_batch { descriptions.into() } else { descriptions.swap_remove(0) }))?;
    }
    result.map(|()| messages::timings(&times, &args.running))
}

/// JSON allows DEL and the C1 controls unescaped, but a terminal may act on them.
fn json_text(value: &Value) -> String {
    let escaped = |c: char| {
        if c.is_control() && c != '\n' { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }
    };
    format!("{value:#}").chars().map(escaped).collect()
}

fn meshes(model: &Asset) -> impl Iterator<Item = &Mesh> {
    model.prototypes.iter().map(|prototype| &prototype.mesh)
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = HashSet::new();
    names.filter(|&name| !name.is_empty() && seen.insert(name)).map(str::to_owned).collect()
}

fn objects(model: &Asset) -> Vec<String> {
    let names = model.names();
    let labelled = meshes(model).flat_map(Mesh::labels).filter_map(|labels| labels.object.as_deref());
    distinct(names.iter().map(|name| &**name).chain(labelled))
}

fn groups(model: &Asset) -> Vec<String> {
    distinct(meshes(model).flat_map(Mesh::labels).filter_map(|labels| labels.group.as_deref()))
}

fn joints(model: &Asset) -> Vec<String> {
    model
        .nodes()
        .into_iter()
        .filter(|node| node.details().is_joint)
        .map(|node| node.name().to_owned())
        .collect()
}

fn morph_targets(model: &Asset) -> Vec<String> {
    distinct(meshes(model).flat_map(Mesh::morph_targets).map(|(name, _)| name))
}

fn attributes(model: &Asset) -> Vec<String> {
    let kinds = meshes(model).flat_map(Mesh::attributes).filter(|(kind, _)| !kind.role.is_of_rig());
    distinct(Vec::from_iter(kinds.map(|(kind, _)| kind.label())).iter().map(String::as_str))
}

fn materials(model: &Asset) -> Vec<Material> {
    if let Some(mesh) = model.sole_mesh() {
        return mesh.materials().to_vec();
    }
    let mut palette = planish_mesh::Palette::default();
    meshes(model).flat_map(Mesh::materials).for_each(|material| _ = palette.number(material));
    palette.materials
}

fn total(model: &Asset, count: impl Fn(&Mesh) -> usize) -> usize {
    model.total(|mesh| count(mesh) as u64) as usize
}

fn treatment(prototype: &Prototype) -> Treatment {
    planish::Rules::default().treatment(prototype)
}

/// What its meshes are taken for by default.
fn treated_as(model: &Asset) -> Option<&'static str> {
    let has = |wanted: Treatment| model.prototypes.iter().any(|prototype| treatment(prototype) == wanted);
    if has(Treatment::Subdivide) {
        Some(if has(Treatment::Unfacet) { "mixed" } else { "cage" })
    } else {
        has(Treatment::Unfacet).then_some("surface")
    }
}

/// Each level's vertices, faces and triangles over all instances, and its bytes, which instances share.
fn levels(model: &Asset) -> impl Iterator<Item = (u32, [u64; 4])> {
    let is_smoothed = |prototype: &Prototype| treatment(prototype) != Treatment::Leave;
    let last = if model.prototypes.iter().any(is_smoothed) { MAX_LEVEL } else { 0 };
    (0..=last).map_while(move |level| {
        let add = |[vertices, faces, triangles, bytes]: [u64; 4], prototype: &Prototype| {
            // A finished model whose every edge is curved comes to as much as a cage does under Loop's scheme.
            let mut rules = prototype.mesh.rules();
            if treatment(prototype) == Treatment::Unfacet {
                rules.scheme = planish_mesh::Scheme::Loop;
            }
            let size = Size::of(
                &prototype.mesh.clone().with_rules(rules),
                if is_smoothed(prototype) { level } else { 0 },
            )
            .ok()
            .filter(Size::fits_indices)?;
            let times = prototype.instances.len() as u64;
            Some([
                vertices + times * size.vertices,
                faces + times * size.faces,
                triangles + times * size.triangles(),
                bytes + size.bytes,
            ])
        };
        Some((level, model.prototypes.iter().try_fold([0; 4], add)?))
    })
}

/// The shortest decimal of an `f32`, where a plain cast would show its binary noise.
fn decimal(x: f32) -> f64 {
    x.to_string().parse().unwrap_or_default()
}

fn bounds(model: &Asset) -> Option<[[f64; 3]; 2]> {
    let Some(mesh) = model.sole_mesh() else { return model.bounds() };
    Some(mesh.bounds()?.map(|corner| std::array::from_fn(|axis| mesh.origin()[axis] + decimal(corner[axis]))))
}

fn problem_json(Problem { code, file, line, count, message, .. }: &Problem) -> Value {
    json!({ "code": code.name(), "file": file.as_ref().map(|file| file.to_string_lossy()), "line": line, "count": count, "message": message })
}

fn as_json(model: &Asset, report: &Report, warnings: &[Problem]) -> Value {
    let materials = materials(model).into_iter().map(|material| {
        let map = material.textures.get(&TextureSlot::Diffuse).map(|texture| texture.path.to_string_lossy());
        json!({ "name": material.name, "diffuse": material.diffuse.map(|color| color.map(decimal)), "diffuse_map": map })
    });
    let levels = levels(model).map(|(level, [vertices, faces, triangles, bytes])| json!({ "level": level, "vertices": vertices, "faces": faces, "triangles": triangles, "bytes": bytes }));
    json!({
        "vertices": total(model, |mesh| mesh.positions().len()),
        "faces": total(model, |mesh| mesh.topology().face_count()),
        "corners": total(model, |mesh| mesh.topology().indices().len()),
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
        "creases": total(model, |mesh| mesh.topology().creases().len()),
        "uvs": total(model, |mesh| mesh.uvs().map_or(0, |uvs| uvs.values().len())),
        "normals": total(model, |mesh| mesh.normals().map_or(0, |normals| normals.values().len())),
        "treated_as": treated_as(model),
        "meshes": model.prototypes.len(),
        "instances": model.instances().count(),
        "nodes": model.nodes().iter().filter(|node| !node.is_blank()).count(),
        "joints": joints(model),
        "morph_targets": morph_targets(model),
        "clips": Vec::from_iter(model.clips.iter().map(|clip| json!({ "name": clip.name, "seconds": decimal(clip.seconds) }))),
        "variants": model.variants,
        "attributes": attributes(model),
        "up": model.up.map(Choice::name),
        "meters_per_unit": model.meters_per_unit,
        "components": report.components,
        "euler_characteristic": report.euler_characteristic,
        "watertight": report.watertight,
        "bounds": bounds(model).map(|[min, max]| json!({ "min": min, "max": max })),
        "area": report.area,
        "volume": report.volume,
        "objects": objects(model),
        "groups": groups(model),
        "materials": materials.collect::<Vec<_>>(),
        "levels": levels.collect::<Vec<_>>(),
        "warnings": warnings.iter().map(problem_json).collect::<Vec<_>>(),
    })
}

fn counted(count: usize, one: &str, several: &str) -> String {
    format!("{} {}", grouped(count as u64), if count == 1 { one } else { several })
}

fn as_text(file: &Model, report: &Report, closing: Option<f32>, cage: Option<(u32, u64)>) -> String {
    let model = file.asset();
    let materials = materials(file.asset());
    let has = |test: fn(&Mesh) -> bool, what: &str| meshes(model).any(test).then(|| what.to_owned());
    let some = |count: usize, one, several| (count > 0).then(|| counted(count, one, several));
    let rounded = |x: f64| format!("{x:.4e}").parse().unwrap_or(x).to_string();
    let listed = |names: Vec<String>| {
        let more = if names.len() > 8 { format!(" and {} more", names.len() - 8) } else { String::new() };
        printable(&names[..names.len().min(8)].join(", ")) + &more
    };
    let extras = [
        has(|mesh| mesh.uvs().is_some(), "UVs"),
        has(|mesh| mesh.normals().is_some(), "normals"),
        has(|mesh| mesh.colors().is_some(), "vertex colours"),
        some(total(model, |mesh| mesh.topology().creases().len()), "crease", "creases"),
        some(total(model, |mesh| mesh.elements().len()), "line or point", "lines and points"),
        some(
            model
                .prototypes
                .iter()
                .filter(|prototype| prototype.is_polygonal && !prototype.is_finished)
                .count(),
            "mesh with no scheme",
            "meshes with no scheme",
        ),
    ];
    let closure = if report.watertight {
        "watertight".to_owned()
    } else {
        format!("not watertight, {}", counted(report.boundary_edges, "open edge", "open edges"))
    };
    let facts = [
        ("vertices", grouped(total(model, |mesh| mesh.positions().len()) as u64)),
        (
            "faces",
            format!(
                "{} ({})",
                grouped(total(model, |mesh| mesh.topology().face_count()) as u64),
                counted(report.quads, "quad", "quads")
            ),
        ),
        ("edges", grouped(report.edges as u64)),
        ("taken as", treated_as(model).unwrap_or_default().to_owned()),
        (
            "looks like",
            cage.map(|(levels, faces)| {
                format!(
                    "level {levels} of a cage of {}; `planish cage` finds it",
                    counted(faces as usize, "face", "faces")
                )
            })
            .unwrap_or_default(),
        ),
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
            bounds(model)
                .map(|[low, high]| [0, 1, 2].map(|axis| rounded(high[axis] - low[axis])).join(" x "))
                .unwrap_or_default(),
        ),
        (
            "space",
            model
                .up
                .zip(model.meters_per_unit)
                .map(|(up, unit)| format!("{} is up, and the unit is {unit} m", up.name()))
                .unwrap_or_default(),
        ),
        (
            "instances",
            some(model.instances().count() * usize::from(model.sole_mesh().is_none()), "place", "places")
                .map(|places| format!("{places} of {}", counted(model.prototypes.len(), "mesh", "meshes")))
                .unwrap_or_default(),
        ),
        ("area", rounded(report.area)),
        ("volume", if report.watertight { rounded(report.volume) } else { String::new() }),
        ("has", extras.into_iter().flatten().collect::<Vec<_>>().join(", ")),
        ("objects", listed(objects(model))),
        ("groups", listed(groups(model))),
        (
            "attributes",
            if meshes(model).flat_map(Mesh::attributes).all(|(kind, _)| kind.is_common()) {
                String::new()
            } else {
                listed(attributes(model))
            },
        ),
        ("joints", listed(joints(model))),
        ("morphs", listed(morph_targets(model))),
        (
            "clips",
            listed(
                model
                    .clips
                    .iter()
                    .map(|clip| format!("{} ({} s)", clip.name, rounded(clip.seconds.into())))
                    .collect(),
            ),
        ),
        (
            "variants",
            printable(
                &Vec::from_iter(model.variants.iter().map(|(set, names)| {
                    format!("{set}={}", Vec::from_iter(names.iter().cloned()).join("|"))
                }))
                .join(", "),
            ),
        ),
        ("materials", listed(materials.iter().map(|material| material.name.clone()).collect())),
    ];
    let mut lines = vec![file.name()];
    lines.extend(
        facts.iter().filter(|fact| !fact.1.is_empty()).map(|(name, value)| format!("  {name:10} {value}")),
    );
    let is_surface = treated_as(model) == Some("surface");
    lines.push(format!(
        "\nWhat may subdivide badly{}",
        if is_surface { ", if it is taken for a cage" } else { "" }
    ));
    lines.extend(closing.map(|distance| {
        format!(
            "  it is open only because positions differ by rounding: --weld-distance {distance} closes it"
        )
    }));
    if !file.reading().quads && meshes(model).any(planish_mesh::is_mostly_paired) {
        lines.push("  most triangles are halves of quads: --quads joins them".to_owned());
    }
    lines.extend(troubles(report).into_iter().map(|trouble| format!("  {trouble}")));
    lines.push(format!("\n  level {:>14} {:>14} {:>14} {:>10}", "vertices", "faces", "triangles", "memory"));
    lines.extend(levels(model).map(|(level, [vertices, faces, triangles, bytes])| {
        format!(
            "  {level:5} {:>14} {:>14} {:>14} {:>10}",
            grouped(vertices),
            grouped(faces),
            grouped(triangles),
            ByteSize(bytes).display().si().to_string()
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
