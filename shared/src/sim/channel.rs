//! The paths from a simulated handset to the radio.

use std::f64::consts::TAU;

use crate::{
    dsp::{Sample, add_scaled, phasor, rotate},
    random::Random,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Surroundings {
    /// One path.
    Cable,
    /// A direct path, with a tenth of its power in echoes spread over 50 ns.
    LineOfSight,
    /// Echoes alone, spread over 100 ns.
    NoLineOfSight,
}

#[derive(Clone, Debug)]
pub struct Channel {
    /// Delay in seconds, and gain.
    pub paths: Vec<(f64, Sample)>,
}

impl Channel {
    /// One place in `surroundings`.
    pub fn draw(surroundings: Surroundings, random: &mut Random) -> Self {
        const ECHOES: usize = 8;
        let (direct, echo_power, spread_s) = match surroundings {
            Surroundings::Cable => (1.0, 0.0, 0.0),
            Surroundings::LineOfSight => (1.0, 0.1, 50e-9),
            Surroundings::NoLineOfSight => (0.0, 1.0, 100e-9),
        };
        let mut paths = vec![(0.0, phasor(random.between(0.0, TAU)) * direct)];
        for _ in 0..ECHOES {
            let delay_s = -spread_s * random.between(1e-3, 1.0).ln();
            paths.push((delay_s, random.complex_normal() * (echo_power / ECHOES as f32).sqrt()));
        }
        Self { paths }
    }

    /// The gain at `count` frequencies, from `first_hz` in steps of `step_hz`.
    pub(super) fn response(&self, first_hz: f64, step_hz: f64, count: usize) -> Vec<Sample> {
        let mut response = vec![Sample::ZERO; count];
        for &(delay_s, gain) in &self.paths {
            let mut path = vec![Sample::ONE; count];
            rotate(&mut path, -TAU * first_hz * delay_s, -TAU * step_hz * delay_s);
            add_scaled(&mut response, &path, gain);
        }
        response
    }
}
