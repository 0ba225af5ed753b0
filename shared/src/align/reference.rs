//! The ideal waveforms of a cell's preambles on its grid, each made once, when first needed.

use std::{ops::Range, sync::OnceLock};

use crate::{
    burst::Grid,
    cell::Cell,
    dsp::{Sample, add_scaled, fft, multiply, multiply_conj, scale},
    standard::Preamble,
};

/// Third order, fifth order, and third order with memory.
pub const AMPLIFIER_TERMS: usize = 3;

pub struct References {
    cell: Cell,
    grid: Grid,
    by_preamble: Vec<OnceLock<Reference>>,
}

impl References {
    pub fn new(cell: &Cell) -> Self {
        Self {
            cell: cell.clone(),
            grid: Grid::of(cell),
            by_preamble: cell.preambles().iter().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn cell(&self) -> &Cell {
        &self.cell
    }

    pub fn grid(&self) -> Grid {
        self.grid
    }

    pub fn of(&self, preamble: u8) -> &Reference {
        let make = || {
            Reference::new(
                self.cell.preambles()[usize::from(preamble)],
                self.grid,
                self.grid.sequence_start(&self.cell),
            )
        };
        self.by_preamble[usize::from(preamble)].get_or_init(make)
    }
}

/// One preamble, repeated through the whole of a clip.
pub struct Reference {
    pub endless: Vec<Sample>,
    /// What each of an amplifier's terms adds to it.
    pub amplifier: [Vec<Sample>; AMPLIFIER_TERMS],
    /// The same on each subcarrier, against what the preamble has there.
    pub distortion: [Vec<Sample>; AMPLIFIER_TERMS],
    /// The subcarriers of the period that begins at the clip's first sample, each of magnitude 1.
    subcarriers: Vec<Sample>,
    period: usize,
}

impl Reference {
    fn new(preamble: Preamble, grid: Grid, sequence_start: usize) -> Self {
        // The amplifier's products are made at three times the rate, so that those out of band can be cut off.
        const FINER: usize = 3;
        let mut fine = preamble.period(FINER * grid.period);
        fine.rotate_right(FINER * (sequence_start % grid.period));
        let excess = |index: usize| fine[index % fine.len()].norm_sqr() - 1.0;
        let spectrum = |gain: &dyn Fn(usize) -> f32| {
            let mut values: Vec<Sample> =
                fine.iter().enumerate().map(|(index, x)| x * gain(index) / fine.len() as f32).collect();
            fft::forward(&mut values);
            fft::centre_tones(&values, grid.period - 1)
        };
        let on_grid = |tones: &[Sample]| endless(tones, grid.period, grid.len);
        let linear = fft::centred_bins(&spectrum(&|_| 1.0), grid.period);
        let tones = fft::centre_tones(&linear, preamble.length);
        let terms = [
            spectrum(&excess),
            spectrum(&|index| excess(index).powi(2)),
            spectrum(&|index| excess(index + fine.len() - 1) - excess(index + 1)),
        ];
        let against_tones = |term: &Vec<Sample>| {
            term[term.len() / 2 - tones.len() / 2..].iter().zip(&tones).map(|(term, tone)| term / tone).collect()
        };
        Self {
            endless: on_grid(&tones),
            amplifier: terms.each_ref().map(|term| on_grid(term)),
            distortion: terms.each_ref().map(against_tones),
            subcarriers: tones.iter().map(|tone| tone * (preamble.length as f32).sqrt()).collect(),
            period: grid.period,
        }
    }

    /// The gain from this preamble to `samples` on each subcarrier, over whole `periods` of them.
    pub fn response(&self, samples: &[Sample], periods: Range<usize>) -> Vec<Sample> {
        let scale = (self.subcarriers.len() as f32).sqrt() / periods.len() as f32;
        let mut folded = vec![Sample::ZERO; self.period];
        samples[periods.clone()].chunks(self.period).for_each(|period| add_scaled(&mut folded, period, scale.into()));
        folded.rotate_right(periods.start % self.period);
        fft::forward(&mut folded);
        let mut tones = fft::centre_tones(&folded, self.subcarriers.len());
        multiply_conj(&mut tones, &self.subcarriers);
        tones
    }

    /// The preamble, never stopping, with these `gains` on its subcarriers.
    pub fn through(&self, gains: &[Sample]) -> Vec<Sample> {
        let mut tones = gains.to_vec();
        multiply(&mut tones, &self.subcarriers);
        scale(&mut tones, (gains.len() as f32).sqrt().recip());
        endless(&tones, self.period, self.endless.len())
    }
}

fn endless(tones: &[Sample], period: usize, len: usize) -> Vec<Sample> {
    let mut samples = fft::centred_bins(tones, period);
    fft::inverse(&mut samples);
    let mut samples = samples.repeat(len.div_ceil(period));
    samples.truncate(len);
    samples
}
