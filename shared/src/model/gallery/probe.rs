//! One burst, ready to be compared with any template.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use nalgebra::DMatrix;

use super::{
    Gallery, Learnt, Tally, Template,
    candidates::Candidates,
    novelty::novelty,
    shift::{SHIFTS, index_of},
    tally::weight,
};
use crate::{
    dsp::{Cholesky, Matrix, Sample},
    features::fingerprint::Fingerprint,
    model::Scores,
    stats::highest,
};

/// A shift whose nearest template is this many times as far as the best has lost, under whichever shift's covariance.
const OUT_OF_CONTENTION: f32 = 3.0;

pub struct Probe<'a> {
    gallery: &'a Gallery,
    fingerprint: &'a Fingerprint,
    pub factors: Factors,
}

/// Most of a probe's work, which can be kept for [`Gallery::probe_again`].
pub struct Factors {
    /// The inverse of the burst's information.
    errors: Matrix<Sample>,
    /// For each shift, the factor of the whole covariance.
    whiteners: [OnceLock<Cholesky<f32>>; 3],
}

impl Gallery {
    pub fn probe<'a>(&'a self, fingerprint: &'a Fingerprint) -> Probe<'a> {
        self.probe_again(
            fingerprint,
            Factors { errors: fingerprint.information.inverse(), whiteners: Default::default() },
        )
    }

    /// `factors` are from this gallery's probe of the same fingerprint.
    pub fn probe_again<'a>(&'a self, fingerprint: &'a Fingerprint, factors: Factors) -> Probe<'a> {
        Probe { gallery: self, fingerprint, factors }
    }
}

impl Probe<'_> {
    fn covariance(&self, shift: i8) -> Matrix<f32> {
        let mut covariance = self.gallery.covariances[index_of(shift)].clone();
        covariance.add_complex(&self.factors.errors, 0.5 / weight(self.fingerprint, self.gallery.learnt.noise_floor));
        covariance
    }

    pub(super) fn whitener(&self, shift: i8) -> &Cholesky<f32> {
        self.factors.whiteners[index_of(shift)].get_or_init(|| Cholesky::new(self.covariance(shift)))
    }

    /// For each template among `candidates`: its best log-likelihood, and the shift that gives it.
    ///
    /// Each shift's covariance costs a factorisation, so the likeliest stands in for those that are far behind.
    fn best_shifts(&self, candidates: &Candidates) -> Result<Vec<(f32, i8)>> {
        let (values, names) = (bytemuck::cast_slice(&self.fingerprint.values), &candidates.names);
        let first = candidates.likely_shift(&self.fingerprint.values, &self.gallery.knots);
        let distances = candidates.distances(values, self.whitener(first))?;
        let limit = OUT_OF_CONTENTION * distances.iter().copied().fold(f32::MAX, f32::min);
        let mut best = vec![(f32::MIN, 0); names.last().map_or(0, |(template, _)| template + 1)];
        for shift in SHIFTS {
            let of_shift = || (0..names.len()).filter(|&index| names[index].1 == shift);
            let contends = shift != first && of_shift().any(|index| distances[index] < limit);
            let own = contends.then(|| candidates.distances(values, self.whitener(shift))).transpose()?;
            let log_determinant = self.whitener(if contends { shift } else { first }).log_determinant();
            for index in of_shift() {
                let likelihood = -0.5 * (own.as_ref().unwrap_or(&distances)[index] + log_determinant);
                if likelihood > best[names[index].0].0 {
                    best[names[index].0] = (likelihood, shift);
                }
            }
        }
        Ok(best)
    }

    fn novelty(&self, template: &Template, shift: i8, whitener: &Cholesky<f32>) -> f32 {
        let Gallery { knots, shifts, .. } = self.gallery;
        let mut rows = template.directions_and_self(knots, shifts, shift).clone();
        let (last, values) = (rows.rows() - 1, bytemuck::cast_slice::<_, f32>(&self.fingerprint.values));
        let error: Vec<f32> = rows.row(last).zip(values).map(|(expected, got)| got - expected).collect();
        rows.set_row(last, &error);
        whitener.whiten(&mut rows);
        novelty(rows.outer_products(), values.len())
    }

    /// Against the enrolled handsets.
    pub fn scores(&self) -> Result<Scores> {
        let Learnt { templates, calibration, .. } = &self.gallery.learnt;
        let fits = self.best_shifts(&self.gallery.candidates)?;
        let likelihoods: Vec<f32> = fits.iter().map(|(likelihood, _)| likelihood / calibration.temperature).collect();
        let closest = highest(&likelihoods).context("no handset is enrolled")?;
        let shift = fits[closest].1;
        Ok(Scores::new(&likelihoods, self.novelty(&templates[closest], shift, self.whitener(shift))))
    }

    /// The one of `others` that this burst belongs to, with its shift: of the few that fit best, the one with the most
    /// bursts against which its novelty is under `limit`. Each comes with the covariance of its errors.
    pub fn belongs_to(&self, others: &[(&Template, &DMatrix<f32>)], limit: f32) -> Result<Option<(usize, i8)>> {
        const TRIED: usize = 3;
        if others.is_empty() {
            return Ok(None);
        }
        let Gallery { knots, shifts, .. } = self.gallery;
        let fits = self.best_shifts(&Candidates::new(others.iter().map(|(template, _)| *template), knots, shifts)?)?;
        // A template's own errors add to its distance, in inverse proportion to its bursts.
        let likelihood = |other: usize| fits[other].0 + knots.size() as f32 / others[other].0.bursts as f32;
        let mut order: Vec<usize> = (0..others.len()).collect();
        order.sort_by(|&a, &b| likelihood(b).total_cmp(&likelihood(a)));
        order.truncate(TRIED);
        order.sort_by_key(|&other| std::cmp::Reverse(others[other].0.bursts));
        let is_within = |&(other, shift): &(usize, i8)| {
            let (template, uncertainty) = others[other];
            let mut covariance = self.covariance(shift);
            covariance.add_scaled(&Matrix::from(&shifts[index_of(shift)].on_both_sides(uncertainty)), 1.0);
            self.novelty(template, shift, &Cholesky::new(covariance)) < limit
        };
        Ok(order.into_iter().map(|other| (other, fits[other].1)).find(is_within))
    }

    /// Adds this burst to `tally`, and gives the template so far with the covariance of its errors.
    pub fn add_to(&self, tally: &mut Tally, shift: i8) -> (Template, DMatrix<f32>) {
        let Gallery { learnt, knots, shifts, .. } = self.gallery;
        tally.add(self.fingerprint, shift, learnt.noise_floor);
        let (template, precision) = tally.solve(shifts, knots.extension > 0);
        let covariance = tally.covariance(&precision) + &learnt.spread / template.bursts as f32;
        (template, covariance)
    }
}
