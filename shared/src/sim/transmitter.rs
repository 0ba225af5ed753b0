//! What a simulated handset puts on the air for one preamble.

use std::f64::consts::TAU;

use super::handset::{Handset, Trait::*};
use crate::{
    cell::{Cell, Prefix},
    dsp::{Sample, phasor},
    random::Random,
};

const PHASE_NOISE_MEMORY_S: f64 = 5e-6;
const AMPLIFIER_MEMORY_S: f64 = 0.15e-6;

pub struct Transmitter<'a> {
    pub cell: &'a Cell,
    pub handset: &'a Handset,
    pub preamble: usize,
    pub prefix: Prefix,
    /// How much harder than usual the amplifier is driven, as a ratio of powers.
    pub drive: f64,
}

impl Transmitter<'_> {
    /// `len` samples at `rate_hz`, the first of them `lead_s` before the prefix, with the PRACH about 0 Hz.
    pub fn samples(&self, rate_hz: f64, lead_s: f64, len: usize, random: &mut Random) -> Vec<Sample> {
        let Self { cell, handset, .. } = self;
        let table = cell.preambles()[self.preamble].period((28 * cell.sequence_length()).next_power_of_two());
        let (prefix_s, burst_s) = (cell.prefix_s(self.prefix), cell.burst_s(self.prefix));
        let ideal = |time_s: f64| {
            let position = ((time_s - prefix_s) * cell.scs_hz()).rem_euclid(1.0) * table.len() as f64;
            let (index, fraction) = (position as usize, position.fract() as f32);
            table[index % table.len()] * (1.0 - fraction) + table[(index + 1) % table.len()] * fraction
        };
        let lo_hz = handset.lo_offset_hz;
        let in_view = |offset_hz: f64| offset_hz.abs() + cell.bandwidth_hz() / 2.0 < rate_hz / 2.0;
        let keep = (-1.0 / (rate_hz * PHASE_NOISE_MEMORY_S)).exp();
        let mut jitter = random.normal();
        let sample = |n: usize| {
            let time_s = n as f64 / rate_hz - lead_s;
            jitter = keep * jitter + (1.0 - keep * keep).sqrt() * random.normal();
            let level = self.level(time_s * 1e6, burst_s * 1e6);
            if level == 0.0 {
                return Sample::ZERO;
            }
            let x = ideal(time_s);
            let mut sent = self.amplify(x, ideal(time_s - AMPLIFIER_MEMORY_S));
            if in_view(2.0 * lo_hz) {
                sent +=
                    x.conj() * phasor(TAU * 2.0 * lo_hz * time_s + handset.get(ImageRad)) * handset.get(Image) as f32;
            }
            if in_view(lo_hz) {
                sent += phasor(TAU * lo_hz * time_s) * handset.get(Leakage) as f32;
            }
            sent * phasor(self.phase_rad(time_s * 1e6) + handset.get(PhaseNoiseRad) * jitter) * level as f32
        };
        (0..len).map(sample).collect()
    }

    fn level(&self, time_us: f64, burst_us: f64) -> f64 {
        let get = |which| self.handset.get(which);
        let on_us = time_us - get(RiseDelayUs);
        let falling = (time_us - burst_us - get(FallDelayUs)) / get(FallUs);
        if on_us <= 0.0 || falling > 4.0 {
            return 0.0;
        }
        let risen = on_us / get(RiseUs);
        let rise = if risen > 30.0 { 1.0 } else { 1.0 - (-risen.powf(get(RiseShape))).exp() };
        let fall = if falling < -4.0 { 1.0 } else { 1.0 / (1.0 + (4.0 * falling).exp()) };
        let sag = get(Overshoot) * (-on_us / get(OvershootUs)).exp() + get(Droop) * (-on_us / get(DroopUs)).exp();
        rise * fall * (1.0 + sag + get(Ripple) * (TAU * get(RippleKhz) * 1e-3 * on_us).sin())
    }

    fn phase_rad(&self, time_us: f64) -> f64 {
        let get = |which| self.handset.get(which);
        let on_us = (time_us - get(RiseDelayUs)).max(0.0);
        let pull = get(PullRad) * (-on_us / get(PullUs)).exp() * (TAU * get(PullKhz) * 1e-3 * on_us).cos();
        pull + get(WarmingRad) * (1.0 - (-on_us / get(DroopUs)).exp())
    }

    fn amplify(&self, x: Sample, earlier: Sample) -> Sample {
        let get = |which| (self.handset.get(which) * self.drive) as f32;
        let power = x.norm_sqr();
        let gain = 1.0 / (1.0 + get(Compression) * power) + get(FifthOrder) * power * power;
        x * Sample::new(gain + get(Memory) * (earlier.norm_sqr() - power), get(AmToPmRad) * power)
    }
}
