//! The handsets that the server knows, and the model made of them. Each change of them is a new version.

mod deploy;
mod enrolment;
mod handsets;
mod lookup;
mod rejudge;
mod revise;

pub use deploy::{Deployment, change_cell, deploy_file, deploy_version, resume};
pub use enrolment::{Enrolling, begin, confirm, enrol_stranger, is_enrolling, progress};
pub use handsets::{change, enrol_named, forget, relabel};
pub use rejudge::rejudge;
