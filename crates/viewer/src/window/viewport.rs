//! The part of the window that shows the scene, and moves its camera.
//!
//! The scene is drawn into a texture of its own, so that using the panel does not draw it again.

use std::time::{Duration, Instant};

use egui::{Color32, PointerButton, Rect, Sense, TextureId, Ui, pos2};
use planish_render::Camera;
use planish_scene::{Problem, Scene};

use super::screen::Screen;

const DEGREES_PER_POINT: f64 = 0.4;
const SPIN_DEGREES_PER_SECOND: f64 = 40.0;
/// The logarithm of the zoom for each point that the wheel or the mouse moves.
const ZOOM_PER_POINT: f64 = 0.004;

#[derive(Default)]
pub struct Viewport {
    pub is_spinning: bool,
    /// How long the last picture took.
    pub frame_time: Duration,
    target: Option<(wgpu::Texture, TextureId)>,
    /// What the target holds.
    drawn: Option<(Camera, u64)>,
}

impl Viewport {
    pub fn size(&self) -> Option<[u32; 2]> {
        self.target.as_ref().map(|(texture, _)| [texture.width(), texture.height()])
    }

    /// Takes the rest of `ui`, and draws the scene there if it has changed.
    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene, screen: &mut Screen) -> Result<(), Problem> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::drag());
        let most = screen.gpu.device().limits().max_texture_dimension_2d;
        let size = [rect.width(), rect.height()]
            .map(|side| ((side * ui.pixels_per_point()).round() as u32).clamp(1, most));
        scene.aspect = f64::from(size[0]) / f64::from(size[1]);
        self.steer(ui, &response, &mut scene.camera);

        if self.size() != Some(size) {
            let texture = scene.target(size)?;
            let view = texture.create_view(&Default::default());
            let id =
                screen.painter.register_native_texture(screen.gpu.device(), &view, wgpu::FilterMode::Nearest);
            self.target
                .replace((texture, id))
                .into_iter()
                .for_each(|(_, old)| screen.painter.free_texture(&old));
            self.drawn = None;
        }
        let Some((texture, id)) = &self.target else { return Ok(()) };
        ui.painter().image(*id, rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        if self.drawn.replace((scene.camera, scene.revision())) != self.drawn {
            let (start, mut encoder) =
                (Instant::now(), screen.gpu.device().create_command_encoder(&Default::default()));
            scene.draw(&mut encoder, texture)?;
            screen.gpu.queue().submit([encoder.finish()]);
            // Waiting keeps slow frames from queueing up behind the mouse, and gives their true time.
            planish_gpu::internal::wait(screen.gpu.device())?;
            self.frame_time = start.elapsed();
            log::debug!("drew the scene in {:?}", self.frame_time);
        }
        Ok(())
    }

    fn steer(&self, ui: &Ui, response: &egui::Response, camera: &mut Camera) {
        let (has_shift, scroll, pinch, seconds) = ui.input(|input| {
            (input.modifiers.shift, input.smooth_scroll_delta().y, input.zoom_delta(), input.stable_dt)
        });
        // The first frame of a drag also has whatever the mouse did before the button went down.
        let since_press = ui.input(|input| Some(input.pointer.latest_pos()? - input.pointer.press_origin()?));
        let moved =
            if response.drag_started() { since_press.unwrap_or_default() } else { response.drag_delta() };
        let [right, down] = [moved.x, moved.y].map(f64::from);
        let height = f64::from(response.rect.height().max(1.0));
        if response.dragged_by(PointerButton::Middle) || response.dragged() && has_shift {
            camera.pan(right / height, -down / height);
        } else if response.dragged_by(PointerButton::Secondary) {
            camera.zoom((-down * ZOOM_PER_POINT).exp());
        } else if response.dragged() {
            camera.orbit(-right * DEGREES_PER_POINT, down * DEGREES_PER_POINT);
        }
        if response.hovered() {
            camera.zoom((f64::from(scroll) * ZOOM_PER_POINT).exp() * f64::from(pinch));
        }
        if self.is_spinning {
            camera.orbit(-SPIN_DEGREES_PER_SECOND * f64::from(seconds.min(0.5)), 0.0);
            ui.request_repaint();
        }
    }
}
