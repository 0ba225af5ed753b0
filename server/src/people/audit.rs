//! Who changed what.

use anyhow::Result;
use prachprint_shared::{time, wire::AuditEntry};

use super::People;
use crate::{database::Sql, output::warn};

const MOST_KEPT: u32 = 100_000;
const PAGE: u32 = 100;

impl People {
    /// The change has been made by now, so an entry that cannot be stored goes to standard error.
    pub fn note(&self, who: &str, what: &str) {
        let database = self.0.lock();
        let stored = database.run("INSERT INTO audit VALUES (NULL, ?, ?, ?)", (time::now_s(), who, what));
        let trim = |_| database.run("DELETE FROM audit WHERE id <= last_insert_rowid() - ?", [MOST_KEPT]);
        if let Err(error) = stored.and_then(trim) {
            warn(format!("not in the audit log ({error}): {who}: {what}"));
        }
    }

    /// Newest first.
    pub fn audit(&self, before: Option<u64>) -> Result<Vec<AuditEntry>> {
        let query = "SELECT * FROM audit WHERE id < ? ORDER BY id DESC LIMIT ?";
        self.0.lock().rows(query, (before.unwrap_or(i64::MAX.unsigned_abs()), PAGE), |row| {
            Ok(AuditEntry { id: row.get(0)?, time_s: row.get(1)?, who: row.get(2)?, what: row.get(3)? })
        })
    }
}
