//! Reads the client's messages. Unlike the reader of `lsp-server`, it continues after a malformed message.

use crate::client::create_error;
use lsp_server::{ErrorCode, Message, ResponseError};
use serde_json::Value;
use std::io::{self, BufRead, Read};
use std::sync::mpsc::Sender;

const MAX_MESSAGE_MIB: u64 = 128;

/// An input of the main loop.
pub enum Event {
    Message(Message),
    Malformed(MalformedMessage),
    Disconnected,
    LintFinished,
    DependenciesResolved(crate::dependencies::Resolution),
}

pub struct MalformedMessage {
    /// `null` if the message has no valid id.
    pub id: Value,
    pub error: ResponseError,
}

pub fn read_messages(mut input: impl BufRead, events: &Sender<Event>) {
    while let Ok(body) = read_body(&mut input) {
        let event = body.and_then(|body| parse_message(&body)).map_or_else(Event::Malformed, Event::Message);
        if events.send(event).is_err() {
            return;
        }
    }
    _ = events.send(Event::Disconnected);
}

fn read_body(input: &mut impl BufRead) -> io::Result<Result<Vec<u8>, MalformedMessage>> {
    let Some(length) = read_content_length(input)? else {
        return Ok(Err(create_parse_error("no valid Content-Length header".into())));
    };
    if length > MAX_MESSAGE_MIB << 20 {
        // The search for the next header skips the body.
        return Ok(Err(create_parse_error(format!("the message exceeds the limit of {MAX_MESSAGE_MIB} MiB"))));
    }
    let mut body = vec![0; length as usize];
    input.read_exact(&mut body)?;
    Ok(Ok(body))
}

fn read_content_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let (mut length, mut has_header) = (None, false);
    loop {
        let mut line = Vec::new();
        if input.take(MAX_MESSAGE_MIB << 20).read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let line = String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase();
        if line.is_empty() && has_header {
            return Ok(length);
        }
        has_header |= !line.is_empty();
        // The remainder of a malformed message may precede the header on its line.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        }
    }
}

fn parse_message(body: &[u8]) -> Result<Message, MalformedMessage> {
    let json: Value = serde_json::from_slice(body).map_err(|error| create_parse_error(error.to_string()))?;
    let has_id = json.get("id").is_some();
    let id = json.get("id").filter(|id| id.is_number() || id.is_string()).cloned().unwrap_or_default();
    let message = json.is_object().then(|| serde_json::from_value(json).ok()).flatten();
    // A request whose id has the wrong type deserializes as a notification.
    message.filter(|message| !(has_id && matches!(message, Message::Notification(_)))).ok_or_else(|| MalformedMessage {
        id,
        error: create_error(ErrorCode::InvalidRequest, "expected a request, a response or a notification"),
    })
}

fn create_parse_error(message: String) -> MalformedMessage {
    MalformedMessage { id: Value::Null, error: create_error(ErrorCode::ParseError, message) }
}
