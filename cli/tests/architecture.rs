//! The invariants of `docs/architecture.md` that Cargo does not enforce by itself.

use crate::support::{CommandOutput, Project};
use std::process::Command;

/// A crate depends only on those before it, and on none of those that are listed with it.
const CRATE_ORDER: [(&str, &[&str]); 12] = [
    ("text", &[]),
    ("ir", &["text"]),
    ("source", &[]),
    ("bytecode", &["source"]),
    ("project", &["ir", "source", "bytecode"]),
    ("database", &[]),
    ("interpreter", &["source", "bytecode", "project"]),
    ("analysis", &["project"]),
    ("native-image", &[]),
    ("rules", &[]),
    ("lsp", &[]),
    ("lint", &[]),
];

#[test]
fn each_crate_depends_only_on_earlier_crates() {
    let mut command = Command::new(env!("CARGO"));
    command.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    let metadata = CommandOutput::from_command(&mut command).parse_json();
    let packages = metadata["packages"].as_array().unwrap();
    assert_eq!(packages.len(), CRATE_ORDER.len());
    for (index, (name, forbidden)) in CRATE_ORDER.into_iter().enumerate() {
        let package = packages.iter().find(|package| package["name"] == format!("clinit-{name}")).expect(name);
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        for dependency in dependencies.filter_map(|dependency| dependency["name"].as_str()?.strip_prefix("clinit-")) {
            let is_earlier = CRATE_ORDER[..index].iter().any(|(earlier, _)| *earlier == dependency);
            assert!(is_earlier && !forbidden.contains(&dependency), "clinit-{name} depends on clinit-{dependency}");
        }
    }
}

#[test]
fn phases_are_logged_to_standard_error_only_on_request() {
    let project = Project::with_hazards();
    let default = CommandOutput::from_command(project.build_command(".").env_remove("CLINIT_LINT_LOG"));
    let logged = CommandOutput::from_command(project.build_command(".").env("CLINIT_LINT_LOG", "info"));
    assert_eq!(logged.stdout, default.stdout);
    for phase in ["load_workspace", "build_graph", "find_deadlocks"] {
        assert!(logged.stderr.contains(phase) && !default.stderr.contains(phase), "{phase}: {}", logged.stderr);
    }
}
