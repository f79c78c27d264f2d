//! The colours of curvature, and a labelled bar of them made of segments.

use glam::Vec3;
use planish_mesh::linear_color;

use crate::Segment;

/// The sRGB colour for a share of the legend's top value: blue at -1, pale at 0 and red at 1.
/// It follows the square root, so that gentle curvature shows too.
pub fn curvature_color(share: f32) -> [f32; 3] {
    let end = if share < 0.0 { Vec3::new(0.13, 0.33, 0.85) } else { Vec3::new(0.85, 0.12, 0.10) };
    Vec3::new(0.93, 0.93, 0.90).lerp(end, share.abs().sqrt().min(1.0)).into()
}

/// In pixels from the bottom left of a picture of this size, with widths in pixels.
pub(crate) fn legend(top: f32, [width, height]: [f32; 2], ink: f32) -> Vec<Segment> {
    let unit = (height / 120.0).max(3.0);
    let (right, middle, reach) = (width - 3.0 * unit, height / 2.0, (height / 4.0).floor());
    let line = |[a, b]: [[f32; 2]; 2], [red, green, blue]: [f32; 3], width| {
        Segment::new([[a[0], a[1], 0.0], [b[0], b[1], 0.0]], [red, green, blue, 1.0], width)
    };
    let share = |place: f32| place * place.abs();
    let bar = (-reach as i32..=reach as i32).map(|y| {
        let color = linear_color(curvature_color(share(y as f32 / reach)));
        line([right - 3.0 * unit, right].map(|x| [x, middle + y as f32]), color, 2.0)
    });
    let mut segments: Vec<Segment> = bar.collect();
    for place in [-1.0, -0.5, 0.0, 0.5, 1.0] {
        let value = top * share(place);
        let rounded: f32 = format!("{value:.2e}").parse().unwrap_or(value);
        let text = if value == 0.0 || (1e-3..1e5).contains(&value.abs()) {
            rounded.to_string()
        } else {
            format!("{rounded:e}")
        };
        for (glyph, slot) in text.chars().rev().zip(0u8..) {
            let origin = [right - unit * (5.5 + 1.6 * f32::from(slot)), middle + place * reach - unit];
            let point = |digit: u8| {
                [origin[0] + unit * f32::from(digit % 2), origin[1] + unit * f32::from(digit / 2)]
            };
            let strokes = strokes(glyph).windows(2).map(|pair| [point(pair[0]), point(pair[1])]);
            segments.extend(
                strokes.map(|ends| line(ends, [ink; 3], unit / if glyph == '.' { 2.5 } else { 4.0 })),
            );
        }
    }
    segments
}

/// A glyph as a path through six points, numbered in rows of two from the bottom left.
fn strokes(glyph: char) -> &'static [u8] {
    match glyph {
        '0' => &[0, 1, 5, 4, 0],
        '1' => &[1, 5],
        '2' => &[4, 5, 3, 2, 0, 1],
        '3' => &[4, 5, 3, 2, 3, 1, 0],
        '4' => &[4, 2, 3, 5, 1],
        '5' => &[5, 4, 2, 3, 1, 0],
        '6' => &[5, 4, 0, 1, 3, 2],
        '7' => &[4, 5, 1],
        '8' => &[2, 0, 1, 5, 4, 2, 3],
        '9' => &[0, 1, 5, 4, 2, 3],
        'e' => &[1, 0, 4, 5, 4, 2, 3],
        '-' => &[2, 3],
        _ => &[1, 1],
    }
}
