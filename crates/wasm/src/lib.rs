//! The front door as a WebAssembly module. `web/src/module.ts` is the other half.
//!
//! A call takes a list of named arrays of bytes, and gives another. Names, options and messages are arrays of UTF-8. That
//! needs no generated glue, so one script serves all the modules, and can start one afresh after a trap.

#![cfg(target_family = "wasm")]

mod answer;
mod arrays;
mod c_library;
mod exports;
#[cfg(feature = "obj")]
mod files;
mod geometry;
mod kept;
mod mesh;
mod plan;
mod request;
