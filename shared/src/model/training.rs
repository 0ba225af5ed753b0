//! Makes a model of any method from labelled features, and changes the handsets of one.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};

use super::{
    Classifier, Description, Method, Model, Progress, Scores,
    cnn::Networks,
    gallery::{self, Enrolled},
    neighbours::Neighbours,
};
use crate::{
    burst::Detection,
    features::{Features, fingerprint::Knots},
    verdict::reception_fault,
};

/// With fewer, a template's own errors begin to cost accuracy.
pub const ADVISED_BURSTS: usize = 20;
const FOLDS: usize = 4;
const MOST_PAIRS_NAMED: usize = 10;

#[derive(Clone, Copy)]
pub struct Example<'a> {
    /// An index into the description's labels.
    pub label: usize,
    pub day: Option<i64>,
    pub detection: &'a Detection,
    pub features: &'a Features,
}

pub struct Trained {
    pub model: Model,
    pub warnings: Vec<String>,
    /// The true label and the scores of bursts that were held out, if the method does that as it trains.
    pub held_out: Vec<(usize, Scores)>,
}

/// For each example, the fold in which it is held out, and whether folds are whole days.
/// They are if every handset was heard on two; otherwise they are runs of each handset's bursts.
pub fn folds(examples: &[Example]) -> (Vec<usize>, bool) {
    let classes = examples.iter().map(|example| example.label + 1).max().unwrap_or(0);
    let (mut days, mut counts) = (vec![BTreeSet::new(); classes], vec![0; classes]);
    for example in examples {
        days[example.label].insert(example.day);
        counts[example.label] += 1;
    }
    let by_day = days.iter().all(|days| days.len() != 1 && !days.contains(&None));
    let mut seen = vec![0; classes];
    let fold = |example: &Example| {
        let label = example.label;
        seen[label] += 1;
        if by_day {
            days[label].range(..example.day).count() * FOLDS.min(days[label].len()) / days[label].len()
        } else {
            (seen[label] - 1) * FOLDS / counts[label]
        }
    };
    (examples.iter().map(fold).collect(), by_day)
}

impl Model {
    /// Bursts that were badly received are left out, with a warning.
    pub fn train(mut description: Description, examples: &[Example], progress: Progress) -> Result<Trained> {
        description.check()?;
        let (examples, mut warnings) = well_received(examples);
        let Description { method, cell, labels, .. } = &description;
        let counts: Vec<usize> =
            (0..labels.len()).map(|label| examples.iter().filter(|example| example.label == label).count()).collect();
        if let Some(empty) = counts.iter().position(|count| *count == 0) {
            bail!(
                "{} has no burst that can be trained on{}",
                labels[empty],
                warnings.iter().map(|warning| format!(": {warning}")).collect::<String>()
            );
        }
        warnings.extend(labels.iter().zip(&counts).filter_map(|(label, count)| few_bursts(label, *count)));
        let mut held_out = Vec::new();
        let classifier = match method.networks(cell) {
            Some((architecture, scheme)) => Classifier::Networks(Networks::train(
                &architecture,
                scheme,
                labels.len(),
                &examples,
                &description.provenance,
                progress,
            )?),
            None if *method == Method::IqKnn => Classifier::Neighbours(Neighbours::new(
                examples.iter().map(|example| (example.label, example.features.numbers())),
                labels.len(),
            )?),
            None => {
                let mut handsets = vec![Vec::new(); labels.len()];
                for (example, fold) in examples.iter().zip(folds(&examples).0) {
                    handsets[example.label].push((example.features.fingerprint()?, fold));
                }
                let enrolled = gallery::enrol(&handsets, &Knots::of(cell))?;
                warnings.extend(enrolment_warnings(&enrolled, labels));
                held_out = enrolled.held_out;
                enrolled.gallery.into()
            }
        };
        progress(1.0);
        description.provenance.bursts = examples.len();
        Ok(Trained { model: Model { description, classifier }, warnings, held_out })
    }

    /// With one more handset, whose bursts all of `examples` are.
    pub fn with_handset(&self, label: &str, examples: &[Example]) -> Result<Trained> {
        let mut description = self.description.clone();
        description.labels.push(label.into());
        description.check()?;
        let (examples, mut warnings) = well_received(examples);
        let fingerprints = examples.iter().map(|example| example.features.fingerprint()).collect::<Result<Vec<_>>>()?;
        let enrolled = self
            .gallery()
            .context("only the default method can add a handset without training again")?
            .with(&fingerprints)?;
        warnings.extend(
            few_bursts(label, examples.len()).into_iter().chain(enrolment_warnings(&enrolled, &description.labels)),
        );
        description.provenance.bursts += examples.len();
        Ok(Trained {
            model: Model { description, classifier: enrolled.gallery.into() },
            warnings,
            held_out: Vec::new(),
        })
    }

    pub fn without_handset(&self, label: &str) -> Result<Self> {
        let gallery = self.gallery().context("only the default method can remove a handset without training again")?;
        let mut description = self.description.clone();
        let index = self.index_of(label)?;
        description.labels.remove(index);
        description.provenance.bursts = description.provenance.bursts.saturating_sub(gallery.templates()[index].bursts);
        Ok(Self { description, classifier: gallery.without(index)?.into() })
    }

    fn index_of(&self, label: &str) -> Result<usize> {
        self.description
            .labels
            .iter()
            .position(|own| own == label)
            .with_context(|| format!("no handset is named {label:?}"))
    }
}

fn well_received<'a>(examples: &[Example<'a>]) -> (Vec<Example<'a>>, Vec<String>) {
    let fault = |example: &Example| reception_fault(example.detection, Some(example.features));
    let mut faults = std::collections::BTreeMap::new();
    examples.iter().filter_map(fault).for_each(|fault| *faults.entry(fault).or_insert(0) += 1);
    let warnings = faults.iter().map(|(fault, count)| format!("{count} bursts were left out as {fault}")).collect();
    (examples.iter().filter(|example| fault(example).is_none()).copied().collect(), warnings)
}

fn few_bursts(label: &str, count: usize) -> Option<String> {
    (count < ADVISED_BURSTS).then(|| format!("{label} has only {count} bursts: enrol {} more", ADVISED_BURSTS - count))
}

fn enrolment_warnings(enrolled: &Enrolled, labels: &[String]) -> Vec<String> {
    let newest = labels[labels.len() - enrolled.left_out.len()..].iter().zip(&enrolled.left_out);
    let mut warnings: Vec<String> = newest
        .filter(|(_, count)| **count > 0)
        .map(|(label, count)| format!("{count} of {label}'s bursts were unlike the rest, and were left out"))
        .collect();
    let mut pairs = enrolled.too_alike.clone();
    pairs.sort_by(|a, b| b.2.total_cmp(&a.2));
    warnings.extend(pairs.iter().take(MOST_PAIRS_NAMED).map(|&(one, other, share)| {
        format!(
            "{} and {} are too alike: about {:.0}% of their bursts would be confused. Check that they are two phones, \
             and enrol more bursts or stronger ones",
            labels[one],
            labels[other],
            100.0 * share
        )
    }));
    warnings.extend(
        (pairs.len() > MOST_PAIRS_NAMED)
            .then(|| format!("{} more pairs are too alike", pairs.len() - MOST_PAIRS_NAMED)),
    );
    warnings
}
