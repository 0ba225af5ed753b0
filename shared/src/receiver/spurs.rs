//! Finds steady tones in a narrow stream, and takes them out. A tone repeats as a PRACH does, and would blind the gate.

use std::f64::consts::{PI, TAU};

use crate::dsp::{Sample, add_scaled, dot_conj, energy, fft, median, powers, rotate, weigh};

const MOST_SPURS: usize = 4;
/// About 3 ms in a 30 kHz cell.
const BLOCKS_BETWEEN_LOOKS: usize = 16;
/// Over the median bin: a tone 13 dB under the band's noise. The gate is not troubled by a weaker one.
const PROMINENCE: f32 = 40.0;
/// A tone must stand out in the same place this many times running, which traffic does not.
const LOOKS_TO_CONFIRM: usize = 3;
/// A tone has stopped once it is under this share of its first power for this many blocks.
const FADED_SHARE: f32 = 0.1;
const BLOCKS_TO_FADE: usize = 64;

struct Spur {
    radians_per_sample: f64,
    first_power: Option<f32>,
    faded_blocks: usize,
}

pub struct Spurs {
    known: Vec<Spur>,
    /// The bin that last stood out, and how many times running.
    suspect: (usize, usize),
    blocks_to_look: usize,
    window: Vec<f32>,
    /// Each sample's distance from the middle of its block.
    ramp: Vec<f32>,
}

impl Spurs {
    pub fn new(block_len: usize) -> Self {
        let hann = |n: usize| (PI * (n as f64 + 0.5) / block_len as f64).sin().powi(2) as f32;
        Self {
            known: Vec::new(),
            suspect: (0, 0),
            blocks_to_look: BLOCKS_BETWEEN_LOOKS,
            window: (0..block_len).map(hann).collect(),
            ramp: (0..block_len).map(|n| n as f32 - (block_len - 1) as f32 / 2.0).collect(),
        }
    }

    pub fn cancel(&mut self, block: &mut [Sample]) {
        self.known.retain_mut(|spur| {
            let power = spur.cancel(block, &self.ramp);
            let is_faded = power < FADED_SHARE * *spur.first_power.get_or_insert(power);
            spur.faded_blocks = if is_faded { spur.faded_blocks + 1 } else { 0 };
            spur.faded_blocks < BLOCKS_TO_FADE
        });
        self.blocks_to_look -= 1;
        if self.blocks_to_look == 0 {
            self.blocks_to_look = BLOCKS_BETWEEN_LOOKS;
            self.look(block);
        }
    }

    fn look(&mut self, block: &[Sample]) {
        let mut bins = block.to_vec();
        weigh(&mut bins, &self.window);
        bins.resize(block.len().next_power_of_two(), Sample::ZERO);
        let powers = powers(&fft::spectrum(bins));
        let peak = powers.iter().copied().fold(0.0, f32::max);
        let stands_out = peak > PROMINENCE * median(powers.iter().copied().step_by(7));
        let Some(bin) = powers.iter().position(|power| *power == peak).filter(|_| stands_out) else { return };
        let (last_bin, looks) = self.suspect;
        self.suspect = (bin, if bin.abs_diff(last_bin) <= 1 { looks + 1 } else { 1 });
        if self.suspect.1 >= LOOKS_TO_CONFIRM && self.known.len() < MOST_SPURS {
            let radians_per_sample = TAU * bin as f64 / powers.len() as f64;
            self.known.push(Spur { radians_per_sample, first_power: None, faded_blocks: 0 });
            self.suspect.1 = 0;
        }
    }
}

impl Spur {
    /// Fits an amplitude and its slope, so that a small error in frequency leaves next to nothing. Gives the power.
    fn cancel(&mut self, block: &mut [Sample], ramp: &[f32]) -> f32 {
        let (len, block_energy) = (block.len() as f32, energy(block));
        let mut tone = vec![Sample::ONE; block.len()];
        rotate(&mut tone, 0.0, self.radians_per_sample);
        let amplitude = dot_conj(block, &tone) / len;
        add_scaled(block, &tone, -amplitude);
        weigh(&mut tone, ramp);
        let slope = dot_conj(block, &tone) / energy(&tone);
        add_scaled(block, &tone, -slope);
        // The frequency follows the slope only as far as the tone fills the block: a downlink must not drag it.
        let drift = 0.5 * (slope * amplitude.conj()).im * len / block_energy.max(f32::MIN_POSITIVE);
        self.radians_per_sample += f64::from(drift);
        amplitude.norm_sqr()
    }
}
