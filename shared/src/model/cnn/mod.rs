//! The published method's networks, and the FDE baseline's: one for each preamble, for each root, or for all.

mod block;
mod kernels;
mod network;
mod pooling;
mod training;

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering},
};

use anyhow::{Result, ensure};
pub use network::Architecture;
use network::Network;
use rayon::prelude::*;

use super::{Example, Progress, Provenance, Scores, Tensors};
use crate::{burst::Detection, features::Features, random::Random, standard::LONG_LENGTH};

/// Which bursts share a network.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheme {
    ByPreamble,
    ByRoot,
    One,
}

impl Scheme {
    fn key(self, detection: &Detection) -> usize {
        match self {
            Self::ByPreamble => detection.preamble.into(),
            Self::ByRoot => detection.root.into(),
            Self::One => 0,
        }
    }

    /// What the names of a network's tensors begin with.
    fn prefix(self, key: usize) -> String {
        match self {
            Self::ByPreamble => format!("preamble{key}"),
            Self::ByRoot => format!("root{key}"),
            Self::One => format!("all{key}"),
        }
    }
}

pub struct Networks {
    scheme: Scheme,
    by_key: BTreeMap<usize, Network>,
}

impl Networks {
    pub fn train(
        architecture: &Architecture,
        scheme: Scheme,
        classes: usize,
        examples: &[Example],
        provenance: &Provenance,
        progress: Progress,
    ) -> Result<Self> {
        let mut groups: BTreeMap<usize, Vec<&Example>> = BTreeMap::new();
        examples.iter().for_each(|example| groups.entry(scheme.key(example.detection)).or_default().push(example));
        let epochs = |group: &[&Example]| provenance.epochs.unwrap_or_else(|| training::epochs_for(group.len()));
        let total: usize = groups.values().map(|group| group.len() * epochs(group)).sum();
        let done = AtomicUsize::new(0);
        let advance = |count: usize| progress((done.fetch_add(count, Ordering::Relaxed) + count) as f64 / total as f64);
        let train = |(key, group): (usize, Vec<&Example>)| {
            Ok((
                key,
                training::train(
                    architecture,
                    classes,
                    &group,
                    epochs(&group),
                    &mut Random::new(provenance.seed, key as u64),
                    &advance,
                )?,
            ))
        };
        Ok(Self { scheme, by_key: groups.into_par_iter().map(train).collect::<Result<_>>()? })
    }

    /// `None` if no network serves this burst's preamble.
    pub fn score(&self, detection: &Detection, features: &Features) -> Result<Option<Scores>> {
        let network = self.by_key.get(&self.scheme.key(detection));
        network.map(|network| Ok(Scores::closed_set(&network.infer(features.numbers())?))).transpose()
    }

    pub fn to_tensors(&self) -> Result<Tensors> {
        let mut tensors = Tensors::default();
        self.by_key.iter().try_for_each(|(key, network)| network.store(&self.scheme.prefix(*key), &mut tensors))?;
        Ok(tensors)
    }

    pub fn from_tensors(
        tensors: &mut Tensors,
        architecture: &Architecture,
        scheme: Scheme,
        classes: usize,
    ) -> Result<Self> {
        let keys: Vec<usize> =
            (0..LONG_LENGTH).filter(|key| tensors.has(&format!("{}.dense.bias", scheme.prefix(*key)))).collect();
        ensure!(!keys.is_empty(), "it has no tensor named like {}.dense.bias", scheme.prefix(0));
        let load = |key| Ok((key, Network::load(architecture, classes, &scheme.prefix(key), tensors)?));
        Ok(Self { scheme, by_key: keys.into_iter().map(load).collect::<Result<_>>()? })
    }
}
