//! Seeded damage to each kind of input must give a value or an error, never a panic.

use prachprint_shared::{
    cell::Cell,
    model::Model,
    random::Random,
    sim::{Sitting, fleet},
    verdict::Judge,
    wire::{Frame, StreamedBurst},
};

use crate::{
    cells,
    support::{reference_air, train},
};

/// Damages the first `reach` bytes of `original` in many ways. Some must be refused, and some must not.
fn survive(original: &[u8], reach: usize, tries: usize, accepts: impl Fn(&[u8]) -> bool) {
    const INSERTS: [&[u8]; 8] = [b"9", b"-", b"\"", b"99999999999", b"0", b"e9", b"/*", b"\xe9\x9b\xbb"];
    assert!(accepts(original));
    let random = &mut Random::new(1, 0);
    let damaged = |_| {
        let (mut bytes, at) = (original.to_vec(), random.below(reach.min(original.len())));
        match random.below(4) {
            0 => bytes.truncate(at),
            1 => bytes[at] = b'0' + random.below(10) as u8,
            2 => bytes[at] = random.below(256) as u8,
            _ => drop(bytes.splice(at..at, INSERTS[random.below(INSERTS.len())].iter().copied())),
        }
        bytes
    };
    let accepted = (0..tries).map(damaged).filter(|bytes| accepts(bytes)).count();
    assert!(0 < accepted && accepted < tries, "{accepted} of {tries}");
}

#[test]
fn damaged_cell_files() {
    for (name, text) in [(".toml", cells::TOML), (".conf", cells::OAI), (".yml", cells::SRSRAN)] {
        survive(text.as_bytes(), usize::MAX, 1500, |bytes| Cell::parse(name, &String::from_utf8_lossy(bytes)).is_ok());
    }
}

#[test]
fn damaged_frames_and_models() {
    let (cell, sitting) = (Cell::reference(), Sitting::new(reference_air(), fleet(1, 2), 6, 1));
    let (burst, model) =
        (sitting.bursts().next().unwrap().burst, train(&cell, sitting.bursts()).model.to_bytes().unwrap());
    let judge = Judge::new(&cell, Model::from_bytes(&model).unwrap()).unwrap();
    let frame = Frame::Burst(StreamedBurst { id: 1, time_s: 0.0, label: None, burst: burst.clone() }).encode();
    survive(&frame, 600, 1000, |mut bytes| match Frame::decode(&mut bytes) {
        Ok(Frame::Burst(streamed)) => {
            streamed.burst.check(&cell).and_then(|()| judge.judgement(&streamed.burst)).is_ok()
        }
        _ => false,
    });
    survive(&model, 1500, 300, |bytes| {
        Model::from_bytes(bytes).and_then(|model| Judge::new(&cell, model)?.judgement(&burst)).is_ok()
    });
}
