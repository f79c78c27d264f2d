//! What a picture costs at each level, with the detail that it can show and with every face.

use std::time::Instant;

use anyhow::Result;
use planish_render::Mode;
use planish_scene::{Choice, Command, Detail, Scene, Settings};
use planish_subdiv::Size;
use serde_json::json;

use super::levels::highest_level;
use super::table::Table;
use super::{Bench, Cage, timing};

const SIZE: [u32; 2] = [1280, 720];

/// A scene as the window has it, drawn off screen.
struct Window {
    scene: Scene,
    target: wgpu::Texture,
}

impl Window {
    /// Applies a command, waits for its result, and draws that. Gives the milliseconds for all of it.
    fn after(&mut self, command: Option<Command>) -> Result<f64> {
        let (start, gpu) = (Instant::now(), self.scene.gpu().clone());
        command.into_iter().for_each(|command| self.scene.apply(command));
        self.scene.wait()?;
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        self.scene.draw(&mut encoder, &self.target)?;
        gpu.queue().submit([encoder.finish()]);
        planish_gpu::internal::wait(gpu.device())?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }

    /// The time of a level key in solid mode, and then of a frame in each mode.
    fn at_level(&mut self, level: u32) -> Result<(f64, Vec<f64>)> {
        let key = self.after(Some(Command::SetLevel(level)))?;
        let frames = Mode::ALL.iter().map(|_| {
            let frame = timing::median(7, || self.after(None))?;
            self.after(Some(Command::NextMode)).map(|_| frame)
        });
        Ok((key, frames.collect::<Result<_>>()?))
    }
}

pub fn table(bench: &Bench, cage: &Cage) -> Result<Table> {
    let mut table = Table::new(format!(
        "`{}` at 1280 by 720, in milliseconds: a frame in each mode, with `--detail auto` and then `full`; a level key, \
         to the new picture; and the whole of `planish render`.",
        cage.name
    ));
    let file = bench.saved(&cage.mesh)?;
    let open = |detail: Detail| -> Result<Window> {
        let mut settings = Settings::default();
        (settings.detail, settings.interactive) = (detail, true);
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
    let (mut auto, mut full, highest) = (open(Detail::Auto)?, open(Detail::Full)?, highest_level(cage)?);
    for level in (0..=10).chain([15]) {
        let mut row = json!({ "level": level, "faces": Size::of(&cage.mesh, level)?.faces });
        let (key, frames) = auto.at_level(level)?;
        let whole = (level <= highest).then(|| full.at_level(level)).transpose()?;
        Mode::ALL.iter().zip(frames).for_each(|((mode, _), ms)| row[mode.name()] = json!(ms));
        for (slot, (mode, _)) in Mode::ALL.iter().enumerate() {
            row[format!("full {}", mode.name())] = json!(whole.as_ref().map(|whole| whole.1[slot]));
        }
        let render = |_| {
            timing::whole_process(|command| {
                command.arg("render").arg(&file).args(["-o", "-", "-l", &level.to_string()]);
            })
        };
        let mut runs = (0..3).map(render).collect::<Result<Vec<_>>>()?;
        runs.sort_by(|a, b| a[0].total_cmp(&b[0]));
        (row["level key"], row["render"], row["its MB"]) = (json!(key), json!(runs[1][0]), json!(runs[1][1]));
        table.add(row);
    }
    Ok(table)
}
