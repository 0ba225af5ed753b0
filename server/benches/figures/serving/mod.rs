//! The server at work: fed through a pipe at the pace of a radio, and read through its API and its console.

mod feed;
pub mod load;
pub mod screen;
pub mod soak;
pub mod store;
pub mod strangers;
pub mod viewers;

use crate::{measure::memory_kib, program::Folder};

/// Six handsets from 200 bursts each, as the file `model`.
fn enrol(folder: &Folder) {
    folder.run("simulate --out enrol --seed 81");
    folder.run("train enrol --out model");
}

fn memory_mb(process: u32, field: &str) -> f64 {
    memory_kib(process, field).unwrap() * 1024.0 / 1e6
}
