//! Adding bursts, and changing what is said of them.

use std::sync::Arc;

use anyhow::{Result, ensure};
use prachprint_shared::{time, verdict::Judgement, wire::StreamedBurst};
use rusqlite::{Connection, params};

use super::{handsets, runs::Run};
use crate::database::{Missing, Sql, name_of};

/// A judgement, with the store's numbers for its model and its closest handset.
pub struct Judged {
    pub judgement: Judgement,
    pub model: Option<u64>,
    pub closest: Option<u64>,
}

pub struct Entry {
    pub run: Arc<Run>,
    /// With no samples, if they are not to be kept.
    pub streamed: StreamedBurst,
    pub judged: Judged,
    pub stranger: Option<u32>,
}

pub struct Totals {
    pub bursts: u64,
    pub last_burst: u64,
    pub last_stranger: u32,
}

pub fn totals(database: &Connection) -> Result<Totals> {
    let read =
        |row: &rusqlite::Row| Ok(Totals { bursts: row.get(0)?, last_burst: row.get(1)?, last_stranger: row.get(2)? });
    Ok(database.prepare_cached("SELECT * FROM totals")?.query_row([], read)?)
}

pub fn add(database: &Connection, Entry { run, streamed, judged, stranger }: &Entry) -> Result<()> {
    let (StreamedBurst { id, time_s, label, burst }, judgement) = (streamed, &judged.judgement);
    let label = label.as_ref().map(|name| handsets::named(database, &run.origin, name)).transpose()?;
    database.run(
        "INSERT INTO bursts VALUES (?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?, ?, ?, ?, ?)",
        params![
            id,
            run.id,
            time_s,
            time::now_s(),
            burst.detection.preamble,
            serde_json::to_string(&burst.detection)?,
            label,
            judged.model,
            name_of(&judgement.verdict)?,
            judged.closest,
            judgement.confidence,
            judgement.novelty,
            name_of(&judgement.reason)?,
            stranger,
        ],
    )?;
    if !burst.clip.samples.is_empty() {
        let clip = params![id, serde_json::to_string(&burst.clip)?, burst.clip.sample_bytes()];
        database.run("INSERT INTO clips VALUES (?, ?, ?)", clip)?;
    }
    Ok(())
}

/// Gives whether the verdict, or the handset that it names, is another. If so, the earlier one is kept too.
pub fn judge_again(database: &Connection, id: u64, Judged { judgement, model, closest }: &Judged) -> Result<bool> {
    let verdict = name_of(&judgement.verdict)?;
    let changed = database.run(
        "INSERT INTO earlier_verdicts SELECT id, model, verdict, closest FROM bursts
        WHERE id = ?1 AND (verdict != ?2 OR verdict = 'known' AND closest IS NOT ?3)",
        params![id, verdict, closest],
    )?;
    database.run(
        "UPDATE bursts SET verdict = ?2, closest = ?3, model = ?4, confidence = ?5, novelty = ?6, reason = ?7,
        stranger = iif(?2 = 'unknown', stranger, NULL) WHERE id = ?1",
        params![id, verdict, closest, model, judgement.confidence, judgement.novelty, name_of(&judgement.reason)?],
    )?;
    Ok(changed > 0)
}

/// Gives the label that it had.
pub fn label(database: &Connection, run: &Run, id: u64, handset: Option<u64>) -> Result<Option<u64>> {
    let query = "SELECT label, kind = ?2 AND EXISTS (SELECT 1 FROM clips WHERE burst = ?1)
        FROM bursts JOIN runs ON runs.id = run WHERE bursts.id = ?1";
    let found = database.rows(query, params![id, run.kind], |row| Ok((row.get(0)?, row.get::<_, bool>(1)?)))?.pop();
    let (earlier, is_usable) = found.ok_or_else(|| Missing(format!("burst {id}")))?;
    ensure!(is_usable || handset.is_none(), "burst {id} is of another cell, or its samples were not kept");
    database.run("UPDATE bursts SET label = ? WHERE id = ?", params![handset, id])?;
    Ok(earlier)
}

pub fn set_tc_rnti(database: &Connection, id: u64, tc_rnti: u16) -> Result<()> {
    database.run("UPDATE bursts SET tc_rnti = ? WHERE id = ?", params![tc_rnti, id]).map(drop)
}
