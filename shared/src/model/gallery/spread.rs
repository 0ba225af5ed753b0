//! How much a handset's fingerprint varies from burst to burst, beyond what each burst's noise explains.
//!
//! There are more numbers in a fingerprint than bursts in a short enrolment. The noise's covariance is known, though,
//! so only the excess is estimated: first as a few broad kinds of variation, then as whatever still stands out.

use nalgebra::{DMatrix, DVector};

use crate::{dsp::Cholesky, features::fingerprint::Knots};

/// Correlation times of random wander in level and in phase, in finest steps.
const WANDER_STEPS: [f64; 3] = [3.0, 20.0, 120.0];

/// `scores` holds a column for each burst: its precision times its error. `precision` is the bursts' mean,
/// `freedom` their number less the handsets', and `like_units` the covariance between units of a make.
pub fn estimate(
    scores: &DMatrix<f32>,
    precision: &DMatrix<f32>,
    freedom: usize,
    like_units: &DMatrix<f32>,
    knots: &Knots,
) -> DMatrix<f32> {
    let size = precision.nrows();
    let Some(noise) = precision.clone().cast::<f64>().cholesky().filter(|_| freedom > 0) else {
        return DMatrix::zeros(size, size);
    };
    // In these coordinates the noise is white.
    let into_white = noise.l().transpose();
    let from_white =
        into_white.solve_upper_triangular(&DMatrix::identity(size, size)).expect("a Cholesky factor is regular");
    let errors = from_white.transpose() * scores.clone().cast::<f64>();
    let scatter = &errors * errors.transpose() / freedom as f64;

    let whiten = |kind: DMatrix<f64>| &into_white * kind * into_white.transpose();
    let kinds: Vec<DMatrix<f64>> = wander(knots).chain([like_units.clone().cast()]).map(whiten).collect();
    let broad = fit_kinds(&scatter, &kinds);
    let excess = standing_out(&scatter, &broad, size as f64 / freedom as f64) + broad - DMatrix::identity(size, size);
    (&from_white * excess * from_white.transpose()).cast()
}

/// Covariances of wander in the real part, then in the imaginary part, over the knots inside the burst.
fn wander(knots: &Knots) -> impl Iterator<Item = DMatrix<f64>> {
    let kind = move |(part, memory): (usize, f64)| {
        let at =
            |index: usize| knots.positions().get(index / 2).filter(|at| index % 2 == part && knots.burst.contains(at));
        DMatrix::from_fn(2 * knots.size(), 2 * knots.size(), |row, column| {
            at(row)
                .zip(at(column))
                .map_or(0.0, |(a, b)| (-(a.abs_diff(*b) as f64) / (memory * knots.step as f64)).exp())
        })
    };
    (0..2).flat_map(|part| WANDER_STEPS.map(|memory| (part, memory))).map(kind)
}

/// The identity plus the amounts of `kinds` under which `scatter` is likeliest, by multiplicative updates.
fn fit_kinds(scatter: &DMatrix<f64>, kinds: &[DMatrix<f64>]) -> DMatrix<f64> {
    let total = |amounts: &DVector<f64>| {
        let mut sum = DMatrix::identity(scatter.nrows(), scatter.nrows());
        for (kind, amount) in kinds.iter().zip(amounts) {
            sum.as_mut_slice().iter_mut().zip(kind.as_slice()).for_each(|(sum, value)| *sum += value * amount);
        }
        sum
    };
    let mut amounts = DVector::from_iterator(kinds.len(), kinds.iter().map(|kind| 2.0 / kind.trace().max(1e-9)));
    let narrow_scatter = scatter.clone().cast::<f32>();
    for _ in 0..12 {
        let inverse = Cholesky::new((&total(&amounts).cast::<f32>()).into()).inverse().hermitian();
        let (observed, expected) = ((&inverse * &narrow_scatter * &inverse).cast::<f64>(), inverse.cast::<f64>());
        for (amount, kind) in amounts.iter_mut().zip(kinds) {
            *amount *= (kind.dot(&observed) / kind.dot(&expected).max(1e-12)).powi(2).clamp(0.25, 4.0);
        }
    }
    total(&amounts)
}

/// The directions in which `scatter` exceeds `expected` by more than sampling explains (the Marchenko-Pastur edge),
/// each shrunk to its likely true size. `aspect` is dimensions over samples.
fn standing_out(scatter: &DMatrix<f64>, expected: &DMatrix<f64>, aspect: f64) -> DMatrix<f64> {
    let mut excess = DMatrix::zeros(scatter.nrows(), scatter.nrows());
    let Some(factor) = expected.clone().cholesky().map(|cholesky| cholesky.l()) else { return excess };
    let half = |matrix: &DMatrix<f64>| {
        factor.solve_lower_triangular(matrix).expect("a Cholesky factor is regular").transpose()
    };
    let eigen = half(&half(scatter)).symmetric_eigen();
    let edge = 1.05 * (1.0 + aspect.sqrt()).powi(2);
    for (seen, vector) in
        eigen.eigenvalues.iter().zip(eigen.eigenvectors.column_iter()).filter(|(seen, _)| **seen > edge)
    {
        let sum = seen + 1.0 - aspect;
        let strength = (sum + (sum * sum - 4.0 * seen).sqrt()) / 2.0 - 1.0;
        let alignment = (1.0 - aspect / (strength * strength)) / (1.0 + aspect / strength);
        let direction = &factor * vector;
        excess.ger(strength * alignment, &direction, &direction, 1.0);
    }
    excess
}
