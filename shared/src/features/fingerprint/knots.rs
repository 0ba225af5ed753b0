//! The instants at which a fingerprint gives the transmitter's gain: close together at both edges, far apart between.

use crate::{
    align::AMPLIFIER_TERMS,
    burst::Grid,
    cell::{Cell, Prefix},
    standard::PREFIX_EXTENSION_S,
};

/// From the burst's start and from its end, in steps of half a prefix extension, 0.26 us, where the rate allows.
/// The gain is taken to be zero at the outermost of each.
#[rustfmt::skip]
const ABOUT_START: [isize; 32] = [
    -40, -26, -16, -10, -7, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 22, 28, 35, 43, 52, 62, 74, 88, 104,
    122, 144,
];
const ABOUT_END: [isize; 17] = [-40, -22, -12, -7, -5, -4, -3, -2, -1, 0, 1, 2, 3, 5, 9, 20, 40];
const MIDDLE_STEPS: isize = 32;
const MOST_IN_MIDDLE: isize = 14;

#[derive(Clone, Debug)]
pub struct Knots {
    /// Samples of a clip, for a burst of the cell's first format with its least prefix. The outermost two are included.
    bounded: Vec<isize>,
    /// How many of those follow the burst's start, and how many follow its end.
    about_start: usize,
    about_end: usize,
    pub burst: std::ops::Range<isize>,
    /// How much later the last occasion of a mixed slot starts.
    mixed_delay: isize,
    /// Samples in the finest step, and in one prefix extension.
    pub step: isize,
    pub extension: isize,
}

impl Knots {
    pub fn of(cell: &Cell) -> Self {
        let grid = Grid::of(cell);
        let extensions = *cell.prefix_extensions().start();
        let sequence_start = grid.sequence_start(cell) as isize;
        let start_of =
            |last_of_mixed| sequence_start - grid.samples(cell.prefix_s(Prefix { last_of_mixed, extensions })) as isize;
        let (start, end) = (start_of(false), sequence_start + grid.samples(cell.sequence_s()) as isize);
        let step = grid.samples(PREFIX_EXTENSION_S / 2.0).max(2) as isize;
        let place = |anchor: isize, steps: &[isize], limits: std::ops::Range<isize>| -> Vec<isize> {
            steps.iter().map(|steps| anchor + steps * step).filter(|knot| limits.contains(knot)).collect()
        };
        let first = place(start, &ABOUT_START, 0..start + (end - start) / 2);
        let last = place(end, &ABOUT_END, end - (end - start) / 4..grid.len as isize);
        let (from, to) = (first[first.len() - 1], last[0]);
        let gaps = ((to - from) / (MIDDLE_STEPS * step)).clamp(1, MOST_IN_MIDDLE);
        let middle = (1..gaps).map(|index| from + (to - from) * index / gaps);
        Self {
            bounded: first.iter().copied().chain(middle).chain(last.iter().copied()).collect(),
            about_start: first.len(),
            about_end: last.len(),
            burst: start..end,
            mixed_delay: start_of(true) - start,
            step,
            extension: if cell.format().is_long() { 0 } else { grid.samples(PREFIX_EXTENSION_S) as isize },
        }
    }

    /// The knots that a fingerprint has a gain for.
    pub fn positions(&self) -> &[isize] {
        &self.bounded[1..self.bounded.len() - 1]
    }

    /// The complex numbers in a fingerprint: the gains, then the amplifier's terms.
    pub fn size(&self) -> usize {
        self.positions().len() + AMPLIFIER_TERMS
    }

    /// How many of [`Self::positions`] move with the burst's start.
    pub fn about_start(&self) -> usize {
        self.about_start - 1
    }

    /// The knots of a burst with `prefix`, between the two at which its gain is zero.
    pub(super) fn bounded_for(&self, prefix: Prefix) -> Vec<usize> {
        let delay = if prefix.last_of_mixed { self.mixed_delay } else { 0 };
        let (fading_from, fixed_from) = (self.about_start - 1, self.bounded.len() - self.about_end);
        let moved = |index: usize| {
            delay * (fixed_from - index.clamp(fading_from, fixed_from)) as isize / (fixed_from - fading_from) as isize
        };
        self.bounded.iter().enumerate().map(|(index, knot)| (knot + moved(index)) as usize).collect()
    }

    /// The gain of an ideal transmitter at each knot.
    pub fn ideal_gains(&self) -> impl Iterator<Item = f32> {
        let inside = |knot: &isize| ((knot - self.burst.start).min(self.burst.end - knot).signum() + 1) as f32 / 2.0;
        self.positions().iter().map(inside)
    }

    /// Each knot's share of the burst's last three quarters. A fingerprint's gains, so weighted, add up to 1.
    pub fn steady_shares(&self) -> Vec<f32> {
        let steady = self.burst.start + self.burst.len() as isize / 4..self.burst.end - 6 * self.step;
        let width = |knots: &[isize]| if steady.contains(&knots[1]) { (knots[2] - knots[0]) as f32 } else { 0.0 };
        let total: f32 = self.bounded.windows(3).map(width).sum();
        self.bounded.windows(3).map(|knots| width(knots) / total).collect()
    }
}
