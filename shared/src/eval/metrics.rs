//! Figures beyond accuracy: telling strangers, calibration, fusion, and a map.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::trial::Call;
use crate::{
    model::Scores,
    stats::{interval, log_softmax},
    verdict::Verdict,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub share: f64,
    pub interval: [f64; 2],
    pub of: usize,
}

impl Share {
    pub fn new(count: usize, of: usize) -> Self {
        Self { share: count as f64 / of.max(1) as f64, interval: interval(count, of), of }
    }

    pub fn of(outcomes: impl Iterator<Item = bool>) -> Self {
        let (count, of) = outcomes.fold((0, 0), |(count, of), outcome| (count + usize::from(outcome), of + 1));
        Self::new(count, of)
    }
}

/// How well novelty parts strangers from enrolled handsets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Roc {
    pub auc: f64,
    /// 95%, by Hanley and McNeil's method.
    pub auc_interval: [f64; 2],
    pub equal_error_rate: Share,
    /// Strangers' bursts called unknown.
    pub caught: Share,
    /// False alarms against strangers caught, as the threshold falls.
    pub curve: Vec<[f32; 2]>,
}

impl Roc {
    /// `None` unless both strangers and enrolled handsets were scored.
    pub fn new(calls: &[Call]) -> Option<Self> {
        let mut ranked: Vec<(f32, bool)> =
            calls.iter().filter_map(|call| Some((call.scores.as_ref()?.novelty, call.truth.is_none()))).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let strangers = ranked.iter().filter(|(_, is_stranger)| *is_stranger).count() as f64;
        let enrolled = ranked.len() as f64 - strangers;
        if strangers == 0.0 || enrolled == 0.0 {
            return None;
        }
        let mut curve = vec![[0.0, 0.0]];
        for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
            let (caught, [false_alarms, hits]) =
                (tied.iter().filter(|(_, is_stranger)| *is_stranger).count(), curve[curve.len() - 1]);
            curve.push([false_alarms + (tied.len() - caught) as f64 / enrolled, hits + caught as f64 / strangers]);
        }
        let auc = curve
            .windows(2)
            .map(|pair| (pair[1][0] - pair[0][0]) * (pair[0][1] + pair[1][1]) / 2.0)
            .sum::<f64>()
            .min(1.0);
        let squared = auc * auc;
        let variance = auc - squared
            + (strangers - 1.0) * (auc / (2.0 - auc) - squared)
            + (enrolled - 1.0) * (2.0 * squared / (1.0 + auc) - squared);
        let margin = 1.96 * (variance.max(0.0) / (strangers * enrolled)).sqrt();
        let excess = |point: [f64; 2]| point[0] + point[1] - 1.0;
        let crossing = curve.windows(2).find(|pair| excess(pair[1]) >= 0.0)?;
        let equal_error = crossing[0][0]
            + (crossing[1][0] - crossing[0][0]) * -excess(crossing[0]) / (excess(crossing[1]) - excess(crossing[0]));
        let shown = curve.iter().step_by(curve.len().div_ceil(100)).chain(curve.last());
        Some(Self {
            auc,
            auc_interval: [(auc - margin).max(0.0), (auc + margin).min(1.0)],
            equal_error_rate: Share::new((equal_error * ranked.len() as f64).round() as usize, ranked.len()),
            caught: Share::of(
                calls.iter().filter(|call| call.truth.is_none()).map(|call| call.verdict == Verdict::Unknown),
            ),
            curve: shown.map(|point| point.map(|value| value as f32)).collect(),
        })
    }
}

/// Whether a confidence of 80% is right 80% of the time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reliability {
    /// The mean gap between confidence and accuracy.
    pub expected_error: f64,
    /// Mean confidence, and the share that was right.
    pub bins: Vec<(f64, Share)>,
}

impl Reliability {
    pub fn new(calls: &[Call]) -> Self {
        const EDGES: [f32; 6] = [0.3, 0.5, 0.65, 0.8, 0.9, 0.98];
        let mut binned: [Vec<(f32, bool)>; 7] = Default::default();
        for (truth, scores) in calls.iter().filter_map(|call| call.truth.zip(call.scores.as_ref())) {
            binned[EDGES.partition_point(|edge| *edge <= scores.confidence())]
                .push((scores.confidence(), scores.closest() == truth));
        }
        let summary = |bin: &Vec<(f32, bool)>| {
            (
                bin.iter().map(|(confidence, _)| f64::from(*confidence)).sum::<f64>() / bin.len() as f64,
                Share::of(bin.iter().map(|(_, right)| *right)),
            )
        };
        let bins: Vec<(f64, Share)> = binned.iter().filter(|bin| !bin.is_empty()).map(summary).collect();
        let total: usize = bins.iter().map(|(_, right)| right.of).sum();
        Self {
            expected_error: bins
                .iter()
                .map(|(confidence, right)| (confidence - right.share).abs() * right.of as f64 / total as f64)
                .sum(),
            bins,
        }
    }
}

/// One call for each `count` bursts in a row from one handset. The verdict is the one that most of them had.
pub fn fuse(calls: &[Call], count: usize) -> Vec<Call> {
    if count == 1 {
        return calls.to_vec();
    }
    let mut sorted: Vec<&Call> = calls.iter().filter(|call| call.truth.is_some()).collect();
    sorted.sort_by_key(|call| call.truth);
    let fused = |group: &[&Call]| {
        let both = |a: Scores, b: Scores| Scores {
            log_probabilities: log_softmax(
                &a.log_probabilities.iter().zip(b.log_probabilities).map(|(a, b)| a + b).collect::<Vec<_>>(),
            ),
            novelty: a.novelty.max(b.novelty),
        };
        let has_majority = |verdict: &Verdict| 2 * group.iter().filter(|call| call.verdict == *verdict).count() > count;
        let verdict = [Verdict::Known, Verdict::Unknown].into_iter().find(has_majority).unwrap_or(Verdict::Unsure);
        Call { scores: group.iter().filter_map(|call| call.scores.clone()).reduce(both), verdict, ..*group[0] }
    };
    sorted.chunk_by(|a, b| a.truth == b.truth).flat_map(|own| own.chunks_exact(count)).map(fused).collect()
}

/// The two principal components of the calls' distances from each handset, for at most 600 of them.
pub fn map(calls: &[Call]) -> Vec<(usize, [f32; 2])> {
    let scored: Vec<(usize, &Scores)> =
        calls.iter().filter_map(|call| Some((call.item, call.scores.as_ref()?))).collect();
    let scored: Vec<_> = scored.iter().step_by(scored.len().div_ceil(600).max(1)).collect();
    let classes = scored.first().map_or(0, |(_, scores)| scores.log_probabilities.len());
    if classes < 2 {
        return Vec::new();
    }
    // On a logarithmic scale, units of one make stay apart even beside another make.
    let mut points = DMatrix::from_fn(scored.len(), classes, |row, label| {
        (-f64::from(scored[row].1.log_probabilities[label])).ln_1p()
    });
    let mean = points.row_mean();
    points.row_iter_mut().for_each(|mut row| row -= &mean);
    let eigen = points.tr_mul(&points).symmetric_eigen();
    let mut order: Vec<usize> = (0..classes).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let projected = points * eigen.eigenvectors;
    scored
        .iter()
        .enumerate()
        .map(|(row, (item, _))| (*item, [0, 1].map(|axis| projected[(row, order[axis])] as f32)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(truth: Option<usize>, novelty: f32, probabilities: [f32; 2]) -> Call {
        let scores = Some(Scores { log_probabilities: probabilities.map(f32::ln).to_vec(), novelty });
        Call { item: 0, truth, verdict: Verdict::Known, scores }
    }

    #[test]
    fn auc_counts_pairs_and_halves_ties() {
        let enrolled = [1.0, 2.0, 3.0, 4.0].map(|novelty| call(Some(0), novelty, [0.5; 2]));
        let strangers = [3.0, 5.0].map(|novelty| call(None, novelty, [0.5; 2]));
        let roc = Roc::new(&[&enrolled[..], &strangers].concat()).unwrap();
        assert_eq!((roc.auc, roc.equal_error_rate.share), (6.5 / 8.0, 1.0 / 3.0));
        assert_eq!(Roc::new(&enrolled), None);
    }

    #[test]
    fn one_sure_burst_outweighs_two_doubtful_ones() {
        let calls =
            [[0.4, 0.6], [0.9, 0.1], [0.4, 0.6], [0.5, 0.5]].map(|probabilities| call(Some(0), 0.0, probabilities));
        let fused = fuse(&calls, 3);
        assert_eq!((fused.len(), fused[0].closest()), (1, Some(0)));
        assert!((fused[0].scores.as_ref().unwrap().confidence() - 0.8).abs() < 1e-5);
        assert!((Reliability::new(&calls[..3]).expected_error - (2.0 * 0.6 + 0.1) / 3.0).abs() < 1e-5);
    }
}
