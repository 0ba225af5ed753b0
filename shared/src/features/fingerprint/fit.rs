//! Fits transmitter and channel together to a burst, by weighted Gauss-Newton steps.
//!
//! ```text
//! received = channel * (gain(t) (x + a1 term1 + a2 term2 + a3 term3)) + noise
//! ```
//!
//! The amplifier and then the gains are first estimated on their own, which is cheap, and leaves most bursts within
//! one joint step of the best fit.

use std::sync::Arc;

use super::{
    Fingerprint, Knots,
    amplifier::{self, AMPLIFIER_VARIANCE},
    basis::Basis,
    channel_prior,
    equations::{Equations, Linearised},
    weights::{Noise, Weights, distrust_touched_edges, local_power, recorded_band, trust_in_time},
};
use crate::{
    align::{AMPLIFIER_TERMS, Aligned, Channel},
    dsp::{Cholesky, Matrix, Sample, add_scaled, difference, dot_conj, fft, multiply, product},
};

/// Covers the lags that the normal equations leave out, so that they stay positive.
const LOADING: f32 = 1e-3;
const TAP_LOADING: f32 = 1e-5;
/// About the ideal transmitter: wide enough to matter only where a burst says nothing.
const GAIN_VARIANCE: f32 = 1.0;

/// The share of a burst's own power that its ramps can leave unexplained, before they are fitted and after.
/// About a sharp edge, half is.
const RAMP_SHARE: f32 = 0.6;
const MISFIT_SHARE: f32 = 0.002;

const MOST_JOINT_STEPS: usize = 3;
/// A step that explains less than this, in noise variances, leaves the next with far less than the noise to mend.
const SETTLED: f32 = 300.0;

pub struct Fit<'a> {
    aligned: &'a Aligned<'a>,
    knots: &'a Knots,
    basis: Arc<Basis>,
    /// The gain of the clip's and the radio's filters, in each bin.
    band: Vec<f32>,
    ideal: Vec<Sample>,
    values: Vec<Sample>,
    channel: Channel,
    channel_bins: Vec<Sample>,
}

impl<'a> Fit<'a> {
    pub fn run(aligned: &'a Aligned, knots: &'a Knots) -> Fingerprint {
        let ideal: Vec<Sample> = knots.ideal_gains().chain([0.0; AMPLIFIER_TERMS]).map(Sample::from).collect();
        let mut fit = Self {
            aligned,
            knots,
            basis: knots.basis(aligned, knots.delay_of(aligned.prefix)),
            band: recorded_band(aligned.grid.len, &aligned.recorded),
            values: ideal.clone(),
            ideal,
            channel: aligned.channel.clone(),
            channel_bins: Vec::new(),
        };
        let gains = aligned.channel.gains(aligned.response.len(), aligned.grid.period);
        let own_power = fit.start(&gains);
        let tap_precision = channel_prior::precision(&aligned.channel, &gains, aligned.grid.period);
        let mut steps = 0;
        loop {
            let state = fit.linearised();
            let noise = fit.noise(&fft::waveform(state.residual_bins.clone()));
            let residual = noise.whiten(state.residual_bins.clone());
            let residual_power = local_power(&residual);
            let mut trust = trust_in_time(&residual_power, &own_power, MISFIT_SHARE);
            distrust_touched_edges(&mut trust, &residual_power, aligned.span.clone(), knots.step as usize);
            let weights = Weights::new(noise, trust);
            let equations = state.for_all(&weights, residual);
            let (normal, explained) = fit.step_jointly(equations, &tap_precision, weights.noise.power);
            steps += 1;
            if explained < SETTLED || steps == MOST_JOINT_STEPS {
                return Fingerprint {
                    information: normal.part(fit.channel.taps.len()..normal.size()),
                    values: fit.values,
                    noise: weights.noise.power,
                    preamble: aligned.preamble,
                    trusted_share: weights.trusted_share(aligned.span.clone()),
                };
            }
            fit.channel_bins = fit.channel.spectrum(aligned.grid.len);
        }
    }

    /// Makes the first estimates, from the channel's `gains`. Gives the local power of the burst alone, whitened.
    fn start(&mut self, gains: &[Sample]) -> Vec<f32> {
        let (aligned, knots) = (self.aligned, self.knots);
        let noise = self.noise(&difference(&aligned.samples, &aligned.reference.through(gains)));
        // Before the edges are known, interference is what neither the burst's presence nor its absence explains.
        let own = aligned.reference.through(&noise.whiten_tones(gains, aligned.grid.period));
        let received = noise.whiten(aligned.bins.clone());
        let (own_power, mut unexplained) = (local_power(&own), local_power(&received));
        let present = local_power(&difference(&received, &own));
        unexplained
            .iter_mut()
            .zip(present)
            .for_each(|(absent, present)| *absent = if present < *absent { present } else { *absent });
        let weights = Weights::new(noise, trust_in_time(&unexplained, &own_power, RAMP_SHARE));

        let (terms, factor) = amplifier::first_estimate(aligned, gains, weights.noise.power);
        let first_term = knots.positions().len();
        self.values[first_term..].copy_from_slice(&terms);
        self.channel.taps.iter_mut().for_each(|tap| *tap *= factor);
        self.channel_bins = self.channel.spectrum(aligned.grid.len);
        self.step_gains(&weights);
        if knots.follow_turn_on {
            let (on, _) = knots.half_gain_steps(&self.values);
            let delay = knots.delay_of(aligned.prefix) + (on * knots.step as f32).round() as isize - knots.burst.start;
            self.basis = knots.basis(aligned, delay);
            self.values[..first_term].copy_from_slice(&self.ideal[..first_term]);
            self.step_gains(&weights);
        }
        own_power
    }

    fn noise(&self, residual: &[Sample]) -> Noise {
        let Aligned { steady, response, grid, .. } = self.aligned;
        Noise::measure(residual, steady.clone(), response.len() as f64 / grid.period as f64, &self.band)
    }

    fn linearised(&self) -> Linearised<'_> {
        let reference = self.aligned.reference;
        let (gains, terms) = self.values.split_at(self.values.len() - AMPLIFIER_TERMS);
        let (gain, mut sent) = (self.basis.interpolate(gains, self.aligned.grid.len), reference.endless.clone());
        reference.amplifier.iter().zip(terms).for_each(|(term, size)| add_scaled(&mut sent, term, *size));
        multiply(&mut sent, &gain);
        let sent_bins = fft::spectrum(sent.clone());
        let residual_bins = difference(&self.aligned.bins, &product(&sent_bins, &self.channel_bins));
        Linearised {
            reference,
            basis: &self.basis,
            delays: self.channel.delays(),
            gain,
            sent,
            sent_bins,
            channel_bins: &self.channel_bins,
            residual_bins,
        }
    }

    fn step_gains(&mut self, weights: &Weights) {
        let state = self.linearised();
        let mut equations = state.for_gains(weights);
        self.add_transmitter_prior(&mut equations, 0);
        Cholesky::new(equations.normal).solve(&mut equations.gradient);
        add_scaled(&mut self.values, &equations.gradient, Sample::ONE);
    }

    /// Moves every unknown. Gives the factor of the normal equations, and how much the step explained.
    fn step_jointly(
        &mut self,
        mut equations: Equations,
        tap_precision: &Matrix<f32>,
        noise_power: f32,
    ) -> (Cholesky<Sample>, f32) {
        let taps = &self.channel.taps;
        self.add_transmitter_prior(&mut equations, taps.len());
        let Equations { mut normal, mut gradient } = equations;
        for row in 0..taps.len() {
            normal[(row, row)] *= 1.0 + TAP_LOADING;
            (0..=row).for_each(|column| normal[(row, column)] += tap_precision[(row, column)]);
            let pull = |(column, tap): (usize, &Sample)| tap * tap_precision[(row.max(column), row.min(column))];
            gradient[row] -= taps.iter().enumerate().map(pull).sum::<Sample>();
        }
        // Gain and channel share one scale. Holding the steady gain at 1 gives the channel all of it.
        let stiffness = 10.0 * self.aligned.span.len() as f32 / noise_power;
        let shares: Vec<(usize, f32)> =
            (taps.len()..).zip(self.knots.steady_shares()).filter(|(_, share)| *share > 0.0).collect();
        let steady_gain: Sample = shares.iter().map(|(row, share)| self.values[row - taps.len()] * share).sum();
        for (index, &(row, row_share)) in shares.iter().enumerate() {
            gradient[row] += (1.0 - steady_gain) * stiffness * row_share;
            shares[..=index].iter().for_each(|&(column, share)| normal[(row, column)] += stiffness * row_share * share);
        }
        let (normal, mut step) = (Cholesky::new(normal), gradient.clone());
        normal.solve(&mut step);
        // Handing scale from the gains to the channel explains nothing.
        let explained = dot_conj(&gradient, &step).re - stiffness * (1.0 - steady_gain).norm_sqr();
        self.channel.taps.iter_mut().chain(&mut self.values).zip(step).for_each(|(value, step)| *value += step);
        (normal, explained)
    }

    /// For as many of the values as `equations` hold from unknown `first`.
    fn add_transmitter_prior(&self, Equations { normal, gradient }: &mut Equations, first: usize) {
        for (index, (value, ideal)) in self.values.iter().zip(&self.ideal).enumerate().take(gradient.len() - first) {
            let variance = if index < self.knots.positions().len() { GAIN_VARIANCE } else { AMPLIFIER_VARIANCE };
            let diagonal = &mut normal[(first + index, first + index)];
            *diagonal = *diagonal * (1.0 + LOADING) + variance.recip();
            gradient[first + index] -= (value - ideal) / variance;
        }
    }
}
