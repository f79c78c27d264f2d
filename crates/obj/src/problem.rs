//! Gathers what is wrong with a file into one warning for each kind.

use std::path::Path;

use planish_mesh::{Code, Problem, printable};

const LINES_KEPT: usize = 5;
/// A file of noise could otherwise have as many kinds of warning as it has lines.
const KINDS_KEPT: usize = 40;

/// The start of some text from a file, in quotes.
pub(crate) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(120).collect();
    format!("\"{}{}\"", printable(&start), if start.len() < text.len() { "..." } else { "" })
}

/// A problem, and the first few lines that have it.
#[derive(Debug)]
struct Warning {
    problem: Problem,
    lines: Vec<usize>,
}

impl Warning {
    fn is_like(&self, other: &Self) -> bool {
        let [a, b] = [&self.problem, &other.problem];
        a.code == b.code && a.file == b.file && a.message == b.message
    }

    /// Its message lists the lines, if there are several.
    fn into_problem(self) -> Problem {
        let Self { mut problem, lines } = self;
        problem.line = lines.first().copied();
        let mut listed: Vec<String> = lines.iter().map(usize::to_string).collect();
        let last = match problem.count.saturating_sub(listed.len()) {
            0 => listed.pop().unwrap_or_default(),
            more => format!("{more} more"),
        };
        if !listed.is_empty() {
            problem.message += &format!(" (lines {} and {last})", listed.join(", "));
        }
        problem
    }
}

/// One warning for each kind of problem.
#[derive(Debug, Default)]
pub(crate) struct Warnings(Vec<Warning>);

impl Warnings {
    pub(crate) fn add(&mut self, code: Code, line: usize, message: impl std::fmt::Display) {
        self.merge(Warning { problem: Problem::new(code, message), lines: vec![line] });
    }

    pub(crate) fn has(&self, code: Code) -> bool {
        self.0.iter().any(|warning| warning.problem.code == code)
    }

    /// Takes those of a piece of the same file, which starts after so many lines.
    pub(crate) fn take_from_piece(&mut self, piece: &mut Self, lines_before: usize) {
        for mut warning in piece.0.drain(..) {
            for line in &mut warning.lines {
                *line += lines_before;
            }
            self.merge(warning);
        }
    }

    /// Takes those of another file.
    pub(crate) fn take_from_file(&mut self, other: Self, path: &Path) {
        for warning in other.0 {
            self.merge(Warning { problem: warning.problem.in_file(path), ..warning });
        }
    }

    pub(crate) fn into_problems(self) -> Vec<Problem> {
        self.0.into_iter().map(Warning::into_problem).collect()
    }

    fn merge(&mut self, mut new: Warning) {
        let kinds = self.0.iter().filter(|old| old.problem.code == new.problem.code).count();
        if kinds >= KINDS_KEPT && !self.0.iter().any(|old| old.is_like(&new)) {
            new.problem.message = "there are more problems of this kind".to_owned();
            new.problem.file = None;
        }
        let Some(old) = self.0.iter_mut().find(|old| old.is_like(&new)) else { return self.0.push(new) };
        old.problem.count += new.problem.count;
        old.lines.extend(new.lines);
        old.lines.truncate(LINES_KEPT);
    }
}
