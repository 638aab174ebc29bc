//! Compiled fixtures, a linker over them and the JDK index, and a writer of jars.

use clinit_bytecode::{ClassFile, jdk};
use clinit_ir::{ClassId, FieldId, Linker, MethodCode, MethodId, Name, Type};
use flate2::{Compression, write::DeflateEncoder};
use rawzip::{CompressionMethod, ZipArchiveWriter};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

pub struct Fixtures {
    pub classes: BTreeMap<String, Vec<u8>>,
    /// What `Arithmetic` prints on a JVM.
    pub arithmetic: String,
}

pub static FIXTURES: LazyLock<Fixtures> = LazyLock::new(|| {
    let (sources, out) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bytecode/java"), tempfile::tempdir().unwrap());
    let files = |directory: &Path| directory.read_dir().unwrap().map(|file| file.unwrap().path());
    run(Command::new("javac")
        .args(["--release", "17", "-encoding", "UTF-8", "-d"])
        .arg(out.path())
        .args(files(&sources)));
    let class =
        |path: std::path::PathBuf| (path.file_stem().unwrap().display().to_string(), std::fs::read(path).unwrap());
    let arithmetic = run(Command::new("java").arg("-cp").arg(out.path()).arg("Arithmetic"));
    Fixtures { classes: files(out.path()).map(class).collect(), arithmetic }
});

fn run(command: &mut Command) -> String {
    let output = command.output().expect("a JDK is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn load_fixture(name: &str) -> ClassFile {
    ClassFile::parse(FIXTURES.classes[name].clone()).unwrap()
}

pub fn find_method_index(names: &[Name], method: &str) -> usize {
    names.iter().position(|name| *name == method).unwrap()
}

pub fn lower_named_method(class: &ClassFile, method: &str) -> MethodCode {
    class.lower_method(find_method_index(&class.method_names(), method), &FixtureLinker).unwrap().unwrap()
}

/// Resolves the JDK and the fixtures other than `Absent`. Resolves any member to the class that the reference names.
pub struct FixtureLinker;

static CLASSES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let fixtures = FIXTURES.classes.keys().map(String::as_str).filter(|name| *name != "Absent");
    let mut names: Vec<&str> = jdk::list_classes().map(|class| class.name()).chain(fixtures).collect();
    names.sort_unstable();
    names
});

impl Linker for FixtureLinker {
    fn resolve_class(&self, name: &str) -> Option<ClassId> {
        CLASSES.binary_search(&name).ok().map(|index| ClassId(index as u32))
    }

    fn resolve_field(&self, class: ClassId, name: Name) -> Option<FieldId> {
        Some(FieldId { class, name })
    }

    fn resolve_method(&self, class: ClassId, name: Name, parameters: &[Type]) -> Option<MethodId> {
        (name != "invokeExact" || parameters.len() == 1).then_some(MethodId { class, name, overload_index: 0 })
    }
}

pub fn get_simple_name(class: ClassId) -> &'static str {
    CLASSES[class.0 as usize].rsplit('.').next().unwrap()
}

pub fn create_zip(method: CompressionMethod, entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = ZipArchiveWriter::new(&mut bytes);
    for (path, content) in entries {
        let (mut entry, config) = archive.new_file(*path).compression_method(method).start().unwrap();
        let sink: Box<dyn Write> = match method {
            CompressionMethod::DEFLATE => Box::new(DeflateEncoder::new(&mut entry, Compression::fast())),
            _ => Box::new(&mut entry),
        };
        let mut writer = config.wrap(sink);
        writer.write_all(content).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    bytes
}

pub fn write_file(path: &Path, bytes: &[u8]) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}
