//! Templates, at each shift that they can show, laid out to be compared with a burst all at once.

use anyhow::Result;
use candle_core::{Device, Tensor};

use super::{
    Template,
    distances::Distances,
    shift::{Shift, index_of},
};
use crate::{
    dsp::{Cholesky, Sample},
    features::fingerprint::Knots,
};

pub struct Candidates {
    /// A column for each.
    points: Tensor,
    /// Each one's gain about the turn-on.
    turn_ons: Vec<f32>,
    /// Each one's template and shift.
    pub names: Vec<(usize, i8)>,
}

impl Candidates {
    /// There must be a template.
    pub fn new<'a>(templates: impl Iterator<Item = &'a Template>, knots: &Knots, shifts: &[Shift; 3]) -> Result<Self> {
        let (mut names, mut points) = (Vec::new(), Vec::new());
        for (index, template) in templates.enumerate() {
            names.extend(template.shifts.clone().map(|shift| (index, shift)));
            points.extend(template.shifts.clone().flat_map(|shift| shifts[index_of(shift)].apply(&template.values)));
        }
        let turn_ons = points.chunks(knots.size()).flat_map(|point| turn_on(point, knots)).collect();
        let rows = Tensor::from_vec(bytemuck::cast_vec::<_, f32>(points), (names.len(), ()), &Device::Cpu)?;
        Ok(Self { points: rows.t()?.contiguous()?, turn_ons, names })
    }

    /// The shift of the one whose turn-on looks most like that of a burst with these `values`.
    pub fn likely_shift(&self, values: &[Sample], knots: &Knots) -> i8 {
        let own: Vec<f32> = turn_on(values, knots).collect();
        let apart = |other: &[f32]| own.iter().zip(other).map(|(own, other)| (own - other).powi(2)).sum::<f32>();
        let nearest = self.turn_ons.chunks(own.len()).map(apart).zip(&self.names).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.map_or(0, |(_, (_, shift))| *shift)
    }

    pub fn distances(&self, origin: &[f32], covariance: &Cholesky<f32>) -> Result<Vec<f32>> {
        Ok(self.points.apply_op1_no_bwd(&Distances { origin, covariance })?.to_vec1()?)
    }
}

/// Sums of three neighbouring gains: their errors largely cancel.
fn turn_on(values: &[Sample], knots: &Knots) -> impl Iterator<Item = f32> {
    values[..knots.about_start()].windows(3).step_by(2).map(|gains| gains[0].re + 2.0 * gains[1].re + gains[2].re)
}
