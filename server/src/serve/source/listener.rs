//! Finds the bursts in a radio's blocks of samples. Nothing is spliced across a gap.

use anyhow::Result;
use prachprint_shared::{
    burst::Burst,
    dsp::Sample,
    receiver::{Receiver, Tuning},
    recording::Recorded,
};

use super::ear::Ear;

pub struct Block {
    pub samples: Vec<Sample>,
    /// How many samples were lost just before it, if there was a gap: 0 if the radio's clock could not tell.
    pub lost: Option<u64>,
    pub arrived_s: f64,
}

pub struct Listener<'a> {
    pub ear: Ear<'a>,
    /// A scan may be of a band that the cell's PRACH is not in.
    receiver: Option<Receiver>,
    pub next_sample: u64,
}

impl<'a> Listener<'a> {
    pub fn new(ear: Ear<'a>, tuning: Tuning) -> Result<Self> {
        let receiver = Receiver::new(&ear.run.cell, tuning);
        let receiver = if ear.scan.is_some() { receiver.ok() } else { Some(receiver?) };
        Ok(Self { ear, receiver, next_sample: 0 })
    }

    pub fn take(&mut self, Block { samples, lost, arrived_s }: Block) -> Result<()> {
        if let Some(lost) = lost {
            self.next_sample += lost;
            self.ear.gap(lost);
            self.break_run()?;
        }
        self.next_sample += samples.len() as u64;
        self.ear.hear(&samples, self.next_sample, arrived_s);
        let bursts = self.receiver.as_mut().map(|receiver| receiver.push(&samples));
        self.pass_on(bursts)
    }

    pub fn break_run(&mut self) -> Result<()> {
        let bursts = self.receiver.as_mut().map(|receiver| receiver.break_run(self.next_sample));
        self.pass_on(bursts)
    }

    fn pass_on(&mut self, bursts: Option<Vec<Burst>>) -> Result<()> {
        bursts.into_iter().flatten().try_for_each(|burst| {
            let air_time_s = burst.detection.sample / self.ear.rate_hz;
            self.ear.pass_on(Recorded { burst, label: None, time_s: None }, Some(air_time_s))
        })
    }
}
