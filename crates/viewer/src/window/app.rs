//! The open window: what it does with each event, and what it lays out in each frame.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Align2, ViewportId};
use planish_mesh::Problem;
use planish_scene::{Command, Scene, Settings};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::keyboard::ModifiersState;

use super::keys::{self, Action, HELP};
use super::leaving::{self, Departure, Verdict};
use super::panel::Panel;
use super::prompt::{Answer, Prompt, Purpose};
use super::screen::Screen;
use super::viewport::Viewport;
use super::{Signal, hud};
use crate::args::ViewArgs;
use crate::messages;

const PANEL_WIDTH: f32 = 290.0;
const MOST_FAILURES: u32 = 3;
const NOTICE_TIME: Duration = Duration::from_secs(5);

pub struct App<'a> {
    pub is_quitting: bool,
    pub next_redraw: Option<Instant>,
    args: &'a ViewArgs,
    proxy: EventLoopProxy<Signal>,
    scene: Scene,
    screen: Screen,
    input: egui_winit::State,
    modifiers: ModifiersState,
    viewport: Viewport,
    panel: Panel,
    shows_panel: bool,
    shows_help: bool,
    prompt: Option<Prompt>,
    /// What waits until unsaved creases have been saved or given up.
    departure: Option<Departure>,
    /// Files arrive one event each, and are opened together at the next frame.
    dropped: Vec<PathBuf>,
    notice: Option<(String, Instant)>,
    /// The first files are on screen.
    has_started: bool,
    /// The error and the warnings that standard error has already had.
    reported: Vec<Problem>,
    title: String,
    /// How often the device has failed since it last showed a finished picture.
    failures: u32,
}

impl<'a> App<'a> {
    pub fn new(
        event_loop: &ActiveEventLoop,
        args: &'a ViewArgs,
        settings: Settings,
        proxy: EventLoopProxy<Signal>,
    ) -> anyhow::Result<Self> {
        let [width, height] = args.scene.viewing.size();
        let screen = Screen::new(event_loop, [width, height])?;
        let waker = proxy.clone();
        let mut scene =
            Scene::new(screen.gpu.clone(), settings, move || drop(waker.send_event(Signal::Wake)));
        scene.camera = args.scene.viewing.camera();
        scene.aspect = (f64::from(width) - f64::from(PANEL_WIDTH)).max(1.0) / f64::from(height);
        scene.apply(Command::Open(args.scene.files.clone()));
        let input = super::theme::input(&screen.window);
        Ok(Self {
            is_quitting: false,
            next_redraw: None,
            args,
            proxy,
            scene,
            screen,
            input,
            modifiers: ModifiersState::default(),
            viewport: Viewport::default(),
            panel: Panel::default(),
            shows_panel: true,
            shows_help: false,
            prompt: None,
            departure: None,
            dropped: Vec::new(),
            notice: None,
            has_started: false,
            reported: Vec::new(),
            title: String::new(),
            failures: 0,
        })
    }

    /// Lets an export that is under way finish.
    pub fn close(mut self) {
        self.screen.window.set_visible(false);
        self.scene.finish_saving();
        messages::timings(&self.scene.journal(), &self.args.scene.running);
    }

    pub fn redraw_soon(&mut self) {
        self.next_redraw = None;
        self.screen.window.request_redraw();
    }

    pub fn signal(&mut self, signal: Signal) -> anyhow::Result<()> {
        if let Signal::Chosen(paths) = signal
            && let Some(answer) = self.prompt.as_mut().and_then(|prompt| prompt.chosen(paths))
        {
            self.take(answer);
        }
        self.redraw_soon();
        self.catch_up()
    }

    #[allow(clippy::wildcard_enum_match_arm, reason = "egui takes all the other events")]
    pub fn window_event(&mut self, event: WindowEvent) -> anyhow::Result<()> {
        let is_typing =
            self.prompt.is_some() || self.departure.is_some() || self.input.egui_ctx().text_edit_focused();
        match &event {
            WindowEvent::RedrawRequested => return self.redraw(),
            WindowEvent::CloseRequested => self.act(Action::Quit),
            WindowEvent::Destroyed => self.is_quitting = true,
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::DroppedFile(path) => self.dropped.push(path.clone()),
            WindowEvent::KeyboardInput { event: key, is_synthetic: false, .. } => {
                let action =
                    keys::action(key, self.modifiers).filter(|action| !is_typing || *action == Action::Quit);
                if let Some(action) = action {
                    self.act(action);
                }
                if !is_typing {
                    return Ok(());
                }
            }
            _ => {}
        }
        if self.input.on_window_event(&self.screen.window, &event).repaint {
            self.redraw_soon();
        }
        Ok(())
    }

    fn act(&mut self, action: Action) {
        let first_shown = self.scene.objects().find(|open| open.1.is_visible(None)).map(|open| open.0);
        let size = self.viewport.size().unwrap_or(self.args.scene.viewing.size());
        match action {
            Action::Scene(command) => self.scene.apply(command),
            Action::Play => self.viewport.is_spinning ^= !self.panel.player.toggle(&self.scene),
            Action::Help => self.shows_help ^= true,
            Action::Panel => self.shows_panel ^= true,
            Action::Dismiss if self.shows_help => self.shows_help = false,
            Action::Dismiss => {
                self.notice = None;
                self.scene.apply(Command::Select(Vec::new()));
            }
            Action::Open => self.ask(Some(Purpose::Open)),
            Action::ChooseReference => self.ask(Some(Purpose::Reference)),
            Action::Export => self.ask(first_shown.map(Purpose::Export)),
            Action::SaveCage => self.ask(
                leaving::unsaved(&self.scene).map(|unsaved| unsaved.0).or(first_shown).map(Purpose::SaveCage),
            ),
            Action::SizedScreenshot => self.ask(Some(Purpose::Screenshot(size))),
            Action::Quit => self.leave(Departure::Quit),
            Action::FlyTo(handle) => {
                self.scene.apply(Command::Select(vec![handle]));
                self.scene
                    .camera_at(handle)
                    .into_iter()
                    .for_each(|camera| self.viewport.fly(self.scene.camera, camera));
            }
            Action::PrintCamera => {
                let flags = planish_scene::options::camera_flags(&self.scene.camera);
                let _ = writeln!(std::io::stdout(), "{flags}");
                self.notice = Some((flags, Instant::now()));
            }
            Action::Screenshot => {
                self.scene
                    .screenshot(Path::new(""), size)
                    .err()
                    .into_iter()
                    .for_each(|problem| self.tell("error: ", problem.to_string()));
            }
        }
        self.redraw_soon();
    }

    fn ask(&mut self, purpose: Option<Purpose>) {
        self.prompt = purpose.map(|purpose| Prompt::new(purpose, &self.scene, &self.proxy));
    }

    fn take(&mut self, answer: Answer) {
        self.prompt = None;
        match answer {
            Answer::Cancelled => self.departure = None,
            Answer::Open(paths) => self.leave(Departure::Open(paths)),
            Answer::Save(command) => self.scene.apply(command),
            Answer::Reference(path) => {
                let mut settings = self.scene.settings().clone();
                settings.reference = Some(path);
                self.scene.apply(Command::Set(Box::new(settings)));
            }
            Answer::Screenshot(path, size) => {
                let is_figure = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg"));
                let save = if is_figure { Scene::save_figure } else { Scene::save_picture };
                match self.scene.refuse_inputs(&path).and_then(|()| save(&mut self.scene, &path, size)) {
                    Ok(()) => self.tell("", format!("saved {}", path.display())),
                    Err(problem) => self.tell("error: ", problem.to_string()),
                }
            }
        }
        self.redraw_soon();
    }

    /// Goes at once, unless there are creases to ask about first.
    fn leave(&mut self, departure: Departure) {
        self.prompt = None;
        self.departure = Some(departure);
        if leaving::unsaved(&self.scene).is_none() {
            self.depart();
        }
    }

    fn depart(&mut self) {
        match self.departure.take() {
            Some(Departure::Quit) => self.is_quitting = true,
            Some(Departure::Open(paths)) => self.scene.apply(Command::Open(paths)),
            None => {}
        }
    }

    /// Says something for a few seconds in the window, and for good on standard error.
    fn tell(&mut self, prefix: &str, text: String) {
        messages::say(prefix, &text);
        let earlier = self
            .notice
            .take()
            .filter(|notice| notice.1.elapsed() < NOTICE_TIME / 50)
            .map(|notice| notice.0 + "\n");
        self.notice = Some((earlier.unwrap_or_default() + &text, Instant::now()));
    }

    /// Takes in finished work, and reports what is new. If the first files fail, so does the command.
    fn catch_up(&mut self) -> anyhow::Result<()> {
        self.scene.update();
        let mut journal = self.scene.journal();
        let current: Vec<Problem> = journal.warnings.iter().chain(self.scene.error()).cloned().collect();
        if !self.has_started {
            if let Some(error) = self.scene.error().filter(|_| !self.args.watch) {
                return Err(error.clone().into());
            }
            self.has_started = self.scene.statistics().is_some();
            if self.has_started {
                self.args.scene.viewing.restore(&mut self.scene.camera);
            }
            messages::report(&mut journal, &self.args.scene.running)?;
        }
        let is_new = |problem: &&Problem| !self.reported.contains(problem);
        journal
            .warnings
            .iter()
            .filter(is_new)
            .for_each(|warning| messages::say("warning: ", &warning.to_string()));
        self.scene
            .error()
            .filter(is_new)
            .into_iter()
            .for_each(|error| messages::say("error: ", &error.to_string()));
        self.reported = current;
        let news = self.scene.take_news();
        news.warnings.into_iter().for_each(|warning| self.tell("warning: ", warning.to_string()));
        news.notes.into_iter().for_each(|note| self.tell("", note));
        Ok(())
    }

    fn redraw(&mut self) -> anyhow::Result<()> {
        if !self.dropped.is_empty() {
            let paths = std::mem::take(&mut self.dropped);
            self.leave(Departure::Open(paths));
        }
        self.catch_up()?;
        let context = self.input.egui_ctx().clone();
        let mut actions = Vec::new();
        let mut output = context
            .run_ui(self.input.take_egui_input(&self.screen.window), |ui| self.lay_out(ui, &mut actions));
        self.input.handle_platform_output(&self.screen.window, std::mem::take(&mut output.platform_output));
        let shapes = context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        match self.screen.present(&shapes, &mut output.textures_delta, output.pixels_per_point) {
            Ok(()) if self.scene.is_busy() => {}
            Ok(()) => self.failures = 0,
            Err(error) => return self.recover(error),
        }
        if self.title != self.scene.title() {
            self.title = self.scene.title();
            self.screen.window.set_title(&self.title);
        }
        let delay = output
            .viewport_output
            .get(&ViewportId::ROOT)
            .map_or(Duration::MAX, |viewport| viewport.repaint_delay);
        self.next_redraw = Instant::now().checked_add(delay);
        actions.into_iter().for_each(|action| self.act(action));
        Ok(())
    }

    /// Starts again on a new device, as after a driver's reset. Nothing that is open or edited is lost.
    fn recover(&mut self, error: anyhow::Error) -> anyhow::Result<()> {
        self.failures += 1;
        if self.failures > MOST_FAILURES {
            return Err(error);
        }
        self.screen.renew()?;
        self.scene.move_to(self.screen.gpu.clone());
        // The level may be what it failed on.
        if self.failures > 1 {
            self.scene.apply(Command::SetLevel(0));
        }
        self.input = super::theme::input(&self.screen.window);
        self.viewport = Viewport::default();
        self.tell("warning: ", format!("{error}; it has been opened again"));
        self.redraw_soon();
        Ok(())
    }

    fn lay_out(&mut self, ui: &mut egui::Ui, actions: &mut Vec<Action>) {
        let played = self.panel.player.advance(&self.scene);
        let is_playing = played.is_some();
        if let Some(pose) = played {
            self.scene.apply(Command::SetPose(pose));
            ui.request_repaint();
        }
        if self.shows_panel {
            let panel = egui::Panel::right("panel").exact_size(PANEL_WIDTH).resizable(false);
            panel.show(ui, |ui| self.panel.show(ui, &self.scene, self.viewport.frame_time, actions));
        }
        let corner = ui.available_rect_before_wrap();
        let failure = self.viewport.show(ui, &mut self.scene, &mut self.screen).err();
        hud::show(ui, corner, &self.scene);
        self.notice = self.notice.take().filter(|notice| notice.1.elapsed() < NOTICE_TIME);
        let visuals = ui.visuals();
        let lines = [
            failure.as_ref().or(self.scene.error()).map(|error| (error.to_string(), visuals.error_fg_color)),
            self.notice.as_ref().map(|notice| {
                (planish_mesh::printable(&notice.0.replace('\n', "; ")), visuals.strong_text_color())
            }),
            self.scene.statistics().filter(|shown| shown.hides_edges).map(|shown| {
                (
                    format!("Level {} has edges too close to draw; zoom in to see them", shown.level),
                    visuals.text_color(),
                )
            }),
            (self.scene.is_busy() && !is_playing).then(|| ("Working…".to_owned(), visuals.text_color())),
        ];
        if lines.iter().any(Option::is_some) {
            hud::card(
                ui,
                "messages",
                Align2::LEFT_BOTTOM,
                corner.left_bottom() + egui::vec2(8.0, -8.0),
                corner.width() - 32.0,
                |ui| {
                    lines.into_iter().flatten().for_each(|(text, color)| drop(ui.colored_label(color, text)));
                },
            );
        }
        self.notice
            .iter()
            .for_each(|notice| ui.request_repaint_after(NOTICE_TIME.saturating_sub(notice.1.elapsed())));

        let help = egui::Window::new("Keys")
            .open(&mut self.shows_help)
            .collapsible(false)
            .resizable(false)
            .vscroll(corner.height() < 560.0);
        let help = help.default_height(corner.height() - 70.0);
        help.anchor(Align2::LEFT_TOP, [12.0, 12.0]).show(ui, |ui| {
            egui::Grid::new("keys").striped(true).show(ui, |ui| {
                for (key, effect) in HELP {
                    ui.strong(key);
                    ui.label(effect);
                    ui.end_row();
                }
            })
        });
        if let Some(prompt) = &mut self.prompt {
            if let Some(answer) = prompt.show(ui, &self.scene, &self.proxy) {
                self.take(answer);
            }
        } else if let Some(departure) = self.departure.as_ref().filter(|_| !self.scene.is_saving()) {
            match leaving::ask(ui, &self.scene, departure) {
                None => return,
                Some(Verdict::Save(id)) => self.ask(Some(Purpose::SaveCage(id))),
                Some(Verdict::Discard) => self.depart(),
                Some(Verdict::Cancel) => self.departure = None,
            }
            ui.request_repaint();
        }
    }
}
