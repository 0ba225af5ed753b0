//! The result of testing one method under one condition.

use serde::{Deserialize, Serialize};

use super::{
    Experiment,
    metrics::{Reliability, Roc, Share},
};
use crate::{
    model::{Method, Scores},
    verdict::Verdict,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub experiment: Experiment,
    /// Null in the check for leaks, which uses no method.
    pub method: Option<Method>,
    /// The name of a model that was given, and not trained here.
    pub model: Option<String>,
    pub condition: String,
    /// The condition as a number, in a sweep.
    pub x: Option<f64>,
    pub split: String,
    /// The share of `bursts` whose closest handset is the right one. A burst with no model counts as wrong.
    pub accuracy: f64,
    /// 95%, by Wilson's method.
    pub interval: [f64; 2],
    /// Test bursts from enrolled handsets; in a fusion, groups of them.
    pub bursts: usize,
    pub no_model: usize,
    /// Test bursts that the receiver did not find. They are not among `bursts`.
    pub missed: usize,
    pub known: usize,
    pub unknown: usize,
    pub unsure: usize,
    pub labels: Vec<String>,
    /// A row for each true handset, a column for each closest one.
    pub confusion: Vec<Vec<usize>>,
    pub trained_on: usize,
    pub train_s: f64,
    pub strangers: Option<Roc>,
    pub calibration: Option<Reliability>,
    pub overlap_detected: Option<Share>,
    pub sir_db: Option<f32>,
    pub simulated: bool,
    pub warnings: Vec<String>,
}

/// What a model said of one test burst.
#[derive(Clone)]
pub struct Call {
    pub item: usize,
    /// Among the model's handsets; `None` for a stranger.
    pub truth: Option<usize>,
    pub verdict: Verdict,
    pub scores: Option<Scores>,
}

impl Call {
    pub fn closest(&self) -> Option<usize> {
        self.scores.as_ref().map(Scores::closest)
    }
}

/// A trial, with what a page needs to lead from a figure to its bursts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub trial: Trial,
    /// For each cell of the confusion matrix, row by row: some of its bursts, as items of the dataset.
    pub examples: Vec<Vec<usize>>,
    /// Test bursts on a plane, each with the name of its true handset.
    pub map: Vec<(String, [f32; 2])>,
}

const MOST_EXAMPLES: usize = 50;

impl Outcome {
    /// Fills in the figures of `trial`, whose labels must be the model's.
    pub fn new(mut trial: Trial, calls: &[Call]) -> Self {
        let classes = trial.labels.len();
        let mut examples = vec![Vec::new(); classes * classes];
        trial.confusion = vec![vec![0; classes]; classes];
        for (call, truth) in calls.iter().filter_map(|call| Some((call, call.truth?))) {
            trial.bursts += 1;
            *match call.verdict {
                Verdict::Known => &mut trial.known,
                Verdict::Unknown => &mut trial.unknown,
                Verdict::Unsure => &mut trial.unsure,
            } += 1;
            let Some(closest) = call.closest() else {
                trial.no_model += 1;
                continue;
            };
            trial.confusion[truth][closest] += 1;
            examples[truth * classes + closest]
                .extend((trial.confusion[truth][closest] <= MOST_EXAMPLES).then_some(call.item));
        }
        let right = Share::new((0..classes).map(|label| trial.confusion[label][label]).sum(), trial.bursts);
        (trial.accuracy, trial.interval) = (right.share, right.interval);
        trial.strangers = Roc::new(calls);
        Self { trial, examples, map: Vec::new() }
    }
}

impl Trial {
    /// The model's name, or else the method's.
    pub fn subject(&self) -> &str {
        self.model.as_deref().or(self.method.map(Method::name)).unwrap_or("nearest neighbours")
    }
}
