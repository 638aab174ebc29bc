//! The calls and native methods that require metadata, because the builder neither folds nor registers their targets.

use crate::names::format_callee_name;
use clinit_analysis::{CallSite, find_call_sites, find_native_methods};
use clinit_database::ClassOrigin;
use clinit_interpreter::{AbstractArgument, METADATA_CATEGORIES, PathFlags};
use clinit_ir::{Callee, CodeLocation, Constant, MethodId, Op, Type};
use clinit_native_image::Analysis;
use clinit_project::MetadataKind;
use rustc_hash::FxHashMap;
use std::fmt;

/// These run only on behalf of another call, which is the one that is checked.
const CALLBACK_METHODS: [&str; 7] =
    ["loadClass", "findClass", "writeObject", "readObject", "writeExternal", "readExternal", "resolveClass"];

pub struct Requirement {
    pub kind: MetadataKind,
    pub method: MethodId,
    pub location: CodeLocation,
    pub path_flags: PathFlags,
    /// As `Class.forName`.
    pub api: String,
    /// Empty if the targets are not constant.
    pub targets: Vec<Target>,
    pub is_folded_if_exact: bool,
    /// The code may call or access the member that it looks up.
    pub uses_member: bool,
}

pub struct Target {
    pub class: String,
    pub member: Option<Member>,
}

pub enum Member {
    Field(String),
    /// A constructor is named `<init>`.
    Method(String),
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.member {
            Some(Member::Method(name)) if name == "<init>" => write!(formatter, "a constructor of `{}`", self.class),
            Some(Member::Field(name) | Member::Method(name)) => write!(formatter, "`{}.{name}`", self.class),
            None => write!(formatter, "`{}`", self.class),
        }
    }
}

pub fn find_requirements(analysis: &Analysis) -> Vec<Requirement> {
    let mut sites = find_call_sites(analysis.summaries, &METADATA_CATEGORIES);
    sites.retain(|site| !is_callback(analysis, site) && analysis.image_contents().may_run_in_image(site));
    // A call in a lambda can be recorded twice. The record with fewer unknown arguments is used.
    let mut min_unknown_counts: FxHashMap<CodeLocation, usize> = FxHashMap::default();
    let count_unknowns = |site: &CallSite| {
        site.call
            .arguments
            .iter()
            .flatten()
            .chain(&site.call.receiver)
            .filter(|it| **it == AbstractArgument::Unknown)
            .count()
    };
    sites.iter().for_each(|site| {
        _ = min_unknown_counts
            .entry(site.point.location)
            .and_modify(|it| *it = count_unknowns(site).min(*it))
            .or_insert(count_unknowns(site))
    });
    sites.retain(|site| min_unknown_counts[&site.point.location] == count_unknowns(site));
    let loaded = sites.iter().filter(|site| site.call.category == "class-by-loader");
    let loaded: Vec<(MethodId, &str)> =
        loaded.filter_map(|site| Some((site.method, site.call.arguments.first()?.first()?.as_name()?))).collect();
    let calls =
        sites.iter().filter_map(|site| analyze_call(analysis, site, &|class| loaded.contains(&(site.method, class))));
    calls
        .chain(
            find_native_methods(analysis.program)
                .into_iter()
                .filter_map(|method| analyze_native_method(analysis, method)),
        )
        .collect()
}

fn is_callback(analysis: &Analysis, site: &CallSite) -> bool {
    let is_object_stream =
        |ty: &Type| analysis.program.typing().format_type_name(ty).is_some_and(|it| it.starts_with("java.io.Object"));
    CALLBACK_METHODS.contains(&site.method.name.as_str())
        && (analysis.program.declarations().signature(site.method).parameters.iter().any(is_object_stream)
            || analysis.program.hierarchy().has_ancestor_named(site.method.class, "java.lang.ClassLoader"))
}

/// `None` unless all `values` are constants. A `null` is ignored, since it throws on any VM.
fn get_constant_names(values: &[AbstractArgument]) -> Option<Vec<&str>> {
    values
        .iter()
        .filter(|value| **value != AbstractArgument::Constant(Constant::Null))
        .map(AbstractArgument::as_name)
        .collect()
}

fn create_class_targets(names: Option<Vec<&str>>) -> Vec<Target> {
    names.into_iter().flatten().map(|class| Target { class: class.to_owned(), member: None }).collect()
}

/// A class that `is_loaded` accepts comes from a class loader, so the builder does not treat it as a constant.
fn analyze_call(analysis: &Analysis, site: &CallSite, is_loaded: &dyn Fn(&str) -> bool) -> Option<Requirement> {
    let (call, category) = (&site.call, site.call.category.as_str());
    let get_argument = |index: usize| call.arguments.get(index).map_or(&[AbstractArgument::Unknown][..], Vec::as_slice);
    let is_single_constant = |names: &Option<Vec<&str>>| names.as_ref().is_some_and(|names| names.len() <= 1);
    let (kind, targets) = match category {
        "class-by-name" => {
            let names = get_constant_names(get_argument(usize::from(call.arguments.len() == 2)));
            let is_folded =
                is_single_constant(&names) && !(call.arguments.len() == 3 && has_unfolded_loader(analysis, site));
            (MetadataKind::Reflection, (!is_folded).then(|| create_class_targets(names))?)
        }
        "class-by-loader" => (MetadataKind::Reflection, create_class_targets(get_constant_names(get_argument(0)))),
        "member-listing" => (MetadataKind::Reflection, create_class_targets(get_constant_names(&call.receiver))),
        "proxy" => (MetadataKind::Proxy, find_proxy_targets(get_argument(1))?),
        "serialize" => (MetadataKind::Serialization, find_serialization_targets(analysis, get_argument(0))?),
        "deserialize" => {
            let mut methods = analysis.program.declarations().methods(site.method.class);
            let has_filter = methods
                .any(|it| analysis.program.bodies().list_callees(it).any(|callee| callee.name() == "createFilter"));
            (MetadataKind::Serialization, (!has_filter).then(Vec::new)?)
        }
        _ => {
            let is_handle = call.callee.name().starts_with("find");
            let classes = get_constant_names(if is_handle { get_argument(0) } else { &call.receiver });
            let members = match category {
                "method-lookup" | "field-lookup" => get_constant_names(get_argument(usize::from(is_handle))),
                _ => Some(vec!["<init>"]),
            };
            let is_folded = is_single_constant(&classes)
                && is_single_constant(&members)
                && !classes.iter().flatten().any(|it| is_loaded(it));
            (
                MetadataKind::Reflection,
                (!is_folded).then(|| create_member_targets(classes, members, category == "field-lookup"))?,
            )
        }
    };
    let is_folded_if_exact = category == "member-listing" && targets.len() == 1;
    let api = format_callee_name(analysis.program, call.callee);
    Some(Requirement {
        kind,
        method: site.method,
        location: site.point.location,
        path_flags: site.point.path_flags,
        api,
        targets,
        is_folded_if_exact,
        uses_member: call.callee.name().starts_with("find") || may_use_member(analysis, site),
    })
}

/// False only if the method neither accesses a reflective member nor lets one escape through its result or a field.
fn may_use_member(analysis: &Analysis, site: &CallSite) -> bool {
    let (program, classes) = (analysis.program, analysis.program.classes());
    let is_reflective = |ty: &Type| ty.class().is_some_and(|class| classes.package(class) == "java.lang.reflect");
    is_reflective(&program.declarations().signature(site.method).return_type)
        || program.bodies().ops(site.method).any(|op| match *op {
            Op::Call(_, Callee::Method(callee)) if classes.package(callee.class) == "java.lang.reflect" => {
                matches!(callee.name.as_str(), "invoke" | "newInstance" | "setAccessible")
                    || (classes.name(callee.class) == "java.lang.reflect.Field"
                        && !program.declarations().signature(callee).parameters.is_empty())
            }
            Op::Call(_, Callee::Method(callee)) => {
                program.declarations().signature(callee).parameters.iter().any(is_reflective)
            }
            Op::PutField(field) | Op::PutStatic(field) => {
                program.declarations().field(field).is_some_and(|field| is_reflective(&field.ty))
            }
            _ => false,
        })
}

/// With the future default `class-for-name-respects-class-loader`, `forName` is folded only if its loader is constant.
fn has_unfolded_loader(analysis: &Analysis, site: &CallSite) -> bool {
    let mut images = analysis
        .policies
        .find_indices(site.method.class)
        .into_iter()
        .filter_map(|index| analysis.policies[index].image);
    images.any(|image| image.future_defaults.iter().any(|value| value == "class-for-name-respects-class-loader"))
        && !analysis.program.bodies().list_callees(site.method).any(|callee| callee.name() == "getClassLoader")
}

fn create_member_targets(classes: Option<Vec<&str>>, members: Option<Vec<&str>>, is_field: bool) -> Vec<Target> {
    let Some(members) = members else { return create_class_targets(classes) };
    let create_member = if is_field { Member::Field } else { Member::Method };
    let create_target =
        |class: &str, name: &str| Target { class: class.into(), member: Some(create_member(name.into())) };
    classes.iter().flatten().flat_map(|class| members.iter().map(|name| create_target(class, name))).collect()
}

fn find_proxy_targets(interfaces: &[AbstractArgument]) -> Option<Vec<Target>> {
    let [AbstractArgument::Container(Some(length), items)] = interfaces else { return Some(Vec::new()) };
    match get_constant_names(items) {
        Some(names) if names.len() <= *length as usize => None,
        names => Some(create_class_targets(names.filter(|_| *length == 1))),
    }
}

/// Strings and `null` are written without a class descriptor.
fn find_serialization_targets(analysis: &Analysis, values: &[AbstractArgument]) -> Option<Vec<Target>> {
    let objects =
        values.iter().filter(|it| !matches!(it, AbstractArgument::Constant(Constant::Null | Constant::Str(_))));
    let get_class_name = |value: &AbstractArgument| match *value {
        AbstractArgument::Object(class) => Some(analysis.program.classes().name(class).as_str()),
        _ => None,
    };
    let classes: Option<Vec<&str>> = objects.map(get_class_name).collect();
    (!classes.as_ref().is_some_and(Vec::is_empty)).then(|| create_class_targets(classes))
}

/// Only a native method that takes or returns an application class requires JNI metadata.
fn analyze_native_method(analysis: &Analysis, method: MethodId) -> Option<Requirement> {
    let (program, signature) = (analysis.program, analysis.program.declarations().signature(method));
    // Substitutions, GraalVM's C interface and other bindings annotate their methods, and do not use JNI.
    let is_jni = program.declarations().read_method_annotations(method).iter().all(|it| it.simple_name == "Override");
    let classes = signature.parameters.iter().chain([&signature.return_type]);
    let classes = classes
        .filter_map(|ty| ty.element_type().unwrap_or(ty).class())
        .filter(|&it| program.classes().origin(it) == ClassOrigin::Main);
    let targets = create_class_targets(Some(classes.map(|class| program.classes().name(class).as_str()).collect()));
    let is_in_scope = program.classes().origin(method.class) == ClassOrigin::Main
        && analysis.workspace.is_reported_class(method.class);
    (is_jni && is_in_scope && !targets.is_empty() && analysis.image_contents().contains_method(method)).then(|| {
        Requirement {
            kind: MetadataKind::Jni,
            method,
            location: CodeLocation { class: method.class, span: signature.span },
            path_flags: PathFlags::empty(),
            api: format!("{}.{}", program.classes().format_short_name(method.class), method.name),
            targets,
            is_folded_if_exact: false,
            uses_member: true,
        }
    })
}
