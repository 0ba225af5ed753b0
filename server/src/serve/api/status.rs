//! How things stand: the input, the handsets, and counters.

use axum::Json;
use prachprint_shared::{
    verdict::{Card, Verdict},
    wire::{InputState, Status},
};

use super::{ApiError, Shared, blocking};

/// The cell, the input's health and the deployed model.
#[utoipa::path(get, path = "/api/status", responses((status = OK, description = "The present state", body = Status)))]
pub async fn status(state: Shared) -> Result<Json<Status>, ApiError> {
    blocking(&state, |state| Ok(Json(state.status()))).await
}

/// A card for each enrolled handset and each stranger, from the bursts since the model was deployed.
#[utoipa::path(get, path = "/api/handsets", responses((status = OK, description = "Strangers first", body = Vec<Card>)))]
pub async fn handsets(state: Shared) -> Result<Json<Vec<Card>>, ApiError> {
    blocking(&state, |state| Ok(Json(state.bench().judge.cards()))).await
}

/// Counters for Prometheus.
#[utoipa::path(get, path = "/metrics", responses((status = OK, description = "Prometheus's text format", body = String)))]
pub async fn metrics(state: Shared) -> Result<String, ApiError> {
    blocking(&state, |state| {
        let Status { input, bursts_stored, .. } = state.status();
        let bench = state.bench();
        let strangers = bench.judge.cards().iter().filter(|card| card.verdict == Some(Verdict::Unknown)).count();
        let head = |name: &str, help: &str| {
            format!(
                "# HELP prachprint_{name} {help}\n# TYPE prachprint_{name} {}\n",
                if name.ends_with("_total") { "counter" } else { "gauge" }
            )
        };
        let plain = [
            ("samples_total", "Samples received.", input.samples),
            ("bursts_total", "Bursts found.", input.bursts),
            ("bursts_stored", "Bursts in the store.", bursts_stored),
            ("strangers", "Strangers with enough evidence.", strangers as u64),
            ("input_fault", "1 while the cell is not being heard.", u64::from(input.state == InputState::Fault)),
            ("input_simulated", "1 if the input is simulated.", input.simulated.into()),
        ];
        let mut text: String = plain
            .iter()
            .map(|(name, help, value)| format!("{}prachprint_{name} {value}\n", head(name, help)))
            .collect();
        text += &head("verdicts_total", "Bursts by verdict.");
        for verdict in [Verdict::Known, Verdict::Unknown, Verdict::Unsure] {
            text += &format!(
                "prachprint_verdicts_total{{verdict=\"{verdict}\"}} {}\n",
                bench.verdict_counts[verdict as usize]
            );
        }
        Ok(text)
    })
    .await
}
