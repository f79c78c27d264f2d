use std::path::Path;

use planish::options::values::{self, check_range, misuse};
use planish_mesh::{Choice, Problem};
use planish_render::Mode;
use serde::Deserialize;
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

use crate::document::settings::Settings;
use crate::scene::film::{Animation, Film, Subject};

/// What a picture is saved as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[allow(missing_docs, reason = "each is named for its extension")]
pub enum PictureFormat {
    Png,
    Svg,
    Gif,
}

/// How a picture is saved.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct Saving {
    /// The format, where the output's extension does not give it [default: png]
    #[cfg_attr(feature = "clap", arg(long, value_parser = values::choices::<PictureFormat>(), ignore_case = true))]
    #[serde(deserialize_with = "values::some_choice")]
    pub format: Option<PictureFormat>,
    /// One turn round the model in this many frames, as an animated PNG or GIF
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub turntable: Option<u32>,
    /// The model's clip in this many frames, as an animated PNG or GIF
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub frames: Option<u32>,
    /// Make the background transparent
    #[cfg_attr(feature = "clap", arg(long))]
    pub no_background: bool,
    /// Allow the picture to replace an input's texture
    #[cfg_attr(feature = "clap", arg(long))]
    pub force: bool,
}

impl Saving {
    /// Changes the settings as these options ask, and gives the format of a picture of them at `path`.
    pub fn apply(&self, path: &Path, settings: &mut Settings) -> Result<PictureFormat, Problem> {
        check_range("turntable", self.turntable.map(|count| count as f32), 1.0..=10_000.0)?;
        check_range("frames", self.frames.map(|count| count as f32), 1.0..=10_000.0)?;
        if self.frames.is_some() && self.turntable.is_some() {
            return Err(misuse("--frames cannot be used with --turntable"));
        }
        settings.plays |= self.frames.is_some();
        if self.no_background {
            settings.display.background[3] = 0.0;
        }
        let by_name = path
            .extension()
            .map_or(Some(PictureFormat::Png), |ending| PictureFormat::named(ending.to_str()?));
        match self.format.or(by_name) {
            None => Err(misuse(
                "the output's name must end in .png, .svg or .gif, or else --format must name one",
            )),
            Some(PictureFormat::Svg) if settings.display.mode == Mode::Solid => {
                Err(misuse("SVG holds lines, and no shading; add --mode line, --mode outline or --mode wire"))
            }
            Some(PictureFormat::Svg) if self.turntable.or(self.frames).is_some() => {
                Err(misuse("--turntable and --frames make an animated .png or .gif, and no SVG"))
            }
            Some(format) => Ok(format),
        }
    }

    /// The moving picture that they ask for. `None` is a still.
    pub fn film(&self, format: PictureFormat) -> Option<Film> {
        let count = self.frames.or(self.turntable);
        let subject = if self.frames.is_some() { Subject::Clip } else { Subject::Turn };
        match format {
            PictureFormat::Gif => Some(Film { format: Animation::Gif, subject, count: count.unwrap_or(1) }),
            PictureFormat::Png | PictureFormat::Svg => {
                count.map(|count| Film { format: Animation::Png, subject, count })
            }
        }
    }
}
