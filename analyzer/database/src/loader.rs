//! Loads source files and class files on demand, and selects the front end of a class.

use crate::class_cache::ClassCache;
use crate::class_table::{ClassTable, Definition};
use crate::linker::ClassLinker;
use crate::problems::ProblemLog;
use crate::reading::read_source;
use crate::unit::{UnitContent, UnitId};
use clinit_bytecode::ClassFile;
use clinit_bytecode::jdk::JdkClass;
use clinit_ir::{ClassId, CodeLocation, Resolver};
use clinit_source::{SourceClass, SourceFile};
use clinit_text::{ClassFileOrigin, Location, Position};
use std::sync::OnceLock;

/// The parsed jar entries. `None` for one that is unreadable.
pub(crate) type ClassFileCache = ClassCache<OnceLock<Option<ClassFile>>>;

#[derive(Clone, Copy)]
pub struct Loader<'p> {
    pub(crate) classes: &'p ClassTable,
    pub(crate) problems: &'p ProblemLog,
    /// What the front ends query about other classes.
    pub(crate) resolver: &'p dyn Resolver,
    pub(crate) cache: &'p ClassFileCache,
}

pub(crate) enum FrontEnd<'p> {
    Jdk(JdkClass),
    Source(SourceClass<'p>),
    Bytecode(&'p ClassFile),
    /// The file could not be read, which has been reported.
    Unreadable,
}

impl<'p> Loader<'p> {
    pub fn source_file(&self, id: UnitId) -> Option<&'p SourceFile> {
        let unit = self.classes.unit(id);
        let source = unit.source()?;
        let load = || {
            let file = SourceFile::new(read_source(&unit.path, source.encoding)?);
            let matches_scan = file.outline.types.len() == source.class_names.len();
            matches_scan.then(|| Box::new(file)).ok_or_else(|| "changed while it was being analyzed".to_owned())
        };
        source.file.get_or_init(|| load().map_err(|message| self.problems.report(&unit.path, message)).ok()).as_deref()
    }

    pub fn source_class(&self, class: ClassId) -> Option<SourceClass<'p>> {
        let Definition::Source(index) = self.classes.definition(class) else { return None };
        let unit = self.classes.unit_id(class);
        Some(SourceClass {
            resolver: self.resolver,
            file: self.source_file(unit)?,
            class_ids: &self.classes.unit(unit).classes,
            index: index as usize,
            id: class,
        })
    }

    pub fn class_file(&self, class: ClassId) -> Option<&'p ClassFile> {
        let unit = self.classes.unit(self.classes.unit_id(class));
        if let UnitContent::Class(file) = &unit.content {
            return Some(file);
        }
        let (jar, entry) = self.classes.jar_entry(class)?;
        let report = |cause| self.problems.report(&unit.path, format!("{} is skipped: {cause}", jar.entry_name(entry)));
        self.cache
            .get(class)
            .get_or_init(|| jar.read_entry(entry).and_then(ClassFile::parse).map_err(report).ok())
            .as_ref()
    }

    /// Converts `location` to a path, line and column.
    pub fn locate(&self, location: CodeLocation) -> Location {
        let CodeLocation { class, span } = location;
        let path = self.classes.path(class).to_owned();
        if let Some(file) = self.source_file(self.classes.unit_id(class)) {
            return file.locate(path, span);
        }
        let origin = ClassFileOrigin {
            jar_entry: self.classes.jar_entry(class).map(|(jar, entry)| jar.entry_name(entry)),
            source_file: self.class_file(class).and_then(ClassFile::read_source_file_name),
        };
        let position = Position { line: span.start.max(1), column: 1 };
        Location { path, start: position, end: position, byte_range: None, class_file: Some(origin) }
    }

    pub(crate) fn select_front_end(&self, class: ClassId) -> FrontEnd<'p> {
        match self.classes.definition(class) {
            Definition::Jdk(indexed) => FrontEnd::Jdk(indexed),
            Definition::Source(_) => self.source_class(class).map_or(FrontEnd::Unreadable, FrontEnd::Source),
            Definition::ClassFile | Definition::JarEntry(_) => {
                self.class_file(class).map_or(FrontEnd::Unreadable, FrontEnd::Bytecode)
            }
            Definition::Removed => FrontEnd::Unreadable,
        }
    }

    pub(crate) fn create_linker(&self, from: ClassId) -> ClassLinker<'p> {
        ClassLinker { resolver: self.resolver, from }
    }
}
