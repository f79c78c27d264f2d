//! A folder to convert files in.

#![allow(dead_code, reason = "each test file uses some of it")]

use std::path::PathBuf;

use planish::{Fineness, Journal, Model, Options};

pub struct Folder(pub tempfile::TempDir);

pub fn level(level: u32) -> Options {
    Fineness::Level(level).into()
}

pub fn read(path: &std::path::Path) -> Model {
    planish::read(path, &Default::default()).unwrap()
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

    /// Saves a model, and reads that back.
    pub fn save_as(&self, model: &Model, name: &str, options: &Options) -> (Model, Journal) {
        let journal = planish::write(model, self.path(name), options).unwrap();
        (read(&self.path(name)), journal)
    }

    pub fn save(&self, model: &Model, name: &str, own_level: u32) -> (Model, Journal) {
        self.save_as(model, name, &level(own_level))
    }
}
