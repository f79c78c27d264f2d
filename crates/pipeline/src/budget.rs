//! The one budget that every stage of a job draws from. It refuses work that would not fit, before that starts.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use planish_subdiv::Size;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::cost::{ADJACENCY, Load, Purpose, buffers};
use crate::{Problem, Subdivision, grouped};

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

/// The memory that a job may still take.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// How much.
    pub bytes: u64,
    /// `--max-memory`, and how much of it is gone.
    chosen: [u64; 2],
    /// The same of what the process can have.
    free: [u64; 2],
}

impl Budget {
    /// The least of `max_memory` and what the process can have.
    pub fn new(max_memory: Option<u64>) -> Self {
        Self { bytes: 0, chosen: [max_memory.unwrap_or(u64::MAX), 0], free: [free_memory(), 0] }.taking(0)
    }

    /// What is left beside memory that is in use already, and so is no part of what is free.
    pub fn beside(mut self, bytes: u64) -> Self {
        self.chosen[1] = self.chosen[1].saturating_add(bytes);
        self.bytes =
            self.chosen[0].saturating_sub(self.chosen[1]).min(self.free[0].saturating_sub(self.free[1]));
        self
    }

    /// What is left if so much is set aside for another stage.
    pub fn taking(mut self, bytes: u64) -> Self {
        self.free[1] = self.free[1].saturating_add(bytes);
        self.beside(bytes)
    }

    /// Whether the limit is `--max-memory`, and not the machine.
    pub(crate) fn is_chosen(&self) -> bool {
        i128::from(self.chosen[0]) - i128::from(self.chosen[1])
            <= i128::from(self.free[0]) - i128::from(self.free[1])
    }

    fn has(&self, needed: u64) -> bool {
        [self.chosen, self.free].iter().all(|[limit, gone]| gone.saturating_add(needed) <= *limit)
    }

    /// The figure is for the whole job, with what its other stages take.
    pub(crate) fn refusal(&self, what: &str, needed: u64, advice: &str) -> Problem {
        let ([limit, gone], has, remedy) = if self.is_chosen() {
            (self.chosen, "allowed", "raise --max-memory")
        } else {
            (self.free, "free", "free some memory")
        };
        let (needed, limit) = (size_at_least(gone.saturating_add(needed)), size_text(limit));
        Problem::new("too-large", format!("{what} needs {needed} and {limit} is {has}; {advice}{remedy}"))
    }

    /// Refuses `what` if it needs more.
    pub fn check(&self, what: &str, needed: u64) -> Result<(), Problem> {
        if self.has(needed) { Ok(()) } else { Err(self.refusal(what, needed, "")) }
    }

    /// Checks that all these cages fit at once, in memory and in 32-bit indices, and gives what they take.
    pub fn check_level(
        &self,
        cages: &[Load],
        subdivision: &Subdivision,
        purpose: Purpose,
    ) -> Result<u64, Problem> {
        let corners: u64 = cages.iter().map(|load| load.cage.topology().indices().len() as u64).sum();
        let size_of = if self.has(ADJACENCY * corners) { Size::of } else { Size::at_most };
        let cost = |level: u32| -> Result<(u64, Option<u64>), Problem> {
            let (bytes, too_many) = cages.iter().try_fold((0u64, None), |(bytes, too_many), load| {
                let level = level.min(load.highest);
                let size =
                    size_of(&load.cage.clone().with_rules(subdivision.rules(load.cage.rules())), level)?;
                let bytes =
                    bytes.saturating_add(load.bytes(&size, &Subdivision { level, ..*subdivision }, purpose));
                Ok::<_, Problem>((bytes, too_many.or((!size.fits_indices()).then_some(size.faces))))
            })?;
            Ok((bytes.saturating_add(buffers(bytes)), too_many))
        };
        let (level, (bytes, too_many)) = (subdivision.level, cost(subdivision.level)?);
        if self.has(bytes) && too_many.is_none() {
            return Ok(bytes);
        }
        let fits =
            |&level: &u32| cost(level).is_ok_and(|(bytes, too_many)| self.has(bytes) && too_many.is_none());
        let best = (0..level)
            .rev()
            .find(fits)
            .map_or("no level fits".to_owned(), |best| format!("level {best} fits"));
        Err(match too_many {
            Some(faces) => Problem::new(
                "too-large",
                format!(
                    "level {level} needs {} and has {} faces, too many for 32-bit indices; {best}",
                    size_text(bytes),
                    grouped(faces)
                ),
            ),
            None => self.refusal(&format!("level {level}"), bytes, &format!("{best}, or ")),
        })
    }
}

/// The least of the machine's free memory, and of what the process's own cgroups and `ulimit -v` leave.
fn free_memory() -> u64 {
    static LATEST: Mutex<Option<(Instant, u64)>> = Mutex::new(None);
    // It does not wait for the lock, whose holder may have been lost in a fork.
    let mut latest = LATEST.try_lock().ok();
    if let Some((_, bytes)) = latest.as_deref().copied().flatten().filter(|own| own.0.elapsed() < FRESH) {
        return bytes;
    }
    let (mut system, own) = (System::new().ok(), sysinfo::Pid::from_u32(std::process::id()));
    system.iter_mut().for_each(System::refresh_memory);
    let container = system.as_mut().filter(|_| cfg!(target_os = "linux")).and_then(|system| {
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[own]),
            false,
            ProcessRefreshKind::nothing().without_tasks(),
        );
        system.process(own).and_then(sysinfo::Process::cgroup_limits).or_else(|| system.cgroup_limits())
    });
    let container = container.map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let machine = system.map(|system| system.available_memory()).filter(|&bytes| bytes > 0);
    let bytes = [machine, container, address_space()].into_iter().flatten().min().unwrap_or(u64::MAX);
    latest.iter_mut().for_each(|latest| **latest = Some((Instant::now(), bytes)));
    bytes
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
