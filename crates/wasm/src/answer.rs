//! What a call gives.

use std::fmt::Display;

use bytemuck::Pod;
use planish::{Journal, Problem};

/// Bytes that lie within something, which is kept until they have been copied.
struct Within<T>(T, fn(&T) -> &[u8]);

impl<T> AsRef<[u8]> for Within<T> {
    fn as_ref(&self) -> &[u8] {
        self.1(&self.0)
    }
}

/// Names and arrays, in turn.
#[derive(Default)]
pub struct Answer(Vec<Box<dyn AsRef<[u8]>>>);

impl Answer {
    pub fn failure(problem: &Problem) -> Self {
        let mut answer = Self::default();
        answer.text("errorCode", problem.code.name());
        answer.text("error", problem);
        answer
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn bytes(&self, number: usize) -> &[u8] {
        (*self.0[number]).as_ref()
    }

    pub fn add(&mut self, name: &'static str, bytes: impl AsRef<[u8]> + 'static) {
        self.0.push(Box::new(name));
        self.0.push(Box::new(bytes));
    }

    pub fn text(&mut self, name: &'static str, text: impl Display) {
        self.add(name, text.to_string());
    }

    pub fn numbers<T: Pod>(&mut self, name: &'static str, numbers: Vec<T>) {
        self.add(name, Within(numbers, |numbers| bytemuck::cast_slice(numbers)));
    }

    /// Adds a part of something with no copy.
    pub fn within<T: 'static>(&mut self, name: &'static str, owner: T, part: fn(&T) -> &[u8]) {
        self.add(name, Within(owner, part));
    }

    pub fn journal(&mut self, journal: &Journal) {
        for warning in &journal.warnings {
            self.text("warningCode", warning.code.name());
            self.text("warning", warning);
        }
        for note in &journal.notes {
            self.text("note", note);
        }
    }
}
