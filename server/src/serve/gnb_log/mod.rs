//! Follows a gNB's log, to put the TC-RNTI that it answered each preamble with beside that burst's verdict.

mod matcher;
mod parser;
mod tail;

use std::{collections::VecDeque, path::Path, sync::mpsc::sync_channel, thread, time::Duration};

use anyhow::{Context, Result};
use prachprint_shared::time;

use self::{matcher::Matcher, parser::Parser, tail::Tail};
use super::{
    state::State,
    store::{bursts, search::Search},
};
use crate::output::warn;

/// From a burst on the air to its place in the store.
const LAG_S: f64 = 0.5;
/// A line is written within this long of its burst. Clocks on two machines may differ a little the other way.
const WINDOW_S: (f64, f64) = (-1.5, 0.25);
/// A line's own time is used if it is this recent; otherwise it is by another clock, or in another zone.
const MOST_DELAY_S: f64 = 600.0;
const BACKLOG: usize = 10_000;

/// Finds a bad path before the server starts. Only what is written from now on is read.
pub fn open(path: &Path) -> Result<impl FnOnce(&State) + Send + use<>> {
    let mut tail = Tail::open(path).with_context(|| format!("cannot follow the gNB's log {}", path.display()))?;
    Ok(move |state: &State| {
        let (answers, waiting) = sync_channel(BACKLOG);
        thread::spawn(move || {
            let mut parser = Parser::new();
            tail.follow(|line| {
                for answer in parser.read(line) {
                    let now_s = time::now_s();
                    let own_s = answer.time_s.filter(|time_s| (0.0..MOST_DELAY_S).contains(&(now_s - time_s)));
                    answers.try_send((own_s.unwrap_or(now_s), answer)).unwrap_or_default();
                }
            })
            .map_err(|error| warn(format!("the gNB's log is no longer followed: {error}")))
        });
        let (mut matcher, mut pending) = (Matcher::default(), VecDeque::new());
        loop {
            thread::sleep(Duration::from_millis(100));
            pending.extend(waiting.try_iter());
            let due = pending.iter().take_while(|(time_s, _)| time::now_s() - time_s > LAG_S).count();
            if due > 0 {
                // The recorder reports a store that cannot be written.
                drop(attach(state, &mut matcher, pending.drain(..due)));
            }
        }
    })
}

fn attach(
    state: &State,
    matcher: &mut Matcher,
    mut answers: impl Iterator<Item = (f64, parser::Answer)>,
) -> Result<()> {
    state.recorder.flush();
    state.store.write(|database| {
        answers.try_for_each(|(time_s, answer)| {
            let (from_s, to_s) = (Some(time_s + WINDOW_S.0), Some(time_s + WINDOW_S.1));
            let near = Search { from_s, to_s, preamble: Some(answer.preamble), ..Search::default() }.find(database)?;
            let free: Vec<(u64, f64)> =
                near.iter().filter(|burst| burst.tc_rnti.is_none()).map(|burst| (burst.id, burst.time_s)).collect();
            matcher.choose(answer.frame, &free).map_or(Ok(()), |id| bursts::set_tc_rnti(database, id, answer.tc_rnti))
        })
    })
}
