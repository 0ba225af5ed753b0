//! What a room's channel is likely to be, given its delay spread.
//!
//! A free filter would absorb much of the amplifier's distortion, and would say nothing of the gain just beyond the
//! band, where a burst's edges spill. Real paths lie close together, which leaves the filter far fewer freedoms.

use std::f32::consts::PI;

use crate::{
    align::Channel,
    dsp::{Cholesky, Matrix, Sample, dot_conj, energy},
};

/// Paths are placed this many to a sample, and this many on each side of the centre.
const PATHS_PER_SAMPLE: usize = 2;
const PATHS_EACH_SIDE: usize = 12;
/// A two-sided exponential profile of this scale, against the measured spread, has that spread.
const SPREAD_SHARE: f32 = std::f32::consts::FRAC_1_SQRT_2;
const LEAST_SPREAD: f32 = 0.2;
/// The share of the blurred power profile that stands for echoes which the spread does not foresee.
const ECHO_SHARE: f32 = 0.001;
const LEAST_TAP_POWER: f32 = 1e-6;

/// The lower triangle of the inverse covariance of `channel`'s taps. It has `gains` on some of `period` subcarriers.
pub fn precision(channel: &Channel, gains: &[Sample], period: usize) -> Matrix<f32> {
    let likeness =
        2.0 * dot_conj(&gains[1..], gains) / (energy(&gains[1..]) + energy(&gains[..gains.len() - 1])).max(1e-9);
    let samples_per_radian = period as f32 / (2.0 * PI);
    let centre = -likeness.arg() * samples_per_radian;
    let turn = Sample::from_polar(1.0, likeness.arg());
    let change: f32 = gains.windows(2).map(|pair| (pair[1] - pair[0] * turn).norm_sqr()).sum();
    let spread = (SPREAD_SHARE * (change / energy(gains).max(1e-9)).sqrt() * samples_per_radian).max(LEAST_SPREAD);

    let (taps, paths) = (channel.taps.len(), 2 * PATHS_EACH_SIDE + 1);
    let from_centre = |path: usize| (path as f32 - PATHS_EACH_SIDE as f32) / PATHS_PER_SAMPLE as f32;
    let pulse = |index: usize| interpolator(channel.first_delay as f32 - centre + from_centre(index));
    let pulse: Vec<f32> = (0..PATHS_PER_SAMPLE * taps + paths).map(pulse).collect();
    let mut on_taps = Matrix::zeros(taps, paths);
    for path in 0..paths {
        let power = (-from_centre(path).abs() / spread).exp() / (spread * PATHS_PER_SAMPLE as f32);
        (0..taps).for_each(|tap| on_taps[(tap, path)] = power.sqrt() * pulse[PATHS_PER_SAMPLE * tap + path]);
    }
    let mut covariance = on_taps.outer_products();
    for ((tap, power), delay) in channel.likely_powers.iter().enumerate().zip(channel.delays()) {
        // Near the strongest path the profile is only that path, blurred.
        covariance[(tap, tap)] += if delay.abs() > 6 { *power } else { ECHO_SHARE * power + LEAST_TAP_POWER };
    }
    Cholesky::new(covariance).inverse()
}

/// A raised-cosine pulse, which is flat as far out as a fingerprint looks.
fn interpolator(delay: f32) -> f32 {
    let sinc = |x: f32| if x.abs() < 1e-4 { 1.0 } else { (PI * x).sin() / (PI * x) };
    let roll_off = 0.27 * delay;
    sinc(delay) * PI / 4.0 * (sinc(roll_off + 0.5) + sinc(roll_off - 0.5))
}
