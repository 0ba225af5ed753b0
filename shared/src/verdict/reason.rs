//! Why a burst gets no verdict. Bad reception is never read as an intruder.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{burst::Detection, features::Features};

/// Below this, in the occupied band, even handsets of different makes begin to look alike.
const LEAST_SNR_DB: f32 = 8.0;
/// Of a burst, at least this share must be free of other signals.
const LEAST_TRUSTED_SHARE: f32 = 0.85;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Weak,
    Clipped,
    Cut,
    Overlapped,
    IqSwapped,
    NoModel,
    /// It fits two enrolled handsets about equally.
    Ambiguous,
}

impl Reason {
    pub fn advice(self) -> &'static str {
        match self {
            Self::Weak => "Raise the gain, or move the antenna closer.",
            Self::Clipped => "Lower the gain.",
            Self::Cut => "Part of the burst was not recorded.",
            Self::Overlapped => "Another signal lay over the burst.",
            Self::IqSwapped => "Add or remove --swap-iq.",
            Self::NoModel => "Enrol handsets, or use a model that covers this preamble.",
            Self::Ambiguous => "More bursts, or stronger ones, will settle it.",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Weak => "too weak",
            Self::Clipped => "clipped",
            Self::Cut => "cut",
            Self::Overlapped => "overlapped",
            Self::IqSwapped => "I and Q swapped",
            Self::NoModel => "no model for this preamble",
            Self::Ambiguous => "between two handsets",
        })
    }
}

/// What was wrong with a burst's reception, if anything.
pub fn reception_fault(detection: &Detection, features: Option<&Features>) -> Option<Reason> {
    let disturbed =
        matches!(features, Some(Features::Fingerprint(fingerprint)) if fingerprint.trusted_share < LEAST_TRUSTED_SHARE);
    let faults = [
        (detection.iq_swapped, Reason::IqSwapped),
        (detection.cut, Reason::Cut),
        (detection.clipped, Reason::Clipped),
        (detection.snr_db < LEAST_SNR_DB, Reason::Weak),
        (detection.sir_db.is_some() || disturbed, Reason::Overlapped),
    ];
    faults.into_iter().find(|(present, _)| *present).map(|(_, reason)| reason)
}
