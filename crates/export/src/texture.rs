//! Reads the images that materials name.

use std::io::Cursor;
use std::sync::Arc;

use image::imageops::{self, FilterType};
use image::{ImageFormat, ImageReader, Limits, Rgba, RgbaImage};
use planish_mesh::Texture;
use planish_mesh::internal::tiles;

/// The most pixels that a writer decodes for one texture.
pub(crate) const MAX_IMAGE_BYTES: u64 = 2 << 30;

/// A texture's pixels.
pub struct Image {
    /// From the top.
    pub pixels: RgbaImage,
    /// How many units of UV they cover each way: more than one if they are UDIM tiles side by side.
    pub tiles: [u32; 2],
    /// Their file, while they are unchanged, if it is PNG or JPEG.
    file: Option<(Arc<[u8]>, ImageFormat)>,
}

impl Image {
    pub(crate) fn new(pixels: RgbaImage, tiles: [u32; 2]) -> Self {
        Self { pixels, tiles, file: None }
    }

    /// Decodes what is packed, or regular files, to at most about `max_bytes` of pixels.
    pub fn read(texture: &Texture, max_bytes: u64) -> Result<Self, String> {
        let named = ImageFormat::from_path(&texture.path).ok();
        if let Some(content) = &texture.content {
            return Self::decode(content.clone(), named, max_bytes);
        }
        let paths = tiles(&texture.path);
        let tiles = [0, 1].map(|axis| paths.iter().map(|tile| tile.0[axis] + 1).max().unwrap_or(1));
        let load = |path: &std::path::Path| match path.metadata().ok().filter(|metadata| metadata.is_file()) {
            None => Err("there is no such file".to_owned()),
            Some(metadata) if metadata.len() > max_bytes => {
                Err("it is too large for the memory limit".to_owned())
            }
            Some(_) => {
                Self::decode(std::fs::read(path).map_err(|error| error.to_string())?.into(), named, max_bytes)
            }
        };
        let first = load(paths.first().map_or(&texture.path, |tile| &tile.1))?;
        if tiles == [1; 2] {
            return Ok(first);
        }
        let (mut width, mut height) = first.pixels.dimensions();
        while 4 * u64::from(width) * u64::from(height) * u64::from(tiles[0] * tiles[1])
            > max_bytes.min(1 << 30)
            && width.min(height) > 1
        {
            (width, height) = (width / 2, height / 2);
        }
        let mut atlas =
            RgbaImage::from_pixel(width * tiles[0], height * tiles[1], Rgba([128, 128, 128, 255]));
        for ([column, row], path) in paths {
            let tile = fitted(load(&path)?.pixels, [width, height]);
            imageops::replace(
                &mut atlas,
                &tile,
                (column * width).into(),
                ((tiles[1] - 1 - row) * height).into(),
            );
        }
        Ok(Self::new(atlas, tiles))
    }

    fn decode(bytes: Arc<[u8]>, named: Option<ImageFormat>, max_bytes: u64) -> Result<Self, String> {
        let format =
            image::guess_format(&bytes).ok().or(named).ok_or("it is in no format that can be read")?;
        let (mut reader, mut limits) =
            (ImageReader::with_format(Cursor::new(&bytes), format), Limits::default());
        limits.max_alloc = Some(max_bytes);
        reader.limits(limits);
        let pixels = reader.decode().map_err(|error| error.to_string())?.into_rgba8();
        if pixels.is_empty() {
            return Err("it has no pixels".to_owned());
        }
        Ok(Self {
            pixels,
            tiles: [1; 2],
            file: matches!(format, ImageFormat::Png | ImageFormat::Jpeg).then_some((bytes, format)),
        })
    }

    /// A PNG or JPEG file of it.
    pub(crate) fn encoded(&self) -> Result<(Arc<[u8]>, ImageFormat), String> {
        let encode = || {
            let mut png = Cursor::new(Vec::new());
            self.pixels.write_to(&mut png, ImageFormat::Png).map_err(|error| error.to_string())?;
            Ok((png.into_inner().into(), ImageFormat::Png))
        };
        self.file.clone().map_or_else(encode, Ok)
    }

    /// A map of heights is grey, and one of normals is not.
    pub(crate) fn is_grey(&self) -> bool {
        self.pixels.pixels().all(|pixel| pixel[0].abs_diff(pixel[2]) < 16)
    }

    pub(crate) fn has_alpha(&self) -> bool {
        self.pixels.pixels().any(|pixel| pixel[3] < 255)
    }
}

pub(crate) fn fitted(pixels: RgbaImage, [width, height]: [u32; 2]) -> RgbaImage {
    if pixels.dimensions() == (width, height) {
        pixels
    } else {
        imageops::resize(&pixels, width, height, FilterType::Triangle)
    }
}

/// The scale and the offset that lay a texture on an image of so many tiles.
pub fn placed(texture: &Texture, tiles: [u32; 2]) -> [[f32; 2]; 2] {
    [texture.scale, texture.offset].map(|pair| [0, 1].map(|axis| pair[axis] / tiles[axis] as f32))
}

/// The ending that a packed image would have as a file.
pub fn ending_of(content: &[u8]) -> Option<&'static str> {
    image::guess_format(content).ok()?.extensions_str().first().copied()
}
