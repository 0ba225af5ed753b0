//! `prachprint simulate`.

use std::{
    io::{BufWriter, Write},
    num::{NonZeroU16, NonZeroUsize},
    ops::RangeInclusive,
    path::Path,
};

use anyhow::{Context, Result, ensure};
use prachprint_shared::{
    cell::Cell,
    receiver::Tuning,
    recording::{self, Mark, Options, Writer, parse_hertz},
    sim::{self, Air, LiveCell, Sitting, Surroundings, fleet},
};
use rayon::prelude::*;

use crate::{
    input::Disk,
    output::{Bar, NewFile},
};

#[derive(clap::Args)]
pub struct Args {
    /// The SigMF pair to write, with or without its ending
    #[arg(long, value_name = "RECORDING")]
    out: String,
    /// Handsets UE1 to UEn. The same --fleet always gives the same ones
    #[arg(long, value_name = "N", default_value = "6")]
    handsets: NonZeroU16,
    /// Further handsets, numbered after those, which are left unlabelled
    #[arg(long, value_name = "N", default_value_t = 0, requires = "seconds")]
    strangers: u16,
    /// Picks the handsets
    #[arg(long, value_name = "SEED", default_value_t = sim::DEMONSTRATION_FLEET)]
    fleet: u64,
    /// Picks the bursts and the noise
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// In the occupied band
    #[arg(
        long, value_name = "DB", default_value_t = 32.0, allow_negative_numbers = true,
        value_parser = within(-30.0..=80.0)
    )]
    snr_db: f64,
    /// The radio's carrier offset
    #[arg(
        long, value_name = "HZ", default_value_t = 1200.0, allow_negative_numbers = true,
        value_parser = within(-1e5..=1e5)
    )]
    offset_hz: f64,
    /// Samples a second [default: 20e6, or more if the PRACH needs it]
    #[arg(long, value_name = "HZ", value_parser = parse_hertz)]
    rate: Option<f64>,
    /// The radio's centre frequency [default: the PRACH's]
    #[arg(long, value_name = "HZ", value_parser = parse_hertz, alias = "centre")]
    center: Option<f64>,
    /// Handsets drift from day to day
    #[arg(long, value_name = "N", default_value_t = 0)]
    first_day: u16,

    /// Bursts for each handset, each in a capture of its own
    #[arg(long, value_name = "N", default_value = "200", conflicts_with = "seconds", help_heading = "Triggered")]
    bursts: NonZeroUsize,
    #[arg(long, value_name = "N", default_value = "3", conflicts_with = "seconds", help_heading = "Triggered")]
    days: NonZeroU16,
    /// The preambles to draw from, as 0-7,20
    #[arg(
        long, value_name = "LIST", value_delimiter = ',', default_value = "0-63", value_parser = preamble_range,
        conflicts_with = "seconds", help_heading = "Triggered"
    )]
    preambles: Vec<RangeInclusive<usize>>,
    /// A new place for every burst
    #[arg(long, conflicts_with = "seconds", help_heading = "Triggered")]
    moving: bool,
    /// No line of sight
    #[arg(long, conflicts_with = "seconds", help_heading = "Triggered")]
    nlos: bool,

    /// Record a TDD cell without a break, for this long
    #[arg(long, value_parser = within(0.001..=86_400.0), help_heading = "Continuous")]
    seconds: Option<f64>,
    /// Accesses a second, from all handsets together
    #[arg(
        long, value_name = "N", default_value_t = 150.0, value_parser = within(0.0..=1e4), requires = "seconds",
        help_heading = "Continuous"
    )]
    load: f64,
    /// The chance that an access goes to an occasion that is taken
    #[arg(
        long, value_name = "CHANCE", default_value_t = 0.0, value_parser = within(0.0..=1.0), requires = "seconds",
        help_heading = "Continuous"
    )]
    collisions: f64,
    /// The last handset, or stranger, fills every occasion that is free
    #[arg(long, requires = "seconds", help_heading = "Continuous")]
    flood: bool,
}

fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64> + Clone {
    move |text| {
        text.parse()
            .ok()
            .filter(|value| range.contains(value))
            .with_context(|| format!("give a number from {} to {}", range.start(), range.end()))
    }
}

fn preamble_range(text: &str) -> Result<RangeInclusive<usize>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.trim().parse()?..=last.trim().parse()?;
    ensure!(!range.is_empty() && *range.end() < 64, "preambles run from 0 to 63");
    Ok(range)
}

impl Args {
    pub fn run(self, cell: &Cell) -> Result<()> {
        let usual = sim::usual_tuning(cell, 20e6);
        let air = Air::new(
            cell,
            Tuning { rate_hz: self.rate.unwrap_or(usual.rate_hz), centre_hz: self.center.or(usual.centre_hz) },
        )?;
        let stem = [".sigmf-meta", ".sigmf-data", ".sigmf"]
            .iter()
            .find_map(|ending| self.out.strip_suffix(ending))
            .unwrap_or(&self.out);
        let exists = |ending: &str| Path::new(&format!("{stem}{ending}")).exists();
        let is_simulated = || recording::open(&Disk, stem, &Options::default()).is_ok_and(|old| old.layout.simulated);
        ensure!(
            !(exists(".sigmf-data") || exists(".sigmf-meta")) || is_simulated(),
            "{stem} exists and is not simulated, so it is not replaced: choose another name"
        );
        let create = |ending: &str| NewFile::for_recording(Path::new(&format!("{stem}{ending}")));
        let (mut data, meta) = (create(".sigmf-data")?, create(".sigmf-meta")?);
        let mut writer = Writer::new(BufWriter::new(&mut data.file), air.tuning.rate_hz);
        let bursts = match self.seconds {
            Some(seconds) => self.continuous(air, seconds, &mut writer)?,
            None => self.triggered(air, &mut writer)?,
        };
        let (_, metadata) =
            writer.finish(&format!("Simulated NR PRACH: {cell}; fleet {}, seed {}", self.fleet, self.seed), true)?;
        data.finish(&[])?;
        meta.finish(metadata.as_bytes())?;
        println!("Wrote {stem}.sigmf-meta and {stem}.sigmf-data: {bursts} simulated bursts");
        Ok(())
    }

    fn triggered(&self, air: Air, writer: &mut Writer<impl Write>) -> Result<usize> {
        const AT_ONCE: usize = 128;
        let sitting = Sitting {
            preambles: self.preambles.iter().cloned().flatten().collect(),
            days: u32::from(self.first_day)..u32::from(self.first_day) + u32::from(self.days.get()),
            surroundings: if self.nlos { Surroundings::NoLineOfSight } else { Surroundings::LineOfSight },
            moving: self.moving,
            snr_db: self.snr_db,
            offset_hz: self.offset_hz,
            ..Sitting::new(air, fleet(self.fleet, self.handsets.get().into()), self.bursts.get(), self.seed)
        };
        let (count, bar) = (sitting.burst_count(), Bar::new());
        for first in (0..count).step_by(AT_ONCE) {
            for segment in (first..count.min(first + AT_ONCE))
                .into_par_iter()
                .map(|index| sitting.segment(index))
                .collect::<Vec<_>>()
            {
                writer.begin_capture(sitting.air.tuning.centre_hz, Some(segment.time_s));
                let first_sample = writer.samples_written();
                writer.annotate(&Mark {
                    first_sample,
                    samples: segment.samples.len() as u64,
                    band_hz: None,
                    label: Some(&segment.label),
                });
                writer.write(&segment.samples)?;
            }
            bar.show(first as f64 / count as f64, "simulating");
        }
        Ok(count)
    }

    fn continuous(&self, air: Air, seconds: f64, writer: &mut Writer<impl Write>) -> Result<usize> {
        let Air { cell, tuning, prach_offsets_hz } = air.clone();
        let handsets = fleet(self.fleet, usize::from(self.handsets.get()) + usize::from(self.strangers));
        let labelled: Vec<String> =
            handsets.iter().take(self.handsets.get().into()).map(|handset| handset.name.clone()).collect();
        let mut live = LiveCell::new(air, self.offset_hz, self.snr_db, self.seed);
        (live.collision_chance, live.day) = (self.collisions, self.first_day.into());
        let count = handsets.len();
        for (index, handset) in handsets.into_iter().enumerate() {
            live.add(
                handset,
                if self.flood && index == count - 1 { sim::FLOOD_PER_S } else { self.load / count as f64 },
            );
        }
        writer.begin_capture(tuning.centre_hz, None);
        let (wanted, bar, mut bursts) = (seconds * tuning.rate_hz, Bar::new(), 0);
        while (writer.samples_written() as f64) < wanted {
            let (samples, sent) = live.next_turn();
            writer.write(&samples)?;
            bursts += sent.len();
            for sent in sent {
                let centre_hz = tuning.centre_hz.unwrap_or(0.0) + prach_offsets_hz[sent.fdm_index];
                writer.annotate(&Mark {
                    first_sample: sent.sample as u64,
                    samples: (cell.burst_s(cell.prefixes()[0]) * tuning.rate_hz) as u64,
                    band_hz: Some((centre_hz - cell.bandwidth_hz() / 2.0, centre_hz + cell.bandwidth_hz() / 2.0)),
                    label: labelled.contains(&sent.label).then_some(&sent.label),
                });
            }
            bar.show(writer.samples_written() as f64 / wanted, "simulating");
        }
        Ok(bursts)
    }
}
