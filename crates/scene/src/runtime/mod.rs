//! The machinery under a scene: its thread, its cache, its watch on files, and its waits for the GPU.

pub(crate) mod cache;
pub(crate) mod on_gpu;
pub(crate) mod watch;
pub(crate) mod worker;
