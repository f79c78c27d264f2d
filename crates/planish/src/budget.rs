//! The one budget that every stage of a job draws from. It refuses work that would not fit, before that starts.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use planish_mesh::{Code, Problem};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// Asking the system takes as long as a small job, so its answer is kept for this long.
const FRESH: Duration = Duration::from_millis(100);

pub(crate) fn size_text(bytes: u64) -> String {
    ByteSize(bytes).display().si().to_string()
}

/// Rounded up, so that it will do as a limit.
pub(crate) fn size_at_least(bytes: u64) -> String {
    let step = (1000u64.pow(bytes.max(1000).ilog10() / 3) / 10).max(1);
    size_text((bytes / step + 1).saturating_mul(step))
}

/// A limit on memory, and how much of it is gone.
#[derive(Clone, Copy, Debug)]
struct Account {
    limit: u64,
    gone: u64,
}

impl Account {
    /// It is negative if more is gone than there was.
    fn left(self) -> i128 {
        i128::from(self.limit) - i128::from(self.gone)
    }

    fn taking(self, bytes: u64) -> Self {
        Self { gone: self.gone.saturating_add(bytes), ..self }
    }

    fn has(self, needed: u64) -> bool {
        self.taking(needed).gone <= self.limit
    }
}

/// The memory that a job may still take.
///
/// There are two limits. `--max-memory` counts all that the job holds. What the machine has free counts only what the
/// job has yet to allocate.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// What the nearer of the two leaves.
    pub bytes: u64,
    chosen: Account,
    free: Account,
}

impl Budget {
    /// The least of `max_memory` and what the process can have.
    pub fn new(max_memory: Option<u64>) -> Self {
        let chosen = Account { limit: max_memory.unwrap_or(u64::MAX), gone: 0 };
        Self::of(chosen, Account { limit: free_memory(), gone: 0 })
    }

    fn of(chosen: Account, free: Account) -> Self {
        Self { bytes: chosen.left().min(free.left()).max(0) as u64, chosen, free }
    }

    /// What is left beside memory that is in use already, and so is no part of what is free.
    pub fn beside(self, bytes: u64) -> Self {
        Self::of(self.chosen.taking(bytes), self.free)
    }

    /// What is left if so much is set aside for another stage.
    pub fn taking(self, bytes: u64) -> Self {
        Self::of(self.chosen.taking(bytes), self.free.taking(bytes))
    }

    /// Whether the limit is `--max-memory`, and not the machine.
    pub(crate) fn is_chosen(&self) -> bool {
        self.chosen.left() <= self.free.left()
    }

    pub(crate) fn has(&self, needed: u64) -> bool {
        self.chosen.has(needed) && self.free.has(needed)
    }

    /// The figure is for the whole job, with what its other stages take.
    pub(crate) fn refusal(&self, what: &str, needed: u64, advice: &str) -> Problem {
        let account = if self.is_chosen() { self.chosen } else { self.free };
        let needed = size_at_least(account.taking(needed).gone);
        let limit = size_text(account.limit);
        let message = if self.is_chosen() {
            format!("{what} needs {needed} and {limit} is allowed; {advice}raise --max-memory")
        } else {
            format!("{what} needs {needed} and {limit} is free; {advice}free some memory")
        };
        Problem::new(Code::TooLarge, message)
    }

    /// Refuses `what` if it needs more.
    pub fn check(&self, what: &str, needed: u64) -> Result<(), Problem> {
        if self.has(needed) { Ok(()) } else { Err(self.refusal(what, needed, "")) }
    }
}

/// The least of the machine's free memory, and of what the process's own cgroups and `ulimit -v` leave.
fn free_memory() -> u64 {
    static LATEST: Mutex<Option<(Instant, u64)>> = Mutex::new(None);
    // It does not wait for the lock, whose holder may have been lost in a fork.
    let Ok(mut latest) = LATEST.try_lock() else { return ask_system() };
    match *latest {
        Some((asked, bytes)) if asked.elapsed() < FRESH => bytes,
        _ => latest.insert((Instant::now(), ask_system())).1,
    }
}

fn ask_system() -> u64 {
    let mut limits = vec![address_space()];
    if let Ok(mut system) = System::new() {
        system.refresh_memory();
        limits.push(Some(system.available_memory()).filter(|&bytes| bytes > 0));
        if cfg!(target_os = "linux") {
            limits.push(left_in_cgroup(&mut system));
        }
    }
    limits.into_iter().flatten().min().unwrap_or(u64::MAX)
}

fn left_in_cgroup(system: &mut System) -> Option<u64> {
    let process = sysinfo::Pid::from_u32(std::process::id());
    let only_itself = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), false, only_itself);
    let limits = system
        .process(process)
        .and_then(sysinfo::Process::cgroup_limits)
        .or_else(|| system.cgroup_limits())?;
    Some(limits.total_memory.saturating_sub(limits.rss))
}

/// What `ulimit -v` leaves.
#[cfg(target_os = "linux")]
fn address_space() -> Option<u64> {
    let field = |file: &str, name: &str| -> Option<u64> {
        std::fs::read_to_string(file).ok()?.split_once(name)?.1.split_whitespace().next()?.parse().ok()
    };
    Some(
        field("/proc/self/limits", "Max address space")?
            .saturating_sub(1024 * field("/proc/self/status", "VmSize:")?),
    )
}

#[cfg(not(target_os = "linux"))]
fn address_space() -> Option<u64> {
    None
}
