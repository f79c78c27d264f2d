//! The viewer: a window that shows a `Scene`, and turns the mouse and keys into its commands.

mod app;
mod gizmo;
mod hud;
mod keys;
mod leaving;
mod panel;
mod prompt;
mod screen;
mod theme;
mod viewport;

use std::path::PathBuf;

use anyhow::Context;
use planish_scene::Settings;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use self::app::App;
use crate::args::ViewArgs;

/// What other threads tell the window's.
#[derive(Debug)]
enum Signal {
    /// The scene has work to take in.
    Wake,
    /// The system's dialog has closed, with these files chosen.
    Chosen(Vec<PathBuf>),
}

struct Handler<'a> {
    args: &'a ViewArgs,
    settings: Settings,
    proxy: EventLoopProxy<Signal>,
    app: Option<App<'a>>,
    result: anyhow::Result<()>,
}

pub fn run(args: &ViewArgs) -> anyhow::Result<()> {
    let mut settings = args.scene.settings()?;
    settings.watch = args.watch;
    settings.interactive = true;
    settings.plays = true;
    crate::render::check_files(&args.scene.files)?;
    let event_loop = EventLoop::with_user_event().build().inspect_err(|error| log::info!("{error}")).ok().context(
        "there is no display to open a window on; set DISPLAY or WAYLAND_DISPLAY, or draw a picture with `planish render FILE -o out.png`",
    )?;
    let mut handler = Handler { args, settings, proxy: event_loop.create_proxy(), app: None, result: Ok(()) };
    event_loop.run_app(&mut handler).context("the connection to the display has ended")?;
    handler.result
}

impl Handler<'_> {
    /// Runs a step of the application, and ends the loop if that fails or asks to quit.
    fn step(&mut self, event_loop: &ActiveEventLoop, step: impl FnOnce(&mut App) -> anyhow::Result<()>) {
        let Some(app) = self.app.as_mut().filter(|_| self.result.is_ok()) else { return };
        self.result = step(app);
        if self.result.is_err() || app.is_quitting {
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Signal> for Handler<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.app.is_none() {
            self.result = App::new(event_loop, self.args, self.settings.clone(), self.proxy.clone())
                .map(|app| self.app = Some(app));
            if self.result.is_err() {
                event_loop.exit();
            }
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(app)) = (cause, &mut self.app) {
            app.redraw_soon();
            event_loop.set_control_flow(ControlFlow::Wait);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, signal: Signal) {
        self.step(event_loop, |app| app.signal(signal));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.step(event_loop, |app| app.window_event(event));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let next = self.app.as_ref().and_then(|app| app.next_redraw);
        event_loop.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The surface must go while its display is still there.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(app) = self.app.take() {
            app.close();
        }
    }
}
