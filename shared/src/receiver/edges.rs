//! Evidence of where a burst begins and ends, in time and in frequency.
//!
//! Both are log-likelihood ratios, in nats, of "the burst is here" against "it is not".

use super::{
    plan::Plan,
    search::{CELL_LEN, Match},
};
use crate::dsp::{Sample, difference, energy, powers};

/// Handsets stray from the ideal waveform, so noise is never taken to be less than this share of the burst.
const TIME_MISMATCH: f32 = 0.1;
const BAND_MISMATCH: f32 = 0.03;

/// Running sums of the evidence that each sample gives.
pub struct TimeEdges {
    sums: Vec<f32>,
    /// What a sample of the burst is worth.
    pub per_sample: f32,
}

impl TimeEdges {
    /// `endless` is the burst as it would be received if it never stopped; `recorded` is where `scene` is real.
    pub fn new(
        plan: &Plan,
        scene: &[Sample],
        endless: &[Sample],
        recorded: std::ops::Range<usize>,
        noise: f32,
    ) -> Self {
        let power = energy(endless) / endless.len() as f32;
        let floor = noise.max(TIME_MISMATCH * power);
        let independent_share = plan.length as f32 / plan.period as f32;
        let (mut evidence, misfit) = (powers(scene), powers(&difference(scene, endless)));
        for (cell, misfit) in evidence.chunks_mut(CELL_LEN).zip(misfit.chunks(CELL_LEN)) {
            // What neither reading explains is another signal, which counts as noise while it lasts.
            let other = misfit.iter().sum::<f32>().min(cell.iter().sum()) / (1.5 * cell.len() as f32);
            let weight = independent_share / floor.max(other);
            cell.iter_mut().zip(misfit).for_each(|(power, misfit)| *power = weight * (*power - misfit));
        }
        // Off the end of a recording, the burst may well be there: that is only weakly against it.
        evidence[..recorded.start].iter_mut().for_each(|evidence| *evidence *= 0.2);
        evidence[recorded.end.max(recorded.start)..].iter_mut().for_each(|evidence| *evidence *= 0.2);
        let (mut sums, mut sum) = (vec![0.0; scene.len() + 1], 0.0);
        for (running, evidence) in sums[1..].iter_mut().zip(evidence) {
            sum += evidence;
            *running = sum;
        }
        Self { sums, per_sample: independent_share * power / floor }
    }

    /// For a burst from `start` to `end`, in samples of the scene.
    pub fn between(&self, start: f64, end: f64) -> f32 {
        let up_to = |time: f64| {
            // Sample n stands for the time from n - 1/2 to n + 1/2.
            let position = (time + 0.5).clamp(0.0, self.sums.len() as f64 - 1.001);
            let index = position as u32 as usize;
            let fraction = (position - index as f64) as f32;
            self.sums[index] + fraction * (self.sums[index + 1] - self.sums[index])
        };
        up_to(end) - up_to(start)
    }
}

/// For a burst that is `slip` whole subcarriers up, less what all slips share.
pub fn band_edges(plan: &Plan, found: &Match) -> impl Fn(isize) -> f32 {
    let slips = 2 * plan.max_slip as usize;
    let pairs = || found.response.iter().zip(&found.fitted);
    let misfit: f32 = pairs().take(plan.length).skip(slips).map(|(got, fitted)| (got - fitted).norm_sqr()).sum();
    let noise = misfit.max(BAND_MISMATCH * energy(&found.fitted)) / (plan.length - slips) as f32;
    let evidence: Vec<f32> =
        pairs().map(|(got, fitted)| (got.norm_sqr() - (got - fitted).norm_sqr()) / noise).collect();
    move |slip| {
        let first = (slip + plan.max_slip) as usize;
        evidence[first..slips].iter().chain(&evidence[plan.length..plan.length + first]).sum()
    }
}
