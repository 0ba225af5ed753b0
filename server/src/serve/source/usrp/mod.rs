//! A USRP, through libuhd. It only receives.
//!
//! ```text
//! this thread: open -> tune -> receive | its listener: blocks -> bursts
//! ```

mod plan;
mod stream;
mod tune;

use std::{
    sync::mpsc::{SyncSender, sync_channel},
    thread,
};

use anyhow::{Context, Result, anyhow};
use prachprint_shared::{
    receiver::Tuning,
    wire::{InputState, RadioSettings},
};
use uhd::Usrp;

use self::plan::Plan;
use super::{control::Orders, ear::Ear, listener::Listener};
use crate::serve::{state::State, watcher::Message};

/// Blocks that may wait for the listener: 64 MB, or over half a second at the usual rates.
const BACKLOG: usize = 512;

/// The crate's errors give only a category, and libuhd keeps the text until its next call.
trait Explained<T> {
    fn doing(self, what: &str) -> Result<T>;
}

impl<T> Explained<T> for Result<T, uhd::Error> {
    fn doing(self, what: &str) -> Result<T> {
        let text = |error: uhd::Error| uhd::last_error_message().unwrap_or_else(|| error.to_string());
        self.map_err(|error| anyhow!("cannot {what}: {}", text(error).split_whitespace().collect::<Vec<_>>().join(" ")))
    }
}

pub fn find() -> Result<Vec<String>> {
    Usrp::find("").doing("list the devices")
}

pub fn feed(state: &State, arrivals: &SyncSender<Message>) {
    // Kept open from one tuning to the next, as opening takes seconds. After any failure it is opened afresh.
    let mut open: Option<(RadioSettings, Usrp)> = None;
    let mut was_cut_off = false;
    state.control.obey(state, |orders| {
        let asked = orders.radio.clone().context("the radio has no settings")?;
        let kept = open.take().filter(|(earlier, _)| !asked.stopped && keeps_device(earlier, &asked));
        state.monitor.enter(if asked.stopped { InputState::Stopped } else { InputState::Starting });
        if asked.stopped {
            return Ok(());
        }
        let plan = Plan::new(&state.run().cell, &asked, orders.scan.is_some())?;
        let mut usrp = kept.map_or_else(|| Usrp::open(&asked.device).doing("open the USRP"), |(_, usrp)| Ok(usrp))?;
        let result = listen(state, orders, &mut usrp, &plan, &mut was_cut_off, arrivals);
        *state.control.granted.lock() = None;
        result.map(|()| open = Some((asked, usrp)))
    });
}

/// Only opening it again gives a device its own defaults back.
fn keeps_device(earlier: &RadioSettings, asked: &RadioSettings) -> bool {
    earlier.device == asked.device
        && earlier.antenna.is_some() <= asked.antenna.is_some()
        && earlier.clock_source.is_some() <= asked.clock_source.is_some()
}

fn listen(
    state: &State,
    orders: &Orders,
    usrp: &mut Usrp,
    plan: &Plan,
    was_cut_off: &mut bool,
    arrivals: &SyncSender<Message>,
) -> Result<()> {
    let (granted, warnings) = tune::tune(usrp, plan)?;
    let tuning = Tuning { rate_hz: granted.rate_hz, centre_hz: Some(granted.frequency_hz) };
    *state.control.granted.lock() = Some(granted);
    let mut listener = Listener::new(Ear::new(state, orders, tuning, arrivals)?, tuning)?;
    state.monitor.warn_of(warnings);
    let (blocks, waiting) = sync_channel(BACKLOG);
    thread::scope(|scope| {
        let listening = scope.spawn(move || {
            waiting.into_iter().try_for_each(|block| listener.take(block))?;
            listener.break_run()
        });
        let streamed =
            stream::receive(usrp, tuning.rate_hz, *was_cut_off, blocks, || state.control.still_stand(orders));
        *was_cut_off = streamed.is_err();
        listening.join().map_err(|_| anyhow!("the receiver failed"))?.and(streamed)
    })
}
