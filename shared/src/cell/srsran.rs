//! The PRACH settings of a srsRAN gNB's `.yml` file, with srsRAN's defaults for what it leaves out.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{Settings, parse_formats};
use crate::standard::{
    RestrictedSet, Spectrum, arfcn_hz, band_spectrum, carrier_blocks, configured_format, prach_centre_hz,
    uplink_offset_hz,
};

/// Of opening brackets and tag directives, as the YAML reader's time grows with their square. A gNB's file has a few.
const MAX_OPENINGS: usize = 1000;
/// The widest carrier that one tuning of a scan holds.
const SCANNED_MHZ: u32 = 20;

#[derive(Deserialize)]
struct File {
    cell_cfg: Carrier,
}

#[derive(Deserialize)]
struct Carrier {
    /// The carrier's centre, not point A.
    dl_arfcn: u32,
    band: u32,
    #[serde(rename = "channel_bandwidth_MHz")]
    bandwidth_mhz: u32,
    common_scs: u32,
    prach: Option<Prach>,
}

#[derive(Default, Deserialize)]
struct Prach {
    prach_config_index: Option<usize>,
    prach_root_sequence_index: Option<usize>,
    zero_correlation_zone: Option<usize>,
    prach_frequency_start: Option<u32>,
}

pub fn settings(text: &str) -> Result<Settings> {
    let openings = text.matches(['[', '{']).count() + text.matches("%TAG").count();
    ensure!(openings <= MAX_OPENINGS, "it has {openings} opening brackets and tags, but the limit is {MAX_OPENINGS}");
    let Carrier { dl_arfcn, band, bandwidth_mhz, common_scs, prach } = serde_yaml_ng::from_str::<File>(text)?.cell_cfg;
    let prach = prach.unwrap_or_default();
    let spectrum = band_spectrum(band);
    let index = prach.prach_config_index.unwrap_or(match spectrum {
        Spectrum::Fr1Paired => 16,
        Spectrum::Fr1Unpaired => 159,
        Spectrum::Fr2 => 112,
    });
    let name = configured_format(spectrum, index)
        .with_context(|| format!("prach_config_index {index} is not in the standard's table"))?;
    let format = parse_formats(name)?[0];

    let carrier_scs_hz = f64::from(common_scs) * 1e3;
    let centre_hz = |first_block: u32| -> Result<f64> {
        ensure!(first_block <= 274, "prach_frequency_start is {first_block}, but must be 0 to 274");
        let blocks = carrier_blocks(common_scs, bandwidth_mhz)
            .with_context(|| format!("no carrier is {bandwidth_mhz} MHz wide at {common_scs} kHz"))?;
        let offset_hz = uplink_offset_hz(band)
            .with_context(|| format!("band {band}'s duplex spacing is not known here: use a TOML cell file"))?;
        let point_a_hz = arfcn_hz(dl_arfcn) + offset_hz - 6.0 * f64::from(blocks) * carrier_scs_hz;
        Ok(prach_centre_hz(
            point_a_hz,
            carrier_scs_hz,
            first_block,
            format,
            format.fixed_scs_hz.unwrap_or(carrier_scs_hz),
        ))
    };

    // Left to itself, srsRAN puts the PRACH just inside the uplink's lower edge.
    let below_centre_hz = f64::from(bandwidth_mhz.saturating_sub(SCANNED_MHZ)) * 0.5e6;
    let lowest_part_hz = uplink_offset_hz(band).map(|offset_hz| arfcn_hz(dl_arfcn) + offset_hz - below_centre_hz);

    Ok(Settings {
        format: name.into(),
        scs_khz: (!format.is_long()).then_some(common_scs.into()),
        root_index: prach.prach_root_sequence_index.unwrap_or(1),
        zero_correlation_zone: prach.zero_correlation_zone.unwrap_or(0),
        restricted_set: RestrictedSet::Unrestricted,
        fdm: 1,
        frequency_hz: prach.prach_frequency_start.map(centre_hz).transpose()?,
        scan_hz: lowest_part_hz.filter(|_| prach.prach_frequency_start.is_none()),
    })
}
