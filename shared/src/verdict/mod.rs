//! From scores to verdicts: for one burst, and for each transmitter over all of its bursts.

mod judge;
mod presence;
mod reason;
mod roster;
mod strangers;

pub use judge::{Assessment, Judge, Ruling};
pub use reason::{Reason, reception_fault};
pub use roster::{Card, Heard, Who};
use serde::{Deserialize, Serialize};

use crate::{
    burst::Detection,
    features::Features,
    model::{Model, Scores, gallery::Factors},
    named::named_enum,
};

/// A burst is given to a handset only if that is likelier than this.
const LEAST_CONFIDENCE: f32 = 0.8;
/// A method that cannot tell strangers names the handset whenever it is likelier than not.
const LEAST_CLOSED_SET_CONFIDENCE: f32 = 0.5;

named_enum! {
    #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
    pub enum Verdict {
        Known = "known",
        Unknown = "unknown",
        Unsure = "unsure",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Judgement {
    pub verdict: Verdict,
    /// The enrolled handset that fits best, whatever the verdict.
    pub closest: Option<String>,
    /// The probability that it is `closest`, if it is an enrolled handset at all.
    pub confidence: Option<f32>,
    /// Higher is less like any enrolled handset.
    pub novelty: Option<f32>,
    /// Why the verdict is unsure.
    pub reason: Option<Reason>,
}

impl Judgement {
    /// The handset, if the verdict names one.
    pub fn named(&self) -> Option<&str> {
        self.closest.as_deref().filter(|_| self.verdict == Verdict::Known)
    }

    /// `scored` is the model with its scores, if there is one that serves this burst.
    fn new(fault: Option<Reason>, scored: Option<(&Model, &Scores)>) -> Self {
        let Some((model, scores)) = scored else {
            return Self {
                verdict: Verdict::Unsure,
                closest: None,
                confidence: None,
                novelty: None,
                reason: fault.or(Some(Reason::NoModel)),
            };
        };
        let threshold = model.novelty_threshold();
        let least_confidence = if threshold.is_some() { LEAST_CONFIDENCE } else { LEAST_CLOSED_SET_CONFIDENCE };
        let (verdict, reason) = match fault {
            Some(fault) => (Verdict::Unsure, Some(fault)),
            None if threshold.is_some_and(|threshold| scores.novelty > threshold) => (Verdict::Unknown, None),
            None if scores.confidence() >= least_confidence => (Verdict::Known, None),
            None => (Verdict::Unsure, Some(Reason::Ambiguous)),
        };
        let closest = Some(model.description.labels[scores.closest()].clone());
        Self { verdict, closest, confidence: Some(scores.confidence()), novelty: Some(scores.novelty), reason }
    }
}

/// A model's verdict on one burst, and what lies behind it.
pub struct Judged {
    pub judgement: Judgement,
    /// If the model serves the burst's preamble.
    pub scores: Option<Scores>,
    /// If the burst is unknown: finding its stranger needs them.
    factors: Option<Factors>,
}

impl Model {
    pub fn judge(&self, detection: &Detection, features: &Features) -> anyhow::Result<Judged> {
        let (scores, factors) = self.score(detection, features)?;
        let judgement =
            Judgement::new(reception_fault(detection, Some(features)), scores.as_ref().map(|scores| (self, scores)));
        Ok(Judged { factors: factors.filter(|_| judgement.verdict == Verdict::Unknown), judgement, scores })
    }
}
