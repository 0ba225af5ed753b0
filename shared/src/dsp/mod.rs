//! Signal processing that knows nothing of PRACH.

mod cholesky;
pub mod fft;
mod resample;
mod vector;

pub use cholesky::Cholesky;
pub use resample::{Blocks, Passband, Resampler};
pub use vector::{add_scaled, dot_conj, energy, median, phasor, power_db, rotate};

pub type Sample = num_complex::Complex32;
