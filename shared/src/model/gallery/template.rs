//! A transmitter's mean fingerprint.

use std::{ops::RangeInclusive, sync::OnceLock};

use super::{
    directions::unit_directions,
    shift::{Shift, index_of},
};
use crate::{
    dsp::{Matrix, Sample},
    features::fingerprint::Knots,
};

#[derive(Clone)]
pub struct Template {
    pub(super) values: Vec<Sample>,
    /// The shifts that it can show. Until two have been seen, the other could lie on either side.
    pub shifts: RangeInclusive<i8>,
    pub bursts: usize,
    /// For each shift, once a burst has needed it.
    rows: [OnceLock<Matrix<f32>>; 3],
}

impl Template {
    pub(super) fn new(values: Vec<Sample>, shifts: RangeInclusive<i8>, bursts: usize) -> Self {
        Self { values, shifts, bursts, rows: Default::default() }
    }

    /// At `shift`: a row for each way in which another unit would differ, and last the template itself.
    pub(super) fn directions_and_self(&self, knots: &Knots, shifts: &[Shift; 3], shift: i8) -> &Matrix<f32> {
        self.rows[index_of(shift)].get_or_init(|| {
            let directions = unit_directions(&self.values, knots);
            let shifted = |values: &Vec<Sample>| bytemuck::cast_vec(shifts[index_of(shift)].apply(values));
            Matrix::from_rows(&directions.iter().chain([&self.values]).map(shifted).collect::<Vec<Vec<f32>>>())
        })
    }
}
