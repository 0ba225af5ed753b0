//! Alerts: what in a cell's verdicts calls for one, and how often one may be raised.

mod claim;
mod flood;
mod ledger;
mod sentry;

use std::fmt;

pub use claim::{Claim, Finding, Standing};
pub use ledger::Ledger;
pub use sentry::Sentry;
use serde::{Deserialize, Serialize};

use crate::verdict::Who;

/// The bursts that an alert points to.
const MOST_BURSTS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Stranger,
    Flood,
    Spoof,
    SensorFault,
    StoreFault,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Stranger, Self::Flood, Self::Spoof, Self::SensorFault, Self::StoreFault];
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["stranger", "flood", "spoof", "sensor_fault", "store_fault"][*self as usize])
    }
}

/// One reason for an alert.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Incident {
    pub kind: Kind,
    /// The transmitter behind it, if that can be told.
    pub who: Option<Who>,
    pub summary: String,
    pub evidence: String,
    pub burst_ids: Vec<u64>,
}

impl Incident {
    /// One that no burst is behind.
    pub fn of_fault(kind: Kind, summary: &str, evidence: String) -> Self {
        Self { kind, who: None, summary: summary.into(), evidence, burst_ids: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Alert {
    pub id: u64,
    /// The latest.
    #[serde(flatten)]
    pub incident: Incident,
    /// Seconds since 1970.
    pub first_s: f64,
    pub last_s: f64,
    /// The incidents that it stands for.
    pub count: u64,
    pub simulated: bool,
    pub acknowledged_by: Option<String>,
    /// Whether the webhook has yet to take it.
    pub undelivered: bool,
}
