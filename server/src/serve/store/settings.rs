//! What was chosen through the console or the API, for the next start.

use std::marker::PhantomData;

use anyhow::Result;
use prachprint_shared::{cell::Cell, wire::RadioSettings};
use rusqlite::Connection;
use serde::{Serialize, de::DeserializeOwned};

use super::runs::Origin;
use crate::database::Sql;

pub const CELL: Setting<Cell> = Setting("cell", PhantomData);
pub const RADIO: Setting<RadioSettings> = Setting("radio", PhantomData);
/// The version that is deployed.
pub const MODEL: Setting<Option<u64>> = Setting("model", PhantomData);

pub struct Setting<T>(&'static str, PhantomData<T>);

impl<T: Serialize + DeserializeOwned> Setting<T> {
    fn name(&self, origin: &Origin) -> String {
        format!("{}{}", if origin.is_demonstration { "demonstration " } else { "" }, self.0)
    }

    pub fn get(&self, database: &Connection, origin: &Origin) -> Result<Option<T>> {
        let text: Option<String> = database.first("SELECT value FROM settings WHERE name = ?", [self.name(origin)])?;
        Ok(text.map(|text| serde_json::from_str(&text)).transpose()?)
    }

    pub fn set(&self, database: &Connection, origin: &Origin, value: &T) -> Result<()> {
        database
            .run("REPLACE INTO settings VALUES (?, ?)", [self.name(origin), serde_json::to_string(value)?])
            .map(drop)
    }
}
