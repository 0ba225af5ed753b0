//! The alerts that have been raised. Repeats are folded into one, so that no attack can bury the operator.

use std::collections::BTreeSet;

use super::{Alert, Incident, Kind};
use crate::time::DAY_S;

const MOST_ALERTS: usize = 1000;
/// Of one kind. Further ones share one alert.
const MOST_IN_A_MINUTE: usize = 10;

#[derive(Default)]
pub struct Ledger {
    /// Oldest first.
    alerts: Vec<Alert>,
    /// Alerts that have changed or gone since they were last saved.
    pub unsaved: BTreeSet<u64>,
    /// By kind, since this ledger was opened.
    pub raised: [u64; Kind::all().len()],
}

/// How long its cause must have been gone for it to be news again.
fn quiet_s(alert: &Alert) -> f64 {
    match (alert.incident.kind, &alert.incident.who, &alert.acknowledged_by) {
        (Kind::Stranger, Some(_), _) => DAY_S,
        (.., Some(_)) => 10.0,
        (.., None) => 600.0,
    }
}

impl Ledger {
    pub fn new(alerts: Vec<Alert>) -> Self {
        Self { alerts, ..Self::default() }
    }

    pub fn alerts(&self) -> &[Alert] {
        &self.alerts
    }

    /// For a change that is to be saved.
    pub fn edit(&mut self, id: u64) -> Option<&mut Alert> {
        let alert = self.alerts.iter_mut().rfind(|alert| alert.id == id)?;
        self.unsaved.insert(id);
        Some(alert)
    }

    /// Gives the alert, if it is a new one.
    pub fn raise(&mut self, mut incident: Incident, now_s: f64, simulated: bool) -> Option<&mut Alert> {
        let recent = self.alerts.iter().rev().take_while(|alert| now_s - alert.first_s < 60.0);
        let is_crowded = recent.filter(|alert| alert.incident.kind == incident.kind).count() >= MOST_IN_A_MINUTE;
        if is_crowded && self.standing_for(&incident, now_s, simulated).is_none() {
            incident.evidence = format!("The latest: {}. {}", incident.summary, incident.evidence);
            (incident.who, incident.summary) = (None, format!("Too many {} alerts to list", incident.kind));
        }
        if let Some(alert) = self.standing_for(&incident, now_s, simulated).and_then(|id| self.edit(id)) {
            (alert.incident, alert.last_s, alert.count) = (incident, now_s, alert.count + 1);
            return None;
        }
        let id = self.alerts.last().map_or(1, |alert| alert.id + 1);
        if self.alerts.len() >= MOST_ALERTS {
            let oldest = self.alerts.iter().position(|alert| alert.acknowledged_by.is_some()).unwrap_or(0);
            self.unsaved.insert(self.alerts.remove(oldest).id);
        }
        self.unsaved.insert(id);
        self.raised[incident.kind as usize] += 1;
        Some(self.alerts.push_mut(Alert {
            id,
            incident,
            first_s: now_s,
            last_s: now_s,
            count: 1,
            simulated,
            acknowledged_by: None,
            undelivered: false,
        }))
    }

    fn standing_for(&self, incident: &Incident, now_s: f64, simulated: bool) -> Option<u64> {
        let is_same = |alert: &&Alert| alert.incident.summary == incident.summary && alert.simulated == simulated;
        self.alerts.iter().rfind(is_same).filter(|alert| now_s - alert.last_s < quiet_s(alert)).map(|alert| alert.id)
    }
}
