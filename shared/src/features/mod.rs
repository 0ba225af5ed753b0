//! What each method sees of an aligned burst.

pub mod dctf;
pub mod fingerprint;
