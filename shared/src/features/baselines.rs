//! The features of the two baselines that the published method compares itself with.

use std::f64::consts::TAU;

use crate::{
    align::Aligned,
    dsp::{Sample, dot_conj, energy, rotate},
};

/// FDE: the equalised samples with the carrier offset put back, as I, Q, I, Q.
pub fn equalised_with_offset(aligned: &Aligned) -> Vec<f32> {
    let mut samples = aligned.equalised(1);
    let step = TAU * f64::from(aligned.cfo_hz) / aligned.grid.rate_hz;
    rotate(&mut samples, -step * aligned.steady.start as f64, step);
    bytemuck::cast_vec(samples)
}

/// Gain imbalance as a ratio less 1, and phase imbalance in radians, from a fit of a x + b conj(x).
pub fn iq_imbalance(aligned: &Aligned) -> [f32; 2] {
    let received = &aligned.equalised(1)[aligned.steady.clone()];
    let ideal = &aligned.reference.endless[aligned.steady.clone()];
    let image: Vec<Sample> = ideal.iter().map(Sample::conj).collect();
    let (along_ideal, along_image) = (dot_conj(received, ideal), dot_conj(received, &image));
    let (power, overlap) = (energy(ideal), dot_conj(&image, ideal));
    let ratio = (along_image * power - along_ideal * overlap.conj()) / (along_ideal * power - along_image * overlap);
    if ratio.is_finite() { [2.0 * ratio.re, 2.0 * ratio.im] } else { [0.0; 2] }
}
