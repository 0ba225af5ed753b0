//! What a model says of itself.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Method, file::FORMAT_VERSION};
use crate::{cell::Cell, recording::check_label};

pub const DEFAULT_FALSE_ALARM_RATE: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Description {
    pub format_version: u32,
    pub method: Method,
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
    pub cell: Cell,
    /// The handsets, in the order of the model's scores.
    pub labels: Vec<String>,
    /// The share of an enrolled handset's bursts that may be called unknown.
    #[serde(default = "default_false_alarm_rate")]
    pub false_alarm_rate: f64,
    #[serde(default)]
    pub provenance: Provenance,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Provenance {
    /// The program and version that made the model.
    pub made_by: String,
    /// Seconds since 1970.
    pub made_s: Option<f64>,
    /// The names of the recordings that it was trained on.
    pub sources: Vec<String>,
    pub bursts: usize,
    pub seed: u64,
    /// A network's passes over its bursts, if they were set and not chosen from their number.
    pub epochs: Option<usize>,
    /// Whether any of those bursts was simulated.
    pub simulated: bool,
}

fn default_false_alarm_rate() -> f64 {
    DEFAULT_FALSE_ALARM_RATE
}

pub fn check_false_alarm_rate(rate: f64) -> Result<()> {
    ensure!(
        (1e-6..=0.5).contains(&rate),
        "the false-alarm rate is {rate}, but must be from 0.000001 to 0.5 (0.01 is 1%)"
    );
    Ok(())
}

impl Description {
    pub fn new(method: Method, cell: &Cell, labels: Vec<String>) -> Self {
        let provenance =
            Provenance { made_by: concat!("prachprint ", env!("CARGO_PKG_VERSION")).into(), ..Provenance::default() };
        Self {
            format_version: FORMAT_VERSION,
            method,
            cell: cell.clone(),
            labels,
            false_alarm_rate: DEFAULT_FALSE_ALARM_RATE,
            provenance,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(!self.labels.is_empty(), "the model has no handset");
        self.labels.iter().try_for_each(|label| check_label(label))?;
        let mut seen = BTreeSet::new();
        if let Some(label) = self.labels.iter().find(|label| !seen.insert(*label)) {
            anyhow::bail!("two handsets are named {label:?}");
        }
        check_false_alarm_rate(self.false_alarm_rate)
    }

    /// Refuses a cell whose bursts this model would misread. Frequency and sample rate do not matter.
    pub fn check_fits(&self, cell: &Cell) -> Result<()> {
        let same_shape = (cell.format(), cell.scs_hz()) == (self.cell.format(), self.cell.scs_hz());
        // Networks are tied to the sequences behind the preambles' numbers.
        let same_sequences = self.method.networks(cell).is_none() || cell.preambles() == self.cell.preambles();
        ensure!(
            same_shape && same_sequences,
            "the model was trained on a cell of {}, but this cell has {cell}: give the model's cell with --cell, or \
             train again",
            self.cell
        );
        Ok(())
    }
}
