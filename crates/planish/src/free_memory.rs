//! How much memory the system has left for this process.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// Asking the system takes as long as a small job, so its answer is kept for this long.
const FRESH: Duration = Duration::from_millis(100);

/// The least of the machine's free memory, and of what the process's own cgroups and `ulimit -v` leave.
pub(crate) fn free_memory() -> u64 {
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
