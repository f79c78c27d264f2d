//! What a picture costs at each level, with the detail that it can show and with every face.

use std::time::Instant;

use anyhow::Result;
use planish_mesh::Choice;
use planish_render::Mode;
use planish_scene::{Command, Detail, Handle, Scene, Settings};
use planish_subdiv::Size;
use serde_json::json;

use super::levels::highest_level;
use super::table::Table;
use super::{Bench, Cage, timing};

const SIZE: [u32; 2] = [1280, 720];
const MODES: [Mode; 3] = [Mode::Solid, Mode::Wire, Mode::Line];

/// A scene as the window has it, drawn off screen.
struct Window {
    scene: Scene,
    target: wgpu::Texture,
}

impl Window {
    /// Applies a command, waits for its result, and draws that. Gives the milliseconds for all of it.
    fn after(&mut self, command: Option<Command>) -> Result<f64> {
        let start = Instant::now();
        let gpu = self.scene.gpu().clone();
        command.into_iter().for_each(|command| self.scene.apply(command));
        self.scene.wait()?;
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        self.scene.draw(&mut encoder, &self.target)?;
        gpu.queue().submit([encoder.finish()]);
        planish_gpu::wait(gpu.device())?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }

    /// The time of a level key in solid mode, and then of a frame in each mode.
    fn at_level(&mut self, level: u32) -> Result<(f64, Vec<f64>)> {
        let key = self.after(Some(Command::SetLevel(level)))?;
        let frames = MODES.iter().map(|_| {
            let frame = timing::median(7, || self.after(None))?;
            self.after(Some(Command::NextMode)).map(|_| frame)
        });
        let frames = frames.collect::<Result<_>>()?;
        self.after(Some(Command::NextMode)).map(|_| (key, frames))
    }

    /// The time from a move of the sharpness slider until the new surface is ready to draw.
    fn slider(&mut self) -> Result<f64> {
        let Some((id, object)) = self.scene.objects().next() else { anyhow::bail!("nothing is open") };
        let face = object.model().mesh()?.topology().face(0);
        let mut value = 0.0;
        self.scene.apply(Command::SelectLoop(Handle::new(id, 0, [face[0], face[1]])));
        let time = timing::median(9, || {
            value += 0.35;
            let start = Instant::now();
            self.scene.apply(Command::DragSharpness(value));
            self.scene.wait()?;
            Ok(start.elapsed().as_secs_f64() * 1e3)
        })?;
        [Command::Undo, Command::Select(Vec::new()), Command::ToggleCage]
            .into_iter()
            .try_for_each(|command| self.after(Some(command)).map(drop))?;
        Ok(time)
    }
}

pub fn table(bench: &Bench, cage: &Cage) -> Result<Table> {
    let mut table = Table::new(format!(
        "`{}` at 1280 by 720, in milliseconds: a frame in each mode, with `--detail auto` and then `full`; a level key, \
         to the new picture; a move of the sharpness slider, until the frame can start; and the whole of `planish render`.",
        cage.name
    ));
    let file = bench.saved(&cage.mesh)?;
    let open = |detail: Detail| -> Result<Window> {
        let mut settings = Settings::default();
        settings.detail = detail;
        settings.interactive = true;
        let scene = Scene::new(bench.gpu.clone(), settings, || ());
        let mut window = Window { target: scene.target(SIZE)?, scene };
        window.after(Some(Command::Open(vec![file.clone()])))?;
        // The first frames of each kind compile its shaders.
        window.at_level(cage.level_with(100_000)?.max(3))?;
        window.after(Some(Command::SetLevel(0)))?;
        // Opened afresh, it has nothing in its cache.
        window.after(Some(Command::Open(vec![file.clone()])))?;
        Ok(window)
    };
    let mut auto = open(Detail::Auto)?;
    let mut full = open(Detail::Full)?;
    let highest = highest_level(cage)?;
    for level in (0..=10).chain([15]) {
        let mut row = json!({ "level": level, "faces": Size::of(&cage.mesh, level)?.faces });
        let (key, frames) = auto.at_level(level)?;
        let in_full = (level <= highest).then(|| full.at_level(level)).transpose()?;
        MODES.iter().zip(frames).for_each(|(mode, ms)| row[mode.name()] = json!(ms));
        for (slot, mode) in MODES.iter().enumerate() {
            row[format!("full {}", mode.name())] = json!(in_full.as_ref().map(|in_full| in_full.1[slot]));
        }
        let render = |_| {
            timing::whole_process(|command| {
                command.arg("render").arg(&file).args(["-o", "-", "-l", &level.to_string()]);
            })
        };
        let mut runs = (0..3).map(render).collect::<Result<Vec<_>>>()?;
        runs.sort_by(|a, b| a[0].total_cmp(&b[0]));
        row["level key"] = json!(key);
        row["slider"] = json!(auto.slider()?);
        row["render"] = json!(runs[1][0]);
        row["its MB"] = json!(runs[1][1]);
        table.add(row);
    }
    Ok(table)
}
