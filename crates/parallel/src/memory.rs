//! Large arrays, allocated once and faulted in on all threads.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::Pod;

static USES_HUGE_PAGES: AtomicBool = AtomicBool::new(true);

/// Whether the Planish crates ask Linux for huge pages for their large arrays, as they do at first. A host with an
/// allocator or a policy of its own can turn that off for the whole process.
pub fn use_huge_pages(is_on: bool) {
    USES_HUGE_PAGES.store(is_on, Relaxed);
}

/// The allocator refused a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("could not allocate {bytes} bytes")]
pub struct OutOfMemory {
    /// The size of the request.
    pub bytes: u64,
}

impl OutOfMemory {
    /// Ends the process as a `Vec` would, for a caller that has no way to fail.
    pub fn abort<T>(self) -> T {
        let layout = std::alloc::Layout::array::<u8>(self.bytes as usize);
        std::alloc::handle_alloc_error(layout.unwrap_or(std::alloc::Layout::new::<u8>()))
    }
}

/// An array of zeros whose pages are present, for a caller that is about to write all of it.
pub fn zeroed<T: Pod>(len: usize) -> Result<Vec<T>, OutOfMemory> {
    let bytes = (len as u64).saturating_mul(size_of::<T>() as u64);
    #[allow(unused_mut, reason = "only Linux has a faster way to fault pages in")]
    let mut items = bytemuck::try_zeroed_vec(len).map_err(|()| OutOfMemory { bytes })?;
    #[cfg(target_os = "linux")]
    linux::populate(bytemuck::cast_slice_mut(&mut items));
    Ok(items)
}

/// An array of `value(index)`, made on all threads.
pub fn filled<T: Pod + Send>(len: usize, value: impl Fn(usize) -> T + Sync) -> Result<Vec<T>, OutOfMemory> {
    let mut items = zeroed(len)?;
    crate::jobs::fill(&mut items, value);
    Ok(items)
}

/// Page faults cost more than subdivision does. Huge pages make them several times cheaper, except on a
/// virtual machine that has handed its free memory back to the host, where they are several times dearer.
/// Nothing reports which case holds, so we time the huge pages and give them up when they are slow.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod linux {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    use std::sync::{Mutex, PoisonError};
    use std::time::{Duration, Instant};

    const PAGE: usize = 4096;
    const HUGE_PAGE: usize = 2 << 20;
    /// Below this size the system calls save nothing.
    const WORTHWHILE: usize = 128 << 10;
    /// Between what a huge page costs when the machine has one at hand, and when it must ask its host.
    const SLOW: Duration = Duration::from_micros(1200);
    const LATELY: Duration = Duration::from_millis(200);

    /// Notes the time of one more huge page, if there is one, and says whether to go on with them.
    ///
    /// They are given up only if all the latest were slow. A mixture often means that the machine is busy, and
    /// then a slow page is soon freed and used again. The price is that one fast page, left over on an idle
    /// machine, keeps a short job on slow ones.
    fn do_huge_pages_pay(time: Option<Duration>) -> bool {
        static LAST_FAST_AND_SLOW: Mutex<[Option<Instant>; 2]> = Mutex::new([None; 2]);
        let mut last = LAST_FAST_AND_SLOW.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(time) = time {
            last[usize::from(time > SLOW)] = Some(Instant::now());
        }
        let [was_fast, was_slow] = last.map(|when| when.is_some_and(|when| when.elapsed() < LATELY));
        was_fast || !was_slow
    }

    pub(super) fn populate(bytes: &mut [u8]) {
        // After a fork, the lock above may be held by a thread that is gone.
        if bytes.len() < WORTHWHILE || crate::jobs::is_forked() {
            return;
        }
        let first = bytes.as_ptr().addr().next_multiple_of(PAGE);
        let end = bytes.as_ptr_range().end.addr() / PAGE * PAGE;
        let pages = &bytes[first - bytes.as_ptr().addr()..][..end - first];
        let (head, rest) = pages.split_at((first.next_multiple_of(HUGE_PAGE) - first).min(pages.len()));
        let is_huge = AtomicBool::new(
            rest.len() >= HUGE_PAGE && super::USES_HUGE_PAGES.load(Relaxed) && do_huge_pages_pay(None),
        );
        if is_huge.load(Relaxed) {
            advise(pages, libc::MADV_HUGEPAGE);
        }
        let (middle, tail) = rest.split_at(rest.len() / HUGE_PAGE * HUGE_PAGE);
        let pieces = middle.chunks(HUGE_PAGE).chain(head.chunks(WORTHWHILE)).chain(tail.chunks(WORTHWHILE));
        crate::jobs::for_each(pieces, |piece| {
            if !do_huge_pages_pay(None) && is_huge.swap(false, Relaxed) {
                advise(pages, libc::MADV_NOHUGEPAGE);
            }
            let start = Instant::now();
            let was_huge = piece.len() == HUGE_PAGE && is_huge.load(Relaxed);
            advise(piece, libc::MADV_POPULATE_WRITE);
            do_huge_pages_pay(was_huge.then(|| start.elapsed()));
        });
    }

    /// A refusal is harmless: the pages then fault in when they are first written.
    fn advise(pages: &[u8], advice: libc::c_int) {
        // SAFETY: `pages` is memory that we own, and none of the three kinds of advice changes its contents.
        unsafe { libc::madvise(pages.as_ptr().cast_mut().cast(), pages.len(), advice) };
    }
}
