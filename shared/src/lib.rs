//! All of prachprint's domain, with no I/O runtime, for native and wasm32 targets.

pub mod align;
pub mod burst;
pub mod cell;
pub mod dsp;
pub mod features;
pub mod model;
pub mod random;
pub mod receiver;
pub mod recording;
pub mod sim;
pub mod standard;
pub mod stats;
pub mod time;
pub mod verdict;
