//! The default method: a template for each handset, and a Gaussian likelihood that allows for each burst's own errors.
//!
//! ```text
//! burst's fingerprint ~ Normal(template at some shift, burst's errors + handsets' spread + templates' errors)
//! ```

mod calibration;
mod candidates;
mod directions;
mod distances;
mod enrol;
mod kinship;
mod novelty;
mod probe;
mod shift;
mod sorting;
mod spread;
mod storage;
mod tally;
mod template;

use anyhow::Result;
pub use calibration::Calibration;
pub use enrol::{Enrolled, enrol};
use nalgebra::DMatrix;
pub use probe::{Factors, Probe};
pub use tally::Tally;
pub use template::Template;

use self::{
    candidates::Candidates,
    directions::{nuisance_directions, unit_directions},
    shift::Shift,
};
use crate::{
    dsp::{Matrix, Sample},
    features::fingerprint::{Fingerprint, Knots},
};

/// The variance that later days add for every handset, as a share of that between units of a make.
const SHARED_DRIFT_SHARE: f32 = 0.02;

/// What enrolment measured. The rest of a [`Gallery`] follows from it.
#[derive(Clone)]
struct Learnt {
    templates: Vec<Template>,
    /// Between one handset's bursts, beyond their noise.
    spread: DMatrix<f32>,
    /// The mean covariance of a template's own errors.
    uncertainty: DMatrix<f32>,
    /// The noise of the better enrolment bursts. No burst is trusted further than they were.
    noise_floor: f32,
    calibration: Calibration,
}

pub struct Gallery {
    learnt: Learnt,
    knots: Knots,
    shifts: [Shift; 3],
    candidates: Candidates,
    /// For each shift, the covariance that is not the burst's own.
    covariances: [Matrix<f32>; 3],
}

/// The mean over `templates` of the covariance of some directions about each, each with a standard normal size.
fn pooled(templates: &[Template], directions: impl Fn(&[Sample]) -> Vec<Vec<Sample>>) -> DMatrix<f32> {
    let size = 2 * templates[0].values.len();
    let mut sum = Matrix::zeros(size, size);
    for template in templates {
        let columns = Matrix::from_columns(bytemuck::cast_slice(&directions(&template.values).concat()), size);
        sum.add_scaled(&columns.outer_products(), (templates.len() as f32).recip());
    }
    sum.hermitian()
}

impl Gallery {
    /// There must be a template.
    fn new(learnt: Learnt, knots: &Knots) -> Result<Self> {
        let nuisance = pooled(&learnt.templates, |values| nuisance_directions(values, knots));
        let drift = pooled(&learnt.templates, |values| unit_directions(values, knots)) * SHARED_DRIFT_SHARE;
        let shared = &learnt.spread + &learnt.uncertainty + nuisance + drift;
        let shifts = Shift::all(knots);
        let covariances = shifts.each_ref().map(|shift| Matrix::from(&shift.on_both_sides(&shared)));
        let candidates = Candidates::new(learnt.templates.iter(), knots, &shifts)?;
        Ok(Self { learnt, knots: knots.clone(), shifts, candidates, covariances })
    }

    pub fn calibration(&self) -> Calibration {
        self.learnt.calibration
    }

    pub fn templates(&self) -> &[Template] {
        &self.learnt.templates
    }

    pub fn empty_tally(&self) -> Tally {
        Tally::new(self.knots.size())
    }

    /// The pairs of enrolled handsets that bursts like this one would confuse, with the share confused.
    fn confusable(&self, fingerprint: &Fingerprint) -> Vec<(usize, usize, f64)> {
        let (Self { learnt: Learnt { templates, .. }, knots, shifts, .. }, probe) = (self, self.probe(fingerprint));
        let whitened = |shift: &Shift| -> Vec<Vec<f32>> {
            let points: Vec<Vec<f32>> =
                templates.iter().map(|one| bytemuck::cast_vec(shift.apply(&one.values))).collect();
            let mut rows = Matrix::from_rows(&points);
            probe.whitener(0).whiten(&mut rows);
            (0..points.len()).map(|row| rows.row(row).collect()).collect()
        };
        let at_shifts = shifts.each_ref().map(whitened);
        let confused = |one: usize, other: usize| {
            let (a, b) = (&templates[one], &templates[other]);
            let apart = |shift: i8| -> f32 {
                at_shifts[1][one]
                    .iter()
                    .zip(&at_shifts[shift::index_of(shift)][other])
                    .map(|(a, b)| (a - b).powi(2))
                    .sum()
            };
            // Even one handset's two templates would lie this far apart, along the ways in which units differ.
            let by_chance = 0.4 * knots.size() as f32 * ((a.bursts as f32).recip() + (b.bursts as f32).recip());
            let distance = (b.shifts.clone().map(apart).fold(f32::MAX, f32::min) - by_chance).max(0.0).sqrt();
            (one, other, crate::stats::normal_tail(f64::from(distance) / 2.0))
        };
        let pairs = (0..templates.len()).flat_map(|other| (0..other).map(move |one| (one, other)));
        pairs.map(|(one, other)| confused(one, other)).filter(|(.., share)| *share > 0.02).collect()
    }
}
