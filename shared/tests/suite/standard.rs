//! The standard's tables and waveforms, against other implementations'.

use std::path::Path;

use prachprint_shared::{
    cell::{Cell, Prefix, Settings},
    dsp::Sample,
    receiver::Tuning,
    standard::{RestrictedSet, cyclic_shifts, ideal_burst, physical_root},
};
use serde_json::Value;

use crate::{
    support::{csv_rows, receive},
    test_data,
};

const CARRIER_HZ: f64 = 3.6e9;

struct Vector {
    name: String,
    facts: Value,
    cell: Cell,
    samples: Vec<Sample>,
}

impl Vector {
    fn number(&self, key: &str) -> f64 {
        self.facts[key].as_f64().unwrap()
    }
}

fn vectors(data: &Path) -> Vec<Vector> {
    let paths = std::fs::read_dir(data.join("standard/vectors")).unwrap().map(|entry| entry.unwrap().path());
    let load = |path: std::path::PathBuf| {
        let facts: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let number = |key: &str| facts[key].as_f64().unwrap();
        let settings = Settings {
            format: facts["format"].as_str().unwrap().into(),
            scs_khz: Some(number("scs_hz") / 1e3),
            root_index: number("root_index") as usize,
            zero_correlation_zone: number("zcz") as usize,
            restricted_set: serde_json::from_value(facts["restricted_set"].clone()).unwrap(),
            fdm: 1,
            frequency_hz: Some(CARRIER_HZ + number("centre_hz")),
            scan_hz: None,
        };
        let samples = bytemuck::pod_collect_to_vec(&std::fs::read(path.with_extension("cf32")).unwrap());
        Vector { name: path.display().to_string(), cell: settings.try_into().unwrap(), facts, samples }
    };
    let vectors: Vec<Vector> =
        paths.filter(|path| path.extension().is_some_and(|end| end == "json")).map(load).collect();
    assert_eq!(vectors.len(), 33);
    vectors
}

#[test]
fn the_33_waveforms_are_generated() {
    for vector in vectors(&test_data!()) {
        let (cell, rate_hz) = (&vector.cell, vector.number("sample_rate_hz"));
        let prefix = Prefix { last_of_mixed: false, extensions: vector.number("extra_cp_n") as u8 };
        assert!(cell.prefixes().contains(&prefix), "{}", vector.name);
        let ours = ideal_burst(
            cell.preambles()[vector.number("preamble_index") as usize],
            cell.scs_hz() / rate_hz,
            vector.number("centre_hz") / rate_hz,
            cell.prefix_s(prefix) * rate_hz,
            (cell.burst_s(prefix) * rate_hz - 1e-6).ceil() as usize,
        );
        assert_eq!(ours.len(), vector.samples.len(), "{}", vector.name);
        let worst = ours.iter().zip(&vector.samples).map(|(ours, theirs)| (ours - theirs).norm()).fold(0.0, f32::max);
        assert!(worst < 1e-4, "{}: off by {worst}", vector.name);
    }
}

#[test]
fn the_33_waveforms_are_detected_bare_and_padded() {
    for vector in vectors(&test_data!()) {
        let rate_hz = vector.number("sample_rate_hz");
        for padding in [0, 1777] {
            let silence = vec![Sample::ZERO; padding];
            let samples = [&silence[..], &vector.samples, &silence].concat();
            let bursts = receive(&vector.cell, Tuning { rate_hz, centre_hz: Some(CARRIER_HZ) }, &samples);
            let found: Vec<_> = bursts.iter().map(|burst| &burst.detection).collect();
            let context = format!("{} after {padding}: {found:?}", vector.name);
            assert_eq!(found.len(), 1, "{context}");
            assert_eq!(f64::from(found[0].preamble), vector.number("preamble_index"), "{context}");
            assert_eq!(f64::from(found[0].root), vector.number("u"), "{context}");
            assert!((found[0].sample - padding as f64).abs() < 0.6e-6 * rate_hz, "{context}");
            assert!(
                found[0].cfo_hz.abs() < 100.0 && !found[0].iq_swapped && found[0].cut == (padding == 0),
                "{context}"
            );
        }
    }
}

#[test]
fn restricted_sets_have_aerials_shifts() {
    let rows = csv_rows(test_data!().join("standard/vectors/restricted_shifts.csv"));
    assert_eq!(rows.len(), 1893);
    for row in rows {
        let set = if row[0] == "type_a" { RestrictedSet::TypeA } else { RestrictedSet::TypeB };
        let expected: Vec<usize> = row[3].split(' ').map(|shift| shift.parse().unwrap()).collect();
        assert_eq!(cyclic_shifts(839, row[2].parse().unwrap(), row[1].parse().unwrap(), set), expected, "{row:?}");
    }
}

#[test]
fn logical_roots_follow_the_tables() {
    let data = test_data!();
    for length in [139, 839] {
        for row in csv_rows(data.join(format!("standard/tables/roots_{length}.csv"))) {
            assert_eq!(physical_root(length, row[0].parse().unwrap()).to_string(), row[1]);
        }
    }
}

#[test]
fn the_reference_cell_has_four_shifts_on_16_roots() {
    let cell = Cell::reference();
    assert_eq!(cell.roots(), [138, 2, 137, 3, 136, 4, 135, 5, 134, 6, 133, 7, 132, 8, 131, 9]);
    assert_eq!(cell.preambles()[60..].iter().map(|preamble| preamble.shift).collect::<Vec<_>>(), [0, 34, 68, 102]);
}
