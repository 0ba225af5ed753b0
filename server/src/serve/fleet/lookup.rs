//! What the store and the deployed model say of one handset.

use anyhow::Result;

use crate::serve::{
    state::State,
    store::{
        clips::{self, Which},
        handsets,
    },
};

pub fn name_of(state: &State, id: u64) -> Result<String> {
    state.store.read(|database| handsets::name_of(database, &state.run().origin, id))
}

pub fn is_enrolled(state: &State, id: u64) -> bool {
    state.deployment().is_some_and(|deployment| deployment.handsets.contains(&id))
}

/// Labelled ones, with their samples, on this cell.
pub fn has_bursts(state: &State, id: u64) -> Result<bool> {
    Ok(!state.store.read(|database| clips::read(database, &state.run(), Which::LabelledAs(id), 1))?.is_empty())
}
