//! Mutated build files cause no panic or hang, and every reported location is inside its file.

use crate::fixture::Fixture;
use clinit_project::get_file_encoding;
use clinit_text::decode_text;

const ROUND_COUNT: usize = 80;
const FRAGMENTS: [&str; 24] = [
    "${", "}", "{", "(", ")", "[", "\\", "\"", "'", "\"\"\"", "<", "&", ",", "=", ":", "\n", "é", "\u{fffc}", "/*",
    "$", "\\u", "@", "?", ".",
];

#[test]
fn mutated_build_files_do_not_panic() {
    let mut state: u64 = 0x9e37_79b9_7f4a_7c15;
    let mut random_below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % limit
    };
    for original in Fixture::load_all() {
        for _ in 0..ROUND_COUNT {
            let mut fixture = original.clone();
            for _ in 0..3 {
                let bytes = fixture.files.values_mut().nth(random_below(original.files.len())).unwrap();
                let start = random_below(bytes.len() + 1);
                let end = (start + random_below(6)).min(bytes.len());
                let repeat_count = [0, 1, 1, 1, 1, 2, 1, 3000][random_below(8)];
                bytes.splice(start..end, FRAGMENTS[random_below(FRAGMENTS.len())].repeat(repeat_count).into_bytes());
            }
            for image in fixture.read_project().images {
                image.create_insertion(&["--shared".into()], &|path| fixture.read(path));
                clinit_project::create_removal_edits(&image.init_entries);
                for location in image.init_entries.into_iter().filter_map(|entry| entry.location) {
                    let Some(bytes) = location.byte_range else { continue };
                    assert!(
                        decode_text(&fixture.files[&location.path], get_file_encoding(&location.path))
                            .get(bytes)
                            .is_some()
                    );
                }
            }
        }
    }
}
