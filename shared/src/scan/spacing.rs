//! The six subcarrier spacings that a PRACH can have.

use crate::{
    cell::Cell,
    standard::{Format, LONG_LENGTH, SHORT_LENGTH},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spacing {
    pub hz: f64,
}

impl Spacing {
    /// The short formats' come first: they are the cheaper to examine.
    pub fn all() -> [Self; 6] {
        [120e3, 60e3, 30e3, 15e3, 5e3, 1250.0].map(|hz| Self { hz })
    }

    pub fn of(cell: &Cell) -> Self {
        Self { hz: cell.scs_hz() }
    }

    pub fn is_long(self) -> bool {
        self.hz < 15e3
    }

    pub fn length(self) -> usize {
        if self.is_long() { LONG_LENGTH } else { SHORT_LENGTH }
    }

    pub fn bandwidth_hz(self) -> f64 {
        self.length() as f64 * self.hz
    }

    /// The step between occasions that lie side by side.
    pub fn lane_hz(self) -> f64 {
        self.hz * if self.is_long() { 864.0 } else { 144.0 }
    }

    /// The most whole subcarriers by which a first estimate of a burst's centre is doubted.
    pub fn max_slip(self) -> isize {
        if self.is_long() { 16 } else { 4 }
    }

    pub fn burst_s(self, format: Format) -> f64 {
        (format.repetitions as f64 + format.prefix_periods) / self.hz
    }

    pub fn formats(self) -> impl Iterator<Item = Format> {
        Format::ALL.into_iter().filter(move |format| format.fixed_scs_hz == self.is_long().then_some(self.hz))
    }

    pub fn shortest_burst_s(self) -> f64 {
        self.formats().map(|format| self.burst_s(format)).fold(f64::MAX, f64::min)
    }

    pub fn longest_burst_s(self) -> f64 {
        self.formats().map(|format| self.burst_s(format)).fold(0.0, f64::max)
    }
}
