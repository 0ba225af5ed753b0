//! Where a carrier and its PRACH lie in frequency (TS 38.104 5.2 to 5.4, TS 38.211 table 6.3.3.2-1).

use super::{Format, Spectrum};

pub fn arfcn_hz(arfcn: u32) -> f64 {
    match f64::from(arfcn) {
        low @ ..600_000.0 => 5e3 * low,
        middle @ ..2_016_667.0 => 3000e6 + 15e3 * (middle - 600_000.0),
        high => 24_250.08e6 + 60e3 * (high - 2_016_667.0),
    }
}

/// The table of PRACH configurations that an NR band uses.
pub fn band_spectrum(band: u32) -> Spectrum {
    match band {
        34 | 38..=41 | 46..=48 | 50 | 51 | 53 | 54 | 77..=79 | 90 | 96 | 101 | 102 | 104 => Spectrum::Fr1Unpaired,
        257.. => Spectrum::Fr2,
        _ => Spectrum::Fr1Paired,
    }
}

/// Uplink less downlink frequency, for TDD bands and the common FDD ones.
pub fn uplink_offset_hz(band: u32) -> Option<f64> {
    let megahertz = match band {
        _ if band_spectrum(band) != Spectrum::Fr1Paired => 0.0,
        1 | 65 => -190.0,
        2 | 25 => -80.0,
        3 => -95.0,
        5 | 8 | 18 | 26 | 30 => -45.0,
        7 => -120.0,
        12 => -30.0,
        13 => 31.0,
        14 => 30.0,
        20 => 41.0,
        28 => -55.0,
        66 => -400.0,
        71 => 46.0,
        _ => return None,
    };
    Some(megahertz * 1e6)
}

/// The resource blocks of a carrier.
pub fn carrier_blocks(scs_khz: u32, bandwidth_mhz: u32) -> Option<u32> {
    #[rustfmt::skip]
    let widths: &[(u32, u32)] = match scs_khz {
        15 => &[(5, 25), (10, 52), (15, 79), (20, 106), (25, 133), (30, 160), (35, 188), (40, 216), (45, 242), (50, 270)],
        30 => &[
            (5, 11), (10, 24), (15, 38), (20, 51), (25, 65), (30, 78), (35, 92), (40, 106), (45, 119), (50, 133),
            (60, 162), (70, 189), (80, 217), (90, 245), (100, 273),
        ],
        120 => &[(50, 32), (100, 66), (200, 132), (400, 264)],
        _ => &[],
    };
    widths.iter().find(|(megahertz, _)| *megahertz == bandwidth_mhz).map(|(_, blocks)| *blocks)
}

/// The middle subcarrier of a PRACH that begins `first_block` resource blocks above point A.
pub fn prach_centre_hz(point_a_hz: f64, carrier_scs_hz: f64, first_block: u32, format: Format, scs_hz: f64) -> f64 {
    let k_bar = match (format.fixed_scs_hz, carrier_scs_hz) {
        (None, _) => 2,
        (Some(1250.0), 15e3) => 7,
        (Some(1250.0), 30e3) => 1,
        (Some(1250.0), _) => 133,
        (Some(_), 15e3) => 12,
        (Some(_), 30e3) => 10,
        (Some(_), _) => 7,
    };
    point_a_hz + 12.0 * carrier_scs_hz * f64::from(first_block) + (k_bar + format.sequence_length() / 2) as f64 * scs_hz
}
