//! How a stream was sampled, and where a cell's PRACH lies in it.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::cell::Cell;

const MAX_RATE_HZ: f64 = 1e9;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Tuning {
    pub rate_hz: f64,
    /// Without it, the PRACH is taken to be in the middle.
    pub centre_hz: Option<f64>,
}

impl Tuning {
    /// The centre of each occasion that lies side by side, from the stream's 0 Hz.
    pub fn prach_offsets_hz(&self, cell: &Cell) -> Result<Vec<f64>> {
        let Self { rate_hz, centre_hz } = *self;
        let spread_hz = (cell.settings().fdm - 1) as f64 * cell.fdm_spacing_hz();
        let width_hz = spread_hz + cell.bandwidth_hz();
        ensure!(rate_hz <= MAX_RATE_HZ, "the sample rate is {rate_hz} Hz, but the limit is 1 GS/s");
        ensure!(
            rate_hz >= width_hz,
            "the sample rate, {} MS/s, cannot hold this cell's PRACH, which is {} MHz wide: record at a higher rate, \
             or give the right cell with --cell",
            rate_hz / 1e6,
            width_hz / 1e6
        );
        let mut lowest_hz = -spread_hz / 2.0;
        if let (Some(prach_hz), Some(centre_hz)) = (cell.settings().frequency_hz, centre_hz) {
            lowest_hz = prach_hz - centre_hz;
            let middle_hz = prach_hz + spread_hz / 2.0;
            let span = |middle_hz: f64, width_hz: f64| {
                format!("{:.3} to {:.3} MHz", (middle_hz - width_hz / 2.0) / 1e6, (middle_hz + width_hz / 2.0) / 1e6)
            };
            ensure!(
                2.0 * (middle_hz - centre_hz).abs() + width_hz <= rate_hz,
                "the PRACH, {}, is outside the recorded band, {}: tune to {:.3} MHz, or give the right cell with \
                 --cell",
                span(middle_hz, width_hz),
                span(centre_hz, rate_hz),
                middle_hz / 1e6
            );
        }
        Ok((0..cell.settings().fdm).map(|index| lowest_hz + index as f64 * cell.fdm_spacing_hz()).collect())
    }
}
