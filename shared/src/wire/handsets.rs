//! Handsets, and their enrolment.

use serde::{Deserialize, Serialize};

use crate::verdict::Verdict;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Handset {
    pub id: u64,
    pub name: String,
    /// Whether it is in the deployed model.
    pub enrolled: bool,
    pub labelled_bursts: u64,
    /// When a burst was last known as its.
    pub last_heard_s: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HandsetRecord {
    #[serde(flatten)]
    pub handset: Handset,
    /// Bursts that were closest to it, spread evenly over its history.
    pub drift: Vec<DriftPoint>,
    /// Of the deployed model.
    pub novelty_threshold: Option<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DriftPoint {
    pub time_s: f64,
    pub verdict: Verdict,
    pub novelty: f32,
    pub snr_db: f32,
    pub cfo_hz: f32,
}

/// One change to a handset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum HandsetChange {
    Name(String),
    /// False retires it, and keeps its bursts. True enrols it from its labelled bursts.
    Enrolled(bool),
    /// Its bursts become those of the handset with this id.
    MergeInto(u64),
}

/// A name that exists already gives that handset more bursts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct StrangerEnrolment {
    pub name: String,
    pub stranger: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Named {
    pub name: String,
}

/// How a guided enrolment is going.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Enrolment {
    pub name: String,
    /// Since it began.
    pub bursts_heard: usize,
    /// Those that would be enrolled.
    pub bursts_usable: usize,
    /// From 0 to 1, which is 20 strong bursts or more weaker ones.
    pub quality: f32,
    pub advice: Vec<String>,
}

/// What a change of handsets or labels led to.
#[derive(Clone, Default, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Outcome {
    pub notes: Vec<String>,
}
