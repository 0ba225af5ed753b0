//! Models: from a burst's features to a score for each enrolled handset.

mod cnn;
mod description;
mod file;
pub mod gallery;
mod method;
mod neighbours;
mod tensors;
mod training;

use anyhow::Result;
pub use description::{DEFAULT_FALSE_ALARM_RATE, Description, Provenance, check_false_alarm_rate};
pub use file::MAX_MODEL_BYTES;
pub use method::Method;
pub use neighbours::Neighbours;
use tensors::Tensors;
pub use training::{ADVISED_BURSTS, Example, Trained, folds};

use self::{
    cnn::Networks,
    gallery::{Factors, Gallery},
};
use crate::{
    burst::Detection,
    features::Features,
    stats::{highest, log_softmax},
};

/// Is told the share of some work that is done.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

pub struct Model {
    pub description: Description,
    classifier: Classifier,
}

enum Classifier {
    Gallery(Box<Gallery>),
    Networks(Networks),
    Neighbours(Neighbours),
}

impl From<Gallery> for Classifier {
    fn from(gallery: Gallery) -> Self {
        Self::Gallery(Box::new(gallery))
    }
}

#[derive(Clone, Debug)]
pub struct Scores {
    /// For each handset, given that the burst is from an enrolled one.
    pub log_probabilities: Vec<f32>,
    /// Higher is less like any enrolled handset.
    pub novelty: f32,
}

impl Scores {
    fn new(log_likelihoods: &[f32], novelty: f32) -> Self {
        Self { log_probabilities: log_softmax(log_likelihoods), novelty }
    }

    /// For a method with no notion of a stranger, doubt between handsets is all the novelty there is.
    fn closed_set(logits: &[f32]) -> Self {
        let scores = Self::new(logits, 0.0);
        Self { novelty: 1.0 - scores.confidence(), ..scores }
    }

    pub fn closest(&self) -> usize {
        highest(&self.log_probabilities).unwrap_or(0)
    }

    pub fn confidence(&self) -> f32 {
        self.log_probabilities[self.closest()].exp()
    }
}

impl Model {
    /// No scores if the model has nothing for this burst's preamble. Only a gallery has factors.
    pub(crate) fn score(
        &self,
        detection: &Detection,
        features: &Features,
    ) -> Result<(Option<Scores>, Option<Factors>)> {
        Ok(match &self.classifier {
            Classifier::Gallery(gallery) => {
                let probe = gallery.probe(features.fingerprint()?);
                (Some(probe.scores()?), Some(probe.factors))
            }
            Classifier::Networks(networks) => (networks.score(detection, features)?, None),
            Classifier::Neighbours(neighbours) => (Some(neighbours.score(features.numbers())?), None),
        })
    }

    /// The novelty beyond which a burst is a stranger's, if this method can tell strangers.
    pub fn novelty_threshold(&self) -> Option<f32> {
        self.gallery().map(|gallery| gallery.calibration().threshold(self.description.false_alarm_rate))
    }

    pub fn gallery(&self) -> Option<&Gallery> {
        match &self.classifier {
            Classifier::Gallery(gallery) => Some(gallery),
            _ => None,
        }
    }
}
