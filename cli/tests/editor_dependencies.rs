//! The language server uses the class path that `--resolve-dependencies` cached, and refreshes it on a command.

use crate::jdk;
use crate::support::{Project, RANDOM};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

const WRAPPER: &str = r#"#!/bin/sh
for argument; do case $argument in -Pclinit.modelDirectory=*) output=${argument#*=};; esac; done
echo '{"version": 1, "modules": [{"directory": "'$PWD'", "class_path": ['$(cat jars.txt)']}]}' > "$output/model.json"
"#;
const OPTIONS: &str = "META-INF/native-image/native-image.properties";

#[test]
fn the_server_reads_the_cache_and_runs_the_build_only_on_its_command() {
    let (library, cache) = (Project::new(&[(OPTIONS, "Args = --initialize-at-build-time=art")]), Project::new(&[]));
    jdk::create_jar(&library.path(""), &cache.path("library.jar"));
    let project = Project::new(&[
        ("build.gradle", "plugins { id 'org.graalvm.buildtools.native' }"),
        ("gradlew", WRAPPER),
        ("jars.txt", &json!(cache.path("library.jar")).to_string()),
        ("src/main/java/art/Dice.java", RANDOM),
    ]);
    std::fs::set_permissions(project.path("gradlew"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let build_command = |arguments| {
        let mut command = project.build_command(arguments);
        command.env("XDG_CACHE_HOME", cache.path("")).env("HOME", cache.path(""));
        command
    };
    assert_eq!(build_command("--resolve-dependencies").output().unwrap().status.code(), Some(1));
    project.write("jars.txt", "");

    let mut server = build_command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut send =
        |message: Value| write!(input, "Content-Length: {}\r\n\r\n{message}", message.to_string().len()).unwrap();
    let mut receive_diagnostics = || loop {
        let mut header = String::new();
        (0..2).for_each(|_| _ = output.read_line(&mut header).unwrap());
        let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
        output.read_exact(&mut body).unwrap();
        let message: Value = serde_json::from_slice(&body).unwrap();
        assert_eq!(message["error"], Value::Null);
        if message["method"] == "textDocument/publishDiagnostics" {
            break message["params"]["diagnostics"].clone();
        }
    };
    let root_uri = format!("file://{}", project.path("").display());
    send(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"rootUri": root_uri}}));
    send(json!({"jsonrpc": "2.0", "method": "initialized", "params": {}}));
    assert_eq!(receive_diagnostics()[0]["code"], "build-time-random");
    let params = json!({"command": "clinit-lint.resolveDependencies"});
    send(json!({"jsonrpc": "2.0", "id": 2, "method": "workspace/executeCommand", "params": params}));
    assert_eq!(receive_diagnostics(), json!([]));
    drop(input);
    server.wait().unwrap();
}
