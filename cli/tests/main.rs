//! Tests that run the binary as a user does.

mod advice;
mod architecture;
mod baseline;
mod build_model;
mod cases;
mod class_files;
mod compatibility;
mod dependencies;
mod discovery;
#[cfg(unix)]
mod editor_dependencies;
mod fixes;
mod graph;
mod jdk;
mod jvm_findings;
mod large_initializers;
mod malformed_input;
mod on_demand;
mod output_files;
mod pages;
mod pull_requests;
mod settings;
mod skipped;
mod snapshots;
mod support;
mod usage;
