//! Versions of the model.

use serde::{Deserialize, Serialize};

use crate::model::{Description, Method};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DeployedModel {
    /// Its version.
    pub id: u64,
    pub description: Description,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ModelVersion {
    pub id: u64,
    pub made_s: f64,
    /// What made it.
    pub note: String,
    pub method: Method,
    pub handsets: Vec<String>,
}

/// How far the last pass over the stored bursts has come.
#[derive(Clone, Default, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Rejudging {
    pub model_id: u64,
    pub judged: u64,
    pub changed: u64,
    /// From 0 to 1.
    pub progress: f32,
    /// Why it ended early.
    pub stopped: Option<String>,
}
