//! `clinit-lint lsp`

use super::result::CommandResult;
use clap::Args;
use std::io;
use std::process::ExitCode;

#[derive(Args)]
pub struct Arguments {
    /// Has no effect; some clients pass it to every server
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run() -> CommandResult {
    let was_shut_down = clinit_lsp::serve(io::stdin(), io::stdout());
    Ok(ExitCode::from(u8::from(!was_shut_down)))
}
