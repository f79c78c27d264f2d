/// Turns an sRGB colour, such as a vertex's, into linear light from 0 to 1.
pub fn linear_color(srgb: [f32; 3]) -> [f32; 3] {
    srgb.map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) }.clamp(0.0, 1.0))
}

/// The inverse of [`linear_color`].
pub fn srgb_color(linear: [f32; 3]) -> [f32; 3] {
    linear.map(|c| if c <= 0.0031308 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 }.clamp(0.0, 1.0))
}
