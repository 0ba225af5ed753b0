//! Where a recording's samples lie among its bytes, and what is known of them.

use anyhow::{Context, Result, ensure};

use super::{
    Datatype,
    labels::Labels,
    metadata::{Capture, Global, Metadata},
};
use crate::receiver::Tuning;

const MAX_CHANNELS: u64 = 1024;

/// What the user says of a recording. It overrides the metadata.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub rate_hz: Option<f64>,
    pub datatype: Option<Datatype>,
    pub centre_hz: Option<f64>,
    pub channel: usize,
    pub swap_iq: bool,
    /// One label for every burst.
    pub label: Option<String>,
}

/// A rate or a frequency as a user types it.
pub fn parse_hertz(text: &str) -> Result<f64> {
    text.parse()
        .ok()
        .filter(|value: &f64| value.is_finite() && *value > 0.0)
        .context("give a number over 0, such as 20e6")
}

/// An unbroken run of samples.
#[derive(Clone, Debug)]
pub struct Segment {
    /// Counted from the start of the data file.
    pub first_sample: u64,
    /// Bytes before it that are not samples.
    pub header_bytes: u64,
    pub tuning: Tuning,
    /// Seconds since 1970.
    pub time_s: Option<f64>,
}

pub struct Layout {
    pub datatype: Datatype,
    pub channels: usize,
    pub channel: usize,
    pub swap_iq: bool,
    /// In order; never empty, and the first starts at 0.
    pub segments: Vec<Segment>,
    pub trailing_bytes: u64,
    pub labels: Labels,
    pub simulated: bool,
}

impl Layout {
    pub fn raw(options: &Options) -> Result<Self> {
        ensure!(
            options.rate_hz.is_some() && options.datatype.is_some(),
            "raw samples need --rate and --datatype, as in --rate 20e6 --datatype ci16_le"
        );
        Self::new(&Global::default(), Metadata::default(), options)
    }

    pub(super) fn new(global: &Global, metadata: Metadata, options: &Options) -> Result<Self> {
        let datatype = match options.datatype {
            Some(datatype) => datatype,
            None => global
                .datatype
                .as_ref()
                .context("the metadata has no core:datatype: give it with --datatype")?
                .parse()?,
        };
        let rate_hz = options.rate_hz.or(global.sample_rate_hz).filter(|rate_hz| *rate_hz > 0.0);
        let rate_hz = rate_hz.context("the metadata has no sample rate (core:sample_rate): give it with --rate")?;
        let channels = global.channels.unwrap_or(1);
        ensure!(channels <= MAX_CHANNELS, "core:num_channels is {channels}, but the limit is {MAX_CHANNELS}");
        ensure!(
            (options.channel as u64) < channels,
            "--channel is {}, but the channels are 0 to {}",
            options.channel,
            channels - 1
        );

        let mut captures = metadata.captures.unwrap_or_default().0;
        captures.sort_by_key(|capture| capture.sample_start);
        // SigMF counts from `core:offset`, but some writers count from the file. Their first index gives them away.
        let offset = global.first_sample.unwrap_or(0);
        let first_index = captures.first().map_or(offset, |capture| capture.sample_start.unwrap_or(0));
        let base = if first_index < offset { 0 } else { offset };
        let mut centre_hz = None;
        let mut segment = |capture: &Capture| {
            // A capture that gives no frequency keeps the one before. Writers that know none put 0.
            centre_hz = capture.frequency_hz.filter(|hz| *hz != 0.0).or(centre_hz);
            Segment {
                first_sample: capture.sample_start.unwrap_or(0).saturating_sub(base),
                header_bytes: capture.header_bytes.unwrap_or(0),
                tuning: Tuning { rate_hz, centre_hz: options.centre_hz.or(centre_hz) },
                time_s: capture.time_s(),
            }
        };
        let mut segments: Vec<Segment> = captures.iter().map(&mut segment).collect();
        match segments.first() {
            None => segments.push(segment(&Capture::default())),
            Some(first) if first.first_sample > 0 => {
                segments.insert(0, Segment { first_sample: 0, header_bytes: 0, tuning: first.tuning, time_s: None });
            }
            Some(_) => {}
        }
        Ok(Self {
            datatype,
            channels: channels as usize,
            channel: options.channel,
            swap_iq: options.swap_iq,
            labels: Labels::new(options.label.clone(), &metadata.annotations.unwrap_or_default().0, base, &segments)?,
            segments,
            trailing_bytes: global.trailing_bytes.unwrap_or(0),
            simulated: global.is_simulated(),
        })
    }

    /// The bytes of one instant, all channels together.
    pub fn frame_bytes(&self) -> usize {
        self.channels * self.datatype.sample_bytes()
    }
}
