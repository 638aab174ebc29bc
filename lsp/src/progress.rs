//! Reports the progress of a project scan, once the client has created the progress token.

use crate::client::{Client, SERVER_NAME, to_json_value};
use gen_lsp_types::{
    ProgressNotification, ProgressParams, WorkDoneProgressBegin, WorkDoneProgressCreateParams,
    WorkDoneProgressCreateRequest, WorkDoneProgressEnd,
};
use lsp_server::Response;
use serde::Serialize;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    Idle,
    /// The id of the request, which is also the token.
    Requested(i32),
    Active(i32),
    Declined,
}

impl Progress {
    pub fn request_token(&mut self, client: &Client) {
        if *self == Self::Idle && client.capabilities.shows_progress {
            let id = client.get_next_request_id();
            *self = Self::Requested(id);
            client.send_request::<WorkDoneProgressCreateRequest>(WorkDoneProgressCreateParams { token: id.into() });
        }
    }

    pub fn handle_response(&mut self, client: &Client, response: &Response) {
        match *self {
            Self::Requested(id) if response.id == id.into() && response.response_result.is_ok() => {
                let (title, message) = (SERVER_NAME.to_owned(), Some("reading the project".to_owned()));
                send_progress(client, id, WorkDoneProgressBegin { title, message, ..Default::default() });
                *self = Self::Active(id);
            }
            Self::Requested(id) if response.id == id.into() => *self = Self::Declined,
            _ => {}
        }
    }

    pub fn end(&mut self, client: &Client) {
        if let Self::Active(token) = std::mem::take(self) {
            send_progress(client, token, WorkDoneProgressEnd::default());
        }
    }
}

fn send_progress(client: &Client, token: i32, value: impl Serialize) {
    client
        .send_notification::<ProgressNotification>(ProgressParams { token: token.into(), value: to_json_value(value) });
}
