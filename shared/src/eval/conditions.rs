//! What each experiment trains on, what it tests on, and what it does to the test bursts.

use super::{Dataset, Experiment, Item, Plan, split::Split};
use crate::random::Random;

/// The published lists, counted from 0.
const TRAINED_PREAMBLES: [u8; 27] =
    [0, 1, 3, 4, 5, 8, 9, 12, 13, 14, 20, 24, 25, 30, 31, 34, 35, 37, 38, 40, 41, 45, 47, 51, 52, 54, 56];
const MOST_FOLDS: usize = 4;
const MOST_STRANGERS: usize = 6;

fn is_trained(item: &Item) -> bool {
    TRAINED_PREAMBLES.contains(&item.burst.detection.preamble)
}

fn is_tested_in_scenario_2(item: &Item) -> bool {
    matches!(item.burst.detection.preamble, 0..=5 | 7..=9 | 11..=15 | 20..=22 | 24 | 25 | 28..=59)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Treatment {
    None,
    Noise { snr_db: f32 },
    Overlap { ratio: f64 },
    Fuse { bursts: usize },
    ShuffleLabels,
}

pub struct Condition {
    pub name: String,
    pub x: Option<f64>,
    pub split: Split,
    pub treatment: Treatment,
}

fn plain(name: impl Into<String>, split: Split) -> Condition {
    Condition { name: name.into(), x: None, split, treatment: Treatment::None }
}

/// Empty if the data cannot support the experiment.
pub fn conditions(experiment: Experiment, data: &Dataset, standard: &Split, plan: &Plan) -> Vec<Condition> {
    let treated =
        |name: String, x: f64, treatment| Condition { x: Some(x), treatment, ..plain(name, standard.clone()) };
    let named = |splits: Vec<(String, Split)>| splits.into_iter().map(|(name, split)| plain(name, split)).collect();
    let at_random = |test_share: f64, stream: u64| {
        let pool: Vec<usize> = (0..data.items.len()).filter(|&index| is_trained(&data.items[index])).collect();
        Split::random(data, &pool, test_share, &mut Random::new(plan.seed, 1 + stream))
    };
    let mut conditions = match experiment {
        Experiment::TrainTest | Experiment::Calibration | Experiment::Leaks => vec![plain("", standard.clone())],
        Experiment::Scenario1 => vec![plain("", standard.keeping(data, is_trained, is_trained))],
        Experiment::Scenario2 => vec![plain("", standard.keeping(data, is_trained, is_tested_in_scenario_2))],
        Experiment::Transfer => (0..4).map(|distance| transfer(data, standard, distance)).collect(),
        Experiment::Repeats => {
            (1..=plan.repeats).map(|repeat| plain(format!("split {repeat}"), at_random(0.2, repeat))).collect()
        }
        Experiment::Ratios => {
            let ratio = |tenths: u8| Condition {
                x: Some(10.0 * f64::from(tenths)),
                ..plain(format!("{tenths}:{}", 10 - tenths), at_random(1.0 - f64::from(tenths) / 10.0, 0))
            };
            (6..=9).map(ratio).collect()
        }
        Experiment::Snr => [10.0, 15.0, 20.0, 25.0]
            .map(|snr_db| treated(format!("{snr_db} dB"), snr_db.into(), Treatment::Noise { snr_db }))
            .into(),
        Experiment::Overlap => [0.0, 5.0, 10.0, 20.0, 35.0, 50.0]
            .map(|percent| treated(format!("{percent}%"), percent, Treatment::Overlap { ratio: percent / 100.0 }))
            .into(),
        Experiment::Days => named(Split::by_days(data, MOST_FOLDS)),
        Experiment::Recordings => named(Split::holding_out(data, MOST_FOLDS, "by recording", |item| {
            Some((item.source as i64, data.sources[item.source].name.clone()))
        })),
        Experiment::Roots => named(Split::holding_out(data, MOST_FOLDS, "by root", |item| {
            Some((item.burst.detection.root.into(), format!("u = {}", item.burst.detection.root)))
        })),
        Experiment::Enrolment => enrolment(data, standard),
        Experiment::Fusion => [1, 2, 3, 5, 10]
            .map(|bursts| treated(format!("{bursts} bursts"), bursts as f64, Treatment::Fuse { bursts }))
            .into(),
        Experiment::Strangers => strangers(data, standard),
        Experiment::Shuffled => vec![Condition { treatment: Treatment::ShuffleLabels, ..plain("", standard.clone()) }],
    };
    conditions.retain(|condition| {
        !condition.split.test.is_empty() && (!condition.split.train.is_empty() || experiment.needs_only_one_model())
    });
    conditions
}

/// Trains on each root's first preamble that has bursts, and tests on the one `distance` further on.
fn transfer(data: &Dataset, standard: &Split, distance: u8) -> Condition {
    let mut firsts = std::collections::BTreeMap::new();
    for detection in standard.train.iter().map(|&index| &data.items[index].burst.detection) {
        firsts
            .entry(detection.root)
            .and_modify(|first: &mut u8| *first = detection.preamble.min(*first))
            .or_insert(detection.preamble);
    }
    let firsts = &firsts;
    let is_at = |distance: u8| {
        move |item: &Item| {
            firsts
                .get(&item.burst.detection.root)
                .is_some_and(|first| first + distance == item.burst.detection.preamble)
        }
    };
    Condition {
        x: Some(distance.into()),
        ..plain(format!("{distance} apart"), standard.keeping(data, is_at(0), is_at(distance)))
    }
}

fn enrolment(data: &Dataset, standard: &Split) -> Vec<Condition> {
    let first = |count: usize| {
        let mut seen = vec![0; data.labels.len()];
        let is_early = |item: &Item| {
            seen[item.label] += 1;
            seen[item.label] <= count
        };
        let split = standard.keeping(data, is_early, |_| true);
        seen.iter()
            .any(|seen| *seen >= count)
            .then(|| Condition { x: Some(count as f64), ..plain(format!("{count} bursts"), split) })
    };
    [5, 10, 20, 50, 100, 200, 500, 1000].into_iter().map_while(first).collect()
}

/// The test recordings' own strangers if they have any; otherwise each handset in turn.
fn strangers(data: &Dataset, standard: &Split) -> Vec<Condition> {
    let is_enrolled = |label: usize| standard.train.iter().any(|&index| data.items[index].label == label);
    if !(0..data.labels.len()).all(is_enrolled) {
        return vec![plain("those never trained on", standard.clone())];
    }
    let without =
        |label: usize| plain(data.labels[label].clone(), standard.keeping(data, |item| item.label != label, |_| true));
    (0..data.labels.len().min(MOST_STRANGERS)).map(without).collect()
}
