//! Ends the process as a signal asks, once no half-written file is left.

use planish::remove_unfinished_files;

#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    let mut old = std::mem::MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: with no new action this only fills in `old`, for which zeros are valid too.
    unsafe {
        libc::sigaction(signal, std::ptr::null(), old.as_mut_ptr()) == 0
            && old.assume_init().sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(unix)]
fn die_of(signal: libc::c_int) {
    remove_unfinished_files(|| drop(signal_hook::low_level::emulate_default_handler(signal)));
}

/// A signal that is ignored already stays so, which is how `nohup` and a shell's `&` protect a process.
#[cfg(unix)]
pub fn listen() -> anyhow::Result<()> {
    use libc::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
    // Once this is caught, a write past `ulimit -f` fails as one to a full disk does.
    signal_hook::flag::register(SIGXFSZ, std::sync::Arc::new(false.into()))?;
    let wanted = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGXCPU]
        .into_iter()
        .filter(|&signal| !is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(wanted)?;
    std::thread::Builder::new().spawn(move || signals.forever().for_each(die_of))?;
    Ok(())
}

#[cfg(not(unix))]
pub fn listen() -> anyhow::Result<()> {
    /// The status of a process that Ctrl+C ended, by the shell's convention.
    const INTERRUPTED: i32 = 130;
    Ok(ctrlc::set_handler(|| remove_unfinished_files(|| std::process::exit(INTERRUPTED)))?)
}

#[cfg(unix)]
fn os_error(error: &(dyn std::error::Error + 'static)) -> Option<i32> {
    match error.downcast_ref::<planish_mesh::Problem>() {
        Some(problem) => problem.os_error,
        None => error.downcast_ref::<std::io::Error>()?.raw_os_error(),
    }
}

/// A reader that has had enough, as `head` has, is no fault to report. Rust turns that signal into an error.
pub fn end_if_unread(#[allow(unused_variables, reason = "only Unix has the signal")] error: &anyhow::Error) {
    #[cfg(unix)]
    if error.chain().any(|cause| os_error(cause) == Some(libc::EPIPE)) {
        die_of(libc::SIGPIPE);
    }
}
