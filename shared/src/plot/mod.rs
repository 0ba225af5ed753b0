//! Figures as SVG, the same in the console, in a report and saved on their own.
//!
//! Series differ by dash and marker as well as by colour. Colours are attributes, which a page's theme overrides.

mod axis;
mod chart;
mod dctf;
mod inspector;

pub use axis::Axis;
pub use chart::{Chart, Series, Style};
pub use dctf::{dctf_figure, dctf_thumbnail};
pub use inspector::inspect;
