//! The normal equations of one Gauss-Newton step, before any prior.
//!
//! The weights in time are put before the channel, which is short; a knot's piece takes their mean.

use super::{
    basis::{Basis, REACH},
    weights::Weights,
};
use crate::{
    align::Reference,
    dsp::{
        Matrix, Sample, dot_conj, fft, powers, product, product_conj,
        simd::{RUN, convolve, with_simd},
        weigh,
    },
};

/// The lower triangle of J^H J, and J^H times the residual.
pub struct Equations {
    pub normal: Matrix<Sample>,
    pub gradient: Vec<Sample>,
}

/// The model at the present unknowns.
pub struct Linearised<'a> {
    pub reference: &'a Reference,
    pub basis: &'a Basis,
    pub delays: std::ops::Range<isize>,
    pub gain: Vec<Sample>,
    pub sent: Vec<Sample>,
    pub sent_bins: Vec<Sample>,
    pub channel_bins: &'a [Sample],
    pub residual_bins: Vec<Sample>,
}

impl Linearised<'_> {
    /// For the gains alone.
    pub fn for_gains(&self, weights: &Weights) -> Equations {
        let weighted = self.weighted_bins(weights, || weights.noise.whiten(self.residual_bins.clone()));
        let gradient = self.basis.project(&weights.noise.whiten(product_conj(&weighted, self.channel_bins)));
        // So few lags need only some of the bins.
        let step = 1 << (self.sent.len() / (4 * REACH)).clamp(1, 16).ilog2();
        let bins = self.channel_bins.iter().zip(&weights.noise.whitening).step_by(step);
        let lags = fft::waveform(bins.map(|(gain, whitening)| (gain * whitening).norm_sqr().into()).collect());
        let mut normal = Matrix::zeros(gradient.len(), gradient.len());
        let kernel = tapered(|lag| lags[fft::bin(lag, lags.len())]);
        self.basis.write_gram(&kernel, &self.piece_amplitudes(weights), &mut normal, 0);
        Equations { normal, gradient }
    }

    /// For the channel's taps, the gains and the amplifier's terms, in that order. `residual` is whitened.
    pub fn for_all(&self, weights: &Weights, residual: Vec<Sample>) -> Equations {
        let terms = self.reference.amplifier.each_ref().map(|term| product(term, &self.gain));
        let weighted = self.weighted_bins(weights, || residual);
        let by_delay = weights.noise.whiten(product_conj(&weighted, &self.sent_bins));
        let by_time = weights.noise.whiten(product_conj(&weighted, self.channel_bins));
        let of_taps = self.delays.clone().map(|delay| by_delay[fft::bin(delay, by_delay.len())]);
        let of_terms = terms.iter().map(|term| dot_conj(&by_time, term));
        let gradient: Vec<Sample> = of_taps.chain(self.basis.project(&by_time)).chain(of_terms).collect();
        Equations { normal: self.normal_matrix(weights, terms.into(), gradient.len()), gradient }
    }

    fn normal_matrix(&self, weights: &Weights, mut terms: Vec<Vec<Sample>>, size: usize) -> Matrix<Sample> {
        let (len, taps, first_term) = (self.sent.len(), self.delays.len(), size - terms.len());
        let (mut sent, mut channel) = (self.sent_bins.clone(), self.channel_bins.to_vec());
        if let Some(trust) = &weights.trust {
            let mut amplitudes = trust.clone();
            with_simd!(_simd => amplitudes.iter_mut().for_each(|trust| *trust = trust.sqrt()));
            sent.copy_from_slice(&self.sent);
            terms.iter_mut().chain([&mut sent]).for_each(|samples| weigh(samples, &amplitudes));
            fft::forward(&mut sent);
        }
        weigh(&mut sent, &weights.noise.whitening);
        weigh(&mut channel, &weights.noise.whitening);
        let (channel_power, amplitudes) = (powers(&channel), self.piece_amplitudes(weights));
        let mut normal = Matrix::zeros(size, size);

        // Two real spectra share one FFT, at about the same scale.
        let both = powers(&sent)
            .into_iter()
            .zip(&channel_power)
            .map(|(sent, channel)| Sample::new(sent, channel * len as f32));
        let both = fft::waveform(both.collect());
        let at = |lag: isize| (both[fft::bin(lag, len)], both[fft::bin(-lag, len)].conj());
        for (lag, (ahead, behind)) in (0..taps as isize).map(at).enumerate() {
            (lag..taps).for_each(|row| normal[(row, row - lag)] = (ahead + behind) * 0.5);
        }
        let kernel = tapered(|lag| (at(lag).0 - at(lag).1) * Sample::new(0.0, -0.5 / len as f32));
        self.basis.write_gram(&kernel, &amplitudes, &mut normal, taps);

        // Laid out so that each piece meets all of the taps in one convolution.
        let cross_bins = product_conj(&channel, &sent);
        let cross = fft::waveform(cross_bins.clone());
        let (last, first) = cross.split_at(fft::bin(self.delays.start + 1, len));
        let mut cross = Vec::with_capacity(len + taps + RUN);
        [first, last].iter().for_each(|part| cross.extend_from_slice(part));
        cross.extend_from_within(..taps + RUN);
        with_simd!(simd => for (index, (start, values)) in self.basis.pieces().enumerate() {
            for first in (0..taps).step_by(RUN) {
                let sums = convolve(simd, values, &cross[len - start - values.len() + first..]);
                for (tap, sum) in (first..taps).zip(&sums) {
                    normal[(taps + index, tap)] = sum.conj() * amplitudes[index];
                }
            }
        });

        for (index, term) in terms.iter().enumerate() {
            let bins = fft::spectrum(term.clone());
            let by_delay = fft::waveform(product(&bins, &cross_bins));
            for (tap, delay) in self.delays.clone().enumerate() {
                normal[(first_term + index, tap)] = by_delay[fft::bin(delay, len)].conj();
            }
            let filtered = fft::waveform(weighed(bins, &channel_power));
            let of_pieces = self.basis.project(&filtered).into_iter().zip(&amplitudes).map(|(sum, scale)| sum * scale);
            let of_terms = terms[..=index].iter().map(|other| dot_conj(&filtered, other));
            (taps..).zip(of_pieces.chain(of_terms)).for_each(|(at, sum)| normal[(first_term + index, at)] = sum.conj());
        }
        normal
    }

    /// The spectrum of the whitened `residual`, weighted in time.
    fn weighted_bins(&self, weights: &Weights, residual: impl FnOnce() -> Vec<Sample>) -> Vec<Sample> {
        let Some(trust) = &weights.trust else { return weighed(self.residual_bins.clone(), &weights.noise.whitening) };
        fft::spectrum(weighed(residual(), trust))
    }

    /// The root of the mean trust under each piece.
    fn piece_amplitudes(&self, weights: &Weights) -> Vec<f32> {
        let Some(trust) = &weights.trust else { return vec![1.0; self.basis.pieces().count()] };
        let parts = self.basis.project(&weighed(self.reference.endless.clone(), trust));
        parts.iter().zip(&self.basis.wholes).map(|(part, whole)| (part.re / whole).max(0.0).sqrt()).collect()
    }
}

/// An autocorrelation from -[`REACH`] to [`REACH`], fading over the last third.
fn tapered(at_lag: impl Fn(isize) -> Sample) -> Vec<Sample> {
    let mut lags = vec![Sample::ZERO; 2 * REACH + 1];
    for lag in 0..=REACH {
        lags[REACH + lag] =
            at_lag(lag as isize) * (3 * (REACH + 1 - lag)).min(REACH + 1) as f32 * ((REACH + 1) as f32).recip();
        lags[REACH - lag] = lags[REACH + lag].conj();
    }
    lags
}

fn weighed(mut samples: Vec<Sample>, factors: &[f32]) -> Vec<Sample> {
    weigh(&mut samples, factors);
    samples
}
