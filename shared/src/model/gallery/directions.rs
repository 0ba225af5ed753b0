//! The ways in which another unit of a handset's make would differ from it.
//!
//! Nothing here knows what an impairment looks like. Whatever shape a template has, another unit has the same shape
//! a little larger, smaller, earlier or later, in each stretch of time on its own.

use crate::{dsp::Sample, features::fingerprint::Knots};

/// One standard deviation of such a change, as a share.
const UNIT_SPREAD: f32 = 0.08;
/// The same for an edge's time, in finest steps, and for a gain and an amplifier term that the template lacks.
const EDGE_SPREAD_STEPS: f32 = 0.15;
const GAIN_SPREAD: f32 = 0.0015;
const AMPLIFIER_SPREAD: f32 = 0.001;
/// Stretches of time overlap, and each is this much longer than the one before, in the logarithm.
const STRETCH: f32 = 1.1;

/// Each direction is one standard deviation long.
pub fn unit_directions(template: &[Sample], knots: &Knots) -> Vec<Vec<Sample>> {
    let steps: Vec<f32> = knots.positions().iter().map(|&position| position as f32 / knots.step as f32).collect();
    let gains = &template[..steps.len()];
    let slope = |index: usize| slope_per_sample(gains, knots, index) * knots.step as f32;
    let departure = |index: usize| if gains[index].re > 0.5 { gains[index] - 1.0 } else { gains[index] };
    let (on, off) = knots.half_gain_steps(gains);
    let falling = |index: usize| (1.0 - (steps[index] - off).abs() / 12.0).clamp(0.0, 0.5) * 2.0;
    let rising = |index: usize| (1.0 - (steps[index] - on).abs() / 24.0).clamp(0.0, 0.5) * 2.0;

    let mut directions = Vec::new();
    let mut add = |change: &dyn Fn(usize) -> Sample| {
        directions.push(
            (0..template.len()).map(|index| if index < steps.len() { change(index) } else { Sample::ZERO }).collect(),
        );
    };
    for (near, edge) in [(&rising as &dyn Fn(usize) -> f32, on), (&falling, off)] {
        add(&|index| slope(index) * near(index) * EDGE_SPREAD_STEPS);
        add(&|index| slope(index) * near(index) * (steps[index] - edge) * UNIT_SPREAD);
    }
    add(&|index| departure(index) * falling(index) * UNIT_SPREAD / 2.0);
    let age = |index: usize| (steps[index] - on).max(0.0);
    let stretches = (((off - on).max(4.0) / 4.0).ln() / STRETCH).ceil() as usize;
    let places: Vec<f32> = (0..steps.len()).map(|index| (1.0 + age(index) / 4.0).ln() / STRETCH).collect();
    for stretch in 0..=stretches {
        let share = |(index, place): (usize, &f32)| {
            let distance = place - stretch as f32;
            0.9 * (-distance * distance / 1.5).exp() * (1.0 - falling(index))
        };
        let shares: Vec<f32> = places.iter().enumerate().map(share).collect();
        let within = |index: usize| shares[index];
        let on_within = |index: usize| within(index) * gains[index].re;
        add(&|index| Sample::new(departure(index).re * UNIT_SPREAD * within(index), 0.0));
        add(&|index| Sample::new(0.0, departure(index).im * UNIT_SPREAD * within(index)));
        add(&|index| slope(index) * age(index) * UNIT_SPREAD * within(index));
        add(&|index| Sample::new(GAIN_SPREAD * on_within(index), 0.0));
        add(&|index| Sample::new(0.0, GAIN_SPREAD * on_within(index)));
    }
    for index in steps.len()..template.len() {
        for (part, size) in [(Sample::ONE, template[index].re), (Sample::I, template[index].im)] {
            let mut direction = vec![Sample::ZERO; template.len()];
            direction[index] = part * (UNIT_SPREAD * size).hypot(AMPLIFIER_SPREAD);
            directions.push(direction);
        }
    }
    directions
}

fn slope_per_sample(gains: &[Sample], knots: &Knots, index: usize) -> Sample {
    let positions = knots.positions();
    let (before, after) = (index.saturating_sub(1), (index + 1).min(positions.len() - 1));
    (gains[after] - gains[before]) / (positions[after] - positions[before]) as f32
}

/// What no transmitter owns: the overall gain and phase, and a carrier offset. Each is far longer than it ever gets.
pub fn nuisance_directions(template: &[Sample], knots: &Knots) -> Vec<Vec<Sample>> {
    let along = |change: &dyn Fn(f32) -> Sample| {
        let time = |position: &isize| (position - knots.burst.start) as f32 / knots.burst.len() as f32 - 0.5;
        let mut direction: Vec<Sample> =
            knots.positions().iter().zip(template).map(|(at, gain)| gain * change(time(at))).collect();
        direction.resize(template.len(), Sample::ZERO);
        direction
    };
    let mut directions =
        vec![along(&|_| 0.01.into()), along(&|_| Sample::I * 0.02), along(&|time| Sample::I * 0.05 * time)];
    if knots.follow_turn_on {
        // The knots follow it only to the nearest sample.
        let mut later: Vec<Sample> =
            (0..knots.about_start()).map(|knot| slope_per_sample(template, knots, knot) * 0.5).collect();
        later.resize(template.len(), Sample::ZERO);
        directions.push(later);
    }
    directions
}
