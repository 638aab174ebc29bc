//! The declarations of a source file that are visible to other files, and their difference across an edit.

use crate::unit::Unit;
use clinit_ir::{Name, Span, simple_name};
use clinit_source::{MemberKind, SourceFile, TypeExtent, is_word_byte, scan_words};
use regex::{Regex, RegexBuilder};
use rustc_hash::{FxHashMap, FxHashSet};
use ustr::UstrSet;

/// Excludes local classes. For a file that is not loaded it has only the class names.
pub struct FileInterface<'u> {
    classes: FxHashMap<Name, ClassInterface<'u>>,
    imports: FxHashSet<&'u str>,
}

#[derive(Default)]
struct ClassInterface<'u> {
    header: &'u str,
    /// The text of the declarations, by the name that code looks them up with.
    members: FxHashMap<Name, Vec<&'u str>>,
}

#[derive(Default)]
pub struct InterfaceChanges {
    /// The classes that were added or removed, or whose supertypes or modifiers may have changed.
    pub classes: UstrSet,
    /// The names of the members that were added or removed, or whose type or value may have changed.
    pub members: UstrSet,
}

impl<'u> FileInterface<'u> {
    pub fn new(unit: &'u Unit) -> Self {
        let (names, file) = (unit.source().map_or(&[][..], |source| &source.class_names), unit.loaded_file());
        let read_class = |(index, &name): (usize, &Name)| {
            (name, file.map(|file| ClassInterface::new(file, &file.outline.types[index], name)).unwrap_or_default())
        };
        let imports = file.into_iter().flat_map(|file| file.outline.preamble.iter().map(|&span| file.slice(span)));
        Self {
            classes: names.iter().enumerate().filter(|(_, name)| !is_local_class(name)).map(read_class).collect(),
            imports: imports.collect(),
        }
    }

    /// The classes that only one of `self` and `other` declares.
    pub fn diff_class_names(&self, other: &Self) -> UstrSet {
        let is_in_one = |name: &&Name| self.classes.contains_key(name) != other.classes.contains_key(name);
        self.classes.keys().chain(other.classes.keys()).filter(is_in_one).copied().collect()
    }

    pub fn has_same_imports(&self, other: &Self) -> bool {
        self.imports == other.imports
    }

    pub fn diff(&self, new: &Self) -> InterfaceChanges {
        let mut changes = InterfaceChanges { classes: self.diff_class_names(new), ..InterfaceChanges::default() };
        for (name, before, after) in
            self.classes.iter().filter_map(|(name, old)| Some((name, old, new.classes.get(name)?)))
        {
            changes.classes.extend((before.header != after.header).then_some(*name));
            let differs = |member: &&Name| before.members.get(member) != after.members.get(member);
            changes.members.extend(before.members.keys().chain(after.members.keys()).filter(differs));
        }
        let imports = self.imports.symmetric_difference(&new.imports);
        let imported: Vec<&str> = imports.map(|import| simple_name(import.trim_end_matches(';')).trim()).collect();
        if imported.iter().any(|identifier| !identifier.bytes().all(is_word_byte)) {
            // An import on demand can change the resolution of any name.
            new.add_matching_declarations(|_| true, &mut changes);
        } else if !imported.is_empty() {
            let matcher = IdentifierMatcher::new(imported);
            new.add_matching_declarations(|text| matcher.is_match(text), &mut changes);
        }
        changes
    }

    /// Adds to `changes` the declarations whose text `matches` accepts.
    pub fn add_matching_declarations(&self, matches: impl Fn(&str) -> bool, changes: &mut InterfaceChanges) {
        for (&name, class) in &self.classes {
            changes.classes.extend(matches(class.header).then_some(name));
            let members = class.members.iter().filter(|(_, texts)| texts.iter().any(|text| matches(text)));
            changes.members.extend(members.map(|(name, _)| name));
        }
    }
}

impl<'u> ClassInterface<'u> {
    fn new(file: &'u SourceFile, extent: &TypeExtent, class: Name) -> Self {
        let mut members: FxHashMap<Name, Vec<&str>> = FxHashMap::default();
        for member in extent.members.iter().filter(|member| member.kind != MemberKind::Initializer) {
            let prefix = Span { start: member.span.start, end: (member.code_start + 1).min(member.span.end) };
            let declaration = if member.may_have_multiple_declarators { member.span } else { prefix };
            let names: Vec<Name> = match member.kind {
                MemberKind::Constructor | MemberKind::CompactConstructor => vec![class],
                // It may declare several variables.
                MemberKind::Field if file.slice(declaration).contains(',') => scan_words(file.code(), declaration)
                    .map(|identifier| String::from_utf8_lossy(identifier).as_ref().into())
                    .collect(),
                // Any method of an interface affects which one a lambda implements.
                MemberKind::Method if extent.kind.is_interface() => vec![file.slice(member.name_span).into(), class],
                _ => vec![file.slice(member.name_span).into()],
            };
            // A field's initializer may be a constant, which other files inline.
            let text = file.slice(if member.kind == MemberKind::Field { member.span } else { prefix });
            names.into_iter().for_each(|name| members.entry(name).or_default().push(text));
        }
        Self { header: file.slice(extent.header), members }
    }
}

/// Matches whole identifiers. A `$` is a boundary, since strings name nested classes with it.
pub struct IdentifierMatcher(Option<Regex>);

impl IdentifierMatcher {
    pub fn new<'w>(identifiers: impl IntoIterator<Item = &'w str>) -> Self {
        let identifiers: Vec<String> =
            identifiers.into_iter().filter(|identifier| !identifier.is_empty()).map(regex::escape).collect();
        let pattern = format!(r"(?-u:\b{{start-half}})(?:{})(?-u:\b{{end-half}})", identifiers.join("|"));
        let build = || RegexBuilder::new(&pattern).size_limit(usize::MAX).build().expect("the identifiers are escaped");
        Self((!identifiers.is_empty()).then(build))
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|identifiers| identifiers.is_match(text))
    }
}

pub fn is_local_class(binary_name: &str) -> bool {
    binary_name.split('$').skip(1).any(|part| part.starts_with(|first: char| first.is_ascii_digit()))
}
