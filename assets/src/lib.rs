//! The cages of Planish's built-in scene, as OBJ text. They overlap on screen from the default view.
//!
//! ```
//! assert_eq!(planish_assets::CUBE.lines().filter(|line| line.starts_with("f ")).count(), 6);
//! ```

/// A cube of six quads.
pub const CUBE: &str = include_str!("../cages/cube.obj");
/// A star of sixty triangles.
pub const STAR: &str = include_str!("../cages/star.obj");
/// A jug with a handle, two ten-sided faces, creases and UVs.
pub const JUG: &str = include_str!("../cages/jug.obj");
