//! Lints a project in which the file that `FUZZ_FILE` names holds the input.

#![no_main]

use clinit_database::Inputs;
use clinit_native_image::{AnalysisHost, Coverage};
use clinit_rules::{Settings, lint_analysis};
use std::fs;
use std::sync::LazyLock;
use tempfile::TempDir;

static DIRECTORY: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = DIRECTORY.path().join(std::env::var("FUZZ_FILE").unwrap_or_else(|_| "Fuzzed.java".into()));
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, bytes).unwrap();
    fs::write(DIRECTORY.path().join("Main.java"), "class Main {}").unwrap();
    let workspace =
        AnalysisHost::open(Inputs { paths: vec![DIRECTORY.path().to_owned()], ..Inputs::default() }).unwrap();
    let program = workspace.program();
    let methods = program.classes().application_classes().flat_map(|class| program.declarations().methods(class));
    methods.for_each(|method| _ = program.bodies().code(method));
    lint_analysis(&workspace.analyze(Coverage::AllClasses), &Settings::default(), None);
    workspace.collect_problems();
});
