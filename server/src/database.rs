//! SQLite files in the data folder, and the ways that every query here reads and writes.

use std::{
    fs::{DirBuilder, File, OpenOptions, Permissions},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt},
    path::Path,
};

use anyhow::{Context, Result, bail};
use rusqlite::{Connection, OptionalExtension, Params, Row, TransactionBehavior, types::FromSql};
use serde::de::DeserializeOwned;

/// Opens or makes a file that only its owner can read, in a folder of which the same is true.
pub fn private_file(folder: &Path, name: &str) -> Result<File> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    // A folder that everyone may write to, as /tmp is, is not ours to close.
    let is_common = folder.metadata()?.permissions().mode() & 0o1000 != 0;
    anyhow::ensure!(!is_common, "everyone uses that folder: give one of its own");
    std::fs::set_permissions(folder, Permissions::from_mode(0o700)).context("it cannot be made private")?;
    Ok(OpenOptions::new().create(true).append(true).mode(0o600).open(folder.join(name))?)
}

/// Opens a database of format `version`, or makes one from `schema`.
pub fn open(folder: &Path, name: &str, schema: &str, version: u32) -> Result<Connection> {
    // SQLite gives its side files the database's mode.
    private_file(folder, name)?;
    let mut database = Connection::open(folder.join(name))?;
    let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
    match transaction.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? {
        0 => transaction.execute_batch(&format!("{schema}; PRAGMA user_version = {version};"))?,
        found if found == version => {}
        found => bail!("{name} has format version {found}, and this prachprint reads version {version}"),
    }
    transaction.commit()?;
    database.set_prepared_statement_cache_capacity(64);
    // What is deleted is overwritten.
    database.pragma_update(None, "secure_delete", true)?;
    Ok(database)
}

/// Statements that are prepared once.
pub trait Sql {
    /// Gives the number of rows changed.
    fn run(&self, sql: &str, values: impl Params) -> Result<usize>;
    fn rows<T>(&self, sql: &str, values: impl Params, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>>;
    /// The first column of the first row, if there is one.
    fn first<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Option<T>>;

    fn value<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<T> {
        self.first(sql, values)?.context("the query gave no row")
    }

    fn column<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Vec<T>> {
        self.rows(sql, values, |row| Ok(row.get(0)?))
    }
}

impl Sql for Connection {
    fn run(&self, sql: &str, values: impl Params) -> Result<usize> {
        Ok(self.prepare_cached(sql)?.execute(values)?)
    }

    fn rows<T>(&self, sql: &str, values: impl Params, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        self.prepare_cached(sql)?.query_and_then(values, read)?.collect()
    }

    fn first<T: FromSql>(&self, sql: &str, values: impl Params) -> Result<Option<T>> {
        Ok(self.prepare_cached(sql)?.query_row(values, |row| row.get(0)).optional()?)
    }
}

pub fn json_at<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    Ok(serde_json::from_str(row.get_ref(column)?.as_str()?)?)
}

/// An enum that is stored by its name in the API, or null.
pub fn named_at<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    Ok(serde_json::from_value(row.get::<_, Option<String>>(column)?.into())?)
}

pub fn name_of(value: &impl serde::Serialize) -> Result<Option<String>> {
    Ok(serde_json::from_value(serde_json::to_value(value)?)?)
}

/// A thing that was asked for by its number or name, and is not there.
#[derive(Debug)]
pub struct Missing(pub String);

impl std::fmt::Display for Missing {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "there is no {}", self.0)
    }
}

impl std::error::Error for Missing {}
