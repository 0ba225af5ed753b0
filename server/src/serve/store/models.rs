//! Versions of the model.

use anyhow::Result;
use prachprint_shared::{model::Model, time, wire::ModelVersion};
use rusqlite::{Connection, params};

use super::{handsets, runs::Origin};
use crate::database::{Missing, Sql, name_of, named_at};

const MOST_LISTED: usize = 200;

/// Their ids and present names, in the order of the model's scores.
pub fn handsets_of(database: &Connection, id: u64) -> Result<Vec<(u64, String)>> {
    let query = "SELECT id, name FROM model_handsets JOIN handsets ON id = handset WHERE model = ? ORDER BY position";
    database.rows(query, [id], |row| Ok((row.get(0)?, row.get(1)?)))
}

fn link_handsets(database: &Connection, origin: &Origin, id: u64, model: &Model) -> Result<()> {
    database.run("DELETE FROM model_handsets WHERE model = ?", [id])?;
    model.description.labels.iter().enumerate().try_for_each(|(position, name)| {
        let handset = handsets::named(database, origin, name)?;
        database.run("INSERT INTO model_handsets VALUES (?, ?, ?)", (id, position, handset)).map(drop)
    })
}

/// Gives its version. A `file` that is here already keeps the one that it has.
pub fn add(database: &Connection, origin: &Origin, model: &Model, file: &[u8], note: &str) -> Result<u64> {
    let same = "SELECT id FROM models WHERE is_demonstration = ?1 AND length(file) = length(?2) AND file = ?2";
    if let Some(id) = database.first(same, (origin.is_demonstration, file))? {
        return Ok(id);
    }
    let values = params![origin.is_demonstration, time::now_s(), note, name_of(&model.description.method)?, file];
    let id = database.value("INSERT INTO models VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", values)?;
    link_handsets(database, origin, id, model).map(|()| id)
}

/// With its handsets' present names.
pub fn load(database: &Connection, origin: &Origin, id: u64) -> Result<Model> {
    let query = "SELECT file FROM models WHERE is_demonstration = ? AND id = ?";
    let file: Option<Vec<u8>> = database.first(query, (origin.is_demonstration, id))?;
    let mut model = Model::from_bytes(&file.ok_or_else(|| Missing(format!("model version {id}")))?)?;
    model.description.labels = handsets_of(database, id)?.into_iter().map(|(_, name)| name).collect();
    Ok(model)
}

/// Newest first.
pub fn versions(database: &Connection, origin: &Origin) -> Result<Vec<ModelVersion>> {
    let query = "SELECT id, made_s, note, method FROM models WHERE is_demonstration = ? ORDER BY id DESC LIMIT ?";
    database.rows(query, (origin.is_demonstration, MOST_LISTED), |row| {
        let id = row.get(0)?;
        let handsets = handsets_of(database, id)?.into_iter().map(|(_, name)| name).collect();
        Ok(ModelVersion { id, made_s: row.get(1)?, note: row.get(2)?, method: named_at(row, 3)?, handsets })
    })
}

pub fn holding(database: &Connection, handset: u64) -> Result<Vec<u64>> {
    database.column("SELECT model FROM model_handsets WHERE handset = ?", [handset])
}

/// Takes a handset's fingerprint out of a version. One that cannot do without it is deleted, and gives false.
pub fn scrub(database: &Connection, origin: &Origin, id: u64, name: &str) -> Result<bool> {
    let Ok(model) = load(database, origin, id)?.without_handset(name) else {
        return database.run("DELETE FROM models WHERE id = ?", [id]).map(|_| false);
    };
    database.run("UPDATE models SET file = ? WHERE id = ?", (model.to_bytes()?, id))?;
    link_handsets(database, origin, id, &model).map(|()| true)
}
