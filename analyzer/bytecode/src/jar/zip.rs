//! Reads one zip archive, which may be nested in another.

use super::file::JarFile;
use crate::error::ReadError;
use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, ReaderAt, ZipArchive, ZipArchiveEntryWayfinder, ZipLocator};
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub const MIB: u64 = 1 << 20;

/// The end of the central directory is followed by a comment of at most 64 KiB.
const MAX_TRAILER_BYTES: u64 = 128 << 10;

/// Holds the longest record that a central directory can have.
const BUFFER_SIZE: usize = 3 << 16;

pub struct Zip(ZipArchive<ArchiveSlice>);

/// The offset and compression method of an entry's data.
#[derive(Clone, Copy)]
pub struct EntryLocation {
    wayfinder: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
}

/// The bytes of an archive.
struct ArchiveSlice {
    storage: Storage,
    range: Range<u64>,
}

#[derive(Clone)]
enum Storage {
    File(Arc<JarFile>),
    Memory(Arc<Vec<u8>>),
}

impl Zip {
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err("it is not a regular file".into());
        }
        Self::locate_directory(ArchiveSlice {
            storage: Storage::File(JarFile::new(path).into()),
            range: 0..metadata.len(),
        })
    }

    /// Opens `entry` as an archive: in place if it is stored, and otherwise from the bytes that `inflate` returns.
    pub fn open_nested(
        &self,
        entry: EntryLocation,
        inflate: impl FnOnce() -> Result<Vec<u8>, ReadError>,
    ) -> Result<Self, ReadError> {
        if entry.method != CompressionMethod::STORE {
            let bytes = inflate()?;
            return Self::locate_directory(ArchiveSlice {
                range: 0..bytes.len() as u64,
                storage: Storage::Memory(bytes.into()),
            });
        }
        let ArchiveSlice { storage, range } = self.0.get_ref();
        let (start, end) = self.0.get_entry(entry.wayfinder)?.compressed_data_range();
        if end > range.end - range.start {
            return Err("the archive is truncated".into());
        }
        Self::locate_directory(ArchiveSlice { storage: storage.clone(), range: range.start + start..range.start + end })
    }

    /// Visits each entry of the central directory with its path.
    pub fn visit_entries(
        &self,
        mut visit: impl FnMut(&str, EntryLocation) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let mut buffer = vec![0; BUFFER_SIZE];
        let mut entries = self.0.entries(&mut buffer);
        while let Some(entry) = entries.next_entry()? {
            let location = EntryLocation { wayfinder: entry.wayfinder(), method: entry.compression_method() };
            visit(&String::from_utf8_lossy(entry.file_path().as_ref()), location)?;
        }
        Ok(())
    }

    /// Appends an entry to `bytes`. Fails if it exceeds `limit`, regardless of the size that the archive declares.
    pub fn read_entry(&self, location: EntryLocation, limit: u64, bytes: &mut Vec<u8>) -> Result<(), ReadError> {
        let entry = self.0.get_entry(location.wayfinder)?;
        let content: &mut dyn Read = match location.method {
            CompressionMethod::STORE => &mut entry.reader(),
            CompressionMethod::DEFLATE => &mut DeflateDecoder::new(entry.reader()),
            other => return Err(format!("it is compressed with {other}, which the JVM does not read").into()),
        };
        bytes.reserve_exact(location.wayfinder.uncompressed_size_hint().min(MIB) as usize);
        if entry.verifying_reader(content).take(limit + 1).read_to_end(bytes)? as u64 > limit {
            return Err(format!("it inflates to more than the limit of {} MiB", limit / MIB).into());
        }
        bytes.shrink_to_fit();
        Ok(())
    }

    fn locate_directory(slice: ArchiveSlice) -> Result<Self, ReadError> {
        let (length, mut buffer) = (slice.range.end - slice.range.start, [0; 4096]);
        let located =
            ZipLocator::new().max_search_space(MAX_TRAILER_BYTES).locate_in_reader(slice, &mut buffer, length);
        Ok(Self(located.map_err(|(_, error)| format!("it is corrupt or not a zip archive ({error})"))?))
    }
}

impl ReaderAt for ArchiveSlice {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let start = self.range.start.saturating_add(offset).min(self.range.end);
        let length = (self.range.end - start).min(buffer.len() as u64) as usize;
        match &self.storage {
            _ if length == 0 => Ok(0),
            Storage::File(file) => file.read_at(&mut buffer[..length], start),
            Storage::Memory(bytes) => bytes.read_at(&mut buffer[..length], start),
        }
    }
}
