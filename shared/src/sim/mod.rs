//! A simulated cell. It makes samples, which take the same path as a radio's; its truth is for labels and scoring only.

mod air;
mod channel;
mod front_end;
mod handset;
mod live;
mod sitting;
mod traffic;
mod transmitter;

pub use air::{Air, Transmission, usual_tuning};
pub use channel::{Channel, Surroundings};
pub use front_end::FrontEnd;
pub use handset::{DEMONSTRATION_FLEET, Handset, Trait, fleet};
pub use live::{Activity, FLOOD_PER_S, LiveCell, Sent};
pub use sitting::{Segment, Sitting};
pub use traffic::Traffic;
