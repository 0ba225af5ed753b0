//! Groups unknown bursts by fingerprint, so that a stranger is recognised when it returns.
//!
//! An enrolled handset's false alarms form groups too. So each unknown burst adds evidence to its group, each known
//! burst of the nearest enrolled handset takes a little away, and only enough evidence makes a stranger.

use anyhow::Result;
use nalgebra::DMatrix;

use crate::model::{
    Scores,
    gallery::{Gallery, Probe, Tally, Template},
};

const MOST_GROUPS: usize = 48;
/// A template is as good as it needs to be after this many bursts.
const MOST_IN_TEMPLATE: usize = 40;
/// A burst joins a group unless it is this much more novel than the threshold; a split group costs more than a merged one.
const JOINING_MARGIN: f32 = 1.0;
/// In nats: what a burst at the threshold adds, the most that any adds, and what confirms a stranger.
const LEAST_GAIN: f32 = 2.5;
const MOST_GAIN: f32 = 6.0;
const ENOUGH: f32 = 24.0;
/// Known bursts outweigh false alarms that come this many times as often as they should.
const FALSE_ALARM_HEADROOM: f32 = 10.0;

pub struct Group {
    pub id: u32,
    /// The enrolled handset that it is most like.
    pub closest: usize,
    evidence: f32,
    last_used: u64,
    tally: Tally,
    template: Template,
    uncertainty: DMatrix<f32>,
}

impl Group {
    pub fn is_confirmed(&self) -> bool {
        self.evidence >= ENOUGH
    }

    /// That it is no enrolled handset; 95% as it is confirmed.
    pub fn probability(&self) -> f32 {
        (1.0 + (ENOUGH - 3.0 - self.evidence).exp()).recip()
    }
}

#[derive(Default)]
pub struct Strangers {
    pub groups: Vec<Group>,
    bursts: u64,
    pub last_id: u32,
}

impl Strangers {
    /// Takes an unknown burst, and gives its group: the one it is `known_as`, or else the one that it fits.
    pub fn unknown(
        &mut self,
        gallery: &Gallery,
        probe: &Probe,
        scores: &Scores,
        threshold: f32,
        known_as: Option<u32>,
    ) -> Result<&Group> {
        self.bursts += 1;
        let (now, excess) = (self.bursts, scores.novelty - threshold);
        let candidates = self.groups.iter().enumerate().filter(|(_, group)| known_as.is_none_or(|id| id == group.id));
        let (places, others): (Vec<usize>, Vec<_>) =
            candidates.map(|(place, group)| (place, (&group.template, &group.uncertainty))).unzip();
        let limit = if known_as.is_some() { f32::MAX } else { threshold + JOINING_MARGIN.min(excess) };
        let joined = probe.belongs_to(&others, limit)?;
        let group = match joined {
            Some((index, shift)) => {
                let group = &mut self.groups[places[index]];
                if group.template.bursts < MOST_IN_TEMPLATE {
                    (group.template, group.uncertainty) = probe.add_to(&mut group.tally, shift);
                }
                group
            }
            None => self.found(gallery, probe, known_as),
        };
        group.closest = scores.closest();
        group.evidence = (group.evidence + (LEAST_GAIN + excess).min(MOST_GAIN)).min(2.0 * ENOUGH);
        group.last_used = now;
        Ok(group)
    }

    fn found(&mut self, gallery: &Gallery, probe: &Probe, known_as: Option<u32>) -> &mut Group {
        // Confirmed strangers go last, but leave room for a new one to gather its evidence.
        let crowded = self.groups.iter().filter(|group| group.is_confirmed()).count() > 3 * MOST_GROUPS / 4;
        let oldest = (0..self.groups.len())
            .min_by_key(|&index| (self.groups[index].is_confirmed() != crowded, self.groups[index].last_used));
        if let Some(oldest) = oldest.filter(|_| self.groups.len() >= MOST_GROUPS) {
            self.groups.remove(oldest);
        }
        let mut tally = gallery.empty_tally();
        let (template, uncertainty) = probe.add_to(&mut tally, 0);
        let id = known_as.unwrap_or(self.last_id + 1);
        self.last_id = self.last_id.max(id);
        self.groups.push_mut(Group { id, closest: 0, evidence: 0.0, last_used: 0, tally, template, uncertainty })
    }

    /// Takes a burst that was known as `handset`'s.
    pub fn known(&mut self, handset: usize, false_alarm_rate: f64) {
        for group in self.groups.iter_mut().filter(|group| group.closest == handset && !group.is_confirmed()) {
            group.evidence -= FALSE_ALARM_HEADROOM * false_alarm_rate as f32 * LEAST_GAIN;
        }
        self.groups.retain(|group| group.evidence > 0.0);
    }
}
