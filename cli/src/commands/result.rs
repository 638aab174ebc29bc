//! The result of a subcommand.

use std::process::ExitCode;

/// An `Err` is printed, and gives exit status 2.
pub type CommandResult = Result<ExitCode, String>;
