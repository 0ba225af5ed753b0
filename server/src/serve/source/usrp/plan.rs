//! The tuning that follows from a cell.

use anyhow::{Context, Result};
use prachprint_shared::{burst::Grid, cell::Cell, wire::RadioSettings};

/// The share of a USRP's rate that its filters leave flat.
const FLAT_SHARE: f64 = 0.8;
/// Between the LO and the nearest frequency that a clip holds.
const LO_CLEARANCE_HZ: f64 = 1e6;
/// A scan must hold a 20 MHz carrier.
const SCAN_RATE_HZ: f64 = 23e6;
/// A master clock faster than this is fixed. A slower one is a B200's, which follows the rate.
const FASTEST_FREE_CLOCK_HZ: f64 = 61.44e6;
const RATE_STEP_HZ: f64 = 3.84e6;

pub struct Plan<'a> {
    pub asked: &'a RadioSettings,
    pub frequency_hz: f64,
    /// From `frequency_hz`. It keeps the radio's DC spur, and its image of the PRACH, out of every clip.
    pub lo_offset_hz: f64,
    least_rate_hz: f64,
}

impl<'a> Plan<'a> {
    pub fn new(cell: &Cell, asked: &'a RadioSettings, is_scanning: bool) -> Result<Self> {
        let spread_hz = (cell.settings().fdm - 1) as f64 * cell.fdm_spacing_hz();
        let middle_hz = cell.settings().frequency_hz.map(|lowest_hz| lowest_hz + spread_hz / 2.0);
        let scan_hz = cell.settings().scan_hz;
        let frequency_hz = asked.frequency_hz.or(middle_hz).or(scan_hz.filter(|_| is_scanning)).with_context(|| {
            let first = if scan_hz.is_some() { "" } else { "set the radio to the carrier's uplink frequency, and " };
            format!("the cell does not fix the PRACH's frequency: under Setup, {first}scan for it")
        })?;
        let (off_centre_hz, width_hz) =
            (middle_hz.unwrap_or(frequency_hz) - frequency_hz, spread_hz + Grid::of(cell).rate_hz);
        let (lo_offset_hz, least_rate_hz) = match is_scanning {
            true => (-SCAN_RATE_HZ / 2.0, SCAN_RATE_HZ),
            false => {
                (off_centre_hz - width_hz / 2.0 - LO_CLEARANCE_HZ, (width_hz + 2.0 * off_centre_hz.abs()) / FLAT_SHARE)
            }
        };
        Ok(Self { asked, frequency_hz, lo_offset_hz, least_rate_hz })
    }

    pub fn rate_hz(&self, master_clock_hz: f64) -> f64 {
        self.asked.rate_hz.unwrap_or_else(|| {
            if master_clock_hz <= FASTEST_FREE_CLOCK_HZ {
                return ((self.least_rate_hz / RATE_STEP_HZ).ceil() * RATE_STEP_HZ).min(FASTEST_FREE_CLOCK_HZ);
            }
            // A multiple of four uses both half-band filters.
            master_clock_hz / ((master_clock_hz / self.least_rate_hz / 4.0).floor() * 4.0).max(2.0)
        })
    }
}

/// What is wrong with the rate that was granted.
pub fn rate_warnings(wanted_hz: f64, granted_hz: f64, master_clock_hz: f64) -> Vec<String> {
    let differs = ((granted_hz / wanted_hz - 1.0).abs() > 1e-6).then(|| {
        format!("The radio was asked for {:.3} MS/s and gave {:.3}, which is used.", wanted_hz / 1e6, granted_hz / 1e6)
    });
    let decimation = (master_clock_hz / granted_hz).round();
    let droops = (decimation > 1.0 && decimation % 2.0 == 1.0).then(|| {
        "This rate bypasses the radio's half-band filters, so the band droops and aliases. Leave the rate to follow \
         the cell."
            .into()
    });
    differs.into_iter().chain(droops).collect()
}
