//! `cargo xtask bench`: prints Markdown tables, and saves the same figures as JSON.

mod f3d;
mod files;
mod frames;
mod gpu;
mod javascript;
mod levels;
mod moving;
mod normals;
mod packages;
mod plot;
mod python;
mod surface;
mod table;
mod targets;
mod timing;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use planish_gpu::Gpu;
use planish_mesh::Mesh;
use planish_subdiv::Size;
use serde_json::json;

use self::table::Table;
use crate::programs::{in_repository, in_target, opensubdiv, opensubdiv_surface, save};

#[derive(clap::Args)]
pub struct Args {
    /// Cages. Tables that need only one take the first; with none, it is the built-in jug
    files: Vec<PathBuf>,
    /// Measure OpenSubdiv, tinyobjloader, F3D and the Python and JavaScript packages too, and add the tables that are only about them
    #[arg(long)]
    peers: bool,
    /// Only these tables
    #[arg(long, value_name = "TABLE", value_delimiter = ',')]
    only: Vec<Kind>,
    /// Measure the peers, and put the tables and the plot in the docs
    #[arg(long)]
    docs: bool,
    /// Print CSV, with a blank line after each table, in place of Markdown
    #[arg(long)]
    csv: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Kind {
    Frames,
    Levels,
    Stages,
    Gpu,
    Scaling,
    Normals,
    Files,
    Targets,
    Moving,
    Posing,
    Packages,
    Surface,
    Tolerance,
    F3d,
    Python,
    Javascript,
}

/// A cage without its UVs and normals.
struct Cage {
    name: String,
    mesh: Mesh,
    with_uvs: Mesh,
}

impl Cage {
    /// The first level with at least this many faces.
    fn level_with(&self, faces: u64) -> Result<u32> {
        (1..=planish_subdiv::MAX_LEVEL)
            .find(|&level| Size::of(&self.mesh, level).is_ok_and(|size| size.faces >= faces))
            .context("the cage has no faces")
    }
}

struct Bench {
    cages: Vec<Cage>,
    gpu: Gpu,
    /// `osd_ref`, if peers are measured.
    opensubdiv: Option<PathBuf>,
    folder: tempfile::TempDir,
}

impl Bench {
    fn saved(&self, mesh: &Mesh) -> Result<PathBuf> {
        let path = self.folder.path().join("mesh.obj");
        save(mesh, &path).map(|()| path)
    }
}

pub fn run(args: &Args) -> Result<()> {
    let cage = |name: &str, mesh: Mesh| -> Result<Cage> {
        let with_uvs = mesh.with_normals(None)?;
        Ok(Cage { name: name.to_owned(), mesh: with_uvs.clone().with_uvs(None)?, with_uvs })
    };
    let read = |path: &PathBuf| {
        cage(&path.file_stem().unwrap_or_default().to_string_lossy(), planish_obj::read(path)?.mesh)
    };
    let mut cages = args.files.iter().map(read).collect::<Result<Vec<_>>>()?;
    if cages.is_empty() {
        cages.push(cage("jug", planish_obj::parse(planish_assets::JUG.as_bytes(), None)?.mesh)?);
    }
    let opensubdiv = (args.peers || args.docs).then(opensubdiv).transpose()?;
    let bench = Bench { cages, gpu: Gpu::open()?, opensubdiv, folder: tempfile::tempdir()? };

    let system = sysinfo::System::new_with_specifics(
        sysinfo::RefreshKind::nothing().with_cpu(sysinfo::CpuRefreshKind::nothing()),
    )?;
    let cpu = system.cpus().first().map_or("an unknown CPU", |cpu| cpu.brand().trim());
    let kind = if bench.gpu.is_hardware() { "" } else { ", a software driver" };
    let machine =
        format!("CPU: {cpu}, {} threads. Adapter: {}{kind}.", rayon::current_num_threads(), bench.gpu.name());
    eprintln!("{machine}\n");
    let mut sections = vec![("machine".to_owned(), format!("{machine}\n"))];
    let mut all = json!({ "cpu": cpu, "threads": rayon::current_num_threads(), "adapter": bench.gpu.name() });
    for kind in Kind::value_variants().iter().filter(|kind| args.only.is_empty() || args.only.contains(kind))
    {
        let tables: Vec<Table> = match (kind, &bench.opensubdiv) {
            (Kind::Levels, _) => {
                bench.cages.iter().map(|cage| levels::table(&bench, cage)).collect::<Result<_>>()?
            }
            (Kind::Frames, _) => vec![frames::table(&bench, &bench.cages[0])?],
            (Kind::Stages, _) => vec![levels::stages(&bench)?],
            (Kind::Gpu, _) => vec![gpu::table(&bench)?],
            (Kind::Scaling, _) => vec![levels::scaling(&bench)?],
            (Kind::Normals, _) => vec![normals::table(&bench)?],
            (Kind::Files, _) => vec![files::reading(&bench)?, files::growth(&bench)?],
            (Kind::Targets, Some(opensubdiv)) => vec![targets::table(&bench, opensubdiv)?],
            (Kind::Moving, Some(opensubdiv)) => vec![moving::large_cage(&bench, opensubdiv)?],
            (Kind::Posing, _) => vec![moving::posing(&bench)?],
            (Kind::Packages, Some(_)) => vec![packages::table(&bench)?],
            (Kind::F3d, Some(_)) => vec![f3d::table(&bench)?],
            (Kind::Surface, Some(_)) => vec![surface::speeds(&bench, &opensubdiv_surface()?)?],
            (Kind::Python, Some(_)) => vec![python::table(&bench)?],
            (Kind::Javascript, Some(_)) => vec![javascript::table(&bench)?],
            (Kind::Tolerance, _) => surface::errors(&bench)?.into(),
            (
                Kind::Targets
                | Kind::Moving
                | Kind::Packages
                | Kind::Surface
                | Kind::F3d
                | Kind::Python
                | Kind::Javascript,
                None,
            ) => continue,
        };
        for table in &tables {
            println!("{}", if args.csv { table.csv()? } else { table.to_string() });
        }
        let name = format!("{kind:?}").to_lowercase();
        all[&name] = tables.iter().map(Table::json).collect();
        let shown = if matches!(kind, Kind::Levels | Kind::Files) { &tables[..1] } else { &tables };
        sections.push((
            name,
            shown.iter().map(|table| table.without_targets().to_string()).collect::<Vec<_>>().join("\n"),
        ));
        if args.docs && *kind == Kind::Levels {
            std::fs::write(in_repository("docs/images/speed.svg"), plot::faces_per_second(&tables[0]))?;
        } else if args.docs && *kind == Kind::Tolerance {
            std::fs::write(in_repository("docs/images/error.svg"), plot::error_by_triangles(&tables[1]))?;
        }
    }
    std::fs::write(in_target("bench.json")?, format!("{all:#}\n"))?;
    eprintln!("The same as JSON: {}", in_target("bench.json")?.display());
    ["docs/performance.md", "docs/surface.md"]
        .iter()
        .filter(|_| args.docs)
        .try_for_each(|page| fill_in(page, &sections))
}

/// Replaces what lies between `<!-- bench NAME -->` and the next `<!-- end -->`.
fn fill_in(page: &str, sections: &[(String, String)]) -> Result<()> {
    let mut text = std::fs::read_to_string(in_repository(page))?;
    for (name, contents) in sections {
        let Some(start) = text.find(&format!("<!-- bench {name} -->")) else { continue };
        let length = text[start..].find("<!-- end -->").context("a table has no end mark")?;
        text.replace_range(start..start + length, &format!("<!-- bench {name} -->\n{contents}"));
    }
    Ok(std::fs::write(in_repository(page), text)?)
}
