//! Stored bursts and their verdicts.

use serde::{Deserialize, Serialize};

use crate::{
    alert::Alert,
    burst::Detection,
    verdict::{Judgement, Verdict},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LoggedBurst {
    pub id: u64,
    /// Seconds since 1970.
    pub time_s: f64,
    /// The handset whose enrolment data it is.
    pub label: Option<String>,
    pub simulated: bool,
    /// The model that gave the verdict.
    pub model_id: Option<u64>,
    /// The number of its group, if it is unknown.
    pub stranger: Option<u32>,
    /// What the gNB answered it with, if its log is followed.
    pub tc_rnti: Option<u16>,
    /// In a flood, only a share of the bursts keep their samples.
    pub has_samples: bool,
    /// Verdicts that judging it again has replaced with another.
    pub earlier: Vec<EarlierVerdict>,
    #[serde(flatten)]
    pub detection: Detection,
    #[serde(flatten)]
    pub judgement: Judgement,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EarlierVerdict {
    pub model_id: Option<u64>,
    pub verdict: Verdict,
    pub closest: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Labelling {
    pub bursts: Vec<u64>,
    /// A handset's name, which may be new. Null takes the labels off.
    pub handset: Option<String>,
}

/// An alert, with those of its bursts that are in the store.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AlertReport {
    #[serde(flatten)]
    pub alert: Alert,
    pub bursts: Vec<LoggedBurst>,
}
