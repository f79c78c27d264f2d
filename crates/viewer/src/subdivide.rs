//! `planish subdivide`.

use indicatif::{ProgressBar, ProgressStyle};
use planish_mesh::Mesh;
use planish_pipeline::Accuracy;
use planish_scene::{Backend, Format, Model, Output};

use crate::args::SubdivideArgs;
use crate::messages;
use crate::values::usage_error;

/// A smaller file is written before a bar could be read.
const BYTES_WORTH_A_BAR: u64 = 100 << 20;

pub fn run(args: &SubdivideArgs) -> anyhow::Result<()> {
    let Some(format) = args.format.or(Format::of(&args.output)) else {
        usage_error("the output's name must end in .obj, .stl, .ply or .glb, or else --format must name one");
    };
    let mut output = Output::new(&args.output, format);
    (output.scale, output.fit, output.turn, output.force) =
        (args.scale.unwrap_or(1.0), args.fit, [args.up, args.output_up], args.force);
    (output.accuracy, output.max_edge) =
        (args.tolerance.or(args.triangles.map(Accuracy::Triangles)), args.max_edge);
    // A mesh to a tolerance is on the limit surface already, so `--limit` beside one is no mistake.
    let subdivision = args.subdivision.settings(1);
    if output.accuracy.is_some() && subdivision.backend == Some(Backend::Gpu) {
        usage_error("--backend gpu needs --level: meshes to a tolerance or a budget are made on the CPU");
    }
    let mut reading = args.reading.start()?;
    reading.without_uvs = args.no_uvs;

    let model = Model::read(&args.file, &reading)?;
    let mut journal = model.journal().clone();
    messages::report(&mut journal, &args.reading)?;
    let mesh = model.mesh_for(&output, &subdivision, &args.normals.settings(), &mut journal)?;
    messages::report(&mut journal, &args.reading)?;

    let size = likely_size(&mesh, format);
    let bar = if size > BYTES_WORTH_A_BAR { ProgressBar::new(size) } else { ProgressBar::hidden() };
    bar.set_style(ProgressStyle::with_template(
        "writing {wide_bar} {decimal_bytes} of about {decimal_total_bytes}",
    )?);
    let saved = model.save(&mesh, &output, &mut journal, |bytes| bar.inc(bytes));
    bar.finish_and_clear();
    let saved = saved?;
    messages::report(&mut journal, &args.reading)?;
    saved.commit()?;
    messages::timings(&journal, &args.reading);
    Ok(())
}

/// Near enough for a progress bar.
fn likely_size(mesh: &Mesh, format: Format) -> u64 {
    let (topology, bytes) = (mesh.topology(), mesh.bytes());
    match format {
        Format::Stl => 50 * topology.triangle_count() as u64,
        Format::Obj => 5 * bytes / 2 + 9 * mesh.normals().map_or(0, |_| topology.indices().len() as u64),
        Format::Ply | Format::Glb | _ => bytes,
    }
}
