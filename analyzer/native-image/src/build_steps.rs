//! Reads what the build steps in the deployment artifact of a Quarkus extension request. None of them is run.

use clinit_bytecode::{ClassFile, Jar};
use clinit_ir::{Callee, ClassId, FieldId, Linker, MethodId, Name, Op, Type};
use clinit_project::RequestedInitKind;
use rayon::prelude::*;

const BUILD_ITEM_PACKAGE: &str = "io.quarkus.deployment.builditem.";

/// Conditions in the build steps are assumed to hold.
#[derive(Default)]
pub struct BuildSteps {
    /// Classes and packages.
    pub deferred_names: Vec<(String, RequestedInitKind)>,
    pub features: Vec<String>,
    /// Patterns for the jars whose `native-image.properties` are ignored.
    pub excluded_jars: Vec<String>,
    /// The classes whose bytecode a step may rewrite.
    pub transformed_classes: Vec<String>,
}

/// The deployment artifact is not on the class path, so its references stay symbolic.
struct NullLinker;

impl Linker for NullLinker {
    fn resolve_class(&self, _: &str) -> Option<ClassId> {
        None
    }

    fn resolve_field(&self, _: ClassId, _: Name) -> Option<FieldId> {
        None
    }

    fn resolve_method(&self, _: ClassId, _: Name, _: &[Type]) -> Option<MethodId> {
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Request {
    Deferral(RequestedInitKind),
    Feature,
    Exclusion,
    Transformation,
}

impl BuildSteps {
    pub fn read(jar: &Jar) -> Result<Self, String> {
        let entries: Vec<_> = jar.classes().filter(|(name, _)| !name.starts_with(BUILD_ITEM_PACKAGE)).collect();
        let requests = entries.into_par_iter().map(|(_, entry)| list_class_requests(jar.read_entry(entry)?));
        let mut steps = Self::default();
        for (request, name) in requests.collect::<Result<Vec<_>, String>>()?.into_iter().flatten() {
            match request {
                Request::Deferral(kind) => steps.deferred_names.push((name, kind)),
                Request::Feature => steps.features.push(name),
                Request::Exclusion => steps.excluded_jars.push(name),
                Request::Transformation => steps.transformed_classes.push(name),
            }
        }
        Ok(steps)
    }
}

fn list_class_requests(bytes: Vec<u8>) -> Result<Vec<(Request, String)>, String> {
    if memchr::memmem::find(&bytes, b"io/quarkus/deployment/builditem/").is_none() {
        return Ok(Vec::new());
    }
    let file = ClassFile::parse(bytes)?;
    let read_method = |(index, name)| {
        let ops = file.list_references(index, &NullLinker)?.into_iter().map(|(op, _)| op);
        Ok((name, ops.collect()))
    };
    let methods: Vec<(Name, Vec<Op>)> =
        file.method_names().into_iter().enumerate().map(read_method).collect::<Result<_, String>>()?;
    let static_operations = methods.iter().find(|method| method.0 == "<clinit>").map_or(&[][..], |method| &method.1);
    let mut requests = Vec::new();
    for (_, ops) in &methods {
        for (index, request) in ops.iter().enumerate().filter_map(|(index, op)| Some((index, classify_call(op)?))) {
            let mut names = list_argument_names(&ops[..index]);
            match request {
                // The arguments are the patterns of the jar and of the resource.
                Request::Exclusion if names.last().is_none_or(|resource| !resource.ends_with("properties")) => {
                    names.clear()
                }
                Request::Exclusion => names.truncate(1),
                // The class is one of several arguments, and may come from a loop.
                Request::Transformation => names = list_names(ops),
                // A loop or stream over a constant list, which may be in a static field.
                Request::Deferral(_) if names.is_empty() && is_iteration(&ops[..index]) => {
                    names = list_names(static_operations)
                }
                _ => {}
            }
            names.retain(|name| request == Request::Exclusion || is_qualified_name(name));
            requests.extend(names.into_iter().map(|name| (request, name.to_owned())));
        }
    }
    Ok(requests)
}

fn classify_call(op: &Op) -> Option<Request> {
    let Op::Call(_, Callee::Missing { owner: Some(owner), name }) = op else { return None };
    match (owner.strip_prefix(BUILD_ITEM_PACKAGE)?.trim_start_matches("nativeimage."), name.as_str()) {
        ("RuntimeInitializedClassBuildItem" | "RuntimeInitializedPackageBuildItem", "<init>")
        | (_, "addRuntimeInitializedClass") => Some(Request::Deferral(RequestedInitKind::RunTime)),
        ("RuntimeReinitializedClassBuildItem", "<init>") | (_, "addRuntimeReinitializedClass") => {
            Some(Request::Deferral(RequestedInitKind::Rerun))
        }
        ("NativeImageFeatureBuildItem", "<init>") => Some(Request::Feature),
        ("ExcludeConfigBuildItem", "<init>") => Some(Request::Exclusion),
        ("BytecodeTransformerBuildItem", "<init>") | (_, "setClassToTransform") => Some(Request::Transformation),
        _ => None,
    }
}

/// The names at the end of `ops` that no other call has consumed.
fn list_argument_names(ops: &[Op]) -> Vec<&str> {
    let passes_value_on = |callee: &Callee| {
        let Callee::Missing { owner: Some(owner), name } = callee else { return false };
        owner.starts_with("java.util.") || matches!(name.as_str(), "getName" | "toString")
    };
    let start = ops.iter().rposition(|op| matches!(op, Op::Call(_, callee) if !passes_value_on(callee)));
    list_names(&ops[start.map_or(0, |index| index + 1)..])
}

fn is_iteration(ops: &[Op]) -> bool {
    let Some(Op::Call(_, Callee::Missing { owner: Some(owner), name })) =
        ops.iter().rfind(|op| matches!(op, Op::Call(..)))
    else {
        return true;
    };
    owner.starts_with("java.util.") && matches!(name.as_str(), "next" | "stream")
}

fn list_names(ops: &[Op]) -> Vec<&str> {
    ops.iter().filter_map(|op| if let Op::Constant(constant) = op { constant.as_name() } else { None }).collect()
}

fn is_qualified_name(text: &str) -> bool {
    text.contains('.')
        && text
            .split('.')
            .all(|part| !part.is_empty() && part.chars().all(|next| next.is_alphanumeric() || "_$".contains(next)))
}
