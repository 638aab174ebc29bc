//! The connection lifecycle, and malformed messages.

use crate::editor::{DICE, Editor};
use serde_json::json;
use std::io::Write;

#[test]
fn malformed_messages_get_errors_and_the_server_continues() {
    let mut editor = Editor::new(&[("Dice.java", DICE)]);
    let bodies: [(&[u8], i32); 7] = [
        (b"{", -32700),
        (b"\"\xff\"", -32700),
        (b"[]", -32600),
        (br#"{"id": 1}"#, -32600),
        (br#"{"id": {}, "method": "shutdown"}"#, -32600),
        (br#"{"id": 1, "method": "textDocument/dance"}"#, -32601),
        (br#"{"id": 1, "method": "textDocument/hover", "params": 7}"#, -32602),
    ];
    for (body, code) in bodies {
        editor.send(body);
        assert_eq!(editor.receive_response()["error"]["code"], code, "{}", String::from_utf8_lossy(body));
    }
    for frame in ["Content-Length: many\r\n\r\n{}", "Content-Length: 99999999999999\r\n\r\n"] {
        editor.input.write_all(frame.as_bytes()).unwrap();
        assert_eq!(editor.receive_response()["error"]["code"], -32700, "{frame}");
    }
    editor.notify("textDocument/didOpen", json!({"textDocument": 7}));
    editor.set_text("NeverOpened.java", "");
    editor.open("Binary.java", "\0\u{1}}}\"");
    assert_eq!(editor.list_rules(), "Dice.java:build-time-random");
}

#[test]
fn requests_are_accepted_only_between_initialize_and_shutdown() {
    let mut editor = Editor::connect(&[]);
    assert_eq!(editor.request("shutdown", json!(null))["error"]["code"], -32002);
    let mut editor = editor.start(&[""]);
    assert_eq!(editor.request("initialize", json!({}))["error"]["code"], -32600);
    assert_eq!(editor.request("shutdown", json!(null)).get("result"), Some(&json!(null)));
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    editor.notify("exit", json!(null));
    assert!(editor.server.join().unwrap());
}

#[test]
fn a_disconnected_client_stops_the_server() {
    let editor = Editor::new(&[]);
    drop(editor.input);
    assert!(!editor.server.join().unwrap());
}

#[test]
fn the_first_scan_shows_progress() {
    let mut editor = Editor::new(&[("Dice.java", DICE)]);
    editor.wait_for_diagnostics();
    editor.wait_for_diagnostics();
    let kinds = editor.received.iter().filter_map(|message| message["params"]["value"]["kind"].as_str());
    assert_eq!(Vec::from_iter(kinds), ["begin", "end"]);
}
