//! Which initializer expressions can run at another time, or more than once, without a visible effect.

use super::class::{EditableClass, find_word_offsets};
use super::index::SourceIndex;
use crate::Finding;
use clinit_ir::{AccessFlags, ClassId, FieldId, Span, Type, package_of, simple_name};
use clinit_source::structure::Invocation;

/// Packages whose constructors and static methods only compute values, apart from [`IMPURE_CLASSES`].
const PURE_PACKAGES: [&str; 9] = [
    "java.lang",
    "java.math",
    "java.time",
    "java.util",
    "java.util.concurrent",
    "java.util.concurrent.atomic",
    "java.util.concurrent.locks",
    "java.util.function",
    "java.util.regex",
];
const IMPURE_CLASSES: [&str; 22] = [
    "Calendar",
    "Class",
    "ClassLoader",
    "Clock",
    "CompletableFuture",
    "Currency",
    "Date",
    "Executors",
    "ForkJoinPool",
    "Formatter",
    "GregorianCalendar",
    "IO",
    "LockSupport",
    "ProcessBuilder",
    "ProcessHandle",
    "ResourceBundle",
    "Runtime",
    "Scanner",
    "ServiceLoader",
    "System",
    "Thread",
    "Timer",
];
/// Methods that read the environment and change nothing.
const ENVIRONMENT_READS: [&str; 13] = [
    "availableProcessors",
    "defaultCharset",
    "getBoolean",
    "getDefault",
    "getInteger",
    "getLocalHost",
    "getLong",
    "getProperty",
    "getRuntime",
    "getenv",
    "lineSeparator",
    "maxMemory",
    "systemDefault",
];
/// Classes whose instances are immutable and compared by value.
const VALUE_CLASSES: [&str; 12] = [
    "java.io.File",
    "java.lang.Boolean",
    "java.lang.Double",
    "java.lang.Integer",
    "java.lang.Long",
    "java.lang.String",
    "java.net.URI",
    "java.nio.charset.Charset",
    "java.nio.file.Path",
    "java.time.Duration",
    "java.time.ZoneId",
    "java.util.Locale",
];

/// Whether the expression at `span` calls only side-effect-free JDK code, and reads only immutable fields and those
/// that `is_moved` accepts.
pub fn is_pure(index: &SourceIndex, class: &EditableClass, span: Span, is_moved: impl Fn(FieldId) -> bool) -> bool {
    let is_stable = |field: FieldId| {
        let is_constant = index.program.declarations().constant(field).is_some();
        let is_own_value = field.class == class.id && is_final_value(index, field);
        is_constant || is_own_value || is_moved(field) || index.program.classes().is_platform(field.class)
    };
    let references = class.file.structure.list_field_references(span);
    let invocations = class.file.structure.list_invocations(span);
    // An array's `length` is the common reference that has no field.
    references.iter().all(|reference| reference.field.map_or(reference.name == "length", is_stable))
        && invocations.iter().all(|invocation| is_pure_invocation(index, invocation) && !reads_environment(invocation))
}

/// Whether the expression at `span` calls no JDK code with a side effect or a different result each time. It may call
/// the project's own methods if the trace of `finding` shows that they read a setting, and not the clock or a file.
pub fn is_repeatable(index: &SourceIndex, class: &EditableClass, span: Span, finding: &Finding) -> bool {
    let traces_setting = finding.trace.iter().any(|step| {
        let text = index.workspace.read_text(&step.location.path).unwrap_or_default();
        let code = step.location.byte_range.clone().and_then(|range| text.get(range)).unwrap_or_default();
        ENVIRONMENT_READS.iter().any(|method| find_word_offsets(code, method).next().is_some())
    });
    class.file.structure.list_invocations(span).iter().all(|invocation| {
        let owner = invocation.class.filter(|&owner| owner != ClassId::UNKNOWN);
        let is_allowed_class = owner.is_some_and(|owner| {
            let name = index.program.classes().name(owner);
            (traces_setting && !index.program.classes().is_platform(owner))
                || name == "java.nio.file.Paths"
                || is_value_class(&name)
        });
        reads_environment(invocation)
            || is_pure_invocation(index, invocation)
            || (is_allowed_class && !has_impure_name(invocation))
    })
}

/// Whether `field` is final, and of a primitive type or an immutable class.
pub fn is_final_value(index: &SourceIndex, field: FieldId) -> bool {
    index.program.declarations().field(field).is_some_and(|field| {
        field.flags.contains(AccessFlags::FINAL)
            && (matches!(field.ty, Type::Primitive(_))
                || field.ty.class().is_some_and(|class| is_value_class(&index.program.classes().name(class))))
    })
}

fn is_value_class(name: &str) -> bool {
    VALUE_CLASSES.contains(&name)
}

fn reads_environment(invocation: &Invocation) -> bool {
    invocation.method.is_some_and(|method| ENVIRONMENT_READS.contains(&method.as_str()))
}

fn has_impure_name(invocation: &Invocation) -> bool {
    let prefixes = ["create", "delete", "mkdir", "next", "now", "print", "random", "set", "start"];
    invocation.method.is_some_and(|method| prefixes.iter().any(|prefix| method.starts_with(prefix)))
}

fn is_pure_invocation(index: &SourceIndex, invocation: &Invocation) -> bool {
    let is_pure_class = |class| {
        let name = (class != ClassId::UNKNOWN).then(|| index.program.classes().name(class));
        name.is_some_and(|name| {
            PURE_PACKAGES.contains(&package_of(&name)) && !IMPURE_CLASSES.contains(&simple_name(&name))
        })
    };
    // A receiver expression is judged by its own invocations and references.
    invocation.class.is_none_or(is_pure_class) && !has_impure_name(invocation)
}
