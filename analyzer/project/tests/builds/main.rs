//! Reads each project in `testdata/builds` and compares the result with its `expect` file.
//!
//! Run with `UPDATE_EXPECT=1` to rewrite those files, then review the difference.

mod edits;
mod fixture;
mod layout;
mod listing;
mod mutation;
#[cfg(unix)]
mod resolve;

use fixture::Fixture;

#[test]
fn parsed_projects_match_expected_output() {
    for fixture in Fixture::load_all() {
        let (path, actual) = (fixture.root.join("expect"), listing::format_project(&fixture));
        if std::env::var_os("UPDATE_EXPECT").is_some() {
            std::fs::write(&path, &actual).unwrap();
        }
        assert_eq!(actual, std::fs::read_to_string(&path).unwrap(), "{}", path.display());
    }
}

#[test]
fn byte_order_marks_and_crlf_do_not_affect_parsing() {
    for mut fixture in Fixture::load_all() {
        let clean = listing::format_project(&fixture);
        for bytes in fixture.files.values_mut() {
            *bytes = format!("\u{feff}{}", String::from_utf8_lossy(bytes).replace('\n', "\r\n")).into_bytes();
        }
        assert_eq!(listing::format_project(&fixture), clean, "{}", fixture.root.display());
    }
}
