//! k nearest neighbours on a few numbers: the I/Q imbalance baseline, and the check for leaks.

use anyhow::{Result, ensure};
use candle_core::{Device, Tensor};

use super::{Scores, Tensors};

const NEIGHBOURS: usize = 7;

pub struct Neighbours {
    /// A row for each example, divided by `deviations`.
    points: Tensor,
    deviations: Tensor,
    labels: Vec<usize>,
    classes: usize,
}

impl Neighbours {
    pub fn new(examples: impl Iterator<Item = (usize, Vec<f32>)>, classes: usize) -> Result<Self> {
        let (labels, points): (Vec<usize>, Vec<Vec<f32>>) = examples.unzip();
        let points = Tensor::from_vec(points.concat(), (labels.len(), ()), &Device::Cpu)?;
        let deviations = (points.broadcast_sub(&points.mean_keepdim(0)?)?.sqr()?.mean(0)? + 1e-18)?.sqrt()?;
        Ok(Self { points: points.broadcast_div(&deviations)?, deviations, labels, classes })
    }

    pub fn score(&self, point: Vec<f32>) -> Result<Scores> {
        let point = (Tensor::new(point, &Device::Cpu)? / &self.deviations)?;
        let distances = self.points.broadcast_sub(&point)?.sqr()?.sum(1)?.to_vec1::<f32>()?;
        let mut nearest: Vec<usize> = (0..distances.len()).collect();
        let by_distance = |a: &usize, b: &usize| distances[*a].total_cmp(&distances[*b]).then(a.cmp(b));
        let count = NEIGHBOURS.min(nearest.len());
        nearest.select_nth_unstable_by(count - 1, by_distance);
        nearest[..count].sort_by(by_distance);
        let mut votes = vec![0.1f32; self.classes];
        // The nearer neighbour breaks a tie.
        (0..count).for_each(|rank| votes[self.labels[nearest[rank]]] += 1.0 - 1e-3 * rank as f32);
        Ok(Scores::closed_set(&votes.iter().map(|votes| votes.ln()).collect::<Vec<_>>()))
    }

    pub fn to_tensors(&self) -> Result<Tensors> {
        let mut tensors = Tensors::default();
        tensors.insert("points".into(), self.points.clone());
        tensors.insert("deviations".into(), self.deviations.clone());
        tensors.put("labels", self.labels.iter().map(|&label| label as f32).collect(), &[self.labels.len()])?;
        Ok(tensors)
    }

    pub fn from_tensors(tensors: &mut Tensors, width: usize, classes: usize) -> Result<Self> {
        let count = tensors.len_of("labels").max(1);
        let labels: Vec<usize> = tensors.numbers("labels", &[count])?.iter().map(|&label| label as usize).collect();
        ensure!(labels.iter().all(|&label| label < classes), "a point's label is not one of the model's handsets");
        Ok(Self {
            points: tensors.take("points", &[count, width])?,
            deviations: tensors.take("deviations", &[width])?,
            labels,
            classes,
        })
    }
}
