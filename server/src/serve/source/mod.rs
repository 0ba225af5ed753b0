//! Where the server's samples come from.

mod simulated;

use std::{io::Read, sync::mpsc::SyncSender};

use anyhow::{Context, Result, bail};
use prachprint_shared::{
    cell::Cell,
    model::Model,
    recording::{BurstReader, Recorded},
    sim::{self, Air},
    wire::{Input, InputState},
};

use super::state::State;
use crate::{
    input::{RecordingArgs, file_name},
    output::warn,
};

pub enum Source {
    Simulated(Air),
    Read { name: String, reader: Box<BurstReader<Box<dyn Read + Send>>> },
}

impl Source {
    pub fn open(argument: &str, args: &RecordingArgs, cell: &Cell) -> Result<Self> {
        match argument {
            "sim" => Ok(Self::Simulated(Air::new(cell, sim::usual_tuning(cell, simulated::RATE_HZ))?)),
            "usrp" => bail!(
                "this version cannot drive a USRP itself. Pipe the radio's samples in: ... | prachprint serve --source - --rate 20e6 --datatype ci16_le --center HZ"
            ),
            _ => {
                let reader = args
                    .open(argument)
                    .and_then(|recording| BurstReader::new(recording, cell))
                    .with_context(|| argument.to_owned())?;
                Ok(Self::Read {
                    name: if argument == "-" { "standard input".into() } else { file_name(argument) },
                    reader: Box::new(reader),
                })
            }
        }
    }

    /// As it is before any sample.
    pub fn input(&self) -> Input {
        let (name, simulated, live, tuning) = match self {
            Self::Simulated(air) => ("a demonstration cell".into(), true, true, air.tuning),
            Self::Read { name, reader } => {
                let recording = &reader.recording;
                (
                    name.clone(),
                    recording.layout.simulated,
                    recording.data_bytes.is_none(),
                    recording.layout.segments[0].tuning,
                )
            }
        };
        Input {
            name,
            simulated,
            live,
            tuning,
            state: InputState::Running,
            fault: None,
            warnings: Vec::new(),
            samples: 0,
            bursts: 0,
            level_dbfs: None,
        }
    }

    /// A model of this source's handsets, if it can make one.
    pub fn enrol(&self, state: &State) -> Result<Option<Model>> {
        match self {
            Self::Simulated(air) => simulated::enrol(air, state).map(Some),
            Self::Read { .. } => Ok(None),
        }
    }

    /// Sends bursts until the source ends, and leaves any fault in `state`.
    pub fn feed(self, state: &State, bursts: &SyncSender<Recorded>) {
        let result = match self {
            Self::Simulated(air) => simulated::feed(air, state, bursts),
            Self::Read { mut reader, .. } => read(&mut reader, state, bursts),
        };
        if let Err(error) = result {
            warn(state.health().input.fault.insert(format!("{error:#}")));
        }
    }
}

fn read(reader: &mut BurstReader<impl Read>, state: &State, bursts: &SyncSender<Recorded>) -> Result<()> {
    while let Some(found) = reader.advance_watching(|samples| state.heard(samples))? {
        for recorded in found {
            bursts.send(recorded)?;
        }
    }
    let input = &mut state.health().input;
    input.warnings = reader.warnings();
    input.warnings.iter().for_each(warn);
    if input.live {
        bail!("the input has ended, so the cell is no longer being watched");
    }
    Ok(())
}
