//! Runs the receiver over a recording, and gives each burst its time and label.

use std::io::Read;

use anyhow::Result;

use super::{Layout, Recording};
use crate::{burst::Burst, cell::Cell, dsp::Sample, receiver::Receiver};

/// A burst with what its recording says of it.
#[derive(Clone, Debug)]
pub struct Recorded {
    pub burst: Burst,
    pub label: Option<String>,
    /// Seconds since 1970.
    pub time_s: Option<f64>,
}

pub struct BurstReader<R> {
    pub recording: Recording<R>,
    cell: Cell,
    receiver: Receiver,
    finished: bool,
    /// For each labelled annotation, whether a burst was found in it.
    annotation_heard: Vec<bool>,
    bursts: u64,
    swapped_bursts: u64,
}

impl<R: Read> BurstReader<R> {
    /// Fails at once if any part of the recording cannot hold the cell's PRACH.
    pub fn new(recording: Recording<R>, cell: &Cell) -> Result<Self> {
        let segments = &recording.layout.segments;
        segments.iter().try_for_each(|segment| segment.tuning.prach_offsets_hz(cell).map(drop))?;
        Ok(Self {
            receiver: Receiver::new(cell, segments[0].tuning)?,
            cell: cell.clone(),
            annotation_heard: vec![false; recording.layout.labels.annotations()],
            recording,
            finished: false,
            bursts: 0,
            swapped_bursts: 0,
        })
    }

    /// The bursts that the next piece of the recording completes, often none. `None` at the end.
    pub fn advance(&mut self) -> Result<Option<Vec<Recorded>>> {
        self.advance_watching(|_| {})
    }

    /// As [`Self::advance`], and shows `watch` the piece's samples.
    pub fn advance_watching(&mut self, watch: impl FnOnce(&[Sample])) -> Result<Option<Vec<Recorded>>> {
        if self.finished {
            return Ok(None);
        }
        let mut bursts = Vec::new();
        match self.recording.next_piece()? {
            Some(piece) => {
                if piece.starts_segment {
                    bursts = self.receiver.break_run(piece.segment.first_sample);
                    if self.receiver.tuning() != piece.segment.tuning {
                        self.receiver = Receiver::new(&self.cell, piece.segment.tuning)?;
                        self.receiver.break_run(piece.segment.first_sample);
                    }
                }
                watch(piece.samples);
                bursts.extend(self.receiver.push(piece.samples));
            }
            None => (bursts, self.finished) = (self.receiver.break_run(0), true),
        }
        Ok(Some(bursts.into_iter().map(|burst| self.describe(burst)).collect()))
    }

    fn describe(&mut self, burst: Burst) -> Recorded {
        let Layout { segments, labels, .. } = &self.recording.layout;
        let rate_hz = segments[0].tuning.rate_hz;
        let start = burst.detection.sample;
        let middle = start + self.cell.burst_s(burst.clip.prefix) * rate_hz / 2.0;
        let segment = &segments[segments.partition_point(|segment| segment.first_sample as f64 <= middle).max(1) - 1];
        let frequency_hz = segment.tuning.centre_hz.unwrap_or(0.0) - f64::from(burst.clip.dc_hz);
        let label = labels.at(middle, Some(frequency_hz));
        if let Some((_, Some(annotation))) = label {
            self.annotation_heard[annotation] = true;
        }
        self.bursts += 1;
        self.swapped_bursts += u64::from(burst.detection.iq_swapped);
        Recorded {
            label: label.map(|(label, _)| label.to_owned()),
            time_s: segment.time_s.map(|time_s| time_s + (start - segment.first_sample as f64) / rate_hz),
            burst,
        }
    }

    /// Once all is read: the labelled annotations in which no burst was found.
    pub fn missed(&self) -> usize {
        self.annotation_heard.iter().filter(|heard| !**heard).count()
    }

    /// Once all is read: what the user should know.
    pub fn warnings(&self) -> Vec<String> {
        let swapped = (self.swapped_bursts > 0).then(|| {
            format!(
                "I and Q look swapped in {} of {} bursts, so the other preambles may be wrong: add or remove --swap-iq",
                self.swapped_bursts, self.bursts
            )
        });
        let silent = (self.bursts == 0 && self.recording.samples_read() > 0).then(|| {
            format!("no burst of this cell ({}) was found: check --cell, the centre frequency and --swap-iq", self.cell)
        });
        [self.recording.shortfall(), swapped, silent].into_iter().flatten().collect()
    }
}
