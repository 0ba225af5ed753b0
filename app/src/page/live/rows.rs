//! The latest rows, in the batches that they came in.
//!
//! A keyed list that gains several items at its front moves all of its others in the page. With one, it moves none.

use std::{collections::VecDeque, sync::Arc};

use crate::messages::live::{MOST_ROWS, Row};

#[derive(Clone, Default)]
pub struct Rows {
    /// Newest first, as are their rows. Each has a key that no other has had.
    pub batches: VecDeque<(u64, Arc<[Row]>)>,
    last_key: u64,
}

impl Rows {
    pub fn newest_first(&self) -> impl DoubleEndedIterator<Item = &Row> {
        self.batches.iter().flat_map(|(_, rows)| rows.iter())
    }

    pub fn add(&mut self, newest_first: Vec<Row>) {
        self.last_key += 1;
        self.batches.push_front((self.last_key, newest_first.into()));
        let mut newer = 0;
        self.batches.retain(|(_, rows)| {
            newer += rows.len();
            newer - rows.len() < MOST_ROWS
        });
    }
}
