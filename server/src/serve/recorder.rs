//! The one thread that puts bursts in the store, and keeps the store within its limits.

use std::{
    sync::{
        atomic::{AtomicU64, Ordering},
        mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel},
    },
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use tokio::sync::watch;

use super::store::{
    Store,
    bursts::{self, Entry},
    retention::Retention,
};

const BACKLOG: usize = 6000;
const MOST_IN_TRANSACTION: usize = 1000;
/// A transaction rewrites a page of every index, so a live input's bursts wait this long for company.
const GATHERING: Duration = Duration::from_millis(40);
const TIDY_EVERY: Duration = Duration::from_secs(1);
/// A nearly full disk takes some bursts and not others. That is one fault, not many.
const FAULT_LASTS: Duration = Duration::from_secs(5);

pub enum Job {
    Add(Box<Entry>),
    /// Dropped once all before it is done.
    Flush(#[expect(dead_code, reason = "its drop is the answer")] SyncSender<()>),
}

pub struct Recorder {
    jobs: SyncSender<Job>,
    /// Why bursts were last lost, and since when writing has worked again.
    fault: Mutex<Option<(String, Instant)>>,
    /// Since the server started.
    pub bursts_lost: AtomicU64,
    pub stored: watch::Sender<()>,
}

impl Recorder {
    pub fn new() -> (Self, Receiver<Job>) {
        let (jobs, waiting) = sync_channel(BACKLOG);
        (
            Self { jobs, fault: Mutex::default(), bursts_lost: AtomicU64::default(), stored: watch::Sender::default() },
            waiting,
        )
    }

    /// A recording waits for the disk. A live input cannot.
    pub fn add(&self, entry: Entry) {
        let (is_live, job) = (entry.run.origin.live, Job::Add(Box::new(entry)));
        let is_taken = if is_live { self.jobs.try_send(job).is_ok() } else { self.jobs.send(job).is_ok() };
        if !is_taken {
            self.lose(1, "the disk is too slow");
        }
    }

    /// Returns once all that was added has been stored, or lost.
    pub fn flush(&self) {
        let (done, waiting) = sync_channel(0);
        if self.jobs.send(Job::Flush(done)).is_ok() {
            waiting.recv().unwrap_or_default();
        }
    }

    pub fn fault(&self) -> Option<String> {
        let lost = self.bursts_lost.load(Ordering::Relaxed);
        self.fault.lock().as_ref().map(|(cause, _)| format!("{cause}; {lost} bursts have not been stored"))
    }

    fn lose(&self, count: usize, cause: impl std::fmt::Display) {
        self.bursts_lost.fetch_add(count as u64, Ordering::Relaxed);
        *self.fault.lock() = Some((format!("{cause:#}"), Instant::now()));
    }

    pub fn work(&self, store: &Store, retention: Retention, waiting: &Receiver<Job>) {
        loop {
            let first = match waiting.recv_timeout(TIDY_EVERY) {
                Err(RecvTimeoutError::Disconnected) => return,
                received => received.ok(),
            };
            let due = Instant::now() + GATHERING;
            let mut jobs: Vec<Job> = first.into_iter().collect();
            while matches!(jobs.last(), Some(Job::Add(_))) && jobs.len() < MOST_IN_TRANSACTION {
                let Ok(job) = waiting.recv_timeout(due.saturating_duration_since(Instant::now())) else { break };
                jobs.push(job);
            }
            self.store(store, &jobs);
            if let Err(error) = tidy(store, retention) {
                self.lose(0, error);
            }
        }
    }

    fn store(&self, store: &Store, jobs: &[Job]) {
        let entries: Vec<&Entry> =
            jobs.iter().filter_map(|job| if let Job::Add(entry) = job { Some(&**entry) } else { None }).collect();
        if entries.is_empty() {
            return;
        }
        match store.write(|database| entries.iter().try_for_each(|entry| bursts::add(database, entry))) {
            Ok(()) => drop(self.fault.lock().take_if(|(_, since)| since.elapsed() > FAULT_LASTS)),
            Err(error) => self.lose(entries.len(), error.context("the disk is full, or cannot be written")),
        }
        self.stored.send_replace(());
    }
}

/// Drops more than a transaction can add, and no more at once: a lowered limit must not hold up new bursts.
fn tidy(store: &Store, retention: Retention) -> Result<()> {
    for _ in 0..10 {
        if !store.write(|database| retention.drop_some(database))? {
            let is_over = store.read(|database| retention.is_over_size(database))?;
            ensure!(!is_over, "enrolment data fills the size limit, so no other burst stays: raise --keep-gb");
            break;
        }
    }
    Ok(())
}
