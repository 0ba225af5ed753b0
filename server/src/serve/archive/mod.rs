//! Bursts out of the store and into it, as SigMF with labels.

mod export;
mod import;

pub use export::export;
pub use import::{Import, import};
