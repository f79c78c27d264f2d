//! The functions that the module exports.

#![allow(unsafe_code, reason = "an export needs a fixed name")]

use std::cell::RefCell;
use std::sync::Once;

use planish::options::values::misuse;
use planish::{Code, Problem};

use crate::answer::Answer;
use crate::request::{Bytes, Request};
use crate::{arrays, geometry, kept, mesh, plan};

thread_local! {
    static GIVEN: RefCell<Vec<Bytes>> = RefCell::default();
    static ANSWER: RefCell<Answer> = RefCell::default();
}

fn answer(request: &mut Request, answer: &mut Answer) -> Result<(), Problem> {
    match request.text("call")?.as_str() {
        "mesh" => mesh::new(request, answer),
        "subdivide" => mesh::subdivide(request, answer),
        "geometry" => geometry::smooth(request, answer),
        "plan" => plan::new(request, answer),
        "needs" => needs(request, answer),
        #[cfg(feature = "obj")]
        "read" => crate::files::read(request, answer),
        #[cfg(feature = "common")]
        "write" => crate::files::write(request, answer),
        #[cfg(feature = "common")]
        "cage" => crate::files::cage(request, answer),
        "array" => arrays::get(request, answer),
        other => Err(misuse(format!("this module has no call {other}"))),
    }
}

/// Names the smallest module for a file. Its bytes decide where they can, as they do when it is read.
fn needs(request: &mut Request, answer: &mut Answer) -> Result<(), Problem> {
    use planish_import::Format;
    let name = request.text("name")?;
    // Looking at the bytes takes tables of text encodings, which are too large for the core.
    let by_bytes = request
        .take("bytes")
        .filter(|_| cfg!(feature = "obj"))
        .and_then(|bytes| Format::of_bytes(bytes.as_ref()));
    let formats = [Format::of(name.as_ref()), by_bytes];
    let module = if formats.contains(&Some(Format::Usd)) || formats.contains(&Some(Format::Fbx)) {
        "all"
    } else if formats == [None; 2] {
        "obj"
    } else {
        "common"
    };
    answer.text("module", module);
    answer.text("endings", planish::ENDINGS.join(" "));
    Ok(())
}

/// Makes room for the next array of a call. Names and values come in turn. It gives null if there is no room.
#[unsafe(no_mangle)]
extern "C" fn give(length: usize) -> *mut u8 {
    GIVEN.with_borrow_mut(|given| match Bytes::zeroed(length) {
        Some(bytes) => given.push_mut(bytes).as_mut_ptr(),
        None => {
            given.clear();
            std::ptr::null_mut()
        }
    })
}

/// Does what the arrays that were given ask.
#[unsafe(no_mangle)]
extern "C" fn call() {
    static HOOK: Once = Once::new();
    // A panic traps, and the answer can still be read after that.
    HOOK.call_once(|| {
        std::panic::set_hook(Box::new(|panic| {
            ANSWER
                .set(Answer::failure(&Problem::new(Code::Internal, format!("a fault in Planish: {panic}"))));
        }));
    });
    let mut made = Answer::default();
    let result = answer(&mut Request::new(GIVEN.take()), &mut made);
    ANSWER.set(result.map_or_else(|problem| Answer::failure(&problem), |()| made));
}

/// How many arrays the answer has. Names and values come in turn.
#[unsafe(no_mangle)]
extern "C" fn answer_count() -> usize {
    ANSWER.with_borrow(Answer::count)
}

#[unsafe(no_mangle)]
extern "C" fn answer_start(number: usize) -> *const u8 {
    ANSWER.with_borrow(|answer| answer.bytes(number).as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn answer_length(number: usize) -> usize {
    ANSWER.with_borrow(|answer| answer.bytes(number).len())
}

#[unsafe(no_mangle)]
extern "C" fn forget_answer() {
    ANSWER.take();
}

/// Lets go of a model or a plan.
#[unsafe(no_mangle)]
extern "C" fn forget(id: u32) {
    kept::remove(id);
}

/// Where the cage's values go for [`apply`], if there are so many for each vertex. It gives null, and an answer, if the
/// result would not fit.
#[unsafe(no_mangle)]
extern "C" fn plan_input(id: u32, width: usize) -> *mut f32 {
    or_null(kept::with_plan(id, |plan| Ok(plan.input(width)?.as_mut_ptr())))
}

/// Refines those values, and gives where the result is.
#[unsafe(no_mangle)]
extern "C" fn apply(id: u32) -> *mut f32 {
    or_null(kept::with_plan(id, |plan| Ok(plan.apply()?.as_mut_ptr())))
}

fn or_null(result: Result<*mut f32, Problem>) -> *mut f32 {
    result.unwrap_or_else(|problem| {
        ANSWER.set(Answer::failure(&problem));
        std::ptr::null_mut()
    })
}
