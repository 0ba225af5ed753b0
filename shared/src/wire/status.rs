//! The JSON bodies of the HTTP API.

use serde::{Deserialize, Serialize};

use crate::{burst::Detection, cell::Cell, model::Description, receiver::Tuning, verdict::Judgement};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Status {
    pub version: String,
    /// Differs for each start of the server.
    pub run: String,
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub cell: Cell,
    pub input: Input,
    pub model: Option<DeployedModel>,
    pub bursts_stored: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DeployedModel {
    /// Grows with each model that is deployed.
    pub id: u64,
    pub description: Description,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Input {
    pub name: String,
    pub simulated: bool,
    /// Whether samples come as they happen, and not from a file.
    pub live: bool,
    pub tuning: Tuning,
    pub state: InputState,
    /// Why the input has failed.
    pub fault: Option<String>,
    pub warnings: Vec<String>,
    pub samples: u64,
    /// Found since the server started.
    pub bursts: u64,
    /// Of the latest samples, without their DC.
    pub level_dbfs: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum InputState {
    Running,
    /// A recording has been read to its end.
    Finished,
    /// Nothing is being heard, so no verdict means nothing.
    Fault,
}

/// A stored burst, with the verdict of the model that was deployed when it came.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LoggedBurst {
    pub id: u64,
    /// Seconds since 1970.
    pub time_s: f64,
    pub label: Option<String>,
    pub simulated: bool,
    pub model_id: Option<u64>,
    #[serde(flatten)]
    pub detection: Detection,
    #[serde(flatten)]
    pub judgement: Judgement,
}
