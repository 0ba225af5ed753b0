//! How unlike a template a burst is, in standard deviations of what the template's own handset would give.
//!
//! Most of a fingerprint's numbers are the same for all units of a make, and add only noise to a plain distance.
//! This is the likelihood ratio of "another unit" against "this unit on another day", so each direction counts as
//! far as units differ along it and this burst can show it. The rest counts a little, for what was not foreseen.

use anyhow::Result;
use candle_core::Tensor;
use nalgebra::DMatrix;

use crate::dsp::Cholesky;

/// The variance between days, beyond what enrolment saw, as a share of that between units.
const DRIFT_SHARE: f32 = 0.05;
/// The weight of the plain distance.
const UNFORESEEN: f32 = 0.05;

/// `error` is one whitened row; `directions` are whitened rows.
pub fn novelty(error: &Tensor, directions: &Tensor) -> Result<f32> {
    let (count, size) = directions.dims2()?;
    let gram = DMatrix::from_vec(count, count, directions.matmul(&directions.t()?)?.flatten_all()?.to_vec1::<f32>()?);
    let along = directions.matmul(&error.t()?)?.flatten_all()?.to_vec1::<f32>()?;
    let posterior =
        |variance: f32| Cholesky::new(&gram + DMatrix::from_diagonal_element(count, count, variance.recip()));
    let explained = |posterior: &Cholesky<f32>| {
        let mut along = along.clone();
        posterior.whiten(&mut along);
        along.iter().map(|value| value * value).sum::<f32>()
    };
    let as_other_unit = posterior(1.0);
    let by_drift = explained(&posterior(DRIFT_SHARE));
    let plain = error.sqr()?.sum_all()?.to_scalar::<f32>()? - by_drift;
    let statistic = explained(&as_other_unit) - by_drift + UNFORESEEN * plain;

    // From its own handset, the statistic is a weighted sum of chi-squares, with these moments.
    let weights = (DMatrix::identity(count, count) - as_other_unit.inverse()) * (1.0 - DRIFT_SHARE);
    let mean = weights.trace() + UNFORESEEN * size as f32;
    let variance =
        2.0 * (weights.norm_squared() + 2.0 * UNFORESEEN * weights.trace() + UNFORESEEN.powi(2) * size as f32);
    // Wilson and Hilferty: its cube root is close to normal.
    let root_variance = variance / (9.0 * mean * mean);
    Ok(((statistic / mean).cbrt() - 1.0 + root_variance) / root_variance.sqrt())
}
