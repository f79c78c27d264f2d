//! Ties the document, the view and the runtime together, and turns commands into changes of them.

mod editing;
mod export;
pub(crate) mod film;
mod navigation;
mod picture;
pub(crate) mod status;
mod turntable;
mod work;

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use planish::Journal;
use planish_gpu::Gpu;
use planish_mesh::{INFINITELY_SHARP, Problem};
use planish_render::{Camera, Renderer};

use self::work::{Outcome, Shared};
use crate::document::Document;
use crate::runtime::watch::{Watch, watch};
use crate::runtime::worker::Worker;
use crate::view::layout::Layout;
use crate::view::shown::Shown;
use crate::{Command, Object, ObjectId, Settings};

/// Open files, the settings that they are drawn with, and a camera.
pub struct Scene {
    /// Where it is seen from.
    pub camera: Camera,
    /// The picture's width over its height, for framing.
    pub aspect: f64,
    /// The size of the first picture, if that is known before it is drawn, so that memory can be kept for it.
    pub first_size: Option<[u32; 2]>,
    pixels_per_point: f32,
    document: Document,
    shown: Shown,
    renderer: Renderer,
    /// What exports and pictures have had to tell.
    journal: Journal,
    /// Of the document, which may be ahead of what is shown.
    layout: Arc<Layout>,
    needs_framing: bool,
    /// Whether the cages have been edited since the last request.
    is_stale: bool,
    /// The up axis that was last taken from a file.
    stated_up: Option<planish_mesh::Axis>,
    /// The size of the last picture, if there has been one.
    size: Option<[u32; 2]>,
    error: Option<Problem>,
    shared: Arc<Shared>,
    worker: Worker,
    outcomes: Receiver<Outcome>,
    unfinished_tasks: usize,
    unfinished_exports: usize,
    revision: u64,
    watch: Option<Watch>,
}

impl Scene {
    /// An empty scene. `wake` is called, on another thread, whenever [`update`](Self::update) has something to do.
    pub fn new(gpu: Gpu, settings: Settings, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let renderer = Renderer::new(gpu.device(), gpu.queue());
        let (shared, outcomes) = Shared::new(gpu, &settings, Arc::new(wake));
        Self {
            camera: Camera::default(),
            aspect: 16.0 / 9.0,
            pixels_per_point: 1.0,
            first_size: None,
            is_stale: false,
            shown: Shown { settings: settings.clone(), ..Shown::default() },
            document: Document { settings, ..Document::default() },
            renderer,
            journal: Journal::default(),
            layout: Arc::default(),
            needs_framing: false,
            stated_up: None,
            size: None,
            error: None,
            shared,
            worker: Worker::new(),
            outcomes,
            unfinished_tasks: 0,
            unfinished_exports: 0,
            revision: 0,
            watch: None,
        }
    }

    /// How many pixels of the screen make a point. Lines are that much wider in [`draw`](Self::draw).
    pub fn set_pixels_per_point(&mut self, pixels: f32) {
        self.pixels_per_point = pixels;
    }

    /// Goes on with another device, after its own has been [lost](Gpu::check). The files, edits and camera stay.
    pub fn move_to(&mut self, gpu: Gpu) {
        let _ = self.wait();
        self.renderer = Renderer::new(gpu.device(), gpu.queue());
        self.shown.objects = Vec::new();
        (self.shown.grid, self.revision) = (None, self.revision + 1);
        (self.shared, self.outcomes) = Shared::new(gpu, &self.document.settings, self.shared.wake.clone());
        self.objects_changed();
        self.request();
    }

    /// Starts a command. Any long work goes on in the background.
    #[allow(clippy::wildcard_enum_match_arm, reason = "`Command::change` names every command")]
    pub fn apply(&mut self, command: Command) {
        self.revision += 1;
        self.document.history.is_open &=
            matches!(command, Command::DragSharpness(_) | Command::SetSharpness(_) | Command::Reload);
        match command {
            Command::Select(_) | Command::ToggleSelected(_) | Command::SelectLoop(_) | Command::SelectAll => {
                self.select(command)
            }
            Command::SetSharpness(value) => self.sharpen(|_, _| value, false),
            Command::DragSharpness(value) => self.sharpen(|_, _| value, true),
            Command::StepSharpness(step) => self.sharpen(|sharpness, _| sharpness + step, false),
            Command::ToggleSharp => {
                self.sharpen(|_, least| if least < INFINITELY_SHARP { INFINITELY_SHARP } else { 0.0 }, false)
            }
            Command::Undo => self.edit(|document| document.travel(true)),
            Command::Redo => self.edit(|document| document.travel(false)),
            Command::SaveCage(id, path) => self.save_cage(id, path),
            Command::SetPose(pose) => {
                self.document.settings.pose = pose;
                self.edit(|_| Ok(()));
            }
            Command::NextAlone => self.document.show_next_alone(),
            Command::Open(paths) => self.read(paths, false),
            Command::Reload => self.read(self.document.paths.clone(), true),

            Command::Export(id, path, export) => self.export(id, path, export),
            Command::SetNormals(id, normals) => {
                if let Some(object) = self.document.objects.get_mut(id) {
                    object.normals = normals;
                }
                self.request();
            }
            Command::SetVisible(id, group, is_visible) => {
                if let Some(object) = self.document.objects.get_mut(id) {
                    object.set_visible(group, is_visible);
                }
            }
            Command::ToggleOrthographic => self.camera.orthographic ^= true,
            Command::Look(view) => {
                self.camera = self.camera.looking_from(view);
                self.frame_all();
            }
            Command::FrameAll => self.frame_all(),
            Command::SetUp(axis) => {
                self.camera.up = axis;
                self.needs_framing = true;
                self.objects_changed();
                self.request();
            }
            command => {
                let old = self.document.settings.clone();
                command.change(&mut self.document.settings);
                let new = self.document.settings.clone();
                if old.reading != new.reading {
                    self.apply(Command::Reload);
                }
                if (old.arrange, old.watch, &old.reference) != (new.arrange, new.watch, &new.reference) {
                    self.needs_framing |= old.arrange != self.document.settings.arrange;
                    self.objects_changed();
                }
                self.error = None;
                self.request();
            }
        }
    }

    fn objects_changed(&mut self) {
        self.error = self.document.pose().err().or(self.error.take());
        let document = &self.document;
        self.forget_old_versions();
        self.layout = Arc::new(Layout::new(
            document.posed_models().map(|model| model.asset()),
            document.settings.arrange,
            self.camera.up,
        ));
        self.watch = None;
        if document.settings.watch {
            let shared = Arc::downgrade(&self.shared);
            let on_save = move || {
                if let Some(shared) = shared.upgrade() {
                    shared.send(Outcome::Changed);
                }
            };
            match watch(document.stamps(), on_save) {
                Ok(watch) => self.watch = Some(watch),
                Err(problem) => self.journal.warnings.push(problem),
            }
        }
    }

    /// Brings the objects and their places to the pose of the settings.
    fn pose(&mut self) {
        if !self.document.models().any(|model| model.asset().has_rig()) {
            return;
        }
        self.error = self.document.pose().err().or(self.error.take());
        self.layout = self.layout.with_poses(self.document.posed_models().map(|model| model.asset())).into();
        self.forget_old_versions();
    }

    fn forget_old_versions(&self) {
        let versions = self.document.models().chain(self.document.posed_models()).flat_map(|model| {
            model
                .revisions
                .iter()
                .copied()
                .chain([0, model.revision()])
                .map(|revision| (model.serial, revision))
        });
        let versions = std::collections::HashSet::<_>::from_iter(versions);
        self.shared.cache.retain(|key| versions.contains(&(key.serial, key.revision)));
    }

    fn frame_all(&mut self) {
        self.camera = self.camera.framing(self.shown.layout.points.iter().copied(), self.aspect);
    }

    /// The device that it draws on.
    pub fn gpu(&self) -> &Gpu {
        &self.shared.gpu
    }

    /// The settings last asked for.
    pub fn settings(&self) -> &Settings {
        &self.document.settings
    }

    /// The open files, in order.
    pub fn objects(&self) -> impl ExactSizeIterator<Item = (ObjectId, &Object)> {
        self.document.objects()
    }

    /// Whether the worker has anything to do.
    pub fn is_busy(&self) -> bool {
        self.unfinished_tasks > 0
    }

    /// Whether an export or a save of a cage is under way.
    pub fn is_saving(&self) -> bool {
        self.unfinished_exports > 0
    }

    /// A number that changes whenever the picture may have, other than through the camera.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Why the last request failed, until the next change of settings or good save.
    pub fn error(&self) -> Option<&Problem> {
        self.error.as_ref()
    }
}
