//! `clinit-lint completions SHELL`

use super::result::CommandResult;
use crate::terminal;
use clap::{Args, Command};
use clap_complete::Shell;
use std::process::ExitCode;

#[derive(Args)]
pub struct Arguments {
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut command: Command) -> CommandResult {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, env!("CARGO_BIN_NAME"), &mut script);
    terminal::write_output(&String::from_utf8_lossy(&script), None).map(|()| ExitCode::SUCCESS)
}
