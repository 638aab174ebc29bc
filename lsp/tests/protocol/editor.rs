//! An LSP client that connects to a server through pipes, with a project in a temporary directory.

use gen_lsp_types::Uri;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::path::PathBuf;
use std::thread::{self, JoinHandle};
use tempfile::TempDir;

pub const SHAPE: &str = "package art; public class Shape { static Shape unit = new Circle(); }";
pub const CIRCLE: &str = "package art; public class Circle extends Shape {}";
pub const DICE: &str = "package art; class Dice { static final Object SOURCE = new java.util.Random(); }";
pub const OPTIONS: &str = "META-INF/native-image/art/native-image.properties";
pub const POM: &str = "<project><artifactId>art</artifactId><build><plugins><plugin>\n\
    <groupId>org.graalvm.buildtools</groupId><artifactId>native-maven-plugin</artifactId><configuration><buildArgs>\n\
    <buildArg>--initialize-at-build-time=art</buildArg>\n</buildArgs></configuration></plugin></plugins></build></project>";
/// A barrier: the diagnostics for an edit of this document follow all earlier work.
const BARRIER: &str = "barrier.txt";

pub struct Editor {
    directory: TempDir,
    pub input: PipeWriter,
    output: BufReader<PipeReader>,
    pub server: JoinHandle<bool>,
    last_id: i32,
    diagnostics: BTreeMap<String, Value>,
    /// The server's requests and other notifications.
    pub received: Vec<Value>,
}

impl Editor {
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::connect(files).start(&[""])
    }

    pub fn connect(files: &[(&str, &str)]) -> Self {
        let ((from_client, input), (output, to_client)) = (io::pipe().unwrap(), io::pipe().unwrap());
        let server = thread::spawn(move || clinit_lsp::serve(from_client, to_client));
        let (directory, output) = (TempDir::with_prefix("café au lait ").unwrap(), BufReader::new(output));
        let (last_id, diagnostics, received) = Default::default();
        let editor = Self { directory, input, output, server, last_id, diagnostics, received };
        files.iter().for_each(|(name, text)| editor.write(name, text));
        editor
    }

    pub fn start(self, roots: &[&str]) -> Self {
        let capabilities = json!({
            "window": {"workDoneProgress": true, "showDocument": {"support": true}},
            "workspace": {"workspaceEdit": {"documentChanges": true, "resourceOperations": ["create"]}},
            "textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}},
        });
        self.start_with_capabilities(roots, &capabilities)
    }

    pub fn start_with_capabilities(mut self, roots: &[&str], capabilities: &Value) -> Self {
        let folders: Vec<Value> = roots.iter().map(|root| self.build_workspace_folder(root)).collect();
        self.request("initialize", json!({"capabilities": capabilities, "workspaceFolders": folders}));
        self.notify("initialized", json!({}));
        self.open(BARRIER, "");
        self
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn get_uri(&self, name: &str) -> String {
        Uri::from_file_path(self.get_path(name)).unwrap().into()
    }

    pub fn build_workspace_folder(&self, name: &str) -> Value {
        json!({"uri": self.get_uri(name), "name": name})
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.get_path(name).parent().unwrap()).unwrap();
        fs::write(self.get_path(name), text).unwrap();
    }

    /// Writes or deletes a file, and notifies the server.
    pub fn change_on_disk(&mut self, name: &str, text: Option<&str>) {
        text.map_or_else(|| _ = fs::remove_file(self.get_path(name)), |text| self.write(name, text));
        self.notify_file_changes(&[name]);
    }

    pub fn notify_file_changes(&mut self, names: &[&str]) {
        let change =
            |name: &&str| json!({"uri": self.get_uri(name), "type": if self.get_path(name).exists() { 2 } else { 3 }});
        self.notify("workspace/didChangeWatchedFiles", json!({"changes": Vec::from_iter(names.iter().map(change))}));
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let document = json!({"uri": self.get_uri(name), "languageId": "java", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn set_text(&mut self, name: &str, text: &str) {
        self.change(name, json!({"text": text}));
    }

    pub fn change(&mut self, name: &str, change: Value) {
        self.last_id += 1;
        let document = json!({"uri": self.get_uri(name), "version": self.last_id});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
    }

    pub fn notify_document(&mut self, method: &str, name: &str) {
        self.notify(&format!("textDocument/{method}"), json!({"textDocument": {"uri": self.get_uri(name)}}));
    }

    /// Each file's diagnostics once the server is idle, with URIs relative to the project.
    pub fn wait_for_diagnostics(&mut self) -> BTreeMap<String, Value> {
        self.set_text(BARRIER, "");
        let (version, uri) = (self.last_id, self.get_uri(BARRIER));
        self.receive_until(|message| message["params"]["version"] == version && message["params"]["uri"] == uri);
        self.diagnostics.clone()
    }

    /// As `file:rule`, joined by spaces.
    pub fn list_rules(&mut self) -> String {
        let format_file =
            |(name, list): (String, Value)| {
                let list = list.as_array().unwrap().iter();
                Vec::from_iter(list.map(|diagnostic| {
                    format!("{name}:{}", diagnostic["code"].as_str().unwrap_or("configuration-error"))
                }))
            };
        Vec::from_iter(self.wait_for_diagnostics().into_iter().flat_map(format_file)).join(" ")
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().as_bytes());
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let request = json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        self.send(request.to_string().as_bytes());
        let response = self.receive_response();
        assert_eq!(response["id"], self.last_id);
        response
    }

    pub fn send(&mut self, body: &[u8]) {
        write!(self.input, "Content-Length: {}\r\n\r\n", body.len()).unwrap();
        self.input.write_all(body).unwrap();
    }

    pub fn receive_response(&mut self) -> Value {
        self.receive_until(|message| message.get("method").is_none())
    }

    fn receive_until(&mut self, is_last: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut header = String::new();
            (0..2).for_each(|_| _ = self.output.read_line(&mut header).unwrap());
            let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
            self.output.read_exact(&mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            if message["method"] == "textDocument/publishDiagnostics" {
                let directory = format!("{}/", self.get_uri("").trim_end_matches('/'));
                let params: Value =
                    serde_json::from_str(&message["params"].to_string().replace(&directory, "")).unwrap();
                self.diagnostics.insert(params["uri"].as_str().unwrap().to_owned(), params["diagnostics"].clone());
                self.diagnostics.retain(|_, list| *list != json!([]));
            } else {
                assert!(!message.to_string().contains("internal error"), "{message}");
                self.received.push(message.clone());
            }
            if message["method"] == "window/workDoneProgress/create" {
                self.send(json!({"jsonrpc": "2.0", "id": message["id"], "result": null}).to_string().as_bytes());
            }
            if is_last(&message) {
                return message;
            }
        }
    }
}

/// The range of the first `part` in a text whose lines end in line feeds.
pub fn find_range(text: &str, part: &str) -> Value {
    let to_position = |offset: usize| {
        let lines: Vec<&str> = text[..offset].split('\n').collect();
        json!({"line": lines.len() - 1, "character": lines[lines.len() - 1].encode_utf16().count()})
    };
    let start = text.find(part).unwrap();
    json!({"start": to_position(start), "end": to_position(start + part.len())})
}
