//! A burst as the receiver hands it on: what was detected, and the samples around it.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{
    cell::{Cell, Prefix},
    dsp::{Sample, fft, quantise},
    standard::PREAMBLES_PER_CELL,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Burst {
    pub detection: Detection,
    pub clip: Clip,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Detection {
    /// Where the prefix starts in the recording or stream; negative if it began before the first sample.
    pub sample: f64,
    pub preamble: u8,
    pub root: u16,
    pub cfo_hz: f32,
    /// In the occupied band.
    pub snr_db: f32,
    /// Against a complex sine at full scale.
    pub power_dbfs: f32,
    /// Which of the occasions that lie side by side, from the lowest.
    pub fdm_index: u8,
    /// Against the bursts that overlap this one, over its length; null if none does.
    pub sir_db: Option<f32>,
    /// The burst runs past the samples that there are.
    pub cut: bool,
    pub clipped: bool,
    /// The burst fits only with I and Q swapped. The other fields describe it as swapped back.
    pub iq_swapped: bool,
}

/// A burst's samples at its cell's [`Grid`] rate, with the nominal centre of its PRACH at 0 Hz.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    /// Where the prefix starts among these samples.
    pub start: f32,
    pub prefix: Prefix,
    /// Where the radio's own 0 Hz, and so its DC spur, lies.
    pub dc_hz: f32,
    /// The rate of the radio: nothing was recorded further than half of it from `dc_hz`.
    pub recorded_rate_hz: f32,
    /// One step of `samples`, as a share of the radio's full scale.
    pub step: f32,
    /// I and Q. They travel beside the description, as bytes.
    #[serde(skip)]
    pub samples: Vec<[i16; 2]>,
}

impl Clip {
    /// The samples in units of `step`.
    pub fn values(&self) -> Vec<Sample> {
        self.samples.iter().map(|&[i, q]| Sample::new(i.into(), q.into())).collect()
    }

    /// Takes `values`, in units of full scale, as the clip's samples.
    pub fn fill(&mut self, values: &[Sample]) {
        (self.samples, self.step) = quantise(values);
    }

    pub fn sample_bytes(&self) -> Vec<u8> {
        self.samples.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect()
    }

    pub fn set_sample_bytes(&mut self, bytes: &[u8]) {
        let pair = |&[a, b, c, d]: &[u8; 4]| [i16::from_le_bytes([a, b]), i16::from_le_bytes([c, d])];
        self.samples = bytes.as_chunks().0.iter().map(pair).collect();
    }
}

/// The sampling that all of a cell's clips share, whatever the radio's rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// Samples in one period of the sequence: about 1.84 for each element, which leaves room for the transients.
    pub period: usize,
    pub rate_hz: f64,
    /// Samples in a clip.
    pub len: usize,
}

impl Grid {
    /// Clips are flat out to this share of their rate, on each side.
    pub const FLAT_SHARE: f64 = 0.39;

    pub fn of(cell: &Cell) -> Self {
        let period = if cell.format().is_long() { 1536 } else { 256 };
        let rate_hz = period as f64 * cell.scs_hz();
        let longest_s = cell.burst_s(Prefix { last_of_mixed: false, extensions: *cell.prefix_extensions().end() });
        // A handset may take 10 us to switch on or off.
        let margin = (11e-6 * rate_hz).max(48.0);
        Self { period, rate_hz, len: 64 * fft::fast_len(((longest_s * rate_hz + 2.0 * margin) / 64.0).ceil() as usize) }
    }

    pub fn samples(&self, seconds: f64) -> usize {
        (seconds * self.rate_hz).round() as usize
    }

    /// Where the prefix ends in a clip, to within the receiver's timing: the same for every prefix.
    pub fn sequence_start(&self, cell: &Cell) -> usize {
        let shortest = Prefix { last_of_mixed: false, extensions: *cell.prefix_extensions().start() };
        (self.len - self.samples(cell.burst_s(shortest))) / 2 + self.samples(cell.prefix_s(shortest))
    }
}

impl Burst {
    /// Refuses a burst from a store or a stream that `cell`'s receiver cannot have made.
    pub fn check(&self, cell: &Cell) -> Result<()> {
        let (grid, Clip { start, prefix, samples, .. }) = (Grid::of(cell), &self.clip);
        ensure!(usize::from(self.detection.preamble) < PREAMBLES_PER_CELL, "the burst's preamble is over 63");
        ensure!(
            samples.len() == grid.len,
            "the burst has {} samples, but this cell's have {}",
            samples.len(),
            grid.len
        );
        ensure!(cell.prefixes().contains(prefix), "the burst's prefix is not one of this cell's");
        ensure!((0.0..grid.len as f32).contains(start), "the burst starts outside its samples");
        Ok(())
    }
}
