//! Tells one transmitter that sends without pause from many that each ask for access.
//!
//! A handset whose every attempt goes unanswered can look like a flood. It does crowd the channel as one does.

use std::collections::{HashMap, VecDeque};

use super::{Incident, Kind, MOST_BURSTS};
use crate::verdict::Who;

/// In a second. A handset that is not answered tries about ten times, 20 ms apart, and then waits.
const FLOOD_BURSTS: usize = 45;
/// Below this, a transmitter must also stand out, with a third of all bursts.
const CERTAIN_BURSTS: usize = 100;
/// Bursts that no fingerprint tells apart could be a crowd's, but a crowd is served or backs off.
const NAMELESS_BURSTS: usize = 100;
const NAMELESS_S: f64 = 3.0;
/// Two seconds of the densest cell.
const MOST_REMEMBERED: usize = 100_000;

#[derive(Default)]
pub struct FloodMeter {
    /// The last second's bursts: when, which and whose.
    recent: VecDeque<(f64, u64, Option<Who>)>,
    counts: HashMap<Option<Who>, usize>,
    /// When each that is flooding was last reported.
    reported_s: HashMap<Option<Who>, f64>,
    nameless_since_s: Option<f64>,
}

impl FloodMeter {
    /// `air_time_s` is by the samples' clock. A flood is reported as it begins, and then once a second.
    pub fn hear(&mut self, air_time_s: f64, burst_id: u64, who: Option<&Who>) -> Option<Incident> {
        // A radio that restarts counts its samples afresh.
        if self.recent.back().is_some_and(|(last_s, ..)| !(-0.1..1.0).contains(&(air_time_s - last_s))) {
            *self = Self::default();
        }
        let who = who.cloned();
        self.remember(air_time_s, burst_id, who.clone());
        let (count, all) = (self.counts[&who], self.recent.len());
        let nameless = self.counts.get(&None).copied().unwrap_or(0);
        self.nameless_since_s = (nameless >= NAMELESS_BURSTS).then(|| self.nameless_since_s.unwrap_or(air_time_s));
        let is_flood = match who {
            // A few of a flood's bursts pass as another transmitter's, which must not be blamed.
            Some(_) => {
                (count >= CERTAIN_BURSTS || (count >= FLOOD_BURSTS && 3 * count >= all))
                    && self.counts.iter().all(|(other, most)| other.is_none() || 2 * count >= *most)
            }
            None => {
                self.nameless_since_s.is_some_and(|since_s| air_time_s - since_s >= NAMELESS_S)
                    && 2 * nameless > all
                    && self.reported_s.keys().all(Option::is_none)
            }
        };
        if !is_flood || self.reported_s.get(&who).is_some_and(|reported_s| air_time_s - reported_s < 1.0) {
            return None;
        }
        self.reported_s.insert(who.clone(), air_time_s);
        let own = self.recent.iter().rev().filter(|(.., sender)| *sender == who);
        let (summary, doubt) = match &who {
            Some(who) => (format!("{who} is flooding the cell"), "came from it"),
            None => {
                ("The cell is flooded".into(), "could not be given to any transmitter, so it may be a lasting crowd")
            }
        };
        Some(Incident {
            kind: Kind::Flood,
            summary,
            evidence: format!("{count} of the {all} bursts in one second {doubt}."),
            burst_ids: own.take(MOST_BURSTS).map(|(_, id, _)| *id).collect(),
            who,
        })
    }

    fn remember(&mut self, air_time_s: f64, burst_id: u64, who: Option<Who>) {
        *self.counts.entry(who.clone()).or_default() += 1;
        self.recent.push_back((air_time_s, burst_id, who));
        while self.recent.len() > MOST_REMEMBERED || air_time_s - self.recent[0].0 > 1.0 {
            let Some((.., old)) = self.recent.pop_front() else { break };
            if self.counts.get_mut(&old).is_some_and(|count| std::mem::replace(count, *count - 1) == 1) {
                self.counts.remove(&old);
            }
        }
        self.reported_s.retain(|_, reported_s| air_time_s - *reported_s < 2.0);
    }
}
