//! Judges the stored bursts again with the deployed model, in the background. It raises no alerts.

use std::{sync::Arc, thread};

use anyhow::{Context, Result, ensure};
use prachprint_shared::{verdict::Judge, wire::Rejudging};
use rayon::prelude::*;

use super::Deployment;
use crate::serve::{
    state::State,
    store::{
        bursts,
        clips::{self, Which},
    },
};

const BATCH: usize = 64;

pub fn rejudge(state: &Arc<State>) -> Result<Rejudging> {
    let deployment = state.deployment().context("no model is deployed")?;
    let mut current = state.rejudging.lock();
    let is_busy = current.as_ref().is_some_and(|earlier| earlier.progress < 1.0 && earlier.stopped.is_none());
    ensure!(!is_busy, "the stored bursts are being judged again already");
    let (state, begun) = (state.clone(), Rejudging { model_id: deployment.id, ..Rejudging::default() });
    thread::spawn(move || {
        let stopped = pass(&state, &deployment).err().map(|error| format!("{error:#}"));
        state.rejudging.lock().iter_mut().for_each(|rejudging| match &stopped {
            Some(_) => rejudging.stopped = stopped.clone(),
            None => rejudging.progress = 1.0,
        });
    });
    Ok(current.insert(begun).clone())
}

fn pass(state: &State, deployment: &Arc<Deployment>) -> Result<()> {
    let run = state.run();
    let judge = Judge::new(&run.cell, deployment.model.clone())?;
    // One thread is left for the cell that is being watched.
    let pool = rayon::ThreadPoolBuilder::new().num_threads((rayon::current_num_threads() - 1).max(1)).build()?;
    state.recorder.flush();
    let (totals, mut after) = (state.store.read(bursts::totals)?, 0);
    loop {
        let mut batch = state.store.read(|database| clips::read(database, &run, Which::After(after), BATCH))?;
        batch.retain(|(streamed, _)| streamed.id <= totals.last_burst);
        let Some((last, _)) = batch.last() else { return Ok(()) };
        after = last.id;
        let judgements: Vec<_> = pool.install(|| {
            batch.par_iter().map(|(streamed, _)| judge.judgement(&streamed.burst)).collect::<Result<_>>()
        })?;

        let _editing = state.editing.lock();
        ensure!(
            state.deployment().is_some_and(|now| Arc::ptr_eq(&now, deployment)),
            "the model or its handsets changed"
        );
        let changed: u64 = state.store.write(|database| {
            let judged = judgements.into_iter().map(|judgement| Deployment::judged(Some(deployment), judgement));
            batch
                .iter()
                .zip(judged)
                .map(|((streamed, _), judged)| bursts::judge_again(database, streamed.id, &judged).map(u64::from))
                .sum()
        })?;
        if let Some(rejudging) = &mut *state.rejudging.lock() {
            (rejudging.judged, rejudging.changed) =
                (rejudging.judged + batch.len() as u64, rejudging.changed + changed);
            rejudging.progress = (rejudging.judged as f32 / totals.bursts as f32).min(0.999);
        }
    }
}
