//! What the tests share.

use std::{fs::File, path::PathBuf};

use prachprint_shared::{
    burst::Burst,
    cell::Cell,
    dsp::Sample,
    eval::{Dataset, Plan, Workbench},
    model::{Method, Trained},
    receiver::{Receiver, Tuning},
    recording::{self, BurstReader, Files, Options, Recorded},
    sim::{Air, Sitting},
    verdict::{Judge, Verdict},
};

pub struct Disk;

impl Files for Disk {
    type File = File;

    fn open(&self, path: &str) -> std::io::Result<File> {
        File::open(path)
    }

    fn exists(&self, path: &str) -> bool {
        std::path::Path::new(path).is_file()
    }
}

pub fn read_bursts(path: PathBuf, cell: &Cell) -> Vec<Recorded> {
    let recording = recording::open(&Disk, path.to_str().unwrap(), &Options::default()).unwrap();
    let mut reader = BurstReader::new(recording, cell).unwrap();
    std::iter::from_fn(|| reader.advance().unwrap()).flatten().collect()
}

/// The rows of a CSV file without quoting, less its header.
pub fn csv_rows(path: PathBuf) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().skip(1).map(|line| line.split(',').map(str::to_owned).collect()).collect()
}

pub fn receive(cell: &Cell, tuning: Tuning, samples: &[Sample]) -> Vec<Burst> {
    let mut receiver = Receiver::new(cell, tuning).unwrap();
    let mut bursts = receiver.push(samples);
    bursts.extend(receiver.break_run(0));
    bursts
}

/// A radio at `rate_hz` that has the cell's lowest PRACH at `offset_hz`.
pub fn air_at(cell: &Cell, rate_hz: f64, offset_hz: f64) -> Air {
    Air::new(cell, Tuning { rate_hz, centre_hz: cell.settings().frequency_hz.map(|hz| hz - offset_hz) }).unwrap()
}

pub fn reference_air() -> Air {
    air_at(&Cell::reference(), 20e6, 0.0)
}

/// A default-method model of the labelled `bursts`.
pub fn train(cell: &Cell, bursts: impl Iterator<Item = Recorded>) -> Trained {
    let mut data = Dataset::new(cell, 1000);
    data.take("test", false, true, bursts, 0).unwrap();
    Workbench::new(&data, Method::Default.features())
        .train(Method::Default, &data.side(false), &data.true_labels(), &Plan::default(), &|_| {})
        .unwrap()
}

pub fn judge_of(sitting: &Sitting) -> Judge {
    Judge::new(&sitting.air.cell, train(&sitting.air.cell, sitting.bursts()).model).unwrap()
}

/// Of some bursts: the shares whose closest handset is their label, and that are called unknown.
pub fn right_and_unknown(judge: &Judge, bursts: impl Iterator<Item = Recorded>) -> (f64, f64) {
    let judged: Vec<_> = bursts.map(|recorded| (judge.judgement(&recorded.burst).unwrap(), recorded.label)).collect();
    let right = judged.iter().filter(|(judgement, label)| judgement.closest == *label).count();
    let unknown = judged.iter().filter(|(judgement, _)| judgement.verdict == Verdict::Unknown).count();
    (right as f64 / judged.len() as f64, unknown as f64 / judged.len() as f64)
}
