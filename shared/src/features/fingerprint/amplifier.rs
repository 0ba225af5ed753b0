//! A first estimate of the amplifier's terms, from what a smooth channel leaves unexplained on the subcarriers.

use crate::{
    align::{AMPLIFIER_TERMS, Aligned},
    dsp::{Cholesky, Matrix, Sample, add_scaled, dot_conj, multiply, sum},
};

/// About the ideal transmitter: wide enough to matter only where a burst says nothing.
pub const AMPLIFIER_VARIANCE: f32 = 0.04;

/// The terms, and the factor that takes their mean gain out of the channel, which has these `gains`.
pub fn first_estimate(aligned: &Aligned, gains: &[Sample], noise_power: f32) -> ([Sample; AMPLIFIER_TERMS], Sample) {
    let mut columns = aligned.reference.distortion.clone();
    let means = columns.each_ref().map(|column| sum(column) / gains.len() as f32);
    for (column, mean) in columns.iter_mut().zip(means) {
        multiply(column, gains);
        add_scaled(column, gains, -mean);
    }
    let mut unexplained = aligned.response.clone();
    add_scaled(&mut unexplained, gains, -Sample::ONE);

    let mut normal = Matrix::zeros(AMPLIFIER_TERMS, AMPLIFIER_TERMS);
    for row in 0..AMPLIFIER_TERMS {
        (0..=row).for_each(|column| normal[(row, column)] = dot_conj(&columns[column], &columns[row]));
        normal[(row, row)] += noise_power * gains.len() as f32 / aligned.steady.len() as f32 / AMPLIFIER_VARIANCE;
    }
    let mut terms = columns.each_ref().map(|column| dot_conj(&unexplained, column));
    Cholesky::new(normal).solve(&mut terms);
    let factor = Sample::ONE - terms.iter().zip(means).map(|(term, mean)| term * mean).sum::<Sample>();
    // No amplifier halves its own gain; interference can make it seem so.
    if factor.re < 0.5 { (Default::default(), Sample::ONE) } else { (terms.map(|term| term / factor), factor) }
}
