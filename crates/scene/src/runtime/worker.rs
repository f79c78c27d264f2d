//! A thread that does one task after another, so that the one with the window never waits.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use planish_mesh::{Code, Problem};

type Task = Box<dyn FnOnce() + Send>;

/// The thread, which ends when this is dropped.
pub(crate) struct Worker(Option<(Sender<Task>, JoinHandle<()>)>);

impl Worker {
    pub(crate) fn new() -> Self {
        let (sender, tasks) = channel::<Task>();
        let run = |task: Task| drop(catch_unwind(AssertUnwindSafe(task)));
        Self(Some((sender, std::thread::spawn(move || tasks.into_iter().for_each(run)))))
    }

    /// Hands the result of `work` to `done`, always: a panic in it is an error like any other.
    pub(crate) fn start<T, E: From<Problem>>(
        &self,
        work: impl FnOnce() -> Result<T, E> + Send + 'static,
        done: impl FnOnce(Result<T, E>) + Send + 'static,
    ) {
        let failure = |panic: Box<dyn std::any::Any + Send>| {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Problem::new(
                Code::Internal,
                format!("this is a fault in Planish: {}", text.unwrap_or("a panic")),
            )
            .into())
        };
        let task = move || done(catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(failure));
        if let Some((tasks, _)) = &self.0 {
            tasks.send(Box::new(task)).expect("the thread outlives every panic");
        }
    }
}

impl Drop for Worker {
    /// Waits, because a driver crashes if the process exits while another thread is closing its device.
    fn drop(&mut self) {
        if let Some((tasks, thread)) = self.0.take() {
            drop(tasks);
            let _ = thread.join();
        }
    }
}
