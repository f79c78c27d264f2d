//! The one way to the files that a model is read from.
//!
//! WebAssembly has no file system. There the same functions look at files in memory, so every reader finds its
//! materials, layers and textures in the same way everywhere.

#[cfg(target_family = "wasm")]
mod memory;
#[cfg(not(target_family = "wasm"))]
mod system;

#[cfg(target_family = "wasm")]
pub use memory::{File, Files, exists, is_file, mount, names_in, open, real_path, size, store};
#[cfg(not(target_family = "wasm"))]
pub use system::{File, exists, is_file, names_in, open, real_path, size};

/// All of a file's bytes.
pub fn read(path: &std::path::Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut open(path)?, &mut bytes)?;
    Ok(bytes)
}
