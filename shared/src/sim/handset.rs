//! Simulated handsets: makes that differ widely, units of a make that differ slightly, and drift from day to day.

use crate::random::Random;

/// One number that describes a transmitter.
#[derive(Clone, Copy, Debug)]
pub enum Trait {
    RiseDelayUs,
    RiseUs,
    /// 1 is an exponential approach; higher is more like an S.
    RiseShape,
    Overshoot,
    OvershootUs,
    FallDelayUs,
    FallUs,
    Droop,
    DroopUs,
    /// The amplifier's load pulls the synthesiser, which rings as it settles.
    PullRad,
    PullUs,
    PullKhz,
    /// The phase that the amplifier gains as it warms through a burst.
    WarmingRad,
    Compression,
    FifthOrder,
    AmToPmRad,
    Memory,
    PhaseNoiseRad,
    Image,
    ImageRad,
    Leakage,
    /// Ripple of the supply, in step with the burst. No make has it unless it is set.
    Ripple,
    RippleKhz,
}

/// The range of each trait over all makes, in the order above.
const RANGES: [(f64, f64); 23] = [
    (-0.6, 1.0),
    (0.3, 1.6),
    (0.9, 2.0),
    (0.0, 0.06),
    (2.0, 8.0),
    (-0.6, 0.3),
    (0.15, 0.7),
    (0.005, 0.05),
    (15.0, 80.0),
    (-0.15, 0.15),
    (4.0, 25.0),
    (30.0, 120.0),
    (-0.05, 0.05),
    (0.01, 0.07),
    (-0.005, 0.005),
    (-0.06, 0.06),
    (-0.03, 0.03),
    (0.004, 0.015),
    (0.005, 0.03),
    (-3.0, 3.0),
    (0.005, 0.03),
    (0.0, 0.0),
    (0.0, 0.0),
];

/// Standard deviations, as shares of a trait's size.
const BETWEEN_UNITS: f64 = 0.08;
const BETWEEN_DAYS: f64 = 0.008;
const EACH_DAY_OLDER: f64 = 0.0008;
const BETWEEN_BURSTS: f64 = 0.008;

/// The published method's six phones are of these makes; the four after them serve as strangers.
const FIRST_MAKES: [u64; 10] = [0, 1, 0, 2, 0, 0, 0, 0, 1, 3];

/// The seed of the handsets that the console and the command line simulate unless told otherwise.
pub const DEMONSTRATION_FLEET: u64 = 1;

#[derive(Clone, Debug)]
pub struct Handset {
    pub name: String,
    /// The local oscillator, from the PRACH's centre. Leakage and the I/Q image lie about it.
    pub lo_offset_hz: f64,
    traits: [f64; RANGES.len()],
    drift_seed: u64,
}

/// Handsets UE1, UE2 and so on. A longer fleet of the same seed begins with the shorter one.
pub fn fleet(seed: u64, count: usize) -> Vec<Handset> {
    let handset = |index: usize| {
        let make = FIRST_MAKES.get(index).copied().unwrap_or(index as u64 / 3 + 1);
        let mut of_make = Random::new(seed, 0x100_0000 + make);
        let mut handset = Handset {
            name: format!("UE{}", index + 1),
            // The centre of the reference cell's carrier.
            lo_offset_hz: 16.95e6,
            traits: RANGES.map(|(low, high)| of_make.between(low, high)),
            drift_seed: seed.wrapping_mul(0x1_0001).wrapping_add(index as u64),
        };
        handset.vary(BETWEEN_UNITS, &mut Random::new(seed, 0x200_0000 + index as u64));
        handset
    };
    (0..count).map(handset).collect()
}

impl Handset {
    pub fn get(&self, which: Trait) -> f64 {
        self.traits[which as usize]
    }

    pub fn set(&mut self, which: Trait, value: f64) {
        self.traits[which as usize] = value;
    }

    /// The handset as it is for one burst of `day`.
    pub(super) fn for_burst(&self, day: u32, random: &mut Random) -> Self {
        let mut now = self.clone();
        now.vary(EACH_DAY_OLDER * f64::from(day.min(60)), &mut Random::new(self.drift_seed, 0));
        now.vary(BETWEEN_DAYS, &mut Random::new(self.drift_seed, 1 + u64::from(day)));
        now.vary(BETWEEN_BURSTS, random);
        now
    }

    fn vary(&mut self, share: f64, random: &mut Random) {
        for (value, (low, high)) in self.traits.iter_mut().zip(RANGES) {
            // A trait that can have either sign still varies where a make has it near 0.
            let size = value.abs().max(if low < 0.0 { 0.25 * (high - low) } else { 0.0 });
            *value += share * size * random.normal();
        }
    }
}
