//! A jar and its nested jars, as one class path.

use super::artifact;
use super::zip::{EntryLocation, MIB, Zip};
use crate::error::ReadError;
use std::path::PathBuf;

/// The limit on the inflated size of a class or resource. The largest generated classes have a few MiB.
const MAX_ENTRY_BYTES: u64 = 64 * MIB;

/// Only central directories are held in memory.
#[derive(Default)]
pub struct Jar {
    /// The `Main-Class` of the manifest.
    pub main_class: Option<String>,
    /// The `Class-Path` of the manifest, relative to the jar's directory.
    pub class_path: Vec<PathBuf>,
    pub(super) archives: Vec<Archive>,
    pub(super) entries: Vec<Entry>,
    /// One for each name, in the order of the names.
    pub(super) classes: Vec<EntryId>,
    pub(super) resources: Vec<EntryId>,
    pub(super) problems: Vec<String>,
}

/// The index of a class or resource in a [`Jar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId(pub(super) u32);

pub(super) struct Archive {
    pub zip: Zip,
    /// For a nested jar, its path in the enclosing jar.
    pub path: PathBuf,
    /// The prefix of its entry names: empty, or the path of the nested jar followed by `!/`.
    pub name_prefix: String,
    pub poms: Vec<EntryLocation>,
}

pub(super) struct Entry {
    pub path: Box<str>,
    /// The length of the prefix of `path` that is the class path root.
    pub root_length: u32,
    pub archive_index: u32,
    /// Of a class in a multi-release jar, else 0.
    pub release: u32,
    pub is_library: bool,
    pub location: EntryLocation,
}

impl Jar {
    /// By binary name. Among duplicates the application's class takes precedence, and then that of the earlier jar.
    pub fn classes(&self) -> impl Iterator<Item = (String, EntryId)> {
        self.classes.iter().map(|&id| (self.entry(id).class_name().replace('/', "."), id))
    }

    /// Native Image configuration, service files and Quarkus extension descriptors, by path relative to the class path
    /// root. A path occurs once for each jar that has it.
    pub fn resources(&self) -> impl Iterator<Item = (&str, EntryId)> {
        self.resources.iter().map(|&id| (self.entry(id).relative_path(), id))
    }

    pub fn read_entry(&self, id: EntryId) -> Result<Vec<u8>, String> {
        let bytes = self.archive(id).read_bytes(self.entry(id).location);
        bytes.map_err(|error| format!("cannot read {}: {error}", self.entry_name(id)))
    }

    /// With `!/` between nested jars.
    pub fn entry_name(&self, id: EntryId) -> String {
        format!("{}{}", self.archive(id).name_prefix, self.entry(id).path)
    }

    /// Whether the entry belongs to a dependency or launcher that the application is packaged with.
    pub fn is_library(&self, id: EntryId) -> bool {
        self.entry(id).is_library
    }

    /// Identifies the innermost jar that holds the entry.
    pub fn archive_index(&self, id: EntryId) -> u32 {
        self.entry(id).archive_index
    }

    /// `group:artifact:version` of the innermost jar that holds the entry, or else its file name.
    pub fn find_artifact_name(&self, id: EntryId) -> String {
        let archive = self.archive(id);
        let poms: Vec<String> = archive.poms.iter().flat_map(|&pom| archive.read_text(pom)).collect();
        artifact::find_artifact_name(&archive.path, &poms)
    }

    /// A message for each nested or sibling jar that was skipped.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }

    fn entry(&self, id: EntryId) -> &Entry {
        &self.entries[id.0 as usize]
    }

    fn archive(&self, id: EntryId) -> &Archive {
        &self.archives[self.entry(id).archive_index as usize]
    }
}

impl Archive {
    fn read_bytes(&self, location: EntryLocation) -> Result<Vec<u8>, ReadError> {
        let mut bytes = Vec::new();
        self.zip.read_entry(location, MAX_ENTRY_BYTES, &mut bytes)?;
        Ok(bytes)
    }

    pub fn read_text(&self, location: EntryLocation) -> Result<String, ReadError> {
        Ok(clinit_text::decode_text(&self.read_bytes(location)?, encoding_rs::UTF_8))
    }
}

impl Entry {
    pub fn relative_path(&self) -> &str {
        &self.path[self.root_length as usize..]
    }

    pub fn class_name(&self) -> &str {
        &self.path[self.root_length as usize..self.path.len() - ".class".len()]
    }
}
