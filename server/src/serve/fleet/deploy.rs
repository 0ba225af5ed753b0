//! Puts a version of the model to work.

use std::sync::Arc;

use anyhow::Result;
use prachprint_shared::{
    cell::Cell,
    model::Model,
    verdict::{Heard, Judge, Judgement},
    wire::DeployedModel,
};

use crate::{
    output::warn,
    serve::{
        state::State,
        store::{
            bursts::{self, Judged},
            clips::{self, Which},
            models,
            runs::{self, Run},
            settings,
        },
    },
};

/// A new judge learns the latest strangers from their latest bursts, so that they keep their numbers.
const STRANGERS_RECALLED: usize = 36;
const BURSTS_RECALLED: usize = 12;

pub struct Deployment {
    pub id: u64,
    pub model: Arc<Model>,
    /// In the order of the model's labels.
    pub handsets: Vec<u64>,
}

impl Deployment {
    /// Refuses a version that does not fit the run's cell.
    fn load(state: &State, run: &Run, id: u64) -> Result<Arc<Self>> {
        state.store.read(|database| {
            let model = models::load(database, &run.origin, id)?;
            model.description.check_fits(&run.cell)?;
            let handsets = models::handsets_of(database, id)?.into_iter().map(|(handset, _)| handset).collect();
            Ok(Arc::new(Self { id, model: Arc::new(model), handsets }))
        })
    }

    pub fn id_of(&self, name: &str) -> Option<u64> {
        Some(self.handsets[self.model.description.labels.iter().position(|label| label == name)?])
    }

    pub fn described(&self) -> DeployedModel {
        DeployedModel { id: self.id, description: self.model.description.clone() }
    }

    pub fn judged(deployment: Option<&Self>, judgement: Judgement) -> Judged {
        let closest =
            deployment.zip(judgement.closest.as_deref()).and_then(|(deployment, name)| deployment.id_of(name));
        Judged { judgement, model: deployment.map(|deployment| deployment.id), closest }
    }
}

/// Deploys a version, or none. The caller holds `editing`.
pub(super) fn switch_to(state: &State, id: Option<u64>) -> Result<()> {
    let run = state.run();
    let deployment = id.map(|id| Deployment::load(state, &run, id)).transpose()?;
    state.store.write(|database| settings::MODEL.set(database, &run.origin, &id))?;
    install(state, run, deployment)
}

/// As a new version, unless the store has that `file`. The caller holds `editing`.
pub(super) fn add_version(state: &State, model: &Model, file: &[u8], note: &str) -> Result<()> {
    let run = state.run();
    model.description.check_fits(&run.cell)?;
    switch_to(state, Some(state.store.write(|database| models::add(database, &run.origin, model, file, note))?))
}

pub fn deploy_file(state: &State, file: &[u8], note: &str) -> Result<()> {
    let model = Model::from_bytes(file)?;
    let _editing = state.editing.lock();
    add_version(state, &model, file, note)
}

pub fn deploy_version(state: &State, id: u64) -> Result<()> {
    let _editing = state.editing.lock();
    switch_to(state, Some(id))
}

/// Goes on with the version that was last deployed, if it fits the cell.
pub fn resume(state: &State) -> Result<()> {
    resume_in(state, state.run())
}

fn resume_in(state: &State, run: Arc<Run>) -> Result<()> {
    let id = state.store.read(|database| settings::MODEL.get(database, &run.origin))?.flatten();
    let load = |id| {
        Deployment::load(state, &run, id).map_err(|error| warn(format!("the stored model is not used: {error:#}"))).ok()
    };
    let deployment = id.and_then(load);
    install(state, run, deployment)
}

/// Begins a run on another cell, and remembers it for the next start.
pub fn change_cell(state: &State, cell: &Cell) -> Result<()> {
    let _editing = state.editing.lock();
    let origin = state.run().origin.clone();
    if state.control.radio().is_none() && !origin.is_demonstration {
        state.monitor.input().tuning.map(|tuning| tuning.prach_offsets_hz(cell)).transpose()?;
    }
    state.recorder.flush();
    let run = state.store.write(|database| {
        settings::CELL.set(database, &origin, cell)?;
        runs::begin(database, &origin, cell)
    })?;
    *state.enrolling.lock() = None;
    resume_in(state, Arc::new(run))
}

fn install(state: &State, run: Arc<Run>, deployment: Option<Arc<Deployment>>) -> Result<()> {
    let mut judge = match &deployment {
        Some(deployment) => Judge::new(&run.cell, deployment.model.clone())?,
        None => Judge::without_model(&run.cell),
    };
    state.recorder.flush();
    recall_strangers(state, &run, &mut judge)?;
    let last_stored = state.store.read(bursts::totals)?.last_stranger;

    let bench = &mut *state.bench.lock();
    *judge.last_stranger() = last_stored.max(*bench.judge.last_stranger());
    (bench.judge, bench.deployment) = (judge, deployment.clone());
    *state.deployment.lock() = deployment;
    if run.id != state.run().id {
        state.feed.clear();
        state.run.send_replace(run);
    }
    Ok(())
}

fn recall_strangers(state: &State, run: &Run, judge: &mut Judge) -> Result<()> {
    let mut numbers = Vec::new();
    for (number, _) in state.alerts.strangers() {
        numbers.extend((!numbers.contains(&number) && numbers.len() < STRANGERS_RECALLED).then_some(number));
    }
    for number in numbers.into_iter().rev() {
        let latest =
            state.store.read(|database| clips::read(database, run, Which::OfStranger(number), BURSTS_RECALLED))?;
        // One whose bursts are labelled has been enrolled. If it comes back after it is retired, that is news.
        if latest.iter().any(|(streamed, _)| streamed.label.is_some()) {
            continue;
        }
        for (streamed, _) in latest.into_iter().rev() {
            let heard = Heard { burst_id: streamed.id, time_s: streamed.time_s };
            judge.enter(judge.assess(&streamed.burst)?, heard, Some(number))?;
        }
    }
    Ok(())
}
