//! Where the server's samples come from. Each source follows its orders, and starts afresh when they change.

mod control;
mod ear;
mod listener;
mod recording;
mod scan;
mod simulated;
mod spectrum;
#[cfg(feature = "uhd")]
mod usrp;

use std::sync::{Arc, mpsc::SyncSender};

use anyhow::Result;
use prachprint_shared::cell::Cell;

use self::recording::Playback;
pub use self::{control::Control, scan::Scan};
use super::{state::State, store::runs::Origin, watcher::Message};
use crate::input::RecordingArgs;

#[cfg(not(feature = "uhd"))]
const NO_UHD: &str = "this build cannot drive a USRP. Install libuhd (on Debian or Ubuntu: sudo apt-get install \
                      libuhd-dev libboost-system-dev libclang-dev pkg-config), then build again with `make build`, or \
                      with cargo's `--features uhd`";

pub enum Source {
    Simulated,
    #[cfg(feature = "uhd")]
    Usrp,
    Recording(Box<Playback>),
}

impl Source {
    pub fn open(argument: &str, args: RecordingArgs) -> Result<Self> {
        match argument {
            "sim" => Ok(Self::Simulated),
            #[cfg(feature = "uhd")]
            "usrp" => Ok(Self::Usrp),
            #[cfg(not(feature = "uhd"))]
            "usrp" => anyhow::bail!(NO_UHD),
            _ => Ok(Self::Recording(Box::new(Playback::open(argument, args)?))),
        }
    }

    pub fn origin(&self) -> Origin {
        let live =
            |name: &str, simulated| Origin { name: name.into(), simulated, live: true, is_demonstration: simulated };
        match self {
            Self::Simulated => live("a demonstration cell", true),
            #[cfg(feature = "uhd")]
            Self::Usrp => live("a USRP", false),
            Self::Recording(playback) => playback.origin(),
        }
    }

    /// Refuses a cell that this source cannot hear, however it is tuned.
    pub fn check(&self, cell: &Cell) -> Result<()> {
        if let Self::Recording(playback) = self { playback.check(cell) } else { Ok(()) }
    }

    /// Does what must come before the first burst.
    pub fn prepare(&self, state: &Arc<State>) -> Result<()> {
        if matches!(self, Self::Simulated) { simulated::enrol(state) } else { Ok(()) }
    }

    /// Sends bursts until the server stops, and leaves any fault with its monitor.
    pub fn feed(self, state: &Arc<State>, arrivals: &SyncSender<Message>) {
        match self {
            Self::Simulated => state.control.obey(state, |orders| simulated::feed(state, orders, arrivals)),
            #[cfg(feature = "uhd")]
            Self::Usrp => usrp::feed(state, arrivals),
            Self::Recording(mut playback) => state.control.obey(state, |orders| playback.feed(state, orders, arrivals)),
        }
    }
}

/// The device arguments of each USRP that answers. This broadcasts on the network, so only a user's request calls it.
pub fn find_devices() -> Result<Vec<String>> {
    #[cfg(feature = "uhd")]
    return usrp::find();
    #[cfg(not(feature = "uhd"))]
    anyhow::bail!(NO_UHD)
}
