//! Ties the document, the view and the runtime together, and turns commands into changes of them.

mod picture;
pub(crate) mod status;
mod work;

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use planish_gpu::Gpu;
use planish_pipeline::internal::Budget;
use planish_render::{Camera, Renderer};

use self::work::{Outcome, Shared};
use crate::document::Document;
use crate::runtime::watch::{Watch, watch};
use crate::runtime::worker::Worker;
use crate::view::layout::Layout;
use crate::view::shown::Shown;
use crate::{Command, Journal, Object, ObjectId, Problem, Settings};

/// Open files, the settings that they are drawn with, and a camera.
pub struct Scene {
    /// Where it is seen from.
    pub camera: Camera,
    /// The picture's width over its height, for framing.
    pub aspect: f64,
    document: Document,
    shown: Shown,
    renderer: Renderer,
    /// What exports and pictures have had to tell.
    journal: Journal,
    /// Of the document, which may be ahead of what is shown.
    layout: Arc<Layout>,
    needs_framing: bool,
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
        let cache_bytes = (Budget::new(settings.reading.max_memory).bytes / 3).min(2 << 30);
        let (shared, outcomes) = Shared::new(gpu, cache_bytes, Box::new(wake));
        Self {
            camera: Camera::default(),
            aspect: 16.0 / 9.0,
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

    /// Starts a command. Any long work goes on in the background.
    #[allow(clippy::wildcard_enum_match_arm, reason = "`Command::change` names every command")]
    pub fn apply(&mut self, command: Command) {
        self.revision += 1;
        match command {
            Command::Open(paths) => self.read(paths, false),
            Command::Reload => self.read(self.document.paths.clone(), true),
            Command::Export(id, path) => self.export(id, path, None),
            Command::ExportWithin(id, path, accuracy) => self.export(id, path, Some(accuracy)),
            Command::SetNormals(id, normals) => {
                self.document.objects.get_mut(id).into_iter().for_each(|object| object.normals = normals);
                self.request();
            }
            Command::SetVisible(id, group, is_visible) => {
                let Some(Object { hidden, .. }) = self.document.objects.get_mut(id) else { return };
                let _ = if is_visible { hidden.remove(&group) } else { hidden.insert(group) };
            }
            Command::ToggleOrthographic => self.camera.orthographic ^= true,
            Command::Look(view) => {
                self.camera = self.camera.looking_from(view);
                self.frame_all();
            }
            Command::FrameAll => self.frame_all(),
            Command::SetUp(axis) => {
                (self.camera.up, self.needs_framing) = (axis, true);
                self.objects_changed();
                self.request();
            }
            command => {
                let old = self.document.settings.clone();
                command.change(&mut self.document.settings);
                if (old.reading, &old.objects)
                    != (self.document.settings.reading, &self.document.settings.objects)
                {
                    self.apply(Command::Reload);
                }
                if (old.arrange, old.watch) != (self.document.settings.arrange, self.document.settings.watch)
                {
                    self.needs_framing |= old.arrange != self.document.settings.arrange;
                    self.objects_changed();
                }
                self.error = None;
                self.request();
            }
        }
    }

    fn objects_changed(&mut self) {
        let document = &self.document;
        self.shared.cache.retain(|key| document.models().any(|model| model.serial == key.0));
        self.layout = Arc::new(Layout::new(
            document.models().map(|model| model.assembly()),
            document.settings.arrange,
            self.camera.up,
        ));
        self.watch = None;
        if document.settings.watch {
            let shared = Arc::downgrade(&self.shared);
            let on_save = move || shared.upgrade().iter().for_each(|shared| shared.send(Outcome::Changed));
            match watch(document.stamps(), on_save) {
                Ok(watch) => self.watch = Some(watch),
                Err(problem) => self.journal.warnings.push(problem),
            }
        }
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

    /// A number that changes whenever the picture may have, other than through the camera.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Why the last request failed, until the next change of settings or good save.
    pub fn error(&self) -> Option<&Problem> {
        self.error.as_ref()
    }
}
