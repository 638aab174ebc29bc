use crate::support::{create_zip, write_file};
use clinit_bytecode::Jar;
use rawzip::CompressionMethod;
use tempfile::TempDir;

fn create_stored_zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    create_zip(CompressionMethod::STORE, entries)
}

fn create_deflated_zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    create_zip(CompressionMethod::DEFLATE, entries)
}

/// Writes the files and opens the first.
fn open_jar(files: &[(&str, &[u8])]) -> (Jar, TempDir) {
    let directory = tempfile::tempdir().unwrap();
    files.iter().for_each(|(path, bytes)| write_file(&directory.path().join(path), bytes));
    (Jar::open(&directory.path().join(files[0].0), 25).unwrap(), directory)
}

fn list_entries(files: &[(&str, &[u8])]) -> Vec<String> {
    let (jar, _directory) = open_jar(files);
    let entries = jar.classes().chain(jar.resources().map(|(path, id)| (path.into(), id)));
    let lines = entries.map(|(name, id)| {
        assert_eq!(jar.read_entry(id).unwrap(), b"x");
        let owner = if jar.is_library(id) { "library" } else { "application" };
        format!("{name} at {}, {owner} {}", jar.entry_name(id), jar.find_artifact_name(id))
    });
    lines.chain(jar.problems().iter().map(|problem| problem.split(':').next().unwrap().into())).collect()
}

#[test]
fn versioned_entries_require_the_multi_release_attribute() {
    for (manifest, entry) in [
        ("Multi-Release: true\r\n", "META-INF/versions/11/a/B.class"),
        ("Multi-Release: false\r\n", "a/B.class"),
        ("Manifest-Version: 1.0\r\n\r\nMulti-Release: true\r\n", "a/B.class"),
    ] {
        let jar = create_deflated_zip(&[
            ("META-INF/MANIFEST.MF", manifest.as_bytes()),
            ("a/B.class", b"x"),
            ("a/package-info.class", b"x"),
            ("META-INF/versions/11/a/B.class", b"x"),
            ("META-INF/versions/9/a/B.class", b"x"),
            ("META-INF/versions/9/module-info.class", b"x"),
        ]);
        assert_eq!(list_entries(&[("m.jar", &jar)]), [format!("a.B at {entry}, application m.jar")]);
    }
}

#[test]
fn a_spring_boot_jar_separates_application_and_library_classes() {
    let library = create_deflated_zip(&[
        ("a/App.class", b"shadowed"),
        ("b/Lib.class", b"x"),
        ("META-INF/maven/s/shaded/pom.properties", b"groupId=s\nartifactId=shaded\nversion=9"),
        ("META-INF/maven/g/lib/pom.properties", b"groupId=g\r\nartifactId=lib\r\nversion=1"),
    ]);
    for pack in [create_stored_zip, create_deflated_zip] {
        let jar = pack(&[
            ("BOOT-INF/lib/broken.jar", b"no zip"),
            ("BOOT-INF/lib/lib-1.jar", &library),
            ("BOOT-INF/classes/a/App.class", b"x"),
            ("BOOT-INF/classes/META-INF/services/a.S", b"x"),
            ("boot/Launcher.class", b"x"),
        ]);
        let expected = [
            "a.App at BOOT-INF/classes/a/App.class, application app.jar",
            "b.Lib at BOOT-INF/lib/lib-1.jar!/b/Lib.class, library g:lib:1",
            "boot.Launcher at boot/Launcher.class, library app.jar",
            "META-INF/services/a.S at BOOT-INF/classes/META-INF/services/a.S, application app.jar",
            "skipped BOOT-INF/lib/broken.jar",
        ];
        assert_eq!(list_entries(&[("app.jar", &[b"#!/bin/sh\nexit\n", &jar[..]].concat())]), expected);
    }
}

#[test]
fn only_the_quarkus_launcher_includes_sibling_jars() {
    let (empty, app, library) =
        (create_stored_zip(&[]), create_stored_zip(&[("A.class", b"x")]), create_stored_zip(&[("B.class", b"x")]));
    let list_with_siblings = |name| list_entries(&[(name, &empty), ("app/a.jar", &app), ("lib/main/b.jar", &library)]);
    let expected = ["A at app/a.jar!/A.class, application a.jar", "B at lib/main/b.jar!/B.class, library b.jar"];
    assert_eq!(list_with_siblings("quarkus-run.jar"), expected);
    assert!(list_with_siblings("other.jar").is_empty());
}

#[test]
fn a_repository_path_names_the_artifact() {
    for path in [".m2/repository/io/x/core/1.2/core-1.2.jar", "modules-2/files-2.1/io.x/core/1.2/0a1b/core-1.2.jar"] {
        assert_eq!(
            list_entries(&[(path, &create_stored_zip(&[("A.class", b"x")]))]),
            ["A at A.class, application io.x:core:1.2"]
        );
    }
}

#[test]
fn a_zip64_archive_has_more_than_65535_entries() {
    let names: Vec<String> = (0..66_000).map(|number| format!("C{number}.class")).collect();
    let entries: Vec<(&str, &[u8])> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    assert_eq!(open_jar(&[("big.jar", &create_stored_zip(&entries))]).0.classes().count(), names.len());
}

#[test]
fn an_exceeded_limit_is_reported_with_the_entry_name() {
    let nested = (0..6).fold(create_stored_zip(&[]), |inner, _| create_stored_zip(&[("n.jar", &inner)]));
    let (jar, _directory) =
        open_jar(&[("a.jar", &create_deflated_zip(&[("Big.class", &vec![0; 65 << 20]), ("n.jar", &nested)]))]);
    let error = jar.read_entry(jar.classes().next().unwrap().1).unwrap_err();
    assert_eq!(error, "cannot read Big.class: it inflates to more than the limit of 64 MiB");
    assert_eq!(
        jar.problems(),
        ["skipped n.jar!/n.jar!/n.jar!/n.jar!/n.jar: jars are nested deeper than the limit of 4"]
    );
}
