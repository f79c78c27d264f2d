//! The options of a picture, as plain data. [`planish::options`] says how front ends fill them in.

mod saving;
mod values;
mod viewing;

pub use self::saving::{PictureFormat, Saving};
pub use self::values::{Aim, Color, Resolution, camera_flags};
pub use self::viewing::Viewing;
