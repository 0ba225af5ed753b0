//! One operator holds the radio at a time.

use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use prachprint_shared::wire::Hold;

pub struct RadioHold {
    /// With when its holder last used it.
    hold: Mutex<(Hold, Instant)>,
    lapses_after: Duration,
}

fn pass_on((hold, used): &mut (Hold, Instant)) {
    (hold.holder, *used) = ((!hold.asked_by.is_empty()).then(|| hold.asked_by.remove(0)), Instant::now());
}

impl RadioHold {
    pub fn new(lapses_after: Duration) -> Self {
        Self { hold: Mutex::new((Hold::default(), Instant::now())), lapses_after }
    }

    fn current(&self) -> MutexGuard<'_, (Hold, Instant)> {
        let mut current = self.hold.lock();
        if current.1.elapsed() > self.lapses_after {
            pass_on(&mut current);
        }
        current
    }

    pub fn now(&self) -> Hold {
        self.current().0.clone()
    }

    /// Takes it if it is free, or keeps it. Otherwise gives who has it.
    pub fn take(&self, name: &str) -> Result<(), String> {
        let (hold, used) = &mut *self.current();
        match hold.holder.get_or_insert_with(|| name.into()) {
            holder if holder != name => return Err(holder.clone()),
            _ => *used = Instant::now(),
        }
        Ok(())
    }

    /// Gives who had it.
    pub fn seize(&self, name: &str) -> Option<String> {
        let (hold, used) = &mut *self.current();
        hold.asked_by.retain(|other| other != name);
        *used = Instant::now();
        hold.holder.replace(name.into())
    }

    pub fn ask(&self, name: &str) {
        let (hold, _) = &mut *self.current();
        hold.asked_by.extend(hold.asked_by.iter().all(|other| other != name).then(|| name.into()));
    }

    /// Gives it to the first who asked, if `name` has it, and withdraws any request of theirs.
    pub fn leave(&self, name: &str) {
        let current = &mut *self.current();
        current.0.asked_by.retain(|other| other != name);
        if current.0.holder.as_deref() == Some(name) {
            pass_on(current);
        }
    }
}
