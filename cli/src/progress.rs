//! A spinner on standard error, shown only on a terminal and only after [`DISPLAY_DELAY`].

use crate::terminal;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::{IsTerminal, stderr};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const DISPLAY_DELAY: Duration = Duration::from_millis(400);
const TICK_INTERVAL: Duration = Duration::from_millis(100);

/// Dropping it clears the line.
pub struct Progress(Option<(Sender<&'static str>, JoinHandle<()>)>);

impl Progress {
    pub fn start(phase: &'static str) -> Self {
        Self((stderr().is_terminal() && !terminal::is_quiet()).then(|| {
            let (phases, receiver) = mpsc::channel();
            let run_spinner = move || {
                let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})").expect("the template is valid");
                let spinner = ProgressBar::hidden().with_style(style).with_message(phase);
                loop {
                    match receiver.recv_timeout(TICK_INTERVAL) {
                        Ok(phase) => spinner.set_message(phase),
                        Err(RecvTimeoutError::Timeout) => spinner.tick(),
                        Err(RecvTimeoutError::Disconnected) => return spinner.finish_and_clear(),
                    }
                    if spinner.is_hidden() && spinner.elapsed() >= DISPLAY_DELAY {
                        spinner.set_draw_target(ProgressDrawTarget::stderr());
                    }
                }
            };
            (phases, thread::spawn(run_spinner))
        }))
    }

    pub fn set_phase(&self, phase: &'static str) {
        if let Some((phases, _)) = &self.0 {
            phases.send(phase).ok();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((phases, spinner_thread)) = self.0.take() {
            drop(phases);
            spinner_thread.join().ok();
        }
    }
}
