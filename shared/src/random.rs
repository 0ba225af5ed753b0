//! Seeded random numbers that are the same on every target.

use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::dsp::Sample;

#[derive(Clone)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// Each `stream` of one `seed` is independent of the others.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mixed: u64 = Xoshiro256PlusPlus::seed_from_u64(seed).random();
        Self(Xoshiro256PlusPlus::seed_from_u64(mixed ^ stream))
    }

    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// Circular, with mean power 1.
    pub fn complex_normal(&mut self) -> Sample {
        Sample::new(self.normal() as f32, self.normal() as f32) * std::f32::consts::FRAC_1_SQRT_2
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.random::<f64>()
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.between(0.0, 1.0) < probability
    }

    /// From 0 to `count - 1`.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count as u64) as usize
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }

    pub fn add_noise(&mut self, samples: &mut [Sample], power: f32) {
        let amplitude = power.sqrt();
        samples.iter_mut().for_each(|sample| *sample += self.complex_normal() * amplitude);
    }
}
