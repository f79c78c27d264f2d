//! Reads the images that materials name.

use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::PathBuf;
use std::sync::Arc;

use image::imageops::{self, FilterType};
use image::{ImageDecoder, ImageFormat, ImageReader, Limits, Rgba, RgbaImage};
use planish_mesh::Texture;
use planish_mesh::disk;

/// The most that is decoded for one texture, and that its tiles are put together in.
const MAX_IMAGE_BYTES: u64 = 2 << 30;
const MAX_ATLAS_BYTES: u64 = 1 << 30;

/// A texture's pixels.
pub struct Image {
    /// From the top.
    pub pixels: RgbaImage,
    /// How many units of UV they cover each way: more than one if they are UDIM tiles side by side.
    pub tiles: [u32; 2],
    /// Their file, while they are unchanged, if it is PNG or JPEG.
    file: Option<(Arc<[u8]>, ImageFormat)>,
}

/// In bytes, what an image takes, as far as its header tells. One that cannot be read takes nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// As pixels.
    pub pixels: u64,
    /// As PNG or JPEG.
    pub file: u64,
    /// While it is made.
    pub peak: u64,
}

/// Where the file of one tile is.
enum Stored {
    Packed(Arc<[u8]>),
    File(PathBuf),
}

impl Stored {
    /// Those of a texture, each with its column and row.
    fn of(texture: &Texture) -> Vec<([u32; 2], Self)> {
        let packed = texture.packed.iter().map(|tile| (tile.place, Self::Packed(tile.bytes.clone())));
        packed.chain(texture.files().into_iter().map(|(place, path)| (place, Self::File(path)))).collect()
    }

    fn bytes(&self) -> Result<Arc<[u8]>, String> {
        match self {
            Self::Packed(bytes) => Ok(bytes.clone()),
            Self::File(path) if disk::size(path) > MAX_IMAGE_BYTES => {
                Err("it is larger than 2 GiB".to_owned())
            }
            Self::File(path) => disk::read(path).map(Into::into).map_err(|error| error.to_string()),
        }
    }
}

/// How many columns and rows some tiles take.
fn span(tiles: &[([u32; 2], Stored)]) -> [u32; 2] {
    [0, 1].map(|axis| tiles.iter().map(|(place, _)| place[axis] + 1).max().unwrap_or(1))
}

impl Needs {
    /// For images that are converted one at a time, and whose files are then held so many times.
    pub(crate) fn total(images: &[Self], copies: u64) -> u64 {
        let files: u64 = images.iter().map(|image| image.file).sum();
        copies * files + images.iter().map(|image| image.peak).max().unwrap_or(0)
    }

    /// Of a texture as it is.
    pub fn of(texture: &Texture) -> Self {
        fn header(file: impl BufRead + Seek, named: Option<ImageFormat>, length: u64) -> Option<Needs> {
            let mut reader = ImageReader::new(file);
            if let Some(format) = named {
                reader.set_format(format);
            }
            let reader = reader.with_guessed_format().ok()?;
            let is_kept = matches!(reader.format(), Some(ImageFormat::Png | ImageFormat::Jpeg));
            let decoder = reader.into_decoder().ok()?;
            let pixels = 4 * u64::from(decoder.dimensions().0) * u64::from(decoder.dimensions().1);
            // The file is copied once, and a progressive JPEG keeps two bytes for each that it gives.
            let peak = 2 * length + pixels + 3 * decoder.total_bytes() / 2;
            (pixels <= MAX_IMAGE_BYTES).then_some(Needs {
                pixels,
                file: if is_kept { length } else { pixels },
                peak,
            })
        }
        let named = ImageFormat::from_path(&texture.path).ok();
        let of_tile = |(_, stored): &([u32; 2], Stored)| match stored {
            Stored::Packed(bytes) => header(Cursor::new(bytes), named, bytes.len() as u64),
            Stored::File(path) => header(BufReader::new(disk::open(path).ok()?), named, disk::size(path)),
        };
        let tiles = Stored::of(texture);
        let largest = tiles.iter().filter_map(of_tile).max_by_key(|needs| needs.peak).unwrap_or_default();
        match span(&tiles).map(u64::from) {
            [1, 1] if texture.conversion.is_some() => {
                Self { file: largest.pixels, peak: largest.peak + largest.pixels, ..largest }
            }
            [1, 1] => largest,
            [columns, rows] => {
                let pixels = (largest.pixels * columns * rows).min(MAX_ATLAS_BYTES);
                Self { pixels, file: pixels, peak: pixels + 2 * largest.peak + 4 * largest.pixels }
            }
        }
    }
}

impl Image {
    /// Halves it until its pixels take no more than `most` bytes.
    pub fn shrink(&mut self, most: u64) {
        let (mut width, mut height) = self.pixels.dimensions();
        while 4 * u64::from(width) * u64::from(height) > most.max(4) {
            width = width.div_ceil(2);
            height = height.div_ceil(2);
        }
        if (width, height) != self.pixels.dimensions() {
            *self = Self::new(imageops::thumbnail(&self.pixels, width, height), self.tiles);
        }
    }

    pub(crate) fn new(pixels: RgbaImage, tiles: [u32; 2]) -> Self {
        Self { pixels, tiles, file: None }
    }

    /// Decodes a texture, with its numbers as its slot expects them.
    pub fn read(texture: &Texture) -> Result<Self, String> {
        let mut image = Self::read_unconverted(texture)?;
        let Some(conversion) = texture.conversion else { return Ok(image) };
        let tables: [[u8; 256]; 4] = std::array::from_fn(|channel| {
            std::array::from_fn(|byte| (255.0 * conversion.apply(channel, byte as f32 / 255.0)).round() as u8)
        });
        for pixel in image.pixels.pixels_mut() {
            pixel.0 = std::array::from_fn(|channel| tables[channel][usize::from(pixel[channel])]);
        }
        Ok(Self::new(image.pixels, image.tiles))
    }

    /// Decodes what is packed, or regular files.
    pub(crate) fn read_unconverted(texture: &Texture) -> Result<Self, String> {
        let named = ImageFormat::from_path(&texture.path).ok();
        let stored = Stored::of(texture);
        let tiles = span(&stored);
        let load = |tile: &Stored| Self::decode(tile.bytes()?, named);
        let first = load(&stored.first().ok_or("there is no such file")?.1)?;
        if tiles == [1; 2] {
            return Ok(first);
        }
        let (mut width, mut height) = first.pixels.dimensions();
        while 4 * u64::from(width) * u64::from(height) * u64::from(tiles[0] * tiles[1]) > MAX_ATLAS_BYTES
            && width.min(height) > 1
        {
            width /= 2;
            height /= 2;
        }
        let mut atlas =
            RgbaImage::from_pixel(width * tiles[0], height * tiles[1], Rgba([128, 128, 128, 255]));
        for ([column, row], tile) in stored {
            let tile = fitted(load(&tile)?.pixels, [width, height]);
            imageops::replace(
                &mut atlas,
                &tile,
                (column * width).into(),
                ((tiles[1] - 1 - row) * height).into(),
            );
        }
        Ok(Self::new(atlas, tiles))
    }

    fn decode(bytes: Arc<[u8]>, named: Option<ImageFormat>) -> Result<Self, String> {
        if bytes.starts_with(KTX2) {
            return Err("it is KTX2, which only passes from glTF to GLB".to_owned());
        }
        let format =
            image::guess_format(&bytes).ok().or(named).ok_or("it is in no format that can be read")?;
        let mut reader = ImageReader::with_format(Cursor::new(&bytes), format);
        let mut limits = Limits::default();
        limits.max_alloc = Some(MAX_IMAGE_BYTES);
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
    pub fn encoded(&self) -> Result<(Arc<[u8]>, ImageFormat), String> {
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
    } else if pixels.width() > width && pixels.height() < height {
        // The rows are resized first, into an image of the old width and the new height, which could be vast.
        let narrow = imageops::resize(&pixels, width, pixels.height(), FilterType::Triangle);
        fitted(narrow, [width, height])
    } else {
        imageops::resize(&pixels, width, height, FilterType::Triangle)
    }
}

/// The scale and the offset that lay a texture on an image of so many tiles.
pub fn placed(texture: &Texture, tiles: [u32; 2]) -> [[f32; 2]; 2] {
    [texture.scale, texture.offset].map(|pair| [0, 1].map(|axis| pair[axis] / tiles[axis] as f32))
}

const KTX2: &[u8] = b"\xabKTX 20\xbb";

/// A texture's file and its media type: as it is if glTF or one of its extensions takes that, and otherwise as PNG.
pub(crate) fn file_for_gltf(texture: &Texture) -> Result<(Arc<[u8]>, &'static str), String> {
    let bytes = Stored::of(texture).first().ok_or("there is no such file")?.1.bytes()?;
    let is_taken = |format: &ImageFormat| {
        [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP, ImageFormat::Avif, ImageFormat::Dds]
            .contains(format)
    };
    if bytes.starts_with(KTX2) {
        return Ok((bytes, "image/ktx2"));
    } else if let Some(format) = image::guess_format(&bytes).ok().filter(is_taken) {
        return Ok((bytes, format.to_mime_type()));
    }
    let (bytes, format) = Image::read_unconverted(texture)?.encoded()?;
    Ok((bytes, format.to_mime_type()))
}

/// The ending that a packed image would have as a file.
pub fn ending_of(content: &[u8]) -> Option<&'static str> {
    if content.starts_with(KTX2) {
        return Some("ktx2");
    }
    image::guess_format(content).ok()?.extensions_str().first().copied()
}
