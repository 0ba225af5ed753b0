//! The source's orders: what the API asks of it, and what it was granted.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use anyhow::Result;
use parking_lot::{Condvar, Mutex};
use prachprint_shared::wire::{Granted, Radio, RadioSettings, Scene};

use super::scan::Scan;
use crate::serve::state::State;

const RETRY: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub struct Orders {
    number: u64,
    /// Only a USRP has any.
    pub radio: Option<RadioSettings>,
    pub scan: Option<Arc<Scan>>,
    pub is_exiting: bool,
}

#[derive(Default)]
pub struct Control {
    orders: Mutex<Orders>,
    /// The orders' number, for a loop that asks often.
    latest: AtomicU64,
    changed: Condvar,
    pub granted: Mutex<Option<Granted>>,
    /// For the simulated cell to stage.
    pub scenes: Mutex<Vec<Scene>>,
}

impl Control {
    pub fn new(radio: Option<RadioSettings>) -> Self {
        Self { orders: Mutex::new(Orders { radio, ..Orders::default() }), ..Self::default() }
    }

    pub fn orders(&self) -> Orders {
        self.orders.lock().clone()
    }

    pub fn radio(&self) -> Option<Radio> {
        Some(Radio { asked: self.orders().radio?, granted: self.granted.lock().clone() })
    }

    pub fn change(&self, change: impl FnOnce(&mut Orders)) {
        let mut orders = self.orders.lock();
        change(&mut orders);
        orders.number += 1;
        self.latest.store(orders.number, Ordering::Relaxed);
        self.changed.notify_all();
    }

    pub fn still_stand(&self, orders: &Orders) -> bool {
        self.latest.load(Ordering::Relaxed) == orders.number
    }

    /// Has `follow` carry out each set of orders. After a failure, it tries the same ones again.
    pub fn obey(&self, state: &State, mut follow: impl FnMut(&Orders) -> Result<()>) {
        while let orders @ Orders { is_exiting: false, .. } = self.orders() {
            let result = follow(&orders).inspect_err(|error| state.monitor.fail(error));
            let is_unchanged = |latest: &mut Orders| latest.number == orders.number;
            match result {
                Err(_) if state.run().origin.live => {
                    drop(self.changed.wait_while_for(&mut self.orders.lock(), is_unchanged, RETRY))
                }
                _ => self.changed.wait_while(&mut self.orders.lock(), is_unchanged),
            }
        }
    }
}
