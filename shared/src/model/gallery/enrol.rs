//! Makes a gallery from labelled fingerprints, and adds handsets to one or removes them.

use anyhow::{Context, Result, ensure};
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::{
    Calibration, Gallery, Learnt, Tally, Template,
    directions::unit_directions,
    kinship::draw_together,
    pooled,
    shift::{Shift, index_of},
    sorting::sort,
    spread,
    tally::weight,
};
use crate::{
    dsp::Sample,
    features::fingerprint::{Fingerprint, Knots},
    model::Scores,
    stats::quantile,
};

/// Held-out bursts scored in each fold: enough to place a 1% threshold.
const MOST_HELD_OUT: usize = 400;
/// Bursts from which the spread is estimated.
const MOST_FOR_SPREAD: usize = 4000;

/// A gallery, and what was noticed in making it.
pub struct Enrolled {
    pub gallery: Gallery,
    /// For each handset just enrolled, the bursts left out as another phone's.
    pub left_out: Vec<usize>,
    /// Two handsets, and the share of their bursts that would be confused.
    pub too_alike: Vec<(usize, usize, f64)>,
    /// The true handset and the scores of bursts that a gallery was made without.
    pub held_out: Vec<(usize, Scores)>,
}

struct Member<'a> {
    fingerprint: &'a Fingerprint,
    shift: i8,
    fold: usize,
}

/// One handset's own bursts, and their sums in each fold.
struct Handset<'a> {
    members: Vec<Member<'a>>,
    tallies: Vec<Tally>,
}

struct Enroller<'a> {
    knots: &'a Knots,
    shifts: [Shift; 3],
    noise_floor: f32,
    folds: usize,
}

/// `handsets` has each handset's fingerprints, at least one, with the fold in which each is held out.
pub fn enrol(handsets: &[Vec<(&Fingerprint, usize)>], knots: &Knots) -> Result<Enrolled> {
    let all = || handsets.iter().flatten();
    let noise_floor = quantile(all().map(|(fingerprint, _)| fingerprint.noise), 0.25);
    let folds = all().map(|(_, fold)| fold + 1).max().context("there is no burst to enrol")?;
    let enroller = Enroller { knots, shifts: Shift::all(knots), noise_floor, folds };
    let sorted: Vec<Handset> = handsets.par_iter().map(|bursts| enroller.sort(bursts)).collect();

    let held_out =
        (0..folds).into_par_iter().map(|fold| enroller.hold_out(&sorted, fold)).collect::<Result<Vec<_>>>()?.concat();
    let learnt = enroller.learn(&sorted, None).context("a handset has no burst to enrol")?;
    let gallery = Gallery::new(Learnt { calibration: Calibration::from_held_out(&held_out), ..learnt }, knots)?;
    Ok(Enrolled {
        left_out: handsets.iter().zip(&sorted).map(|(given, kept)| given.len() - kept.members.len()).collect(),
        too_alike: gallery.confusable(typical(all().map(|(fingerprint, _)| *fingerprint))),
        gallery,
        held_out,
    })
}

/// The burst of median noise.
fn typical<'a>(fingerprints: impl Iterator<Item = &'a Fingerprint>) -> &'a Fingerprint {
    let mut sorted: Vec<&Fingerprint> = fingerprints.collect();
    sorted.sort_by(|a, b| a.noise.total_cmp(&b.noise));
    sorted[sorted.len() / 2]
}

impl Enroller<'_> {
    fn sort<'a>(&self, bursts: &[(&'a Fingerprint, usize)]) -> Handset<'a> {
        let fingerprints: Vec<&Fingerprint> = bursts.iter().map(|(fingerprint, _)| *fingerprint).collect();
        let shifts = sort(&fingerprints, self.knots, &self.shifts, self.noise_floor);
        let member = |(&(fingerprint, fold), shift): (&(&'a Fingerprint, usize), Option<i8>)| {
            Some(Member { fingerprint, shift: shift?, fold })
        };
        let members: Vec<Member> = bursts.iter().zip(shifts).filter_map(member).collect();
        let mut tallies = vec![Tally::new(self.knots.size()); self.folds];
        members.iter().for_each(|member| tallies[member.fold].add(member.fingerprint, member.shift, self.noise_floor));
        Handset { members, tallies }
    }

    /// From all folds but `skipped`: the template, its bursts' summed precision, and the covariance of its errors.
    fn template(&self, handset: &Handset, skipped: Option<usize>) -> Option<(Template, DMatrix<f32>, DMatrix<f32>)> {
        let mut tally = Tally::new(self.knots.size());
        (0..self.folds).filter(|fold| Some(*fold) != skipped).for_each(|fold| tally.merge(&handset.tallies[fold]));
        let (template, precision) =
            (tally.bursts() > 0).then(|| tally.solve(&self.shifts, self.knots.extension > 0))?;
        let covariance = tally.covariance(&precision);
        Some((template, precision, covariance))
    }

    /// From all folds but `skipped`; `None` if that leaves a handset with nothing.
    fn learn(&self, handsets: &[Handset], skipped: Option<usize>) -> Option<Learnt> {
        let size = 2 * self.knots.size();
        let (mut precision_sum, mut uncertainty) = (DMatrix::zeros(size, size), DMatrix::zeros(size, size));
        let mut templates = Vec::new();
        let mut scores: Vec<Sample> = Vec::new();
        let back = self.shifts.each_ref().map(Shift::transposed);
        let most_each = (MOST_FOR_SPREAD / handsets.len()).max(2);
        let mut freedom = 0.0;
        for handset in handsets {
            let (template, precision, covariance) = self.template(handset, skipped)?;
            let expected = self.shifts.each_ref().map(|shift| shift.apply(&template.values));
            let members = handset.members.iter().filter(|member| Some(member.fold) != skipped);
            for Member { fingerprint, shift, .. } in members.step_by(template.bursts.div_ceil(most_each)) {
                let scale = 2.0 * weight(fingerprint, self.noise_floor);
                let errors = fingerprint.values.iter().zip(&expected[index_of(*shift)]);
                let error: Vec<Sample> = errors.map(|(got, expected)| (got - expected) * scale).collect();
                scores.extend(back[index_of(*shift)].apply(&fingerprint.information.times(&error)));
                freedom += 1.0 - (template.bursts as f64).recip();
            }
            precision_sum += &precision;
            uncertainty += covariance / handsets.len() as f32;
            templates.push(template);
        }
        let bursts: usize = templates.iter().map(|template| template.bursts).sum();
        let scores = DMatrix::from_vec(size, 2 * scores.len() / size, bytemuck::cast_vec(scores));
        let like_units = pooled(&templates, |values| unit_directions(values, self.knots));
        let spread = spread::estimate(
            &scores,
            &(precision_sum / bursts as f32),
            freedom.round() as usize,
            &like_units,
            self.knots,
        );
        uncertainty += &spread * (templates.len() as f32 / bursts as f32);
        draw_together(&mut templates, &uncertainty, self.knots);
        Some(Learnt {
            templates,
            spread,
            uncertainty,
            noise_floor: self.noise_floor,
            calibration: Calibration::NOMINAL,
        })
    }

    fn hold_out(&self, handsets: &[Handset], fold: usize) -> Result<Vec<(usize, Scores)>> {
        let Some(learnt) = self.learn(handsets, Some(fold)) else { return Ok(Vec::new()) };
        let gallery = Gallery::new(learnt, self.knots)?;
        let labelled = handsets
            .iter()
            .enumerate()
            .flat_map(|(label, handset)| handset.members.iter().map(move |member| (label, member)));
        let held: Vec<_> = labelled.filter(|(_, member)| member.fold == fold).collect();
        let scored = held.iter().step_by(held.len().div_ceil(MOST_HELD_OUT).max(1));
        scored.map(|(label, member)| Ok((*label, gallery.probe(member.fingerprint).scores()?))).collect()
    }
}

impl Gallery {
    /// With one more handset, last. What was learnt of handsets in general stays as it is.
    pub fn with(&self, fingerprints: &[&Fingerprint]) -> Result<Enrolled> {
        ensure!(!fingerprints.is_empty(), "there is no burst to enrol");
        let enroller = Enroller {
            knots: &self.knots,
            shifts: Shift::all(&self.knots),
            noise_floor: self.learnt.noise_floor,
            folds: 1,
        };
        let handset = enroller.sort(&fingerprints.iter().map(|fingerprint| (*fingerprint, 0)).collect::<Vec<_>>());
        let (template, _, covariance) = enroller.template(&handset, None).context("there is no burst to enrol")?;
        let mut learnt = self.learnt.clone();
        let own_uncertainty = covariance + &learnt.spread / template.bursts as f32;
        learnt.templates.push(template);
        let count = learnt.templates.len();
        learnt.uncertainty = (learnt.uncertainty * (count - 1) as f32 + own_uncertainty) / count as f32;
        let gallery = Gallery::new(learnt, &self.knots)?;
        let mut too_alike = gallery.confusable(typical(fingerprints.iter().copied()));
        too_alike.retain(|(_, other, _)| *other == count - 1);
        Ok(Enrolled {
            gallery,
            left_out: vec![fingerprints.len() - handset.members.len()],
            too_alike,
            held_out: Vec::new(),
        })
    }

    pub fn without(&self, handset: usize) -> Result<Self> {
        ensure!(self.learnt.templates.len() > 1, "a model needs at least one handset");
        let mut learnt = self.learnt.clone();
        learnt.templates.remove(handset);
        Self::new(learnt, &self.knots)
    }
}
