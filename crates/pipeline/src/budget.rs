//! Refuses work that would not fit in memory, before it starts.

use bytesize::ByteSize;
use planish_mesh::Mesh;
use planish_normals::{Shading, Source};
use planish_subdiv::Size;

use crate::{Normals, Problem, Subdivision, grouped};

/// Merging gives normals their own indices, and its arrays grow as it goes.
const MERGED_BYTES: u64 = 4;

pub(crate) fn size_text(bytes: u64) -> String {
    ByteSize(bytes).display().si().to_string()
}

/// The memory that a job may take.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// How much.
    pub bytes: u64,
    /// The limit is `--max-memory`, and not the machine.
    is_chosen: bool,
}

/// What a refined mesh is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Writing a piece at a time.
    Streaming,
    /// Writing a file that is made whole first.
    Whole,
    /// Uploading and drawing.
    Drawing,
}

/// A cage that is to be refined.
#[derive(Clone, Copy, Debug)]
pub struct Load<'a> {
    /// The cage.
    pub cage: &'a Mesh,
    /// The normals that it will get.
    pub normals: Normals,
    /// How many copies of the result will be merged into one mesh.
    pub copies: u64,
}

impl Budget {
    /// The least of `max_memory` and what the process can have.
    pub fn new(max_memory: Option<u64>) -> Self {
        let mut system = sysinfo::System::new().ok();
        system.iter_mut().for_each(sysinfo::System::refresh_memory);
        let container = system
            .as_ref()
            .and_then(sysinfo::System::cgroup_limits)
            .map(|limits| limits.total_memory.saturating_sub(limits.rss));
        let machine = system.map(|system| system.available_memory()).filter(|&bytes| bytes > 0);
        let bytes =
            [max_memory, machine, container, address_space()].into_iter().flatten().min().unwrap_or(u64::MAX);
        Self { bytes, is_chosen: max_memory == Some(bytes) }
    }

    fn refusal(&self, what: &str, needed: u64, advice: &str) -> Problem {
        let (has, remedy) =
            if self.is_chosen { ("allowed", "raise --max-memory") } else { ("free", "free some memory") };
        Problem::new(
            "too-large",
            format!(
                "{what} needs {} and {} is {has}; {advice}{remedy}",
                size_text(needed),
                size_text(self.bytes)
            ),
        )
    }

    /// Refuses `what` if it needs more.
    pub fn check(&self, what: &str, needed: u64) -> Result<(), Problem> {
        if needed > self.bytes { Err(self.refusal(what, needed, "")) } else { Ok(()) }
    }

    /// Checks that all these cages fit at once, in memory and in 32-bit indices.
    pub fn check_level(
        &self,
        cages: &[Load],
        subdivision: &Subdivision,
        purpose: Purpose,
    ) -> Result<(), Problem> {
        let cost = |level: u32| -> Result<(u64, Option<u64>), Problem> {
            cages.iter().try_fold((0u64, None), |(bytes, too_many), Load { cage, normals, copies }| {
                let size = Size::of(&(*cage).clone().with_rules(subdivision.rules(cage.rules())), level)?;
                let own = (if level == 0 { 0 } else { cage.bytes() })
                    .saturating_add(size.bytes.saturating_mul(MERGED_BYTES * copies));
                let bytes = bytes.saturating_add(own).saturating_add(working_bytes(
                    &size,
                    normals,
                    subdivision.limit,
                    purpose,
                ));
                Ok((bytes, too_many.or((!size.fits_indices()).then_some(size.faces))))
            })
        };
        let fits = |&level: &u32| {
            cost(level).is_ok_and(|(bytes, too_many)| bytes <= self.bytes && too_many.is_none())
        };
        let (level, (bytes, too_many)) = (subdivision.level, cost(subdivision.level)?);
        if fits(&level) {
            return Ok(());
        }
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

/// The peak memory for making a mesh of this size, and for using it.
fn working_bytes(size: &Size, normals: &Normals, is_limit: bool, purpose: Purpose) -> u64 {
    let is_flat = normals.shading == Shading::Flat && normals.source != Source::None;
    let (mut per_vertex, mut per_corner): (u64, u64) =
        match (normals.source == Source::None, is_flat, normals.splits()) {
            (true, ..) => (0, 0),
            (false, true, _) => (0, 8),
            (false, false, true) => (28, 12),
            (false, false, false) => (28, 0),
        };
    per_vertex += if is_limit { 24 } else { 0 };
    per_corner += match purpose {
        Purpose::Streaming => 0,
        // The indices and vertices of the buffers. A software driver keeps them in this memory, and twice.
        Purpose::Whole => 24 + 48 * u64::from(is_flat),
        Purpose::Drawing => 36 + 40 * u64::from(is_flat),
    };
    let extra =
        size.vertices.saturating_mul(per_vertex).saturating_add(size.corners.saturating_mul(per_corner));
    size.bytes.saturating_add(size.bytes / 32).saturating_add(extra)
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
