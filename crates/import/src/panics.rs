//! Runs a reader where a panic becomes an error.
//!
//! Other people's parsers panic on some damaged files, and that is their way to refuse one. A panic in our own code is
//! a fault of ours, and must not pass for the file's. Only a panic hook is told where a panic came from, so one is added.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

use planish_mesh::{Choice, Code, Problem};

use crate::Format;
use crate::context::malformed;

/// Parsers recurse. Only as much of this as they reach is ever touched.
const STACK_BYTES: usize = 8 << 20;
/// That of USD goes deeper, and takes far more at each step.
const USD_STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Elsewhere,
    Reading,
    ParserPanicked,
}

thread_local! {
    static STATE: Cell<State> = const { Cell::new(State::Elsewhere) };
}

/// Whether a source file is in one of the Planish crates, which all lie side by side.
fn is_ours(file: &str) -> bool {
    let crates = std::path::Path::new(file!()).ancestors().nth(3);
    crates.is_some_and(|crates| std::path::Path::new(file).starts_with(crates))
}

/// A parser's panic is noted, and kept off standard error. Any other goes to the hook that was there before.
fn add_hook() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if STATE.get() == State::Reading && panic.location().is_some_and(|place| !is_ours(place.file())) {
            STATE.set(State::ParserPanicked);
        } else {
            report(panic);
        }
    }));
}

/// Runs a reader on a thread of its own, which has a stack that is deep enough.
pub(crate) fn guarded<T: Send>(
    format: Format,
    read: impl FnOnce() -> Result<T, Problem> + Send,
) -> Result<T, Problem> {
    static HOOK: Once = Once::new();
    HOOK.call_once(add_hook);
    let name = format.name();
    let fault = || {
        Problem::new(Code::Internal, format!("a fault in Planish stopped it from reading this {name} file"))
    };
    let work = || {
        STATE.set(State::Reading);
        catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| match STATE.get() {
            State::ParserPanicked => Err(malformed(format!(
                "this {name} file cannot be read: it is cut off, or has something that our parser does not know"
            ))),
            State::Reading | State::Elsewhere => Err(fault()),
        })
    };
    // There are no threads there, and the linker sets the size of the stack.
    if cfg!(target_family = "wasm") {
        return work();
    }
    let stack = if format == Format::Usd { USD_STACK_BYTES } else { STACK_BYTES };
    std::thread::scope(|scope| {
        match std::thread::Builder::new().stack_size(stack).spawn_scoped(scope, work) {
            Ok(thread) => thread.join().unwrap_or_else(|_| Err(fault())),
            Err(error) => Err(Problem::new(Code::TooLarge, format!("cannot start reading it: {error}"))),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_blamed_on_whoever_raised_it() {
        let ours = guarded::<()>(Format::Ply, || panic!("a planted fault"));
        assert_eq!(ours.unwrap_err().code, Code::Internal);
        let theirs =
            guarded(Format::Ply, || Ok(glam::DAffine3::IDENTITY.matrix3.to_cols_array().repeat(usize::MAX)));
        assert_eq!(theirs.unwrap_err().code, Code::Malformed);
    }
}
