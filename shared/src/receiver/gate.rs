//! The cheap test that runs on every sample: does the stream repeat after one period, for a burst's length?
//!
//! Each short cell of samples is scaled by its own power, so a strong downlink counts for no more than noise.

use std::collections::VecDeque;

use fearless_simd::f32x8;

use super::{history::History, plan::Plan};
use crate::dsp::{Sample, simd::*};

pub struct Gate {
    period: usize,
    cell_len: usize,
    /// Cells in which a burst repeats.
    window: usize,
    /// A peak must be the highest within this many cells.
    radius: usize,
    threshold: f32,
    /// The next cell to measure. A burst can begin before the stream, so the first is negative.
    next_cell: i64,
    /// The window's cells, in a ring.
    likeness: Vec<Sample>,
    oldest: usize,
    sum: num_complex::Complex64,
    /// The best window so far, by first cell and score.
    peak: Option<(i64, f32)>,
    last_score: f32,
}

impl Gate {
    pub fn new(plan: &Plan) -> Self {
        let cell_len = if plan.period > 160 { 40 } else { 20 };
        let window = (plan.burst_len - plan.period + cell_len / 2) / cell_len;
        let independent_samples = (window * cell_len * plan.length / plan.period) as f32;
        // In standard deviations of noise. An OFDM symbol's own prefix repeats too, and a long window would see it.
        let deviations = (0.12 * independent_samples.sqrt() + 0.4).max(3.0);
        let mut gate = Self {
            period: plan.period,
            cell_len,
            window,
            radius: window.min(plan.period / cell_len) * 3 / 4,
            threshold: (deviations * window as f32).powi(2) / independent_samples,
            next_cell: 0,
            likeness: Vec::new(),
            oldest: 0,
            sum: 0.0.into(),
            peak: None,
            last_score: 0.0,
        };
        gate.restart();
        gate
    }

    pub fn restart(&mut self) {
        (self.next_cell, self.sum, self.peak, self.last_score) = (0, 0.0.into(), None, 0.0);
        self.likeness = vec![Sample::ZERO; self.window];
    }

    /// No later candidate will start before this position.
    pub fn settled(&self) -> i64 {
        (self.next_cell - (self.window + self.radius + 1) as i64) * self.cell_len as i64
    }

    /// Measures the cells that `stream` now completes, and adds the likely starts of bursts to `candidates`.
    pub fn advance(&mut self, stream: &History, candidates: &mut VecDeque<i64>) {
        let (_, fresh) = stream.present(self.next_cell * self.cell_len as i64, usize::MAX >> 2);
        let later = fresh.get(self.period..).unwrap_or_default();
        let mut likenesses = Vec::with_capacity(later.len() / self.cell_len);
        with_simd!(simd => for (early, late) in fresh.chunks_exact(self.cell_len).zip(later.chunks_exact(self.cell_len)) {
            likenesses.push(likeness(simd, early, late));
        });
        likenesses.into_iter().for_each(|likeness| self.step(likeness, candidates));
    }

    /// Slides the window off the end of the stream.
    pub fn finish(&mut self, candidates: &mut VecDeque<i64>) {
        for _ in 0..self.window + self.radius + 1 {
            self.step(Sample::ZERO, candidates);
        }
    }

    #[inline(always)]
    fn step(&mut self, likeness: Sample, candidates: &mut VecDeque<i64>) {
        let oldest = std::mem::replace(&mut self.likeness[self.oldest], likeness);
        self.oldest = if self.oldest + 1 == self.window { 0 } else { self.oldest + 1 };
        self.sum.re += f64::from(likeness.re) - f64::from(oldest.re);
        self.sum.im += f64::from(likeness.im) - f64::from(oldest.im);
        self.next_cell += 1;
        let (first_cell, score) = (self.next_cell - self.window as i64, self.sum.norm_sqr() as f32);
        if score > self.peak.map_or(self.threshold.max(self.last_score), |(_, best)| best) {
            self.peak = Some((first_cell, score));
        } else if let Some((cell, _)) = self.peak.take_if(|(cell, _)| first_cell - *cell >= self.radius as i64) {
            candidates.push_back(cell * self.cell_len as i64);
        }
        self.last_score = score;
    }
}

/// The correlation of two cells, whose length is a multiple of four, over their mean energy.
#[inline(always)]
fn likeness<S: Simd>(simd: S, early: &[Sample], late: &[Sample]) -> Sample {
    let [mut real, mut imaginary, mut energy] = [f32x8::splat(simd, 0.0); 3];
    for (early, late) in early.as_chunks::<4>().0.iter().zip(late.as_chunks::<4>().0) {
        let early = f32x8::from_slice(simd, bytemuck::cast_slice(early));
        let late = f32x8::from_slice(simd, bytemuck::cast_slice(late));
        real = late.mul_add(early, real);
        // The odd lanes of this are all that count.
        imaginary += late * early.rotate_elements_right::<1>() - early * late.rotate_elements_right::<1>();
        energy += early.mul_add(early, late * late);
    }
    let imaginary = imaginary * f32x8::load_array(simd, [0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0]);
    Sample::new(real.reduce_sum(), imaginary.reduce_sum()) * (2.0 / energy.reduce_sum().max(f32::MIN_POSITIVE))
}
