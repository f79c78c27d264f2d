//! The part of the window that shows the scene, moves its camera, and selects.
//!
//! The scene is drawn into a texture of its own, so that using the panel or pointing at the cage does not draw it again.

use std::time::{Duration, Instant};

use egui::{Align2, Color32, PointerButton, Pos2, Rect, Response, Sense, Stroke, TextureId, Ui, pos2, vec2};
use glam::DVec3;
use planish_mesh::Problem;
use planish_render::Camera;
use planish_scene::{Command, Handle, Scene};

use super::screen::Screen;
use super::{gizmo, hud};

const DEGREES_PER_POINT: f64 = 0.4;
const SPIN_DEGREES_PER_SECOND: f64 = 40.0;
/// The logarithm of the zoom for each point that the wheel or the mouse moves.
const ZOOM_PER_POINT: f64 = 0.004;
const FLIGHT_TIME: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Viewport {
    pub is_spinning: bool,
    /// How long the last picture took.
    pub frame_time: Duration,
    target: Option<(wgpu::Texture, TextureId)>,
    /// What the target holds.
    drawn: Option<(Camera, u64)>,
    /// From where, to where, and since when.
    flight: Option<(Camera, Camera, Instant)>,
    /// What was selected before the last click, which may turn out to be half of a double one.
    before_click: Option<Vec<Handle>>,
}

/// The viewport in the window's points, and its size in pixels.
#[derive(Clone, Copy)]
struct Area(Rect, [u32; 2]);

impl Area {
    fn pixel(self, point: Pos2) -> [f64; 2] {
        let share = (point - self.0.min) / self.0.size();
        [f64::from(share.x) * f64::from(self.1[0]), f64::from(share.y) * f64::from(self.1[1])]
    }

    fn point(self, [x, y]: [f64; 2]) -> Pos2 {
        self.0.min + self.0.size() * vec2(x as f32 / self.1[0] as f32, y as f32 / self.1[1] as f32)
    }
}

fn between(from: Camera, mut to: Camera, share: f64) -> Camera {
    let share = share * share * (3.0 - 2.0 * share);
    to.azimuth = from.azimuth + share * ((to.azimuth - from.azimuth + 180.0).rem_euclid(360.0) - 180.0);
    to.elevation = from.elevation + share * (to.elevation - from.elevation);
    to.distance = from.distance + share * (to.distance - from.distance);
    to.target = DVec3::from(from.target).lerp(to.target.into(), share).into();
    to
}

impl Viewport {
    pub fn size(&self) -> Option<[u32; 2]> {
        self.target.as_ref().map(|(texture, _)| [texture.width(), texture.height()])
    }

    pub fn fly(&mut self, from: Camera, to: Camera) {
        self.flight = Some((from, to, Instant::now()));
    }

    /// Takes the rest of `ui`, and draws the scene there if it has changed.
    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene, screen: &mut Screen) -> Result<(), Problem> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let most = screen.gpu.device().limits().max_texture_dimension_2d;
        let size = [rect.width(), rect.height()]
            .map(|side| ((side * ui.pixels_per_point()).round() as u32).clamp(1, most));
        scene.aspect = f64::from(size[0]) / f64::from(size[1]);
        scene.set_pixels_per_point(ui.pixels_per_point());
        self.steer(ui, &response, Area(rect, size), scene)?;
        let pointed = self.select(ui, &response, Area(rect, size), scene);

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
            let start = Instant::now();
            let mut encoder = screen.gpu.device().create_command_encoder(&Default::default());
            scene.draw(&mut encoder, texture)?;
            planish_gpu::submit(screen.gpu.device(), screen.gpu.queue(), encoder)?;
            // Waiting keeps slow frames from queueing up behind the mouse, and gives their true time.
            planish_gpu::wait(screen.gpu.device())?;
            self.frame_time = start.elapsed();
            log::debug!("drew the scene in {:?}", self.frame_time);
        }
        pointed
            .into_iter()
            .for_each(|(pointer, handle)| point_out(ui, Area(rect, size), scene, pointer, handle));
        if let Some(camera) = gizmo::show(ui, rect, &scene.camera) {
            self.fly(scene.camera, camera);
            ui.request_repaint();
        }
        Ok(())
    }

    fn steer(&mut self, ui: &Ui, response: &Response, area: Area, scene: &mut Scene) -> Result<(), Problem> {
        let (has_shift, scroll, pinch, seconds) = ui.input(|input| {
            (input.modifiers.shift, input.smooth_scroll_delta().y, input.zoom_delta(), input.stable_dt)
        });
        let (origin, pointer) = ui.input(|input| (input.pointer.press_origin(), input.pointer.latest_pos()));
        // The first frame of a drag also has whatever the mouse did before it was taken for one.
        let moved = if response.drag_started() {
            pointer.zip(origin).map(|(now, then)| now - then).unwrap_or_default()
        } else {
            response.drag_delta()
        };
        let [right, down] = [moved.x, moved.y].map(f64::from);
        let height = f64::from(area.0.height().max(1.0));
        let mut factor = if response.hovered() {
            (f64::from(scroll) * ZOOM_PER_POINT).exp() * f64::from(pinch)
        } else {
            1.0
        };
        if response.dragged_by(PointerButton::Middle) || response.dragged() && has_shift {
            scene.camera.pan(right / height, -down / height);
        } else if response.dragged_by(PointerButton::Secondary) {
            factor *= (-down * ZOOM_PER_POINT).exp();
        } else if response.dragged() {
            scene.camera.orbit(-right * DEGREES_PER_POINT, down * DEGREES_PER_POINT);
        }
        if let Some(place) = origin.or(pointer).filter(|_| factor != 1.0) {
            scene.zoom_at(area.pixel(place), area.1, factor)?;
        }
        if let Some(place) = pointer.filter(|_| response.double_clicked())
            && let Some(point) = scene.point_at(area.pixel(place), area.1)?
        {
            let mut camera = scene.camera;
            camera.zoom_toward(point, 1.0);
            camera.target = point;
            self.fly(scene.camera, camera);
        }
        self.flight = self.flight.filter(|_| factor == 1.0 && !response.dragged());
        if let Some((from, to, start)) = self.flight {
            let share = start.elapsed().div_duration_f64(FLIGHT_TIME);
            (scene.camera, self.flight) =
                if share < 1.0 { (between(from, to, share), self.flight) } else { (to, None) };
            ui.request_repaint();
        } else if self.is_spinning {
            scene.camera.orbit(-SPIN_DEGREES_PER_SECOND * f64::from(seconds.min(0.5)), 0.0);
            ui.request_repaint();
        }
        Ok(())
    }

    /// Acts on a click, and returns what the pointer is on.
    fn select(
        &mut self,
        ui: &Ui,
        response: &Response,
        area: Area,
        scene: &mut Scene,
    ) -> Option<(Pos2, Handle)> {
        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        let pointer = pointer
            .filter(|_| scene.settings().overlays.cage && !response.dragged() && self.flight.is_none());
        if let Some(before) = self.before_click.take_if(|_| response.double_clicked()) {
            scene.apply(Command::Select(before));
            return None;
        }
        let egui::Modifiers { shift, alt, .. } = ui.input(|input| input.modifiers);
        let handle = if alt { Scene::edge_at } else { Scene::handle_at }(scene, area.pixel(pointer?), area.1);
        if response.clicked() {
            self.before_click = Some(scene.selection().iter().copied().collect());
            if !shift {
                scene.apply(Command::Select(Vec::new()));
            }
            if let Some(handle) = handle {
                scene.apply(if alt { Command::SelectLoop(handle) } else { Command::ToggleSelected(handle) });
            }
            // The panel has been laid out already.
            ui.request_repaint();
        }
        pointer.zip(handle)
    }
}

/// Lights up an edge or a vertex, and names it beside the pointer.
fn point_out(ui: &Ui, area: Area, scene: &Scene, pointer: Pos2, handle: Handle) {
    let painter = ui.painter_at(area.0);
    let glow = Color32::from_rgba_unmultiplied(255, 255, 255, 170);
    let view = scene.camera.view();
    let is_in_front = |ends: &[[f64; 3]; 2]| {
        scene.camera.orthographic || ends.iter().all(|&end| view.transform_point3(end.into()).z < 0.0)
    };
    let instances = scene
        .ends(handle)
        .into_iter()
        .filter(is_in_front)
        .map(|ends| ends.map(|end| area.point(scene.camera.project(end, area.1))));
    let distance = |&[a, b]: &[Pos2; 2]| a.distance(pointer) + b.distance(pointer) - a.distance(b);
    match instances.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
        Some([place, _]) if handle.is_vertex() => {
            _ = painter.circle_stroke(place, 7.0, Stroke::new(2.5, glow))
        }
        Some(ends) => _ = painter.line_segment(ends, Stroke::new(3.5, glow)),
        None => {}
    }
    let (pivot, right) =
        if pointer.x < area.0.center().x { (Align2::LEFT_TOP, 14.0) } else { (Align2::RIGHT_TOP, -14.0) };
    hud::card(ui, "pointed", pivot, pointer + vec2(right, 16.0), area.0.width(), |ui| {
        ui.add(egui::Label::new(egui::RichText::new(hud::description(scene, handle)).strong()).extend());
    });
}
