//! Handsets. Bursts and models know them by number, so a name is in one place.

use anyhow::{Result, ensure};
use prachprint_shared::{
    burst::Detection,
    recording::check_label,
    wire::{DriftPoint, Handset},
};
use rusqlite::{Connection, params};

use super::runs::Origin;
use crate::database::{Missing, Sql, json_at, named_at};

const DRIFT_POINTS: u32 = 240;
/// In one transaction, so that new bursts do not wait long.
const BATCH: usize = 500;
/// A stranger is taken to have been a handset if this many of its bursts are labelled as that.
const SAME_AS_STRANGER: u32 = 5;

pub fn id_of(database: &Connection, origin: &Origin, name: &str) -> Result<Option<u64>> {
    database.first("SELECT id FROM handsets WHERE is_demonstration = ? AND name = ?", (origin.is_demonstration, name))
}

pub fn name_of(database: &Connection, origin: &Origin, id: u64) -> Result<String> {
    let query = "SELECT name FROM handsets WHERE is_demonstration = ? AND id = ?";
    Ok(database.first(query, (origin.is_demonstration, id))?.ok_or_else(|| Missing(format!("handset {id}")))?)
}

/// The handset of that name, which is added if there is none.
pub fn named(database: &Connection, origin: &Origin, name: &str) -> Result<u64> {
    check_label(name)?;
    let add = "INSERT INTO handsets (is_demonstration, name) VALUES (?, ?) RETURNING id";
    id_of(database, origin, name)?.map_or_else(|| database.value(add, (origin.is_demonstration, name)), Ok)
}

pub fn rename(database: &Connection, origin: &Origin, id: u64, name: &str) -> Result<()> {
    check_label(name)?;
    let is_free = id_of(database, origin, name)?.is_none_or(|other| other == id);
    ensure!(is_free, "another handset is named {name:?}: if they are one phone, merge them");
    database.run("UPDATE handsets SET name = ? WHERE id = ?", (name, id)).map(drop)
}

/// All of them, or one. `enrolled` are those of the deployed model.
pub fn list(database: &Connection, origin: &Origin, only: Option<u64>, enrolled: &[u64]) -> Result<Vec<Handset>> {
    let query = "SELECT id, name, (SELECT count(*) FROM bursts WHERE label = h.id),
        (SELECT max(time_s) FROM bursts INDEXED BY by_closest_and_verdict WHERE closest = h.id AND verdict = 'known')
        FROM handsets h WHERE is_demonstration = ? AND id = coalesce(?, id) ORDER BY id";
    database.rows(query, (origin.is_demonstration, only), |row| {
        let id = row.get(0)?;
        let enrolled = enrolled.contains(&id);
        Ok(Handset { id, name: row.get(1)?, enrolled, labelled_bursts: row.get(2)?, last_heard_s: row.get(3)? })
    })
}

/// One look-up for each point, however long the history.
pub fn drift(database: &Connection, id: u64) -> Result<Vec<DriftPoint>> {
    let newest = "SELECT max(time_s) FROM bursts INDEXED BY by_closest WHERE closest = ?";
    let Some(last_s) = database.value::<Option<f64>>(newest, [id])? else { return Ok(Vec::new()) };
    let next = "SELECT time_s, verdict, novelty, detection FROM bursts INDEXED BY by_closest
        WHERE closest = ? AND time_s > ? ORDER BY time_s LIMIT 1";
    let (mut points, mut after_s) = (Vec::new(), f64::MIN);
    for left in (1..=DRIFT_POINTS).rev() {
        let found = database.rows(next, (id, after_s), |row| {
            let Detection { snr_db, cfo_hz, .. } = json_at(row, 3)?;
            let novelty = row.get::<_, Option<f32>>(2)?.unwrap_or_default();
            Ok(DriftPoint { time_s: row.get(0)?, verdict: named_at(row, 1)?, novelty, snr_db, cfo_hz })
        })?;
        let Some(point) = found.first() else { break };
        after_s = point.time_s + (last_s - point.time_s) / f64::from(left);
        points.extend(found);
    }
    Ok(points)
}

/// Gives some of its bursts to another, and gives whether there may be more.
pub fn hand_over_some(database: &Connection, id: u64, heir: u64) -> Result<bool> {
    let moved = ["label", "closest"].map(|column| {
        let some = format!("SELECT id FROM bursts WHERE {column} = ?1 LIMIT ?3");
        database.run(&format!("UPDATE bursts SET {column} = ?2 WHERE id IN ({some})"), params![id, heir, BATCH])
    });
    Ok(moved.into_iter().sum::<Result<usize>>()? > 0)
}

/// The strangers that it was before it was enrolled.
pub fn past_strangers(database: &Connection, id: u64) -> Result<Vec<u32>> {
    let query = "SELECT stranger FROM bursts INDEXED BY by_label WHERE label = ? AND stranger IS NOT NULL
        GROUP BY stranger HAVING count(*) >= ?";
    database.column(query, (id, SAME_AS_STRANGER))
}

/// Deletes some of its bursts, and gives whether there may be more. Another handset's enrolment data stays.
pub fn delete_some_bursts(database: &Connection, id: u64, past_strangers: &[u32]) -> Result<bool> {
    let delete = |choice: &str, key: u64| {
        let sql = format!("DELETE FROM bursts WHERE id IN (SELECT id FROM bursts WHERE {choice} LIMIT ?)");
        database.run(&sql, (key, BATCH))
    };
    let as_stranger = past_strangers.iter().map(|number| delete("stranger = ? AND label IS NULL", (*number).into()));
    // A burst with no confirmed stranger behind it was most likely this handset's, badly heard or called unknown.
    let as_itself =
        ["closest = ? AND label IS NULL AND verdict != 'unknown'", "label = ?"].map(|choice| delete(choice, id));
    Ok(as_stranger.chain(as_itself).sum::<Result<usize>>()? > 0)
}

pub fn remove(database: &Connection, id: u64, heir: Option<u64>) -> Result<()> {
    database.run("UPDATE earlier_verdicts SET closest = ? WHERE closest = ?", (heir, id))?;
    database.run("DELETE FROM handsets WHERE id = ?", [id]).map(drop)
}
