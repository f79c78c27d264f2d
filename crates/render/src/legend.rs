//! The colours of a measure, and an image of their scale.

use ab_glyph::{Font, FontRef, ScaleFont};
use glam::{Vec3, Vec4};

/// The sRGB colour for a share of the legend's top value: blue at -1, pale at 0 and red at 1.
/// It follows the square root, so that gentle curvature shows too.
pub fn curvature_color(share: f32) -> [f32; 3] {
    let end = if share < 0.0 { Vec3::new(0.13, 0.33, 0.85) } else { Vec3::new(0.85, 0.12, 0.10) };
    Vec3::new(0.93, 0.93, 0.90).lerp(end, share.abs().sqrt().min(1.0)).into()
}

/// The heights on the bar that have a number, from -1 to 1.
const TICKS: [f32; 5] = [1.0, 0.5, 0.0, -0.5, -1.0];

/// All that the image of a legend depends on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Legend {
    pub top: f32,
    pub title: [String; 2],
    pub picture_height: u32,
    pub is_light: bool,
}

fn label(value: f32) -> String {
    let rounded: f32 = format!("{value:.2e}").parse().unwrap_or(value);
    let text = if value == 0.0 || (1e-4..1e6).contains(&value.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    };
    text.replace('-', "\u{2212}")
}

impl Legend {
    /// Its size, and its rows of sRGB pixels from the top.
    pub(crate) fn image(&self) -> ([u32; 2], Vec<[u8; 4]>) {
        let em = (self.picture_height as f32 / 42.0).clamp(11.0, 200.0).round();
        let font = FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT)
            .expect("the font is built in")
            .into_scaled(em);
        let advance = |c: char| font.h_advance(font.glyph_id(c));
        let margin = (0.6 * em).round();
        let bar_top = (3.8 * em).round();
        let bar_height = (0.4 * self.picture_height as f32).round().min(20.0 * em);
        let row = |tick: f32| (bar_top + bar_height * (1.0 - tick) / 2.0).round();
        let numbers =
            TICKS.map(|tick| (label(self.top * tick * tick.abs()), margin + 1.8 * em, row(tick) + 0.3 * em));
        let titles =
            self.title.iter().zip([1.35, 2.55]).map(|(text, line)| (text.clone(), margin, line * em));
        let texts = Vec::from_iter(titles.chain(numbers));
        let width = texts
            .iter()
            .map(|(text, left, _)| left + text.chars().map(advance).sum::<f32>())
            .fold(0.0, f32::max);
        let [width, height] = [width + margin, bar_top + bar_height + em].map(|side| side.ceil() as usize);

        let (paper, ink) = if self.is_light {
            (Vec3::splat(0.96), Vec3::splat(0.05))
        } else {
            (Vec3::new(0.09, 0.1, 0.12), Vec3::ONE)
        };
        let mut pixels = vec![paper.extend(0.94); width * height];
        let mut paint = |x: f32, y: f32, color: Vec3, coverage: f32| {
            let pixel = pixels.get_mut(y as usize * width + (x as usize).min(width - 1));
            if let Some(pixel) = pixel {
                *pixel = pixel.lerp(color.extend(1.0), coverage);
            }
        };
        for y in (0..=bar_height as u32).map(|step| bar_top + step as f32) {
            let tick = 1.0 - 2.0 * (y - bar_top) / bar_height;
            let length = if TICKS.map(row).contains(&y) { 1.5 * em } else { 1.1 * em };
            for x in (0..length as u32).map(|x| x as f32) {
                paint(
                    margin + x,
                    y,
                    if x + 1.0 > 1.1 * em { ink } else { curvature_color(tick * tick.abs()).into() },
                    1.0,
                );
            }
        }
        for (text, mut x, baseline) in texts {
            for c in text.chars() {
                let glyph = font.glyph_id(c).with_scale_and_position(em, (x, baseline.round()));
                if let Some(outline) = font.outline_glyph(glyph) {
                    let corner = outline.px_bounds().min;
                    // The face is a light one, and this makes it a little bolder.
                    outline.draw(|right, down, coverage| {
                        paint(corner.x + right as f32, corner.y + down as f32, ink, (1.3 * coverage).min(1.0))
                    });
                }
                x += advance(c);
            }
        }
        let bytes = |pixel: Vec4| (pixel * 255.0).round().to_array().map(|channel| channel as u8);
        ([width as u32, height as u32], pixels.into_iter().map(bytes).collect())
    }
}
