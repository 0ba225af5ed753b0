//! The PRACH settings of an OpenAirInterface gNB's `.conf` file.

use anyhow::{Context, Result, bail, ensure};

use super::{Settings, libconfig::Numbers, parse_formats};
use crate::standard::{RestrictedSet, arfcn_hz, band_spectrum, configured_format, prach_centre_hz};

pub fn settings(text: &str) -> Result<Settings> {
    let file = Numbers::parse(text);
    let up_to = |name: &str, most: u32| {
        let value = file.required(name)?;
        ensure!(value <= most, "{name} is {value}, but must be 0 to {most}");
        Ok(value)
    };
    let spacing_hz = |name: &str| up_to(name, 3).map(|mu| 15e3 * f64::from(1 << mu));

    let index = file.required("prach_ConfigurationIndex")?;
    let name = configured_format(band_spectrum(file.required("ul_frequencyBand")?), index as usize)
        .with_context(|| format!("prach_ConfigurationIndex {index} is not in the standard's table"))?;
    let format = parse_formats(name)?[0];
    let scs_hz = format.fixed_scs_hz.map_or_else(|| spacing_hz("msg1_SubcarrierSpacing"), Ok)?;

    let point_a =
        file.optional("ul_absoluteFrequencyPointA")?.map_or_else(|| file.required("dl_absoluteFrequencyPointA"), Ok)?;
    let first_block = up_to("ul_offstToCarrier", 2199)?
        + bandwidth_part_start(up_to("initialULBWPlocationAndBandwidth", 37949)?)
        + up_to("prach_msg1_FrequencyStart", 274)?;
    let carrier_scs_hz = spacing_hz("initialULBWPsubcarrierSpacing")?;

    Ok(Settings {
        format: name.into(),
        scs_khz: (!format.is_long()).then_some(scs_hz / 1e3),
        root_index: file.required("prach_RootSequenceIndex")? as usize,
        zero_correlation_zone: file.required("zeroCorrelationZoneConfig")? as usize,
        restricted_set: match file.optional("restrictedSetConfig")? {
            None | Some(0) => RestrictedSet::Unrestricted,
            Some(1) => RestrictedSet::TypeA,
            Some(2) => RestrictedSet::TypeB,
            Some(other) => bail!("restrictedSetConfig is {other}, but must be 0 to 2"),
        },
        fdm: 1 << up_to("prach_msg1_FDM", 3)?,
        frequency_hz: Some(prach_centre_hz(arfcn_hz(point_a), carrier_scs_hz, first_block, format, scs_hz)),
        scan_hz: None,
    })
}

/// RB_start from a resource indication value (TS 38.214 5.1.2.2.2).
fn bandwidth_part_start(location_and_bandwidth: u32) -> u32 {
    let (quotient, remainder) = (location_and_bandwidth / 275, location_and_bandwidth % 275);
    if quotient + remainder < 275 { remainder } else { 274 - remainder }
}
