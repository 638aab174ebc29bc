use crate::support::write_file;
use clinit_bytecode::expand_classpath;

#[test]
fn lists_wildcards_and_files_expand_in_order() {
    let directory = tempfile::tempdir().unwrap();
    let base = directory.path();
    for path in ["my lib/b.jar", "my lib/a.JAR", "my lib/notes.txt", "my lib/deep/c.jar"] {
        write_file(&base.join(path), b"");
    }
    write_file(&base.join("paths"), "\u{feff}é.jar\r\n\r\nmy lib/*\r\n".as_bytes());
    let spec = std::env::join_paths(["classes", "", "@paths", "my lib/b.jar"]).unwrap();
    let expected = ["classes", "é.jar", "my lib/a.JAR", "my lib/b.jar"].map(|path| base.join(path));
    assert_eq!(expand_classpath(spec.to_str().unwrap(), base).unwrap(), expected);
    for missing in ["@absent", "absent/*"] {
        assert!(expand_classpath(missing, base).unwrap_err().contains("absent"));
    }
}
