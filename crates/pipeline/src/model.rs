use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use planish_mesh::{Assembly, Mesh, Prototype, Report, Topology};

use crate::access::{self, Outside, Role};
use crate::budget::Budget;
use crate::inputs::{Contents, read_file, read_stdin};
use crate::stamp::{Stamp, stamp};
use crate::{Journal, Problem, Reading, Stage, advice, cost, grouped};

/// A file that has been read.
#[derive(Debug)]
pub struct Model {
    pub(crate) path: PathBuf,
    pub(crate) assembly: Assembly,
    /// The MTL files of an OBJ.
    pub(crate) libraries: Vec<PathBuf>,
    /// Its layers, buffers and textures.
    pub(crate) others: Vec<PathBuf>,
    /// Those of its files that no output may take in.
    pub(crate) outside: Vec<Outside>,
    /// The folders that have been allowed beside its own.
    pub(crate) allowed: Vec<PathBuf>,
    pub(crate) journal: Journal,
    pub(crate) reading: Reading,
    stamp: Stamp,
    /// The memory that it takes.
    held: u64,
    merged: Box<OnceLock<Mesh>>,
}

impl Model {
    /// Reads a file of any of the [`ENDINGS`](crate::ENDINGS), or standard input if the path is `-`.
    pub fn read(path: &Path, reading: &Reading) -> Result<Self, Problem> {
        Self::read_objects(path, reading, &[])
    }

    /// Like [`read`](Self::read), but if there are `patterns`, keeps only the objects whose name or path matches one.
    /// In those, `*` stands for anything and `?` for one character.
    pub fn read_objects(path: &Path, reading: &Reading, patterns: &[String]) -> Result<Self, Problem> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { Path::new("stdin") } else { path };
        let (stamp, budget, mut journal) = (stamp(path), Budget::new(reading.max_memory), Journal::default());
        let start = std::time::Instant::now();
        let mut read = || -> Result<Contents, Problem> {
            let mut contents = if is_stdin { read_stdin(&budget) } else { read_file(path, &budget) }?;
            contents.assembly = contents.assembly.with_hidden_included();
            if !patterns.is_empty() {
                contents.assembly = crate::select::selected(&contents.assembly, patterns)?;
            }
            journal.notes.extend(
                mend(&mut contents.assembly, reading)?
                    .into_iter()
                    .map(|note| format!("{}: {note}", name.display())),
            );
            contents.assembly = contents.assembly.with_hidden_apart();
            contents.warnings.extend(advice::show_invisible_materials(&mut contents.assembly)?);
            contents.warnings.extend(advice::wrong_ways(&contents.assembly));
            Ok(contents)
        };
        let Contents { assembly, warnings, libraries, layers, sources } =
            read().map_err(|problem| problem.in_file(name))?;
        journal.add_time(Stage::Read, start.elapsed());
        journal.warnings.extend(warnings.into_iter().map(|warning| warning.in_file(name)));
        let mut model = Self { libraries, journal, stamp, ..Self::of_assembly(name, assembly, reading) };
        let roles =
            [(&sources, Role::Data), (&model.libraries, Role::Materials), (&model.others, Role::Image)];
        let files = roles.into_iter().flat_map(|(paths, role)| paths.iter().map(move |path| (path, role)));
        model.outside = access::outside(path.parent().filter(|_| !is_stdin), files);
        model.others.extend(layers.into_iter().chain(sources));
        Ok(model)
    }

    /// Lets its outputs take in the files that it names under some more folders than its own.
    pub fn allowing(mut self, folders: &[PathBuf]) -> Result<Self, Problem> {
        access::allow(&mut self.outside, folders)?;
        self.allowed.extend_from_slice(folders);
        Ok(self)
    }

    /// The files that it names and that no output may take in.
    pub fn outside(&self) -> &[Outside] {
        &self.outside
    }

    /// The same with other such files.
    pub fn with_outside(self, outside: Vec<Outside>) -> Self {
        Self { outside, ..self }
    }

    /// A cage that is already in memory, under a name.
    pub fn new(name: &Path, mesh: Mesh, reading: &Reading) -> Self {
        Self::of_assembly(name, mesh.into(), reading)
    }

    /// Several cages that are already in memory, under a name.
    pub fn of_assembly(name: &Path, assembly: Assembly, reading: &Reading) -> Self {
        Self {
            path: name.to_owned(),
            others: access::texture_files(&assembly),
            outside: Vec::new(),
            allowed: Vec::new(),
            held: cost::held(&assembly),
            assembly,
            libraries: Vec::new(),
            journal: Journal::default(),
            reading: *reading,
            stamp: None,
            merged: Box::default(),
        }
    }

    /// The same file with other cages.
    #[doc(hidden)]
    pub fn with_assembly(&self, assembly: Assembly) -> Self {
        let (path, libraries, others) = (self.path.clone(), self.libraries.clone(), self.others.clone());
        Self {
            path,
            held: cost::held(&assembly),
            assembly,
            libraries,
            others,
            outside: self.outside.clone(),
            allowed: self.allowed.clone(),
            journal: self.journal.clone(),
            merged: Box::default(),
            ..*self
        }
    }

    /// The same file with other cages, and nothing to tell of them. `max_memory` replaces its own limit.
    #[doc(hidden)]
    pub fn derived(&self, assembly: Assembly, max_memory: Option<u64>) -> Self {
        let reading = Reading { max_memory: max_memory.or(self.reading.max_memory), ..self.reading };
        Self { reading, journal: Journal::default(), ..self.with_assembly(assembly) }
    }

    /// The same file, with one mesh that stands for all its instances.
    #[doc(hidden)]
    pub fn of_one(&self, mesh: Mesh) -> Self {
        let mut one = Assembly::from(mesh);
        (one.up, one.meters_per_unit) = (self.assembly.up, self.assembly.meters_per_unit);
        one.prototypes[0].is_polygonal = self.assembly.prototypes.iter().all(|own| own.is_polygonal);
        one.prototypes[0].level = self.level();
        self.derived(one, None)
    }

    /// With its [`Reading`] applied to cages that came from memory.
    #[doc(hidden)]
    pub fn mended(mut self) -> Result<Self, Problem> {
        self.journal.notes.extend(mend(&mut self.assembly, &self.reading)?);
        Ok(Self { merged: Box::default(), ..self })
    }

    /// The memory that it takes.
    #[doc(hidden)]
    pub fn bytes(&self) -> u64 {
        self.held
    }

    /// What is left for a job on it.
    #[doc(hidden)]
    pub fn budget(&self) -> Budget {
        Budget::new(self.reading.max_memory).beside(self.held)
    }

    /// The sums over all its instances, if there is the memory to find them.
    pub fn report(&self) -> Result<Report, Problem> {
        let report = || {
            Ok(self
                .budget()
                .check("describing it", cost::describing(&self.assembly))
                .map(|()| Report::of_assembly(&self.assembly))??)
        };
        report().map_err(|problem: Problem| problem.in_file(&self.path))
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

    /// Its cages, each with its places.
    pub fn assembly(&self) -> &Assembly {
        &self.assembly
    }

    /// All its cages as one, in the world's space. That is empty if they are too many for 32-bit indices.
    pub fn mesh(&self) -> &Mesh {
        let empty = |_| Topology::new(0, Vec::new(), &[]).and_then(|nothing| Mesh::new(Vec::new(), nothing));
        self.merged.get_or_init(|| self.assembly.merged().or_else(empty).expect("an empty mesh is valid"))
    }

    /// The level that the file shows its cages at, or the highest of those.
    pub fn level(&self) -> u32 {
        self.assembly
            .prototypes
            .iter()
            .map(|prototype| prototype.level)
            .max()
            .unwrap_or(0)
            .min(planish_subdiv::MAX_LEVEL)
    }

    /// What reading it had to tell.
    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// Its own file, and those of its layers, materials and textures.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.stamp
            .map(|_| &self.path)
            .into_iter()
            .chain(&self.libraries)
            .chain(&self.others)
            .map(PathBuf::as_path)
    }

    /// A warning if a cage has cuts whose two lips lie on each other, as exporters leave at UV seams.
    pub fn split_vertices(&self) -> Option<Problem> {
        advice::split_vertices(&self.assembly).map(|problem| problem.in_file(&self.path))
    }

    /// The distance to weld by, if its cages are open only because positions differ by rounding.
    pub fn closing_distance(&self) -> Option<f32> {
        advice::closing_distance(&self.assembly)
    }
}

/// Does to each cage what `reading` asks, and says what came of that.
fn mend(assembly: &mut Assembly, reading: &Reading) -> Result<Vec<String>, Problem> {
    if reading.weld.is_some() || reading.quads {
        Budget::new(reading.max_memory)
            .beside(cost::held(assembly))
            .check("joining its parts", cost::mending(assembly, reading))?;
    }
    let mut change = |count: fn(&Mesh) -> usize,
                      change: &dyn Fn(&Prototype) -> Result<Mesh, planish_mesh::Error>| {
        let before = assembly.total(|mesh| count(mesh) as u64);
        assembly
            .prototypes
            .iter_mut()
            .try_for_each(|prototype| change(prototype).map(|mesh| prototype.mesh = mesh))?;
        Ok::<_, Problem>([before, assembly.total(|mesh| count(mesh) as u64)])
    };
    let mut notes = Vec::new();
    if reading.without_uvs {
        change(|_| 0, &|prototype| prototype.mesh.clone().with_uvs(None))?;
    }
    if let Some(distance) = reading.weld {
        let weld = |own: &Prototype| {
            Ok(planish_mesh::weld(&own.mesh, (f64::from(distance) / own.stretch()) as f32)?.mesh)
        };
        let [before, after] = change(|mesh| mesh.positions().len(), &weld)?.map(grouped);
        notes.push(format!("welded {before} vertices into {after}"));
    }
    if reading.quads {
        let triangles = |mesh: &Mesh| mesh.topology().faces().filter(|face| face.len() == 3).count();
        let [before, after] = change(triangles, &|prototype| planish_mesh::join_quads(&prototype.mesh))?;
        notes.push(format!("joined {} of {} triangles into quads", grouped(before - after), grouped(before)));
    }
    Ok(notes)
}
