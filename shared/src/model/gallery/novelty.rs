//! How unlike a template a burst is, in standard deviations of what the template's own handset would give.
//!
//! Most of a fingerprint's numbers are the same for all units of a make, and add only noise to a plain distance.
//! This is the likelihood ratio of "another unit" against "this unit on another day", so each direction counts as
//! far as units differ along it and this burst can show it. The rest counts a little, for what was not foreseen.

use crate::dsp::{Cholesky, Matrix};

/// The variance between days, beyond what enrolment saw, as a share of that between units.
const DRIFT_SHARE: f32 = 0.05;
/// The weight of the plain distance.
const UNFORESEEN: f32 = 0.05;

/// `gram` has the inner products of the whitened directions and, last, the whitened error. Each has `size` numbers.
pub fn novelty(gram: Matrix<f32>, size: usize) -> f32 {
    let count = gram.rows() - 1;
    let posterior = |mut gram: Matrix<f32>, variance: f32| {
        (0..count).for_each(|index| gram[(index, index)] += variance.recip());
        Cholesky::new(gram)
    };
    let after_drift = posterior(gram.clone(), DRIFT_SHARE).remainder(count);
    let as_other_unit = posterior(gram, 1.0);
    let statistic = after_drift - as_other_unit.remainder(count) + UNFORESEEN * after_drift;

    // From its own handset, the statistic is a weighted sum of chi-squares, with these moments.
    let unseen = as_other_unit.part(0..count).inverse();
    let (mut trace, mut squares) = (0.0, 0.0);
    for row in 0..count {
        let seen = 1.0 - unseen[(row, row)];
        trace += (1.0 - DRIFT_SHARE) * seen;
        squares += seen * seen + 2.0 * unseen.row(row).take(row).map(|value| value * value).sum::<f32>();
    }
    let mean = trace + UNFORESEEN * size as f32;
    let variance =
        2.0 * ((1.0 - DRIFT_SHARE).powi(2) * squares + 2.0 * UNFORESEEN * trace + UNFORESEEN.powi(2) * size as f32);
    // Wilson and Hilferty: its cube root is close to normal.
    let root_variance = variance / (9.0 * mean * mean);
    ((statistic / mean).cbrt() - 1.0 + root_variance) / root_variance.sqrt()
}
