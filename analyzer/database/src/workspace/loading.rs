//! Loads the discovered files into a workspace.

use super::discovery::Discovery;
use super::inputs::Inputs;
use super::multi_release::find_shadowed_sources;
use super::scanning::{KeywordMatcher, TrackedKeywords};
use super::{Workspace, read_bytes};
use crate::files::{self, FileKind};
use crate::program::Program;
use crate::reading::{read_file, read_source};
use crate::unit::{ClassOrigin, Unit, UnitContent};
use clinit_bytecode::{ClassFile, Jar};
use clinit_project::{ClasspathResource, Project};
use clinit_text::{decode_text, normalize_line_endings};
use ignore::gitignore::Gitignore;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

pub fn load_workspace(
    inputs: Inputs,
    keywords: TrackedKeywords,
    unsaved_files: FxHashMap<PathBuf, String>,
) -> Result<Workspace, String> {
    let last_scan_time = SystemTime::now();
    let (discovery, mut program) = rayon::join(|| Discovery::new(&inputs), Program::default);
    let mut discovery = discovery?;
    let mut resources: [Vec<ClasspathResource>; 2] = Default::default();
    let build_model = inputs.overrides.build_model.clone().unwrap_or_default();
    program.classes.class_paths = build_model.class_paths.clone();
    let own_jars = discovery.list_files(FileKind::Jar).map(|jar| (jar.clone(), ClassOrigin::Main));
    let dependencies = inputs.classpath.iter().chain(build_model.list_class_path_entries());
    let mut entries: Vec<_> =
        own_jars.chain(dependencies.map(|entry| (entry.clone(), ClassOrigin::Dependency))).collect();
    let mut listed_entries = FxHashSet::default();
    entries.retain(|(entry, _)| listed_entries.insert(entry.clone()));
    let java_version = inputs.overrides.graalvm.get_java_version();
    let libraries = open_class_path(entries, java_version, &mut program, &mut resources[0]);
    libraries.iter().for_each(|unit| collect_resources(unit, &mut program, &mut resources));
    let (project, project_dependencies) = read_project(&inputs, &mut discovery, &unsaved_files, &resources);
    for path in discovery.list_files(FileKind::Services) {
        add_services(&mut program, path, &read_file(path).unwrap_or_default());
    }
    let shadowed_sources = find_shadowed_sources(&discovery, inputs.overrides.graalvm);
    let keyword_matcher = KeywordMatcher::new(&keywords, project.uses_native_image);
    let (sources, pending_invalidation, is_interrupted) = Default::default();
    let mut workspace = Workspace {
        inputs,
        discovery,
        unsaved_files,
        project,
        project_dependencies,
        resources,
        keywords,
        keyword_matcher,
        program,
        sources,
        shadowed_sources,
        pending_invalidation,
        last_scan_time,
        is_interrupted,
    };
    workspace.add_sources();
    workspace.add_class_files();
    libraries.into_iter().for_each(|unit| _ = workspace.program.add_unit(unit));
    Ok(workspace)
}

/// Extends `discovery` with the directories that the build declares. Also returns every path that it tried to read.
#[tracing::instrument(skip_all)]
pub fn read_project(
    inputs: &Inputs,
    discovery: &mut Discovery,
    unsaved_files: &FxHashMap<PathBuf, String>,
    resources: &[Vec<ClasspathResource>; 2],
) -> (Project, FxHashSet<PathBuf>) {
    let project_dependencies = Mutex::new(FxHashSet::default());
    let read = |path: &Path| {
        project_dependencies.lock().expect("no thread panics").insert(path.to_owned());
        read_bytes(unsaved_files, path)
    };
    let mut project = loop {
        let build_files =
            discovery.list_files_with_unsaved(FileKind::Build, unsaved_files).cloned().collect::<Vec<_>>();
        let project =
            Project::read(&discovery.roots, &build_files, &read, &resources[0], &resources[1], &inputs.overrides);
        if !discovery.add_declared_directories(&project) {
            break project;
        }
    };
    project.aliases.clone_from(&discovery.aliases);
    (project, project_dependencies.into_inner().expect("no thread panics"))
}

impl Workspace {
    /// Fails if a path cannot be read or holds no Java, or if a class path entry does not exist.
    pub fn open(inputs: Inputs, keywords: TrackedKeywords) -> Result<Self, String> {
        for entry in &inputs.classpath {
            entry.metadata().map_err(|error| format!("cannot read class path entry {}: {error}", entry.display()))?;
        }
        let workspace = Self::open_for_editing(inputs, keywords, FxHashMap::default())?;
        let has_java = workspace.count_sources() > 0
            || workspace.program.classes().application_classes().any(|class| workspace.is_reported_class(class));
        if has_java {
            return Ok(workspace);
        }
        let paths: Vec<String> = workspace.inputs.paths.iter().map(|path| path.display().to_string()).collect();
        let cause = workspace
            .collect_problems()
            .first()
            .map(|problem| format!(" ({} {})", problem.path.display(), problem.message));
        let cause = cause.or_else(|| {
            let (_, language) = workspace.discovery.unsupported_sources.first()?;
            Some(format!(" ({language:?} source is not analyzed; pass the jar or the class directory)"))
        });
        Err(format!("no Java source or class files in {}{}", paths.join(", "), cause.unwrap_or_default()))
    }

    /// As [`open`](Self::open), but accepts a project with no Java, and `unsaved_files` override the disk.
    pub fn open_for_editing(
        inputs: Inputs,
        keywords: TrackedKeywords,
        unsaved_files: FxHashMap<PathBuf, String>,
    ) -> Result<Self, String> {
        load_workspace(
            inputs,
            keywords,
            unsaved_files.into_iter().map(|(path, text)| (path, normalize_line_endings(text))).collect(),
        )
    }

    #[tracing::instrument(name = "scan_sources", skip_all)]
    fn add_sources(&mut self) {
        let paths: Vec<&PathBuf> =
            self.discovery.list_files_with_unsaved(FileKind::Source, &self.unsaved_files).collect();
        let units: Vec<Unit> = paths.into_par_iter().filter_map(|path| self.scan_source(path, false)).collect();
        self.sources.reserve(units.len());
        for unit in units {
            self.sources.insert(unit.path.clone(), self.program.add_unit(unit));
        }
    }

    pub(super) fn scan_source(&self, path: &Path, retains_text: bool) -> Option<Unit> {
        let encoding = self.get_encoding(path);
        let unsaved_files = self.unsaved_files.get(path).cloned();
        let retains_text = retains_text || unsaved_files.is_some();
        let text = unsaved_files
            .map_or_else(|| read_source(path, encoding), Ok)
            .map_err(|cause| self.program.problems().report(path, cause))
            .ok()?;
        Some(Unit::new(
            path.to_owned(),
            self.classify_origin(path),
            UnitContent::Source(self.keyword_matcher.scan_source(path, text, encoding, retains_text)),
        ))
    }

    pub(super) fn classify_origin(&self, path: &Path) -> ClassOrigin {
        // Like a test, a shadowed variant is linted, but it is in no image and main code does not resolve to it.
        if self.project.is_test(path) || self.shadowed_sources.contains_key(path) {
            ClassOrigin::Test
        } else {
            ClassOrigin::Main
        }
    }

    /// Loads each class file whose top-level class no source file defines.
    fn add_class_files(&mut self) {
        let paths =
            self.discovery.list_files(FileKind::Class).map(|path| (path.clone(), self.classify_origin(path))).collect();
        let mut units = open_compiled_files(paths, self.inputs.overrides.graalvm.get_java_version(), &self.program);
        let has_source = |name: &str| {
            self.program.classes().find_all(name).iter().any(|&class| {
                self.program.classes().origin(class).is_application() && !self.program.classes().is_modelled(class)
            })
        };
        units.retain(|unit| match &unit.content {
            UnitContent::Class(file) => {
                let name = file.name();
                !name.match_indices('$').map(|(end, _)| &name[..end]).chain([&*name]).any(has_source)
            }
            _ => true,
        });
        units.into_iter().for_each(|unit| _ = self.program.add_unit(unit));
    }
}

/// Opens `entries`, and then the entries that their manifests add. Each path is opened once.
fn open_class_path(
    mut entries: Vec<(PathBuf, ClassOrigin)>,
    java_version: u32,
    program: &mut Program,
    resources: &mut Vec<ClasspathResource>,
) -> Vec<Unit> {
    let (mut units, mut visited) = (Vec::new(), FxHashSet::default());
    while !entries.is_empty() {
        let mut compiled_files = Vec::new();
        for (entry, origin) in entries {
            match if origin == ClassOrigin::Main { Ok(entry.clone()) } else { dunce::canonicalize(&entry) } {
                Ok(path) if !visited.insert(path.clone()) => {}
                Ok(path) if path.is_dir() => {
                    compiled_files.extend(load_class_directory(&path, program, resources).map(|file| (file, origin)))
                }
                Ok(path) => compiled_files.push((path, origin)),
                Err(error) => {
                    program.problems().report(&entry, format!("is on the class path but cannot be read: {error}"))
                }
            }
        }
        let opened = open_compiled_files(compiled_files, java_version, program);
        // As in `java`, a missing entry of a manifest is ignored.
        let added = opened.iter().flat_map(list_manifest_entries).filter(|path| path.is_file());
        entries = added.map(|path| (path, ClassOrigin::Dependency)).collect();
        units.extend(opened);
    }
    units
}

fn list_manifest_entries(unit: &Unit) -> impl Iterator<Item = PathBuf> {
    let entries = if let UnitContent::Jar(jar) = &unit.content { &jar.class_path[..] } else { &[] };
    entries.iter().map(|entry| unit.path.with_file_name("").join(entry))
}

#[tracing::instrument(skip_all)]
fn open_compiled_files(paths: Vec<(PathBuf, ClassOrigin)>, java_version: u32, program: &Program) -> Vec<Unit> {
    let open = |(path, origin): (PathBuf, ClassOrigin)| {
        let content = match files::classify_file(&path) {
            Some(FileKind::Class) => {
                read_file(&path).map_err(|error| error.to_string()).and_then(ClassFile::parse).map(UnitContent::Class)
            }
            _ => Jar::open(&path, java_version).map(UnitContent::Jar),
        };
        let content = content.map_err(|cause| program.problems().report(&path, format!("is skipped: {cause}"))).ok()?;
        Some(Unit::new(path, origin, content))
    };
    paths.into_par_iter().filter_map(open).collect()
}

/// Adds the resources of the class path entry `directory`, and returns its class files.
fn load_class_directory(
    directory: &Path,
    program: &mut Program,
    resources: &mut Vec<ClasspathResource>,
) -> impl Iterator<Item = PathBuf> + use<> {
    let listing = files::walk_directory(directory, &Gitignore::empty(), false, None);
    for (path, kind) in &listing.files {
        let name = path.strip_prefix(directory).unwrap_or(path).to_string_lossy().replace('\\', "/");
        if *kind == FileKind::Services {
            add_services(program, path, &read_file(path).unwrap_or_default());
        } else if name.starts_with("META-INF/native-image/") {
            resources.extend(read_file(path).map(|bytes| ClasspathResource {
                path: directory.to_owned(),
                name,
                bytes,
            }));
        }
    }
    listing.files.into_iter().filter(|(_, kind)| *kind == FileKind::Class).map(|(path, _)| path)
}

fn collect_resources(unit: &Unit, program: &mut Program, resources: &mut [Vec<ClasspathResource>; 2]) {
    let UnitContent::Jar(jar) = &unit.content else { return };
    jar.problems().iter().for_each(|problem| program.problems().report(&unit.path, problem.clone()));
    for (name, entry) in jar.resources() {
        match jar.read_entry(entry) {
            Ok(bytes) if name.starts_with("META-INF/services/") => add_services(program, Path::new(name), &bytes),
            Ok(bytes) => {
                let is_application = unit.origin.is_application() && !jar.is_library(entry);
                resources[usize::from(is_application)].push(ClasspathResource {
                    path: unit.path.clone(),
                    name: name.to_owned(),
                    bytes,
                });
            }
            Err(cause) => {
                program.problems().report(&unit.path, format!("{} is skipped: {cause}", jar.entry_name(entry)))
            }
        }
    }
}

fn add_services(program: &mut Program, service_file: &Path, bytes: &[u8]) {
    let text = decode_text(bytes, encoding_rs::UTF_8);
    let names =
        text.lines().map(|line| line.split('#').next().unwrap_or_default().trim()).filter(|name| !name.is_empty());
    program.add_service_providers(&service_file.file_name().unwrap_or_default().to_string_lossy(), names);
}
