//! The lines, words and numbers that OBJ and MTL have in common.

use std::borrow::Cow;
use std::str::FromStr;

use planish_mesh::Code;

use crate::problem::{Warnings, quoted};

/// UTF-8, or what a byte order mark says.
pub(crate) fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    match encoding_rs::UTF_8.decode(bytes) {
        (_, encoding, true) if encoding == encoding_rs::UTF_8 => planish_mesh::decoded(bytes).into(),
        (text, ..) => text,
    }
}

/// Whether it starts with more control characters than any text has.
pub(crate) fn is_binary(text: &str) -> bool {
    let start = text[..text.floor_char_boundary(1024)].trim_end_matches('\0');
    start.chars().filter(|c| c.is_control() && !c.is_whitespace()).count() > 4 + start.len() / 16
}

/// Besides white space: the NUL that ZBrush writes, DOS's end-of-file mark, and the byte order mark that
/// joining two files leaves inside the result.
pub(crate) fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{feff}')
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(is_blank).filter(|word| !word.is_empty())
}

/// The first word and the rest, both trimmed.
pub(crate) fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_matches(is_blank);
    let (word, rest) = text.split_once(is_blank).unwrap_or((text, ""));
    (word, rest.trim_start_matches(is_blank))
}

/// Cuts off a comment after numbers.
pub(crate) fn before_comment(text: &str) -> &str {
    // The `#` of `1.#INF` starts no comment.
    let comment = text.match_indices('#').find(|&(at, _)| !text[..at].ends_with('.'));
    &text[..comment.map_or(text.len(), |(at, _)| at)]
}

/// Cuts off a comment after a name. Only a lone `#` starts one, because 3ds Max writes `Material #25`.
pub(crate) fn before_lone_hash(text: &str) -> &str {
    let is_lone = |at: usize| {
        text[..at].chars().next_back().is_none_or(is_blank) && text[at + 1..].starts_with(is_blank)
    };
    text[..text.match_indices('#').map(|(at, _)| at).find(|&at| is_lone(at)).unwrap_or(text.len())]
        .trim_matches(is_blank)
}

/// A name, with one space between its words.
pub(crate) fn name(text: &str) -> String {
    words(before_lone_hash(text)).collect::<Vec<_>>().join(" ")
}

/// The first line, and what follows its LF, CRLF or CR.
pub(crate) fn split_line(text: &str) -> (&str, &str) {
    let Some(end) = memchr::memchr2(b'\n', b'\r', text.as_bytes()) else { return (text, "") };
    // Writing CRLF to a file opened as text on Windows makes CR CR LF.
    let length = ["\r\r\n", "\r\n"]
        .iter()
        .find(|ending| text[end..].starts_with(**ending))
        .map_or(1, |ending| ending.len());
    (&text[..end], &text[end + length..])
}

/// A line without its last backslash, if that continues it.
pub(crate) fn continued(line: &str) -> Option<&str> {
    line.trim_end_matches(is_blank)
        .strip_suffix('\\')
        .filter(|line| !line.trim_start_matches(is_blank).starts_with('#'))
}

/// Takes one statement from the front of `text`, with its continued lines joined, and counts those lines.
pub(crate) fn take_statement<'a>(text: &mut &'a str, lines: &mut usize) -> Cow<'a, str> {
    let mut joined = String::new();
    loop {
        let line;
        (line, *text) = split_line(text);
        *lines += 1;
        match continued(line) {
            Some(start) => joined.extend([start, " "]),
            None if joined.is_empty() => return line.into(),
            None => return (joined + line).into(),
        }
    }
}

/// A number as any program prints it, or `None`.
pub(crate) fn number<T: FromStr>(word: &str) -> Option<T> {
    word.parse().ok().or_else(|| {
        // Microsoft's `1.#INF`, `-1.#IND00` and `-nan(ind)`.
        let word = word.to_ascii_lowercase();
        let unsigned = word.trim_start_matches(['+', '-']);
        let is_nan = ["1.#ind", "1.#qnan", "1.#snan", "nan("].iter().any(|start| unsigned.starts_with(start));
        let spelling = if unsigned.starts_with("1.#inf") { "inf" } else { is_nan.then_some("nan")? };
        format!("{}{spelling}", &word[..word.len() - unsigned.len()]).parse().ok()
    })
}

/// The numbers of a statement, which may have decimal commas or commas between them.
pub(crate) fn numbers<T: FromStr>(
    text: &str,
    line: usize,
    warnings: &mut Warnings,
) -> Result<Vec<T>, String> {
    let text = before_comment(text);
    let is_list = text.contains('.') && words(text).nth(1).is_none()
        || words(text).all(|word| word.matches(',').count() > 1);
    let text = if is_list { text.replace(',', " ") } else { text.to_owned() };
    let words = words(&text).map(|word| word.trim_end_matches(',')).filter(|word| !word.is_empty());
    let values = words.clone().map(|word| {
        number(&word.replace(',', ".")).ok_or_else(|| format!("{} is not a number", quoted(word)))
    });
    let values = values.collect::<Result<_, _>>()?;
    if words.clone().any(|word| word.contains(',')) {
        warnings.add(
            Code::DecimalComma,
            line,
            "numbers have decimal commas, which were read as decimal points",
        );
    }
    Ok(values)
}
