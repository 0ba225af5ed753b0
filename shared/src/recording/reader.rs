//! Reads a recording's samples in order, a piece at a time.

use std::io::{self, ErrorKind, Read};

use anyhow::{Context, Result};

use super::{Layout, Segment};
use crate::dsp::Sample;

/// Small enough to stay in the processor's cache.
const PIECE_BYTES: usize = 128 << 10;

pub struct Recording<R> {
    pub layout: Layout,
    /// The length of the data, where it is known.
    pub data_bytes: Option<u64>,
    source: io::Take<R>,
    segment: usize,
    in_header: bool,
    next_sample: u64,
    bytes: Vec<u8>,
    /// The start of a sample that the last read left unfinished.
    carried: usize,
    samples: Vec<Sample>,
    ended: bool,
}

/// Samples with no break among them.
pub struct Piece<'a> {
    pub segment: &'a Segment,
    pub starts_segment: bool,
    pub samples: &'a [Sample],
}

impl<R: Read> Recording<R> {
    pub fn new(source: R, layout: Layout, data_bytes: Option<u64>) -> Self {
        let data_bytes = data_bytes.map(|bytes| bytes.saturating_sub(layout.trailing_bytes));
        Self {
            source: source.take(data_bytes.unwrap_or(u64::MAX)),
            bytes: vec![0; PIECE_BYTES],
            layout,
            data_bytes,
            segment: 0,
            in_header: true,
            next_sample: 0,
            carried: 0,
            samples: Vec::new(),
            ended: false,
        }
    }

    /// With its source wrapped, before anything is read.
    pub fn map_source<S: Read>(self, wrap: impl FnOnce(R) -> S) -> Recording<S> {
        let with_trailer = self.data_bytes.map(|bytes| bytes + self.layout.trailing_bytes);
        Recording::new(wrap(self.source.into_inner()), self.layout, with_trailer)
    }

    /// The share of the data read so far, where its length is known.
    pub fn progress(&self) -> Option<f64> {
        self.data_bytes.map(|bytes| 1.0 - self.source.limit() as f64 / bytes.max(1) as f64)
    }

    pub fn samples_read(&self) -> u64 {
        self.next_sample
    }

    pub fn next_piece(&mut self) -> Result<Option<Piece<'_>>> {
        let frame_bytes = self.layout.frame_bytes();
        while !self.ended {
            let segments = &self.layout.segments;
            if std::mem::take(&mut self.in_header) {
                io::copy(&mut self.source.by_ref().take(segments[self.segment].header_bytes), &mut io::sink())?;
            }
            let samples_left =
                segments.get(self.segment + 1).map_or(u64::MAX, |next| next.first_sample - self.next_sample);
            if samples_left == 0 {
                (self.segment, self.in_header) = (self.segment + 1, true);
                continue;
            }
            let wanted = samples_left.min((PIECE_BYTES / frame_bytes) as u64) as usize * frame_bytes;
            let count = match self.source.read(&mut self.bytes[self.carried..wanted]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                result => result.context("cannot read the samples")?,
            };
            self.ended = count == 0;
            let filled = self.carried + count;
            self.carried = filled % frame_bytes;
            let whole = filled - self.carried;
            if whole == 0 {
                continue;
            }
            self.decode(whole)?;
            self.bytes.copy_within(whole..filled, 0);
            let segment = &self.layout.segments[self.segment];
            let starts_segment = self.next_sample == segment.first_sample;
            self.next_sample += self.samples.len() as u64;
            return Ok(Some(Piece { segment, starts_segment, samples: &self.samples }));
        }
        Ok(None)
    }

    fn decode(&mut self, length: usize) -> Result<()> {
        let Layout { datatype, channels, channel, swap_iq, .. } = self.layout;
        let size = datatype.sample_bytes();
        if channels > 1 {
            for frame in 0..length / size / channels {
                let from = (frame * channels + channel) * size;
                self.bytes.copy_within(from..from + size, frame * size);
            }
        }
        datatype.decode(&self.bytes[..length / channels], self.next_sample, &mut self.samples)?;
        if swap_iq {
            self.samples.iter_mut().for_each(|sample| *sample = Sample::new(sample.im, sample.re));
        }
        Ok(())
    }

    /// Once all is read: why the file seems cut short, if it does.
    pub fn shortfall(&self) -> Option<String> {
        let read = self.next_sample;
        let captured = self.layout.segments.last().map_or(0, |segment| segment.first_sample);
        let promised = captured.max(self.layout.labels.furthest_sample());
        if read == 0 {
            Some("the recording holds no samples".into())
        } else if promised > read || captured == read {
            Some(format!(
                "the recording is cut short: it holds {read} samples, but its metadata goes on to sample {promised}"
            ))
        } else if self.carried > 0 || self.data_bytes.is_some() && self.source.limit() > 0 {
            Some(format!("the recording is cut short after {read} whole samples"))
        } else {
            None
        }
    }
}
