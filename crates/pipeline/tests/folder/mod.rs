//! A folder to convert files in.

#![allow(dead_code, reason = "each test file uses some of it")]

use std::path::PathBuf;

use planish_pipeline::{Format, Journal, Model, Output, Subdivision};

pub struct Folder(pub tempfile::TempDir);

pub fn level(level: u32) -> Subdivision {
    let mut subdivision = Subdivision::default();
    subdivision.level = level;
    subdivision
}

pub fn read(path: &std::path::Path) -> Model {
    Model::read(path, &Default::default()).unwrap()
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn model(&self, name: &str, bytes: impl AsRef<[u8]>) -> Model {
        std::fs::write(self.path(name), bytes).unwrap();
        read(&self.path(name))
    }

    pub fn output(&self, model: &Model, name: &str) -> Output {
        Output::new(self.path(name), Format::of(name.as_ref()).unwrap()).turning(model.assembly(), None, None)
    }

    /// Saves a model, and reads that back.
    pub fn save_as(&self, model: &Model, output: &Output, subdivision: &Subdivision) -> (Model, Journal) {
        let mut journal = Journal::default();
        let made = model.assembly_for(output, subdivision, &Default::default(), &mut journal).unwrap();
        model.save_assembly(&made, output, &mut journal, |_| ()).unwrap().commit().unwrap();
        (read(&output.path), journal)
    }

    pub fn save(&self, model: &Model, name: &str, own_level: u32) -> (Model, Journal) {
        self.save_as(model, &self.output(model, name), &level(own_level))
    }
}
