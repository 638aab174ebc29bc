use crate::name_index::NameIndex;
use crate::{Consequence, Finding, Group, Rule, Severity};
use clinit_database::{ClassOrigin, Program};
use clinit_ir::{ClassId, simple_name};
use clinit_native_image::Analysis;
use clinit_project::{EntryOrigin, InitEntry};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::LazyCell;

pub static RULE: Rule = Rule {
    name: "unmatched-option",
    group: Group::Image,
    severity: Severity::Warning,
    consequence: Consequence::IneffectiveConfiguration,
    page: include_str!("unmatched_option.md"),
};

/// No generated source file has a longer name.
const MAX_FILE_NAME_LENGTH: usize = 255;

/// Why a name matches nothing, and the suggested name.
type Mismatch = (&'static str, Option<String>);

pub fn check(analysis: &Analysis) -> Vec<Finding> {
    let is_reported = |entry: &InitEntry| {
        entry.origin == EntryOrigin::ProjectFile
            && entry.location.as_ref().is_some_and(|location| analysis.workspace.is_reported(&location.path))
    };
    find_mismatches(analysis, is_reported).filter_map(|(entry, mismatch)| build_finding(entry, mismatch)).collect()
}

pub fn check_command_line(analysis: &Analysis) -> Vec<String> {
    let format_warning = |(entry, (cause, suggestion)): (&InitEntry, Mismatch)| {
        let hint = suggestion.map(|suggestion| format!("; did you mean `{suggestion}`?")).unwrap_or_default();
        format!("unmatched initialization option `{}`: {cause}{hint}", entry.name)
    };
    find_mismatches(analysis, |entry| entry.origin == EntryOrigin::CommandLine).map(format_warning).collect()
}

fn find_mismatches<'a>(
    analysis: &'a Analysis,
    is_selected: impl Fn(&InitEntry) -> bool,
) -> impl Iterator<Item = (&'a InitEntry, Mismatch)> {
    let (program, mut seen) = (analysis.program, FxHashSet::default());
    let packages = LazyCell::new(|| program.classes().packages().flat_map(list_enclosing_packages).collect());
    let entries = analysis.policies.iter().flat_map(|policy| &policy.entries).filter(move |entry| {
        is_selected(entry)
            && seen.insert((&entry.name, &entry.location))
            && !matches_class_or_package(program, &packages, &entry.name)
    });
    let mut known_names = None;
    entries.filter_map(move |entry| {
        let find_missing_name =
            || known_names.get_or_insert_with(|| KnownNames::new(analysis)).find_missing_name(&entry.name);
        Some((entry, find_syntax_error(program, entry).or_else(find_missing_name)?))
    })
}

/// The builder ignores a trailing dot, and generates the names of lambda and proxy classes during the build.
fn matches_class_or_package(program: &Program, packages: &FxHashSet<&str>, name: &str) -> bool {
    let name = name.trim_end_matches('.');
    name.is_empty() || name.contains("$$") || !program.classes().find_all(name).is_empty() || packages.contains(name)
}

/// `package`, and each prefix of it that ends before a dot.
fn list_enclosing_packages(package: &str) -> impl Iterator<Item = &str> {
    package.match_indices('.').map(|(end, _)| &package[..end]).chain([package])
}

fn is_class_like(segment: &str) -> bool {
    segment.starts_with(char::is_uppercase)
}

/// Detects the errors that do not depend on the class path.
fn find_syntax_error(program: &Program, entry: &InitEntry) -> Option<Mismatch> {
    let name = entry.name.as_str();
    if let Some((before, _)) = name.split_once('*') {
        return Some((
            "options do not support wildcards",
            before.rsplit_once('.').map(|(package, _)| package.to_owned()),
        ));
    }
    if name.contains('/') {
        return Some(("package names are separated by dots", Some(name.replace('/', "."))));
    }
    let segments: Vec<&str> = name.split('.').collect();
    let outer =
        segments.iter().position(|segment| is_class_like(segment)).filter(|outer| outer + 1 < segments.len())?;
    let (outer, inner) = (segments[..=outer].join("."), &segments[outer + 1..]);
    // In Java source, the analysis may have derived the name from a class literal.
    let is_in_option_file = entry.location.as_ref().is_some_and(|it| it.path.extension().is_none_or(|it| it != "java"));
    match inner {
        ["class" | "java"] => Some(("a class name has no file suffix", Some(outer))),
        _ if inner.iter().all(|it| is_class_like(it))
            && (is_in_option_file || !program.classes().find_all(&outer).is_empty()) =>
        {
            Some(("a nested class is written with `$`", Some(format!("{outer}${}", inner.join("$")))))
        }
        _ => None,
    }
}

/// The classes and packages outside the JDK.
struct KnownNames<'a> {
    analysis: &'a Analysis<'a>,
    /// The names of the classes and of their packages.
    index: NameIndex<'static>,
    classes_by_package: FxHashMap<&'static str, Vec<ClassId>>,
    /// The least binary name with each simple name.
    names_by_simple_name: FxHashMap<&'static str, &'static str>,
    is_all_java_by_package: FxHashMap<&'a str, bool>,
}

impl<'a> KnownNames<'a> {
    fn new(analysis: &'a Analysis) -> Self {
        let classes = analysis.program.classes();
        let mut classes_by_package: FxHashMap<&str, Vec<ClassId>> = FxHashMap::default();
        let (mut names, mut names_by_simple_name) = (FxHashSet::default(), FxHashMap::default());
        for class in classes.iter().filter(|&class| classes.origin(class) != ClassOrigin::Platform) {
            let name = classes.name(class).as_str();
            names.insert(name);
            classes_by_package.entry(classes.package(class)).or_default().push(class);
            let least_name = names_by_simple_name.entry(simple_name(name)).or_insert(name);
            *least_name = name.min(least_name);
        }
        names.extend(classes_by_package.keys().flat_map(|package| list_enclosing_packages(package)));
        let (index, is_all_java_by_package) = (NameIndex::new(names.into_iter()), FxHashMap::default());
        Self { analysis, index, classes_by_package, names_by_simple_name, is_all_java_by_package }
    }

    /// A well-formed name may belong to a dependency, unless it is in a known package or close to a known name.
    fn find_missing_name(&mut self, name: &'a str) -> Option<Mismatch> {
        let (program, project) = (self.analysis.program, self.analysis.project);
        let (package, simple) = name.rsplit_once('.').unwrap_or(("", name));
        if !is_class_like(simple) {
            return Some(("no package has that name", Some(self.find_closest_name(name, |_| true)?)));
        }
        let package_classes = self.classes_by_package.get(package).map_or(&[][..], Vec::as_slice);
        let closest = self.find_closest_name(name, |other| !program.classes().find_all(other).is_empty());
        if closest.is_none() && (package_classes.is_empty() || may_be_generated(program, name, simple)) {
            return None;
        }
        let is_all_java = self.is_all_java_by_package.entry(package).or_insert_with(|| {
            let mut directories = FxHashSet::default();
            let paths = package_classes.iter().map(|&class| program.classes().path(class));
            paths.filter(|path| directories.insert(path.parent())).all(|path| !project.has_non_java_sources(path))
        });
        let find_in_other_package = || self.names_by_simple_name.get(simple).map(|&other| other.to_owned());
        is_all_java.then(|| ("no class has that name", closest.or_else(find_in_other_package)))
    }

    /// The closest candidate within an edit distance of 1, or of 2 in a long segment. A difference in digits only is
    /// another version, not a typo.
    fn find_closest_name(&self, name: &str, is_candidate: impl Fn(&str) -> bool) -> Option<String> {
        let is_typo = |&(distance, other): &(usize, &str)| {
            let mut segments = name.split('.').zip(other.split('.'));
            segments.find(|(segment, other_segment)| segment != other_segment).is_some_and(
                |(segment, other_segment)| {
                    let strip_digits = |word: &str| word.replace(|c: char| c.is_ascii_digit(), "");
                    let max_distance = usize::from(other_segment.len() >= 4) + usize::from(other_segment.len() >= 8);
                    distance <= max_distance && strip_digits(segment) != strip_digits(other_segment)
                },
            )
        };
        let similar_names = self.index.find_similar_names(name, 2).into_iter();
        similar_names.filter(is_typo).filter(|(_, other)| is_candidate(other)).min().map(|(_, other)| other.to_owned())
    }
}

/// Annotation processors name their output after its source: `OrderMapperImpl`, `AutoValue_Order`, `Order$OrderBuilder`.
fn may_be_generated(program: &Program, name: &str, simple: &str) -> bool {
    let package_prefix = &name[..name.len() - simple.len()];
    let is_annotated_class = |part: &str| {
        let mut classes = program.classes().find_all(&[package_prefix, part].concat()).iter();
        classes.any(|&class| !program.declarations().read_class_annotations(class).is_empty())
    };
    let bounds = 0..=simple.len().min(MAX_FILE_NAME_LENGTH);
    let mut parts = bounds.flat_map(|end| (0..end).filter_map(move |start| simple.get(start..end)));
    simple.contains('_') || simple == "BuildConfig" || parts.any(is_annotated_class)
}

fn build_finding(entry: &InitEntry, (cause, suggestion): Mismatch) -> Option<Finding> {
    let message =
        format!("Unmatched initialization option `{}`: {cause}. `native-image` ignores it silently.", entry.name);
    Some(Finding {
        subject: entry.name.clone(),
        help: suggestion.map_or_else(
            || "Correct the name, or remove it.".to_owned(),
            |suggestion| format!("Write `{suggestion}`."),
        ),
        ..Finding::from_location(&RULE, entry.location.clone()?, message)
    })
}
