//! A cell as its TOML file gives it, not yet checked.

use serde::{Deserialize, Deserializer, Serialize};

use crate::standard::RestrictedSet;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(deserialize_with = "name_or_number")]
    pub format: String,
    pub scs_khz: Option<f64>,
    /// Logical, as the gNB's configuration gives it.
    pub root_index: usize,
    pub zero_correlation_zone: usize,
    #[serde(default)]
    pub restricted_set: RestrictedSet,
    /// Occasions side by side in frequency.
    #[serde(default = "one")]
    pub fdm: usize,
    /// The middle subcarrier of the lowest occasion. Without it, the PRACH is in the middle of the recording.
    pub frequency_hz: Option<f64>,
    /// Where a radio scans for the PRACH, if its frequency is not known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scan_hz: Option<f64>,
}

impl Settings {
    pub fn reference() -> Self {
        Self {
            format: "A2".into(),
            scs_khz: Some(30.0),
            root_index: 1,
            zero_correlation_zone: 13,
            restricted_set: RestrictedSet::Unrestricted,
            fdm: 1,
            frequency_hz: Some(3_602_250_000.0),
            scan_hz: None,
        }
    }
}

fn one() -> usize {
    1
}

/// People write `format = 0` as readily as `format = "0"`.
fn name_or_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a format such as \"A2\" or \"0\"")]
    enum Written {
        Name(String),
        Number(u8),
    }
    Ok(match Written::deserialize(deserializer)? {
        Written::Name(name) => name,
        Written::Number(number) => number.to_string(),
    })
}
