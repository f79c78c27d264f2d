//! Puts a skinned mesh in the pose of its joints, by linear blending.

use glam::{DAffine3, DMat3, DVec3, Vec3};

/// A matrix that is this near the identity is the rounding of a file that is in its bind pose.
const UNMOVED: f64 = 1e-5;

/// The sum of some joints' matrices by their weights, which need not add up to one. With none it is the identity.
pub(crate) fn blended(influences: impl Iterator<Item = (DAffine3, f64)>) -> DAffine3 {
    let (mut linear, mut translation, mut total) = (DMat3::ZERO, DVec3::ZERO, 0.0);
    for (matrix, weight) in influences {
        linear += matrix.matrix3 * weight;
        translation += matrix.translation * weight;
        total += weight;
    }
    if total > 0.0 {
        DAffine3::from_mat3_translation(linear / total, translation / total)
    } else {
        DAffine3::IDENTITY
    }
}

/// The matrix, or just the identity if it is all but that. A mesh at rest then keeps its numbers.
pub(crate) fn snapped(matrix: DAffine3, size: f64) -> DAffine3 {
    let is_unmoved = matrix.matrix3.abs_diff_eq(DMat3::IDENTITY, UNMOVED)
        && matrix.translation.abs().max_element() <= UNMOVED * size;
    if is_unmoved { DAffine3::IDENTITY } else { matrix }
}

/// The longest side of the box round some points.
pub(crate) fn size_of_points(points: impl Iterator<Item = DVec3> + Clone) -> f64 {
    (points.clone().fold(DVec3::MIN, DVec3::max) - points.fold(DVec3::MAX, DVec3::min)).max_element()
}

/// A normal of a surface that a matrix has moved.
pub(crate) fn turned(normal: [f32; 3], matrix: DAffine3) -> [f32; 3] {
    if matrix == DAffine3::IDENTITY {
        return normal;
    }
    (matrix.matrix3.inverse().transpose() * Vec3::from(normal).as_dvec3())
        .normalize_or_zero()
        .as_vec3()
        .into()
}
