//! Encodes a fixed text as its file was encoded: same charset, byte-order mark and line terminators.

use clinit_rules::fix::FileChange;
use clinit_text::{apply_edits, decode_text};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use std::fs;
use std::io::ErrorKind;

pub struct EncodedChange {
    pub original: Vec<u8>,
    pub fixed: Vec<u8>,
    pub is_ascii_compatible: bool,
}

/// Fails with the cause if the file no longer has the text that was analyzed, or if its bytes cannot be preserved.
pub fn encode_change(
    change: &FileChange,
    default_encoding: &'static Encoding,
    must_be_writable: bool,
) -> Result<EncodedChange, String> {
    let original = match fs::read(&change.path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        result => Some(result.map_err(|error| error.to_string())?),
    };
    if original.as_ref().map(|bytes| decode_text(bytes, default_encoding)) != change.original {
        return Err("the file changed after it was read".into());
    }
    if must_be_writable && change.path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err("the file is read-only".into());
    }
    let original = original.unwrap_or_default();
    let (encoding, bom_length) = Encoding::for_bom(&original).unwrap_or((default_encoding, 0));
    let (bom, content) = original.split_at(bom_length);
    // Unlike the analyzed text, this keeps lone carriage returns. The offsets are the same.
    let text = encoding.decode_without_bom_handling(content).0;
    let mut edits = change.compute_edits();
    if text.contains('\r') && !text.contains('\n') {
        edits.iter_mut().for_each(|edit| edit.replacement = edit.replacement.replace('\n', "\r"));
    }
    let fixed_text = apply_edits(&text, 0..text.len(), &edits);
    let encoded = match encode_text(&text, encoding).is_some_and(|bytes| bytes == content) {
        true => encode_text(&fixed_text, encoding),
        false => encode_lines(&fixed_text, content, encoding),
    };
    let encoded = encoded.ok_or_else(|| format!("a line to edit is not valid {}; set `encoding`", encoding.name()))?;
    Ok(EncodedChange { fixed: [bom, &encoded].concat(), is_ascii_compatible: encoding.is_ascii_compatible(), original })
}

fn encode_text(text: &str, encoding: &'static Encoding) -> Option<Vec<u8>> {
    // `encoding_rs` has no UTF-16 encoder.
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let to_bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return Some(text.encode_utf16().flat_map(to_bytes).collect());
    }
    let (bytes, _, has_unmappable) = encoding.encode(text);
    (!has_unmappable).then(|| bytes.into_owned())
}

/// For `content` that does not survive decoding. Each line of `text` that lost bytes takes them from the line of
/// `content` that decodes to it, indentation aside.
fn encode_lines(text: &str, content: &[u8], encoding: &'static Encoding) -> Option<Vec<u8>> {
    let lines = content.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii).filter(|line| !line.is_ascii());
    let decoded: Vec<_> = lines.map(|line| (encoding.decode_without_bom_handling(line).0, line)).collect();
    let mut encoded = Vec::with_capacity(content.len());
    for line in text.split_inclusive(['\r', '\n']).take_while(|_| encoding.is_ascii_compatible()) {
        let (indentation, rest) = line.split_at(line.len() - line.trim_ascii_start().len());
        let (code, ending) = rest.split_at(rest.trim_ascii_end().len());
        let mut originals = decoded.iter().filter(|(decoded, _)| !code.is_ascii() && decoded == code).map(|it| it.1);
        let bytes = match originals.next() {
            Some(first) => originals.all(|other| other == first).then(|| first.to_vec())?,
            None => encode_text(code, encoding).filter(|_| !code.contains(char::REPLACEMENT_CHARACTER))?,
        };
        encoded.extend([indentation.as_bytes(), &bytes, ending.as_bytes()].concat());
    }
    encoding.is_ascii_compatible().then_some(encoded)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_or_appeared_after_the_analysis_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "saved meanwhile").unwrap();
        for original in [Some("analyzed".to_owned()), None] {
            let change = FileChange { path: file.path().to_owned(), original, fixed: "fixed".into() };
            assert_eq!(
                encode_change(&change, encoding_rs::UTF_8, true).err().unwrap(),
                "the file changed after it was read"
            );
        }
    }
}
