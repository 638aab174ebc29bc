//! The command line: arguments, subcommands and output formats.

mod build_model;
mod changed_since;
mod class_lookup;
mod commands;
mod excludes;
mod fixing;
mod formats;
mod git;
mod graph;
mod json_text;
mod load;
mod output_file;
mod path_selection;
mod paths;
mod progress;
mod skipped;
mod statistics;
mod terminal;

use clap::Parser;
use commands::Cli;
use std::process::ExitCode;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::FmtSpan;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let logger = tracing_subscriber::fmt().with_env_filter(EnvFilter::from_env("CLINIT_LINT_LOG"));
    logger.with_span_events(FmtSpan::CLOSE).with_writer(std::io::stderr).init();
    Cli::parse().run().unwrap_or_else(|message| {
        terminal::print_error(&message);
        ExitCode::from(2)
    })
}
