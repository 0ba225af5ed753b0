//! What the server and its clients say to each other. Times are seconds since 1970.

mod bursts;
mod frame;
mod handsets;
mod models;
mod people;
mod radio;
mod status;

pub use bursts::*;
pub use frame::*;
pub use handsets::*;
pub use models::*;
pub use people::*;
pub use radio::*;
pub use status::*;
