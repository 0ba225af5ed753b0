//! Accounts, their logins and tokens, and the audit log.
//!
//! They have a database of their own, which the command line can change while a server is running.

mod accounts;
mod attempts;
mod audit;
mod secrets;

use std::path::Path;

use anyhow::{Result, ensure};
pub use attempts::Attempts;
use parking_lot::Mutex;
use rusqlite::Connection;
pub use secrets::Bearer;

use crate::database;

pub const FILE_NAME: &str = "people.sqlite";
const FORMAT_VERSION: u32 = 1;
pub const MOST_NAME_CHARS: usize = 64;

pub struct People(Mutex<Connection>);

impl People {
    pub fn open(folder: &Path) -> Result<Self> {
        let database = database::open(folder, FILE_NAME, include_str!("schema.sql"), FORMAT_VERSION)?;
        // A journal that keeps its room lets people log in while the disk is full.
        database.execute_batch("PRAGMA journal_mode = PERSIST")?;
        Ok(Self(Mutex::new(database)))
    }
}

fn checked_name(name: &str) -> Result<&str> {
    let name = name.trim();
    let is_plain = (1..=MOST_NAME_CHARS).contains(&name.chars().count()) && !name.contains(char::is_control);
    ensure!(is_plain, "a name has 1 to {MOST_NAME_CHARS} characters, and no control character");
    Ok(name)
}
