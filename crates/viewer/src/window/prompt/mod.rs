//! Asks for a file to read or to write: by typing its path, or through the system's dialog.

mod fineness;
mod size;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Color32, RichText, Ui};
use planish::ENDINGS;
use planish_scene::{Command, ObjectId, Scene};
use winit::event_loop::EventLoopProxy;

use self::fineness::Fineness;
use self::size::Size;
use super::Signal;

/// Nobody closes a dialog as soon as this, so one that ends sooner never opened.
const QUICKEST_ANSWER: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    Reference,
    Export(ObjectId),
    SaveCage(ObjectId),
    Screenshot([u32; 2]),
}

pub struct Prompt {
    purpose: Purpose,
    path: String,
    is_new: bool,
    fineness: Fineness,
    size: Size,
    /// When the system's dialog was last asked for.
    browsed: Instant,
    lacks_dialog: bool,
}

pub enum Answer {
    Cancelled,
    Open(Vec<PathBuf>),
    Reference(PathBuf),
    Save(Command),
    Screenshot(PathBuf, [u32; 2]),
}

impl Purpose {
    fn verb(self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::Reference => "Measure from",
            Self::Export(_) => "Export",
            Self::SaveCage(_) => "Save the cage",
            Self::Screenshot(_) => "Screenshot",
        }
    }

    /// Of the files that it writes.
    fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Open | Self::Reference => &[],
            Self::Export(_) => &["obj", "stl", "3mf", "ply", "glb", "usda", "usdc", "usdz", "step"],
            Self::SaveCage(_) => &["obj", "usda", "usdc", "usdz"],
            Self::Screenshot(_) => &["png", "svg"],
        }
    }

    fn proposal(self, scene: &Scene) -> String {
        let path = match self {
            Self::Open | Self::Reference => None,
            Self::Export(id) => scene.export_name(id),
            Self::SaveCage(id) => scene.cage_name(id),
            Self::Screenshot(_) => scene.screenshot_name(Path::new("")).ok(),
        };
        path.unwrap_or_default().display().to_string()
    }
}

impl Prompt {
    /// For a file to read, it opens the system's dialog at once.
    pub fn new(purpose: Purpose, scene: &Scene, proxy: &EventLoopProxy<Signal>) -> Self {
        let mut prompt = Self {
            purpose,
            path: purpose.proposal(scene),
            is_new: true,
            fineness: Fineness::new(),
            size: Size::default(),
            browsed: Instant::now(),
            lacks_dialog: false,
        };
        if purpose.endings().is_empty() {
            prompt.browse(proxy);
        }
        prompt
    }

    /// What the files that were chosen in the system's dialog come to.
    pub fn chosen(&mut self, paths: Vec<PathBuf>) -> Option<Answer> {
        self.lacks_dialog = paths.is_empty() && self.browsed.elapsed() < QUICKEST_ANSWER;
        self.answer(paths)
    }

    fn answer(&self, paths: Vec<PathBuf>) -> Option<Answer> {
        let first = paths.first()?.clone();
        Some(match self.purpose {
            Purpose::Open => Answer::Open(paths),
            Purpose::Reference => Answer::Reference(first),
            Purpose::Export(id) => {
                let export = planish_scene::Export {
                    fineness: self.fineness.chosen().ok()?,
                    size: self.size.chosen().ok()?,
                };
                Answer::Save(Command::Export(id, first, export))
            }
            Purpose::SaveCage(id) => Answer::Save(Command::SaveCage(id, first)),
            Purpose::Screenshot(size) => Answer::Screenshot(first, size),
        })
    }

    fn browse(&mut self, proxy: &EventLoopProxy<Signal>) {
        let dialog = rfd::AsyncFileDialog::new();
        let proxy = proxy.clone();
        let answer = move |files: Vec<rfd::FileHandle>| {
            drop(proxy.send_event(Signal::Chosen(files.iter().map(PathBuf::from).collect())))
        };
        self.browsed = Instant::now();
        // A dialog must be started on this thread, and waited for on another.
        if self.purpose.endings().is_empty() {
            let endings =
                Vec::from_iter(ENDINGS.iter().flat_map(|&ending| [ending.to_owned(), ending.to_uppercase()]));
            let files = dialog.add_filter("Models", &endings).pick_files();
            std::thread::spawn(move || answer(pollster::block_on(files).unwrap_or_default()));
        } else {
            let path = std::path::absolute(&self.path).unwrap_or_default();
            let dialog = dialog
                .set_directory(path.parent().unwrap_or(&path))
                .set_file_name(path.file_name().unwrap_or_default().to_string_lossy());
            let file =
                dialog.add_filter(self.purpose.endings().join(", "), self.purpose.endings()).save_file();
            std::thread::spawn(move || answer(pollster::block_on(file).into_iter().collect()));
        }
    }

    fn options(&mut self, ui: &mut Ui, scene: &Scene) {
        let before = self.purpose;
        match &mut self.purpose {
            Purpose::Export(id) | Purpose::SaveCage(id) if scene.objects().len() > 1 => {
                ui.horizontal_wrapped(|ui| {
                    scene
                        .objects()
                        .for_each(|(other, object)| drop(ui.radio_value(id, other, object.model().name())))
                });
                if self.purpose != before {
                    self.path = self.purpose.proposal(scene);
                }
            }
            Purpose::Screenshot(size) => drop(ui.horizontal(|ui| {
                for (label, side) in ["Width", "Height"].into_iter().zip(&mut *size) {
                    ui.label(label);
                    ui.add(
                        egui::DragValue::new(side)
                            .range(1..=scene.gpu().device().limits().max_texture_dimension_2d)
                            .speed(4),
                    );
                }
                if ui.button("Twice that").clicked() {
                    *size = size.map(|side| 2 * side);
                }
            })),
            Purpose::Open | Purpose::Reference | Purpose::Export(_) | Purpose::SaveCage(_) => {}
        }
        if let Purpose::Export(_) = self.purpose {
            self.size.show(ui);
            self.fineness.show(
                ui,
                scene.statistics().map_or(0, |statistics| statistics.level),
                self.purpose.proposal(scene),
                &mut self.path,
            );
        }
    }

    /// `None` until there is an answer.
    pub fn show(
        &mut self,
        context: &egui::Context,
        scene: &Scene,
        proxy: &EventLoopProxy<Signal>,
    ) -> Option<Answer> {
        let mut answer = None;
        let endings = self.purpose.endings();
        let modal = egui::Modal::new(egui::Id::unique("prompt")).show(context, |ui| {
            ui.heading(self.purpose.verb());
            self.options(ui, scene);
            let field = ui.add(
                egui::TextEdit::singleline(&mut self.path).desired_width(420.0).hint_text("path/to/cage.obj"),
            );
            if std::mem::take(&mut self.is_new) {
                field.request_focus();
            }
            let path = PathBuf::from(self.path.trim());
            let replaces = !endings.is_empty() && path.exists();
            if replaces {
                ui.label(
                    RichText::new(" This file exists, and will be replaced. ")
                        .color(Color32::BLACK)
                        .background_color(ui.visuals().warn_fg_color),
                );
            } else if !endings.is_empty() {
                ui.label(format!("The ending picks the format: .{}", endings.join(", .")));
            }
            if self.lacks_dialog {
                ui.colored_label(
                    ui.visuals().warn_fg_color,
                    "This desktop has no file dialog to open, so type the path.",
                );
            }
            ui.horizontal(|ui| {
                let is_given = ui.button(if replaces { "Replace" } else { self.purpose.verb() }).clicked()
                    || ui.input(|input| input.key_pressed(egui::Key::Enter));
                if is_given && path != Path::new("") {
                    answer = self.answer(vec![path]);
                }
                if ui.button("Browse…").clicked() {
                    self.browse(proxy);
                }
                if ui.button("Cancel").clicked() {
                    answer = Some(Answer::Cancelled);
                }
            });
        });
        answer.or(modal.should_close().then_some(Answer::Cancelled))
    }
}
