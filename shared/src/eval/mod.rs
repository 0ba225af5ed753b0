//! Evaluation: the published method's experiments and more, for any method and any labelled recordings.
//!
//! ```text
//! recordings -> Dataset -> Study (conditions -> Workbench: train, test) -> Outcomes -> tables, report
//! ```

mod conditions;
mod dataset;
mod degrade;
mod experiment;
mod held_out;
mod leaks;
mod metrics;
pub mod report;
mod split;
mod study;
pub mod table;
mod trial;
mod workbench;

pub use dataset::{Dataset, Item};
pub use experiment::Experiment;
pub use held_out::held_out;
pub use metrics::Share;
pub use study::{Event, Plan, Study};
pub use trial::{Outcome, Trial};
pub use workbench::Workbench;
