//! The server's alerts. They are held in memory, so that a full disk can be one of them.

use std::{thread, time::Duration};

use anyhow::Result;
use parking_lot::Mutex;
use prachprint_shared::{
    alert::{Alert, Incident, Kind, Ledger},
    time,
    verdict::Who,
    wire::AlertReport,
};

use super::{
    state::State,
    store::{self, Store, search},
};
use crate::{database::Missing, output::warn};

const CHECK_EVERY: Duration = Duration::from_millis(250);

pub struct Alerts {
    pub ledger: Mutex<Ledger>,
    /// Held while saving, so that an older copy cannot overtake a newer.
    saving: Mutex<()>,
    has_webhook: bool,
}

impl Alerts {
    pub fn load(store: &Store, has_webhook: bool) -> Result<Self> {
        let ledger = Mutex::new(Ledger::new(store.read(store::alerts::all)?));
        Ok(Self { ledger, saving: Mutex::default(), has_webhook })
    }

    pub fn raise(&self, incident: Incident, simulated: bool) {
        let mut ledger = self.ledger.lock();
        if let Some(alert) = ledger.raise(incident, time::now_s(), simulated) {
            alert.undelivered = self.has_webhook;
            let said = format!("alert {}: {}. {}", alert.id, alert.incident.summary, alert.incident.evidence);
            drop(ledger);
            warn(said);
        }
    }

    /// Gives what the alert says.
    pub fn acknowledge(&self, id: u64, by: &str) -> Result<String> {
        let mut ledger = self.ledger.lock();
        let alert = ledger.edit(id).ok_or_else(|| Missing(format!("alert {id}")))?;
        alert.acknowledged_by.get_or_insert_with(|| by.into());
        Ok(alert.incident.summary.clone())
    }

    /// Newest first.
    pub fn matching(&self, limit: usize, is_wanted: impl Fn(&Alert) -> bool) -> Vec<Alert> {
        self.ledger.lock().alerts().iter().rev().filter(|alert| is_wanted(alert)).take(limit).cloned().collect()
    }

    /// How many are not acknowledged, and what the newest of them says.
    pub fn open(&self) -> (usize, Option<String>) {
        let ledger = self.ledger.lock();
        let open = || ledger.alerts().iter().filter(|alert| alert.acknowledged_by.is_none());
        (open().count(), open().next_back().map(|alert| alert.incident.summary.clone()))
    }

    /// The strangers that there was enough evidence for, with their alerts' ids, the newest first.
    pub fn strangers(&self) -> Vec<(u32, u64)> {
        let ledger = self.ledger.lock();
        let stranger = |alert: &Alert| match alert.incident {
            Incident { kind: Kind::Stranger, who: Some(Who::Stranger(number)), .. } => Some((number, alert.id)),
            _ => None,
        };
        ledger.alerts().iter().rev().filter_map(stranger).collect()
    }

    /// What cannot be saved now is saved once the disk has room. The recorder reports the fault.
    pub fn save(&self, store: &Store) {
        let _saving = self.saving.lock();
        let unsaved: Vec<(u64, Option<Alert>)> = {
            let mut ledger = self.ledger.lock();
            let ids = std::mem::take(&mut ledger.unsaved);
            ids.into_iter().map(|id| (id, ledger.alerts().iter().rfind(|alert| alert.id == id).cloned())).collect()
        };
        let save = |database: &_| {
            unsaved.iter().map(|(id, alert)| store::alerts::save(database, *id, alert.as_ref())).sum::<Result<usize>>()
        };
        if !unsaved.is_empty() && store.write(save).is_err() {
            self.ledger.lock().unsaved.extend(unsaved.iter().map(|(id, _)| id));
        }
    }
}

pub fn report(store: &Store, alert: Alert) -> Result<AlertReport> {
    Ok(AlertReport { bursts: store.read(|database| search::by_ids(database, &alert.incident.burst_ids))?, alert })
}

/// Raises the alerts that no burst brings, for as long as their causes last.
pub fn watch_faults(state: &State) {
    for tick in 0u64.. {
        thread::sleep(CHECK_EVERY);
        let faults = [
            (Kind::SensorFault, "The cell is not being heard", state.monitor.input().fault),
            (Kind::StoreFault, "Bursts are not being stored", state.recorder.fault()),
        ];
        for (kind, summary, cause) in faults.into_iter().filter(|_| tick % 4 == 0) {
            let incident = cause.map(|cause| Incident::of_fault(kind, summary, format!("The cause: {cause}.")));
            incident.into_iter().for_each(|incident| state.alerts.raise(incident, state.run().origin.simulated));
        }
        state.alerts.save(&state.store);
    }
}
