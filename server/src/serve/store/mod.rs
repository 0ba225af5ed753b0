//! Bursts, their verdicts and the deployed models, in SQLite.

mod bursts;

use std::{
    fs::{DirBuilder, File, OpenOptions, TryLockError},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::Path,
};

use anyhow::{Result, bail};
use prachprint_shared::{cell::Cell, time, wire::Input};
use rusqlite::{Connection, OptionalExtension, params};

const SCHEMA_VERSION: u32 = 1;

pub struct Store {
    database: Connection,
    /// Held until exit, to keep a second server out.
    _lock: File,
    run: i64,
    started_s: f64,
    next_id: u64,
    labelled: u64,
    unlabelled: u64,
    most_unlabelled: u64,
}

impl Store {
    /// Opens or makes the store in `folder`, and begins a run.
    pub fn open(folder: &Path, cell: &Cell, input: &Input, most_unlabelled: u64) -> Result<Self> {
        // Bursts can identify people's phones. SQLite gives its side files the database's mode.
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let private_file =
            |name: &str| OpenOptions::new().create(true).append(true).mode(0o600).open(folder.join(name));
        let lock = private_file("prachprint.lock")?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another prachprint is using it"),
            result => result?,
        }
        private_file("prachprint.sqlite")?;
        let database = Connection::open(folder.join("prachprint.sqlite"))?;
        match database.pragma_query_value(None, "user_version", |row| row.get(0))? {
            0 => database.execute_batch(concat!("BEGIN;", include_str!("schema.sql"), "COMMIT;"))?,
            SCHEMA_VERSION => {}
            newer => bail!(
                "its format is version {newer}, and this prachprint reads version {SCHEMA_VERSION}: upgrade prachprint"
            ),
        }
        // A commit then survives the death of the process, without waiting for the disk.
        database.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")?;

        let started_s = time::now_s();
        database.execute(
            "INSERT INTO runs (started_s, source, simulated, cell) VALUES (?, ?, ?, ?)",
            params![started_s, input.name, input.simulated, serde_json::to_string(cell)?],
        )?;
        let number = |query: &str| database.query_row(query, [], |row| row.get::<_, i64>(0).map(i64::unsigned_abs));
        Ok(Self {
            run: database.last_insert_rowid(),
            next_id: number("SELECT coalesce(max(id), 0) + 1 FROM bursts")?,
            labelled: number("SELECT count(*) FROM bursts WHERE label IS NOT NULL")?,
            unlabelled: number("SELECT count(*) FROM bursts WHERE label IS NULL")?,
            database,
            _lock: lock,
            started_s,
            most_unlabelled,
        })
    }

    pub fn run_name(&self) -> String {
        time::rfc3339(self.started_s)
    }

    pub fn add_model(&self, file: &[u8]) -> Result<u64> {
        self.database.execute("INSERT INTO models (run, file) VALUES (?, ?)", params![self.run, file])?;
        Ok(self.database.last_insert_rowid().unsigned_abs())
    }

    pub fn model(&self, id: u64) -> Result<Vec<u8>> {
        Ok(self.database.query_row("SELECT file FROM models WHERE id = ?", [id.cast_signed()], |row| row.get(0))?)
    }

    /// Real and simulated inputs keep their own, so that a demonstration does not replace a lab's model.
    pub fn last_model(&self, simulated: bool) -> Result<Option<Vec<u8>>> {
        let query =
            "SELECT file FROM models JOIN runs ON runs.id = run WHERE simulated = ? ORDER BY models.id DESC LIMIT 1";
        Ok(self.database.query_row(query, [simulated], |row| row.get(0)).optional()?)
    }
}
