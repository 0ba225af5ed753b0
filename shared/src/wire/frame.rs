//! The stream's binary frames: two lengths, a JSON header, and any samples.
//!
//! ```text
//! u32 header bytes | u32 sample bytes | header | samples as i16 I, Q      all little-endian
//! ```

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::{burst::Burst, cell::Cell};

pub const STREAM_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Frame {
    /// Always first.
    Hello(Hello),
    Burst(StreamedBurst),
    /// Bursts that this viewer will not get: it fell too far behind, or their samples were not kept.
    Skipped {
        count: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub version: u32,
    /// Differs for each start of the server, and each change of cell.
    pub run: String,
    pub cell: Cell,
    pub clip_rate_hz: f64,
    pub simulated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StreamedBurst {
    pub id: u64,
    /// Seconds since 1970: the recording's time if it has one, or else by the server's clock.
    pub time_s: f64,
    /// What the recording's annotation says. It plays no part in a verdict.
    pub label: Option<String>,
    #[serde(flatten)]
    pub burst: Burst,
}

impl Frame {
    pub fn encode(&self) -> Vec<u8> {
        let header = serde_json::to_vec(self).expect("frames have only string keys");
        let samples = if let Self::Burst(streamed) = self { streamed.burst.clip.sample_bytes() } else { Vec::new() };
        [&(header.len() as u32).to_le_bytes()[..], &(samples.len() as u32).to_le_bytes(), &header, &samples].concat()
    }

    /// Takes the first frame off `bytes`.
    pub fn decode(bytes: &mut &[u8]) -> Result<Self> {
        let mut take = |count: usize| bytes.split_off(..count).context("the frame is cut short");
        let mut length = || -> Result<usize> { Ok(u32::from_le_bytes(take(4)?.try_into()?) as usize) };
        let (header_bytes, sample_bytes) = (length()?, length()?);
        let mut frame: Self =
            serde_json::from_slice(take(header_bytes)?).context("the frame's header is not understood")?;
        let samples = take(sample_bytes)?;
        if let Self::Burst(streamed) = &mut frame {
            streamed.burst.clip.set_sample_bytes(samples);
        }
        Ok(frame)
    }
}
