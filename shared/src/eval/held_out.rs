//! How a newly trained model does on its user's own bursts, held out by day where there are days.

use anyhow::Result;

use super::{Outcome, Plan, Trial, Workbench, conditions::Treatment, trial::Call};
use crate::{
    model::{Progress, Trained, folds},
    verdict::Verdict,
};

/// For a model that was trained on all of `bench`'s bursts. `None` if they are too few to hold any out.
pub fn held_out(bench: &Workbench, trained: &Trained, plan: &Plan, progress: Progress) -> Result<Option<Trial>> {
    let (items, method) = (bench.data.side(false), trained.model.description.method);
    let labels = bench.data.true_labels();
    let (names, examples) = bench.examples(&items, &labels);
    let (folds, by_day) = folds(&examples);
    let calls: Vec<Call> = if trained.model.gallery().is_some() {
        let call = |(truth, scores): &(usize, _)| Call {
            item: 0,
            truth: Some(*truth),
            verdict: Verdict::Unsure,
            scores: Some(Clone::clone(scores)),
        };
        trained.held_out.iter().map(call).collect()
    } else {
        // Networks are slow to train, so one fold is held out: each handset's last.
        let mut last_folds = vec![0; names.len()];
        examples
            .iter()
            .zip(&folds)
            .for_each(|(example, fold)| last_folds[example.label] = last_folds[example.label].max(*fold));
        if last_folds.contains(&0) {
            return Ok(None);
        }
        let side = |held: bool| -> Vec<usize> {
            (0..items.len())
                .filter(|&at| (folds[at] == last_folds[examples[at].label]) == held)
                .map(|at| items[at])
                .collect()
        };
        let Ok(Trained { model, .. }) = bench.train(method, &side(false), &labels, plan, progress) else {
            return Ok(None);
        };
        bench
            .test(&model, &side(true), &labels, Treatment::None, plan.seed, &|_| {})?
            .into_iter()
            .map(|(call, _)| call)
            .collect()
    };
    let split = if by_day { "by day" } else { "in runs, as some handset was heard on one day only" };
    let trial = Trial {
        method: Some(method),
        labels: names,
        split: split.into(),
        simulated: bench.data.is_simulated(),
        ..Trial::default()
    };
    Ok((!calls.is_empty()).then(|| Outcome::new(trial, &calls).trial))
}
