//! A simulated triggered recording: one short segment for each burst, handset after handset.

use std::ops::Range;

use super::{Air, Channel, FrontEnd, Handset, Surroundings, Transmission};
use crate::{
    burst::Burst, dsp::Sample, random::Random, receiver::Receiver, recording::Recorded, standard::PREAMBLES_PER_CELL,
    time::DAY_S,
};

const MARGIN_S: f64 = 14e-6;
/// 2026-01-05 09:00 UTC.
const FIRST_MORNING_S: f64 = 1_767_603_600.0;
const BURST_POWER: f32 = 0.01;

#[derive(Clone)]
pub struct Sitting {
    pub air: Air,
    pub handsets: Vec<Handset>,
    pub bursts_each: usize,
    pub preambles: Vec<usize>,
    pub days: Range<u32>,
    pub surroundings: Surroundings,
    /// Whether each burst comes from a new place. If not, a handset has the same place in every sitting.
    pub moving: bool,
    /// In the occupied band, give or take 2 dB.
    pub snr_db: f64,
    pub offset_hz: f64,
    pub seed: u64,
}

pub struct Segment {
    pub samples: Vec<Sample>,
    pub time_s: f64,
    pub label: String,
    pub preamble: usize,
}

impl Sitting {
    /// Three days with each handset in its own place, in sight of the radio, on all preambles.
    pub fn new(air: Air, handsets: Vec<Handset>, bursts_each: usize, seed: u64) -> Self {
        Self {
            air,
            handsets,
            bursts_each,
            preambles: (0..PREAMBLES_PER_CELL).collect(),
            days: 0..3,
            surroundings: Surroundings::LineOfSight,
            moving: false,
            snr_db: 32.0,
            offset_hz: 1200.0,
            seed,
        }
    }

    pub fn burst_count(&self) -> usize {
        self.handsets.len() * self.bursts_each
    }

    /// Segment `index`, which depends on no other.
    pub fn segment(&self, index: usize) -> Segment {
        let (cell, rate_hz) = (&self.air.cell, self.air.tuning.rate_hz);
        let day = self.days.start + (index * self.days.len() / self.burst_count()) as u32;
        let random = &mut Random::new(self.seed, u64::from(day) << 32 | index as u64);
        let handset = &self.handsets[index % self.handsets.len()];
        let mut own_place =
            Random::new(handset.name.bytes().fold(0, |hash: u64, byte| hash.wrapping_mul(257) ^ u64::from(byte)), 0);
        let channel = &Channel::draw(self.surroundings, if self.moving { random } else { &mut own_place });
        let prefixes = cell.prefixes();
        let transmission = Transmission {
            handset,
            channel,
            preamble: self.preambles[random.below(self.preambles.len())],
            // Of three occasions in a slot, one has the longer prefix.
            prefix: prefixes[random.below(prefixes.len() + 1) % prefixes.len()],
            fdm_index: random.below(self.air.prach_offsets_hz.len()),
            start: (MARGIN_S + random.between(-2e-6, 2e-6)) * rate_hz,
            cfo_hz: self.offset_hz + 100.0 * random.normal(),
            power: BURST_POWER * 10f32.powf(random.between(-0.2, 0.2) as f32),
            ramp_db: 2.0 * random.below(3) as f64,
            day,
        };
        let mut samples = vec![Sample::ZERO; ((cell.burst_s(prefixes[0]) + 2.0 * MARGIN_S) * rate_hz) as usize];
        self.air.transmit(&transmission, &mut samples, random);
        FrontEnd::typical(self.offset_hz, self.air.noise_power(BURST_POWER, self.snr_db)).receive(&mut samples, random);
        let time_s = FIRST_MORNING_S
            + f64::from(day) * DAY_S
            + index as f64 * (0.25 * DAY_S / self.burst_count() as f64).min(5.0);
        Segment { samples, time_s, label: handset.name.clone(), preamble: transmission.preamble }
    }

    /// What a receiver finds in the segments, labelled and timed as their recording would have it.
    pub fn bursts(&self) -> impl Iterator<Item = Recorded> {
        let mut receiver = Receiver::new(&self.air.cell, self.air.tuning).expect("the air holds the PRACH");
        (0..self.burst_count()).flat_map(move |index| {
            let Segment { samples, time_s, label, .. } = self.segment(index);
            let mut bursts: Vec<Burst> = receiver.push(&samples);
            bursts.extend(receiver.break_run(((index + 1) * samples.len()) as u64));
            bursts.into_iter().map(move |burst| Recorded { burst, label: Some(label.clone()), time_s: Some(time_s) })
        })
    }
}
