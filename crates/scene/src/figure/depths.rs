//! An image of depths, for the lines that are too crowded to be hidden exactly.

use glam::{DVec2, DVec3};

/// From one share of the way along a line to another.
pub(super) type Stretch = [f64; 2];

/// Its longer side, at most.
const MOST_PIXELS: f64 = 2048.0;

/// The nearest depth at the middle of each pixel.
pub(super) struct Depths {
    origin: DVec2,
    /// Of a pixel here, in those of the picture.
    pitch: f64,
    size: [usize; 2],
    nearest: Vec<f32>,
}

impl Depths {
    pub(super) fn new(triangles: &[[DVec3; 3]], [origin, end]: [DVec2; 2]) -> Self {
        let pitch = ((end - origin).max_element() / MOST_PIXELS).max(1.0);
        let size = ((end - origin) / pitch).to_array().map(|side| side as usize + 2);
        let mut nearest = vec![f32::MIN; size[0] * size[1]];
        let between = |low: f64, high: f64, count: usize| {
            low.ceil().max(0.0) as usize..((high + 1.0).floor().max(0.0) as usize).min(count)
        };
        for triangle in triangles {
            let mut corners = triangle.map(|corner| ((corner.truncate() - origin) / pitch).extend(corner.z));
            corners.sort_by(|a, b| a.y.total_cmp(&b.y));
            let [top, middle, bottom] = corners;
            for y in between(top.y, bottom.y, size[1]) {
                let on = |from: DVec3, to: DVec3| {
                    from.lerp(to, (y as f64 - from.y) / (to.y - from.y).max(f64::MIN_POSITIVE))
                };
                let [a, b] = [
                    on(top, bottom),
                    if (y as f64) < middle.y { on(top, middle) } else { on(middle, bottom) },
                ];
                for x in between(a.x.min(b.x), a.x.max(b.x), size[0]) {
                    let pixel = &mut nearest[y * size[0] + x];
                    *pixel = pixel.max(a.lerp(b, (x as f64 - a.x) / (b.x - a.x)).z as f32);
                }
            }
        }
        Self { origin, pitch, size, nearest }
    }

    /// A point is hidden if it is behind all four pixels round it, since its own surface lies between those.
    pub(super) fn hidden(&self, ends: [DVec3; 2]) -> Vec<Stretch> {
        let count = (ends[0].truncate().distance(ends[1].truncate()) / self.pitch).ceil().max(1.0);
        let mut all = Vec::<Stretch>::new();
        for step in (0..count as u32).map(f64::from) {
            let point = ends[0].lerp(ends[1], (step + 0.5) / count);
            let [x, y] = [0, 1].map(|axis| {
                (((point[axis] - self.origin[axis]) / self.pitch) as usize).min(self.size[axis] - 2)
            });
            let mut around = [0, 1, self.size[0], self.size[0] + 1]
                .into_iter()
                .map(|offset| self.nearest[y * self.size[0] + x + offset]);
            if around.all(|depth| f64::from(depth) > point.z + self.pitch / 2.0) {
                let start = all.pop_if(|last| last[1] == step / count).map_or(step / count, |last| last[0]);
                all.push([start, (step + 1.0) / count]);
            }
        }
        all
    }
}
