//! The application's state, and how commands and finished work change it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Receiver;

use planish_gpu::Gpu;
use planish_render::{Camera, Placement, Renderer, Segments};
use slotmap::SlotMap;

use crate::budget::Budget;
use crate::build::{Builder, Built, Stop, Wanted, shows_curvature};
use crate::layout::Layout;
use crate::object::group_name;
use crate::watch::{stamp, watch};
use crate::worker::{self, Event, Job, Shared, Worker};
use crate::{Command, Format, Journal, Model, Object, ObjectId, Output, Problem, Settings};

/// What is on screen.
#[derive(Default)]
pub(crate) struct Shown {
    pub settings: Settings,
    pub objects: Vec<(ObjectId, Built)>,
    pub layout: Arc<Layout>,
    pub grid: Option<(Segments, Placement)>,
}

/// Open files, the settings that they are drawn with, and a camera.
pub struct Scene {
    /// Where it is seen from.
    pub camera: Camera,
    /// The picture's width over its height, for framing.
    pub aspect: f64,
    pub(crate) settings: Settings,
    pub(crate) objects: SlotMap<ObjectId, Object>,
    pub(crate) shown: Shown,
    pub(crate) renderer: Renderer,
    pub(crate) journal: Journal,
    /// The objects, in the order that their files were given.
    order: Vec<ObjectId>,
    layout: Arc<Layout>,
    paths: Vec<PathBuf>,
    needs_framing: bool,
    error: Option<Problem>,
    pub(crate) shared: Arc<Shared>,
    worker: Worker,
    events: Receiver<Event>,
    unfinished_jobs: usize,
    unfinished_exports: usize,
    revision: u64,
    watcher: Option<notify::RecommendedWatcher>,
}

impl Scene {
    /// An empty scene. `wake` is called, on another thread, whenever [`update`](Self::update) has something to do.
    pub fn new(gpu: Gpu, settings: Settings, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let renderer = Renderer::new(gpu.device(), gpu.queue());
        let cache_bytes = (Budget::new(settings.reading.max_memory).bytes / 3).min(2 << 30);
        let (shared, worker, events) = worker::start(gpu, cache_bytes, Box::new(wake));
        Self {
            camera: Camera::default(),
            aspect: 16.0 / 9.0,
            shown: Shown { settings: settings.clone(), ..Shown::default() },
            settings,
            objects: SlotMap::default(),
            renderer,
            journal: Journal::default(),
            order: Vec::new(),
            layout: Arc::default(),
            paths: Vec::new(),
            needs_framing: false,
            error: None,
            shared,
            worker,
            events,
            unfinished_jobs: 0,
            unfinished_exports: 0,
            revision: 0,
            watcher: None,
        }
    }

    /// Starts a command. Any long work goes on in the background.
    pub fn apply(&mut self, command: Command) {
        self.revision += 1;
        match command {
            Command::Open(paths) => {
                self.start(Job::Read { paths, reading: self.settings.reading, is_reload: false })
            }
            Command::Reload => self.start(Job::Read {
                paths: self.paths.clone(),
                reading: self.settings.reading,
                is_reload: true,
            }),
            Command::Export(id, path) => self.export(id, path),
            Command::SetNormals(id, normals) => {
                self.objects.get_mut(id).into_iter().for_each(|object| object.normals = normals);
                self.request();
            }
            Command::SetVisible(id, group, is_visible) => {
                let Some(Object { hidden, .. }) = self.objects.get_mut(id) else { return };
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
                let old = self.settings.clone();
                command.change(&mut self.settings);
                if old.reading != self.settings.reading {
                    self.apply(Command::Reload);
                }
                if (old.arrange, old.watch) != (self.settings.arrange, self.settings.watch) {
                    self.needs_framing |= old.arrange != self.settings.arrange;
                    self.objects_changed();
                }
                self.error = None;
                self.request();
            }
        }
    }

    /// Takes in the work that has finished.
    pub fn update(&mut self) {
        while let Ok(event) = self.events.try_recv() {
            self.take(event);
        }
    }

    /// Waits for all work to finish, and takes the error if there is one.
    pub fn wait(&mut self) -> Result<(), Problem> {
        while let Some(event) = self.is_busy().then(|| self.events.recv().ok()).flatten() {
            self.take(event);
        }
        self.error.take().map_or(Ok(()), Err)
    }

    /// Drops the work on levels, and waits only for the exports.
    pub fn finish_saving(&mut self) {
        self.shared.latest.fetch_add(1, Relaxed);
        while let Some(event) = (self.unfinished_exports > 0).then(|| self.events.recv().ok()).flatten() {
            self.take(event);
        }
    }

    fn start(&mut self, job: Job) {
        self.unfinished_exports += usize::from(matches!(job, Job::Export(..)));
        self.unfinished_jobs += usize::from(self.worker.send(job));
    }

    fn take(&mut self, event: Event) {
        self.revision += 1;
        self.unfinished_jobs -= usize::from(!matches!(event, Event::Changed));
        self.unfinished_exports -= usize::from(matches!(event, Event::Exported(_)));
        match event {
            Event::Changed => self.apply(Command::Reload),
            Event::Read { models: Ok(models), is_reload } => self.replace_models(models, is_reload),
            Event::Built { request, .. } if request != self.shared.latest.load(Relaxed) => {}
            Event::Built { objects: Ok(objects), .. } => self.show(objects),
            Event::Built { objects: Err(Stop::Failed(problem)), .. } => self.fall_back(problem),
            Event::Built { objects: Err(Stop::NotNow), .. } => {}
            Event::Exported(Ok(journal)) => self.journal.merge(&journal),
            Event::Read { models: Err(problem), .. } | Event::Exported(Err(problem)) => {
                self.error = Some(problem)
            }
        }
    }

    fn replace_models(&mut self, models: Vec<Model>, is_reload: bool) {
        let is_built_in = models.iter().all(|model| model.is_built_in());
        let paths: Vec<PathBuf> =
            models.iter().filter(|_| !is_built_in).map(|model| model.path.clone()).collect();
        if is_reload && paths != self.paths {
            return;
        }
        // A save that was cut off before its faces reads without an error.
        let lost_faces = |(model, id): &(&Model, &ObjectId)| {
            model.mesh.topology().face_count() == 0
                && self.objects[**id].model.mesh.topology().face_count() > 0
        };
        if let Some((model, _)) = models.iter().zip(&self.order).find(lost_faces).filter(|_| is_reload) {
            self.error = Some(
                Problem::new("empty", "this save has no faces, so the last one is kept").in_file(&model.path),
            );
            return;
        }
        if !is_reload {
            self.objects.clear();
            self.order.clear();
        }
        for (slot, model) in models.into_iter().enumerate() {
            let (groups, model) =
                (model.mesh.parts().iter().map(|part| group_name(&part.labels)).collect(), Arc::new(model));
            match self.order.get(slot) {
                Some(&id) => (self.objects[id].model, self.objects[id].groups) = (model, groups),
                None => self.order.push(self.objects.insert(Object {
                    model,
                    groups,
                    normals: None,
                    hidden: HashSet::new(),
                })),
            }
        }
        (self.paths, self.error) = (paths, None);
        self.needs_framing |= !is_reload;
        self.objects_changed();
        self.request();
    }

    fn objects_changed(&mut self) {
        let models = || self.order.iter().map(|&id| &self.objects[id].model);
        self.shared.cache.retain(|key| models().any(|model| model.serial == key.0));
        self.layout =
            Arc::new(Layout::new(models().map(|model| &model.mesh), self.settings.arrange, self.camera.up));
        self.watcher = None;
        if self.settings.watch {
            let stamped = |model: &Model, path: PathBuf| {
                (path.clone(), if path == model.path { model.stamp } else { stamp(&path) })
            };
            let files = models().flat_map(|model| {
                model
                    .files()
                    .map(PathBuf::from)
                    .chain(self.settings.texture.clone())
                    .map(move |path| stamped(model, path))
            });
            let shared = Arc::downgrade(&self.shared);
            let on_save = move || shared.upgrade().iter().for_each(|shared| shared.send(Event::Changed));
            match watch(files.collect(), on_save) {
                Ok(watcher) => self.watcher = Some(watcher),
                Err(problem) => self.journal.warnings.push(problem),
            }
        }
    }

    /// Shows what the settings ask for: at once if it is all in the cache, and otherwise when the worker has it.
    fn request(&mut self) {
        let request = self.shared.latest.fetch_add(1, Relaxed) + 1;
        let top = shows_curvature(&self.settings).then(|| self.layout.top_curvature());
        let wanted = |((_, object), placement): ((_, &Object), &Placement)| Wanted {
            model: object.model.clone(),
            normals: object.normals.unwrap_or(self.settings.normals),
            curvature: top.map(|top| (top * placement.scale) as f32),
        };
        let objects: Vec<Wanted> = self.objects().zip(&self.layout.placements).map(wanted).collect();
        let builder = Builder {
            gpu: &self.shared.gpu,
            cache: &self.shared.cache,
            settings: &self.settings,
            may_work: &|| false,
        };
        match builder.build(&objects) {
            Ok(built) => self.show(built),
            Err(_) => self.start(Job::Build { request, settings: Box::new(self.settings.clone()), objects }),
        }
    }

    fn show(&mut self, built: Vec<Built>) {
        let grid = self.settings.overlays.grid.then(|| self.layout.grid(self.camera.up));
        let grid = grid.and_then(|(segments, placement)| {
            Some((Segments::new(self.gpu().device(), &segments).ok()?, placement))
        });
        let objects = self.order.iter().copied().zip(built).collect();
        self.shown = Shown { settings: self.settings.clone(), objects, layout: self.layout.clone(), grid };
        if std::mem::take(&mut self.needs_framing) {
            self.frame_all();
        }
    }

    /// Goes back to the settings on screen. New files that those do not suit are shown as their cages.
    fn fall_back(&mut self, problem: Problem) {
        let is_new = !self.shown.objects.iter().map(|shown| shown.0).eq(self.order.iter().copied());
        let failed = std::mem::replace(&mut self.settings.subdivision, self.shown.settings.subdivision);
        if is_new && failed.level > 0 && self.settings.interactive {
            self.settings.subdivision = crate::Subdivision { level: 0, ..failed };
            self.request();
        }
        self.error = Some(problem);
    }

    fn export(&mut self, id: ObjectId, path: PathBuf) {
        let Some((_, Built { wanted, .. })) = self.shown.objects.iter().find(|shown| shown.0 == id) else {
            return;
        };
        let format = Format::of(&path).ok_or_else(|| {
            Problem::new("bad-format", "the name must end in .obj, .stl, .ply or .glb").in_file(&path)
        });
        match self.refuse_inputs(&path).and(format) {
            Ok(format) => self.start(Job::Export(
                wanted.model.clone(),
                Output::new(path, format),
                self.shown.settings.subdivision,
                wanted.normals,
            )),
            Err(problem) => self.error = Some(problem),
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
        &self.settings
    }

    /// The open files, in order.
    pub fn objects(&self) -> impl ExactSizeIterator<Item = (ObjectId, &Object)> {
        self.order.iter().map(|&id| (id, &self.objects[id]))
    }

    /// Whether the worker has anything to do.
    pub fn is_busy(&self) -> bool {
        self.unfinished_jobs > 0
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
