//! The allocator that the C and C++ libraries ask for, since there is no C library here to have one.

#![allow(unsafe_code, reason = "C frees a block without saying its size")]

use std::alloc::{Layout, alloc, dealloc};

/// Each block starts with its size, in as many bytes as C aligns to.
const HEADER: usize = 16;

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(HEADER)?, HEADER).ok()
}

#[unsafe(no_mangle)]
extern "C" fn ufbx_malloc(size: usize) -> *mut u8 {
    let Some(layout) = layout(size) else { return std::ptr::null_mut() };
    // SAFETY: the layout is not empty, and has room and alignment for the header.
    unsafe {
        let block = alloc(layout);
        if block.is_null() {
            return block;
        }
        block.cast::<usize>().write(size);
        block.add(HEADER)
    }
}

/// # Safety
///
/// `start` is null, or came from [`ufbx_malloc`] and has not been freed.
#[unsafe(no_mangle)]
unsafe extern "C" fn ufbx_free(start: *mut u8, _size: usize) {
    if start.is_null() {
        return;
    }
    // SAFETY: the header lies before it, and gives the layout that it was allocated with.
    unsafe {
        let block = start.sub(HEADER);
        dealloc(block, layout(block.cast::<usize>().read()).unwrap_unchecked());
    }
}

/// # Safety
///
/// As for [`ufbx_free`], and the block has `old_size` bytes.
#[cfg(feature = "all")]
#[unsafe(no_mangle)]
unsafe extern "C" fn ufbx_realloc(start: *mut u8, old_size: usize, size: usize) -> *mut u8 {
    let moved = ufbx_malloc(size);
    if !moved.is_null() && !start.is_null() {
        // SAFETY: the two blocks are apart, and both have at least as many bytes as are copied.
        unsafe {
            moved.copy_from_nonoverlapping(start, old_size.min(size));
            ufbx_free(start, old_size);
        }
    }
    moved
}

/// C++'s `operator new`, which may not give null.
#[unsafe(export_name = "_Znwm")]
extern "C" fn operator_new(size: usize) -> *mut u8 {
    let start = ufbx_malloc(size);
    if start.is_null() { std::process::abort() } else { start }
}

/// C++'s `operator delete`.
///
/// # Safety
///
/// As for [`ufbx_free`].
#[unsafe(export_name = "_ZdlPv")]
unsafe extern "C" fn operator_delete(start: *mut u8) {
    // SAFETY: the caller promises the same.
    unsafe { ufbx_free(start, 0) }
}
