//! What the search needs to know of a cell, in samples of the narrow stream that it runs on.

use crate::{
    cell::{Cell, Prefix},
    dsp::{Passband, Sample},
    standard::{Preamble, inverse_root},
};

/// The largest carrier offset that is resolved: two free-running radios, with a little to spare.
pub const MAX_OFFSET_HZ: f64 = 21e3;

pub struct Plan {
    pub length: usize,
    pub scs_hz: f64,
    /// Samples in a period: just over one for each element.
    pub period: usize,
    pub repetitions: usize,
    /// Points in a correlation over all delays.
    pub lags: usize,
    /// Each possible prefix, with its samples.
    pub prefixes: Vec<(Prefix, f64)>,
    /// Samples in the shortest burst.
    pub burst_len: usize,
    /// The most whole subcarriers by which the carrier can be off.
    pub max_slip: isize,
    /// How far each subcarrier is from the middle one.
    pub from_middle: Vec<f32>,
    pub roots: Vec<Root>,
}

pub struct Root {
    pub u: usize,
    pub inverse: usize,
    /// Of the unshifted sequence.
    pub subcarriers: Vec<Sample>,
    /// The preambles on this root, as number and shift.
    pub preambles: Vec<(u8, usize)>,
    /// The preambles of root L - u, which look like this root at these shifts once I and Q are swapped.
    pub swapped_preambles: Vec<(u8, usize)>,
}

impl Plan {
    pub fn new(cell: &Cell) -> Self {
        let length = cell.sequence_length();
        let (period, lags) = if cell.format().is_long() { (960, 1536) } else { (160, 256) };
        let rate_hz = period as f64 * cell.scs_hz();
        let prefixes: Vec<_> =
            cell.prefixes().into_iter().map(|prefix| (prefix, cell.prefix_s(prefix) * rate_hz)).collect();
        let shortest_prefix = prefixes.iter().map(|(_, samples)| *samples).fold(f64::MAX, f64::min);
        let on_root = |u: usize, extra_shift: usize| {
            let numbered = (0..).zip(cell.preambles()).filter(|(_, preamble)| preamble.root == u);
            numbered.map(|(number, preamble)| (number, preamble.shift + extra_shift)).collect()
        };
        let root = |u: usize| Root {
            u,
            inverse: inverse_root(u, length),
            subcarriers: Preamble { length, root: u, shift: 0 }.subcarriers(),
            preambles: on_root(u, 0),
            swapped_preambles: on_root(length - u, inverse_root(u, length)),
        };
        Self {
            length,
            scs_hz: cell.scs_hz(),
            period,
            repetitions: cell.format().repetitions,
            lags,
            burst_len: cell.format().repetitions * period + shortest_prefix as usize,
            prefixes,
            max_slip: (MAX_OFFSET_HZ / cell.scs_hz()).round() as isize,
            from_middle: (0..length).map(|tone| tone as f32 - (length / 2) as f32).collect(),
            roots: cell.roots().into_iter().map(root).collect(),
        }
    }

    pub fn rate_hz(&self) -> f64 {
        self.period as f64 * self.scs_hz
    }

    pub fn samples(&self, seconds: f64) -> f64 {
        seconds * self.rate_hz()
    }

    /// How far from the gate's guess a burst's edges are sought.
    pub fn reach(&self) -> usize {
        self.period * 5 / 4
    }

    /// Flat over the PRACH at any offset, and gone before most of the traffic beside it.
    pub fn passband(&self, centre_hz: f64) -> Passband {
        let flat_hz = (self.length as f64 / 2.0) * self.scs_hz + MAX_OFFSET_HZ;
        Passband { centre_hz, flat_hz, stop_hz: flat_hz + (3.8 * self.scs_hz).max(20e3) }
    }
}
