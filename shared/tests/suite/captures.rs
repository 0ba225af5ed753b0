//! The receiver on recordings made by others: real captures, and an independent simulator's cell.

use prachprint_shared::cell::Cell;

use crate::{
    support::{csv_rows, read_bursts},
    test_data,
};

#[test]
fn each_real_capture_gives_its_one_burst() {
    let folder = test_data!().join("captures");
    for (name, rate_hz, preamble, root, sample, cfo_hz) in [
        ("nr-c2", 23.04e6, 54, 28, 17800.0, -120.0),
        ("nr-format0", 23.04e6, 2, 699, -302.0, 333.0),
        ("lte-a", 30.72e6, 20, 140, -29.0, -40.0),
        ("lte-b", 15.36e6, 0, 129, -67.0, -2110.0),
    ] {
        let cell = Cell::parse(".toml", &std::fs::read_to_string(folder.join(format!("{name}.cell.toml"))).unwrap());
        let bursts = read_bursts(folder.join(name), &cell.unwrap());
        let found: Vec<_> = bursts.iter().map(|recorded| &recorded.burst.detection).collect();
        assert_eq!(
            found.iter().map(|found| (found.preamble, found.root)).collect::<Vec<_>>(),
            [(preamble, root)],
            "{found:?}"
        );
        assert!((found[0].sample - sample).abs() < 2e-6 * rate_hz, "{name}: {found:?}");
        assert!((found[0].cfo_hz - cfo_hz).abs() < 100.0 && !found[0].iq_swapped, "{name}: {found:?}");
        assert_eq!(found[0].cut, sample < 0.0, "{name}");
    }
}

#[test]
fn simulated_recordings_give_exactly_their_bursts() {
    let folder = test_data!().join("recordings");
    for name in ["busy-cell", "enrol", "nlos", "p20-test"] {
        let truth = csv_rows(folder.join(format!("{name}.truth.csv")));
        let bursts = read_bursts(folder.join(name), &Cell::reference());
        for (recorded, row) in bursts.iter().zip(&truth) {
            let found = &recorded.burst.detection;
            let context = format!("{name}: {found:?} should be {row:?}");
            assert_eq!(found.preamble.to_string(), row[1], "{context}");
            assert!((found.sample - row[0].parse::<f64>().unwrap()).abs() < 40.0, "{context}");
            assert!((found.cfo_hz - row[2].parse::<f32>().unwrap()).abs() < 300.0, "{context}");
            assert!(!(found.cut || found.clipped || found.iq_swapped) && found.sir_db.is_none(), "{context}");
            assert_eq!(recorded.label.as_ref(), (name != "busy-cell").then_some(&row[3]), "{context}");
        }
        assert_eq!(bursts.len(), truth.len(), "{name}");
    }
}
