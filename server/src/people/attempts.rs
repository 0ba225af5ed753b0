//! Limits guesses at passwords. One guesser cannot lock an account's owner out from another address.

use std::{
    collections::VecDeque,
    net::IpAddr,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::MOST_NAME_CHARS;

const WINDOW: Duration = Duration::from_secs(5 * 60);
/// Failures in that time: on one account from one address, from one address, on one account, and in all.
const LIMITS: [usize; 4] = [5, 20, 50, 5000];

#[derive(Default)]
pub struct Attempts(Mutex<VecDeque<(Instant, IpAddr, String)>>);

fn account(name: &str) -> String {
    name.trim().chars().take(MOST_NAME_CHARS).collect::<String>().to_ascii_lowercase()
}

impl Attempts {
    /// Counts an attempt as failed before it is checked, so that many at once gain nothing. If refused, gives the wait.
    pub fn begin(&self, address: IpAddr, name: &str) -> Result<(), Duration> {
        let (mut failures, name) = (self.0.lock(), account(name));
        failures.retain(|(when, ..)| when.elapsed() < WINDOW);
        for (limit, (by_address, by_name)) in
            LIMITS.into_iter().zip([(true, true), (true, false), (false, true), (false, false)])
        {
            let mut alike = failures
                .iter()
                .rev()
                .filter(|(_, from, of)| (!by_address || *from == address) && (!by_name || *of == name));
            if let Some((when, ..)) = alike.nth(limit - 1) {
                return Err(WINDOW.saturating_sub(when.elapsed()));
            }
        }
        failures.push_back((Instant::now(), address, name));
        Ok(())
    }

    pub fn succeeded(&self, address: IpAddr, name: &str) {
        let name = account(name);
        self.0.lock().retain(|(_, from, of)| (*from, of) != (address, &name));
    }
}
