//! Writes paths as SVG: a group for each kind of line, and in that one for each object.

use std::collections::BTreeMap;

use glam::I64Vec2;
use planish_render::Display;

use super::gather::Pen;
use super::paths::Path;
use crate::view::overlay::Kind;

/// A name as the content of an element, whatever is in it.
fn escaped(name: &str) -> String {
    let text = planish_mesh::printable(name).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn hundredths(number: i64) -> f64 {
    number as f64 / 100.0
}

fn rounded(number: f32) -> f64 {
    hundredths((100.0 * number).round() as i64)
}

fn color([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn attributes(pen: &Pen, display: &Display) -> [String; 3] {
    let width = display.line_width * f32::from(pen.width) / 10.0
        * if pen.kind == Kind::Hidden { Display::DASH_WIDTH } else { 1.0 };
    [
        format!(" stroke=\"{}\"", color(pen.color)),
        format!(" stroke-width=\"{}\"", rounded(width)),
        format!(" stroke-opacity=\"{}\"", f32::from(pen.opacity) / 8.0),
    ]
}

/// The steps are between rounded points, so their errors do not add up.
fn steps(path: &Path) -> String {
    let mut points = Vec::from_iter(path.points.iter().map(|point| (100.0 * point).round().as_i64vec2()));
    let is_closed = points.len() > 3 && (points[0] - points[points.len() - 1]).abs().max_element() < 4;
    points.truncate(points.len() - usize::from(is_closed));
    let pair = |point: I64Vec2| format!("{} {}", hundredths(point.x), hundredths(point.y));
    let rest = Vec::from_iter(points.windows(2).map(|ends| pair(ends[1] - ends[0]))).join(" ");
    format!("M{}l{}{}", pair(points[0]), rest.replace(" -", "-"), if is_closed { "z" } else { "" })
}

pub(super) fn svg(paths: &[Path], names: &[String], display: &Display, [width, height]: [u32; 2]) -> String {
    let mut text = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n"
    );
    let [red, green, blue, alpha] = display.background;
    if alpha > 0.0 {
        let fill = color([red, green, blue].map(|channel| (255.0 * channel).round() as u8));
        text += &format!(
            "<rect id=\"background\" width=\"{width}\" height=\"{height}\" fill=\"{fill}\" fill-opacity=\"{}\"/>\n",
            rounded(alpha)
        );
    }
    for group in paths.chunk_by(|a, b| a.pen.kind == b.pen.kind) {
        // The group has the commonest pen, and a path only what differs from that, so that the group can be restyled.
        let kind = group[0].pen.kind;
        let mut counts = BTreeMap::<Pen, usize>::new();
        group.iter().for_each(|path| *counts.entry(Pen { object: 0, ..path.pen }).or_default() += 1);
        let shared = attributes(
            counts.iter().max_by_key(|counted| counted.1).map_or(&group[0].pen, |counted| counted.0),
            display,
        );
        let [dash, gap] = [3.0, 2.0].map(|share| rounded(share * display.line_width.max(1.0)));
        let ends = if kind == Kind::Hidden {
            format!("stroke-dasharray=\"{dash} {gap}\"")
        } else {
            "stroke-linecap=\"round\"".to_owned()
        };
        text += &format!(
            "<g id=\"{}\" fill=\"none\"{} stroke-linejoin=\"round\" {ends}>\n",
            <&str>::from(kind),
            shared.concat()
        );
        for object in group.chunk_by(|a, b| a.pen.object == b.pen.object) {
            text += &format!("<g><title>{}</title>\n", escaped(&names[object[0].pen.object as usize]));
            for path in object {
                let differing: String = attributes(&path.pen, display)
                    .into_iter()
                    .filter(|attribute| !shared.contains(attribute))
                    .collect();
                text += &format!("<path{differing} d=\"{}\"/>\n", steps(path));
            }
            text += "</g>\n";
        }
        text += "</g>\n";
    }
    text + "</svg>\n"
}
