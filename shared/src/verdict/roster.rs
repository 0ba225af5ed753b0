//! One card for each transmitter, resting on all of its bursts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Verdict, presence::Presence, strangers::Strangers};
use crate::model::Scores;

const LEAST_PRESENCE: f32 = 0.95;
const LEAST_SHOWN: f32 = 0.1;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Who {
    Handset(String),
    /// The number of a group of unknown bursts.
    Stranger(u32),
}

impl std::fmt::Display for Who {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Handset(name) => f.write_str(name),
            Self::Stranger(number) => write!(f, "Stranger {number}"),
        }
    }
}

/// Which burst, and when.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Heard {
    pub burst_id: u64,
    /// Seconds since 1970.
    pub time_s: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Card {
    pub who: Who,
    /// Null for an enrolled handset that has not been heard.
    pub verdict: Option<Verdict>,
    /// That this handset is on the air, or that this stranger is no enrolled handset.
    pub confidence: Option<f32>,
    pub bursts: u64,
    pub last: Option<Heard>,
    /// For a stranger, the enrolled handset that it is most like.
    pub closest: Option<String>,
}

#[derive(Default)]
struct Record {
    bursts: u64,
    last: Option<Heard>,
    presence: Presence,
    /// As of its last burst: other handsets' traffic since then says nothing against it.
    probability: Option<f32>,
}

#[derive(Default)]
pub struct Roster {
    records: BTreeMap<Who, Record>,
    pub strangers: Strangers,
}

impl Roster {
    /// Takes a burst that seems to be from an enrolled handset.
    pub fn add_enrolled(&mut self, labels: &[String], scores: &Scores, heard: Heard) -> Who {
        let (closest, likelihoods) = (scores.closest(), &scores.log_probabilities);
        let runner_up = (0..labels.len())
            .filter(|label| *label != closest)
            .max_by(|&a, &b| likelihoods[a].total_cmp(&likelihoods[b]));
        let lead = runner_up.map_or(f32::MAX, |runner_up| likelihoods[closest] - likelihoods[runner_up]);
        if let Some(runner_up) = runner_up {
            self.records.entry(Who::Handset(labels[runner_up].clone())).or_default().presence.add(-lead);
        }
        let who = Who::Handset(labels[closest].clone());
        let record = self.count(&who, heard);
        record.presence.add(lead);
        record.probability = Some(record.presence.probability());
        who
    }

    pub fn add_stranger(&mut self, group: u32, heard: Heard) -> Who {
        let groups = &self.strangers.groups;
        self.records.retain(|who, _| !matches!(who, Who::Stranger(id) if groups.iter().all(|group| group.id != *id)));
        self.count(&Who::Stranger(group), heard);
        Who::Stranger(group)
    }

    fn count(&mut self, who: &Who, heard: Heard) -> &mut Record {
        let record = self.records.entry(who.clone()).or_default();
        record.bursts += 1;
        record.last = Some(heard);
        record
    }

    /// Strangers first. A group with little evidence is most likely false alarms, and gets no card.
    pub fn cards(&self, labels: &[String]) -> Vec<Card> {
        let card = |who: Who| {
            let record = self.records.get(&who);
            let confidence = record.and_then(|record| record.probability);
            let verdict = confidence
                .map(|confidence| if confidence >= LEAST_PRESENCE { Verdict::Known } else { Verdict::Unsure });
            let (bursts, last) = record.map_or((0, None), |record| (record.bursts, record.last));
            Card { who, verdict, confidence, bursts, last, closest: None }
        };
        let strangers = self.strangers.groups.iter().map(|group| Card {
            verdict: Some(if group.is_confirmed() { Verdict::Unknown } else { Verdict::Unsure }),
            confidence: Some(group.probability()),
            closest: labels.get(group.closest).cloned(),
            ..card(Who::Stranger(group.id))
        });
        strangers
            .filter(|card| card.confidence > Some(LEAST_SHOWN))
            .chain(labels.iter().map(|label| card(Who::Handset(label.clone()))))
            .collect()
    }
}
