//! Corrupt input gives an error or a result, never a panic.

use crate::lowering::read_all;
use crate::support::{FIXTURES, create_zip, write_file};
use clinit_bytecode::Jar;
use fastrand::Rng;
use rawzip::CompressionMethod;

fn mutate(original: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        match random.u8(..20) {
            0 => bytes.truncate(at + 1),
            1..4 => bytes[at] = 0xff,
            4..10 => bytes[at] = bytes[at].wrapping_add_signed(random.i8(-2..3)),
            _ => bytes[at] = random.u8(..),
        }
    }
    bytes
}

#[test]
fn mutated_classes_do_not_panic() {
    let mut random = Rng::with_seed(1);
    for original in FIXTURES.classes.values() {
        let read = (0..500).filter(|_| read_all(mutate(original, &mut random)).is_ok()).count();
        assert!((1..500).contains(&read));
    }
}

#[test]
fn mutated_jars_never_give_altered_content() {
    let content = b"the content of a class";
    let inner = create_zip(CompressionMethod::DEFLATE, &[("a/B.class", content)]);
    let (directory, mut random, mut read) = (tempfile::tempdir().unwrap(), Rng::with_seed(2), 0);
    let path = directory.path().join("app.jar");
    for method in [CompressionMethod::STORE, CompressionMethod::DEFLATE] {
        let original = create_zip(method, &[("A.class", content), ("lib/inner.jar", &inner)]);
        for _ in 0..1000 {
            write_file(&path, &mutate(&original, &mut random));
            let Ok(jar) = Jar::open(&path, 25) else { continue };
            for bytes in jar.classes().flat_map(|(_, entry)| jar.read_entry(entry)) {
                assert_eq!(bytes, content);
                read += 1;
            }
        }
    }
    assert!(read > 0);
}
