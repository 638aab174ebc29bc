//! Finds the code in a package that may refer to one of its classes, without parsing any.

use crate::traversal::Worklist;
use clinit_database::{ClassOrigin, Program, hash_word};
use clinit_ir::{AccessFlags, ClassId, MethodId, Name, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::OnceLock;

pub struct ReferenceIndex<'p> {
    program: &'p Program,
    packages: FxHashMap<&'static str, Package>,
}

#[derive(Default)]
struct Package {
    classes: Vec<ClassId>,
    /// For a simple name the source classes whose file has it, and for a binary name the class files that have it.
    referrers: OnceLock<FxHashMap<&'static str, Vec<ClassId>>>,
}

impl<'p> ReferenceIndex<'p> {
    /// Covers the packages of `classes`, and reads each on its first query.
    pub fn new(program: &'p Program, classes: impl Iterator<Item = ClassId>) -> Self {
        let table = program.classes();
        let mut packages: FxHashMap<_, _> = classes.map(|class| (table.package(class), Package::default())).collect();
        if !packages.is_empty() {
            for class in table.iter().filter(|&class| table.origin(class) != ClassOrigin::Platform) {
                packages.entry(table.package(class)).and_modify(|package| package.classes.push(class));
            }
        }
        // Class ids depend on the order of edits, which must not change a finding.
        for package in packages.values_mut() {
            package.classes.sort_by_key(|&class| (table.name(class).as_str(), table.path(class)));
        }
        Self { program, packages }
    }

    pub fn covers(&self, class: ClassId) -> bool {
        self.packages.contains_key(self.program.classes().package(class))
    }

    /// The classes of its package that may refer to `class`, directly or through a subclass, subclasses included.
    pub fn list_referrers(&self, class: ClassId) -> Vec<ClassId> {
        let referrers: Worklist<ClassId> = Worklist::traverse([class], |other| {
            let is_subclass = self.program.hierarchy().is_subclass(other, class);
            if is_subclass { self.list_direct_referrers(other) } else { Vec::new() }
        });
        referrers.visited().collect()
    }

    fn list_direct_referrers(&self, class: ClassId) -> Vec<ClassId> {
        let (table, flags) = (self.program.classes(), self.program.declarations().header(class).flags);
        let unit = table.unit(table.unit_id(class));
        if unit.source().is_some() && flags.intersects(AccessFlags::PRIVATE | AccessFlags::LOCAL) {
            return unit.classes.clone();
        }
        let Some(package) = self.packages.get(table.package(class)) else { return Vec::new() };
        let referrers = package.referrers.get_or_init(|| index_package(self.program, &package.classes));
        let name = table.name(class).as_str();
        [get_last_word(name), name].iter().filter_map(|key| referrers.get(key)).flatten().copied().collect()
    }
}

fn index_package(program: &Program, classes: &[ClassId]) -> FxHashMap<&'static str, Vec<ClassId>> {
    let (table, loader) = (program.classes(), program.loader());
    let names = classes.iter().map(|&class| table.name(class).as_str());
    let names: FxHashSet<&'static str> = names.flat_map(|name| [get_last_word(name), name]).collect();
    let names_by_hash: FxHashMap<u64, &str> = names.iter().map(|&name| (hash_word(name.as_bytes()), name)).collect();
    let (mut referrers, mut indexed_units) = (FxHashMap::<_, Vec<ClassId>>::default(), FxHashSet::default());
    for &class in classes {
        if let Some(file) = loader.class_file(class) {
            let header = program.declarations().header(class);
            let interfaces = header.interfaces.iter().filter_map(Type::class).map(|it| table.name(it).to_string());
            for name in file.list_referenced_classes().chain(interfaces) {
                names.get(name.as_str()).into_iter().for_each(|name| referrers.entry(*name).or_default().push(class));
            }
        } else if indexed_units.insert(table.unit_id(class))
            && let Some(file) = loader.source_file(table.unit_id(class))
        {
            for word in file.word_hashes().iter().filter_map(|hash| names_by_hash.get(hash)) {
                referrers.entry(*word).or_default().extend(&table.unit(table.unit_id(class)).classes);
            }
        }
    }
    referrers
}

fn is_word_boundary(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}

fn get_last_word(name: &str) -> &str {
    name.rsplit(is_word_boundary).next().unwrap_or(name)
}

/// The text that source code has where it instantiates `class`: for an anonymous class, what follows `new`.
pub fn get_source_identifier(program: &Program, class: ClassId) -> Name {
    match program.loader().source_class(class) {
        Some(source) => source.file.slice(source.extent().name_span).into(),
        None => get_last_word(program.classes().name(class).as_str()).into(),
    }
}

/// The methods of `class` that may contain one of `identifiers`, each once.
pub fn list_methods_mentioning(program: &Program, class: ClassId, identifiers: &[Name]) -> Vec<MethodId> {
    let count = if program.loader().class_file(class).is_some() { 1 } else { identifiers.len() };
    let methods = identifiers.iter().take(count).flat_map(|&it| program.members().find_methods_mentioning(class, it));
    Worklist::<MethodId>::from_iter(methods).visited().collect()
}
