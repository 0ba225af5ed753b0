//! A cell's PRACH configuration, checked, and the timing and preambles that follow from it.

mod file;
mod libconfig;
mod oai;
mod settings;
mod srsran;

use std::{fmt, ops::RangeInclusive};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
pub use settings::Settings;

use crate::standard::{
    Format, PREAMBLES_PER_CELL, PREFIX_EXTENSION_S, Preamble, RestrictedSet, cyclic_shifts, physical_root, shift_step,
};

/// The longest cell file that is read.
pub const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Settings", into = "Settings")]
pub struct Cell {
    settings: Settings,
    /// One format, or the two of a mixed slot, whose last occasion has the shorter prefix.
    formats: Vec<Format>,
    scs_hz: f64,
    preambles: Vec<Preamble>,
}

/// The prefix of one burst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prefix {
    /// Whether this is the last occasion of a mixed slot, which has the B format.
    pub last_of_mixed: bool,
    /// n in the standard's N_CP + 16 n kappa.
    pub extensions: u8,
}

impl Cell {
    /// The cell of the published method, which is also OpenAirInterface's stock n78 cell.
    pub fn reference() -> Self {
        Settings::reference().try_into().expect("the reference cell is valid")
    }

    /// Reads a cell file, whose kind the extension of `file_name` gives.
    pub fn parse(file_name: &str, text: &str) -> Result<Self> {
        file::read(file_name, text)
    }

    /// The text of a `.toml` cell file, which [`Self::parse`] reads back.
    pub fn to_toml(&self) -> String {
        file::toml_text(&self.settings)
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The same cell with one occasion across, as a burst's clip shows it.
    pub fn one_lane(&self) -> Self {
        Self { settings: Settings { fdm: 1, ..self.settings.clone() }, ..self.clone() }
    }

    pub fn format(&self) -> Format {
        self.formats[0]
    }

    pub fn scs_hz(&self) -> f64 {
        self.scs_hz
    }

    pub fn sequence_length(&self) -> usize {
        self.format().sequence_length()
    }

    pub fn bandwidth_hz(&self) -> f64 {
        self.sequence_length() as f64 * self.scs_hz
    }

    /// The step between occasions that lie side by side: a whole number of resource blocks.
    pub fn fdm_spacing_hz(&self) -> f64 {
        self.scs_hz * if self.format().is_long() { 864.0 } else { 144.0 }
    }

    /// The 64 preambles, by number.
    pub fn preambles(&self) -> &[Preamble] {
        &self.preambles
    }

    /// The roots in use, in the preambles' order.
    pub fn roots(&self) -> Vec<usize> {
        let mut roots: Vec<usize> = self.preambles.iter().map(|preamble| preamble.root).collect();
        roots.dedup();
        roots
    }

    /// The values that n can take in N_CP + 16 n kappa.
    pub fn prefix_extensions(&self) -> RangeInclusive<u8> {
        if self.format().is_long() {
            return 0..=0;
        }
        let fewest = (self.burst_s(Prefix::default()) / 0.5e-3) as u8;
        fewest..=fewest + 1
    }

    /// Every prefix that a burst of this cell can have.
    pub fn prefixes(&self) -> Vec<Prefix> {
        let with_format =
            |index| self.prefix_extensions().map(move |extensions| Prefix { last_of_mixed: index == 1, extensions });
        (0..self.formats.len()).flat_map(with_format).collect()
    }

    pub fn prefix_s(&self, prefix: Prefix) -> f64 {
        let format = if prefix.last_of_mixed { self.formats[self.formats.len() - 1] } else { self.format() };
        format.prefix_periods / self.scs_hz + f64::from(prefix.extensions) * PREFIX_EXTENSION_S
    }

    /// The repetitions, without the prefix.
    pub fn sequence_s(&self) -> f64 {
        self.format().repetitions as f64 / self.scs_hz
    }

    pub fn burst_s(&self, prefix: Prefix) -> f64 {
        self.prefix_s(prefix) + self.sequence_s()
    }
}

fn parse_formats(name: &str) -> Result<Vec<Format>> {
    let formats = name.split('/').map(str::parse).collect::<Result<Vec<Format>>>()?;
    match formats.iter().map(|format| format.name).collect::<Vec<_>>()[..] {
        [_] | ["A1", "B1"] | ["A2", "B2"] | ["A3", "B3"] => Ok(formats),
        _ => bail!("format {name:?} is not a mixed format: those are A1/B1, A2/B2 and A3/B3"),
    }
}

fn spacing_hz(format: Format, scs_khz: Option<f64>) -> Result<f64> {
    match (format.fixed_scs_hz, scs_khz) {
        (Some(fixed_hz), Some(khz)) if khz * 1e3 != fixed_hz => {
            bail!("scs_khz is {khz}, but format {format} always has {} kHz: leave scs_khz out", fixed_hz / 1e3)
        }
        (Some(fixed_hz), _) => Ok(fixed_hz),
        (None, Some(khz @ (15.0 | 30.0 | 60.0 | 120.0))) => Ok(khz * 1e3),
        (None, Some(khz)) => bail!("scs_khz is {khz}, but must be 15, 30, 60 or 120"),
        (None, None) => bail!("format {format} needs scs_khz: 15, 30, 60 or 120"),
    }
}

impl TryFrom<Settings> for Cell {
    type Error = anyhow::Error;

    fn try_from(settings: Settings) -> Result<Self> {
        let Settings { root_index, zero_correlation_zone: zone, restricted_set: set, fdm, .. } = settings;
        let formats = parse_formats(&settings.format)?;
        let (format, length) = (formats[0], formats[0].sequence_length());
        let scs_hz = spacing_hz(format, settings.scs_khz)?;
        ensure!(root_index < length - 1, "root_index is {root_index}, but format {format} allows 0 to {}", length - 2);
        ensure!(matches!(fdm, 1 | 2 | 4 | 8), "fdm is {fdm}, but must be 1, 2, 4 or 8");
        ensure!(
            format.is_long() || set == RestrictedSet::Unrestricted,
            "format {format} has no restricted sets: only formats 0 to 3 do"
        );
        for (name, hz) in [("frequency_hz", settings.frequency_hz), ("scan_hz", settings.scan_hz)] {
            let Some(hz) = hz else { continue };
            ensure!((1e6..=1e11).contains(&hz), "{name} is {hz}, but must be in hertz, from 1e6 to 1e11");
        }
        let step = shift_step(format, set, zone).with_context(|| {
            let zones = (0..).take_while(|&zone| shift_step(format, set, zone).is_some()).count();
            format!("zero_correlation_zone is {zone}, but this format and set allow 0 to {}", zones - 1)
        })?;
        let of_root = |logical_index| {
            let root = physical_root(length, logical_index);
            cyclic_shifts(length, root, step, set).into_iter().map(move |shift| Preamble { length, root, shift })
        };
        let preambles: Vec<_> =
            (root_index..root_index + length - 1).flat_map(of_root).take(PREAMBLES_PER_CELL).collect();
        ensure!(preambles.len() == PREAMBLES_PER_CELL, "this restricted set and zone give fewer than 64 preambles");
        let name = formats.iter().map(|format| format.name).collect::<Vec<_>>().join("/");
        Ok(Self { settings: Settings { format: name, ..settings }, formats, scs_hz, preambles })
    }
}

impl From<Cell> for Settings {
    fn from(cell: Cell) -> Self {
        cell.settings
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Settings { format, root_index, zero_correlation_zone: zone, .. } = &self.settings;
        write!(f, "format {format} at {} kHz, root index {root_index}, zone {zone}", self.scs_hz / 1e3)
    }
}
