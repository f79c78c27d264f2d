//! Asks for a file to open or to export to: by typing its path, or through the system's dialog.

use std::path::PathBuf;

use planish_pipeline::{Accuracy, ENDINGS};
use planish_scene::{Command, ObjectId, Scene};
use winit::event_loop::EventLoopProxy;

use super::Signal;
use crate::values;

pub struct Prompt {
    /// The object to export, or `None` to open files.
    object: Option<ObjectId>,
    path: String,
    is_new: bool,
    fineness: Fineness,
    /// What has been typed for a tolerance, and for a budget.
    amounts: [String; 2],
}

/// What decides how many faces are exported.
#[derive(Clone, Copy, PartialEq)]
enum Fineness {
    Level,
    Tolerance,
    Triangles,
}

pub enum Answer {
    Pending,
    Cancelled,
    Given(Command),
}

impl Prompt {
    fn new(object: Option<ObjectId>, path: String) -> Self {
        Self {
            object,
            path,
            is_new: true,
            fineness: Fineness::Level,
            amounts: ["0.01%", "20000"].map(str::to_owned),
        }
    }

    /// `None` is the level on screen.
    fn accuracy(&self) -> Result<Option<Accuracy>, &'static str> {
        match self.fineness {
            Fineness::Level => Ok(None),
            Fineness::Tolerance => values::tolerance(&self.amounts[0]).map(Some),
            Fineness::Triangles => values::count(&self.amounts[1]).map(Accuracy::Triangles).map(Some),
        }
    }

    fn choose_fineness(&mut self, ui: &mut egui::Ui, scene: &Scene, id: ObjectId) {
        let (before, level) = (self.fineness, scene.statistics().map_or(0, |statistics| statistics.level));
        ui.horizontal(|ui| {
            ui.radio_value(&mut self.fineness, Fineness::Level, format!("Level {level}"));
            let choices = [(Fineness::Tolerance, "Tolerance"), (Fineness::Triangles, "Triangles")];
            for ((fineness, label), amount) in choices.into_iter().zip(&mut self.amounts) {
                ui.add_space(8.0);
                ui.radio_value(&mut self.fineness, fineness, label);
                if ui.add(egui::TextEdit::singleline(amount).desired_width(64.0)).changed() {
                    self.fineness = fineness;
                }
            }
        });
        if let Err(advice) = self.accuracy() {
            ui.colored_label(ui.visuals().error_fg_color, advice);
        }
        // A name that says the level would be wrong for the others.
        let [by_level, other] = [format!("-level{level}."), "-smooth.".to_owned()];
        let proposed = scene.export_name(id).unwrap_or_default().display().to_string();
        if self.fineness != before
            && [proposed.clone(), proposed.replace(&by_level, &other)].contains(&self.path)
        {
            self.path =
                if self.fineness == Fineness::Level { proposed } else { proposed.replace(&by_level, &other) };
        }
    }

    /// Opens the system's dialog at once.
    pub fn open(proxy: &EventLoopProxy<Signal>) -> Self {
        let prompt = Self::new(None, String::new());
        prompt.browse(proxy);
        prompt
    }

    pub fn export(scene: &Scene) -> Option<Self> {
        let (id, _) = scene.objects().find(|(_, object)| object.is_visible(None))?;
        Some(Self::new(Some(id), scene.export_name(id)?.display().to_string()))
    }

    /// The command for some chosen files.
    pub fn command(&self, paths: Vec<PathBuf>) -> Option<Command> {
        let first = paths.first()?.clone();
        Some(match (self.object, self.accuracy().ok()?) {
            (None, _) => Command::Open(paths),
            (Some(id), None) => Command::Export(id, first),
            (Some(id), Some(accuracy)) => Command::ExportWithin(id, first, accuracy),
        })
    }

    fn browse(&self, proxy: &EventLoopProxy<Signal>) {
        let (dialog, proxy) = (rfd::AsyncFileDialog::new(), proxy.clone());
        let answer = move |files: Vec<rfd::FileHandle>| {
            drop(proxy.send_event(Signal::Chosen(files.iter().map(PathBuf::from).collect())))
        };
        // A dialog must be started on this thread, and waited for on another.
        if self.object.is_some() {
            let path = std::path::absolute(&self.path).unwrap_or_default();
            let dialog = dialog
                .set_directory(path.parent().unwrap_or(&path))
                .set_file_name(path.file_name().unwrap_or_default().to_string_lossy());
            let file = dialog
                .add_filter("Meshes", &["obj", "stl", "ply", "glb", "usda", "usdc", "usdz"])
                .save_file();
            std::thread::spawn(move || answer(pollster::block_on(file).into_iter().collect()));
        } else {
            let files = dialog
                .add_filter(
                    "Models",
                    &Vec::from_iter(
                        ENDINGS.iter().flat_map(|&ending| [ending.to_owned(), ending.to_uppercase()]),
                    ),
                )
                .pick_files();
            std::thread::spawn(move || answer(pollster::block_on(files).unwrap_or_default()));
        }
    }

    pub fn show(&mut self, context: &egui::Context, scene: &Scene, proxy: &EventLoopProxy<Signal>) -> Answer {
        let (mut answer, verb) = (Answer::Pending, if self.object.is_some() { "Export" } else { "Open" });
        let modal = egui::Modal::new(egui::Id::unique("prompt")).show(context, |ui| {
            ui.heading(verb);
            if self.object.is_some() && scene.objects().len() > 1 {
                ui.horizontal_wrapped(|ui| {
                    for (id, object) in scene.objects() {
                        if ui.selectable_value(&mut self.object, Some(id), object.model().name()).clicked() {
                            self.path = scene.export_name(id).unwrap_or_default().display().to_string();
                        }
                    }
                });
            }
            self.object.into_iter().for_each(|id| self.choose_fineness(ui, scene, id));
            let field = ui.add(
                egui::TextEdit::singleline(&mut self.path).desired_width(420.0).hint_text("path/to/cage.obj"),
            );
            if std::mem::take(&mut self.is_new) {
                field.request_focus();
            }
            if self.object.is_some() {
                let exists = std::path::Path::new(&self.path).exists();
                ui.weak(if exists {
                    "This will replace a file."
                } else {
                    "The ending picks the format: .obj, .stl, .ply, .glb, .usda, .usdc or .usdz."
                });
            }
            ui.horizontal(|ui| {
                let is_given =
                    ui.button(verb).clicked() || ui.input(|input| input.key_pressed(egui::Key::Enter));
                if let Some(command) = self
                    .command(vec![self.path.trim().into()])
                    .filter(|_| is_given && !self.path.trim().is_empty())
                {
                    answer = Answer::Given(command);
                }
                if ui.button("Browse…").clicked() {
                    self.browse(proxy);
                }
                if ui.button("Cancel").clicked() {
                    answer = Answer::Cancelled;
                }
            });
        });
        if modal.should_close() { Answer::Cancelled } else { answer }
    }
}
