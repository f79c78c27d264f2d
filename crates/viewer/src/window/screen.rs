//! The window's surface, and egui's painter on it.

use std::sync::Arc;

use anyhow::Context;
use planish_gpu::{Gpu, configure, instance, submit, surviving};
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

pub struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    pub painter: egui_wgpu::Renderer,
    instance: wgpu::Instance,
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

impl Screen {
    pub fn new(event_loop: &ActiveEventLoop, [width, height]: [u32; 2]) -> anyhow::Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("planish")
            .with_inner_size(winit::dpi::LogicalSize::new(width, height));
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let display = Box::new(event_loop.owned_display_handle());
        Self::on(window, instance(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display)))
    }

    /// Opens another device for the same window. A window can have only one surface, so the old one goes first.
    pub fn renew(&mut self) -> anyhow::Result<()> {
        self.surface = None;
        *self = Self::on(self.window.clone(), self.instance.clone())?;
        Ok(())
    }

    fn on(window: Arc<Window>, instance: wgpu::Instance) -> anyhow::Result<Self> {
        let surface = instance.create_surface(window.clone()).map_err(|_| planish_gpu::Error::NoAdapter)?;
        let gpu = Gpu::open_with(&instance, Some(&surface))?;
        let mut config =
            surface.get_default_config(gpu.adapter(), 1, 1).ok_or(planish_gpu::Error::NoAdapter)?;
        let formats = surface.get_capabilities(gpu.adapter()).formats;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm]
            .into_iter()
            .find(|format| formats.contains(format));
        config.format = plain.unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let painter = egui_wgpu::Renderer::new(gpu.device(), config.format, options);
        Ok(Self { window, gpu, painter, instance, surface: Some(surface), config, is_configured: false })
    }

    /// The next image to draw on, or `None` if there is none just now.
    fn acquire(&mut self) -> anyhow::Result<Option<wgpu::SurfaceTexture>> {
        let size = self.window.inner_size();
        let most = self.gpu.device().limits().max_texture_dimension_2d;
        let size = (size.width.min(most), size.height.min(most));
        let Some(surface) = self.surface.as_ref().filter(|_| size.0 > 0 && size.1 > 0) else {
            return Ok(None);
        };
        if !self.is_configured || size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            configure(surface, self.gpu.device(), &self.config)?;
        }
        let current = surface.get_current_texture();
        self.is_configured = matches!(current, CurrentSurfaceTexture::Success(_));
        match current {
            CurrentSurfaceTexture::Success(image) | CurrentSurfaceTexture::Suboptimal(image) => {
                return Ok(Some(image));
            }
            CurrentSurfaceTexture::Occluded | CurrentSurfaceTexture::Validation => return Ok(None),
            CurrentSurfaceTexture::Lost => {
                self.surface = None;
                self.surface = Some(self.instance.create_surface(self.window.clone())?);
            }
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Timeout => {}
        }
        self.window.request_redraw();
        Ok(None)
    }

    /// Paints egui's shapes, of which the scene's picture is one, and shows them.
    pub fn present(
        &mut self,
        shapes: &[egui::ClippedPrimitive],
        textures: &mut egui::TexturesDelta,
        pixels_per_point: f32,
    ) -> anyhow::Result<()> {
        let result =
            self.gpu.check().and_then(|()| surviving(|| self.paint(shapes, textures, pixels_per_point)));
        textures.clear();
        result?
    }

    fn paint(
        &mut self,
        shapes: &[egui::ClippedPrimitive],
        textures: &mut egui::TexturesDelta,
        pixels_per_point: f32,
    ) -> anyhow::Result<()> {
        let gpu = self.gpu.clone();
        let device = gpu.device();
        let queue = gpu.queue();
        let freed = std::mem::take(&mut textures.free);
        for (id, deltas) in textures.set.drain() {
            deltas.iter().for_each(|delta| self.painter.update_texture(device, queue, id, delta));
        }
        if let Some(image) = self.acquire()? {
            let screen = egui_wgpu::ScreenDescriptor {
                size_in_pixels: [self.config.width, self.config.height],
                pixels_per_point,
            };
            let mut encoder = device.create_command_encoder(&Default::default());
            // Only callbacks, of which there are none, would give more to submit.
            self.painter.update_buffers(device, queue, &mut encoder, shapes, &screen);
            let view = image.texture.create_view(&Default::default());
            let color = wgpu::RenderPassColorAttachment {
                view: &view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            };
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(color)],
                ..Default::default()
            });
            self.painter.render(&mut pass.forget_lifetime(), shapes, &screen);
            submit(device, queue, encoder)?;
            self.window.pre_present_notify();
            queue.present(image);
        }
        freed.iter().for_each(|id| self.painter.free_texture(id));
        Ok(())
    }
}
