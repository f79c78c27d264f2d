//! Reads the images that materials name.

use std::path::Path;

use image::imageops::{self, FilterType};
use image::{ImageFormat, ImageReader, Limits, RgbaImage};

/// Decodes a regular file of at most `max_bytes` of pixels, and says which format it had.
pub fn read_image(path: &Path, max_bytes: u64) -> Result<(RgbaImage, Option<ImageFormat>), String> {
    if !path.is_file() {
        return Err("there is no such file".to_owned());
    }
    let mut reader = ImageReader::open(path)
        .and_then(ImageReader::with_guessed_format)
        .map_err(|error| error.to_string())?;
    let (mut limits, format) = (Limits::default(), reader.format());
    limits.max_alloc = Some(max_bytes);
    reader.limits(limits);
    Ok((reader.decode().map_err(|error| error.to_string())?.into_rgba8(), format))
}

/// Replaces an image's alpha with an opacity map's: its own alpha if it has any, and otherwise its grey.
pub fn apply_opacity(image: &mut RgbaImage, opacity: &RgbaImage) {
    let channel = if opacity.pixels().any(|pixel| pixel[3] < 255) { 3 } else { 1 };
    let size = (image.width().max(opacity.width()), image.height().max(opacity.height()));
    let fitted = |image: &RgbaImage| imageops::resize(image, size.0, size.1, FilterType::Triangle);
    *image = fitted(image);
    image.pixels_mut().zip(fitted(opacity).pixels()).for_each(|(pixel, opacity)| pixel[3] = opacity[channel]);
}
