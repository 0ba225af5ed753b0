//! The default method's features: what a burst says of its transmitter, and how surely it says it.
//!
//! They are the same for every preamble. Power, carrier offset, timing and the channel are fitted and discarded.

mod amplifier;
mod basis;
mod channel_prior;
mod equations;
mod fit;
mod knots;
mod weights;

pub use knots::Knots;

use crate::{
    align::Aligned,
    dsp::{Cholesky, Sample},
};

#[derive(Clone)]
pub struct Fingerprint {
    /// The complex gain at each of the [`Knots`], then the amplifier's terms.
    pub values: Vec<Sample>,
    /// The inverse covariance of their errors, which allows for this burst's noise, channel and neighbours.
    pub information: Cholesky<Sample>,
    /// The noise in the occupied band, against the burst, as the power of white noise on the grid.
    pub noise: f32,
    /// The share of the burst that is free of interference.
    pub trusted_share: f32,
    /// What the fit cannot describe of a transmitter leaves a small error that depends on this.
    pub preamble: u8,
}

impl Fingerprint {
    pub fn of(aligned: &Aligned, knots: &Knots) -> Self {
        fit::Fit::run(aligned, knots)
    }
}
