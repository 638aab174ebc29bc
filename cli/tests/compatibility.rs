//! Settings, baselines and fingerprints written by release 0.1.0 stay valid.

use crate::cases;

#[test]
fn released_baseline_and_fingerprints_still_match() {
    let project = cases::copy_case(
        &cases::get_testdata_directory().join("cases/compatibility/settings-and-baseline-of-format-1"),
    );
    let run = project.run("--format json");
    assert_eq!((run.status, run.parse_json()["findings"].as_array().unwrap().len()), (Some(0), 0), "{run:#?}");
    assert!(!run.stderr.contains("stale"), "{run:#?}");

    project.write("empty.json", r#"{"version": 1, "findings": []}"#);
    let findings = project.collect_findings("--baseline empty.json").unwrap();
    let mut actual: Vec<String> = findings
        .iter()
        .map(|finding| format!("{} {}", finding["fingerprint"], finding["rule"]).replace('"', ""))
        .collect();
    actual.sort();
    assert_eq!(actual, project.read("fingerprints.txt").lines().collect::<Vec<_>>());
}
