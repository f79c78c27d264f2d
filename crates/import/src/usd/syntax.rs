//! What `openusd` must never be given, because it would loop for ever or overflow the stack.

use logos::Logos;
use openusd::usda::token::Token;
use planish_mesh::Problem;

use crate::context::{MAX_DEPTH, malformed, too_deep};

/// Whether a path closes a brace that it has not opened. `openusd` takes such a path for its own parent.
pub(super) fn is_endless(path: &str) -> bool {
    path.split_inclusive('}').any(|piece| piece.ends_with('}') && !piece.contains('{'))
}

/// Refuses the name of a prim or a property that would make a path endless.
pub(super) fn check_name(name: &str) -> Result<(), Problem> {
    match name.contains('}') {
        true => Err(malformed("this USD file is damaged: a name in it has a stray brace")),
        false => Ok(()),
    }
}

/// Checks the paths and the nesting of a layer of text. Other faults are left to the parser.
pub(super) fn check_text(text: &str) -> Result<(), Problem> {
    let (mut depth, mut names_default_prim) = (0usize, false);
    for token in Token::lexer(text).map_while(Result::ok) {
        #[allow(clippy::wildcard_enum_match_arm, reason = "the others can do no harm")]
        match token {
            Token::PathRef(path) if is_endless(path) => {
                return Err(malformed(
                    "this USD file is damaged: a path in it is not closed, or has a stray brace",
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
    Ok(())
}
