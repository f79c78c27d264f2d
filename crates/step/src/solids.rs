//! Decides which closed shells are solids, and which are cavities in those.

use glam::DVec3;
use planish_surface::Shell;

/// The triangles of a shell's control points, which lie close to it.
fn triangles(shell: &Shell) -> impl Iterator<Item = [DVec3; 3]> {
    let strips = shell.faces.iter().flat_map(|face| face.sheet.rows().zip(face.sheet.rows().skip(1)));
    let quads = strips.flat_map(|(low, high)| low.windows(2).zip(high.windows(2)));
    quads.flat_map(|(low, high)| [[low[0], low[1], high[1]], [low[0], high[1], high[0]]])
}

/// Below zero if its faces' fronts are inside.
fn volume(shell: &Shell) -> f64 {
    let origin = shell.vertices[0];
    triangles(shell).map(|[a, b, c]| (a - origin).dot((b - origin).cross(c - origin)) / 6.0).sum()
}

/// Whether its faces go all round a point, by their solid angles (Van Oosterom and Strackee 1983).
fn encloses(shell: &Shell, point: DVec3) -> bool {
    let half_angle = |triangle: [DVec3; 3]| {
        let [a, b, c] = triangle.map(|corner| (corner - point).normalize_or_zero());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    triangles(shell).map(half_angle).sum::<f64>() > std::f64::consts::PI
}

fn bounds(shell: &Shell) -> [DVec3; 2] {
    let points = shell.faces.iter().flat_map(|face| &face.sheet.points);
    points.fold([DVec3::MAX, DVec3::MIN], |[low, high], &point| [low.min(point), high.max(point)])
}

/// What one of a part's shells is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Open,
    /// A solid, which may be wound inside out.
    Solid {
        is_inverted: bool,
    },
    /// It faces inward, and lies within the solid of this number.
    Cavity(usize),
}

pub(crate) fn roles(shells: &[Shell]) -> Vec<Role> {
    let volumes: Vec<f64> =
        shells.iter().map(|shell| if shell.is_closed { volume(shell) } else { 0.0 }).collect();
    let mut solids: Vec<_> = (0..shells.len())
        .filter(|&number| volumes[number] > 0.0)
        .map(|number| (number, bounds(&shells[number])))
        .collect();
    solids.sort_by(|a, b| volumes[a.0].total_cmp(&volumes[b.0]));
    let role = |(shell, &volume): (&Shell, &f64)| {
        if !shell.is_closed {
            return Role::Open;
        } else if volume >= 0.0 {
            return Role::Solid { is_inverted: false };
        }
        let [low, high] = bounds(shell);
        let holds_it = |&&(number, [min, max]): &&(usize, [DVec3; 2])| {
            min.cmplt(low).all() && high.cmplt(max).all() && encloses(&shells[number], shell.vertices[0])
        };
        solids
            .iter()
            .find(holds_it)
            .map_or(Role::Solid { is_inverted: true }, |&(number, _)| Role::Cavity(number))
    };
    shells.iter().zip(&volumes).map(role).collect()
}
