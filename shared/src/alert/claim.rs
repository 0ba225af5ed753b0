//! PRACH carries no identity. Whoever learns one later makes a claim, which the fingerprint bears out or contradicts.

use serde::{Deserialize, Serialize};

use super::{Incident, Kind, MOST_BURSTS};
use crate::{
    verdict::{Judgement, Verdict, Who},
    wire::LoggedBurst,
};

/// A burst is another enrolled handset's only if it is this much likelier to be.
const LEAST_CONFIDENCE: f32 = 0.999;
/// One honest burst in a hundred is called unknown, so a lone one must be this far past the threshold.
const NOVELTY_MARGIN: f32 = 4.0;

/// "The access at this time with this preamble was this handset."
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// Seconds since 1970.
    pub time_s: f64,
    pub preamble: u8,
    pub handset: String,
    /// How far the time may be out, up to 5. The default is 0.25.
    pub tolerance_s: Option<f64>,
}

/// From the most favourable.
#[derive(Clone, Copy, Eq, PartialOrd, Ord, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Confirmed,
    Undecided,
    Contradicted,
    /// No burst had that preamble at that time.
    Unheard,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Finding {
    pub standing: Standing,
    /// Those that the claim could be about. It is contradicted only if all of them contradict it.
    pub bursts: Vec<LoggedBurst>,
}

impl Claim {
    /// `threshold` is that of the burst's model, and `is_confirmed_stranger` what is known of its group.
    pub fn against(&self, judgement: &Judgement, threshold: Option<f32>, is_confirmed_stranger: bool) -> Standing {
        let is_anothers =
            judgement.closest.as_ref() != Some(&self.handset) && judgement.confidence >= Some(LEAST_CONFIDENCE);
        let is_far = threshold.is_some_and(|threshold| judgement.novelty > Some(threshold + NOVELTY_MARGIN));
        match judgement.verdict {
            Verdict::Known if judgement.named() == Some(&self.handset) => Standing::Confirmed,
            Verdict::Known if is_anothers => Standing::Contradicted,
            Verdict::Unknown if is_anothers || is_far || is_confirmed_stranger => Standing::Contradicted,
            _ => Standing::Undecided,
        }
    }

    pub fn incident(&self, finding: &Finding) -> Option<Incident> {
        let sender = |burst: &LoggedBurst| {
            burst.judgement.named().map(|name| Who::Handset(name.into())).or(burst.stranger.map(Who::Stranger))
        };
        let first = finding.bursts.first().filter(|_| finding.standing == Standing::Contradicted)?;
        // Where several used that preamble then, any of them could be the one.
        let who = sender(first).filter(|_| finding.bursts.iter().all(|burst| sender(burst) == sender(first)));
        let sender = who.as_ref().map_or("Another transmitter".into(), Who::to_string);
        Some(Incident {
            kind: Kind::Spoof,
            summary: format!("{sender} is posing as {}", self.handset),
            evidence: format!(
                "The access with preamble {} at {} was claimed for {}, but has another transmitter's fingerprint.",
                self.preamble,
                crate::time::rfc3339(self.time_s),
                self.handset
            ),
            burst_ids: finding.bursts.iter().take(MOST_BURSTS).map(|burst| burst.id).collect(),
            who,
        })
    }
}
