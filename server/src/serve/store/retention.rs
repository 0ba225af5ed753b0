//! The size and age limits. They drop the oldest unlabelled bursts, and never enrolment data.

use anyhow::Result;
use prachprint_shared::time::{self, DAY_S};
use rusqlite::Connection;

use crate::database::Sql;

/// In one transaction, so that new bursts do not wait long.
const BATCH: usize = 200;

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Store")]
pub struct Retention {
    /// Beyond this size, the oldest unlabelled bursts leave the store
    #[arg(long, value_name = "GB", default_value_t = 10.0, value_parser = crate::input::positive)]
    keep_gb: f64,
    /// Unlabelled bursts leave the store this long after they came
    #[arg(long, value_name = "DAYS", default_value_t = 90.0, value_parser = crate::input::positive)]
    keep_days: f64,
}

impl Retention {
    pub fn is_over_size(self, database: &Connection) -> Result<bool> {
        let pragma = |name| database.pragma_query_value(None, name, |row| row.get::<_, f64>(0));
        Ok((pragma("page_count")? - pragma("freelist_count")?) * pragma("page_size")? > self.keep_gb * 1e9)
    }

    /// Drops some, and gives whether there may be more to drop.
    pub fn drop_some(self, database: &Connection) -> Result<bool> {
        let kept_from_s = if self.is_over_size(database)? { f64::MAX } else { time::now_s() - self.keep_days * DAY_S };
        let oldest = "DELETE FROM bursts WHERE stored_s < ?
            AND id IN (SELECT id FROM bursts INDEXED BY unlabelled WHERE label IS NULL ORDER BY id LIMIT ?)";
        Ok(database.run(oldest, (kept_from_s, BATCH))? == BATCH)
    }
}
