//! The record, in SQLite: one writer, and readers that never wait for it. One file here for each kind of row.

pub mod alerts;
pub mod bursts;
pub mod clips;
pub mod handsets;
pub mod models;
pub mod retention;
pub mod runs;
pub mod search;
pub mod settings;

use std::{
    fs::{File, TryLockError},
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags};

use crate::database;

const FILE_NAME: &str = "prachprint.sqlite";
const FORMAT_VERSION: u32 = 2;
const MOST_IDLE_READERS: usize = 4;

pub struct Store {
    pub folder: PathBuf,
    writer: Mutex<Connection>,
    idle_readers: Mutex<Vec<Connection>>,
    /// Held until exit, to keep a second server out.
    _lock: File,
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        let lock = database::private_file(folder, "prachprint.lock")?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another prachprint is using it"),
            result => result?,
        }
        let writer = database::open(folder, FILE_NAME, include_str!("schema.sql"), FORMAT_VERSION)?;
        // A commit then survives the death of the process, without waiting for the disk.
        writer.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 33554432;
            PRAGMA wal_autocheckpoint = 4000; PRAGMA cache_size = -8000;",
        )?;
        Ok(Self { folder: folder.into(), writer: Mutex::new(writer), idle_readers: Mutex::default(), _lock: lock })
    }

    pub fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let idle = self.idle_readers.lock().pop();
        let open = || Connection::open_with_flags(self.folder.join(FILE_NAME), OpenFlags::SQLITE_OPEN_READ_ONLY);
        let reader = idle.map_or_else(open, Ok)?;
        let result = query(&reader);
        let mut idle = self.idle_readers.lock();
        idle.truncate(MOST_IDLE_READERS - 1);
        idle.push(reader);
        result
    }

    /// All of `change`, or none.
    pub fn write<T>(&self, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut writer = self.writer.lock();
        let transaction = writer.transaction()?;
        let result = change(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }

    /// Leaves no copy of deleted rows in the log beside the database.
    pub fn empty_log(&self) -> Result<()> {
        Ok(self.writer.lock().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }
}
