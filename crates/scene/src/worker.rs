//! The thread that reads, builds and saves, so that the one with the window never waits.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use planish_gpu::Gpu;

use crate::build::{Builder, Built, Key, Stop, Wanted};
use crate::cache::Cache;
use crate::{Journal, Model, Normals, Output, Problem, Reading, Settings, Subdivision};

pub(crate) enum Job {
    /// With no paths, the built-in scene.
    Read {
        paths: Vec<PathBuf>,
        reading: Reading,
        is_reload: bool,
    },
    Build {
        request: u64,
        settings: Box<Settings>,
        objects: Vec<Wanted>,
    },
    Export(Arc<Model>, Output, Subdivision, Normals),
}

/// Each job gives exactly one event. `Changed` comes from the watcher.
pub(crate) enum Event {
    Read { models: Result<Vec<Model>, Problem>, is_reload: bool },
    Built { request: u64, objects: Result<Vec<Built>, Stop> },
    Exported(Result<Journal, Problem>),
    Changed,
}

/// What both threads use.
pub(crate) struct Shared {
    pub gpu: Gpu,
    pub cache: Cache<Key>,
    /// The number of the latest request. Work on any other is dropped.
    pub latest: AtomicU64,
    events: Sender<Event>,
    wake: Box<dyn Fn() + Send + Sync>,
}

impl Shared {
    pub(crate) fn send(&self, event: Event) {
        if self.events.send(event).is_ok() {
            (self.wake)();
        }
    }

    fn run(&self, job: Job) -> Event {
        match job {
            Job::Read { paths, reading, is_reload } => {
                let models = paths.iter().map(|path| read_drawable(path, &reading));
                Event::Read {
                    models: if paths.is_empty() { Model::built_in(&reading) } else { models.collect() },
                    is_reload,
                }
            }
            Job::Build { request, settings, objects } => {
                let may_work = || self.latest.load(Relaxed) == request;
                let builder =
                    Builder { gpu: &self.gpu, cache: &self.cache, settings: &settings, may_work: &may_work };
                let room = if may_work() {
                    builder.make_room(&objects).map_err(Stop::Failed)
                } else {
                    Err(Stop::NotNow)
                };
                Event::Built { request, objects: room.and_then(|()| builder.build(&objects)) }
            }
            Job::Export(model, output, subdivision, normals) => {
                let mut journal = Journal::default();
                let mesh = model.mesh_for(&output, &subdivision, &normals, &mut journal);
                let saved = mesh.and_then(|mesh| model.save(&mesh, &output, &mut journal, |_| ())?.commit());
                journal.notes.push(format!("saved {}", output.path.display()));
                Event::Exported(saved.map(|()| journal))
            }
        }
    }
}

fn read_drawable(path: &std::path::Path, reading: &Reading) -> Result<Model, Problem> {
    let model = Model::read(path, reading)?;
    if model.mesh.positions().is_empty() {
        return Err(
            Problem::new("empty", "there is nothing to draw: it has no vertices").in_file(&model.path)
        );
    }
    Ok(model)
}

/// The thread, which ends when this is dropped.
pub(crate) struct Worker(Option<(Sender<Job>, JoinHandle<()>)>);

impl Worker {
    /// Returns whether the thread is there to take the job.
    pub(crate) fn send(&self, job: Job) -> bool {
        self.0.as_ref().is_some_and(|(jobs, _)| jobs.send(job).is_ok())
    }
}

impl Drop for Worker {
    /// Waits, because a driver crashes if the process exits while another thread is closing its device.
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.0.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}

pub(crate) fn start(
    gpu: Gpu,
    cache_bytes: u64,
    wake: Box<dyn Fn() + Send + Sync>,
) -> (Arc<Shared>, Worker, Receiver<Event>) {
    let ((job_sender, jobs), (events, event_receiver)) = (channel(), channel());
    let shared =
        Arc::new(Shared { gpu, cache: Cache::new(cache_bytes), latest: AtomicU64::new(0), events, wake });
    let worker = shared.clone();
    let thread = std::thread::spawn(move || jobs.into_iter().for_each(|job| worker.send(worker.run(job))));
    (shared, Worker(Some((job_sender, thread))), event_receiver)
}
