//! A scan of the source's samples, on a thread of its own so that the cell is still watched.

use std::{
    sync::{
        Arc,
        mpsc::{SyncSender, sync_channel},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use parking_lot::Mutex;
use prachprint_shared::{
    cell::Cell,
    dsp::Sample,
    receiver::Tuning,
    scan::{Findings, Scanner},
};

const REPORT_EVERY: Duration = Duration::from_secs(1);
const BACKLOG: usize = 128;

pub struct Scan {
    /// What the gNB's file fixes.
    pub known: Option<Cell>,
    pub findings: Mutex<Findings>,
}

pub struct ScanFeed {
    /// Each block says whether it follows on from the last.
    blocks: SyncSender<(Vec<Sample>, bool)>,
    is_unbroken: bool,
    is_live: bool,
}

impl ScanFeed {
    pub fn start(scan: &Arc<Scan>, tuning: Tuning, is_live: bool) -> Result<Self> {
        let (scan, mut scanner) = (scan.clone(), Scanner::new(tuning, scan.known.as_ref())?);
        let (blocks, waiting) = sync_channel::<(Vec<Sample>, bool)>(BACKLOG);
        thread::spawn(move || {
            let mut reported = Instant::now();
            let report = |findings| *scan.findings.lock() = findings;
            for (samples, follows_on) in waiting {
                if !follows_on {
                    scanner.break_run();
                }
                scanner.push(&samples);
                if reported.elapsed() > REPORT_EVERY {
                    report(scanner.findings());
                    reported = Instant::now();
                }
            }
            scanner.break_run();
            report(scanner.findings());
        });
        Ok(Self { blocks, is_unbroken: true, is_live })
    }

    /// A live input does not wait for the scan, which then hears less.
    pub fn push(&mut self, samples: &[Sample]) {
        let block = (samples.to_vec(), self.is_unbroken);
        self.is_unbroken =
            if self.is_live { self.blocks.try_send(block).is_ok() } else { self.blocks.send(block).is_ok() };
    }

    pub fn break_run(&mut self) {
        self.is_unbroken = false;
    }
}
