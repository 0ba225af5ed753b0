//! A recording or a pipe. A file is read again for another cell or a scan; a pipe goes on from where it is.

use std::{io::Read, sync::mpsc::SyncSender};

use anyhow::{Context, Result, bail, ensure};
use prachprint_shared::{cell::Cell, receiver::Tuning, recording::BurstReader, time};

use super::{control::Orders, ear::Ear, scan::ScanFeed};
use crate::{
    input::{AnyRecording, RecordingArgs, file_name},
    output::warn,
    serve::{state::State, store::runs::Origin, watcher::Message},
};

type Reader = BurstReader<Box<dyn Read + Send>>;

enum Progress {
    Unread(Box<AnyRecording>),
    /// For the run with this id, with the samples that the reader has had.
    Reading(u64, Box<Reader>, u64),
    Done(u64),
}

pub struct Playback {
    argument: String,
    args: RecordingArgs,
    origin: Origin,
    tunings: Vec<Tuning>,
    progress: Progress,
}

impl Playback {
    pub fn open(argument: &str, args: RecordingArgs) -> Result<Self> {
        let recording = args.open(argument).with_context(|| argument.to_owned())?;
        let origin = Origin {
            name: if argument == "-" { "standard input".into() } else { file_name(argument) },
            simulated: recording.layout.simulated,
            live: recording.data_bytes.is_none(),
            is_demonstration: false,
        };
        let tunings = recording.layout.segments.iter().map(|segment| segment.tuning).collect();
        Ok(Self { argument: argument.into(), args, origin, tunings, progress: Progress::Unread(Box::new(recording)) })
    }

    pub fn origin(&self) -> Origin {
        self.origin.clone()
    }

    pub fn check(&self, cell: &Cell) -> Result<()> {
        let fits = self.tunings.iter().try_for_each(|tuning| tuning.prach_offsets_hz(cell).map(drop));
        fits.with_context(|| self.argument.clone())
    }

    pub fn feed(&mut self, state: &State, orders: &Orders, arrivals: &SyncSender<Message>) -> Result<()> {
        let (run, is_live) = (state.run(), self.origin.live);
        if let Some(scan) = orders.scan.as_ref().filter(|_| !is_live) {
            self.scan_file(ScanFeed::start(scan, self.tunings[0], false)?, || state.control.still_stand(orders))?;
        }
        let begin = |recording| BurstReader::new(recording, &run.cell).map(|reader| (Box::new(reader), 0));
        let (mut reader, mut samples_read) = match std::mem::replace(&mut self.progress, Progress::Done(run.id)) {
            Progress::Reading(id, reader, samples_read) if id == run.id => (reader, samples_read),
            Progress::Unread(recording) => begin(*recording)?,
            Progress::Reading(_, reader, _) if is_live => begin(reader.recording)?,
            Progress::Done(id) if is_live || id == run.id => return Ok(()),
            _ => begin(self.args.open(&self.argument)?)?,
        };
        let unscanned = Orders::default();
        let mut ear = Ear::new(state, if is_live { orders } else { &unscanned }, self.tunings[0], arrivals)?;
        while state.control.still_stand(orders) {
            let hear = |samples: &[_]| {
                samples_read += samples.len() as u64;
                ear.hear(samples, samples_read, time::now_s());
            };
            let Some(found) = reader.advance_watching(hear)? else { return self.end(state, &reader, arrivals) };
            for recorded in found {
                let by_samples = (self.tunings.len() == 1).then(|| recorded.burst.detection.sample / ear.rate_hz);
                let air_time_s = by_samples.or(recorded.time_s);
                ear.pass_on(recorded, air_time_s)?;
            }
        }
        self.progress = Progress::Reading(run.id, reader, samples_read);
        Ok(())
    }

    fn end(&self, state: &State, reader: &Reader, arrivals: &SyncSender<Message>) -> Result<()> {
        reader.warnings().iter().for_each(warn);
        state.monitor.warn_of(reader.warnings());
        if self.origin.live {
            bail!("the input has ended, so the cell is no longer being watched");
        }
        ensure!(arrivals.send(Message::End).is_ok(), "bursts are no longer being judged");
        Ok(())
    }

    fn scan_file(&self, mut scan: ScanFeed, is_wanted: impl Fn() -> bool) -> Result<()> {
        let mut recording = self.args.open(&self.argument)?;
        while let Some(piece) =
            recording.next_piece()?.filter(|piece| is_wanted() && piece.segment.tuning == self.tunings[0])
        {
            if piece.starts_segment {
                scan.break_run();
            }
            scan.push(piece.samples);
        }
        Ok(())
    }
}
