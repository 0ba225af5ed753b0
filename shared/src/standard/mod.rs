//! PRACH as TS 38.211 defines it: formats, roots, cyclic shifts and the waveform.

mod config_index;
mod format;
mod frequency;
mod roots;
mod shifts;
mod waveform;

pub use config_index::{Spectrum, configured_format};
pub use format::Format;
pub use frequency::{arfcn_hz, band_spectrum, carrier_blocks, prach_centre_hz, uplink_offset_hz};
pub use roots::physical_root;
pub use shifts::{RestrictedSet, cyclic_shifts, shift_step};
pub use waveform::{Preamble, ideal_burst};

pub const SHORT_LENGTH: usize = 139;
pub const LONG_LENGTH: usize = 839;
pub const PREAMBLES_PER_CELL: usize = 64;

/// The standard's unit of time, 64 Tc.
pub const KAPPA_S: f64 = 1.0 / 30.72e6;

/// What a short format's prefix gains for each half-millisecond boundary that its burst covers.
pub const PREFIX_EXTENSION_S: f64 = 16.0 * KAPPA_S;

/// `root`^-1 modulo `length`: the lags by which an offset of one subcarrier moves a correlation peak.
pub fn inverse_root(root: usize, length: usize) -> usize {
    (1..length).find(|candidate| candidate * root % length == 1).expect("sequence lengths are prime")
}
