//! The instants at which a fingerprint gives the transmitter's gain: close together at both edges, far apart between.

use std::sync::{Arc, OnceLock};

use super::basis::Basis;
use crate::{
    align::{AMPLIFIER_TERMS, Aligned},
    burst::Grid,
    cell::{Cell, Prefix},
    dsp::Sample,
    standard::{PREAMBLES_PER_CELL, PREFIX_EXTENSION_S},
};

/// From the burst's start and from its end, in steps of half a prefix extension, 0.26 us, where the rate allows.
/// The gain is taken to be zero at the outermost of each.
#[rustfmt::skip]
const ABOUT_START: [isize; 32] = [
    -40, -26, -16, -10, -7, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 22, 28, 35, 43, 52, 62, 74, 88, 104,
    122, 144,
];
const ABOUT_END: [isize; 17] = [-40, -22, -12, -7, -5, -4, -3, -2, -1, 0, 1, 2, 3, 5, 9, 20, 40];
const LEAST_CLEAR_DELAY_S: f64 = 5e-6;
const MIDDLE_STEPS: isize = 32;
const MOST_IN_MIDDLE: isize = 14;

#[derive(Clone)]
pub struct Knots {
    /// Samples of a clip, for a burst of the cell's first format with its least prefix. The outermost two are included.
    bounded: Vec<isize>,
    /// How many of those follow the burst's start, and how many follow its end.
    about_start: usize,
    about_end: usize,
    pub burst: std::ops::Range<isize>,
    /// How much later the last occasion of a mixed slot starts.
    mixed_delay: isize,
    /// Where that is no more than handsets differ by, the two cannot be told apart. The knots then follow each
    /// burst's own turn-on, whose time is no longer a feature.
    pub follow_turn_on: bool,
    /// Samples in the finest step, and in one prefix extension.
    pub step: isize,
    pub extension: isize,
    /// For each preamble, at each format's own start.
    bases: Arc<[[OnceLock<Arc<Basis>>; 2]; PREAMBLES_PER_CELL]>,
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
        let mixed_delay = start_of(true) - start;
        let follow_turn_on = (1..grid.samples(LEAST_CLEAR_DELAY_S) as isize).contains(&mixed_delay);
        Self {
            bounded: first.iter().copied().chain(middle).chain(last.iter().copied()).collect(),
            about_start: first.len(),
            about_end: last.len(),
            burst: start..end,
            mixed_delay,
            follow_turn_on,
            step,
            bases: Arc::new(std::array::from_fn(|_| Default::default())),
            extension: if cell.format().is_long() || follow_turn_on {
                0
            } else {
                grid.samples(PREFIX_EXTENSION_S) as isize
            },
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

    /// How much later than the knots a burst with `prefix` starts, leaving extensions aside.
    pub(super) fn delay_of(&self, prefix: Prefix) -> isize {
        if prefix.last_of_mixed { self.mixed_delay } else { 0 }
    }

    /// For a burst that starts `delay` samples later than the knots.
    pub(super) fn basis(&self, aligned: &Aligned, delay: isize) -> Arc<Basis> {
        let make = || Arc::new(Basis::new(&aligned.reference.endless, &self.bounded(delay)));
        let kept = [0, self.mixed_delay].iter().position(|usual| *usual == delay);
        kept.map_or_else(make, |format| self.bases[usize::from(aligned.preamble)][format].get_or_init(make).clone())
    }

    /// The knots of a burst that starts `delay` samples later, between the two at which its gain is zero.
    fn bounded(&self, delay: isize) -> Vec<usize> {
        let (fading_from, fixed_from) = (self.about_start - 1, self.bounded.len() - self.about_end);
        let fading = (fixed_from - fading_from) as isize;
        let delay = delay.min(self.bounded[fixed_from] - self.bounded[fading_from] - 2 * fading);
        let moved = |index: usize| delay * (fixed_from - index.clamp(fading_from, fixed_from)) as isize / fading;
        // None may leave the clip, or pass another.
        self.bounded
            .iter()
            .enumerate()
            .map(|(index, knot)| (knot + moved(index)).max(index as isize) as usize)
            .collect()
    }

    /// When a fingerprint's gain first rises through a half, and when it last falls through it, in steps.
    pub fn half_gain_steps(&self, values: &[Sample]) -> (f32, f32) {
        let positions = self.positions();
        let crossing = |index: usize| {
            let (before, after) = (values[index].re - 0.5, values[index + 1].re - 0.5);
            let (from, width) = (positions[index] as f32, (positions[index + 1] - positions[index]) as f32);
            (before * after < 0.0).then(|| from + width * before / (before - after))
        };
        let on = (0..positions.len() / 2).find_map(crossing).unwrap_or(self.burst.start as f32);
        let off = (positions.len() / 2..positions.len() - 1).rev().find_map(crossing).unwrap_or(self.burst.end as f32);
        (on / self.step as f32, off / self.step as f32)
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
