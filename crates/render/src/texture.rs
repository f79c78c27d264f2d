use planish_gpu::Error;
use planish_gpu::internal::checked;
use planish_mesh::linear_color;
use wgpu::util::DeviceExt;

/// An sRGB image on the GPU, with mipmaps. A clone shares it.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub(crate) view: wgpu::TextureView,
    pub(crate) has_holes: bool,
}

impl Texture {
    /// Uploads rows of RGBA pixels, from the top. An image too large for the device is halved until it fits.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        mut size: [u32; 2],
        pixels: &[[u8; 4]],
    ) -> Result<Self, Error> {
        if pixels.is_empty() || pixels.len() as u64 != u64::from(size[0]) * u64::from(size[1]) {
            return Err(Error::Device(format!(
                "{} pixels do not make an image of {} by {}",
                pixels.len(),
                size[0],
                size[1]
            )));
        }
        let (mut levels, mut last_start, mut top) = (pixels.to_vec(), 0, size);
        while size != [1, 1] {
            let next = halved(&levels[last_start..], &mut size);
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
            format: wgpu::TextureFormat::Rgba8UnormSrgb,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let create =
            || device.create_texture_with_data(queue, &descriptor, Default::default(), levels.as_flattened());
        let view = checked(device, || create().create_view(&Default::default()))?;
        Ok(Self { view, has_holes: pixels.iter().any(|pixel| pixel[3] < 128) })
    }
}

/// Averages each square of four pixels as light, not as sRGB numbers, which would darken it.
fn halved(pixels: &[[u8; 4]], size: &mut [u32; 2]) -> Vec<[u8; 4]> {
    let light: [f32; 256] = std::array::from_fn(|value| linear_color([value as f32 / 255.0; 3])[0]);
    let borders: [f32; 255] = std::array::from_fn(|value| light[value].midpoint(light[value + 1]));
    let [width, height] = size.map(|side| side as usize);
    *size = size.map(|side| (side / 2).max(1));
    let places = (0..size[1] as usize).flat_map(|y| (0..size[0] as usize).map(move |x| (2 * x, 2 * y)));
    let average = |(x, y): (usize, usize)| {
        let square =
            [0, 1, 2, 3].map(|i| pixels[(y + i / 2).min(height - 1) * width + (x + i % 2).min(width - 1)]);
        let channel = |channel: usize| {
            let mean = square.iter().map(|pixel| light[usize::from(pixel[channel])]).sum::<f32>() / 4.0;
            borders.partition_point(|&border| border < mean) as u8
        };
        [
            channel(0),
            channel(1),
            channel(2),
            (square.iter().map(|pixel| u32::from(pixel[3])).sum::<u32>() / 4) as u8,
        ]
    };
    places.map(average).collect()
}
