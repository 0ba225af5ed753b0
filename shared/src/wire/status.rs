//! How the server stands.

use serde::{Deserialize, Serialize};

use super::{DeployedModel, Hold, Identity, Radio, Rejudging};
use crate::{cell::Cell, receiver::Tuning};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Status {
    pub version: String,
    /// Differs for each start of the server, and each change of cell.
    pub run: String,
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub cell: Cell,
    pub input: Input,
    /// Null unless the source is a USRP.
    pub radio: Option<Radio>,
    pub model: Option<DeployedModel>,
    pub bursts_stored: u64,
    /// Why bursts are not being stored.
    pub store_fault: Option<String>,
    /// Alerts that nobody has acknowledged.
    pub open_alerts: usize,
    /// The latest of them.
    pub open_alert: Option<String>,
    pub rejudging: Option<Rejudging>,
    /// Whether the source is the simulated cell, which can stage alerts.
    pub can_stage: bool,
    pub you: Identity,
    pub hold: Hold,
    /// Grows with every change that someone makes.
    pub revision: u64,
}

#[derive(Clone, Default, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Input {
    pub name: String,
    pub simulated: bool,
    /// Whether samples come as they happen, and not from a file.
    pub live: bool,
    /// Null until a radio has granted one.
    pub tuning: Option<Tuning>,
    pub state: InputState,
    /// Why the input has failed.
    pub fault: Option<String>,
    pub warnings: Vec<String>,
    pub samples: u64,
    /// Found since the server started.
    pub bursts: u64,
    /// Of the latest samples, without their DC.
    pub level_dbfs: Option<f32>,
    /// Of the latest bursts.
    pub clipped_share: f32,
    /// Of the latest bursts, against the cell's nominal frequency.
    pub carrier_offset_hz: Option<f32>,
    pub last_burst_s: Option<f64>,
    /// Breaks in the samples, and how many were lost in those that the radio's clock could measure.
    pub gaps: u64,
    pub samples_lost: u64,
}

#[derive(Clone, Copy, Default, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum InputState {
    Running,
    /// The source is being opened or tuned.
    #[default]
    Starting,
    /// An operator has stopped the radio.
    Stopped,
    /// A recording has been read to its end.
    Finished,
    /// Nothing is being heard, so no verdict means nothing.
    Fault,
}
