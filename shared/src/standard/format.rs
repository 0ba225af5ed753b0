//! The 13 preamble formats (TS 38.211 tables 6.3.3.1-1 and 6.3.3.1-2).

use std::{fmt, str::FromStr};

use anyhow::{Context, Error, Result};

use super::{LONG_LENGTH, SHORT_LENGTH};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Format {
    pub name: &'static str,
    /// The subcarrier spacing of a long format. A short format takes its cell's.
    pub fixed_scs_hz: Option<f64>,
    pub repetitions: usize,
    /// The prefix, in periods of the sequence, which holds at every spacing.
    pub prefix_periods: f64,
}

const fn long(name: &'static str, scs_hz: f64, repetitions: usize, prefix_kappa: f64) -> Format {
    Format { name, fixed_scs_hz: Some(scs_hz), repetitions, prefix_periods: prefix_kappa * scs_hz / 30.72e6 }
}

const fn short(name: &'static str, repetitions: usize, prefix_kappa: f64) -> Format {
    Format { name, fixed_scs_hz: None, repetitions, prefix_periods: prefix_kappa / 2048.0 }
}

impl Format {
    pub const ALL: [Format; 13] = [
        long("0", 1250.0, 1, 3168.0),
        long("1", 1250.0, 2, 21024.0),
        long("2", 1250.0, 4, 4688.0),
        long("3", 5000.0, 4, 3168.0),
        short("A1", 2, 288.0),
        short("A2", 4, 576.0),
        short("A3", 6, 864.0),
        short("B1", 2, 216.0),
        short("B2", 4, 360.0),
        short("B3", 6, 504.0),
        short("B4", 12, 936.0),
        short("C0", 1, 1240.0),
        short("C2", 4, 2048.0),
    ];

    pub fn is_long(&self) -> bool {
        self.fixed_scs_hz.is_some()
    }

    /// L: the number of sequence elements, and of subcarriers.
    pub fn sequence_length(&self) -> usize {
        if self.is_long() { LONG_LENGTH } else { SHORT_LENGTH }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|format| format.name.eq_ignore_ascii_case(name.trim())).with_context(|| {
            format!("format {name:?} is not one of {}", Self::ALL.map(|format| format.name).join(", "))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}
