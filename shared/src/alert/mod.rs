//! Alerts: what in a cell's verdicts calls for one, and how often one may be raised.

mod claim;
mod flood;
mod ledger;
mod sentry;

pub use claim::{Claim, Finding, Standing};
pub use ledger::Ledger;
pub use sentry::Sentry;
use serde::{Deserialize, Serialize};

use crate::{named::named_enum, verdict::Who};

/// The bursts that an alert points to.
const MOST_BURSTS: usize = 5;

named_enum! {
    #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
    pub enum Kind {
        Stranger = "stranger",
        Flood = "flood",
        Spoof = "spoof",
        SensorFault = "sensor_fault",
        StoreFault = "store_fault",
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
