//! Tests of the server through the protocol.

mod actions;
mod editor;
mod features;
mod incremental;
mod messages;
mod projects;
