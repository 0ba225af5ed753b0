//! Checks claims against the stored verdicts.

use std::time::Duration;

use anyhow::{Result, ensure};
use prachprint_shared::{
    alert::{Claim, Finding, Standing},
    standard::PREAMBLES_PER_CELL,
    time,
    wire::LoggedBurst,
};

use super::{
    state::State,
    store::{models, search::Search},
};

const USUAL_TOLERANCE_S: f64 = 0.25;
const MOST_TOLERANCE_S: f64 = 5.0;
/// From a burst on the air to its verdict, at the worst that is usual.
const LAG_S: f64 = 0.5;

/// How long until every burst that `claim` could be about has been judged.
pub fn wait_for(claim: &Claim) -> Result<Duration> {
    let (tolerance_s, ahead_s) = (claim.tolerance_s.unwrap_or(USUAL_TOLERANCE_S), claim.time_s - time::now_s());
    ensure!(
        usize::from(claim.preamble) < PREAMBLES_PER_CELL,
        "the preamble is {}, but must be 0 to 63",
        claim.preamble
    );
    ensure!(
        (0.0..=MOST_TOLERANCE_S).contains(&tolerance_s),
        "tolerance_s is {tolerance_s}, but must be 0 to {MOST_TOLERANCE_S}"
    );
    ensure!(
        ahead_s < MOST_TOLERANCE_S,
        "time_s is {ahead_s:.0} s in the future: give seconds since 1970, and check the clock"
    );
    Ok(Duration::from_secs_f64((ahead_s + tolerance_s + LAG_S).max(0.0)))
}

/// Raises an alert if it is contradicted.
pub fn check(state: &State, claim: &Claim) -> Result<Finding> {
    let deployment = state.deployment().filter(|deployment| deployment.id_of(&claim.handset).is_some());
    let Some(deployment) = deployment else { anyhow::bail!("no enrolled handset is named {:?}", claim.handset) };
    state.recorder.flush();
    let strangers = state.alerts.strangers();
    let near = Search::near(claim.time_s, claim.tolerance_s.unwrap_or(USUAL_TOLERANCE_S), claim.preamble);
    let finding = state.store.read(|database| {
        let standing = |burst: &LoggedBurst| -> Result<Standing> {
            // A model that had never heard of the handset says nothing against it.
            let handsets = burst.model_id.map(|id| models::handsets_of(database, id)).transpose()?;
            if handsets.iter().flatten().all(|(_, name)| *name != claim.handset) {
                return Ok(Standing::Undecided);
            }
            let is_confirmed = strangers.iter().any(|(number, _)| burst.stranger == Some(*number));
            Ok(claim.against(&burst.judgement, deployment.model.novelty_threshold(), is_confirmed))
        };
        let bursts = near.find(database)?;
        let standings = bursts.iter().map(standing).collect::<Result<Vec<_>>>()?;
        Ok(Finding { standing: standings.into_iter().min().unwrap_or(Standing::Unheard), bursts })
    })?;
    if let Some(incident) = claim.incident(&finding) {
        state.alerts.raise(incident, finding.bursts[0].simulated);
    }
    Ok(finding)
}
