//! The receiver on simulated air, including the detection cases of the field reports.

use prachprint_shared::{
    burst::Detection,
    cell::{Cell, Settings},
    dsp::{Sample, phasor},
    random::Random,
    receiver::{Receiver, Tuning},
    sim::{Air, Channel, FrontEnd, LiveCell, Sent, Surroundings, Traffic, Transmission, fleet},
    standard::Format,
};

use crate::support::{air_at, receive, reference_air};

/// What is found in `len` samples at 25 dB SNR, with a burst for each start, preamble and gain.
fn hear(air: &Air, len: usize, bursts: &[(f64, usize, f32)], alter: impl Fn(&mut [Sample])) -> Vec<Detection> {
    let random = &mut Random::new(7, bursts[0].0 as u64);
    let handsets = fleet(1, 4);
    let mut samples = vec![Sample::ZERO; len];
    for (&(start, preamble, gain_db), handset) in bursts.iter().zip(handsets.iter().cycle()) {
        let channel = Channel::draw(Surroundings::LineOfSight, random);
        let plain = Transmission::plain(&air.cell, handset, &channel, preamble, start);
        let power = plain.power * 10f32.powf(gain_db / 10.0);
        air.transmit(&Transmission { power, cfo_hz: 900.0, ..plain }, &mut samples, random);
    }
    FrontEnd::typical(0.0, air.noise_power(0.01, 25.0)).receive(&mut samples, random);
    alter(&mut samples);
    receive(&air.cell, air.tuning, &samples).into_iter().map(|burst| burst.detection).collect()
}

fn preambles(found: &[Detection]) -> Vec<usize> {
    found.iter().map(|found| found.preamble.into()).collect()
}

/// Runs the cell, and gives what was sent and what was found.
fn listen(mut live: LiveCell, turns: usize) -> (Vec<Sent>, Vec<Detection>) {
    let mut receiver = Receiver::new(&live.air.cell, live.air.tuning).unwrap();
    let (mut sent, mut found) = (Vec::new(), Vec::new());
    for _ in 0..turns {
        let (samples, truth) = live.next_turn();
        sent.extend(truth);
        found.extend(receiver.push(&samples));
    }
    found.extend(receiver.break_run(0));
    (sent, found.into_iter().map(|burst| burst.detection).collect())
}

fn count_right(sent: &[Sent], found: &[Detection], tolerance: f64) -> usize {
    let is = |sent: &Sent, found: &Detection| {
        (found.sample - sent.sample).abs() < tolerance
            && (usize::from(found.preamble), usize::from(found.fdm_index)) == (sent.preamble, sent.fdm_index)
    };
    sent.iter().filter(|sent| found.iter().any(|found| is(sent, found))).count()
}

#[test]
fn a_strong_burst_is_reported_once_wherever_blocks_are_cut() {
    let air = reference_air();
    for step in 0..150 {
        let (start, preamble) = (1000.0 + 97.3 * step as f64, step % 64);
        let found = hear(&air, 22_000, &[(start, preamble, 12.0)], |_| {});
        assert_eq!(preambles(&found), [preamble], "from {start}");
        assert!((found[0].sample - start).abs() < 12.0 && found[0].snr_db > 30.0, "{found:?} from {start}");
    }
}

#[test]
fn the_size_of_the_pieces_changes_nothing() {
    let mut live = LiveCell::new(reference_air(), 5e3, 20.0, 3);
    live.add(fleet(1, 1).remove(0), 400.0);
    let samples: Vec<Sample> = (0..4).flat_map(|_| live.next_turn().0).collect();
    let whole = receive(&live.air.cell, live.air.tuning, &samples);
    assert!(whole.len() >= 8);
    for size in [1, 1000, 65_537] {
        let mut receiver = Receiver::new(&live.air.cell, live.air.tuning).unwrap();
        let mut bursts: Vec<_> = samples.chunks(size).flat_map(|piece| receiver.push(piece)).collect();
        bursts.extend(receiver.break_run(0));
        assert!(bursts == whole, "in pieces of {size}");
    }
}

#[test]
fn a_burst_one_microsecond_early_keeps_its_preamble() {
    for preamble in 0..64 {
        let found = hear(&reference_air(), 4000, &[(-20.0, preamble, 0.0)], |_| {});
        assert_eq!(preambles(&found), [preamble]);
        assert!((found[0].sample + 20.0).abs() < 12.0 && found[0].cut, "{found:?}");
        assert!((found[0].snr_db - 25.0).abs() < 1.5, "{found:?}");
    }
}

#[test]
fn strong_ofdm_beside_or_over_the_band_is_no_burst() {
    let air = reference_air();
    let random = &mut Random::new(2, 0);
    for (band_hz, spacing_hz) in [(-9e6..9e6, 30e3), (2.16e6..9e6, 30e3), (-0.2e6..0.2e6, 30e3), (-9e6..9e6, 15e3)] {
        let mut samples = vec![Sample::ZERO; 2_000_000];
        Traffic::new(20e6, spacing_hz).add(&mut samples, band_hz.clone(), 2e-9, random);
        FrontEnd::typical(0.0, 1e-7).receive(&mut samples, random);
        assert_eq!(receive(&air.cell, air.tuning, &samples).len(), 0, "{band_hz:?}");
    }
}

#[test]
fn steady_tones_in_the_band_hide_no_burst() {
    // In dB against a burst, and in hertz from the middle: the second is on a subcarrier.
    for tones in [&[(-15.0, 733.1e3)][..], &[(0.0, -1.2e6)], &[(25.0, 41.7e3)], &[(10.0, -1.9e6), (5.0, 1.011e6)]] {
        let add_tones = |samples: &mut [Sample]| {
            for (gain_db, hertz) in tones {
                let (amplitude, step) = (0.1 * 10f32.powf(gain_db / 20.0), std::f64::consts::TAU * hertz / 20e6);
                (0..).zip(&mut *samples).for_each(|(n, sample)| *sample += phasor(step * f64::from(n)) * amplitude);
            }
        };
        let bursts: Vec<_> = (0..64).map(|preamble| (6e5 + 9973.0 * preamble as f64, preamble, 0.0)).collect();
        let found = hear(&reference_air(), 1_300_000, &bursts, add_tones);
        assert_eq!(preambles(&found), (0..64).collect::<Vec<_>>(), "{tones:?}");
    }
}

#[test]
fn swapped_i_and_q_are_told_and_remembered() {
    let swap =
        |samples: &mut [Sample]| samples.iter_mut().for_each(|sample| *sample = Sample::new(sample.im, sample.re));
    // Root 6 shows the swap by its edges. Root 2, after it, cannot.
    let found = hear(&reference_air(), 20_000, &[(2000.0, 37, 0.0), (9000.0, 5, 0.0)], swap);
    assert_eq!(preambles(&found), [37, 5]);
    assert!(found.iter().all(|found| found.iq_swapped && (found.cfo_hz - 900.0).abs() < 300.0), "{found:?}");
}

#[test]
fn adjoining_occasions_are_separate_bursts_even_25_db_apart() {
    let air = reference_air();
    for (index, gains_db) in
        [[0.0, 0.0, 0.0], [15.0, -10.0, 15.0], [-10.0, 15.0, 0.0]].into_iter().cycle().take(48).enumerate()
    {
        // The same root, the same preamble, and any other.
        let sent = [index, [index ^ 3, index, 63 - index][index / 3 % 3], index];
        let bursts: Vec<_> =
            (0..3).map(|n| (1500.0 + index as f64 + 2854.17 * n as f64, sent[n], gains_db[n])).collect();
        let found = hear(&air, 13_000, &bursts, |_| {});
        assert_eq!(preambles(&found), sent, "{found:?}");
        assert!(found.iter().all(|found| found.sir_db.is_none()), "{found:?}");
    }
}

#[test]
fn adjoining_bursts_on_one_root_leave_no_third_between_them() {
    let air = reference_air();
    for place in 250..300 {
        let (start, late) = (1000.0 + 1.37 * f64::from(place), f64::from(place % 10));
        let bursts = [(start, 60, 7.0), (start + 2857.17, 4, 7.0), (start + 5708.34 + late, 6, 7.0)];
        assert_eq!(preambles(&hear(&air, 12_000, &bursts, |_| {})), [60, 4, 6], "from {start}");
    }
}

#[test]
fn overlapping_bursts_are_both_reported_with_their_sir() {
    let air = reference_air();
    for preamble in 0..32 {
        let mut found = hear(&air, 8000, &[(2000.0, preamble, 0.0), (2000.0, preamble + 20, -6.0)], |_| {});
        found.sort_by_key(|found| found.preamble);
        assert_eq!(preambles(&found), [preamble, preamble + 20]);
        assert!(
            (found[0].sir_db.unwrap() - 6.0).abs() < 1.5 && (found[1].sir_db.unwrap() + 6.0).abs() < 1.5,
            "{found:?}"
        );

        let found = hear(&air, 9000, &[(2000.0, preamble, 0.0), (2000.0 + 0.75 * 2854.0, preamble, 0.0)], |_| {});
        assert_eq!(preambles(&found), [preamble, preamble], "{found:?}");
        assert!(found.iter().all(|found| (found.sir_db.unwrap() - 6.0).abs() < 1.5), "{found:?}");
    }
}

#[test]
fn at_minus_4_db_99_percent_have_the_right_preamble() {
    let mut live = LiveCell::new(air_at(&Cell::reference(), 7.68e6, 1e6), -13.7e3, -4.0, 5);
    (live.power_spread_db, live.retry_chance) = (0.0, 0.0);
    fleet(2, 6).into_iter().for_each(|handset| live.add(handset, 50.0));
    let (sent, found) = listen(live, 800);
    let tracked = &sent[20..];
    let right = count_right(tracked, &found, 2e-6 * 7.68e6);
    assert!(tracked.len() > 1000 && right * 100 >= tracked.len() * 99, "{right} of {}", tracked.len());
    assert!(found.len() <= sent.len());
}

#[test]
fn every_format_is_found_at_any_rate_offset_and_place() {
    let names = Format::ALL.map(|format| format.name);
    let random = &mut Random::new(9, 0);
    for (index, name) in names.iter().chain(&["A1/B1", "A2/B2", "A3/B3"]).enumerate() {
        let is_long = name.len() == 1;
        let settings = Settings {
            format: name.to_string(),
            scs_khz: (!is_long).then_some([15.0, 30.0, 60.0, 120.0][index % 4]),
            root_index: random.below(138),
            zero_correlation_zone: [0, 12, 14][index % 3],
            fdm: 1 + index % 2,
            ..Settings::reference()
        };
        let cell = Cell::try_from(settings).unwrap();
        let width_hz = cell.settings().fdm as f64 * cell.fdm_spacing_hz();
        let rate_hz = width_hz * random.between(1.6, 2.5);
        let air = air_at(&cell, rate_hz, cell.fdm_spacing_hz() / 2.0 - width_hz * random.between(0.3, 0.7));
        let offset_hz = random.between(-19.5e3, 19.5e3);
        let mut live = LiveCell::new(air, offset_hz, 20.0, 4);
        fleet(3, 3).into_iter().for_each(|handset| live.add(handset, 100.0));
        let (sent, found) = listen(live, 16);
        let wrong: Vec<_> =
            found.iter().filter(|&one| count_right(&sent, std::slice::from_ref(one), 2e-6 * rate_hz) == 0).collect();
        assert!(
            wrong.is_empty() && found.len() == sent.len(),
            "{cell}: {} of {}, and {wrong:?}",
            found.len(),
            sent.len()
        );
        assert!(
            sent.len() > 8 && found.iter().all(|found| (f64::from(found.cfo_hz) - offset_hz).abs() < 2500.0),
            "{cell}: {found:?}"
        );
    }
}

#[test]
fn positions_past_32_bits_keep_their_fraction() {
    let air = reference_air();
    let mut samples = vec![Sample::ZERO; 5000];
    let random = &mut Random::new(1, 0);
    let (handset, channel) = (fleet(1, 1).remove(0), Channel::draw(Surroundings::Cable, random));
    air.transmit(&Transmission::plain(&air.cell, &handset, &channel, 9, 1000.25), &mut samples, random);
    let mut receiver = Receiver::new(&air.cell, air.tuning).unwrap();
    receiver.break_run(1 << 40);
    let mut bursts = receiver.push(&samples);
    bursts.extend(receiver.break_run(0));
    assert!((bursts[0].detection.sample - (1u64 << 40) as f64 - 1000.25).abs() < 0.2, "{:?}", bursts[0].detection);
}

#[test]
fn a_band_that_misses_the_prach_is_refused_with_the_frequencies() {
    let error = Receiver::new(&Cell::reference(), Tuning { rate_hz: 20e6, centre_hz: Some(3619.2e6) }).err().unwrap();
    let message = error.to_string();
    assert!(
        ["3600.165 to 3604.335 MHz", "3609.200 to 3629.200 MHz", "tune to 3602.250 MHz"]
            .iter()
            .all(|part| message.contains(part)),
        "{message}"
    );
}
