//! The `planish` command: a viewer, and `render`, `subdivide`, `cage`, `sample` and `info`.

mod args;
mod batch;
mod cage;
mod info;
mod messages;
#[cfg(feature = "gpu")]
mod render;
mod sample;
mod signals;
mod subdivide;
#[cfg(feature = "window")]
mod window;

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;
use planish::{Code, Problem};

use crate::args::{Cli, Command};

/// With no runtime folder, as in a container, Mesa's layer for picking a GPU prints an error of its own while it
/// looks for Wayland. wgpu picks the adapter in any case.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn quieten_mesa() {
    if ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT"].iter().all(|name| std::env::var_os(name).is_none()) {
        // SAFETY: `main` calls this first, while there is no other thread to read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// glibc grows a thread's heap a page at a time, with a system call for each, and maps every middling array afresh. So it is told
/// to take, and to keep, some megabytes at once.
///
/// It also sets aside 64 MB of addresses for each thread's heap, and twice that while it does. `ulimit -v` counts those,
/// and no estimate of ours can. So under such a limit, all threads share one heap.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn tune_heap() {
    const STEP: libc::c_int = 4 << 20;
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `getrlimit` only fills in `limit`, and `main` calls this while no other thread allocates.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) == 0 && limit.rlim_cur != libc::RLIM_INFINITY {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        } else {
            libc::mallopt(libc::M_TOP_PAD, STEP);
            libc::mallopt(libc::M_MMAP_THRESHOLD, STEP);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * STEP);
        }
    }
}

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tune_heap();
    #[cfg(target_os = "linux")]
    quieten_mesa();
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off,planish=warn")).init();

    match run(Cli::parsed()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            if let Some(misuse) =
                error.downcast_ref::<Problem>().filter(|problem| problem.code == Code::Misuse)
            {
                let message = format!("{misuse}\n\nFor more information, try '--help'.\n");
                clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).exit();
            }
            signals::end_if_unread(&error);
            messages::say("error: ", &format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> anyhow::Result<()> {
    signals::listen()?;
    match cli.command {
        #[cfg(feature = "window")]
        None => window::run(&cli.view),
        #[cfg(not(feature = "window"))]
        None => Err(planish::options::values::misuse(
            "this program was built without its window, so it needs a command",
        )
        .into()),
        #[cfg(feature = "gpu")]
        Some(Command::Render(args)) => render::run(&args),
        Some(Command::Subdivide(args)) => subdivide::run(&args),
        Some(Command::Cage(args)) => cage::run(&args),
        Some(Command::Sample(args)) => sample::run(&args),
        Some(Command::Info(args)) => info::run(&args),
        Some(Command::ManPages { folder }) => {
            std::fs::create_dir_all(&folder)?;
            Ok(clap_mangen::generate_to(Cli::command(), folder)?)
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "planish", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}
