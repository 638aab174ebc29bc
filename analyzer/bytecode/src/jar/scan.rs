//! Lists the entries of a jar and of its nested and sibling jars, within resource limits.

use super::contents::{Archive, Entry, EntryId, Jar};
use super::layout::{self, JarEntryKind};
use super::manifest::Manifest;
use super::zip::{EntryLocation, MIB, Zip};
use crate::classpath::list_jars;
use crate::error::ReadError;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

/// Real jars nest two deep: an agent in a library in an application.
const MAX_NESTING_DEPTH: usize = 4;

/// For a jar and all its nested jars. The largest applications have a few hundred thousand.
const MAX_ENTRY_COUNT: usize = 2_000_000;

/// For the entry names and the inflated nested jars.
const MAX_MEMORY_BYTES: u64 = 1024 * MIB;

/// The directories beside `quarkus-run.jar`, and whether each holds libraries.
const QUARKUS_DIRECTORIES: [(&str, bool); 5] =
    [("app", false), ("lib", true), ("lib/boot", true), ("lib/main", true), ("quarkus", true)];

impl Jar {
    /// In a multi-release jar, the classes for releases after `java_version` are ignored.
    pub fn open(path: &Path, java_version: u32) -> Result<Self, String> {
        scan_jar(path, java_version).map_err(|error| format!("cannot read the jar: {error}"))
    }
}

fn scan_jar(path: &Path, java_version: u32) -> Result<Jar, ReadError> {
    let mut scanner = JarScanner { java_version, ..JarScanner::default() };
    scanner.add_archive(Zip::open(path)?, path.into(), String::new(), false, 0)?;
    if path.ends_with("quarkus-run.jar") {
        scanner.jar.class_path.clear();
        scanner.add_quarkus_directories(path.parent().unwrap_or(path));
    }
    let Jar { entries, classes, resources, .. } = &mut scanner.jar;
    let entry = |id: &EntryId| &entries[id.0 as usize];
    classes.sort_by_key(|id| {
        let class = entry(id);
        (class.class_name(), class.is_library, class.archive_index, Reverse(class.release))
    });
    classes.dedup_by_key(|id| entry(id).class_name());
    resources.sort_by_key(|id| (entry(id).archive_index, entry(id).relative_path()));
    entries.shrink_to_fit();
    Ok(scanner.jar)
}

#[derive(Default)]
struct JarScanner {
    jar: Jar,
    java_version: u32,
    entry_count: usize,
    memory_bytes: u64,
}

impl JarScanner {
    fn add_archive(
        &mut self,
        zip: Zip,
        path: PathBuf,
        name_prefix: String,
        is_library: bool,
        depth: usize,
    ) -> Result<(), ReadError> {
        let listing = self.list_entries(&zip)?;
        let mut archive = Archive { zip, path, name_prefix, poms: Vec::new() };
        let has_releases = listing.iter().any(|entry| matches!(entry.1, JarEntryKind::Class { release: 1.., .. }));
        let is_outermost = self.jar.archives.is_empty();
        let manifest = match listing.iter().find(|entry| matches!(entry.1, JarEntryKind::Manifest)) {
            Some(manifest) if has_releases => Manifest::parse(&archive.read_text(manifest.2)?),
            Some(manifest) if is_outermost => Manifest::parse(&archive.read_text(manifest.2).unwrap_or_default()),
            _ => Manifest::default(),
        };
        if is_outermost {
            (self.jar.main_class, self.jar.class_path) = (manifest.main_class, manifest.class_path);
        }
        // If the application has its own root directory, the classes outside it are the launcher.
        let has_launcher = listing.iter().any(|entry| layout::strip_application_root(&entry.0).is_some());
        let (index, mut nested) = (self.jar.archives.len(), Vec::new());
        for (path, kind, location) in listing {
            let (list, root_length, release, is_library) = match kind {
                JarEntryKind::Class { root_length, release }
                    if release == 0 || (manifest.is_multi_release && release <= self.java_version) =>
                {
                    let is_launcher = has_launcher && layout::strip_application_root(&path).is_none();
                    (&mut self.jar.classes, root_length, release, is_library || is_launcher)
                }
                JarEntryKind::Resource { root_length } => (&mut self.jar.resources, root_length, 0, is_library),
                JarEntryKind::Pom => {
                    archive.poms.push(location);
                    continue;
                }
                JarEntryKind::Jar => {
                    nested.push((path, location));
                    continue;
                }
                JarEntryKind::Class { .. } | JarEntryKind::Manifest => continue,
            };
            list.push(EntryId(self.jar.entries.len() as u32));
            let (root_length, archive) = (root_length as u32, index as u32);
            self.jar.entries.push(Entry { path, root_length, archive_index: archive, release, is_library, location });
        }
        self.jar.archives.push(archive);
        for (path, location) in nested {
            let name = format!("{}{path}", self.jar.archives[index].name_prefix);
            let zip = self.open_nested(index, location, depth + 1);
            self.try_add_archive(zip, Path::new(&*path).into(), &name, true, depth + 1);
            // Report an exceeded limit only once.
            if self.check_limits().is_err() {
                break;
            }
        }
        Ok(())
    }

    fn try_add_archive(
        &mut self,
        zip: Result<Zip, ReadError>,
        path: PathBuf,
        name: &str,
        is_library: bool,
        depth: usize,
    ) {
        if let Err(error) = zip.and_then(|zip| self.add_archive(zip, path, format!("{name}!/"), is_library, depth)) {
            self.jar.problems.push(format!("skipped {name}: {error}"));
        }
    }

    fn add_quarkus_directories(&mut self, application_directory: &Path) {
        for (directory, is_library) in
            QUARKUS_DIRECTORIES.into_iter().filter(|directory| application_directory.join(directory.0).is_dir())
        {
            let jars =
                list_jars(&application_directory.join(directory)).map_err(|problem| self.jar.problems.push(problem));
            for path in jars.unwrap_or_default() {
                let name = format!("{directory}/{}", path.file_name().unwrap_or_default().display());
                self.try_add_archive(Zip::open(&path), path, &name, is_library, 0);
            }
        }
    }

    fn list_entries(&mut self, zip: &Zip) -> Result<Vec<(Box<str>, JarEntryKind, EntryLocation)>, ReadError> {
        let mut listing = Vec::new();
        zip.visit_entries(|path, location| {
            self.entry_count += 1;
            self.memory_bytes += path.len() as u64;
            listing.extend(layout::classify_entry(path).map(|kind| (path.into(), kind, location)));
            self.check_limits()
        })?;
        Ok(listing)
    }

    fn open_nested(&mut self, outer: usize, location: EntryLocation, depth: usize) -> Result<Zip, ReadError> {
        if depth > MAX_NESTING_DEPTH {
            return Err(format!("jars are nested deeper than the limit of {MAX_NESTING_DEPTH}").into());
        }
        let outer = &self.jar.archives[outer].zip;
        let nested = outer.open_nested(location, || {
            let mut bytes = Vec::new();
            let result = outer.read_entry(location, MAX_MEMORY_BYTES.saturating_sub(self.memory_bytes), &mut bytes);
            // Failed reads count too, or many corrupt entries could take unbounded time.
            self.memory_bytes += bytes.len() as u64;
            result.map(|()| bytes)
        });
        self.check_limits().and(nested)
    }

    fn check_limits(&self) -> Result<(), ReadError> {
        if self.entry_count > MAX_ENTRY_COUNT {
            Err(format!("the jar has more than the limit of {MAX_ENTRY_COUNT} entries, and the rest is not read")
                .into())
        } else if self.memory_bytes > MAX_MEMORY_BYTES {
            let limit = MAX_MEMORY_BYTES / MIB;
            Err(format!("the jar inflates to more than the limit of {limit} MiB, and the rest is not read").into())
        } else {
            Ok(())
        }
    }
}
