//! Makes a layer of text fit for `openusd`'s parser.
//!
//! That parser refuses some things that Pixar's takes, so those are spelled another way, on the same lines. It would
//! loop for ever or overflow the stack on others, so those are refused.

use std::borrow::Cow;
use std::ops::Range;

use logos::Logos;
use openusd::usda::token::Token;
use planish_mesh::Problem;

use crate::context::{MAX_DEPTH, malformed, too_deep};

/// Whether a path closes a brace that it has not opened. `openusd` takes such a path for its own parent.
pub(super) fn is_endless(path: &str) -> bool {
    path.contains('}') && path.split_inclusive('}').any(|piece| piece.ends_with('}') && !piece.contains('{'))
}

/// Refuses the name of a prim or a property that would make a path endless.
pub(super) fn check_name(name: &str) -> Result<(), Problem> {
    if name.contains('}') {
        return Err(malformed("this USD file cannot be read: a name in it has a stray brace"));
    }
    Ok(())
}

/// A property's name as it is once its layer has been [`mended`]. The parser takes only ASCII.
pub(super) fn ascii_name(name: &str) -> String {
    name.chars()
        .map(|c| if c.is_ascii() { c.to_string() } else { format!("_u{:x}_", u32::from(c)) })
        .collect()
}

/// What to write in place of a token, or of something that starts like none, and how much of the text that takes.
#[allow(clippy::wildcard_enum_match_arm, reason = "the others are parsed as they are")]
fn respelled(text: &str, span: Range<usize>, token: Option<&Token>) -> Option<(usize, Cow<'static, str>)> {
    let before = &text[..span.start];
    let rest = &text[span.start..];
    let after = &text[span.end..];
    let is_digit = |c: char| c.is_ascii_digit();
    let Some(token) = token else {
        if rest.starts_with("//") {
            return Some((rest.find('\n').unwrap_or(rest.len()), "".into()));
        }
        let letter = rest.chars().next().filter(|c| !c.is_ascii() && !c.is_whitespace())?;
        return Some((letter.len_utf8(), ascii_name(&letter.to_string()).into()));
    };
    let new = match *token {
        // Later versions only add to the first.
        Token::Magic(version) if version.starts_with("1.") && version != "1.0" => "#usda 1.0".into(),
        Token::Identifier("pathExpression") => "string".into(),
        Token::Add | Token::Append | Token::Prepend if after.trim_start().starts_with("inactiveIds") => {
            "".into()
        }
        Token::PathRef(path) if !path.is_ascii() => {
            let (prim, property) = path.rsplit_once('.').filter(|(_, property)| !property.contains('/'))?;
            format!("<{prim}.{}>", ascii_name(property)).into()
        }
        // A number may start or end with its point.
        Token::Punctuation('.') if after.starts_with(is_digit) => "0.".into(),
        Token::Punctuation('.')
            if before.ends_with(is_digit) && after.starts_with([',', ')', ']', ' ', '\n']) =>
        {
            ".0".into()
        }
        _ => return None,
    };
    Some((span.len(), new))
}

/// A layer of text as the parser can take it. Faults that can do no harm are left for it to find.
pub(super) fn mended(text: &str) -> Result<String, Problem> {
    let mut lexer = Token::lexer(text);
    let mut mended = String::with_capacity(text.len());
    let mut copied = 0;
    let mut depth = 0usize;
    let mut names_default_prim = false;
    while let Some(token) = lexer.next() {
        let span = lexer.span();
        if let Some((length, new)) = respelled(text, span.clone(), token.as_ref().ok()) {
            mended.extend([&text[copied..span.start], &new]);
            copied = span.end.max(span.start + length);
            lexer.bump(copied - span.end);
        } else if token.is_err() {
            break;
        }
        let Ok(token) = token else { continue };
        #[allow(clippy::wildcard_enum_match_arm, reason = "the others can do no harm")]
        match token {
            Token::PathRef(path) if is_endless(path) => {
                return Err(malformed(
                    "this USD file cannot be read: a path in it is not closed, or has a stray brace",
                ));
            }
            Token::String(name) if names_default_prim => check_name(name)?,
            Token::Punctuation('{' | '(' | '[') if depth == 4 * MAX_DEPTH => return Err(too_deep()),
            Token::Punctuation('{' | '(' | '[') => depth += 1,
            Token::Punctuation('}' | ')' | ']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        if token != Token::Punctuation('=') {
            names_default_prim = token == Token::Identifier("defaultPrim");
        }
    }
    Ok(mended + &text[copied..])
}

/// Where the parser stops in a mended layer, if it does, and what to do about that.
pub(super) fn fault(text: &str) -> Option<Problem> {
    /// How many characters of the line are shown on each side of the place.
    const SHOWN: usize = 40;
    let mut parser = openusd::usda::parser::Parser::new(text);
    parser.parse().err()?;
    let count =
        |mark: char| Token::lexer(text).filter(|token| *token == Ok(Token::Punctuation(mark))).count();
    let is_unfinished = count('{') > count('}') || count('(') > count(')');
    let place = parser.last_error_highlight();
    let is_at_end = place.as_ref().is_none_or(|place| place.line >= text.trim_end().lines().count());
    let mut problem = match &place {
        _ if is_unfinished && is_at_end => malformed("this USD file is cut off"),
        None => malformed("this is not USD text: it does not start with #usda"),
        Some(place) => {
            let words = place.line_text.chars().skip(place.column.saturating_sub(SHOWN)).take(2 * SHOWN);
            malformed(format!(
                "our parser of USD text stops at `{}`; if other programs open the file, save it as .usdc, which works",
                String::from_iter(words).trim()
            ))
        }
    };
    problem.line = place.map(|place| place.line);
    Some(problem)
}
