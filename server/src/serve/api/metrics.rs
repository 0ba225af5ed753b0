//! Counters for Prometheus.

use std::sync::atomic::Ordering;

use prachprint_shared::{
    alert::Kind,
    verdict::Verdict,
    wire::{InputState, Status},
};

use super::{ApiError, Shared, access::Who, blocking};

/// Each sample is its labels, in their braces, and its value.
fn family(name: &str, help: &str, samples: impl IntoIterator<Item = (String, u64)>) -> String {
    let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
    let lines: String =
        samples.into_iter().map(|(labels, value)| format!("prachprint_{name}{labels} {value}\n")).collect();
    format!("# HELP prachprint_{name} {help}\n# TYPE prachprint_{name} {kind}\n{lines}")
}

/// Counters, in Prometheus's text format.
#[utoipa::path(get, path = "/metrics", responses((status = OK, body = String)))]
pub async fn metrics(state: Shared, caller: Who) -> Result<String, ApiError> {
    blocking(&state, move |state| {
        let Status { input, bursts_stored, open_alerts, store_fault, .. } = state.status(caller.identity())?;
        let (cards, verdict_counts) = {
            let bench = state.bench.lock();
            (bench.judge.cards(), bench.verdict_counts)
        };
        let strangers = cards.iter().filter(|card| card.verdict == Some(Verdict::Unknown)).count();
        let undelivered = state.alerts.matching(usize::MAX, |alert| alert.undelivered).len();
        let plain = [
            ("samples_total", "Samples received.", input.samples),
            ("gaps_total", "Breaks in the samples.", input.gaps),
            ("samples_lost_total", "Samples lost in gaps.", input.samples_lost),
            ("bursts_total", "Bursts found.", input.bursts),
            (
                "bursts_not_stored_total",
                "Bursts that could not be stored.",
                state.recorder.bursts_lost.load(Ordering::Relaxed),
            ),
            ("bursts_stored", "Bursts in the store.", bursts_stored),
            ("strangers", "Strangers with enough evidence.", strangers as u64),
            ("alerts_open", "Alerts that are not acknowledged.", open_alerts as u64),
            ("alerts_undelivered", "Alerts that the webhook has not taken.", undelivered as u64),
            ("input_running", "1 while the cell is being watched.", u64::from(input.state == InputState::Running)),
            ("input_fault", "1 while the input has failed.", u64::from(input.state == InputState::Fault)),
            ("store_fault", "1 while bursts are not being stored.", store_fault.is_some().into()),
            ("input_simulated", "1 if the input is simulated.", input.simulated.into()),
        ];
        let verdicts = Verdict::all().map(|verdict| format!("{{verdict=\"{verdict}\"}}"));
        let (kinds, raised) =
            (Kind::all().map(|kind| format!("{{kind=\"{kind}\"}}")), state.alerts.ledger.lock().raised);
        Ok(plain.map(|(name, help, value)| family(name, help, [(String::new(), value)])).concat()
            + &family("verdicts_total", "Bursts by verdict.", verdicts.into_iter().zip(verdict_counts))
            + &family("alerts_total", "Alerts raised.", kinds.into_iter().zip(raised)))
    })
    .await
}
