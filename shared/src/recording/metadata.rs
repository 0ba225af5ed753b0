//! The fields of a `.sigmf-meta` file that matter here, read leniently where a departure is harmless.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, de::IgnoredAny};

use super::fields::{List, Text, count};

/// The longest metadata that is read: about a million labelled bursts.
pub const MAX_METADATA_BYTES: u64 = 256 << 20;

#[derive(Default, Deserialize)]
pub struct Metadata {
    global: Option<Global>,
    collection: Option<IgnoredAny>,
    pub captures: Option<List<Capture>>,
    pub annotations: Option<List<Annotation>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Global {
    #[serde(rename = "core:datatype")]
    pub datatype: Option<String>,
    #[serde(rename = "core:sample_rate")]
    pub sample_rate_hz: Option<f64>,
    #[serde(rename = "core:num_channels", deserialize_with = "count")]
    pub channels: Option<u64>,
    #[serde(rename = "core:offset", deserialize_with = "count")]
    pub first_sample: Option<u64>,
    #[serde(rename = "core:trailing_bytes", deserialize_with = "count")]
    pub trailing_bytes: Option<u64>,
    #[serde(rename = "core:dataset")]
    pub dataset: Option<String>,
    #[serde(rename = "core:metadata_only")]
    pub metadata_only: Option<bool>,
    #[serde(rename = "core:description")]
    description: Text,
    #[serde(rename = "prachprint:simulated")]
    simulated: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Capture {
    #[serde(rename = "core:sample_start", deserialize_with = "count")]
    pub sample_start: Option<u64>,
    #[serde(rename = "core:header_bytes", deserialize_with = "count")]
    pub header_bytes: Option<u64>,
    #[serde(rename = "core:frequency")]
    pub frequency_hz: Option<f64>,
    #[serde(rename = "core:datetime")]
    datetime: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Annotation {
    #[serde(rename = "core:sample_start", deserialize_with = "count")]
    pub sample_start: Option<u64>,
    #[serde(rename = "core:sample_count", deserialize_with = "count")]
    pub sample_count: Option<u64>,
    #[serde(rename = "core:freq_lower_edge")]
    pub lower_hz: Option<f64>,
    #[serde(rename = "core:freq_upper_edge")]
    pub upper_hz: Option<f64>,
    #[serde(rename = "core:label")]
    label: Text,
}

impl Metadata {
    pub fn parse(text: &str) -> Result<(Global, Self)> {
        let mut metadata: Self =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).context("this is not SigMF metadata")?;
        if metadata.collection.is_some() {
            bail!("this is a SigMF collection: name one of its recordings instead");
        }
        let global = metadata.global.take().context("this is not SigMF metadata: it has no \"global\" object")?;
        ensure!(global.channels != Some(0), "core:num_channels is 0");
        Ok((global, metadata))
    }
}

impl Global {
    /// Whether the recording says so, by this project's field or at the start of its description.
    pub fn is_simulated(&self) -> bool {
        let described = self.description.0.as_ref().is_some_and(|text| text.to_lowercase().starts_with("simulated"));
        self.simulated.unwrap_or(described)
    }
}

impl Capture {
    /// Seconds since 1970. A time with no zone is UTC, as SigMF has it; one that cannot be read is left out.
    pub fn time_s(&self) -> Option<f64> {
        crate::time::parse(self.datetime.0.as_ref()?)
    }
}

impl Annotation {
    pub fn label(&self) -> Option<String> {
        self.label.0.as_ref().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
    }
}
