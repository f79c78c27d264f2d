//! The WGSL of Planish's renderer and GPU subdivider. Each constant is one whole module.
//!
//! ```
//! assert!(planish_shaders::SURFACE.contains("@fragment"));
//! ```
//!
//! Their bindings and entry points belong to `planish-render` and `planish-subdiv-gpu`, and change with them.

#[cfg(feature = "layout")]
pub mod layout;

/// Joins files into one module, since WGSL has no imports.
macro_rules! module {
    ($($file:literal),+) => { concat!($(include_str!($file), "\n"),+) };
}

/// Shaded triangles.
pub const SURFACE: &str =
    module!("draw/frame.wgsl", "draw/light.wgsl", "draw/maps.wgsl", "draw/surface.wgsl", "draw/layers.wgsl");
/// A mesh's edges, and free segments.
pub const LINES: &str = module!("draw/frame.wgsl", "draw/light.wgsl", "draw/lines.wgsl");

/// Antialiasing after the fact.
pub const SMOOTH: &str = module!("draw/frame.wgsl", "draw/smooth.wgsl");
/// Ambient occlusion, and the shadow on the ground.
pub const SKY: &str = module!("draw/frame.wgsl", "draw/sky.wgsl");
/// Catmull-Clark as compute passes.
pub const SUBDIVIDE: &str = module!(
    "subdivide/net.wgsl",
    "subdivide/skeleton.wgsl",
    "subdivide/tile.wgsl",
    "subdivide/finish.wgsl",
    "subdivide/indices.wgsl"
);
