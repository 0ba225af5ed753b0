//! Writes stored bursts as a SigMF archive: one capture for each, at its clip's rate.

use std::{
    fs::File,
    io::{BufWriter, Seek},
};

use anyhow::{Result, ensure};
use prachprint_shared::{
    burst::{Burst, Grid},
    recording::{Mark, Writer},
    wire::StreamedBurst,
};

use crate::serve::{
    state::State,
    store::{
        clips::{self, Which},
        search::Search,
    },
};

const MOST_BURSTS: usize = 50_000;

/// Oldest first. One that was clipped would read as clean once resampled, and so is left out.
fn chosen(state: &State, search: &Search) -> Result<Vec<u64>> {
    let (mut search, mut ids) = (Search { limit: Some(1000), ..search.clone() }, Vec::new());
    loop {
        let page = state.store.read(|database| search.find(database))?;
        let Some(last) = page.last() else { return Ok(ids.into_iter().rev().collect()) };
        search.before = Some(last.id.cast_signed());
        ids.extend(page.iter().filter(|burst| burst.has_samples && !burst.detection.clipped).map(|burst| burst.id));
        ensure!(ids.len() <= MOST_BURSTS, "that is over the limit of {MOST_BURSTS} bursts: export a shorter time");
    }
}

/// Gives a file with no name, ready to read, and the number of bursts in it.
pub fn export(state: &State, search: &Search) -> Result<(File, usize)> {
    let (run, ids) = (state.run(), chosen(state, search)?);
    let (cell, grid) = (&run.cell, Grid::of(&run.cell));
    let mut archive = tar::Builder::new(BufWriter::new(tempfile::tempfile_in(&state.store.folder)?));
    let mut header = tar::Header::new_ustar();
    header.set_mode(0o600);
    let mut writer = Writer::of_floats(archive.append_writer(&mut header, "bursts/bursts.sigmf-data")?, grid.rate_hz);
    let (mut count, mut any_simulated) = (0, false);
    for id in ids {
        let Some((streamed, simulated)) =
            state.store.read(|database| clips::read(database, &run, Which::Id(id), 1))?.pop()
        else {
            continue;
        };
        let StreamedBurst { time_s, label, burst: Burst { clip, .. }, .. } = streamed;
        writer.begin_capture(cell.settings().frequency_hz, Some(time_s - f64::from(clip.start) / grid.rate_hz));
        writer.annotate(&Mark {
            first_sample: writer.samples_written() + clip.start as u64,
            samples: grid.samples(cell.burst_s(clip.prefix)) as u64,
            band_hz: None,
            label: label.as_deref(),
        });
        writer.write(&clip.values().iter().map(|value| value * clip.step).collect::<Vec<_>>())?;
        (count, any_simulated) = (count + 1, any_simulated || simulated);
    }
    ensure!(count > 0, "no burst of this cell with samples matches");
    let (data, metadata) = writer.finish(&format!("PRACH bursts of a cell of {cell}"), any_simulated)?;
    data.finish()?;
    header.set_size(metadata.len() as u64);
    archive.append_data(&mut header, "bursts/bursts.sigmf-meta", metadata.as_bytes())?;
    let mut file = archive.into_inner()?.into_inner()?;
    file.rewind()?;
    Ok((file, count))
}
