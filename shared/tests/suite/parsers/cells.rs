//! Cell files of each kind, and cells in JSON.

use prachprint_shared::{
    burst::Grid,
    cell::{Cell, MAX_FILE_BYTES, Settings},
    dsp::Sample,
    features::Extractor,
    random::Random,
    receiver::{Receiver, Tuning},
    scan::Scanner,
    standard::{Format, RestrictedSet},
};

use super::{calmly, refusal, survive};
use crate::cells::{OAI, SRSRAN, TOML};

const LIMIT: usize = MAX_FILE_BYTES as usize;

/// A cell that is accepted has its preambles, and is written as it is read.
fn is_sound(cell: anyhow::Result<Cell>) -> bool {
    let Ok(cell) = cell else { return false };
    assert!(cell.preambles().len() == 64 && Grid::of(&cell).len < 10_000, "{cell}");
    assert_eq!(Cell::parse("cell.toml", &cell.to_toml()).unwrap(), cell);
    assert_eq!(serde_json::from_str::<Cell>(&serde_json::to_string(&cell).unwrap()).unwrap(), cell);
    true
}

#[test]
fn damaged_cells() {
    for (name, text) in [(".toml", TOML), (".conf", OAI), (".yml", SRSRAN)] {
        survive(text.as_bytes(), 1500, |bytes| is_sound(Cell::parse(name, &String::from_utf8_lossy(bytes))));
    }
    let json = serde_json::to_vec(&Cell::reference()).unwrap();
    survive(&json, 1500, |bytes| is_sound(serde_json::from_slice(bytes).map_err(Into::into)));
}

#[test]
fn numbers_that_no_cell_has_are_refused_by_name() {
    for (name, text, from, to, cause) in [
        (".toml", TOML, "3602250000", "nan", "frequency_hz is NaN"),
        (".toml", TOML, "3602250000", "-inf", "frequency_hz is -inf"),
        (".toml", TOML, "= 30", "= nan", "scs_khz is NaN"),
        (".toml", TOML, "= 1\n", "= -1\n", "root_index"),
        (".toml", TOML, "= 13", "= 9223372036854775807", "0 to 15"),
        (".conf", OAI, "640008", "4294967295", "frequency_hz"),
        (".conf", OAI, "001", "-1", "prach_RootSequenceIndex is -1"),
        (".conf", OAI, "FDM = 0", "FDM = 64", "0 to 3"),
        (".yml", SRSRAN, "start: 8", "start: 100000", "prach_frequency_start is 100000"),
        (".yml", SRSRAN, "368500", ".nan", "dl_arfcn"),
    ] {
        let text = text.replace(from, to);
        let message = refusal(text.as_bytes(), || Cell::parse(name, &text));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn nesting_and_repetition_up_to_the_limit_are_refused_soon() {
    #[rustfmt::skip]
    let pieces = ["[", "{", "{a=", "{a: ", "[\"]\",", "a.", "- ", "? ", "&a ", "(", "/*", "\"", "a=", "---\n", "9"];
    for (name, opening) in [(".toml", "x = "), (".toml", ""), (".conf", ""), (".yml", ""), (".yml", "x: ")] {
        for piece in pieces {
            let text = opening.to_owned() + &piece.repeat((LIMIT - opening.len()) / piece.len());
            let message = refusal(text.as_bytes(), || Cell::parse(name, &text));
            assert!(message.len() < 2000, "{name} {piece}: a message of {} bytes", message.len());
        }
        let long = " ".repeat(LIMIT + 1);
        assert!(refusal(b"spaces", || Cell::parse(name, &long)).contains("limit of 1 MiB"));
    }
    let tags: String = (0..1001).map(|number| format!("%TAG !a{number}! b\n")).collect();
    for text in [format!("{tags}---\n{SRSRAN}"), format!("{SRSRAN}x: {}{}", "[".repeat(1001), "]".repeat(1001))] {
        assert!(refusal(text.as_bytes(), || Cell::parse(".yml", &text)).contains("limit is 1000"));
    }
    let deep = "[".repeat(LIMIT);
    assert!(calmly(deep.as_bytes(), || serde_json::from_str::<Cell>(&format!("{{\"format\":{deep}"))).is_err());
}

#[test]
fn yaml_aliases_are_not_multiplied_out() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let bomb = format!("a0: &a0 [x]\n{}", (1..40).map(level).collect::<String>());
    let unused = format!("{bomb}{SRSRAN}  other: *a39\n");
    assert_eq!(
        calmly(unused.as_bytes(), || Cell::parse(".yml", &unused)).unwrap(),
        Cell::parse(".yml", SRSRAN).unwrap()
    );
    let used = bomb + &SRSRAN.replace("368500", "*a39");
    assert!(refusal(used.as_bytes(), || Cell::parse(".yml", &used)).contains("dl_arfcn"));
}

#[test]
fn any_cell_is_received_or_refused_at_any_rate() {
    let random = &mut Random::new(3, 0);
    let samples: Vec<Sample> = (0..3000).map(|_| random.complex_normal()).collect();
    let (mut cells, mut receivers) = (0, 0);
    while cells < 60 {
        let format = Format::ALL[random.below(Format::ALL.len())];
        let sets = [RestrictedSet::Unrestricted, RestrictedSet::TypeA, RestrictedSet::TypeB];
        let settings = Settings {
            format: format.name.into(),
            scs_khz: (!format.is_long()).then(|| f64::from(15 << random.below(4))),
            root_index: random.below(format.sequence_length()),
            zero_correlation_zone: random.below(17),
            restricted_set: sets[if format.is_long() { random.below(3) } else { 0 }],
            fdm: 1 << random.below(4),
            frequency_hz: [None, Some(1e6), Some(3.6e9), Some(1e11)][random.below(4)],
            scan_hz: None,
        };
        let shown = format!("{settings:?}");
        let Ok(cell) = calmly(shown.as_bytes(), || Cell::try_from(settings)) else { continue };
        cells += 1;
        calmly(shown.as_bytes(), || Extractor::new(&cell));
        let least_hz = (cell.settings().fdm - 1) as f64 * cell.fdm_spacing_hz() + cell.bandwidth_hz();
        let odd_hz = [0.0, -1.0, 1e-300, f64::NAN, f64::INFINITY, 1e9, 999_999_937.0][random.below(7)];
        for rate_hz in [least_hz, least_hz * random.between(1.0, 7.0), odd_hz] {
            let centres_hz = [None, cell.settings().frequency_hz, Some(f64::NAN), Some(-1e308)];
            let tuning = Tuning { rate_hz, centre_hz: centres_hz[random.below(7) % 4] };
            calmly(format!("{shown} {tuning:?}").as_bytes(), || {
                if let Ok(mut receiver) = Receiver::new(&cell, tuning) {
                    assert!(receiver.push(&samples).is_empty() && receiver.break_run(0).is_empty());
                    receivers += 1;
                }
                if let Ok(mut scanner) = Scanner::new(tuning, Some(&cell)) {
                    scanner.push(&samples);
                    scanner.break_run();
                    assert_eq!(scanner.findings().cell, None);
                }
            });
        }
    }
    assert!(receivers > 40, "{receivers}");
}
