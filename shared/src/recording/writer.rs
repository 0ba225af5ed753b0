//! Writes a SigMF recording of 16-bit integers, or of floats.

use std::io::Write;

use anyhow::Result;
use serde_json::{Value, json};

use crate::dsp::Sample;

/// Samples go to `data` as they come; [`Self::finish`] gives the metadata.
pub struct Writer<W> {
    data: W,
    rate_hz: f64,
    has_floats: bool,
    samples_written: u64,
    captures: Vec<Value>,
    annotations: Vec<Value>,
}

/// A labelled part of a recording.
pub struct Mark<'a> {
    pub first_sample: u64,
    pub samples: u64,
    pub band_hz: Option<(f64, f64)>,
    pub label: Option<&'a str>,
}

impl<W: Write> Writer<W> {
    pub fn new(data: W, rate_hz: f64) -> Self {
        Self { data, rate_hz, has_floats: false, samples_written: 0, captures: Vec::new(), annotations: Vec::new() }
    }

    /// For samples whose weakest would be coarse as integers.
    pub fn of_floats(data: W, rate_hz: f64) -> Self {
        Self { has_floats: true, ..Self::new(data, rate_hz) }
    }

    pub fn samples_written(&self) -> u64 {
        self.samples_written
    }

    /// Begins a segment, which does not continue the one before. `time_s` is in seconds since 1970.
    pub fn begin_capture(&mut self, centre_hz: Option<f64>, time_s: Option<f64>) {
        let mut capture = json!({ "core:sample_start": self.samples_written });
        if let Some(centre_hz) = centre_hz {
            capture["core:frequency"] = centre_hz.into();
        }
        if let Some(time_s) = time_s {
            capture["core:datetime"] = crate::time::rfc3339(time_s).into();
        }
        self.captures.push(capture);
    }

    /// Full scale is 1, beyond which integers clip.
    pub fn write(&mut self, samples: &[Sample]) -> Result<()> {
        let values = bytemuck::cast_slice::<_, f32>(samples).iter();
        let whole = |value: &f32| ((value * 32_768.0 + 0.5f32.copysign(*value)) as i16).to_le_bytes();
        let bytes = match self.has_floats {
            true => values.map(|value| value.to_le_bytes()).collect::<Vec<_>>().into_flattened(),
            false => values.map(whole).collect::<Vec<_>>().into_flattened(),
        };
        self.data.write_all(&bytes)?;
        self.samples_written += samples.len() as u64;
        Ok(())
    }

    pub fn annotate(&mut self, mark: &Mark) {
        let mut annotation = json!({ "core:sample_start": mark.first_sample, "core:sample_count": mark.samples });
        if let Some((lower_hz, upper_hz)) = mark.band_hz {
            annotation["core:freq_lower_edge"] = lower_hz.into();
            annotation["core:freq_upper_edge"] = upper_hz.into();
        }
        if let Some(label) = mark.label {
            annotation["core:label"] = label.into();
        }
        self.annotations.push(annotation);
    }

    /// Gives the data back, and the text of the `.sigmf-meta` file.
    pub fn finish(mut self, description: &str, simulated: bool) -> Result<(W, String)> {
        self.data.flush()?;
        self.annotations.sort_by_key(|annotation| annotation["core:sample_start"].as_u64());
        let metadata = json!({
            "global": {
                "core:datatype": if self.has_floats { "cf32_le" } else { "ci16_le" },
                "core:sample_rate": self.rate_hz,
                "core:version": "1.2.0",
                "core:description": description,
                "core:recorder": concat!("prachprint ", env!("CARGO_PKG_VERSION")),
                "core:extensions": [{ "name": "prachprint", "version": "1.0.0", "optional": true }],
                "prachprint:simulated": simulated,
            },
            "captures": self.captures,
            "annotations": self.annotations,
        });
        Ok((self.data, serde_json::to_string_pretty(&metadata)?))
    }
}
