//! Trains and tests on a dataset's bursts. Their features are extracted once for each kind, on all cores.

use std::{
    collections::BTreeSet,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::{Dataset, Plan, conditions::Treatment, degrade::Degrader, trial::Call};
use crate::{
    burst::{Burst, Detection},
    features::{Extractor, Features, Kind},
    model::{Description, Example, Method, Model, Progress, Trained},
    random::Random,
    verdict::Judged,
};

pub struct Workbench<'a> {
    pub data: &'a Dataset,
    pub extractor: Extractor,
    kind: Kind,
    features: Vec<OnceLock<Features>>,
}

/// Reports each of `total` steps, from any thread.
fn counter<'a>(total: usize, progress: impl Fn(f64) + Sync + 'a) -> impl Fn() + Sync + 'a {
    let done = AtomicUsize::new(0);
    move || progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / total as f64)
}

impl<'a> Workbench<'a> {
    pub fn new(data: &'a Dataset, kind: Kind) -> Self {
        Self {
            data,
            extractor: Extractor::new(&data.cell),
            kind,
            features: data.items.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn features(&self, item: usize) -> &Features {
        self.features[item].get_or_init(|| self.extractor.features(self.kind, &self.data.items[item].burst))
    }

    pub fn extract(&self, items: &[usize], progress: Progress) {
        let step = counter(items.len(), progress);
        items.par_iter().for_each(|&item| {
            self.features(item);
            step();
        });
    }

    /// The handsets among `items` in order of name, and the items as examples. `labels` gives each item's handset.
    pub fn examples(&self, items: &[usize], labels: &[usize]) -> (Vec<String>, Vec<Example<'_>>) {
        let name = |item: usize| &self.data.labels[labels[item]];
        // Shorter first, so that UE2 comes before UE10.
        let sorted: BTreeSet<(usize, &String)> = items.iter().map(|&item| (name(item).len(), name(item))).collect();
        let names: Vec<String> = sorted.into_iter().map(|(_, name)| name.clone()).collect();
        let example = |&item: &usize| Example {
            label: names.partition_point(|other| (other.len(), other) < (name(item).len(), name(item))),
            day: self.data.items[item].day,
            detection: &self.data.items[item].burst.detection,
            features: self.features(item),
        };
        let examples = items.iter().map(example).collect();
        (names, examples)
    }

    /// Of a model that is to be trained on `items`.
    pub fn description(&self, method: Method, labels: Vec<String>, items: &[usize]) -> Description {
        let mut description = Description::new(method, &self.data.cell, labels);
        let sources: BTreeSet<usize> = items.iter().map(|&item| self.data.items[item].source).collect();
        description.provenance.sources = sources.iter().map(|&source| self.data.sources[source].name.clone()).collect();
        description.provenance.simulated = sources.iter().any(|&source| self.data.sources[source].simulated);
        description.provenance.bursts = items.len();
        description
    }

    pub fn train(
        &self,
        method: Method,
        items: &[usize],
        labels: &[usize],
        plan: &Plan,
        progress: Progress,
    ) -> Result<Trained> {
        ensure!(!items.is_empty(), "there is no burst to train on");
        let (names, examples) = self.examples(items, labels);
        let mut description = self.description(method, names, items);
        description.false_alarm_rate = plan.false_alarm_rate;
        (description.provenance.seed, description.provenance.epochs) = (plan.seed, plan.epochs);
        Model::train(description, &examples, progress)
    }

    /// The calls on those of `items` that are still received after `treatment`, with how they were received.
    pub(super) fn test(
        &self,
        model: &Model,
        items: &[usize],
        labels: &[usize],
        treatment: Treatment,
        seed: u64,
        progress: Progress,
    ) -> Result<Vec<(Call, Detection)>> {
        let step = counter(items.len(), progress);
        let call = |&item: &usize| -> Result<Option<(Call, Detection)>> {
            step();
            let judge = |detection: &Detection, features: &Features| {
                let Judged { judgement, scores, .. } = model.judge(detection, features)?;
                let truth = model.description.labels.iter().position(|name| *name == self.data.labels[labels[item]]);
                Ok((Call { item, truth, verdict: judgement.verdict, scores }, detection.clone()))
            };
            let (burst, degrader, random) =
                (&self.data.items[item].burst, Degrader(&self.extractor), &mut Random::new(seed, item as u64));
            let degraded = match treatment {
                Treatment::Noise { snr_db } => degrader.with_noise(burst, snr_db, random)?,
                Treatment::Overlap { ratio } => degrader.overlapped(burst, self.partner(item, items, random), ratio)?,
                _ => return judge(&burst.detection, self.features(item)).map(Some),
            };
            degraded.map(|burst| judge(&burst.detection, &self.extractor.features(self.kind, &burst))).transpose()
        };
        items.par_iter().filter_map(|item| call(item).transpose()).collect()
    }

    /// Another handset's burst on the same preamble, or the nearest to that among `items`.
    fn partner(&self, item: usize, items: &[usize], random: &mut Random) -> &Burst {
        let own = &self.data.items[item];
        let from_anywhere = items.iter().cycle().skip(random.below(items.len())).take(items.len().min(2000));
        let others = from_anywhere.map(|&other| &self.data.items[other]);
        &others
            .min_by_key(|other| {
                (other.label == own.label, other.burst.detection.preamble != own.burst.detection.preamble)
            })
            .unwrap_or(own)
            .burst
    }
}
