//! The language server. It is the only crate that depends on the protocol.
//!
//! A reader thread parses messages. The main thread owns all state: it applies every change that has arrived, then
//! shares the state with a worker thread that lints, and answers requests meanwhile. A new change cancels the lint.

mod client;
mod code_actions;
mod dependencies;
mod diagnostics;
mod documents;
mod hover;
mod main_loop;
mod notifications;
mod panics;
mod positions;
mod problems;
mod progress;
mod requests;
mod rule_pages;
mod server;
mod session;
mod transport;
mod uri;
mod workspace_edit;
mod workspace_root;

use std::io::{BufReader, Read, Write};

/// Serves one client until it exits or disconnects, and returns whether it requested a shutdown first.
pub fn serve(input: impl Read + Send + 'static, output: impl Write + 'static) -> bool {
    let (sender, receiver) = std::sync::mpsc::channel();
    let reader_sender = sender.clone();
    std::thread::spawn(move || transport::read_messages(BufReader::new(input), &reader_sender));
    main_loop::MainLoop::new(client::Client::new(Box::new(output)), sender, receiver).run()
}
