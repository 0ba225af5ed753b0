//! Recordings: SigMF and raw samples, read in constant memory from anything that can be read, and written as SigMF.

mod bursts;
mod datatype;
mod fields;
mod labels;
mod layout;
mod metadata;
mod open;
mod reader;
mod writer;

pub use bursts::{BurstReader, Recorded};
pub use datatype::Datatype;
pub use labels::check_label;
pub use layout::{Layout, Options, Segment, parse_hertz};
pub use open::{Files, open};
pub use reader::Recording;
pub use writer::{Mark, Writer};
