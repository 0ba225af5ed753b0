//! Reading bursts with their samples. Only those that a run's judge could take are given.

use anyhow::Result;
use prachprint_shared::{
    burst::{Burst, Clip},
    wire::StreamedBurst,
};
use rusqlite::{Connection, params};

use super::runs::Run;
use crate::database::{Sql, json_at};

pub enum Which {
    Id(u64),
    /// Those after an id, in order.
    After(u64),
    LabelledAfter(u64),
    /// Newest first.
    LabelledAs(u64),
    OfStranger(u32),
}

/// Each comes with whether it is simulated.
pub fn read(database: &Connection, run: &Run, which: Which, limit: usize) -> Result<Vec<(StreamedBurst, bool)>> {
    let (choice, key) = match which {
        Which::Id(id) => ("b.id = ?1", id),
        Which::After(id) => ("b.id > ?1 ORDER BY b.id", id),
        Which::LabelledAfter(id) => ("label IS NOT NULL AND b.id > ?1 ORDER BY b.id", id),
        Which::LabelledAs(handset) => ("label = ?1 ORDER BY time_s DESC", handset),
        Which::OfStranger(number) => ("stranger = ?1 ORDER BY time_s DESC", number.into()),
    };
    // A cross join keeps the tables in this order.
    let query = format!(
        "SELECT b.id, time_s, (SELECT name FROM handsets WHERE id = label), detection, clip, samples, simulated
        FROM bursts b CROSS JOIN runs ON runs.id = run CROSS JOIN clips ON burst = b.id WHERE kind = ?2 AND {choice} LIMIT ?3"
    );
    database.rows(&query, params![key, run.kind, limit], |row| {
        let mut clip: Clip = json_at(row, 4)?;
        clip.set_sample_bytes(row.get_ref(5)?.as_blob()?);
        let burst = Burst { detection: json_at(row, 3)?, clip };
        Ok((StreamedBurst { id: row.get(0)?, time_s: row.get(1)?, label: row.get(2)?, burst }, row.get(6)?))
    })
}
