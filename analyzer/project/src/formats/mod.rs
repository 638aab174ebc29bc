//! Parsers for general file formats that keep the source span of each value.

pub mod properties;
pub mod setting;
pub mod words;
pub mod xml;
pub mod yaml;
