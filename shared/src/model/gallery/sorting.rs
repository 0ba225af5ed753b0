//! Sorts one handset's enrolment bursts: which prefix each has, and which came from another phone.

use super::{
    shift::{Shift, index_of},
    tally::{Tally, weight},
};
use crate::{
    dsp::{Sample, energy, median},
    features::fingerprint::{Fingerprint, Knots},
};

/// The bursts that the first templates are made from.
const SAMPLED: usize = 40;
/// Robust standard deviations, in the logarithm of the distance, beyond which a burst is not this handset's.
const OUTLIER_DEVIATIONS: f32 = 3.5;
/// Noise alone scatters that logarithm by this much.
const LEAST_DEVIATION: f32 = 0.11;

/// The shift of each burst, or `None` for one that does not belong.
pub fn sort(bursts: &[&Fingerprint], knots: &Knots, shifts: &[Shift; 3], noise_floor: f32) -> Vec<Option<i8>> {
    let mut sorted: Vec<Option<i8>> = by_turn_on(bursts, knots).into_iter().map(Some).collect();
    let two_prefixes = sorted.contains(&Some(1));
    for round in 0..3 {
        let mut tally = Tally::new(knots.size());
        let members = bursts.iter().zip(&sorted).filter_map(|(burst, shift)| Some((burst, (*shift)?)));
        members.step_by(bursts.len().div_ceil(SAMPLED)).for_each(|(burst, shift)| tally.add(burst, shift, noise_floor));
        let (template, _) = tally.solve(shifts, true);
        let tried: Vec<(i8, Vec<Sample>)> = (0..=i8::from(two_prefixes))
            .map(|shift| (shift, shifts[index_of(shift)].apply(&template.values)))
            .collect();
        let nearest = |burst: &&Fingerprint| {
            let distances = tried.iter().map(|(shift, values)| (*shift, distance(burst, values, noise_floor).ln()));
            distances.min_by(|a, b| a.1.total_cmp(&b.1)).expect("shift 0 is always tried")
        };
        let fits: Vec<(i8, f32)> = bursts.iter().map(nearest).collect();
        let middle = median(fits.iter().map(|fit| fit.1));
        let deviation = (1.48 * median(fits.iter().map(|fit| (fit.1 - middle).abs()))).max(LEAST_DEVIATION);
        // The first template is pulled towards any intruders, so the next is made from the closer bursts only.
        let limit = middle + deviation * if round == 0 { 0.7 } else { OUTLIER_DEVIATIONS };
        sorted = fits.iter().map(|&(shift, distance)| (distance <= limit).then_some(shift)).collect();
    }
    sorted
}

fn distance(burst: &Fingerprint, template: &[Sample], noise_floor: f32) -> f32 {
    let error: Vec<Sample> = burst.values.iter().zip(template).map(|(got, expected)| got - expected).collect();
    (weight(burst, noise_floor) * energy(&burst.information.adjoint_times(&error))).max(1e-6)
}

/// A first guess at the shifts, from how early each burst comes on: two clusters an extension apart, or one.
fn by_turn_on(bursts: &[&Fingerprint], knots: &Knots) -> Vec<i8> {
    let near_start = |knot: isize| (-6..=12).contains(&((knot - knots.burst.start) / knots.step));
    let earliness = |burst: &&Fingerprint| -> f32 {
        let hats = knots.positions().windows(3).zip(&burst.values[1..]).filter(|(at, _)| near_start(at[1]));
        hats.map(|(at, gain)| gain.re * (at[2] - at[0]) as f32 / 2.0).sum()
    };
    let earliness: Vec<f32> = bursts.iter().map(earliness).collect();
    let extension = knots.extension as f32;
    let misfit = |late: f32| -> f32 {
        earliness.iter().map(|value| (value - late).abs().min((value - late - extension).abs())).sum()
    };
    let candidates =
        earliness.iter().step_by(bursts.len().div_ceil(SAMPLED)).flat_map(|&value| [value, value - extension]);
    let late = candidates.min_by(|a, b| misfit(*a).total_cmp(&misfit(*b))).unwrap_or(0.0);
    let shifts: Vec<i8> = earliness.iter().map(|value| i8::from(*value > late + extension / 2.0)).collect();
    let early_count = shifts.iter().filter(|&&shift| shift == 1).count();
    let is_split = knots.extension > 0 && early_count.min(bursts.len() - early_count) * 20 >= bursts.len();
    if is_split { shifts } else { vec![0; bursts.len()] }
}
