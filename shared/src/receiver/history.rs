//! The recent part of a stream, addressed by position in the stream.

use crate::dsp::{Sample, sum};

#[derive(Default)]
pub struct History {
    /// The position of `samples[0]`.
    first: i64,
    pub samples: Vec<Sample>,
}

impl History {
    pub fn end(&self) -> i64 {
        self.first + self.samples.len() as i64
    }

    pub fn clear(&mut self) {
        self.first = 0;
        self.samples.clear();
    }

    /// What there is of the `len` samples from `start`, and how many are missing before it.
    pub fn present(&self, start: i64, len: usize) -> (usize, &[Sample]) {
        let index = |position: i64| (position.clamp(self.first, self.end()) - self.first) as usize;
        ((self.first - start).clamp(0, len as i64) as usize, &self.samples[index(start)..index(start + len as i64)])
    }

    /// Copies from `start` into `target`, with zeros where the stream has nothing.
    pub fn copy_to(&self, start: i64, target: &mut [Sample]) -> std::ops::Range<usize> {
        let (missing, present) = self.present(start, target.len());
        let filled = missing..missing + present.len();
        target[..filled.start].fill(Sample::ZERO);
        target[filled.clone()].copy_from_slice(present);
        target[filled.end..].fill(Sample::ZERO);
        filled
    }

    /// As [`Self::copy_to`], less the mean, so that a DC spur makes no step where the stream ends.
    pub fn copy_without_dc(&self, start: i64, target: &mut [Sample]) {
        let filled = self.copy_to(start, target);
        let present = &mut target[filled];
        let mean = sum(present) / present.len().max(1) as f32;
        present.iter_mut().for_each(|sample| *sample -= mean);
    }

    /// Lets go of what lies before `position`, once that is most of what is held, so that little is moved.
    pub fn forget_before(&mut self, position: i64) {
        let stale = (position.min(self.end()) - self.first).max(0) as usize;
        if 4 * stale > 3 * self.samples.len() {
            self.samples.drain(..stale);
            self.first += stale as i64;
        }
    }
}
