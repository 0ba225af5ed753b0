//! The experiments that a study can run.

use crate::named::named_enum;

named_enum! {
    #[derive(Default, PartialOrd, Ord)]
    pub enum Experiment {
        #[default]
        TrainTest = "train-test",
        Scenario1 = "scenario-1",
        Scenario2 = "scenario-2",
        Transfer = "transfer",
        Repeats = "repeats",
        Ratios = "ratios",
        Snr = "snr",
        Overlap = "overlap",
        Days = "days",
        Recordings = "recordings",
        Roots = "roots",
        Enrolment = "enrolment",
        Fusion = "fusion",
        Strangers = "strangers",
        Calibration = "calibration",
        Shuffled = "shuffled",
        Leaks = "leaks",
    }
}

impl Experiment {
    pub fn title(self) -> &'static str {
        match self {
            Self::TrainTest => "Train, then test",
            Self::Scenario1 => "Scenario 1: the same preambles trained and tested",
            Self::Scenario2 => "Scenario 2: untrained preambles tested too",
            Self::Transfer => "Transfer within a root",
            Self::Repeats => "Repeated random splits",
            Self::Ratios => "Split ratios",
            Self::Snr => "Noise added",
            Self::Overlap => "A second burst over the tail",
            Self::Days => "Days held out",
            Self::Recordings => "Recordings held out",
            Self::Roots => "Roots held out",
            Self::Enrolment => "Bursts enrolled",
            Self::Fusion => "Bursts fused",
            Self::Strangers => "Handsets held out as strangers",
            Self::Calibration => "Calibration of confidence",
            Self::Shuffled => "Shuffled labels, which must score at chance",
            Self::Leaks => "Leaks: what predicts the labels without a fingerprint",
        }
    }

    /// What its sweep runs over, if it has one.
    pub fn swept(self) -> Option<&'static str> {
        match self {
            Self::Transfer => Some("Shifts from the trained preamble"),
            Self::Ratios => Some("Share trained on, %"),
            Self::Snr => Some("SNR over the published 20 MHz, dB"),
            Self::Overlap => Some("Overlap, %"),
            Self::Enrolment => Some("Bursts enrolled for each handset"),
            Self::Fusion => Some("Bursts in each decision"),
            _ => None,
        }
    }

    /// Whether a model that is already trained can take part.
    pub fn needs_only_one_model(self) -> bool {
        matches!(self, Self::TrainTest | Self::Snr | Self::Overlap | Self::Fusion | Self::Calibration)
    }
}
