//! Watches a cell's verdicts for strangers and floods.

use std::collections::VecDeque;

use super::{Incident, Kind, MOST_BURSTS, flood::FloodMeter};
use crate::verdict::{Ruling, Who};

const MOST_REMEMBERED: usize = 512;

#[derive(Default)]
pub struct Sentry {
    floods: FloodMeter,
    /// The latest unknown bursts, newest first, with their groups.
    unknown: VecDeque<(u64, u32)>,
}

impl Sentry {
    /// `air_time_s` is by the samples' clock. Without it, as between the parts of a triggered recording, there is no rate.
    pub fn hear(&mut self, ruling: &Ruling, burst_id: u64, air_time_s: Option<f64>) -> Vec<Incident> {
        let flood = air_time_s.and_then(|air_time_s| self.floods.hear(air_time_s, burst_id, ruling.who.as_ref()));
        self.stranger(ruling, burst_id).into_iter().chain(flood).collect()
    }

    fn stranger(&mut self, ruling: &Ruling, burst_id: u64) -> Option<Incident> {
        let who @ Who::Stranger(number) = ruling.who.as_ref()? else { return None };
        self.unknown.truncate(MOST_REMEMBERED - 1);
        self.unknown.push_front((burst_id, *number));
        let (closest, novelty) = (ruling.judgement.closest.as_ref()?, ruling.judgement.novelty?);
        let own = self.unknown.iter().filter(|(_, group)| group == number);
        ruling.is_confirmed_stranger.then(|| Incident {
            kind: Kind::Stranger,
            who: Some(who.clone()),
            summary: format!("{who} is on the air"),
            evidence: format!(
                "Its bursts share a fingerprint that no enrolled handset has. The latest is {novelty:.1} standard \
                 deviations from the nearest, {closest}."
            ),
            burst_ids: own.take(MOST_BURSTS).map(|(id, _)| *id).collect(),
        })
    }
}
