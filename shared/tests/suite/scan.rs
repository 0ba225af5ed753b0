//! The scanner must find a cell from its bursts, and say what they leave open.

use prachprint_shared::{
    cell::{Cell, Settings},
    dsp::{Sample, phasor},
    random::Random,
    receiver::Tuning,
    recording::{self, Options},
    scan::{Findings, Scanner},
    sim::{Air, LiveCell, Sitting, Traffic, fleet},
};

use crate::{
    support::{Disk, air_at, csv_rows, read_bursts, receive, reference_air},
    test_data,
};

fn cell_with(format: &str, scs_khz: Option<f64>, root_index: usize, zero_correlation_zone: usize) -> Cell {
    let settings =
        Settings { format: format.into(), scs_khz, root_index, zero_correlation_zone, ..Settings::reference() };
    settings.try_into().unwrap()
}

fn reference_with(change: impl Fn(&mut Settings)) -> Cell {
    let mut settings = Settings::reference();
    change(&mut settings);
    settings.try_into().unwrap()
}

/// Each of `runs` is a capture segment.
fn scan(tuning: Tuning, known: Option<&Cell>, runs: &[Vec<Sample>]) -> Findings {
    let mut scanner = Scanner::new(tuning, known).unwrap();
    for run in runs {
        scanner.push(run);
        scanner.break_run();
    }
    scanner.findings()
}

fn runs(sitting: &Sitting) -> Vec<Vec<Sample>> {
    (0..sitting.burst_count()).map(|index| sitting.segment(index).samples).collect()
}

/// Also counts the instants that have a burst: of those side by side, a scan may examine only one.
fn busy_cell(air: Air, offset_hz: f64, turns: usize) -> (Vec<Sample>, usize) {
    let mut live = LiveCell::new(air, offset_hz, 15.0, 3);
    fleet(1, 4).into_iter().for_each(|handset| live.add(handset, 200.0));
    let turns: Vec<_> = (0..turns).map(|_| live.next_turn()).collect();
    let instants = turns.iter().map(|(_, sent)| sent.chunk_by(|a, b| b.sample - a.sample < 100.0).count()).sum();
    (turns.into_iter().flat_map(|(samples, _)| samples).collect(), instants)
}

fn says(notes: &[String], words: &str) -> bool {
    notes.iter().any(|note| note.contains(words))
}

/// The cell that was found, at the frequency that it should have, which it must be near.
fn cell_near(findings: &Findings, frequency_hz: f64, tolerance_hz: f64) -> Settings {
    let settings = findings.cell.as_ref().expect("a PRACH is found").settings().clone();
    assert!((settings.frequency_hz.unwrap() - frequency_hz).abs() < tolerance_hz, "{findings:?}");
    Settings { frequency_hz: Settings::reference().frequency_hz, ..settings }
}

#[test]
fn every_format_and_spacing_is_found_off_centre_and_off_frequency() {
    for (format, scs_khz, root_index, zone, rate_hz, offset_hz) in [
        ("0", None, 22, 5, 3.84e6, 0.9e6),
        ("1", None, 700, 3, 1.92e6, -0.2e6),
        ("2", None, 401, 1, 2.5e6, 0.51e6),
        ("3", None, 837, 2, 7.68e6, -1.3e6),
        ("A1", Some(15.0), 40, 9, 100e6 / 7.0, 5.2e6),
        ("A2", Some(30.0), 136, 13, 20e6, -7e6),
        ("A3", Some(60.0), 77, 12, 23.04e6, 3.3e6),
        ("A3/B3", Some(15.0), 9, 11, 5e6, 0.0),
        ("B4", Some(120.0), 12, 13, 30.72e6, -4e6),
        ("C0", Some(30.0), 101, 11, 15.36e6, 2.1e6),
        ("C2", Some(15.0), 58, 12, 7_654_321.0, -1.7e6),
    ] {
        let cell = cell_with(format, scs_khz, root_index, zone);
        let mut sitting = Sitting::new(air_at(&cell, rate_hz, offset_hz), fleet(1, 4), 16, 1);
        (sitting.snr_db, sitting.offset_hz, sitting.moving) = (15.0, -8700.0, true);
        // With the first and last preambles among them, only one root index fits.
        let of_preamble = |preamble: usize| Sitting { preambles: vec![preamble], ..sitting.clone() }.segment(preamble);
        let runs =
            Vec::from_iter((0..64).step_by(3).chain([1, 2, 61, 62]).map(|preamble| of_preamble(preamble).samples));
        let findings = scan(sitting.air.tuning, None, &runs);
        let tolerance_hz = 150.0 + cell.scs_hz() / 200.0;
        assert_eq!(&cell_near(&findings, 3_602_250_000.0 - 8700.0, tolerance_hz), cell.settings(), "{findings:?}");
        assert!(findings.roots.iter().all(|&root| cell.roots().contains(&root.into())), "{findings:?}");
        let found = Cell::parse("cell.toml", &findings.cell.unwrap().to_toml()).unwrap();
        let heard = receive(&found, sitting.air.tuning, &runs[7]);
        assert_eq!(Vec::from_iter(heard.iter().map(|burst| burst.detection.preamble)), [21], "{cell}");
    }
}

#[test]
fn a_busy_cell_is_found_whatever_the_pieces_and_despite_a_tone() {
    let cell = reference_with(|settings| settings.fdm = 2);
    let air = air_at(&cell, 15.36e6, -4e6);
    let (mut samples, instants) = busy_cell(air.clone(), 13e3, 16);
    samples.iter_mut().zip(0..).for_each(|(sample, n)| *sample += phasor(-1.5 * f64::from(n)) * 0.01);
    let whole = scan(air.tuning, None, std::slice::from_ref(&samples));
    assert_eq!(&cell_near(&whole, 3_602_263_000.0, 300.0), cell.settings());
    assert!((instants..=2 * instants).contains(&whole.bursts), "{} in {instants}", whole.bursts);

    let (mut scanner, mut rest, random) =
        (Scanner::new(air.tuning, None).unwrap(), &samples[..], &mut Random::new(1, 0));
    while !rest.is_empty() {
        let most = [3, 700, 90_000][random.below(3)];
        scanner.push(rest.split_off(..random.below(most).min(rest.len())).unwrap());
    }
    scanner.break_run();
    assert_eq!((scanner.findings(), scanner.findings()), (whole.clone(), whole));
}

#[test]
fn noise_silence_and_ofdm_are_no_prach() {
    let (tuning, random) = (Tuning { rate_hz: 15.36e6, centre_hz: Some(3.6e9) }, &mut Random::new(2, 0));
    let mut runs = vec![Vec::new(), vec![Sample::ZERO; 50_000], vec![Sample::ONE; 50_000]];
    runs.extend(
        [f32::NAN, f32::MAX, 1e-30].map(|scale| (0..30_000).map(|_| random.complex_normal() * scale).collect()),
    );
    for (spacing_hz, width_hz) in [(15e3, 0.0), (15e3, 1.08e6), (30e3, 4.3e6), (30e3, 14e6), (120e3, 14e6)] {
        let mut samples = vec![Sample::ZERO; 150_000];
        Traffic::new(tuning.rate_hz, spacing_hz).add(&mut samples, -width_hz / 2.0..width_hz / 2.0, 1e-9, random);
        random.add_noise(&mut samples, 1e-6);
        runs.push(samples);
    }
    assert_eq!(scan(tuning, None, &runs), Findings::default());
    for (rate_hz, cause) in [(1e6, "cannot hold any PRACH"), (2e9, "limit is 1 GS/s"), (f64::NAN, "NaN")] {
        let error = Scanner::new(Tuning { rate_hz, centre_hz: None }, None).err().unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn one_preamble_leaves_the_numbering_open_however_often_it_comes() {
    let mut sitting = Sitting::new(reference_air(), fleet(1, 2), 40, 1);
    sitting.preambles = vec![21];
    let findings = scan(sitting.air.tuning, None, &runs(&sitting));
    assert_eq!((findings.bursts, &findings.roots[..], findings.iq_swapped), (80, &[4][..], false));
    for words in ["A2/B2", "zero_correlation_zone may be", "swapped I and Q"] {
        assert!(says(&findings.ambiguous, words), "{words}: {findings:?}");
    }
}

#[test]
fn swapped_i_and_q_are_told_and_undone() {
    let sitting = Sitting::new(air_at(&Cell::reference(), 20e6, 3e6), fleet(1, 4), 15, 1);
    let mut runs = runs(&sitting);
    assert!(!says(&scan(sitting.air.tuning, None, &runs).ambiguous, "swap"));
    runs.iter_mut().flatten().for_each(|sample| *sample = Sample::new(sample.im, sample.re));
    let findings = scan(sitting.air.tuning, None, &runs);
    assert!(findings.iq_swapped && says(&findings.ambiguous, "--swap-iq"), "{findings:?}");
    assert_eq!(cell_near(&findings, 3_602_251_200.0, 200.0), Settings::reference());
}

#[test]
fn the_radios_mirror_image_is_no_second_occasion() {
    let cell = Cell::reference();
    let sitting = Sitting::new(air_at(&cell, 20e6, -cell.fdm_spacing_hz()), fleet(1, 4), 15, 1);
    let mut runs = runs(&Sitting { snr_db: 60.0, ..sitting.clone() });
    runs.iter_mut().flatten().for_each(|sample| *sample += sample.conj() * 0.03);
    assert_eq!(cell_near(&scan(sitting.air.tuning, None, &runs), 3_602_251_200.0, 200.0), Settings::reference());
}

#[test]
fn a_given_cell_is_kept_and_checked() {
    let sitting = Sitting::new(air_at(&Cell::reference(), 20e6, -5e6), fleet(1, 4), 10, 1);
    let (tuning, runs) = (sitting.air.tuning, runs(&sitting));
    let right = scan(tuning, Some(&Cell::reference()), &runs);
    assert_eq!((right.cell, right.ambiguous, right.contradictions), (Some(Cell::reference()), vec![], vec![]));

    let placed = scan(tuning, Some(&reference_with(|settings| settings.frequency_hz = None)), &runs[..1]);
    assert_eq!(cell_near(&placed, 3_602_251_200.0, 400.0), Settings::reference());
    assert!(placed.contradictions.is_empty() && !says(&placed.ambiguous, "root_index"), "{placed:?}");

    let like_reference = "look like format A2 at 30 kHz, root index 1, zone 13";
    for (wrong, words) in [
        (cell_with("0", None, 1, 13), like_reference),
        (cell_with("B4", Some(30.0), 1, 13), like_reference),
        (cell_with("A2", Some(30.0), 9, 13), like_reference),
        (cell_with("A2", Some(30.0), 1, 14), like_reference),
        (reference_with(|settings| settings.frequency_hz = Some(3.605e9)), "the bursts are at 3602.251 MHz"),
    ] {
        let findings = scan(tuning, Some(&wrong), &runs);
        assert!(says(&findings.contradictions, words) && findings.cell == Some(wrong), "{findings:?}");
    }
}

#[test]
fn a_recording_with_no_centre_gets_a_stand_in_only_if_it_needs_one() {
    for (offset_hz, frequency_mhz, words) in [(0.0, None, "in its middle"), (-3e6, Some(997.0), "--center 1e9")] {
        let sitting = Sitting::new(air_at(&Cell::reference(), 20e6, offset_hz), fleet(1, 1), 3, 1);
        let findings = scan(Tuning { rate_hz: 20e6, centre_hz: None }, None, &runs(&sitting));
        assert!(says(&findings.ambiguous, words), "{findings:?}");
        assert_eq!(findings.cell.unwrap().settings().frequency_hz.map(|hz| (hz / 1e6).round()), frequency_mhz);
    }
}

fn scan_file(path: &std::path::Path) -> Findings {
    let mut recording = recording::open(&Disk, path.to_str().unwrap(), &Options::default()).unwrap();
    let mut scanner = Scanner::new(recording.layout.segments[0].tuning, None).unwrap();
    while let Some(piece) = recording.next_piece().unwrap() {
        scanner.push(piece.samples);
    }
    scanner.break_run();
    scanner.findings()
}

#[test]
fn each_real_capture_gives_a_cell_that_finds_its_burst() {
    let folder = test_data!().join("captures");
    for (name, rate_hz, format, scs_hz, root, sample, offset_hz) in [
        ("nr-c2", 23.04e6, "C2", 30e3, 28, 17800.0, -7.05e6 - 120.0),
        ("nr-format0", 23.04e6, "0", 1250.0, 699, -302.0, -7.575e6 + 333.0),
        ("lte-a", 30.72e6, "0", 1250.0, 140, -29.0, -40.0),
        ("lte-b", 15.36e6, "0", 1250.0, 129, -67.0, -2110.0),
    ] {
        let findings = scan_file(&folder.join(name));
        let cell = findings.cell.as_ref().unwrap();
        assert_eq!((cell.format().name, cell.scs_hz(), &findings.roots[..]), (format, scs_hz, &[root][..]), "{name}");
        assert!((findings.offset_hz.unwrap() - offset_hz).abs() < 100.0, "{name}: {findings:?}");
        assert!(findings.bursts == 1 && says(&findings.ambiguous, "root_index may be"), "{name}: {findings:?}");
        let [heard] = &read_bursts(folder.join(name), cell)[..] else { panic!("{name} has one burst") };
        let detection = &heard.burst.detection;
        assert!(detection.root == root && (detection.sample - sample).abs() < 2e-6 * rate_hz, "{name}: {detection:?}");
    }
}

#[test]
fn another_simulators_busy_cell_is_found_exactly() {
    let folder = test_data!().join("recordings");
    let findings = scan_file(&folder.join("busy-cell"));
    assert_eq!(cell_near(&findings, 3_602_250_000.0 - 13_700.0, 200.0), Settings::reference());
    let heard = read_bursts(folder.join("busy-cell"), &findings.cell.unwrap());
    let sent = csv_rows(folder.join("busy-cell.truth.csv")).into_iter().map(|row| row[1].parse::<u8>().unwrap());
    assert!(heard.iter().map(|recorded| recorded.burst.detection.preamble).eq(sent));
}
