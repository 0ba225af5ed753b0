//! The latest bursts of a live input, ready to send. Viewers of one never wait for the disk, nor it for them.

use std::collections::VecDeque;

use axum::body::Bytes;
use parking_lot::Mutex;
use prachprint_shared::wire::{Frame, StreamedBurst};
use tokio::sync::watch;

/// About 3,000 bursts of the reference cell.
const MOST_BYTES: usize = 16 << 20;
/// A new viewer, and one that has fallen off the end, starts this many bursts back.
const RECENT: usize = 500;

#[derive(Clone)]
pub struct Framed {
    pub id: u64,
    /// The bursts just before it that the viewer does not get.
    pub skipped: u64,
    pub frame: Bytes,
}

impl Framed {
    pub fn new(burst: StreamedBurst, skipped: u64) -> Self {
        Self { id: burst.id, skipped, frame: Frame::Burst(burst).encode().into() }
    }
}

#[derive(Default)]
struct Ring {
    frames: VecDeque<Framed>,
    bytes: usize,
    /// The newest burst that has left it.
    gone: u64,
    thinned: u64,
}

#[derive(Default)]
pub struct Feed {
    ring: Mutex<Ring>,
    pub changed: watch::Sender<()>,
}

impl Feed {
    /// One with no samples is only counted.
    pub fn add(&self, burst: &StreamedBurst) {
        let ring = &mut *self.ring.lock();
        if burst.burst.clip.samples.is_empty() {
            return ring.thinned += 1;
        }
        let framed = Framed::new(burst.clone(), std::mem::take(&mut ring.thinned));
        ring.bytes += framed.frame.len();
        ring.frames.push_back(framed);
        while let Some(oldest) = ring.frames.pop_front_if(|_| ring.bytes > MOST_BYTES) {
            (ring.bytes, ring.gone) = (ring.bytes - oldest.frame.len(), oldest.id);
        }
        self.changed.send_replace(());
    }

    pub fn clear(&self) {
        let mut ring = self.ring.lock();
        *ring = Ring { gone: ring.frames.back().map_or(ring.gone, |newest| newest.id), ..Ring::default() };
    }

    /// What follows `cursor`, which is the last id that the viewer has had.
    pub fn after(&self, cursor: Option<u64>, limit: usize) -> Vec<Framed> {
        let ring = self.ring.lock();
        let start = match cursor {
            Some(cursor) if cursor >= ring.gone => ring.frames.partition_point(|framed| framed.id <= cursor),
            _ => ring.frames.len().saturating_sub(RECENT),
        };
        let mut frames: Vec<Framed> = ring.frames.range(start..).take(limit).cloned().collect();
        match (frames.first_mut(), cursor) {
            (Some(first), None) => first.skipped = 0,
            (Some(first), Some(cursor)) if cursor < ring.gone => first.skipped = first.id - cursor - 1,
            _ => {}
        }
        frames
    }
}
