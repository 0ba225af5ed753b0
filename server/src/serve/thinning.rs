//! In a flood, only a share of the bursts keep their samples. The flood does not crowd out other transmitters'.

use std::collections::HashMap;

use prachprint_shared::verdict::Who;

const WINDOW_S: f64 = 0.1;
/// In each window: so many of anyone's, and beyond those so many of each transmitter's.
const MOST_OF_ALL: u32 = 40;
const LEAST_OF_EACH: u32 = 2;

#[derive(Default)]
pub struct Thinning {
    window: i64,
    all: u32,
    each: HashMap<Option<Who>, u32>,
}

impl Thinning {
    pub fn keeps(&mut self, air_time_s: f64, who: Option<&Who>) -> bool {
        let window = (air_time_s / WINDOW_S) as i64;
        if window != self.window {
            *self = Self { window, ..Self::default() };
        }
        let own = self.each.entry(who.cloned()).or_default();
        (*own, self.all) = (*own + 1, self.all + 1);
        self.all <= MOST_OF_ALL || *own <= LEAST_OF_EACH
    }
}
