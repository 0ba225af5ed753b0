//! Tests of the domain through its public interface. They are one program, so that they link once.

mod captures;
mod cells;
mod detection;
mod enrolment;
mod invariance;
mod outside_data;
mod parsers;
mod scan;
mod standard;
mod strangers;
mod support;
