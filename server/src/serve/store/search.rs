//! Reading the log of verdicts. Every search walks one index, in the order that it answers in.

use anyhow::Result;
use prachprint_shared::{
    verdict::{Judgement, Verdict},
    wire::{EarlierVerdict, LoggedBurst},
};
use rusqlite::{Connection, Params, params, params_from_iter, types::Value};
use serde::Deserialize;

use crate::database::{Sql, json_at, named_at};

#[derive(Clone, Default, Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// Seconds since 1970.
    pub from_s: Option<f64>,
    pub to_s: Option<f64>,
    /// The id of the closest handset. With `verdict=known`, these are its bursts.
    pub handset: Option<u32>,
    pub verdict: Option<Verdict>,
    pub stranger: Option<u32>,
    /// The id of the handset that they are labelled as.
    pub label: Option<u32>,
    pub preamble: Option<u8>,
    /// Go on from the burst with this id.
    pub before: Option<i64>,
    /// From 1 to 1000.
    pub limit: Option<u32>,
}

fn select(database: &Connection, index: &str, choice: &str, values: impl Params) -> Result<Vec<LoggedBurst>> {
    let query = format!(
        "SELECT b.id, time_s, (SELECT name FROM handsets WHERE id = label), simulated, model, stranger, tc_rnti,
            EXISTS (SELECT 1 FROM clips WHERE burst = b.id), detection,
            verdict, (SELECT name FROM handsets WHERE id = closest), confidence, novelty, reason,
            EXISTS (SELECT 1 FROM earlier_verdicts WHERE burst = b.id)
        FROM bursts b {index} CROSS JOIN runs ON runs.id = run WHERE {choice}"
    );
    database.rows(&query, values, |row| {
        let id = row.get(0)?;
        Ok(LoggedBurst {
            id,
            time_s: row.get(1)?,
            label: row.get(2)?,
            simulated: row.get(3)?,
            model_id: row.get(4)?,
            stranger: row.get(5)?,
            tc_rnti: row.get(6)?,
            has_samples: row.get(7)?,
            detection: json_at(row, 8)?,
            judgement: Judgement {
                verdict: named_at(row, 9)?,
                closest: row.get(10)?,
                confidence: row.get(11)?,
                novelty: row.get(12)?,
                reason: named_at(row, 13)?,
            },
            earlier: if row.get(14)? { earlier(database, id)? } else { Vec::new() },
        })
    })
}

fn earlier(database: &Connection, id: u64) -> Result<Vec<EarlierVerdict>> {
    let query =
        "SELECT model, verdict, (SELECT name FROM handsets WHERE id = closest) FROM earlier_verdicts WHERE burst = ?";
    database.rows(query, [id], |row| {
        Ok(EarlierVerdict { model_id: row.get(0)?, verdict: named_at(row, 1)?, closest: row.get(2)? })
    })
}

/// In the order in which they were stored.
pub fn after(database: &Connection, id: u64, limit: u32) -> Result<Vec<LoggedBurst>> {
    select(database, "", "b.id > ? ORDER BY b.id LIMIT ?", params![id, limit])
}

pub fn by_ids(database: &Connection, ids: &[u64]) -> Result<Vec<LoggedBurst>> {
    Ok(ids.iter().map(|id| select(database, "", "b.id = ?", [id])).collect::<Result<Vec<_>>>()?.concat())
}

impl Search {
    /// Around a time, with one preamble.
    pub fn near(time_s: f64, tolerance_s: f64, preamble: u8) -> Self {
        let (from_s, to_s) = (Some(time_s - tolerance_s), Some(time_s + tolerance_s));
        Self { from_s, to_s, preamble: Some(preamble), ..Self::default() }
    }

    /// Newest first.
    pub fn find(&self, database: &Connection) -> Result<Vec<LoggedBurst>> {
        let index = match self {
            Self { label: Some(_), .. } => "by_label",
            Self { stranger: Some(_), .. } => "by_stranger",
            Self { handset: Some(_), verdict: Some(_), .. } => "by_closest_and_verdict",
            Self { handset: Some(_), .. } => "by_closest",
            Self { verdict: Some(_), .. } => "by_verdict",
            _ => "by_time",
        };
        let last_s =
            self.before.map(|id| database.first("SELECT time_s FROM bursts WHERE id = ?", [id])).transpose()?;
        // A burst that has left the store was older than all that are in it.
        let last_s = last_s.map(|time_s| time_s.unwrap_or(f64::MIN));
        let to_s = self.to_s.into_iter().chain(last_s).reduce(f64::min);
        let conditions: [(&str, Option<Value>); 8] = [
            ("time_s >= ?", self.from_s.map(Value::from)),
            ("time_s <= ?", to_s.map(Value::from)),
            ("closest = ?", self.handset.map(Value::from)),
            ("verdict = ?", self.verdict.map(|verdict| verdict.to_string().into())),
            ("stranger = ?", self.stranger.map(Value::from)),
            ("label = ?", self.label.map(Value::from)),
            ("preamble = ?", self.preamble.map(Value::from)),
            ("(+time_s, b.id) < (SELECT time_s, id FROM bursts WHERE id = ?)", self.before.map(Value::from)),
        ];
        let (tests, mut values): (String, Vec<Value>) =
            conditions.into_iter().filter_map(|(test, value)| Some((format!("{test} AND "), value?))).unzip();
        values.push(self.limit.unwrap_or(100).into());
        let choice = format!("{tests} true ORDER BY time_s DESC, b.id DESC LIMIT ?");
        select(database, &format!("INDEXED BY {index}"), &choice, params_from_iter(values))
    }
}
