//! All of prachprint's domain, with no I/O runtime, for native and wasm32 targets.
//!
//! Data flows one way:
//!
//! ```text
//! standard -> cell -> receiver -> burst -> align -> features -> model -> verdict -> alert
//! ```
//!
//! Beside that path: [`recording`] and [`sim`] feed it, [`eval`] measures it, [`plot`] draws it, [`wire`] carries it.
//! [`scan`] finds the cell that it starts from.

pub mod alert;
pub mod align;
pub mod burst;
pub mod cell;
pub mod csv;
pub mod dsp;
pub mod eval;
pub mod features;
pub mod model;
mod named;
pub mod plot;
pub mod random;
pub mod receiver;
pub mod recording;
pub mod scan;
pub mod sim;
pub mod standard;
pub mod stats;
pub mod time;
pub mod verdict;
pub mod wire;
