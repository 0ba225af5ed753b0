//! The default method uses only what belongs to the transmitter, even where enrolment invites it to use more.

use prachprint_shared::{
    cell::Prefix,
    dsp::Sample,
    random::Random,
    recording::Recorded,
    sim::{Channel, FrontEnd, Handset, Sitting, Surroundings, Transmission, fleet},
    verdict::{Judge, Reason, Verdict},
};

use crate::support::{air_at, judge_of, receive, reference_air, right_and_unknown, train};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Nuisance {
    Power,
    CarrierOffset,
    ArrivalTime,
    Preamble,
    Room,
}

const NUISANCES: [Nuisance; 5] =
    [Nuisance::Power, Nuisance::CarrierOffset, Nuisance::ArrivalTime, Nuisance::Preamble, Nuisance::Room];

/// Bursts of `handset` in which `nuisance` has the first or the second of two values, and all else is random.
fn tied(handset: &Handset, label: &str, nuisance: Nuisance, side: usize, count: usize, seed: u64) -> Vec<Recorded> {
    let (air, random) = (reference_air(), &mut Random::new(seed, side as u64));
    let burst = |_| {
        let room = Channel::draw(Surroundings::NoLineOfSight, &mut Random::new(11, side as u64));
        let channel = if nuisance == Nuisance::Room { room } else { Channel::draw(Surroundings::LineOfSight, random) };
        let mut sent =
            Transmission::plain(&air.cell, handset, &channel, random.below(64), random.between(280.0, 320.0));
        sent.prefix.extensions = random.below(2) as u8;
        match nuisance {
            Nuisance::Power => sent.power = [0.005, 0.05][side],
            Nuisance::CarrierOffset => sent.cfo_hz = [-9e3, 12e3][side],
            Nuisance::ArrivalTime => {
                (sent.start, sent.prefix) =
                    ([250.1, 340.6][side], Prefix { last_of_mixed: false, extensions: side as u8 })
            }
            Nuisance::Preamble => sent.preamble = [2, 45][side],
            Nuisance::Room => {}
        }
        let mut samples = vec![Sample::ZERO; 3500];
        air.transmit(&sent, &mut samples, random);
        FrontEnd::typical(0.0, air.noise_power(0.01, 32.0)).receive(&mut samples, random);
        Recorded { burst: receive(&air.cell, air.tuning, &samples).remove(0), label: Some(label.into()), time_s: None }
    };
    (0..count).map(burst).collect()
}

/// Enrols two handsets, each with its own side of `nuisance`.
fn enrolled_with(handsets: [&Handset; 2], nuisance: Nuisance) -> Judge {
    let bursts = [tied(handsets[0], "A", nuisance, 0, 60, 1), tied(handsets[1], "B", nuisance, 1, 60, 1)];
    Judge::new(&reference_air().cell, train(&reference_air().cell, bursts.into_iter().flatten()).model).unwrap()
}

#[test]
fn two_units_of_a_make_are_still_told_when_they_swap_what_was_tied_to_them() {
    let fleet = fleet(1, 3);
    for nuisance in NUISANCES {
        let judge = enrolled_with([&fleet[0], &fleet[2]], nuisance);
        let swapped = [tied(&fleet[0], "A", nuisance, 1, 75, 2), tied(&fleet[2], "B", nuisance, 0, 75, 2)];
        let (right, unknown) = right_and_unknown(&judge, swapped.into_iter().flatten());
        assert!(right >= 0.97 && unknown <= 0.03, "{nuisance:?}: {right} right, {unknown} unknown");
    }
}

#[test]
fn identical_transmitters_score_at_chance_in_different_places_and_at_different_powers_offsets_and_times() {
    let twin = &fleet(1, 1)[0];
    // Twins that each keep to one preamble can be told apart: see the limits in docs/methods.md.
    for nuisance in NUISANCES.into_iter().filter(|nuisance| *nuisance != Nuisance::Preamble) {
        let judge = enrolled_with([twin, twin], nuisance);
        let unchanged = [tied(twin, "A", nuisance, 0, 150, 2), tied(twin, "B", nuisance, 1, 150, 2)];
        let (right, _) = right_and_unknown(&judge, unchanged.into_iter().flatten());
        // Three standard deviations.
        assert!((right - 0.5).abs() < 0.087, "{nuisance:?}: {right} right");
    }
}

#[test]
fn a_model_serves_other_rates_tunings_and_untrained_preambles() {
    let enrolment = Sitting { preambles: (0..8).collect(), ..Sitting::new(reference_air(), fleet(1, 6), 60, 1) };
    let judge = judge_of(&enrolment);
    for (rate_hz, offset_hz) in [(5.76e6, 0.0), (100e6 / 7.0, 3.1e6), (46.08e6, -16.95e6)] {
        let air = air_at(&enrolment.air.cell, rate_hz, offset_hz);
        let later = Sitting {
            preambles: (8..64).collect(),
            days: 8..11,
            moving: true,
            ..Sitting::new(air, fleet(1, 6), 30, 2)
        };
        let (right, unknown) = right_and_unknown(&judge, later.bursts());
        assert!(right >= 0.97 && unknown <= 0.03, "at {rate_hz}: {right} right, {unknown} unknown");
    }
}

#[test]
fn bad_reception_is_not_read_as_an_intruder() {
    let enrolment = Sitting::new(reference_air(), fleet(1, 6), 40, 1);
    let (judge, later) = (judge_of(&enrolment), Sitting { seed: 2, bursts_each: 15, ..enrolment });
    let clip_at = |level: f32| {
        move |samples: &mut Vec<Sample>| {
            samples.iter_mut().for_each(|z| *z = Sample::new(z.re.clamp(-level, level), z.im.clamp(-level, level)))
        }
    };
    let noise = |power: f32| {
        move |samples: &mut Vec<Sample>| Random::new(samples[0].re.to_bits().into(), 0).add_noise(samples, power)
    };
    type Fault<'a> = (&'a str, &'a dyn Fn(&mut Vec<Sample>), Option<Reason>);
    let faults: [Fault; 7] = [
        ("a large DC offset", &|samples| samples.iter_mut().for_each(|sample| *sample += Sample::new(0.3, -0.2)), None),
        ("hard clipping", &clip_at(0.06), Some(Reason::Clipped)),
        ("slight clipping", &clip_at(0.14), None),
        ("noise", &noise(0.003), None),
        ("much noise", &noise(0.03), Some(Reason::Weak)),
        ("a lost end", &|samples| samples.truncate(2900), Some(Reason::Cut)),
        ("a pulse over the turn-on", &|samples| Random::new(1, 0).add_noise(&mut samples[200..420], 0.05), None),
    ];
    for (name, fault, reason) in faults {
        let judged = |index| {
            let mut samples = later.segment(index).samples;
            fault(&mut samples);
            judge.judgement(&receive(&later.air.cell, later.air.tuning, &samples)[0]).unwrap()
        };
        let judgements: Vec<_> = (0..later.burst_count()).map(judged).collect();
        let unknown = judgements.iter().filter(|judgement| judgement.verdict == Verdict::Unknown).count();
        assert!(
            unknown <= 2 && judgements.iter().all(|judgement| judgement.novelty.is_some_and(f32::is_finite)),
            "{name}: {unknown} unknown"
        );
        assert!(reason.is_none() || judgements.iter().all(|judgement| judgement.reason == reason), "{name}");
    }
}

/// A preamble can leave part of an edge almost unseen, and the template must not be trusted there.
#[test]
fn a_model_of_one_preamble_serves_all_the_others() {
    let later = Sitting::new(reference_air(), fleet(1, 6), 40, 9);
    for preamble in [20, 21] {
        let judge = judge_of(&Sitting { preambles: vec![preamble], bursts_each: 60, seed: 1, ..later.clone() });
        let (right, unknown) = right_and_unknown(&judge, later.bursts());
        assert!(right >= 0.98 && unknown <= 0.025, "{preamble}: {right} right, {unknown} unknown");
    }
}
