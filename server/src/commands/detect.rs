//! `prachprint detect`.

use anyhow::Result;
use prachprint_shared::cell::Cell;

use super::listing::Listing;
use crate::input::RecordingArgs;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// SigMF (either file of a pair, or an archive), raw samples, or - for standard input
    pub recording: String,
    /// Print one JSON object for each burst
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub input: RecordingArgs,
}

impl Args {
    pub fn run(self, cell: &Cell) -> Result<()> {
        let mut listing = Listing::new(self.json);
        self.input.for_bursts(&self.recording, cell, |bursts, simulated| {
            bursts.iter().try_for_each(|recorded| listing.print(recorded, None, simulated))
        })?;
        listing.finish();
        Ok(())
    }
}
