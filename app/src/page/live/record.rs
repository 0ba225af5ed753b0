//! What only the server knows of the bursts on show: their TC-RNTIs, and its numbers for their strangers.
//!
//! The page groups strangers itself. It shows the server's numbers, so that it speaks of them as the alerts do.

use std::collections::HashMap;

use prachprint_shared::{
    verdict::{Card, Who},
    wire::LoggedBurst,
};

use super::rows::Rows;
use crate::http;

/// How many bursts it takes to outvote a settled number.
const MOST_LEAD: u32 = 20;
const MOST_LOOKED_UP: usize = 8;
/// The gNB's log names a burst within this many looks, which are a second apart.
const LOOKS: u8 = 3;

#[derive(Clone, Default, PartialEq)]
pub struct Record {
    /// For each of the page's groups: the number that most of its bursts have, and its lead.
    strangers: HashMap<u32, (u32, u32)>,
    pub tc_rntis: HashMap<u64, u16>,
    /// The newest burst at the last look, and how many looks it has had.
    looked: (u64, u8),
}

impl Record {
    pub fn number_of(&self, who: Option<&Who>) -> Option<u32> {
        let Who::Stranger(group) = who? else { return None };
        Some(self.strangers.get(group)?.0)
    }

    /// Gives none if there can be nothing new.
    pub async fn renewed(mut self, rows: Rows, cards: Vec<Card>) -> Option<Self> {
        let (newest, oldest) = (rows.newest_first().next()?.id, rows.newest_first().next_back()?.id);
        self.looked = (newest, if self.looked.0 == newest { self.looked.1 + 1 } else { 1 });
        (self.looked.1 <= LOOKS).then_some(())?;
        self.strangers.retain(|group, _| cards.iter().any(|card| card.who == Who::Stranger(*group)));
        let logged = stored(oldest, (newest - oldest + 1).min(300)).await?;
        self.tc_rntis = logged.iter().filter_map(|burst| Some((burst.id, burst.tc_rnti?))).collect();
        for burst in &logged {
            self.vote(rows.newest_first().find(|row| row.id == burst.id).and_then(|row| row.who.as_ref()), burst);
        }
        let is_unnumbered =
            |card: &&Card| matches!(card.who, Who::Stranger(_)) && self.number_of(Some(&card.who)).is_none();
        for card in cards.iter().filter(is_unnumbered).take(MOST_LOOKED_UP).collect::<Vec<_>>() {
            let id = card.last?.burst_id;
            stored(id, 1)
                .await?
                .iter()
                .filter(|burst| burst.id == id)
                .for_each(|burst| self.vote(Some(&card.who), burst));
        }
        Some(self)
    }

    fn vote(&mut self, who: Option<&Who>, burst: &LoggedBurst) {
        let Some((Who::Stranger(group), number)) = who.zip(burst.stranger) else { return };
        let held = self.strangers.entry(*group).or_insert((number, 0));
        *held = match *held {
            (leader, lead) if leader == number => (leader, (lead + 1).min(MOST_LEAD)),
            (_, 0) => (number, 1),
            (leader, lead) => (leader, lead - 1),
        };
    }
}

async fn stored(first: u64, count: u64) -> Option<Vec<LoggedBurst>> {
    http::get_json(&format!("api/bursts?after={}&limit={count}", first - 1)).await.ok()
}
