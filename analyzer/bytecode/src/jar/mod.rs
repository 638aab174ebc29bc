//! Reads jars, including nested and multi-release ones.

mod artifact;
mod contents;
mod file;
mod layout;
mod manifest;
mod scan;
mod zip;

pub use contents::{EntryId, Jar};
