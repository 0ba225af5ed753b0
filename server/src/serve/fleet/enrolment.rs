//! Enrolling a phone: by hand from the bursts that it sends now, or from those that it sent as a stranger.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use prachprint_shared::{
    model::ADVISED_BURSTS,
    recording::check_label,
    verdict::{Reason, Verdict},
    wire::{Enrolment, LoggedBurst, Outcome, StrangerEnrolment},
};

use super::{
    handsets::label,
    revise::{MOST_OF_EACH, check_can_learn, revise},
};
use crate::{
    database::Missing,
    serve::{
        state::State,
        store::{
            clips::{self, Which},
            search::{self, Search},
        },
    },
};

/// One that is forgotten must not hold back stranger alerts for ever.
const LAPSES_AFTER: Duration = Duration::from_secs(15 * 60);
const LEAST_BURSTS: usize = 3;
/// In the occupied band. A weaker burst counts for less, as its noise is more.
const STRONG_SNR_DB: f32 = 25.0;
const MOST_CONSIDERED: u32 = 3000;

#[derive(Clone)]
pub struct Enrolling {
    name: String,
    after_burst: u64,
    begun: Instant,
}

fn current(state: &State) -> Option<Enrolling> {
    state.enrolling.lock().clone().filter(|enrolling| enrolling.begun.elapsed() < LAPSES_AFTER)
}

pub fn is_enrolling(state: &State) -> bool {
    current(state).is_some()
}

pub fn begin(state: &State, name: &str) -> Result<()> {
    check_label(name)?;
    check_can_learn(state)?;
    let after_burst = state.bench.lock().last_burst;
    *state.enrolling.lock() = Some(Enrolling { name: name.trim().into(), after_burst, begun: Instant::now() });
    Ok(())
}

/// How it is going, and the bursts that would be enrolled.
fn gather(state: &State, Enrolling { name, after_burst, .. }: Enrolling) -> Result<(Enrolment, Vec<u64>)> {
    let heard = state.store.read(|database| search::after(database, after_burst, MOST_CONSIDERED))?;
    let (mut usable, mut passed_over) = (Vec::<&LoggedBurst>::new(), BTreeMap::<String, usize>::new());
    for burst in heard.iter().filter(|burst| burst.has_samples && burst.label.is_none()) {
        let other = burst
            .judgement
            .closest
            .as_ref()
            .filter(|closest| **closest != name && burst.judgement.verdict != Verdict::Unknown);
        let why_not = match (burst.judgement.reason, other) {
            (None | Some(Reason::Ambiguous), Some(other)) => format!("taken for {other}, which is enrolled already."),
            (None | Some(Reason::Ambiguous | Reason::NoModel), _) => {
                usable.push(burst);
                continue;
            }
            (Some(reason), _) => format!("{reason}. {}", reason.advice()),
        };
        *passed_over.entry(why_not).or_default() += 1;
    }
    let strength: f32 =
        usable.iter().map(|burst| 10f32.powf((burst.detection.snr_db - STRONG_SNR_DB) / 10.0).min(1.0)).sum();
    let mut advice: Vec<String> =
        passed_over.iter().map(|(why_not, count)| format!("{count} left out: {why_not}")).collect();
    if usable.len() >= LEAST_BURSTS && strength < 0.5 * usable.len() as f32 {
        advice.push(format!("Its bursts are weak, so more are needed. {}", Reason::Weak.advice()));
    }
    let quality = (strength / ADVISED_BURSTS as f32).min(1.0);
    let enrolment = Enrolment { name, bursts_heard: heard.len(), bursts_usable: usable.len(), quality, advice };
    Ok((enrolment, usable.iter().take(MOST_OF_EACH).map(|burst| burst.id).collect()))
}

pub fn progress(state: &State) -> Result<Option<Enrolment>> {
    current(state).map(|enrolling| Ok(gather(state, enrolling)?.0)).transpose()
}

/// Gives what was done, in words.
pub fn confirm(state: &State) -> Result<(String, Outcome)> {
    let _editing = state.editing.lock();
    state.recorder.flush();
    let (enrolment, ids) = gather(state, current(state).ok_or_else(|| Missing("enrolment under way".into()))?)?;
    let done = enrol(state, &enrolment.name, &ids)?;
    *state.enrolling.lock() = None;
    Ok(done)
}

pub fn enrol_stranger(
    state: &State,
    StrangerEnrolment { name, stranger }: &StrangerEnrolment,
) -> Result<(String, Outcome)> {
    let _editing = state.editing.lock();
    state.recorder.flush();
    let ids: Vec<u64> = state.store.read(|database| {
        let is_stored =
            !Search { stranger: Some(*stranger), limit: Some(1), ..Search::default() }.find(database)?.is_empty();
        ensure!(is_stored, Missing(format!("burst of stranger {stranger} in the store")));
        let found = clips::read(database, &state.run(), Which::OfStranger(*stranger), MOST_OF_EACH)?;
        Ok(found.iter().filter(|(streamed, _)| streamed.label.is_none()).map(|(streamed, _)| streamed.id).collect())
    })?;
    enrol(state, name.trim(), &ids)
}

fn enrol(state: &State, name: &str, ids: &[u64]) -> Result<(String, Outcome)> {
    check_can_learn(state)?;
    ensure!(
        ids.len() >= LEAST_BURSTS,
        "there are {} usable bursts, and enrolling needs at least {LEAST_BURSTS}",
        ids.len()
    );
    let (handset, _) = label(state, ids, Some(name))?;
    let done = format!("Enrolled {name}");
    let outcome = revise(state, &[], handset.as_slice(), &done)?;
    let bursts = state.store.read(|database| search::by_ids(database, ids))?;
    for (number, alert) in state.alerts.strangers() {
        if 2 * bursts.iter().filter(|burst| burst.stranger == Some(number)).count() > bursts.len() {
            state.alerts.acknowledge(alert, &format!("enrolment as {name}"))?;
        }
    }
    Ok((done, outcome))
}
