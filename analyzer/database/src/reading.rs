//! Reads files, within a size limit.

use clinit_text::decode_text;
use encoding_rs::Encoding;
use std::path::Path;

const MAX_FILE_MIB: u64 = 32;

pub fn read_file(path: &Path) -> std::io::Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    // Opening a named pipe would block until it has a writer.
    if !metadata.is_file() {
        return Err(std::io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_FILE_MIB << 20 {
        return Err(std::io::Error::other(format!("it is larger than the limit of {MAX_FILE_MIB} MiB")));
    }
    std::fs::read(path)
}

pub fn read_source(path: &Path, encoding: &'static Encoding) -> Result<String, String> {
    let text = decode_text(&read_file(path).map_err(|error| format!("is skipped: {error}"))?, encoding);
    match memchr::memchr(0, &text.as_bytes()[..text.len().min(1024)]) {
        Some(_) => Err("is skipped: it is binary data, or UTF-16 without a byte-order mark".into()),
        None => Ok(text),
    }
}
