use glam::camera::rh::proj::directx;
use glam::{DMat4, DQuat, DVec2, DVec3, DVec4, Mat4};
use planish_mesh::Axis;
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

/// The tangent of half the vertical field of view, which is 30°.
const SPREAD: f64 = 0.267_949_192_431_122_7;
/// The near plane, as a share of the distance to the target. Reversed depth loses nothing by its being close.
const NEAR: f32 = 0.005;
/// How much of the picture's width or height a framed model takes.
const FILL: f64 = 0.9;

/// A standard direction to look from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named for the side that it shows")]
#[derive(EnumMessage, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum View {
    #[default]
    ThreeQuarter,
    Front,
    Back,
    Left,
    Right,
    Top,
    Bottom,
}

/// A camera that orbits a target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The point in the middle of the picture.
    pub target: [f64; 3],
    /// From the eye to the target. It sets the size of an orthographic picture too.
    pub distance: f64,
    /// Degrees round the up axis, from the front toward the right.
    pub azimuth: f64,
    /// Degrees above the horizon.
    pub elevation: f64,
    /// Which way is up.
    pub up: Axis,
    /// Whether the projection is parallel.
    pub orthographic: bool,
}

impl Default for Camera {
    fn default() -> Self {
        let camera = Self {
            target: [0.0; 3],
            distance: 5.0,
            azimuth: 0.0,
            elevation: 0.0,
            up: Axis::Y,
            orthographic: false,
        };
        camera.looking_from(View::default())
    }
}

impl Camera {
    /// Turns to a standard direction.
    pub fn looking_from(self, view: View) -> Self {
        let (azimuth, elevation) = match view {
            View::ThreeQuarter => (35.0, 22.0),
            View::Front => (0.0, 0.0),
            View::Back => (180.0, 0.0),
            View::Left => (-90.0, 0.0),
            View::Right => (90.0, 0.0),
            View::Top => (0.0, 90.0),
            View::Bottom => (0.0, -90.0),
        };
        Self { azimuth, elevation, ..self }
    }

    /// Moves, without turning, so that the finite `points` nearly fill a picture `aspect` times as wide as high.
    pub fn framing(self, points: impl Iterator<Item = [f64; 3]> + Clone, aspect: f64) -> Self {
        let turn = self.orientation();
        let spread = DVec2::new(aspect, 1.0) * SPREAD * FILL;
        let points =
            points.map(DVec3::from).filter(|point| point.is_finite()).map(|point| turn.inverse() * point);
        let (low, high) = points
            .clone()
            .fold((DVec3::MAX, DVec3::MIN), |(low, high), point| (low.min(point), high.max(point)));
        if low.x > high.x {
            return self;
        }
        // The picture's four sides are planes through the eye, which fit where each pair touches the points.
        let lean = if self.orthographic { 0.0 } else { 1.0 };
        let points = outermost(points, spread * lean);
        let points = points.iter();
        let span = |slope: DVec2, centre: DVec3| {
            points.clone().fold([DVec2::MAX, DVec2::MIN], |[low, high], point| {
                let depth = slope * (lean * (point.z - centre.z));
                [low.min(point.truncate() - depth), high.max(point.truncate() + depth)]
            })
        };
        let centre = low.midpoint(high);
        let depth = high.z - low.z;
        let [near, far] = span(spread, centre);
        let distance = ((far - near) / (2.0 * spread)).max_element().max(0.6 * depth);
        // The pair with room to spare is narrowed until it touches too, which centres the points.
        let mut slope = spread;
        for _ in 0..16 {
            let [near, far] = span(slope, centre);
            slope = slope.midpoint((far - near) / (2.0 * distance.max(f64::MIN_POSITIVE)));
        }
        let [near, far] = span(slope, centre);
        let target = (turn * near.midpoint(far).extend(centre.z)).into();
        Self { target, distance: if distance > 0.0 { distance } else { 1.0 }, ..self }
    }

    /// Orbits by these degrees, and stops straight above or below.
    pub fn orbit(&mut self, right: f64, up: f64) {
        self.azimuth = (self.azimuth + right + 180.0).rem_euclid(360.0) - 180.0;
        self.elevation = (self.elevation + up).clamp(-90.0, 90.0);
    }

    /// Slides the model across the picture, by shares of the picture's height.
    pub fn pan(&mut self, right: f64, up: f64) {
        let step = self.orientation() * DVec3::new(right, up, 0.0) * (2.0 * SPREAD * self.distance);
        self.target = (DVec3::from(self.target) - step).into();
    }

    /// Makes the model this many times as large in the picture.
    pub fn zoom(&mut self, factor: f64) {
        self.distance = (self.distance / factor).clamp(1e-30, 1e36);
    }

    /// Like [`zoom`](Self::zoom), but `point` stays where it is in the picture, and the eye never reaches it. The target
    /// moves to its depth, so that orbiting and panning go at the pace of what is looked at.
    pub fn zoom_toward(&mut self, point: [f64; 3], factor: f64) {
        let point = DVec3::from(point);
        let back = self.orientation() * DVec3::Z;
        let ahead = (point - DVec3::from(self.target)).dot(back);
        if !self.orthographic && ahead >= self.distance {
            return self.zoom(factor);
        }
        self.distance -= if self.orthographic { 0.0 } else { ahead };
        let target = DVec3::from(self.target) + ahead * back;
        let before = self.distance;
        self.zoom(factor);
        self.target = point.lerp(target, self.distance / before).into();
    }

    /// Turns to look at the target from this direction.
    pub fn looking_along(self, from: [f64; 3]) -> Self {
        let Some(toward) = (glam::DMat3::from_cols_array_2d(&self.up.basis()).transpose()
            * DVec3::from(from))
        .try_normalize() else {
            return self;
        };
        Self {
            azimuth: (toward.x + 0.0).atan2(toward.z + 0.0).to_degrees(),
            elevation: toward.y.clamp(-1.0, 1.0).asin().to_degrees(),
            ..self
        }
    }

    /// The point at the target's depth that [`project`](Self::project) takes to a place.
    pub fn unproject(&self, [x, y]: [f64; 2], size: [u32; 2]) -> [f64; 3] {
        let [width, height] = size.map(f64::from);
        let place = DVec2::new(2.0 * x - width, height - 2.0 * y) * (SPREAD * self.distance / height);
        (DVec3::from(self.target) + self.orientation() * place.extend(0.0)).into()
    }

    /// Where a point lands in a picture of this size, in pixels from its top left corner.
    pub fn project(&self, point: [f64; 3], [width, height]: [u32; 2]) -> [f64; 2] {
        let view = self.view().transform_point3(point.into());
        let place =
            view.truncate() / (SPREAD * if self.orthographic { 1.0 } else { -view.z }) * f64::from(height);
        [(f64::from(width) + place.x) / 2.0, (f64::from(height) - place.y) / 2.0]
    }

    fn orientation(&self) -> DQuat {
        DQuat::from_mat3(&glam::DMat3::from_cols_array_2d(&self.up.basis()))
            * DQuat::from_rotation_y(self.azimuth.to_radians())
            * DQuat::from_rotation_x(-self.elevation.to_radians())
    }

    /// Half the picture's height at the target's depth, and in perspective the nearest depth, both in the view's space.
    pub fn lens(&self) -> (f32, Option<f32>) {
        (SPREAD as f32, (!self.orthographic).then_some(NEAR))
    }

    /// From the world to a space in which the target is at z = -1.
    pub fn view(&self) -> DMat4 {
        DMat4::from_scale_rotation_translation(
            DVec3::splat(1.0 / self.distance),
            self.orientation().inverse(),
            DVec3::NEG_Z,
        ) * DMat4::from_translation(-DVec3::from(self.target))
    }

    /// With reversed depth. An orthographic one sees `reach` in front of the target and behind it.
    pub(crate) fn projection(&self, aspect: f32, reach: f32) -> Mat4 {
        let high = SPREAD as f32;
        let wide = SPREAD as f32 * aspect;
        if self.orthographic {
            directx::orthographic(-wide, wide, -high, high, 1.0 + reach, 1.0 - reach)
        } else {
            directx::perspective_infinite_reverse(2.0 * high.atan(), aspect, NEAR)
        }
    }
}

/// Those of some points that a side of the picture could touch, however it leans up to a slope. A point is passed over if another
/// is further out both with no lean and with the most.
fn outermost(points: impl Iterator<Item = DVec3> + Clone, slope: DVec2) -> Vec<DVec3> {
    let upright = |point: DVec3| DVec4::new(point.x, point.y, -point.x, -point.y);
    let leaning = |point: DVec3| upright(point) + DVec4::new(slope.x, slope.y, slope.x, slope.y) * point.z;
    let furthest = |[far, leant]: [DVec4; 2], point: DVec3| {
        [far.max(upright(point)), DVec4::select(upright(point).cmpgt(far), leaning(point), leant)]
    };
    let [far, leant] = points.clone().fold([DVec4::MIN; 2], furthest);
    points.filter(|&point| (upright(point).cmpge(far) | leaning(point).cmpge(leant)).any()).collect()
}
