//! Signal processing that knows nothing of PRACH.

mod cholesky;
pub mod fft;
mod matrix;
mod resample;
pub(crate) mod simd;
mod stockham;
mod vector;

pub use cholesky::Cholesky;
pub use matrix::Matrix;
pub use resample::{Blocks, Passband, Resampler};
pub use vector::{
    add_scaled, difference, dot_conj, energy, median, multiply, multiply_conj, phasor, power_db, powers, product,
    product_conj, quantise, rotate, rounded, scale, sum, weigh,
};

pub type Sample = num_complex::Complex32;
