//! Finds the surface under a pixel, by drawing the depth of that pixel alone.

use glam::{DVec3, Mat4, Vec3};
use planish_gpu::{Error, checked, read_buffer, submit};
use wgpu::{LoadOp, StoreOp, TextureUsages};

use super::passes::Workload;
use crate::draw_list::DrawList;
use crate::frame::MOST_PER_SUBMISSION;
use crate::pipeline::{DEPTH_FORMAT, Pass};
use crate::{Frame, Renderer};

impl Renderer {
    /// The nearest point of any object at a place in a picture of this size, in pixels from its top left corner.
    pub fn point_at(
        &mut self,
        frame: &Frame,
        size: [u32; 2],
        [x, y]: [f64; 2],
    ) -> Result<Option<[f64; 3]>, Error> {
        let device = self.device.clone();
        let queue = self.queue.clone();
        let [width, height] = size.map(|side| side.max(1) as f32);
        let place = DVec3::new(2.0 * x / f64::from(width) - 1.0, 1.0 - 2.0 * y / f64::from(height), 0.0);
        let mut list = DrawList::empty(frame, [width, height], false);
        let draws = list.depths();
        let projection = list.base.model_clip;
        let narrow =
            Mat4::from_scale(Vec3::new(width, height, 1.0)) * Mat4::from_translation(-place.as_vec3());
        list.uniforms.iter_mut().for_each(|uniforms| uniforms.model_clip = narrow * uniforms.model_clip);
        let uniforms = self.bind_uniforms(&list.uniforms)?;
        let image = self.new_texture([1, 1], DEPTH_FORMAT, 1, TextureUsages::COPY_SRC);
        let view = image.create_view(&Default::default());
        let mut encoder = device.create_command_encoder(&Default::default());
        let onto = (None, &view, LoadOp::Clear(0.0), StoreOp::Store);
        let settings = Pass { format: None, samples: 1, bias: 0 };
        self.workload = Workload { most: Some(MOST_PER_SUBMISSION), recorded: 0 };
        checked(&device, || self.pass(&mut encoder, onto, settings, (&uniforms, None), &draws))??;
        submit(&device, &queue, encoder)?;
        let record = |encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer| {
            encoder.copy_texture_to_buffer(
                image.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout: Default::default() },
                image.size(),
            );
        };
        let depth: f32 = read_buffer(&device, &queue, 4, record)?[0];
        let seen = projection.as_dmat4().inverse().project_point3(place.with_z(depth.into()));
        Ok((depth > 0.0).then(|| frame.view().inverse().transform_point3(seen).into()))
    }
}
