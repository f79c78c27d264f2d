//! The flags that say how a picture looks, and from where.

use std::path::PathBuf;

use clap::Args;
use planish_render::{Axis, Camera, Hidden, Lighting, Mode, Style, View};
use planish_scene::{Detail, Settings};

use crate::values::{self, Aim, between, choice};
use crate::{NormalFlags, SubdivisionFlags};

#[derive(Debug, Args)]
#[command(next_help_heading = "Display")]
pub struct DisplayFlags {
    /// Faces; every edge; the edges that nothing hides; or silhouettes, boundaries and creases alone
    #[arg(long, value_parser = choice::<Mode>(), default_value = "solid")]
    mode: Mode,
    /// Draw what the picture can show of the level, or every face
    #[arg(long, value_parser = choice::<Detail>(), default_value = "auto")]
    detail: Detail,
    /// Where light is worked out
    #[arg(long, value_parser = choice::<Lighting>(), default_value = "pixel")]
    lighting: Lighting,
    /// How faces are coloured
    #[arg(long, value_parser = choice::<Style>(), default_value = "material")]
    style: Style,
    /// What --style distance measures from: another version of the model, or a scan
    #[arg(long, value_name = "FILE", required_if_eq("style", "distance"))]
    reference: Option<PathBuf>,
    /// The curvature or the distance at the top of the legend [default: one that suits the model]
    #[arg(long, value_name = "R", value_parser = between(f32::MIN_POSITIVE, f32::MAX))]
    range: Option<f32>,
    /// How many zebra stripes there are [default: 11]
    #[arg(long, value_name = "N", value_parser = between(1.0, 1000.0))]
    stripes: Option<f32>,
    /// How far they are turned from level
    #[arg(long, value_name = "DEG", value_parser = between(-360.0, 360.0), default_value = "0", allow_hyphen_values = true)]
    stripe_angle: f32,
    /// Darken hollows and the places where parts meet
    #[arg(long)]
    ambient_occlusion: bool,
    /// Cast a shadow on the ground
    #[arg(long)]
    shadow: bool,
    /// The colour of models that have no material
    #[arg(long, value_name = "COLOR", value_parser = values::color)]
    color: Option<[f32; 4]>,
    /// The colour of every line
    #[arg(long, value_name = "COLOR", value_parser = values::color)]
    line_color: Option<[f32; 4]>,
    /// How hidden lines are drawn
    #[arg(long, value_name = "HOW", value_parser = choice::<Hidden>(), default_value = "none")]
    hidden: Hidden,
    /// Draw the edges over the solid
    #[arg(long)]
    edges: bool,
    /// Of the edges, draw only the cage's, as they lie on the surface
    #[arg(long)]
    isolines: bool,
    /// Draw the cage, with its creases, poles and non-manifold edges
    #[arg(long)]
    cage: bool,
    /// Draw boundaries, creases and silhouettes
    #[arg(long)]
    features: bool,
    /// Draw normals as lines
    #[arg(long)]
    show_normals: bool,
    /// Draw a ground grid with axes
    #[arg(long)]
    grid: bool,
    /// A texture for models whose materials name none
    #[arg(long, value_name = "FILE")]
    texture: Option<PathBuf>,
    /// A colour such as white, #203040 or 0.2,0.3,0.4
    #[arg(long, value_name = "COLOR", value_parser = values::color)]
    background: Option<[f32; 4]>,
    /// The width of lines [default: 1.25]
    #[arg(long, value_name = "PX", value_parser = between(0.1, 64.0))]
    line_width: Option<f32>,
    /// The size of the picture or the window
    #[arg(long, value_name = "W,H", value_parser = values::resolution, default_value = "1280,720")]
    pub resolution: [u32; 2],
    /// The side to look from
    #[arg(long, value_parser = choice::<View>(), default_value = "three-quarter")]
    view: View,
    /// A direction in degrees, framed as --view frames; or an exact view, as the viewer's K key prints it
    #[arg(long, value_name = "AZ,EL[,DIST,X,Y,Z]", value_parser = values::camera, conflicts_with = "view", allow_hyphen_values = true)]
    camera: Option<Aim>,
    /// Use a parallel projection
    #[arg(long)]
    ortho: bool,
    /// The model's up axis [default: the file's, else +Y]
    #[arg(long, value_name = "AXIS", value_parser = choice::<Axis>(), ignore_case = true, allow_hyphen_values = true)]
    up: Option<Axis>,
    /// Put the files in a row at one size
    #[arg(long)]
    arrange: bool,
}

impl DisplayFlags {
    /// All of a scene's settings but for how it reads. `level` stands in for one that neither a flag nor a file gives.
    pub fn settings(
        &self,
        subdivision: &SubdivisionFlags,
        normals: &NormalFlags,
        level: u32,
    ) -> Result<Settings, clap::Error> {
        let mut settings = Settings::default();
        (settings.subdivision, settings.normals) = (subdivision.settings(level)?, normals.settings());
        settings.takes_level = subdivision.level.is_none();
        let Settings { display, overlays, .. } = &mut settings;
        (display.mode, display.lighting, display.style) = (self.mode, self.lighting, self.style);
        (display.edges, display.isolines) = (self.edges, self.isolines);
        display.background = self.background.unwrap_or(display.background);
        display.line_width = self.line_width.unwrap_or(display.line_width);
        let opaque = |[red, green, blue, _]: [f32; 4]| [red, green, blue];
        (display.line_color, display.hidden) = (self.line_color.map(opaque), self.hidden);
        (display.ambient_occlusion, display.shadow) = (self.ambient_occlusion, self.shadow);
        (display.stripes, display.stripe_angle) =
            (self.stripes.unwrap_or(display.stripes), self.stripe_angle);
        (overlays.cage, overlays.features, overlays.normals, overlays.grid) =
            (self.cage, self.features, self.show_normals, self.grid);
        (settings.texture, settings.arrange, settings.detail) =
            (self.texture.clone(), self.arrange, self.detail);
        (settings.reference, settings.range, settings.color) =
            (self.reference.clone(), self.range, self.color.map(opaque));
        settings.takes_up = self.up.is_none();
        Ok(settings)
    }

    /// The picture's width over its height.
    pub fn aspect(&self) -> f64 {
        f64::from(self.resolution[0]) / f64::from(self.resolution[1])
    }

    pub fn camera(&self) -> Camera {
        let mut camera = self.camera.map_or(Camera::default().looking_from(self.view), |aim| aim.camera);
        (camera.up, camera.orthographic) = (self.up.unwrap_or_default(), self.ortho);
        camera
    }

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
