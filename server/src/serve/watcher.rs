//! Judges every burst and raises its alerts, whether or not a browser is open.

use std::sync::{Arc, mpsc::Receiver};

use anyhow::Result;
use prachprint_shared::{
    alert::{Kind, Sentry},
    recording::Recorded,
    time,
    verdict::{Assessment, Heard, Who},
    wire::StreamedBurst,
};
use rayon::prelude::*;

use super::{
    fleet::{self, Deployment},
    state::{Bench, State},
    store::{bursts::Entry, runs::Run},
    thinning::Thinning,
};
use crate::output::warn;

/// Judged side by side. Cores idle as each batch ends, but a smaller one frees the bench sooner.
const BATCH: usize = 256;
/// Fewer than this are not worth waking other threads for.
const LEAST_SHARED: usize = 4;

pub struct Arrival {
    pub run: Arc<Run>,
    pub recorded: Recorded,
    /// By the samples' own clock, if they have one.
    pub air_time_s: Option<f64>,
}

pub enum Message {
    Burst(Box<Arrival>),
    /// A recording has been read to its end.
    End,
}

#[derive(Default)]
struct Watcher {
    sentry: Sentry,
    thinning: Thinning,
}

pub fn watch(state: &State, waiting: &Receiver<Message>) {
    let mut watcher = Watcher::default();
    while let Ok(first) = waiting.recv() {
        let (mut batch, mut has_ended) = (Vec::new(), false);
        for message in [first].into_iter().chain(waiting.try_iter().take(BATCH - 1)) {
            has_ended = matches!(message, Message::End);
            if let Message::Burst(arrival) = message {
                batch.push(*arrival);
            }
        }
        watcher.take(state, batch);
        if has_ended {
            state.recorder.flush();
            state.monitor.finished();
        }
    }
}

impl Watcher {
    fn take(&mut self, state: &State, mut batch: Vec<Arrival>) {
        let bench = &mut *state.bench.lock();
        // The cell may have changed while they waited.
        let run = state.run();
        batch.retain(|arrival| arrival.run.id == run.id);
        let assess = |arrival: &Arrival| bench.judge.assess(&arrival.recorded.burst);
        let assessments: Vec<_> = batch.par_iter().with_min_len(LEAST_SHARED).map(assess).collect();
        for (arrival, assessment) in batch.into_iter().zip(assessments) {
            if let Err(error) = assessment.and_then(|assessment| self.rule(state, bench, arrival, assessment)) {
                warn(format!("a burst could not be judged: {error:#}"));
            }
        }
    }

    fn rule(&mut self, state: &State, bench: &mut Bench, arrival: Arrival, assessment: Assessment) -> Result<()> {
        let Arrival { run, recorded: Recorded { mut burst, label, time_s }, air_time_s } = arrival;
        let (id, time_s) = (bench.last_burst + 1, time_s.unwrap_or_else(time::now_s));
        let ruling = bench.judge.enter(assessment, Heard { burst_id: id, time_s }, None)?;
        bench.last_burst = id;
        bench.verdict_counts[ruling.judgement.verdict as usize] += 1;
        let incidents = self.sentry.hear(&ruling, id, air_time_s);

        let may_be_thinned = air_time_s.filter(|_| run.origin.live && label.is_none());
        if may_be_thinned.is_some_and(|air_time_s| !self.thinning.keeps(air_time_s, ruling.who.as_ref())) {
            burst.clip.samples = Vec::new();
        }
        let streamed = StreamedBurst { id, time_s, label, burst };
        if run.origin.live {
            state.feed.add(&streamed);
        }
        let stranger = if let Some(Who::Stranger(number)) = ruling.who { Some(number) } else { None };
        let judged = Deployment::judged(bench.deployment.as_deref(), ruling.judgement);
        let simulated = run.origin.simulated;
        state.recorder.add(Entry { run, streamed, judged, stranger });

        // A phone that is being enrolled is a stranger until that is done.
        let is_wanted = |kind| kind != Kind::Stranger || !fleet::is_enrolling(state);
        for incident in incidents.into_iter().filter(|incident| is_wanted(incident.kind)) {
            state.alerts.raise(incident, simulated);
        }
        Ok(())
    }
}
