//! The experiments that a study can run.

use std::{fmt, str::FromStr};

use anyhow::{Context, Error, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Experiment {
    #[default]
    TrainTest,
    #[serde(rename = "scenario-1")]
    Scenario1,
    #[serde(rename = "scenario-2")]
    Scenario2,
    Transfer,
    Repeats,
    Ratios,
    Snr,
    Overlap,
    Days,
    Recordings,
    Roots,
    Enrolment,
    Fusion,
    Strangers,
    Calibration,
    Shuffled,
    Leaks,
}

/// The experiment, its name, its title, and what its sweep runs over.
#[rustfmt::skip]
const TABLE: [(Experiment, &str, &str, Option<&str>); 17] = [
    (Experiment::TrainTest, "train-test", "Train, then test", None),
    (Experiment::Scenario1, "scenario-1", "Scenario 1: the same preambles trained and tested", None),
    (Experiment::Scenario2, "scenario-2", "Scenario 2: untrained preambles tested too", None),
    (Experiment::Transfer, "transfer", "Transfer within a root", Some("Shifts from the trained preamble")),
    (Experiment::Repeats, "repeats", "Repeated random splits", None),
    (Experiment::Ratios, "ratios", "Split ratios", Some("Share trained on, %")),
    (Experiment::Snr, "snr", "Noise added", Some("SNR over the published 20 MHz, dB")),
    (Experiment::Overlap, "overlap", "A second burst over the tail", Some("Overlap, %")),
    (Experiment::Days, "days", "Days held out", None),
    (Experiment::Recordings, "recordings", "Recordings held out", None),
    (Experiment::Roots, "roots", "Roots held out", None),
    (Experiment::Enrolment, "enrolment", "Bursts enrolled", Some("Bursts enrolled for each handset")),
    (Experiment::Fusion, "fusion", "Bursts fused", Some("Bursts in each decision")),
    (Experiment::Strangers, "strangers", "Handsets held out as strangers", None),
    (Experiment::Calibration, "calibration", "Calibration of confidence", None),
    (Experiment::Shuffled, "shuffled", "Shuffled labels, which must score at chance", None),
    (Experiment::Leaks, "leaks", "Leaks: what predicts the labels without a fingerprint", None),
];

impl Experiment {
    pub fn all() -> [Self; 17] {
        TABLE.map(|(experiment, ..)| experiment)
    }

    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn title(self) -> &'static str {
        TABLE[self as usize].2
    }

    pub fn swept(self) -> Option<&'static str> {
        TABLE[self as usize].3
    }

    /// Whether a model that is already trained can take part.
    pub fn needs_only_one_model(self) -> bool {
        matches!(self, Self::TrainTest | Self::Snr | Self::Overlap | Self::Fusion | Self::Calibration)
    }
}

impl FromStr for Experiment {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let experiment = Self::all().into_iter().find(|experiment| experiment.name() == name);
        experiment.with_context(|| format!("{name:?} is not one of {}", Self::all().map(Self::name).join(", ")))
    }
}

impl fmt::Display for Experiment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}
