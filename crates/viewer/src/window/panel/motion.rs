//! The panel's timeline, and its sliders for morph targets.

use std::time::Instant;

use egui::{ComboBox, Slider, Ui};
use planish::Pose;
use planish_mesh::{Clip, printable};
use planish_scene::{Command, Scene};

use super::controls::rows;
use crate::window::keys::Action;

/// Plays a scene's clip, round and round.
#[derive(Default)]
pub struct Player {
    /// While it plays: when the time was last moved on.
    since: Option<Instant>,
}

/// Those of the first file that has any.
fn clips(scene: &Scene) -> &[Clip] {
    scene
        .objects()
        .map(|(_, object)| &object.model().asset().clips[..])
        .find(|clips| !clips.is_empty())
        .unwrap_or_default()
}

pub fn has_rig(scene: &Scene) -> bool {
    scene.objects().any(|(_, object)| object.model().asset().has_rig())
}

impl Player {
    /// Plays or pauses. It says whether there is a clip.
    pub fn toggle(&mut self, scene: &Scene) -> bool {
        self.since = (self.since.is_none() && !clips(scene).is_empty()).then(Instant::now);
        !clips(scene).is_empty()
    }

    /// The pose that the clip has come to, while it plays.
    pub fn advance(&mut self, scene: &Scene) -> Option<Pose> {
        let pose = &scene.settings().pose;
        let clip = pose.clip.unwrap_or(0);
        let since = self.since.take()?;
        let seconds = clips(scene).get(clip)?.seconds;
        let passed = self.since.insert(Instant::now()).duration_since(since).as_secs_f32();
        Some(Pose {
            clip: Some(clip),
            time: (pose.time + passed) % seconds.max(f32::MIN_POSITIVE),
            ..pose.clone()
        })
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Vec<Action>) {
        let mut pose = scene.settings().pose.clone();
        if !clips(scene).is_empty() {
            self.timeline(ui, scene, &mut pose);
        }
        targets(ui, scene, &mut pose);
        actions.extend((pose != scene.settings().pose).then_some(Action::Scene(Command::SetPose(pose))));
    }

    fn timeline(&mut self, ui: &mut Ui, scene: &Scene, pose: &mut Pose) {
        let clips = clips(scene);
        let name = |clip: Option<usize>| {
            clip.and_then(|clip| clips.get(clip)).map_or("at rest".to_owned(), |clip| printable(&clip.name))
        };
        ui.horizontal(|ui| {
            let button = egui::Button::new(if self.since.is_some() { "Pause" } else { "Play" })
                .min_size([52.0, 0.0].into());
            if ui.add(button).on_hover_text("Space").clicked() {
                self.toggle(scene);
            }
            ComboBox::from_id_salt("clip")
                .selected_text(name(pose.clip))
                .width(ui.available_width() - 8.0)
                .truncate()
                .show_ui(ui, |ui| {
                    for clip in [None].into_iter().chain((0..clips.len()).map(Some)) {
                        if ui.selectable_value(&mut pose.clip, clip, name(clip)).clicked() {
                            pose.time = 0.0;
                            self.since = self.since.filter(|_| clip.is_some());
                        }
                    }
                });
        });
        let seconds = clips.get(pose.clip.unwrap_or(0)).map_or(0.0, |clip| clip.seconds);
        ui.spacing_mut().slider_width = ui.available_width() - 78.0;
        let timeline =
            Slider::new(&mut pose.time, 0.0..=seconds).clamping(egui::SliderClamping::Edits).suffix(" s");
        if ui.add(timeline.custom_formatter(|time, _| format!("{time:.2}"))).changed() {
            pose.clip.get_or_insert(0);
            self.since = None;
        }
    }
}

/// A slider follows the clip until it is moved.
fn targets(ui: &mut Ui, scene: &Scene, pose: &mut Pose) {
    let weights = scene.target_weights();
    ui.spacing_mut().slider_width = 100.0;
    rows(ui, weights.len(), |ui, shown| {
        for &(name, mut weight) in &weights[shown] {
            ui.horizontal(|ui| {
                let slider = Slider::new(&mut weight, 0.0..=1.0).clamping(egui::SliderClamping::Never);
                if ui.add(slider.custom_formatter(|weight, _| format!("{weight:.2}"))).changed() {
                    pose.weights.insert(name.to_owned(), weight);
                }
                ui.add(egui::Label::new(printable(name)).truncate());
            });
        }
    });
    if !pose.weights.is_empty() && ui.button("Reset the sliders").clicked() {
        pose.weights.clear();
    }
}
