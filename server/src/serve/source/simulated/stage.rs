//! The scenes that the simulated cell can play, each for a few seconds.

use std::{sync::Arc, thread};

use prachprint_shared::{
    alert::Claim,
    dsp::Sample,
    sim::{DEMONSTRATION_FLEET, LiveCell, Sent, fleet},
    wire::Scene,
};

use super::{ACCESSES_PER_S, ENROLLED};
use crate::{
    output::warn,
    serve::{claims, state::State},
};

/// Places among the cell's handsets: the stranger that is always there, and one that only visits.
const RESIDENT: usize = ENROLLED;
const VISITOR: usize = ENROLLED + 1;
/// The one handset of its make, and the claims that it makes.
const SPOOFER: usize = 3;
const FALSE_CLAIMS: u32 = 3;
const MOST_VISITORS: usize = 40;

#[derive(Default)]
pub struct Stage {
    /// With when each ends, by the samples' clock.
    playing: Vec<(Scene, f64)>,
    visitors: usize,
    spoofer: String,
    claims_left: u32,
}

impl Stage {
    pub fn direct(&mut self, live: &mut LiveCell, new: Vec<Scene>, now_s: f64) {
        for scene in new {
            self.playing.retain(|(other, _)| *other != scene);
            self.playing.push((scene, now_s + if scene == Scene::Stranger { 10.0 } else { 4.0 }));
            if scene == Scene::Stranger {
                live.handsets.truncate(VISITOR);
                live.add(
                    fleet(DEMONSTRATION_FLEET, VISITOR + MOST_VISITORS)
                        .swap_remove(VISITOR + self.visitors % MOST_VISITORS),
                    0.0,
                );
                self.visitors += 1;
            } else if scene == Scene::Spoof {
                (self.spoofer, self.claims_left) = (live.handsets[SPOOFER].handset.name.clone(), FALSE_CLAIMS);
            }
        }
        self.playing.retain(|(_, end_s)| now_s < *end_s);
        for (place, activity) in live.handsets.iter_mut().enumerate() {
            activity.accesses_per_s = match place {
                VISITOR if self.is_playing(Scene::Stranger) => 4.0,
                VISITOR => 0.0,
                RESIDENT if self.is_playing(Scene::Flood) => 300.0,
                ..ENROLLED if self.is_playing(Scene::Crowd) => 15.0,
                SPOOFER if self.is_playing(Scene::Spoof) => 4.0,
                _ => ACCESSES_PER_S,
            };
        }
    }

    fn is_playing(&self, scene: Scene) -> bool {
        self.playing.iter().any(|(playing, _)| *playing == scene)
    }

    pub fn spoil(&self, samples: &mut [Sample]) {
        if self.is_playing(Scene::SensorFault) {
            samples.fill(Sample::ZERO);
        }
    }

    /// Has the spoofer's access claimed for the first enrolled handset.
    pub fn claim(&mut self, state: &Arc<State>, sent: &Sent, time_s: f64) {
        let Some(deployment) = state.deployment().filter(|_| self.claims_left > 0 && sent.label == self.spoofer) else {
            return;
        };
        self.claims_left -= 1;
        let handset = deployment.model.description.labels[0].clone();
        let (state, claim) =
            (state.clone(), Claim { time_s, preamble: sent.preamble as u8, handset, tolerance_s: None });
        thread::spawn(move || {
            claims::wait_for(&claim).map(thread::sleep).and_then(|()| claims::check(&state, &claim)).map_err(warn)
        });
    }
}
