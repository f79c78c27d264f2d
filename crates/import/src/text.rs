//! The lines and numbers of STL and PLY as text.

use planish_mesh::{Code, Problem};

use crate::context::{Context, malformed};

/// The lines of a text, whatever their ends, counted from `first`.
pub(crate) fn lines(text: &str, first: usize) -> impl Iterator<Item = (usize, &str)> {
    (first..).zip(text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r')))
}

pub(crate) fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{feff}'))
        .filter(|word| !word.is_empty())
}

pub(crate) fn at_line(line: usize, message: impl std::fmt::Display) -> Problem {
    let mut problem = malformed(message);
    problem.line = Some(line);
    problem
}

pub(crate) fn number(word: &str, line: usize, context: &mut Context) -> Result<f64, Problem> {
    fast_float2::parse(word).or_else(|_| {
        let shown = &word[..word.floor_char_boundary(40)];
        let number = fast_float2::parse(word.replace(',', ".")).ok().filter(|_| !word.ends_with(','));
        context.warn(Code::DecimalComma, "its numbers have decimal commas");
        number.ok_or_else(|| at_line(line, format!("{shown:?} is not a number")))
    })
}
