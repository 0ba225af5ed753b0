//! What the server and its clients say to each other.

mod frame;
mod status;

pub use frame::{Frame, Hello, STREAM_VERSION, StreamedBurst};
pub use status::{DeployedModel, Input, InputState, LoggedBurst, Status};
