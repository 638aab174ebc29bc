//! No output destroys an input, a previous report or an existing setting.

use crate::support::{Project, RANDOM};

#[test]
fn input_files_are_not_overwritten() {
    let pom = "<project><build><plugins><plugin><artifactId>native-maven-plugin</artifactId><configuration>
        <buildArgs><buildArg>@native.args</buildArg></buildArgs></configuration></plugin></plugins></build></project>";
    let baseline = r#"{"version": 1, "findings": []}"#;
    let cases = [
        ("art/Dice.java", RANDOM, "--write-baseline"),
        ("art/Dice.java", RANDOM, "--output"),
        ("art/Dice.java", RANDOM, "warmup --format java --output"),
        ("art/Cup.kt", "class Cup", "graph --output"),
        ("pom.xml", pom, "--format checkstyle --output"),
        ("native.args", "--no-fallback", "flags --output"),
        ("META-INF/native-image/native-image.properties", "Args = -O2", "flags --format properties --output"),
        ("clinit-lint.toml", "graalvm = 25", "--write-baseline"),
        ("other.toml", "graalvm = 25", "--config other.toml --write-baseline"),
        ("baseline.json", baseline, "--baseline baseline.json --output"),
        ("list.txt", "art", "classes --classpath @list.txt --output"),
    ];
    for (name, content, arguments) in cases {
        let project = Project::with_hazards();
        project.write("pom.xml", pom);
        project.write(name, content);
        project
            .run(&format!("{arguments} {name}"))
            .assert_status_and_stderr(2, &format!("refusing to overwrite {name}"));
        assert_eq!(project.read(name), content);
    }
}

#[test]
fn reports_and_generated_sources_are_overwritten() {
    let project = Project::with_hazards();
    for (name, first, second) in [
        ("Warmup.java", "warmup --format java --cycles-only", "warmup --format java --class-name a.Warmup"),
        ("report.xml", "--format json", "--format checkstyle"),
    ] {
        project.run(&format!("{first} --output {name}"));
        let expected = project.run(second).stdout;
        project.run(&format!("{second} --output {name}"));
        assert_eq!(project.read(name), expected);
    }
}

#[test]
fn printed_properties_keep_the_existing_arguments() {
    const APPLICATION: &str = "src/main/resources/application.properties";
    const BUNDLED: &str = "src/main/resources/META-INF/native-image/native-image.properties";
    let cases = [
        (APPLICATION, "quarkus", "quarkus.native.enabled=true\nquarkus.native.additional-build-args=LIST"),
        (
            APPLICATION,
            "quarkus",
            "quarkus.native.enabled=true\n%prod.quarkus.native.additional-build-args=-Da=b\\\\,c,LIST",
        ),
        (
            APPLICATION,
            "quarkus",
            "quarkus.native.enabled=true\nlist=LIST\nquarkus.native.additional-build-args=${list}",
        ),
        (BUNDLED, "properties", "Args = --initialize-at-build-time=art \\\n LIST"),
    ];
    for (name, format, content) in cases {
        let content = content.replace("LIST", "--initialize-at-run-time=art.Cup");
        let cup = RANDOM.replace("Dice", "Cup");
        let project = Project::new(&[
            ("src/main/java/art/Dice.java", RANDOM),
            ("src/main/java/art/Cup.java", &cup),
            (name, &content),
        ]);
        assert_eq!(project.list_rules(""), "build-time-random:error", "{content}");
        let run = project.run(&format!("flags --format {format}"));
        run.assert_status_and_stderr(0, "Replace `");
        project.write(name, format!("{content}\n{}", run.stdout));
        assert_eq!(project.list_rules(""), "", "{}", project.read(name));
    }
}

#[cfg(unix)]
mod unix {
    use crate::support::{CommandOutput, Project, RANDOM, list_files_recursively};
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::Command;

    #[test]
    fn failed_write_preserves_the_previous_report() {
        let project = Project::with_hazards();
        project.write("report.sarif", "previous report");
        let files = list_files_recursively(&project.path(""));
        let script = r#"trap "" XFSZ; ulimit -f 1; exec "$0" --format sarif --output report.sarif"#;
        let mut command = Command::new("sh");
        command.args(["-c", script, env!("CARGO_BIN_EXE_clinit-lint")]).current_dir(project.path(""));
        CommandOutput::from_command(&mut command).assert_status_and_stderr(2, "cannot write report.sarif");
        assert_eq!(project.read("report.sarif"), "previous report");
        assert_eq!(list_files_recursively(&project.path("")), files);
    }

    #[test]
    fn permissions_and_symbolic_links_are_preserved() {
        let project = Project::with_hazards();
        symlink("report.json", project.path("link.json")).unwrap();
        project.run("--output link.json");
        fs::set_permissions(project.path("report.json"), fs::Permissions::from_mode(0o640)).unwrap();
        project.run("--format json --output link.json");
        assert_eq!(project.read("report.json"), project.run("--format json").stdout);
        assert_eq!(project.path("report.json").metadata().unwrap().permissions().mode() & 0o777, 0o640);

        symlink("art/Dice.java", project.path("source.json")).unwrap();
        project.run("--output source.json").assert_status_and_stderr(2, "a source file");
        assert_eq!(project.read("art/Dice.java"), RANDOM);
    }

    #[test]
    fn pipes_and_devices_are_written_directly() {
        let project = Project::with_hazards();
        assert_eq!(project.run("graph --output /dev/stdout").stdout, project.run("graph").stdout);
        assert_eq!(project.run("--output /dev/null"), project.run(""));
    }
}
