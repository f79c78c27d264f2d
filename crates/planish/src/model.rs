use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use planish_mesh::{Asset, Mesh, Problem, Report, printable};

use crate::access::{self, Outside};
use crate::budget::Budget;
use crate::journal::Journal;
use crate::options::Reading;
use crate::stamp::Stamp;
use crate::unjoined::Unjoined;

/// Some cages, and where they came from.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) path: PathBuf,
    pub(crate) asset: Asset,
    /// The MTL files of an OBJ.
    pub(crate) libraries: Vec<PathBuf>,
    /// Its layers, buffers and textures.
    pub(crate) others: Vec<PathBuf>,
    /// Those of its files that no output may take in.
    pub(crate) outside: Vec<Outside>,
    pub(crate) journal: Journal,
    pub(crate) reading: Reading,
    pub(crate) stamp: Stamp,
    pub(crate) unjoined: Unjoined,
    bytes: u64,
    merged: Box<OnceLock<Mesh>>,
}

impl Model {
    /// Cages that are already in memory, under a name for messages. [`mend`](crate::mend) welds them, if that is wanted.
    pub fn new(name: impl Into<PathBuf>, asset: impl Into<Asset>, reading: &Reading) -> Self {
        let asset = asset.into();
        Self {
            path: name.into(),
            libraries: Vec::new(),
            others: access::texture_files(&asset),
            outside: Vec::new(),
            journal: Journal::default(),
            reading: reading.clone(),
            stamp: None,
            unjoined: Unjoined::default(),
            bytes: asset.bytes(),
            merged: Box::default(),
            asset,
        }
    }

    /// The same file with other cages.
    pub fn with_asset(&self, asset: Asset) -> Self {
        Self {
            path: self.path.clone(),
            libraries: self.libraries.clone(),
            others: self.others.clone(),
            outside: self.outside.clone(),
            journal: self.journal.clone(),
            reading: self.reading.clone(),
            stamp: self.stamp,
            unjoined: self.unjoined.clone(),
            bytes: asset.bytes(),
            merged: Box::default(),
            asset,
        }
    }

    /// The same file, with one mesh that stands for all its instances.
    pub fn with_one_mesh(&self, mesh: Mesh) -> Self {
        let mut one = Asset::from(mesh);
        one.up = self.asset.up;
        one.meters_per_unit = self.asset.meters_per_unit;
        one.prototypes[0].is_polygonal = self.asset.prototypes.iter().all(|cage| cage.is_polygonal);
        one.prototypes[0].is_finished = self.asset.prototypes.iter().all(|cage| cage.is_finished);
        one.prototypes[0].level = self.level();
        self.with_asset(one)
    }

    /// The same, with none of its meshes taken for a finished model. It is for jobs that go by the file's own faces.
    pub fn by_own_faces(&self) -> Self {
        let mut asset = self.asset.clone();
        for cage in asset.prototypes.iter_mut().chain(&mut asset.hidden) {
            cage.is_finished = false;
        }
        self.with_asset(asset)
    }

    /// The same with other files that no output may take in.
    pub fn with_outside(self, outside: Vec<Outside>) -> Self {
        Self { outside, ..self }
    }

    /// The files that it names and that no output may take in.
    pub fn outside(&self) -> &[Outside] {
        &self.outside
    }

    /// Where it came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The last part of its path, safe to print.
    pub fn name(&self) -> String {
        printable(&self.path.file_name().unwrap_or_default().to_string_lossy())
    }

    /// How it was read.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// Its file as that was just before it was read.
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    /// What making it had to tell.
    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// Its own file, and those of its layers, materials and textures.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let file = self.stamp.map(|_| &self.path);
        file.into_iter().chain(&self.libraries).chain(&self.others).map(PathBuf::as_path)
    }

    /// Those of its textures that are files, which an OBJ or a USD layer may name.
    pub fn texture_files(&self) -> Vec<PathBuf> {
        access::texture_files(&self.asset)
    }

    /// Its MTL files, which an OBJ names if it has none of its own.
    pub fn libraries(&self) -> &[PathBuf] {
        &self.libraries
    }

    /// Its cages, each with its places.
    pub fn asset(&self) -> &Asset {
        &self.asset
    }

    /// All its instances as one mesh, in the world's space.
    pub fn mesh(&self) -> Result<&Mesh, Problem> {
        if let Some(mesh) = self.merged.get() {
            return Ok(mesh);
        }
        let mesh = self.merge(&self.asset)?;
        Ok(self.merged.get_or_init(|| mesh))
    }

    /// All the instances of something made from it as one mesh, if that fits in memory.
    pub(crate) fn merge(&self, asset: &Asset) -> Result<Mesh, Problem> {
        let fits = self.budget().check("making one mesh of its instances", asset.merging_bytes());
        fits.and_then(|()| Ok(asset.merged()?)).map_err(|problem| problem.in_file(&self.path))
    }

    /// The highest level that the file shows a cage at.
    pub fn level(&self) -> u32 {
        let levels = self.asset.prototypes.iter().map(|cage| cage.level);
        levels.max().unwrap_or(0).min(planish_subdiv::MAX_LEVEL)
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// What is left for a job on it.
    pub fn budget(&self) -> Budget {
        Budget::new(self.reading.max_memory).beside(self.bytes)
    }

    /// The sums over all its instances, if there is the memory to find them and to list all its names.
    pub fn report(&self) -> Result<Report, Problem> {
        const LISTED_MATERIAL: u64 = 2000;
        const LISTED_INSTANCE: u64 = 300;
        let of_mesh = |mesh: &Mesh| {
            Report::peak_bytes(mesh)
                + 2 * mesh.label_bytes()
                + LISTED_MATERIAL * mesh.materials().len() as u64
        };
        let bytes = self.asset.each_once(of_mesh) + LISTED_INSTANCE * self.asset.total(|_| 1);
        let fits = self.budget().check("describing it", bytes);
        let report = fits.and_then(|()| Ok(Report::of_asset(&self.asset)?));
        report.map_err(|problem| problem.in_file(&self.path))
    }
}
