//! The cheap test that runs on every sample: where, in time and frequency, does the input repeat after one period?

use std::{f64::consts::TAU, ops::Range};

use super::{bands::BAND_HZ, spacing::Spacing};
use crate::dsp::{Sample, simd::with_simd};

/// Noise has a mean score of 1. This is low, as only the best peaks are examined.
const LEAST_SCORE: f32 = 6.0;

/// A place where the input repeats.
#[derive(Clone)]
pub struct Peak {
    pub score: f32,
    /// The rows that repeat, with their repetition.
    pub rows: Range<i64>,
    /// A subcarrier near the middle, in bands from 0 Hz.
    pub centre_bands: f64,
}

/// One length of time over which repetition is summed.
struct Window {
    cells: usize,
    /// For each place that the PRACH can have among the bands.
    sums: Vec<Sample>,
    /// The best so far, and the cells since.
    peak: Option<(Peak, usize)>,
    last_score: f32,
}

pub struct Gate {
    pub spacing: Spacing,
    /// In rows.
    pub period: usize,
    cell_rows: usize,
    /// The bands that a PRACH covers.
    width: usize,
    /// For each band, the likeness in the current cell.
    likeness: Vec<Sample>,
    /// A ring of the latest cells, each summed over every run of `width` bands.
    cells: Vec<Vec<Sample>>,
    rows_seen: usize,
    windows: Vec<Window>,
}

impl Gate {
    pub fn new(spacing: Spacing, bands: usize) -> Self {
        let period = (BAND_HZ / spacing.hz) as usize;
        // Formats 0 and C0 repeat only in their prefix. The others, when weak, need a longer sum.
        let (cell_rows, lengths): (usize, &[usize]) = match spacing.hz {
            1250.0 => (12, &[4, 56]),
            5000.0 => (24, &[14]),
            _ => (period / 4, &[3, 12]),
        };
        let width = ((spacing.bandwidth_hz() / BAND_HZ).round() as usize).min(bands);
        let places = vec![Sample::ZERO; bands - width + 1];
        let window = |&cells: &usize| Window { cells, sums: places.clone(), peak: None, last_score: 0.0 };
        Self {
            spacing,
            period,
            cell_rows,
            width,
            likeness: vec![Sample::ZERO; bands],
            cells: vec![places.clone(); lengths[lengths.len() - 1] + 1],
            rows_seen: 0,
            windows: lengths.iter().map(window).collect(),
        }
    }

    pub fn windows(&self) -> usize {
        self.windows.len()
    }

    /// A peak still to be reported begins no more than this many rows ago.
    pub fn delay_rows(&self) -> usize {
        2 * (self.period + self.cells.len() * self.cell_rows)
    }

    /// Takes the last `fresh` of `rows`, which also holds the period before them, and reports peaks with their window.
    pub fn advance(&mut self, rows: &[Sample], fresh: usize, report: &mut impl FnMut(usize, Peak)) {
        let bands = self.likeness.len();
        for late in (rows.len() - fresh * bands..rows.len()).step_by(bands) {
            self.rows_seen += 1;
            if self.rows_seen > self.period {
                add_likeness(&mut self.likeness, &rows[late..], &rows[late - self.period * bands..]);
                if self.rows_seen.is_multiple_of(self.cell_rows) {
                    self.close_cell(report);
                }
            }
        }
    }

    /// Reports the last peaks of a run, and makes ready for the next.
    pub fn finish(&mut self, report: &mut impl FnMut(usize, Peak)) {
        if self.rows_seen > self.period {
            if !self.rows_seen.is_multiple_of(self.cell_rows) {
                self.rows_seen = self.rows_seen.next_multiple_of(self.cell_rows);
                self.close_cell(report);
            }
            for (index, window) in self.windows.iter_mut().enumerate() {
                window.peak.take().into_iter().for_each(|(peak, _)| report(index, peak));
                window.sums.fill(Sample::ZERO);
                window.last_score = 0.0;
            }
            self.cells.iter_mut().for_each(|cell| cell.fill(Sample::ZERO));
        }
        self.rows_seen = 0;
    }

    fn close_cell(&mut self, report: &mut impl FnMut(usize, Peak)) {
        let (ring, bands) = (self.cells.len(), self.likeness.len());
        let newest = self.rows_seen / self.cell_rows % ring;
        let mut sum: Sample = self.likeness[..self.width - 1].iter().sum();
        let ends = self.likeness[self.width - 1..].iter().zip(&self.likeness);
        for (place, (highest, lowest)) in self.cells[newest].iter_mut().zip(ends) {
            *place = sum + highest;
            sum += highest - lowest;
        }
        self.likeness.fill(Sample::ZERO);

        for (index, window) in self.windows.iter_mut().enumerate() {
            let oldest = if newest < window.cells { newest + ring } else { newest } - window.cells;
            let strongest = slide(&mut window.sums, &self.cells[newest], &self.cells[oldest]);
            let rows = window.cells * self.cell_rows;
            let score = strongest / (rows * self.width) as f32;
            if score > window.peak.as_ref().map_or(LEAST_SCORE.max(window.last_score), |(peak, _)| peak.score) {
                let place = window.sums.iter().position(|sum| sum.norm_sqr() >= strongest).unwrap_or(0);
                let middle_bands = place as f64 - (bands - self.width) as f64 / 2.0;
                let subcarrier =
                    (middle_bands * self.period as f64).round() + f64::from(window.sums[place].arg()) / TAU;
                let end = self.rows_seen as i64;
                let rows = end - (rows + self.period) as i64..end;
                window.peak = Some((Peak { score, rows, centre_bands: subcarrier / self.period as f64 }, 0));
            } else if let Some((_, age)) = &mut window.peak {
                *age += 1;
                if *age * self.cell_rows >= self.period {
                    window.peak.take().into_iter().for_each(|(peak, _)| report(index, peak));
                }
            }
            window.last_score = score;
        }
    }
}

fn add_likeness(sums: &mut [Sample], late: &[Sample], early: &[Sample]) {
    with_simd!(_simd => for ((sum, late), early) in sums.iter_mut().zip(late).zip(early) {
        *sum += late * early.conj();
    });
}

/// Moves each sum on by a cell, and gives the highest of their powers.
fn slide(sums: &mut [Sample], newest: &[Sample], oldest: &[Sample]) -> f32 {
    with_simd!(_simd => {
        // Powers are not negative, so their bits sort as they do, and integers vectorise.
        let mut strongest = 0;
        for ((sum, newest), oldest) in sums.iter_mut().zip(newest).zip(oldest) {
            *sum += newest - oldest;
            strongest = strongest.max(sum.norm_sqr().to_bits());
        }
        f32::from_bits(strongest)
    })
}
