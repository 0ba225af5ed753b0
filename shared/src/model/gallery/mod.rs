//! The default method: a template for each handset, and a Gaussian likelihood that allows for each burst's own errors.
//!
//! ```text
//! burst's fingerprint ~ Normal(template at some shift, burst's errors + handsets' spread + templates' errors)
//! ```

mod calibration;
mod directions;
mod enrol;
mod kinship;
mod novelty;
mod shift;
mod sorting;
mod spread;
mod storage;
mod tally;
mod whiten;

use std::sync::OnceLock;

use anyhow::{Context, Result};
pub use calibration::Calibration;
use candle_core::{Device, Tensor};
pub use enrol::{Enrolled, enrol};
use nalgebra::DMatrix;
pub use tally::{Tally, Template};

use self::{
    directions::{covariance, nuisance_directions, unit_directions},
    novelty::novelty,
    shift::{SHIFTS, Shift, index_of},
    tally::{as_real, weight},
    whiten::Whiten,
};
use super::Scores;
use crate::{
    dsp::{Cholesky, Sample},
    features::fingerprint::{Fingerprint, Knots},
    stats::highest,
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
    /// For each shift: every template as a row, and the covariance that is not the burst's own.
    views: [(Tensor, DMatrix<f32>); 3],
}

fn rows(vectors: impl IntoIterator<Item = Vec<Sample>>, size: usize) -> Result<Tensor> {
    let numbers: Vec<f32> = bytemuck::cast_vec(vectors.into_iter().collect::<Vec<_>>().concat());
    Ok(Tensor::from_vec(numbers, ((), 2 * size), &Device::Cpu)?)
}

/// The mean over `templates` of the covariance of some directions about each.
fn pooled(templates: &[Template], directions: impl Fn(&[Sample]) -> Vec<Vec<Sample>>) -> DMatrix<f32> {
    let all: Vec<Vec<Sample>> = templates.iter().flat_map(|template| directions(&template.values)).collect();
    covariance(&all) / templates.len() as f32
}

impl Gallery {
    /// There must be a template.
    fn new(learnt: Learnt, knots: &Knots) -> Result<Self> {
        let nuisance = pooled(&learnt.templates, |values| nuisance_directions(values, knots));
        let drift = pooled(&learnt.templates, |values| unit_directions(values, knots)) * SHARED_DRIFT_SHARE;
        let shared = &learnt.spread + &learnt.uncertainty + nuisance + drift;
        let shifts = Shift::all(knots);
        let view = |shift: &Shift| -> Result<_> {
            let templates = rows(learnt.templates.iter().map(|template| shift.apply(&template.values)), knots.size())?;
            Ok((templates, shift.on_both_sides(&shared)))
        };
        let views = [view(&shifts[0])?, view(&shifts[1])?, view(&shifts[2])?];
        Ok(Self { learnt, knots: knots.clone(), shifts, views })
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

    pub fn probe<'a>(&'a self, fingerprint: &'a Fingerprint) -> Probe<'a> {
        let covariance =
            as_real(&fingerprint.information.inverse(), 0.5 / weight(fingerprint, self.learnt.noise_floor));
        Probe { gallery: self, fingerprint, covariance, whiteners: Default::default() }
    }
}

/// One burst, ready to be compared with any template.
pub struct Probe<'a> {
    gallery: &'a Gallery,
    fingerprint: &'a Fingerprint,
    covariance: DMatrix<f32>,
    whiteners: [OnceLock<Whiten>; 3],
}

impl Probe<'_> {
    fn whitener(&self, shift: i8) -> &Whiten {
        let index = index_of(shift);
        self.whiteners[index].get_or_init(|| Whiten(Cholesky::new(&self.covariance + &self.gallery.views[index].1)))
    }

    fn whitened_errors(&self, templates: &Tensor, whitener: &Whiten) -> Result<Tensor> {
        let burst = rows([self.fingerprint.values.clone()], self.gallery.knots.size())?;
        Ok(burst.broadcast_sub(templates)?.apply_op1_no_bwd(whitener)?)
    }

    /// For each of `templates`: its best log-likelihood and the shift that gives it. `at` gives them as shifted rows.
    fn best_shifts(&self, templates: &[&Template], at: impl Fn(i8) -> Result<Tensor>) -> Result<Vec<(f32, i8)>> {
        let mut best = vec![(f32::MIN, 0); templates.len()];
        for shift in SHIFTS.into_iter().filter(|shift| templates.iter().any(|template| template.shifts.contains(shift)))
        {
            let whitener = self.whitener(shift);
            let distances = self.whitened_errors(&at(shift)?, whitener)?.sqr()?.sum(1)?.to_vec1::<f32>()?;
            let log_determinant = whitener.0.log_determinant();
            for ((best, template), distance) in best.iter_mut().zip(templates).zip(distances) {
                let likelihood = -0.5 * (distance + log_determinant);
                if template.shifts.contains(&shift) && likelihood > best.0 {
                    *best = (likelihood, shift);
                }
            }
        }
        Ok(best)
    }

    fn novelty(&self, template: &Template, shift: i8, whitener: &Whiten) -> Result<f32> {
        let Gallery { knots, shifts, .. } = self.gallery;
        let shifted = |values: &[Sample]| shifts[index_of(shift)].apply(values);
        let error = self.whitened_errors(&rows([shifted(&template.values)], knots.size())?, whitener)?;
        let directions =
            rows(unit_directions(&template.values, knots).iter().map(|values| shifted(values)), knots.size())?;
        novelty(&error, &directions.apply_op1_no_bwd(whitener)?)
    }

    /// Against the enrolled handsets.
    pub fn scores(&self) -> Result<Scores> {
        let Learnt { templates, calibration, .. } = &self.gallery.learnt;
        let fits = self.best_shifts(&templates.iter().collect::<Vec<_>>(), |shift| {
            Ok(self.gallery.views[index_of(shift)].0.clone())
        })?;
        let likelihoods: Vec<f32> = fits.iter().map(|(likelihood, _)| likelihood / calibration.temperature).collect();
        let closest = highest(&likelihoods).context("no handset is enrolled")?;
        let shift = fits[closest].1;
        Ok(Scores::new(&likelihoods, self.novelty(&templates[closest], shift, self.whitener(shift))?))
    }

    /// The one of `others` that this burst belongs to, with its shift: of the few that fit best, the one with the most
    /// bursts against which its novelty is under `limit`. Each comes with the covariance of its errors.
    pub fn belongs_to(&self, others: &[(&Template, &DMatrix<f32>)], limit: f32) -> Result<Option<(usize, i8)>> {
        const TRIED: usize = 3;
        let Gallery { knots, shifts, views, .. } = self.gallery;
        let templates: Vec<&Template> = others.iter().map(|(template, _)| *template).collect();
        let at = |shift| {
            rows(templates.iter().map(|template| shifts[index_of(shift)].apply(&template.values)), knots.size())
        };
        let fits = self.best_shifts(&templates, at)?;
        // A template's own errors add to its distance, in inverse proportion to its bursts.
        let likelihood = |other: usize| fits[other].0 + knots.size() as f32 / templates[other].bursts as f32;
        let mut order: Vec<usize> = (0..others.len()).collect();
        order.sort_by(|&a, &b| likelihood(b).total_cmp(&likelihood(a)));
        order.truncate(TRIED);
        order.sort_by_key(|&other| std::cmp::Reverse(templates[other].bursts));
        for other in order {
            let (shift, index) = (fits[other].1, index_of(fits[other].1));
            let covariance = &self.covariance + &views[index].1 + shifts[index].on_both_sides(others[other].1);
            if self.novelty(templates[other], shift, &Whiten(Cholesky::new(covariance)))? < limit {
                return Ok(Some((other, shift)));
            }
        }
        Ok(None)
    }

    /// Adds this burst to `tally`, and gives the template so far with the covariance of its errors.
    pub fn add_to(&self, tally: &mut Tally, shift: i8) -> (Template, DMatrix<f32>) {
        let Gallery { learnt, knots, shifts, .. } = self.gallery;
        tally.add(self.fingerprint, shift, learnt.noise_floor);
        let (template, precision) = tally.solve(shifts, knots.extension > 0);
        let covariance = tally.covariance(precision) + &learnt.spread / template.bursts as f32;
        (template, covariance)
    }

    /// The pairs of enrolled handsets that bursts like this one would confuse, with the share confused.
    fn confusable(&self) -> Result<Vec<(usize, usize, f64)>> {
        let Gallery { learnt, knots, views, .. } = self.gallery;
        let whitener = self.whitener(0);
        let whitened =
            |shift: i8| -> Result<_> { Ok(views[index_of(shift)].0.apply_op1_no_bwd(whitener)?.to_vec2::<f32>()?) };
        let at_shifts = [whitened(-1)?, whitened(0)?, whitened(1)?];
        let confused = |one: usize, other: usize| {
            let (a, b) = (&learnt.templates[one], &learnt.templates[other]);
            let apart = |shift: i8| -> f32 {
                at_shifts[1][one].iter().zip(&at_shifts[index_of(shift)][other]).map(|(a, b)| (a - b).powi(2)).sum()
            };
            // Even one handset's two templates would lie this far apart, along the ways in which units differ.
            let by_chance = 0.4 * knots.size() as f32 * ((a.bursts as f32).recip() + (b.bursts as f32).recip());
            let distance = (b.shifts.clone().map(apart).fold(f32::MAX, f32::min) - by_chance).max(0.0).sqrt();
            (one, other, crate::stats::normal_tail(f64::from(distance) / 2.0))
        };
        let pairs = (0..learnt.templates.len()).flat_map(|other| (0..other).map(move |one| (one, other)));
        Ok(pairs.map(|(one, other)| confused(one, other)).filter(|(.., share)| *share > 0.02).collect())
    }
}
