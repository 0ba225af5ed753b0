//! Sets a USRP up, and reads back what it granted.

use std::{thread, time::Duration};

use anyhow::{Result, ensure};
use prachprint_shared::wire::Granted;
use uhd::{SensorValue, TuneRequest, Usrp};

use super::{
    Explained,
    plan::{Plan, rate_warnings},
};

const CHANNEL: usize = 0;
const BOARD: usize = 0;
/// The empty name stands for all of a channel's gain stages.
const OVERALL: &str = "";

/// Gives warnings too.
pub fn tune(usrp: &mut Usrp, plan: &Plan) -> Result<(Granted, Vec<String>)> {
    if let Some(source) = &plan.asked.clock_source {
        usrp.set_clock_source(source, BOARD).doing("set the clock source")?;
        let is_locked = source == "internal" || locks(|| usrp.get_mboard_sensor("ref_locked", BOARD));
        ensure!(is_locked, "the radio does not lock to its {source} clock: check that it is connected");
    }
    if let Some(antenna) = &plan.asked.antenna {
        usrp.set_rx_antenna(antenna, CHANNEL).doing("set the antenna")?;
    }
    let master_clock_hz = |usrp: &Usrp| usrp.get_master_clock_rate(BOARD).doing("read the master clock");
    let wanted_hz = plan.rate_hz(master_clock_hz(usrp)?);
    usrp.set_rx_sample_rate(wanted_hz, CHANNEL).doing("set the rate")?;
    let rate_hz = usrp.get_rx_sample_rate(CHANNEL).doing("read the rate")?;
    // Many front ends have one fixed width, and refuse this.
    drop(usrp.set_rx_bandwidth(rate_hz + 2.0 * plan.lo_offset_hz.abs(), CHANNEL));
    let request = TuneRequest::with_frequency_lo(plan.frequency_hz, plan.lo_offset_hz);
    let lo_hz = usrp.set_rx_frequency(&request, CHANNEL).doing("tune")?.actual_rf_freq();
    ensure!(
        locks(|| usrp.get_rx_sensor("lo_locked", CHANNEL)),
        "the radio's LO does not lock at {:.3} MHz",
        lo_hz / 1e6
    );

    let range = usrp.get_rx_gain_range(CHANNEL, OVERALL).doing("read the gain's range")?;
    let gain_range_db = [range.start().doing("read the least gain")?, range.stop().doing("read the most gain")?];
    let gain_db = plan.asked.gain_db.unwrap_or(gain_range_db[0].midpoint(gain_range_db[1]));
    usrp.set_rx_gain(gain_db, CHANNEL, OVERALL).doing("set the gain")?;
    let granted = Granted {
        frequency_hz: usrp.get_rx_frequency(CHANNEL).doing("read the frequency")?,
        lo_hz,
        rate_hz,
        gain_db: usrp.get_rx_gain(CHANNEL, OVERALL).doing("read the gain")?,
        gain_range_db,
        antenna: usrp.get_rx_antenna(CHANNEL).doing("read the antenna")?,
        antennas: usrp.get_rx_antennas(CHANNEL).doing("list the antennas")?,
        clock_source: usrp.get_clock_source(BOARD).doing("read the clock source")?,
        clock_sources: usrp.get_clock_sources(BOARD).doing("list the clock sources")?,
    };
    Ok((granted, rate_warnings(wanted_hz, rate_hz, master_clock_hz(usrp)?)))
}

/// Waits up to a second. A device with no such sensor has nothing to wait for.
fn locks(sensor: impl Fn() -> Result<SensorValue, uhd::Error>) -> bool {
    let is_locked = || !matches!(sensor(), Ok(SensorValue::Boolean(false)));
    (0..100).any(|_| {
        let is_locked = is_locked();
        thread::sleep(Duration::from_millis(if is_locked { 0 } else { 10 }));
        is_locked
    })
}
