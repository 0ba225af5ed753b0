//! The ledger's alerts.

use anyhow::Result;
use prachprint_shared::alert::Alert;
use rusqlite::{Connection, params};

use crate::database::{Sql, json_at};

pub fn all(database: &Connection) -> Result<Vec<Alert>> {
    database.rows("SELECT alert FROM alerts ORDER BY id", [], |row| json_at(row, 0))
}

/// With no `alert`, that id has left the ledger.
pub fn save(database: &Connection, id: u64, alert: Option<&Alert>) -> Result<usize> {
    match alert {
        Some(alert) => database.run("REPLACE INTO alerts VALUES (?, ?)", params![id, serde_json::to_string(alert)?]),
        None => database.run("DELETE FROM alerts WHERE id = ?", [id]),
    }
}
