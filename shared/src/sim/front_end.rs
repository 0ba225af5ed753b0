//! The simulated radio's own faults.

use crate::{dsp::Sample, random::Random};

#[derive(Clone, Debug)]
pub struct FrontEnd {
    /// How far the cell seems off frequency.
    pub offset_hz: f64,
    pub noise_power: f32,
    pub dc: Sample,
    /// The share of the conjugate that unequal I and Q paths add.
    pub image: Sample,
    /// I and Q each stop at this level.
    pub full_scale: f32,
}

impl FrontEnd {
    /// A radio with a small DC spur, and an image 50 dB down.
    pub fn typical(offset_hz: f64, noise_power: f32) -> Self {
        Self {
            offset_hz,
            noise_power,
            dc: Sample::new(0.002, -0.001),
            image: Sample::new(0.002, 0.0025),
            full_scale: 1.0,
        }
    }

    pub fn receive(&self, samples: &mut [Sample], random: &mut Random) {
        random.add_noise(samples, self.noise_power);
        let clip = |value: f32| value.clamp(-self.full_scale, self.full_scale);
        for sample in samples {
            let value = *sample + sample.conj() * self.image + self.dc;
            *sample = Sample::new(clip(value.re), clip(value.im));
        }
    }
}
