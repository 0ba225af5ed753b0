//! Renaming, retiring, merging and forgetting handsets, and changing bursts' labels.

use anyhow::{Result, ensure};
use prachprint_shared::wire::{HandsetChange, Labelling, Outcome};

use super::{
    deploy::switch_to,
    lookup::{has_bursts, is_enrolled, name_of},
    revise::{check_can_learn, revise},
};
use crate::serve::{
    state::State,
    store::{bursts, handsets, models},
};

const MOST_RELABELLED: usize = 1000;

/// Loads the deployed version again, as the store now has it.
fn reload(state: &State) -> Result<()> {
    state.deployment().map_or(Ok(()), |deployment| switch_to(state, Some(deployment.id)))
}

/// Gives what was done, in words.
pub fn change(state: &State, id: u64, change: &HandsetChange) -> Result<(String, Outcome)> {
    let _editing = state.editing.lock();
    let name = name_of(state, id)?;
    let done = match change {
        HandsetChange::Name(new) => format!("Renamed {name} to {}", new.trim()),
        HandsetChange::Enrolled(true) => format!("Enrolled {name}"),
        HandsetChange::Enrolled(false) => format!("Retired {name}"),
        HandsetChange::MergeInto(heir) => format!("Merged {name} into {}", name_of(state, *heir)?),
    };
    let outcome = match change {
        HandsetChange::Name(new) => {
            state.store.write(|database| handsets::rename(database, &state.run().origin, id, new.trim()))?;
            reload(state).map(|()| Outcome::default())
        }
        HandsetChange::Enrolled(true) => revise(state, &[], &[id], &done),
        HandsetChange::Enrolled(false) if is_enrolled(state, id) => revise(state, &[id], &[], &done),
        HandsetChange::Enrolled(false) => Ok(Outcome::default()),
        HandsetChange::MergeInto(heir) => merge(state, id, *heir, &done),
    };
    Ok((done, outcome?))
}

pub fn enrol_named(state: &State, names: &[String]) -> Result<Outcome> {
    let _editing = state.editing.lock();
    let origin = &state.run().origin;
    let ids = state.store.write(|database| {
        names.iter().map(|name| handsets::named(database, origin, name)).collect::<Result<Vec<_>>>()
    })?;
    revise(state, &[], &ids, &format!("Enrolled {}", names.join(", ")))
}

fn merge(state: &State, id: u64, heir: u64, done: &str) -> Result<Outcome> {
    ensure!(id != heir, "a handset cannot be merged into itself");
    check_can_learn(state)?;
    let (was_enrolled, can_learn) = (is_enrolled(state, id), has_bursts(state, id)? || has_bursts(state, heir)?);
    ensure!(
        can_learn || is_enrolled(state, heir) || !was_enrolled,
        "that would lose the only fingerprint of the two: merge them the other way round"
    );
    let hand_over = || -> Result<()> {
        state.recorder.flush();
        while state.store.write(|database| handsets::hand_over_some(database, id, heir))? {}
        Ok(())
    };
    hand_over()?;
    let learnt: &[u64] = if can_learn && (was_enrolled || is_enrolled(state, heir)) { &[heir] } else { &[] };
    let outcome =
        if was_enrolled || !learnt.is_empty() { revise(state, &[id], learnt, done)? } else { Outcome::default() };
    // Bursts were given its name until the new version took over.
    hand_over()?;
    remove(state, id, Some(heir)).map(|()| outcome)
}

/// Removes its bursts and its fingerprint, from every version of the model. Gives its name.
pub fn forget(state: &State, id: u64) -> Result<String> {
    let _editing = state.editing.lock();
    let name = name_of(state, id)?;
    // First, so that no further burst is given its name.
    scrub(state, id)?;
    state.recorder.flush();
    let past_strangers = state.store.read(|database| handsets::past_strangers(database, id))?;
    while state.store.write(|database| handsets::delete_some_bursts(database, id, &past_strangers))? {}
    remove(state, id, None)?;
    state.feed.clear();
    reload(state)?;
    state.store.empty_log().map(|()| name)
}

fn scrub(state: &State, id: u64) -> Result<()> {
    let (name, origin) = (name_of(state, id)?, &state.run().origin);
    for version in state.store.read(|database| models::holding(database, id))? {
        let survives = state.store.write(|database| models::scrub(database, origin, version, &name))?;
        if state.deployment().is_some_and(|deployment| deployment.id == version) {
            switch_to(state, survives.then_some(version))?;
        }
    }
    Ok(())
}

fn remove(state: &State, id: u64, heir: Option<u64>) -> Result<()> {
    scrub(state, id)?;
    state.store.write(|database| handsets::remove(database, id, heir))
}

/// Labels bursts as the handset of that name, or as none. Gives its id, and those of the handsets that lost bursts.
pub(super) fn label(state: &State, ids: &[u64], name: Option<&str>) -> Result<(Option<u64>, Vec<u64>)> {
    let run = state.run();
    state.store.write(|database| {
        let handset = name.map(|name| handsets::named(database, &run.origin, name.trim())).transpose()?;
        let earlier = ids.iter().map(|id| bursts::label(database, &run, *id, handset)).collect::<Result<Vec<_>>>()?;
        Ok((handset, earlier.into_iter().flatten().collect()))
    })
}

/// Enrolled handsets that gain or lose bursts are learnt afresh.
pub fn relabel(state: &State, Labelling { bursts, handset }: &Labelling) -> Result<(String, Outcome)> {
    ensure!((1..=MOST_RELABELLED).contains(&bursts.len()), "give 1 to {MOST_RELABELLED} bursts, not {}", bursts.len());
    let _editing = state.editing.lock();
    let done = format!("Labelled {} bursts as {}", bursts.len(), handset.as_deref().unwrap_or("no handset's"));
    let (gained, mut touched) = label(state, bursts, handset.as_deref())?;
    touched.extend(gained);
    touched.sort_unstable();
    touched.dedup();
    touched.retain(|id| is_enrolled(state, *id) && check_can_learn(state).is_ok());
    let (mut learnt, mut emptied) = (Vec::new(), Vec::new());
    for id in touched {
        if has_bursts(state, id)? { &mut learnt } else { &mut emptied }.push(id);
    }
    let is_unchanged = learnt.is_empty() && emptied.is_empty();
    let mut outcome = if is_unchanged { Outcome::default() } else { revise(state, &emptied, &learnt, &done)? };
    for id in emptied {
        outcome.notes.push(format!("{} has no labelled burst left, and is retired", name_of(state, id)?));
    }
    Ok((done, outcome))
}
