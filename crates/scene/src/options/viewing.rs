use std::path::PathBuf;

use planish::options::values::{self, check_positive, check_range, misuse};
use planish::{Normals, Reading, Refining, Rules, Subdivision};
use planish_mesh::{Axis, Problem};
use planish_render::{Camera, Display, Hidden, Lighting, Mode, Style, View};
use serde::Deserialize;

use super::values::{Aim, Color, Resolution};
use crate::document::settings::{Detail, Overlays, Settings};

/// How a picture looks, and from where.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Display"))]
#[serde(default)]
#[non_exhaustive]
pub struct Viewing {
    /// How many times to subdivide, from 0 to 15 [default: the file's own]
    #[cfg_attr(feature = "clap", arg(short, long, value_name = "N", help_heading = "Subdivision"))]
    pub level: Option<u32>,
    /// Faces; every edge; the edges that nothing hides; or silhouettes, boundaries and creases alone
    #[cfg_attr(feature = "clap", arg(long, value_parser = values::choices::<Mode>()))]
    #[cfg_attr(feature = "clap", arg(default_value = <&str>::from(Mode::default())))]
    #[serde(deserialize_with = "values::choice")]
    pub mode: Mode,
    /// Draw what the picture can show of the level, or every face
    #[cfg_attr(feature = "clap", arg(long, value_parser = values::choices::<Detail>()))]
    #[cfg_attr(feature = "clap", arg(default_value = <&str>::from(Detail::default())))]
    #[serde(deserialize_with = "values::choice")]
    pub detail: Detail,
    /// Where light is worked out
    #[cfg_attr(feature = "clap", arg(long, value_parser = values::choices::<Lighting>()))]
    #[cfg_attr(feature = "clap", arg(default_value = <&str>::from(Lighting::default())))]
    #[serde(deserialize_with = "values::choice")]
    pub lighting: Lighting,
    /// How faces are coloured
    #[cfg_attr(feature = "clap", arg(long, value_parser = values::choices::<Style>()))]
    #[cfg_attr(feature = "clap", arg(default_value = <&str>::from(Style::default())))]
    #[serde(deserialize_with = "values::choice")]
    pub style: Style,
    /// What --style distance measures from: another version of the model, or a scan
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[serde(deserialize_with = "values::some_path")]
    pub reference: Option<PathBuf>,
    /// The curvature or the distance at the top of the legend [default: one that suits the model]
    #[cfg_attr(feature = "clap", arg(long, value_name = "R"))]
    pub range: Option<f32>,
    /// How many zebra stripes there are [default: 11]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub stripes: Option<f32>,
    /// How far they are turned from level [default: 0]
    #[cfg_attr(feature = "clap", arg(long, value_name = "DEG"))]
    #[cfg_attr(feature = "clap", arg(allow_hyphen_values = true))]
    pub stripe_angle: Option<f32>,
    /// Darken hollows and the places where parts meet
    #[cfg_attr(feature = "clap", arg(long))]
    pub ambient_occlusion: bool,
    /// Cast a shadow on the ground
    #[cfg_attr(feature = "clap", arg(long))]
    pub shadow: bool,
    /// The colour of models that have no material
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLOR"))]
    pub color: Option<Color>,
    /// The colour of every line
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLOR"))]
    pub line_color: Option<Color>,
    /// How hidden lines are drawn
    #[cfg_attr(feature = "clap", arg(long, value_name = "HOW", value_parser = values::choices::<Hidden>()))]
    #[cfg_attr(feature = "clap", arg(default_value = <&str>::from(Hidden::default())))]
    #[serde(deserialize_with = "values::choice")]
    pub hidden: Hidden,
    /// Draw the edges over the solid
    #[cfg_attr(feature = "clap", arg(long))]
    pub edges: bool,
    /// Of the edges, draw only the cage's, as they lie on the surface
    #[cfg_attr(feature = "clap", arg(long))]
    pub isolines: bool,
    /// Draw the cage, with its creases, poles and non-manifold edges
    #[cfg_attr(feature = "clap", arg(long))]
    pub cage: bool,
    /// Draw boundaries, creases and silhouettes
    #[cfg_attr(feature = "clap", arg(long))]
    pub features: bool,
    /// Draw normals as lines
    #[cfg_attr(feature = "clap", arg(long))]
    pub show_normals: bool,
    /// Draw a ground grid with axes
    #[cfg_attr(feature = "clap", arg(long))]
    pub grid: bool,
    /// A texture for models whose materials name none
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    #[serde(deserialize_with = "values::some_path")]
    pub texture: Option<PathBuf>,
    /// A colour such as white, #203040 or 0.2,0.3,0.4
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLOR"))]
    pub background: Option<Color>,
    /// The width of lines [default: 1.25]
    #[cfg_attr(feature = "clap", arg(long, value_name = "PX"))]
    pub line_width: Option<f32>,
    /// The size of the picture or the window [default: 1280,720]
    #[cfg_attr(feature = "clap", arg(long, value_name = "W,H"))]
    pub resolution: Option<Resolution>,
    /// The side to look from [default: three-quarter]
    #[cfg_attr(feature = "clap", arg(long, value_parser = values::choices::<View>()))]
    #[serde(deserialize_with = "values::some_choice")]
    pub view: Option<View>,
    /// A direction in degrees, framed as --view frames; or an exact view, as the viewer's K key prints it
    #[cfg_attr(feature = "clap", arg(long, value_name = "AZ,EL[,DIST,X,Y,Z]"))]
    #[cfg_attr(feature = "clap", arg(allow_hyphen_values = true))]
    pub camera: Option<Aim>,
    /// Use a parallel projection
    #[cfg_attr(feature = "clap", arg(long))]
    pub ortho: bool,
    /// The model's up axis [default: the file's, else +Y]
    #[cfg_attr(feature = "clap", arg(long, value_name = "AXIS", value_parser = values::choices::<Axis>()))]
    #[cfg_attr(feature = "clap", arg(ignore_case = true, allow_hyphen_values = true))]
    #[serde(deserialize_with = "values::some_choice")]
    pub up: Option<Axis>,
    /// Put the files in a row at one size
    #[cfg_attr(feature = "clap", arg(long))]
    pub arrange: bool,
}

impl Viewing {
    fn check(&self) -> Result<(), Problem> {
        check_positive("range", self.range.map(f64::from))?;
        check_range("stripes", self.stripes, 1.0..=1000.0)?;
        check_range("stripe-angle", self.stripe_angle, -360.0..=360.0)?;
        check_range("line-width", self.line_width, 0.1..=64.0)?;
        if self.style == Style::Distance && self.reference.is_none() {
            return Err(misuse("--style distance needs --reference"));
        }
        if self.view.is_some() && self.camera.is_some() {
            return Err(misuse("--view cannot be used with --camera"));
        }
        Ok(())
    }

    fn display(&self) -> Display {
        let mut display = Display::default();
        display.mode = self.mode;
        display.lighting = self.lighting;
        display.style = self.style;
        display.hidden = self.hidden;
        display.edges = self.edges;
        display.isolines = self.isolines;
        display.ambient_occlusion = self.ambient_occlusion;
        display.shadow = self.shadow;
        display.background = self.background.map_or(display.background, |color| color.0);
        display.line_color = self.line_color.map(opaque);
        display.line_width = self.line_width.unwrap_or(display.line_width);
        display.stripes = self.stripes.unwrap_or(display.stripes);
        display.stripe_angle = self.stripe_angle.unwrap_or(display.stripe_angle);
        display
    }

    /// A scene's settings, from these and the other groups of options. `level` stands in for one that neither a flag
    /// nor a file gives.
    pub fn settings(
        &self,
        reading: &Reading,
        refining: Refining,
        rules: Rules,
        normals: Normals,
        level: u32,
    ) -> Result<Settings, Problem> {
        let subdivision = Subdivision::new(self.level.unwrap_or(level), refining, rules);
        self.check()?;
        reading.check()?;
        subdivision.check()?;
        normals.check()?;
        Ok(Settings {
            reading: reading.clone(),
            subdivision,
            normals,
            display: self.display(),
            overlays: Overlays {
                cage: self.cage,
                features: self.features,
                normals: self.show_normals,
                grid: self.grid,
            },
            texture: self.texture.clone(),
            arrange: self.arrange,
            detail: self.detail,
            takes_level: self.level.is_none(),
            takes_up: self.up.is_none(),
            reference: self.reference.clone(),
            range: self.range,
            color: self.color.map(opaque),
            ..Settings::default()
        })
    }

    /// The picture's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.resolution.map_or([1280, 720], |resolution| resolution.0)
    }

    /// Its width over its height.
    pub fn aspect(&self) -> f64 {
        let [width, height] = self.size().map(f64::from);
        width / height
    }

    /// The camera to start with.
    pub fn camera(&self) -> Camera {
        let from_side = Camera::default().looking_from(self.view.unwrap_or_default());
        let mut camera = self.camera.map_or(from_side, |aim| aim.camera);
        camera.up = self.up.unwrap_or_default();
        camera.orthographic = self.ortho;
        camera
    }

    /// Whether that camera says where it stands, and not only which way it looks.
    pub fn is_exact(&self) -> bool {
        self.camera.is_some_and(|aim| aim.is_exact)
    }

    /// Puts an exact camera back, after opening a file has framed it.
    pub fn restore(&self, camera: &mut Camera) {
        if self.is_exact() {
            let up = camera.up;
            *camera = self.camera();
            camera.up = up;
        }
    }
}

fn opaque(Color([red, green, blue, _]): Color) -> [f32; 3] {
    [red, green, blue]
}
