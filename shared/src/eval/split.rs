//! Which bursts train and which test. A burst is never on both sides, even if it was given twice.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Dataset, Item};
use crate::{random::Random, time};

const TEST_SHARE: f64 = 0.2;
pub const RANDOM: &str = "random";

/// Indices into a dataset's items.
#[derive(Clone, PartialEq)]
pub struct Split {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
    /// What keeps the sides apart.
    pub kind: String,
    /// Test bursts dropped for being copies of training bursts.
    pub copies: usize,
}

impl Split {
    pub fn new(data: &Dataset, train: Vec<usize>, mut test: Vec<usize>, kind: impl Into<String>) -> Self {
        let samples = |index: &usize| &data.items[*index].burst.clip.samples;
        let trained: HashSet<_> = train.iter().map(samples).collect();
        let copies = test.extract_if(.., |index| trained.contains(samples(index))).count();
        Self { train, test, kind: kind.into(), copies }
    }

    /// The recordings given for testing; without any, the last days, or else the last recordings, or else at random.
    pub fn standard(data: &Dataset, seed: u64) -> Self {
        let (train, test) = (data.side(false), data.side(true));
        if !test.is_empty() {
            return Self::new(data, train, test, "as given");
        }
        Self::by_last(data, "by day", |item| item.day)
            .or_else(|| Self::by_last(data, "by recording", |item| Some(item.source as i64)))
            .unwrap_or_else(|| Self::random(data, &train, TEST_SHARE, &mut Random::new(seed, 0)))
    }

    /// Tests on each handset's last groups, if each has at least two.
    fn by_last(data: &Dataset, kind: &str, group: impl Fn(&Item) -> Option<i64>) -> Option<Self> {
        let mut groups = vec![BTreeSet::new(); data.labels.len()];
        for item in &data.items {
            groups[item.label].insert(group(item)?);
        }
        let first_tested = |groups: &BTreeSet<i64>| {
            let tested = ((groups.len() as f64 * TEST_SHARE).round() as usize).max(1);
            groups.iter().nth_back(tested - 1).copied().filter(|_| groups.len() > 1)
        };
        let firsts: Vec<i64> = groups.iter().map(first_tested).collect::<Option<_>>()?;
        let (train, test) =
            (0..data.items.len()).partition(|&index| group(&data.items[index]) < Some(firsts[data.items[index].label]));
        Some(Self::new(data, train, test, kind))
    }

    /// The same share of each handset's bursts among `pool`.
    pub fn random(data: &Dataset, pool: &[usize], test_share: f64, random: &mut Random) -> Self {
        let mut tested = HashSet::new();
        for label in 0..data.labels.len() {
            let mut own: Vec<usize> = pool.iter().copied().filter(|&index| data.items[index].label == label).collect();
            random.shuffle(&mut own);
            let count = ((own.len() as f64 * test_share).round() as usize).min(own.len().saturating_sub(1));
            tested.extend(own.into_iter().take(count));
        }
        let (test, train) = pool.iter().partition(|index| tested.contains(*index));
        Self::new(data, train, test, RANDOM)
    }

    /// Up to `most` splits, each named, that hold out whole groups in turn.
    pub fn holding_out(
        data: &Dataset,
        most: usize,
        kind: &str,
        group: impl Fn(&Item) -> Option<(i64, String)>,
    ) -> Vec<(String, Self)> {
        let groups: Vec<(i64, String)> =
            data.items.iter().filter_map(&group).collect::<BTreeMap<_, _>>().into_iter().collect();
        let split = |held: &[(i64, String)]| {
            let is_held = |index: &usize| group(&data.items[*index]).is_some_and(|own| held.contains(&own));
            let (test, train) = (0..data.items.len()).partition(is_held);
            (
                held.iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>().join(", "),
                Self::new(data, train, test, kind),
            )
        };
        if groups.len() < 2 { Vec::new() } else { groups.chunks(groups.len().div_ceil(most)).map(split).collect() }
    }

    pub fn by_days(data: &Dataset, most: usize) -> Vec<(String, Self)> {
        Self::holding_out(data, most, "by day", |item| item.day.map(|day| (day, time::date(day))))
    }

    /// With only the items that pass on each side.
    pub fn keeping(
        &self,
        data: &Dataset,
        mut in_train: impl FnMut(&Item) -> bool,
        mut in_test: impl FnMut(&Item) -> bool,
    ) -> Self {
        Self {
            train: self.train.iter().copied().filter(|&index| in_train(&data.items[index])).collect(),
            test: self.test.iter().copied().filter(|&index| in_test(&data.items[index])).collect(),
            ..self.clone()
        }
    }
}
