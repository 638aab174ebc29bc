//! The index of all classes by id, name, package and unit. It reads no declarations.

use crate::unit::{ClassOrigin, Unit, UnitContent, UnitId};
use clinit_bytecode::jdk::{self, JdkClass};
use clinit_bytecode::{EntryId, Jar};
use clinit_ir::{ClassId, Name, name, package_of};
use clinit_project::ClassPathIndex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;
use std::sync::OnceLock;

#[derive(Default)]
pub struct ClassTable {
    entries: Vec<ClassEntry>,
    units: Vec<Unit>,
    by_name: FxHashMap<&'static str, SmallVec<ClassId, 1>>,
    class_count_by_package: FxHashMap<&'static str, u32>,
    /// The compiled classes with a `$` in their name, by the part before the first one.
    compiled_nested_classes: OnceLock<FxHashMap<&'static str, Vec<ClassId>>>,
    /// The classes of the JDK index have the ids below this.
    platform_class_count: u32,
    /// The analyzed code is a JDK, and so takes precedence over the index.
    defines_platform: bool,
    pub class_paths: Arc<ClassPathIndex>,
}

struct ClassEntry {
    name: Name,
    unit: UnitId,
    origin: ClassOrigin,
    definition: Definition,
    /// The JDK index has a class of this name.
    has_platform_name: bool,
}

/// Where in its unit a class is defined.
#[derive(Clone, Copy)]
pub(crate) enum Definition {
    Jdk(JdkClass),
    /// By its index in the file's outline.
    Source(u32),
    ClassFile,
    JarEntry(EntryId),
    /// An edit deleted the class.
    Removed,
}

impl ClassTable {
    pub(crate) fn with_jdk_index() -> Self {
        let mut table = Self::default();
        let unit = table.add_unit(Unit::new(Default::default(), ClassOrigin::Platform, UnitContent::Jdk));
        for class in jdk::list_classes() {
            table.add_class(class.name().into(), unit, ClassOrigin::Platform, Definition::Jdk(class));
        }
        table.platform_class_count = table.entries.len() as u32;
        table
    }

    /// One more than the largest id. Removed classes keep their ids.
    pub(crate) fn id_count(&self) -> usize {
        self.entries.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = ClassId> {
        self.units.iter().flat_map(|unit| unit.classes.iter().copied()).filter(|&class| !self.is_superseded(class))
    }

    pub fn application_classes(&self) -> impl Iterator<Item = ClassId> {
        self.iter().filter(|&class| self.origin(class).is_application())
    }

    /// The binary name.
    #[inline]
    pub fn name(&self, class: ClassId) -> Name {
        self.entry(class).name
    }

    /// The name without its package, with dots for nesting: `Tariff.Flat`.
    pub fn format_short_name(&self, class: ClassId) -> String {
        let name = self.name(class).as_str();
        let simple = name.rsplit('.').next().unwrap_or(name);
        let is_source_name = simple.split('$').all(|part| part.starts_with(|first: char| !first.is_ascii_digit()));
        if is_source_name { simple.replace('$', ".") } else { simple.to_owned() }
    }

    pub fn package(&self, class: ClassId) -> &'static str {
        package_of(self.name(class).as_str())
    }

    #[inline]
    pub fn origin(&self, class: ClassId) -> ClassOrigin {
        self.entry(class).origin
    }

    #[inline]
    pub fn unit_id(&self, class: ClassId) -> UnitId {
        self.entry(class).unit
    }

    pub fn path(&self, class: ClassId) -> &Path {
        &self.unit(self.unit_id(class)).path
    }

    pub(crate) fn definition(&self, class: ClassId) -> Definition {
        self.entry(class).definition
    }

    #[inline]
    pub fn unit(&self, id: UnitId) -> &Unit {
        &self.units[id.0 as usize]
    }

    pub fn units(&self) -> impl Iterator<Item = (UnitId, &Unit)> {
        (0..).map(UnitId).zip(&self.units)
    }

    /// Whether `class` is part of the JDK's API, from the index or from the JDK's sources.
    #[inline]
    pub fn is_platform(&self, class: ClassId) -> bool {
        class.0 < self.platform_class_count || (self.defines_platform && self.entry(class).has_platform_name)
    }

    /// Whether `class` is from the JDK index, and takes precedence over other classes of its name, as on a JVM.
    pub(crate) fn is_bootstrap_class(&self, class: ClassId) -> bool {
        self.origin(class) == ClassOrigin::Platform && !self.defines_platform
    }

    /// Whether `class` is the model of a class that Lombok, Immutables or AutoValue generates.
    pub fn is_modelled(&self, class: ClassId) -> bool {
        let Definition::Source(index) = self.definition(class) else { return false };
        self.unit(self.unit_id(class)).source().is_some_and(|source| index as usize >= source.written_class_count)
    }

    /// Whether `class` models a generated top-level class, or a member of one, and the project has the real class.
    pub fn is_superseded(&self, class: ClassId) -> bool {
        if !self.is_modelled(class) {
            return false;
        }
        let top_level_classes = self.find_all(self.name(class).as_str().split('$').next().unwrap_or_default());
        let is_real = |&other: &ClassId| !self.is_modelled(other) && self.origin(other) == self.origin(class);
        top_level_classes.iter().any(|&other| self.is_modelled(other)) && top_level_classes.iter().any(is_real)
    }

    pub fn is_object(&self, class: ClassId) -> bool {
        self.name(class) == name!("java.lang.Object")
    }

    pub fn has_package(&self, package: &str) -> bool {
        self.class_count_by_package.contains_key(package)
    }

    pub fn packages(&self) -> impl Iterator<Item = &'static str> {
        self.class_count_by_package.keys().copied()
    }

    /// Every class with this binary `name`. Each module and build variant may define one.
    pub fn find_all(&self, name: &str) -> &[ClassId] {
        self.by_name.get(name).map_or(&[], |classes| classes)
    }

    /// The class that a binary `name` denotes in the code of `from`: the one in the nearest source root.
    pub fn find(&self, name: &str, from: ClassId) -> Option<ClassId> {
        let from = self.entry(from);
        let is_visible = |&class: &ClassId| self.origin(class) != ClassOrigin::Test || from.origin == ClassOrigin::Test;
        let candidates = self.find_all(name);
        if let [only] = candidates {
            return Some(*only).filter(is_visible);
        }
        let from_path = &self.unit(from.unit).path;
        let rank = |&class: &ClassId| {
            let (origin, unit) = (self.origin(class), self.unit(self.unit_id(class)));
            let common_depth = unit.path.components().zip(from_path.components()).take_while(|(a, b)| a == b).count();
            let is_outside_jar = !matches!(unit.content, UnitContent::Jar(_));
            let is_same_file = self.unit_id(class) == from.unit && is_outside_jar && origin != ClassOrigin::Platform;
            let proximity =
                origin.is_application().then(|| (common_depth, Reverse(is_outside_jar.then_some(&unit.path))));
            let shared_count = self.class_paths.count_shared(from_path, &unit.path);
            let precedence = (!self.is_superseded(class), is_same_file, self.is_bootstrap_class(class));
            (precedence, proximity, shared_count, origin != ClassOrigin::Platform)
        };
        // A tie goes to the first on the class path, and `max_by_key` returns the last maximum.
        candidates.iter().copied().filter(is_visible).rev().max_by_key(rank)
    }

    /// A superset of the classes in class files and jars whose names start with `outer_name` and a `$`.
    pub(crate) fn find_compiled_nested_classes(&self, outer_name: &str) -> &[ClassId] {
        let by_prefix = self.compiled_nested_classes.get_or_init(|| {
            let mut by_prefix: FxHashMap<&str, Vec<ClassId>> = FxHashMap::default();
            for &class in self.units.iter().filter(|unit| unit.is_compiled()).flat_map(|unit| &unit.classes) {
                if let Some((prefix, _)) = self.name(class).as_str().split_once('$') {
                    by_prefix.entry(prefix).or_default().push(class);
                }
            }
            by_prefix
        });
        outer_name.split('$').next().and_then(|prefix| by_prefix.get(prefix)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn jar_entry(&self, class: ClassId) -> Option<(&Jar, EntryId)> {
        match (&self.unit(self.unit_id(class)).content, self.definition(class)) {
            (UnitContent::Jar(jar), Definition::JarEntry(entry)) => Some((jar, entry)),
            _ => None,
        }
    }

    /// Identifies the innermost jar that holds `class`.
    pub fn library_id(&self, class: ClassId) -> (UnitId, u32) {
        (self.unit_id(class), self.jar_entry(class).map_or(0, |(jar, entry)| jar.archive_index(entry)))
    }

    /// The Maven coordinates or the file name of the jar that holds `class`.
    pub fn find_artifact_name(&self, class: ClassId) -> Option<String> {
        self.jar_entry(class).map(|(jar, entry)| jar.find_artifact_name(entry))
    }

    pub(crate) fn add_unit(&mut self, unit: Unit) -> UnitId {
        let (id, origin) = (UnitId(self.units.len() as u32), unit.origin);
        let classes: Vec<(Name, ClassOrigin, Definition)> = match &unit.content {
            UnitContent::Jdk | UnitContent::Removed => Vec::new(),
            UnitContent::Source(source) => {
                let names = source.class_names.iter().zip(0..);
                names.map(|(&name, index)| (name, origin, Definition::Source(index))).collect()
            }
            UnitContent::Class(file) => vec![(file.name().into(), origin, Definition::ClassFile)],
            UnitContent::Jar(jar) => {
                let get_origin = |entry| if jar.is_library(entry) { ClassOrigin::Dependency } else { origin };
                jar.classes()
                    .map(|(name, entry)| (name.into(), get_origin(entry), Definition::JarEntry(entry)))
                    .collect()
            }
        };
        if unit.is_compiled() {
            self.compiled_nested_classes.take();
        }
        self.units.push(unit);
        classes.into_iter().for_each(|(name, origin, definition)| self.add_class(name, id, origin, definition));
        id
    }

    /// Returns the old unit. A class that keeps its name keeps its id, so that the code of other files stays valid.
    pub(crate) fn replace_source_unit(&mut self, id: UnitId, new: Unit) -> Unit {
        let (names, origin) = (new.source().map(|source| source.class_names.clone()), new.origin);
        let old = std::mem::replace(&mut self.units[id.0 as usize], new);
        let mut old_ids: FxHashMap<Name, ClassId> =
            old.classes.iter().map(|&class| (self.name(class), class)).collect();
        old.classes.iter().for_each(|&class| self.unregister_class(class));
        for (name, definition) in names.into_iter().flatten().zip((0..).map(Definition::Source)) {
            match old_ids.remove(&name) {
                Some(class) => {
                    let entry = &mut self.entries[class.0 as usize];
                    (entry.origin, entry.definition) = (origin, definition);
                    self.register_class(class);
                }
                None => self.add_class(name, id, origin, definition),
            }
        }
        old
    }

    fn add_class(&mut self, name: Name, unit: UnitId, origin: ClassOrigin, definition: Definition) {
        self.entries.push(ClassEntry { name, unit, origin, definition, has_platform_name: false });
        self.register_class(ClassId(self.entries.len() as u32 - 1));
    }

    fn register_class(&mut self, class: ClassId) {
        let ClassEntry { name, unit, origin, .. } = *self.entry(class);
        self.units[unit.0 as usize].classes.push(class);
        let same_name = self.by_name.entry(name.as_str()).or_default();
        same_name.push(class);
        self.entries[class.0 as usize].has_platform_name = same_name[0].0 < self.platform_class_count;
        *self.class_count_by_package.entry(package_of(name.as_str())).or_default() += 1;
        self.defines_platform |= origin != ClassOrigin::Platform && name == "java.lang.Object";
    }

    fn unregister_class(&mut self, class: ClassId) {
        self.entries[class.0 as usize].definition = Definition::Removed;
        let (name, package) = (self.name(class).as_str(), self.package(class));
        self.by_name.entry(name).or_default().retain(|other| *other != class);
        if self.find_all(name).is_empty() {
            self.by_name.remove(name);
        }
        match self.class_count_by_package.get_mut(package) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = self.class_count_by_package.remove(package),
        }
    }

    #[inline]
    fn entry(&self, class: ClassId) -> &ClassEntry {
        &self.entries[class.0 as usize]
    }
}
