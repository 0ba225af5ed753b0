//! The console. The page draws; workers align bursts, extract features and run models.

mod http;
mod messages;
pub mod page;
pub mod worker;
