//! Which project, module and image a file belongs to.

use crate::fixture::Fixture;
use clinit_project::{find_project_root, is_test_source};
use std::path::Path;

#[test]
fn test_sources_are_classified_by_source_set() {
    for (path, is_test) in [
        ("a/src/test/java/A.java", true),
        ("src/testFixtures/java/A.java", true),
        ("src/integrationTest/java/A.java", true),
        ("src/it/sample/src/main/java/A.java", true),
        ("src/jmh/java/A.java", true),
        ("target/test-classes/A.class", true),
        ("build/classes/java/test/A.class", true),
        ("tests/A.java", true),
        ("build/classes/java/main/test/A.class", false),
        ("src/main/java/test/A.java", false),
        ("src/main/java/src/test/A.java", false),
        ("src/it/unimi/A.java", false),
        ("src/testimony/A.java", false),
        ("tests/app/src/main/java/A.java", false),
    ] {
        assert_eq!(is_test_source(Path::new(path)), is_test, "{path}");
    }
}

#[test]
fn file_resolves_to_the_build_that_includes_it() {
    let fixtures = Fixture::load_all();
    for (name, file, root, images) in [
        ("maven-two-applications", "core/src/main/java/A.java", "", vec!["cli", "server"]),
        ("maven-two-applications", "cli/src/main/java/A.java", "", vec!["cli"]),
        ("maven-two-applications", "cli/src/test/java/A.java", "", vec![]),
        ("maven-two-applications", "sample/src/main/java/A.java", "sample", vec![]),
        ("gradle-conventions", "shared-code/src/main/java/A.java", "", vec!["app"]),
    ] {
        let fixture = fixtures.iter().find(|fixture| fixture.root.ends_with(name)).unwrap();
        let (project, file) = (fixture.read_project(), fixture.root.join(file));
        assert_eq!(find_project_root(&file), fixture.root.join(root), "{}", file.display());
        assert_eq!(project.find_images(&file).map(|image| &project.images[image].name).collect::<Vec<_>>(), images);
    }
}
