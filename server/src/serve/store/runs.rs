//! A run: the bursts of one source on one cell.

use anyhow::Result;
use prachprint_shared::{cell::Cell, time};
use rusqlite::{Connection, params};

use super::bursts;
use crate::database::Sql;

/// Where bursts come from.
#[derive(Clone)]
pub struct Origin {
    pub name: String,
    pub simulated: bool,
    /// Whether samples come as they happen.
    pub live: bool,
    /// The demonstration has its own handsets and models, so that it cannot spoil a lab's.
    pub is_demonstration: bool,
}

pub struct Run {
    pub id: u64,
    pub name: String,
    pub origin: Origin,
    pub cell: Cell,
    /// The same for runs whose bursts can be judged and trained on together.
    pub kind: String,
    /// No burst of this run has this id, or a lower one.
    pub after_burst: u64,
}

pub fn begin(database: &Connection, origin: &Origin, cell: &Cell) -> Result<Run> {
    let started_s = time::now_s();
    let kind = serde_json::to_string(&(origin.is_demonstration, cell.to_string(), cell.settings().restricted_set))?;
    let id = database.value(
        "INSERT INTO runs (started_s, source, simulated, cell, kind) VALUES (?, ?, ?, ?, ?) RETURNING id",
        params![started_s, origin.name, origin.simulated, serde_json::to_string(cell)?, kind],
    )?;
    let after_burst = bursts::totals(database)?.last_burst;
    Ok(Run { id, name: time::rfc3339(started_s), origin: origin.clone(), cell: cell.clone(), kind, after_burst })
}
