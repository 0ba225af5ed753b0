//! Tests of the domain through its public interface. They are one program, so that they link once.

mod captures;
mod detection;
mod standard;
mod support;
