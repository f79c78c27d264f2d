use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use planish_mesh::Mesh;
use planish_mesh::internal::EdgeKind;
use planish_obj::{MAX_FILE_BYTES, Obj};

use crate::budget::Budget;
use crate::stamp::{Stamp, stamp};
use crate::{Journal, Problem, Reading, Stage, grouped};

/// Reading takes the file's bytes, and about as many again for the mesh.
const BYTES_PER_FILE_BYTE: u64 = 2;

/// A file that has been read.
#[derive(Debug)]
pub struct Model {
    pub(crate) path: PathBuf,
    pub(crate) mesh: Mesh,
    pub(crate) libraries: Vec<PathBuf>,
    pub(crate) journal: Journal,
    pub(crate) reading: Reading,
    stamp: Stamp,
}

impl Model {
    /// Reads an OBJ file, or standard input if the path is `-`.
    pub fn read(path: &Path, reading: &Reading) -> Result<Self, Problem> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { Path::new("stdin") } else { path };
        let (stamp, budget, mut journal) = (stamp(path), Budget::new(reading.max_memory), Journal::default());
        let mut read = || -> Result<Obj, Problem> {
            let size = stamp.map_or(0, |(size, _)| size);
            budget.check("reading it", if size > MAX_FILE_BYTES { 0 } else { BYTES_PER_FILE_BYTE * size })?;
            let mut obj = journal.time(Stage::Read, || {
                if is_stdin { read_stdin(&budget) } else { Ok(planish_obj::read(path)?) }
            })?;
            if reading.without_uvs {
                obj.mesh = obj.mesh.with_uvs(None)?;
            }
            if let Some(distance) = reading.weld {
                let before = obj.mesh.positions().len();
                obj.mesh = journal.time(Stage::Read, || planish_mesh::weld(&obj.mesh, distance))?.mesh;
                let [before, after] = [before, obj.mesh.positions().len()].map(|count| grouped(count as u64));
                journal.notes.push(format!("{}: welded {before} vertices into {after}", name.display()));
            }
            Ok(obj)
        };
        let Obj { mesh, warnings, libraries, .. } = read().map_err(|problem| problem.in_file(name))?;
        journal.warnings.extend(warnings.into_iter().map(|warning| Problem::from(warning).in_file(name)));
        Ok(Self { libraries, journal, stamp, ..Self::new(name, mesh, reading) })
    }

    /// A cage that is already in memory, under a name.
    pub fn new(name: &Path, mesh: Mesh, reading: &Reading) -> Self {
        Self {
            path: name.to_owned(),
            mesh,
            libraries: Vec::new(),
            journal: Journal::default(),
            reading: *reading,
            stamp: None,
        }
    }

    /// How it was read.
    #[doc(hidden)]
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// Its file as that was just before it was read.
    #[doc(hidden)]
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    /// Where it came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The last part of its path, safe to print.
    pub fn name(&self) -> String {
        planish_obj::printable(&self.path.file_name().unwrap_or_default().to_string_lossy())
    }

    /// Its cage.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// What reading it had to tell.
    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// The OBJ file, its MTL files and their textures.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let textures = self
            .mesh
            .materials()
            .iter()
            .flat_map(|material| material.textures.values())
            .map(|texture| &texture.path);
        self.stamp
            .map(|_| &self.path)
            .into_iter()
            .chain(&self.libraries)
            .chain(textures)
            .map(PathBuf::as_path)
    }

    /// A warning if the cage has cuts whose two lips lie on each other, as exporters leave at UV seams.
    pub fn split_vertices(&self) -> Option<Problem> {
        let topology = self.mesh.topology();
        let adjacency = topology.adjacency().ok()?;
        let place = |corner: usize| {
            self.mesh.positions()[topology.indices()[corner] as usize].map(|x| (x + 0.0).to_bits())
        };
        let open = adjacency.edges.iter().zip(&adjacency.kinds).filter(|edge| *edge.1 == EdgeKind::Boundary);
        let open: HashSet<_> = open
            .map(|(&corner, _)| [corner as usize, topology.layout().next(corner as usize)].map(place))
            .collect();
        let count = open.iter().filter(|&&[a, b]| a < b && open.contains(&[b, a])).count();
        let message = format!(
            "{} edges are cut, with separate vertices at the same places, so the surface will come apart there; --weld joins them",
            grouped(count as u64)
        );
        let mut problem = Problem::new("split-vertices", message).in_file(&self.path);
        problem.count = count;
        (count > 0).then_some(problem)
    }
}

fn read_stdin(budget: &Budget) -> Result<Obj, Problem> {
    let (mut bytes, limit) = (Vec::new(), MAX_FILE_BYTES.min(budget.bytes / BYTES_PER_FILE_BYTE));
    std::io::stdin().take(limit + 1).read_to_end(&mut bytes).map_err(|error| Problem::new("io", error))?;
    if bytes.len() as u64 > limit {
        return Err(Problem::new(
            "too-large",
            format!("it is longer than the {} that can be read", crate::budget::size_text(limit)),
        ));
    }
    Ok(planish_obj::parse(&bytes, Some(Path::new("")))?)
}
