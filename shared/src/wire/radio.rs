//! The radio, and what it hears.

use serde::{Deserialize, Serialize};

pub const SPECTRUM_BINS: usize = 256;
/// The rows of the waterfall that the server keeps.
pub const SPECTRUM_ROWS: usize = 150;

/// What is asked of the radio. A null follows from the cell, or is the device's own default.
#[derive(Clone, Default, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct RadioSettings {
    /// UHD's device arguments, as `serial=31A0B2C`. Empty for the first that it finds.
    pub device: String,
    pub stopped: bool,
    pub frequency_hz: Option<f64>,
    pub rate_hz: Option<f64>,
    pub gain_db: Option<f64>,
    pub antenna: Option<String>,
    pub clock_source: Option<String>,
}

/// As read back from the radio.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Granted {
    pub frequency_hz: f64,
    pub lo_hz: f64,
    pub rate_hz: f64,
    pub gain_db: f64,
    pub gain_range_db: [f64; 2],
    pub antenna: String,
    pub antennas: Vec<String>,
    pub clock_source: String,
    pub clock_sources: Vec<String>,
}

#[derive(Clone, Default, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Radio {
    pub asked: RadioSettings,
    /// Null while it is not streaming.
    pub granted: Option<Granted>,
}

/// The mean spectrum of a tenth of a second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SpectrumRow {
    pub number: u64,
    /// Decibels below full scale, from the lowest frequency.
    pub attenuations_db: Vec<u8>,
    /// The bursts found in that time.
    pub bursts: u32,
}

/// What the simulated cell can be made to do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Scene {
    Stranger,
    Flood,
    /// Every enrolled handset at once, which is no flood.
    Crowd,
    Spoof,
    SensorFault,
}
