//! The tasks that a scene gives its worker, and what it does with their outcomes.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};

use planish::{Budget, Journal};
use planish_gpu::Gpu;
use planish_mesh::{Axis, Code, Problem};
use planish_subdiv_gpu::Kernels;

use super::Scene;
use crate::runtime::cache::Cache;
use crate::view::builder::{Builder, Built, Key, Stop};
use crate::view::overlay;
use crate::view::shown::Shown;
use crate::view::viewpoint::Viewpoint;
use crate::view::wanted::Wanted;
use crate::{Command, Model, ObjectId, Settings};

/// While a slider is held, detail is made for a picture that is this many times as small.
const WHILE_DRAGGING: u32 = 3;

/// Each task has exactly one. `Changed` comes from the watch.
pub(super) enum Outcome {
    Read {
        models: Result<Vec<Model>, Problem>,
        is_reload: bool,
    },
    Built {
        request: u64,
        objects: Result<Vec<Built>, Stop>,
    },
    /// With the version of an object's edits, if those are what was saved.
    Exported(Result<Journal, Problem>, Option<(ObjectId, u64)>),
    Changed,
}

/// What both threads use.
pub(super) struct Shared {
    pub gpu: Gpu,
    kernels: Kernels,
    pub cache: Cache<Key>,
    /// The number of the latest request. Work on any other is dropped.
    latest: AtomicU64,
    outcomes: Sender<Outcome>,
    pub wake: Arc<dyn Fn() + Send + Sync>,
}

impl Shared {
    pub(super) fn new(
        gpu: Gpu,
        settings: &Settings,
        wake: Arc<dyn Fn() + Send + Sync>,
    ) -> (Arc<Self>, Receiver<Outcome>) {
        let (outcomes, receiver) = channel();
        (
            Arc::new(Self {
                kernels: Kernels::new(gpu.device()),
                gpu,
                cache: Cache::new((Budget::new(settings.reading.max_memory).bytes / 3).min(2 << 30)),
                latest: AtomicU64::new(0),
                outcomes,
                wake,
            }),
            receiver,
        )
    }

    pub(super) fn send(&self, outcome: Outcome) {
        if self.outcomes.send(outcome).is_ok() {
            (self.wake)();
        }
    }

    pub(super) fn builder<'a>(
        &'a self,
        settings: &'a Settings,
        viewpoint: Viewpoint,
        may_work: &'a dyn Fn() -> bool,
    ) -> Builder<'a> {
        Builder {
            gpu: &self.gpu,
            kernels: &self.kernels,
            cache: &self.cache,
            settings,
            viewpoint,
            is_exact: false,
            spare: None,
            may_work,
        }
    }
}

impl Scene {
    /// Takes in the work that has finished.
    pub fn update(&mut self) {
        while let Ok(outcome) = self.outcomes.try_recv() {
            self.take(outcome);
        }
    }

    /// Waits for all work to finish, and takes the error if there is one.
    pub fn wait(&mut self) -> Result<(), Problem> {
        while let Some(outcome) = self.is_busy().then(|| self.outcomes.recv().ok()).flatten() {
            self.take(outcome);
        }
        self.error.take().map_or(Ok(()), Err)
    }

    /// Drops the work on levels, and waits only for the exports.
    pub fn finish_saving(&mut self) {
        self.shared.latest.fetch_add(1, Relaxed);
        while let Some(outcome) = (self.unfinished_exports > 0).then(|| self.outcomes.recv().ok()).flatten() {
            self.take(outcome);
        }
    }

    pub(super) fn start<T, E: From<Problem>>(
        &mut self,
        work: impl FnOnce(&Shared) -> Result<T, E> + Send + 'static,
        outcome: impl FnOnce(Result<T, E>) -> Outcome + Send + 'static,
    ) {
        self.unfinished_tasks += 1;
        let [shared, sender] = [self.shared.clone(), self.shared.clone()];
        self.worker.start(move || work(&shared), move |result| sender.send(outcome(result)));
    }

    fn take(&mut self, outcome: Outcome) {
        self.revision += 1;
        self.unfinished_tasks -= usize::from(!matches!(outcome, Outcome::Changed));
        self.unfinished_exports -= usize::from(matches!(outcome, Outcome::Exported(..)));
        match outcome {
            Outcome::Changed => self.apply(Command::Reload),
            Outcome::Read { models, is_reload } => {
                match models
                    .and_then(|models| self.document.replace_models(models, is_reload, &mut self.journal))
                {
                    Ok(true) => {
                        self.needs_framing = self.needs_framing || !is_reload;
                        self.error = None;
                        if !is_reload {
                            self.error = self.document.take_first_pose().err();
                            self.take_from_files();
                        }
                        self.objects_changed();
                        self.request();
                    }
                    Ok(false) => {}
                    Err(problem) => self.error = Some(problem),
                }
            }
            Outcome::Built { request, .. } if request != self.shared.latest.load(Relaxed) => {}
            Outcome::Built { objects: Ok(objects), .. } => self.show(objects),
            Outcome::Built { objects: Err(Stop::Failed(problem)), .. } => self.fall_back(problem),
            Outcome::Built { objects: Err(Stop::NotNow), .. } => {}
            Outcome::Exported(Ok(journal), edits) => {
                self.journal.merge(&journal);
                if let Some((object, version)) =
                    edits.and_then(|(id, version)| Some((self.document.objects.get_mut(id)?, version)))
                {
                    object.saved = version;
                }
            }
            Outcome::Exported(Err(problem), _) => self.error = Some(problem),
        }
        if self.is_stale && !self.is_busy() {
            self.request();
        }
    }

    fn take_from_files(&mut self) {
        // A file that says nothing keeps the axis that was chosen, but not one that another file brought.
        let Some(up) = self.document.take_from_files() else { return };
        self.camera.up =
            up.unwrap_or(if self.stated_up == Some(self.camera.up) { Axis::Y } else { self.camera.up });
        self.stated_up = up;
    }

    /// Like [`Command::Open`], for models that are in memory.
    pub fn open_models(&mut self, models: Vec<Model>) {
        self.start(|_| Ok(models), |models| Outcome::Read { models, is_reload: false });
    }

    /// With no paths, the built-in scene.
    pub(super) fn read(&mut self, paths: Vec<PathBuf>, is_reload: bool) {
        let settings = self.document.settings.clone();
        let read = move |_: &Shared| {
            let models = Model::read_all(&paths, &settings)?;
            // The panel lists these, and must not wait for them.
            models.iter().filter(|_| settings.interactive).for_each(|model| _ = model.flaws());
            Ok(models)
        };
        self.start(read, move |models| Outcome::Read { models, is_reload });
    }

    /// Shows what the settings ask for: at once if it is all in the cache, and otherwise when the worker has it.
    pub(super) fn request(&mut self) {
        let request = self.shared.latest.fetch_add(1, Relaxed) + 1;
        self.pose();
        let objects = Wanted::all(&self.document, &self.layout);
        self.is_stale = false;
        let viewpoint = self.next_viewpoint();
        if let Ok(built) = self.shared.builder(&self.document.settings, viewpoint, &|| false).build(&objects)
        {
            return self.show(built);
        }
        let settings = self.document.settings.clone();
        let size = self.size.or(self.first_size).unwrap_or(viewpoint.size);
        let build = move |shared: &Shared| {
            let may_work = || shared.latest.load(Relaxed) == request;
            let mut builder = shared.builder(&settings, viewpoint, &may_work);
            if !may_work() {
                return Err(Stop::NotNow);
            }
            builder.make_room(&objects, size)?;
            builder.build(&objects)
        };
        self.start(build, move |objects| Outcome::Built { request, objects });
    }

    /// Where the next picture will be seen from, as far as that can be known.
    fn next_viewpoint(&self) -> Viewpoint {
        // A scene that waits for its detail in any case starts with very little.
        let is_provisional = !self.document.settings.interactive && self.size.is_none();
        let height = if is_provisional { 16 } else { 720 };
        let framed = || self.camera.framing(self.layout.points.iter().copied(), self.aspect);
        let size = self.size.unwrap_or([(self.aspect * f64::from(height)).round() as u32, height]);
        let divisor = if self.document.history.is_open { WHILE_DRAGGING } else { 1 };
        let camera = if self.needs_framing { framed() } else { self.camera };
        Viewpoint { is_provisional, ..Viewpoint::new(camera, size.map(|side| side.div_ceil(divisor))) }
    }

    /// Gets the detail that a picture of this size needs from where the camera now is. For a frame of an
    /// interactive scene it only asks the worker, and the detail that there is does until then.
    pub(super) fn fetch_detail(&mut self, viewpoint: Viewpoint, is_still: bool) -> Result<(), Problem> {
        self.size = Some(viewpoint.size);
        if self.document.history.is_open && !is_still {
            return Ok(());
        }
        let mut builder = self.shared.builder(&self.shown.settings, viewpoint, &|| true);
        builder.is_exact = is_still;
        let is_suited = |built: &Built| builder.is_suited(built);
        if self.shown.objects.iter().all(is_suited) {
            return Ok(());
        } else if is_still || !self.document.settings.interactive {
            for built in self.shown.objects.iter_mut().filter(|built| !is_suited(built)) {
                match builder.build(std::slice::from_ref(&built.wanted)) {
                    Ok(mut new) => {
                        *built = new.swap_remove(0);
                        built
                            .surface
                            .1
                            .timings
                            .iter()
                            .for_each(|&(stage, time)| self.journal.add_time(stage, time));
                    }
                    Err(Stop::Failed(problem)) => return Err(problem),
                    Err(Stop::NotNow) => {}
                }
            }
        } else if !self.is_busy() && self.error.as_ref().is_none_or(|error| error.code != Code::TooLarge) {
            self.request();
        }
        Ok(())
    }

    fn show(&mut self, objects: Vec<Built>) {
        let grid = self.document.settings.overlays.grid.then(|| self.layout.grid(self.camera.up));
        let grid = grid.and_then(|(segments, placement)| {
            Some((overlay::upload(self.gpu(), &segments).ok()?.0, placement))
        });
        self.shown = Shown {
            settings: self.document.settings.clone(),
            objects,
            layout: self.layout.clone(),
            grid,
            ..Shown::default()
        };
        self.shown.mark_selection(&self.shared.gpu, &self.document);
        if std::mem::take(&mut self.needs_framing) {
            self.frame_all();
        }
    }

    /// Goes back to the settings on screen. New files that those do not suit are shown as their cages.
    fn fall_back(&mut self, problem: Problem) {
        let is_new = !self.shown.ids().eq(self.document.order.iter().copied());
        let failed =
            std::mem::replace(&mut self.document.settings.subdivision, self.shown.settings.subdivision);
        if is_new && failed.level > 0 && self.document.settings.interactive {
            self.document.settings.subdivision = failed;
            self.document.settings.subdivision.level = 0;
            self.request();
        }
        // A reference that cannot be read would fail again with every request.
        if self.document.settings.reference != self.shown.settings.reference && !is_new {
            self.document.settings.reference.clone_from(&self.shown.settings.reference);
        }
        self.error = Some(problem);
    }
}

#[test]
#[ignore = "needs an adapter"]
fn a_panic_on_the_worker_is_an_error_and_the_worker_goes_on() {
    let mut scene =
        Scene::new(Gpu::open().unwrap(), Settings::default(), || panic!("in the caller's own code"));
    scene.start(|_| panic!("out of the blue"), |models| Outcome::Read { models, is_reload: false });
    let problem = scene.wait().unwrap_err();
    assert!(problem.code == Code::Internal && problem.message.ends_with("out of the blue"));
    scene.apply(Command::Open(Vec::new()));
    scene.wait().unwrap();
    assert_eq!(scene.objects().len(), 3);
}
