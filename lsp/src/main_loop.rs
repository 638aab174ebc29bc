//! The event loop, which dispatches messages and keeps the diagnostics up to date.

use crate::client::Client;
use crate::dependencies::start_resolution;
use crate::panics::describe_panic;
use crate::problems::is_java_problem;
use crate::progress::Progress;
use crate::requests::is_resolution_request;
use crate::server::{Phase, Server, format_problem};
use crate::transport::{Event, MalformedMessage};
use clinit_database::Interrupted;
use clinit_text::Problem;
use gen_lsp_types::{LspNotificationMethod, LspRequestMethod, MessageType};
use lsp_server::Message;
use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

/// How long a scan waits for the response to `window/workDoneProgress/create`.
const PROGRESS_CREATE_TIMEOUT: Duration = Duration::from_millis(500);

pub struct MainLoop {
    server: Server,
    sender: Sender<Event>,
    receiver: Receiver<Event>,
    /// Events that were received but not handled yet.
    queue: VecDeque<Event>,
    progress: Progress,
    logged_problems: BTreeSet<Problem>,
}

impl MainLoop {
    pub fn new(client: Client, sender: Sender<Event>, receiver: Receiver<Event>) -> Self {
        let (queue, progress, logged_problems) = Default::default();
        Self { server: Server::new(client), sender, receiver, queue, progress, logged_problems }
    }

    /// Returns whether the client requested a shutdown before it exited.
    pub fn run(mut self) -> bool {
        loop {
            let Some(event) = self.queue.pop_front().or_else(|| self.receiver.try_recv().ok()) else {
                self.run_idle_task();
                continue;
            };
            let server = &mut self.server;
            match event {
                Event::Message(Message::Notification(notification))
                    if LspNotificationMethod::from(&*notification.method) != LspNotificationMethod::Exit =>
                {
                    server.handle_notification(notification);
                }
                Event::Message(Message::Notification(_)) | Event::Disconnected => {
                    return server.phase == Phase::ShutDown;
                }
                Event::Message(Message::Request(request))
                    if server.phase == Phase::Running && is_resolution_request(&request) =>
                {
                    server.apply_pending_changes();
                    let roots = server
                        .session
                        .roots
                        .iter()
                        .map(|root| (root.path.clone(), root.list_build_files().unwrap_or_default()));
                    let sender = self.sender.clone();
                    start_resolution(request.id, roots.collect(), move |result| {
                        _ = sender.send(Event::DependenciesResolved(result))
                    });
                }
                Event::Message(Message::Request(request)) => server.handle_request(request),
                Event::DependenciesResolved(resolution) => {
                    server.pending_changes.get_or_insert_default().needs_rescan = true;
                    resolution.send_response(&server.session.client);
                }
                Event::Malformed(MalformedMessage { id, error }) => server.session.client.send_response(id, Err(error)),
                Event::Message(Message::Response(response)) => {
                    self.progress.handle_response(&server.session.client, &response);
                }
                Event::LintFinished => {}
            }
        }
    }

    /// Runs the next step toward current diagnostics, or blocks until an event arrives.
    fn run_idle_task(&mut self) {
        let session = &self.server.session;
        if self.server.pending_changes.is_some() && session.roots.iter().any(|root| root.workspace.is_none()) {
            self.progress.request_token(&session.client);
        }
        if let Progress::Requested(_) = self.progress {
            let event = self.receiver.recv_timeout(PROGRESS_CREATE_TIMEOUT);
            self.queue.extend(event.inspect_err(|_| self.progress = Progress::Declined));
        } else if self.server.pending_changes.is_some() {
            self.server.apply_pending_changes();
        } else if let Some(root_index) = session.roots.iter().position(|root| root.needs_lint) {
            self.lint_root(root_index);
        } else {
            self.server.diagnostics.publish(session);
            self.progress.end(&session.client);
            self.answer_deferred_requests();
            if self.queue.is_empty() && self.server.pending_changes.is_none() {
                self.queue.extend(self.receiver.recv());
            }
        }
    }

    /// Verifying fixes edits the workspace, so it runs on this thread, and yields to the next notification.
    fn answer_deferred_requests(&mut self) {
        let queue = RefCell::new(&mut self.queue);
        let is_cancelled = || {
            let mut queue = queue.borrow_mut();
            queue.extend(self.receiver.try_iter());
            queue
                .iter()
                .any(|event| invalidates_lint(event) || matches!(event, Event::Message(Message::Notification(_))))
        };
        for request in std::mem::take(&mut self.server.deferred_requests) {
            self.server.answer_deferred_request(request, &is_cancelled);
        }
    }

    /// Lints on a worker thread, and answers read-only requests meanwhile. Other events are queued.
    fn lint_root(&mut self, root_index: usize) {
        let (root, sender) = (&self.server.session.roots[root_index], &self.sender);
        let result = std::thread::scope(|scope| {
            let worker = scope.spawn(|| {
                let result = catch_unwind(AssertUnwindSafe(|| root.lint()));
                _ = sender.send(Event::LintFinished);
                result
            });
            let mut is_stale = false;
            for event in self.receiver.iter().take_while(|event| !matches!(event, Event::LintFinished)) {
                match event {
                    Event::Message(Message::Request(request)) if !is_stale && self.server.can_answer(&request) => {
                        self.server.answer_request(request);
                    }
                    event => {
                        is_stale |= invalidates_lint(&event);
                        root.set_interrupted(is_stale);
                        self.queue.push_back(event);
                    }
                }
            }
            worker.join().flatten()
        });
        root.set_interrupted(false);
        let session = &mut self.server.session;
        let root = &mut session.roots[root_index];
        match result {
            Ok((findings, problems)) => {
                // The editor reports the syntax errors of open files itself.
                let is_logged = |it: &&Problem| is_java_problem(it) && !session.documents.contains_key(&it.path);
                for problem in problems.iter().filter(is_logged) {
                    if self.logged_problems.insert(problem.clone()) {
                        session.client.log_message(MessageType::Warning, format_problem(problem));
                    }
                }
                root.set_lint_result(findings, problems);
            }
            Err(payload) if payload.is::<Interrupted>() => {}
            Err(payload) => {
                (root.findings, root.needs_lint, root.workspace) = (Vec::new(), false, None);
                session.client.show_message(MessageType::Error, &describe_panic(&*payload));
            }
        }
    }
}

fn invalidates_lint(event: &Event) -> bool {
    match event {
        Event::Message(Message::Notification(notification)) => !notification.method.starts_with("$/"),
        Event::Message(Message::Request(request)) => {
            LspRequestMethod::from(&*request.method) == LspRequestMethod::Shutdown
        }
        Event::Disconnected => true,
        _ => false,
    }
}
