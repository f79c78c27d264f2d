use planish_gpu::{Error, checked, submit, wait};
use planish_mesh::linear_color;
use wgpu::util::DeviceExt;

/// An image on the GPU, with mipmaps. A clone shares it.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub(crate) view: wgpu::TextureView,
    pub(crate) has_holes: bool,
}

/// What bytes stand for.
struct Encoding {
    values: [f32; 256],
    /// The values at which one byte gives way to the next.
    borders: [f32; 255],
}

impl Encoding {
    fn new(value: impl Fn(f32) -> f32) -> Self {
        let values: [f32; 256] = std::array::from_fn(|byte| value(byte as f32 / 255.0));
        Self { values, borders: std::array::from_fn(|byte| values[byte].midpoint(values[byte + 1])) }
    }

    fn byte(&self, value: f32) -> u8 {
        self.borders.partition_point(|&border| border < value) as u8
    }
}

impl Texture {
    /// Uploads rows of sRGB pixels with alpha, from the top. An image too large for the device is halved until it fits.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        size: [u32; 2],
        pixels: &[[u8; 4]],
    ) -> Result<Self, Error> {
        let light = Encoding::new(|x| linear_color([x; 3])[0]);
        let mut pixels = pixels.to_vec();
        // Multiplied by their alpha, the colours of clear pixels cannot leak into a cut-out's edge.
        for [color @ .., alpha] in pixels.iter_mut().filter(|pixel| pixel[3] < 255) {
            *color =
                color.map(|byte| light.byte(light.values[usize::from(byte)] * f32::from(*alpha) / 255.0));
        }
        Self::upload(device, queue, size, pixels, &light, wgpu::TextureFormat::Rgba8UnormSrgb)
    }

    /// Like [`new`](Self::new), for pixels that are plain numbers, as normals and roughness are.
    pub fn of_numbers(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        size: [u32; 2],
        pixels: &[[u8; 4]],
    ) -> Result<Self, Error> {
        Self::upload(
            device,
            queue,
            size,
            pixels.to_vec(),
            &Encoding::new(|x| x),
            wgpu::TextureFormat::Rgba8Unorm,
        )
    }

    fn upload(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        mut size: [u32; 2],
        pixels: Vec<[u8; 4]>,
        encoding: &Encoding,
        format: wgpu::TextureFormat,
    ) -> Result<Self, Error> {
        if pixels.is_empty() || pixels.len() as u64 != u64::from(size[0]) * u64::from(size[1]) {
            return Err(Error::Device(format!(
                "{} pixels do not make an image of {} by {}",
                pixels.len(),
                size[0],
                size[1]
            )));
        }
        let has_holes = pixels.iter().any(|pixel| pixel[3] < 255);
        let mut levels = pixels;
        let mut last_start = 0;
        let mut top = size;
        while size != [1, 1] {
            let next = halved(&levels[last_start..], &mut size, encoding);
            if top[0].max(top[1]) > device.limits().max_texture_dimension_2d {
                levels.clear();
                top = size;
            }
            last_start = levels.len();
            levels.extend(next);
        }
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: top[0], height: top[1], depth_or_array_layers: 1 },
            mip_level_count: top[0].max(top[1]).ilog2() + 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let create =
            || device.create_texture_with_data(queue, &descriptor, Default::default(), levels.as_flattened());
        let view = checked(device, || create().create_view(&Default::default()))?;
        // Until they are submitted, the pixels take as much memory again. Small ones wait for others.
        if levels.len() > 1 << 14 {
            submit(device, queue, device.create_command_encoder(&Default::default()))?;
            wait(device)?;
        }
        Ok(Self { view, has_holes })
    }
}

/// Averages each square of four pixels by what they stand for. As sRGB numbers, that would darken it.
fn halved(pixels: &[[u8; 4]], size: &mut [u32; 2], encoding: &Encoding) -> Vec<[u8; 4]> {
    let [width, height] = size.map(|side| side as usize);
    *size = size.map(|side| (side / 2).max(1));
    let places = (0..size[1] as usize).flat_map(|y| (0..size[0] as usize).map(move |x| (2 * x, 2 * y)));
    let average = |(x, y): (usize, usize)| {
        let square =
            [0, 1, 2, 3].map(|i| pixels[(y + i / 2).min(height - 1) * width + (x + i % 2).min(width - 1)]);
        let channel = |channel: usize| {
            encoding.byte(
                square.iter().map(|pixel| encoding.values[usize::from(pixel[channel])]).sum::<f32>() / 4.0,
            )
        };
        [
            channel(0),
            channel(1),
            channel(2),
            ((square.iter().map(|pixel| u32::from(pixel[3])).sum::<u32>() + 2) / 4) as u8,
        ]
    };
    places.map(average).collect()
}
