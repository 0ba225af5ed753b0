//! Runs experiments for several methods and models over one dataset.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::{
    Dataset, Experiment, Outcome, Trial, Workbench,
    conditions::{Condition, Treatment, conditions},
    leaks,
    metrics::{self, Reliability, Share},
    split::{RANDOM, Split},
    trial::Call,
};
use crate::{
    dsp::median,
    features::Extractor,
    model::{DEFAULT_FALSE_ALARM_RATE, Method, Model, Progress, Trained, check_false_alarm_rate},
    random::Random,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub methods: Vec<Method>,
    pub experiments: Vec<Experiment>,
    pub seed: u64,
    pub repeats: u64,
    /// The bursts in each decision.
    pub fuse: usize,
    pub epochs: Option<usize>,
    pub false_alarm_rate: f64,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            methods: vec![Method::Default],
            experiments: vec![Experiment::TrainTest],
            seed: 1,
            repeats: 15,
            fuse: 1,
            epochs: None,
            false_alarm_rate: DEFAULT_FALSE_ALARM_RATE,
        }
    }
}

pub enum Event<'a> {
    Outcome(Box<Outcome>),
    /// The model of `train-test`.
    Model(&'a Model),
    Warning(String),
}

pub struct Study<'a> {
    pub data: &'a Dataset,
    pub plan: &'a Plan,
    /// Models that are already trained, with their names.
    pub models: &'a [(String, Model)],
}

/// A model trained here, with what it was trained on and for how many seconds.
struct Fitted(Vec<usize>, Trained, f64);

impl Study<'_> {
    /// `progress` is told the share of the whole study that is done, and what is being done.
    pub fn run(&self, progress: &(dyn Fn(f64, &str) + Sync), emit: &mut dyn FnMut(Event)) -> Result<()> {
        let Self { data, plan, models } = *self;
        check_false_alarm_rate(plan.false_alarm_rate)?;
        models.iter().try_for_each(|(_, model)| model.description.check_fits(&data.cell))?;
        let standard = Split::standard(data, plan.seed);
        self.check(&standard, emit)?;
        let mut work = Vec::new();
        for &experiment in &plan.experiments {
            let conditions = conditions(experiment, data, &standard, plan);
            if conditions.is_empty() {
                emit(Event::Warning(format!(
                    "{experiment} was not run: these recordings do not have the bursts that it needs"
                )));
            }
            work.extend(conditions.into_iter().map(|condition| (experiment, condition)));
        }
        let (leak_work, work): (Vec<_>, Vec<_>) =
            work.into_iter().partition(|(experiment, _)| *experiment == Experiment::Leaks);

        let subjects = plan
            .methods
            .iter()
            .map(|method| (*method, None))
            .chain(models.iter().map(|named| (named.1.description.method, Some(named))));
        let steps = ((plan.methods.len() + models.len()) * work.len()) as f64;
        let mut bench: Option<Workbench> = None;
        for (subject, (method, given)) in subjects.enumerate() {
            // Only one kind of features is held at a time.
            bench.take_if(|bench| bench.kind() != method.features());
            let bench = bench.get_or_insert_with(|| Workbench::new(data, method.features()));
            let mut fitted = Vec::new();
            for (index, (experiment, condition)) in work.iter().enumerate() {
                let what = format!("{method}: {experiment} {}", condition.name);
                let progress = |share: f64| progress(((subject * work.len() + index) as f64 + share) / steps, &what);
                let trial = Trial {
                    experiment: *experiment,
                    method: Some(method),
                    model: given.map(|(name, _)| name.clone()),
                    ..self.blank(condition)
                };
                let result = match given {
                    Some((_, model)) if experiment.needs_only_one_model() => {
                        self.test(bench, model, condition, trial, &progress).map(Some)
                    }
                    Some(_) => Ok(None),
                    None => self.train_and_test(bench, condition, trial, &mut fitted, &progress, emit).map(Some),
                };
                match result {
                    Ok(outcome) => outcome.into_iter().for_each(|outcome| emit(Event::Outcome(Box::new(outcome)))),
                    // One condition that the data cannot support must not end a long study.
                    Err(error) if *experiment != Experiment::TrainTest => {
                        emit(Event::Warning(format!("{what} was not run: {error:#}")))
                    }
                    Err(error) => return Err(error),
                }
                fitted
                    .retain(|Fitted(items, ..)| work[index + 1..].iter().any(|(_, later)| later.split.train == *items));
            }
        }
        leak_work.iter().try_for_each(|(_, condition)| self.leaks(condition, emit))
    }

    fn check(&self, standard: &Split, emit: &mut dyn FnMut(Event)) -> Result<()> {
        ensure!(
            standard.copies == 0 || !standard.test.is_empty(),
            "every test burst is also a training burst: test on other recordings, or give none to have these split"
        );
        ensure!(!standard.test.is_empty(), "there are too few bursts to test on any");
        if standard.copies > 0 {
            emit(Event::Warning(format!(
                "{} test bursts are copies of training bursts, and are not tested",
                standard.copies
            )));
        }
        if standard.kind == RANDOM {
            emit(Event::Warning(
                "the split is random, as some handset was heard on one day and in one recording only. Random splits \
                 flatter"
                    .into(),
            ));
        }
        Ok(())
    }

    fn blank(&self, condition: &Condition) -> Trial {
        let tested_sources = self
            .data
            .sources
            .iter()
            .filter(|source| source.for_testing || self.data.sources.iter().all(|source| !source.for_testing));
        Trial {
            condition: condition.name.clone(),
            x: condition.x,
            split: condition.split.kind.clone(),
            missed: tested_sources.map(|source| source.missed).sum(),
            simulated: self.data.is_simulated(),
            ..Trial::default()
        }
    }

    fn labels(&self, condition: &Condition) -> Vec<usize> {
        let mut labels = self.data.true_labels();
        if condition.treatment == Treatment::ShuffleLabels {
            let random = &mut Random::new(self.plan.seed, 0x5_0000);
            for side in [&condition.split.train, &condition.split.test] {
                let mut moved: Vec<usize> = side.iter().map(|&item| labels[item]).collect();
                random.shuffle(&mut moved);
                side.iter().zip(moved).for_each(|(&item, label)| labels[item] = label);
            }
        }
        labels
    }

    fn train_and_test(
        &self,
        bench: &Workbench,
        condition: &Condition,
        trial: Trial,
        fitted: &mut Vec<Fitted>,
        progress: Progress,
        emit: &mut dyn FnMut(Event),
    ) -> Result<Outcome> {
        let (items, method) = (&condition.split.train, trial.method.unwrap_or_default());
        let train = || -> Result<Fitted> {
            bench.extract(items, &|share| progress(0.2 * share));
            let started = Instant::now();
            let trained =
                bench.train(method, items, &self.labels(condition), self.plan, &|share| progress(0.2 + 0.6 * share))?;
            Ok(Fitted(items.clone(), trained, started.elapsed().as_secs_f64()))
        };
        let shuffled;
        let Fitted(_, trained, train_s) = match fitted.iter().position(|Fitted(known, ..)| known == items) {
            _ if condition.treatment == Treatment::ShuffleLabels => {
                shuffled = train()?;
                &shuffled
            }
            Some(index) => &fitted[index],
            None => &*fitted.push_mut(train()?),
        };
        let is_main = trial.experiment == Experiment::TrainTest;
        if is_main {
            emit(Event::Model(&trained.model));
        }
        let trial =
            Trial { train_s: *train_s, warnings: if is_main { trained.warnings.clone() } else { Vec::new() }, ..trial };
        self.test(bench, &trained.model, condition, trial, &|share| progress(0.8 + 0.2 * share))
    }

    fn test(
        &self,
        bench: &Workbench,
        model: &Model,
        condition: &Condition,
        mut trial: Trial,
        progress: Progress,
    ) -> Result<Outcome> {
        let Condition { split, treatment, .. } = condition;
        let received = bench.test(model, &split.test, &self.labels(condition), *treatment, self.plan.seed, progress)?;
        if let Treatment::Overlap { .. } = treatment {
            trial.overlap_detected = Some(Share::of(received.iter().map(|(_, detection)| detection.sir_db.is_some())));
            let sirs_db: Vec<f32> = received.iter().filter_map(|(_, detection)| detection.sir_db).collect();
            trial.sir_db = (!sirs_db.is_empty()).then(|| median(sirs_db));
        }
        trial.missed += split.test.len() - received.len();
        trial.labels = model.description.labels.clone();
        trial.trained_on = model.description.provenance.bursts;
        trial.simulated |= model.description.provenance.simulated;
        let mut calls: Vec<Call> = received.into_iter().map(|(call, _)| call).collect();
        if let Treatment::Fuse { bursts } = treatment {
            calls = metrics::fuse(&calls, *bursts);
        } else if self.plan.fuse > 1 && trial.experiment != Experiment::Strangers {
            calls = metrics::fuse(&calls, self.plan.fuse);
            trial.condition = format!("{} in groups of {}", trial.condition, self.plan.fuse).trim().into();
        }
        trial.calibration = (trial.experiment == Experiment::Calibration).then(|| Reliability::new(&calls));
        ensure!(!calls.is_empty(), "too few test bursts are left for one decision");
        let mut outcome = Outcome::new(trial, &calls);
        ensure!(
            outcome.trial.bursts > 0,
            "no test burst is from one of the model's handsets ({})",
            model.description.labels.join(", ")
        );
        if outcome.trial.experiment == Experiment::TrainTest {
            let named =
                |(item, place): (usize, [f32; 2])| (self.data.labels[self.data.items[item].label].clone(), place);
            outcome.map = metrics::map(&calls).into_iter().map(named).collect();
        }
        Ok(outcome)
    }

    fn leaks(&self, condition: &Condition, emit: &mut dyn FnMut(Event)) -> Result<()> {
        let extractor = Extractor::new(&self.data.cell);
        for suspect in leaks::SUSPECTS {
            let labels = self.data.labels.clone();
            let trial = Trial {
                experiment: Experiment::Leaks,
                condition: suspect.into(),
                labels,
                trained_on: condition.split.train.len(),
                ..self.blank(condition)
            };
            let mut outcome = Outcome::new(trial, &leaks::calls(suspect, self.data, &condition.split, &extractor)?);
            let trial = &mut outcome.trial;
            trial.unsure = 0;
            let commonest = trial.confusion.iter().map(|row| row.iter().sum::<usize>()).max().unwrap_or(0);
            if trial.interval[0] > commonest as f64 / trial.bursts as f64 + 0.1 {
                trial.warnings.push(format!(
                    "{suspect} alone names the handset in {:.0}% of bursts: a method may be learning that",
                    100.0 * trial.accuracy
                ));
            }
            emit(Event::Outcome(Box::new(outcome)));
        }
        Ok(())
    }
}
