//! The store's bursts: adding them, dropping the oldest, and reading them back.

use anyhow::Result;
use prachprint_shared::{
    burst::Burst,
    verdict::Judgement,
    wire::{LoggedBurst, StreamedBurst},
};
use rusqlite::{Row, params};

use super::Store;

/// An id from a client, as SQLite can take it.
fn signed(id: u64) -> i64 {
    id.try_into().unwrap_or(i64::MAX)
}

impl Store {
    pub fn next_id(&self) -> u64 {
        self.next_id
    }

    pub fn bursts_stored(&self) -> u64 {
        self.labelled + self.unlabelled
    }

    /// All of them, or none. Their ids must run on from [`Self::next_id`].
    pub fn add_bursts(&mut self, judged: &[(StreamedBurst, Judgement)], model_id: Option<u64>) -> Result<()> {
        let transaction = self.database.transaction()?;
        for (StreamedBurst { id, time_s, label, burst }, judgement) in judged {
            let (judgement, description) = (serde_json::to_string(judgement)?, serde_json::to_string(burst)?);
            let values = params![
                signed(*id),
                self.run,
                time_s,
                label,
                model_id.map(signed),
                judgement,
                description,
                burst.clip.sample_bytes()
            ];
            transaction.prepare_cached("INSERT INTO bursts VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?.execute(values)?;
        }
        let labelled = judged.iter().filter(|(streamed, _)| streamed.label.is_some()).count() as u64;
        let unlabelled = self.unlabelled + judged.len() as u64 - labelled;
        let oldest = "DELETE FROM bursts WHERE id IN (SELECT id FROM bursts WHERE label IS NULL ORDER BY id LIMIT ?)";
        let dropped =
            transaction.prepare_cached(oldest)?.execute([signed(unlabelled.saturating_sub(self.most_unlabelled))])?;
        transaction.commit()?;
        self.next_id += judged.len() as u64;
        (self.labelled, self.unlabelled) = (self.labelled + labelled, unlabelled - dropped as u64);
        Ok(())
    }

    fn rows<T>(&self, query: &str, after: u64, limit: u32, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        self.database.prepare_cached(query)?.query_and_then(params![signed(after), limit], read)?.collect()
    }

    /// With their samples, in order.
    pub fn bursts_after(&self, after: u64, limit: u32) -> Result<Vec<StreamedBurst>> {
        self.rows(
            "SELECT id, time_s, label, burst, samples FROM bursts WHERE id > ? ORDER BY id LIMIT ?",
            after,
            limit,
            streamed,
        )
    }

    /// The labelled bursts of every run on this run's cell, with whether each is simulated.
    pub fn labelled_after(&self, after: u64, limit: u32) -> Result<Vec<(StreamedBurst, bool)>> {
        let query = "SELECT bursts.id, time_s, label, burst, samples, simulated FROM bursts JOIN runs ON runs.id = run
            WHERE label IS NOT NULL AND bursts.id > ? AND cell = (SELECT cell FROM runs ORDER BY id DESC LIMIT 1) ORDER BY bursts.id LIMIT ?";
        self.rows(query, after, limit, |row| Ok((streamed(row)?, row.get(5)?)))
    }

    /// With their verdicts, in order.
    pub fn log_after(&self, after: u64, limit: u32) -> Result<Vec<LoggedBurst>> {
        let query =
            "SELECT bursts.id, time_s, label, burst, judgement, model, simulated FROM bursts JOIN runs ON runs.id = run
            WHERE bursts.id > ? ORDER BY bursts.id LIMIT ?";
        self.rows(query, after, limit, |row| {
            Ok(LoggedBurst {
                id: row.get::<_, i64>(0)?.unsigned_abs(),
                time_s: row.get(1)?,
                label: row.get(2)?,
                detection: serde_json::from_str::<Burst>(row.get_ref(3)?.as_str()?)?.detection,
                judgement: serde_json::from_str(row.get_ref(4)?.as_str()?)?,
                model_id: row.get::<_, Option<i64>>(5)?.map(i64::unsigned_abs),
                simulated: row.get(6)?,
            })
        })
    }
}

fn streamed(row: &Row) -> Result<StreamedBurst> {
    let mut burst: Burst = serde_json::from_str(row.get_ref(3)?.as_str()?)?;
    burst.clip.set_sample_bytes(row.get_ref(4)?.as_blob()?);
    Ok(StreamedBurst { id: row.get::<_, i64>(0)?.unsigned_abs(), time_s: row.get(1)?, label: row.get(2)?, burst })
}
