//! What the tests share.

use std::{fs::File, path::PathBuf};

use prachprint_shared::{
    burst::Burst,
    cell::Cell,
    dsp::Sample,
    receiver::{Receiver, Tuning},
    recording::{self, BurstReader, Files, Options, Recorded},
    sim::Air,
};

/// The folder of outside data. Without it, the calling test says that it is skipped, and returns.
#[macro_export]
macro_rules! test_data {
    () => {
        match std::env::var_os("PRACHPRINT_TEST_DATA") {
            Some(folder) => std::path::PathBuf::from(folder),
            None => {
                use std::io::Write;
                let test = std::thread::current().name().unwrap_or_default().to_owned();
                return writeln!(std::io::stderr(), "skipped {test}: PRACHPRINT_TEST_DATA is not set").unwrap();
            }
        }
    };
}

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
