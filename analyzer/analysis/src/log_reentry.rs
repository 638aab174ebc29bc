//! Finds the static fields that the program's own log handlers read, and whose initializer logs before it assigns them.
//!
//! The graph has no edges into handlers: nearly every class logs, so they would put most of a program in one cycle.

use crate::logging::{is_logger_factory, is_logging_call, is_verbose_level};
use crate::method_search::{list_compiled_classes, list_keyword_occurrences, select_compiled_methods};
use crate::read_effect::{ReadEffect, find_effect_at};
use crate::summaries::SummaryProvider;
use crate::summary_search::SummarySearch;
use crate::trace::{TraceStep, TraceStepKind, build_call_trace};
use crate::traversal::Worklist;
use clinit_database::{ClassOrigin, LOG_RECORD_KEYWORDS, Program};
use clinit_interpreter::{Event, EventKind, PathFlags, SummaryKey};
use clinit_ir::{
    AccessFlags, BlockId, CallKind, Callee, ClassId, CodeLocation, FieldId, MethodId, Name, Op, Type, name,
};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// The methods through which a framework passes a record to a handler, appender, filter or layout.
const CALLBACK_NAMES: [&str; 9] =
    ["publish", "append", "doAppend", "isLoggable", "filter", "decide", "format", "doLayout", "toSerializable"];
/// Their own handlers are not the program's.
const FRAMEWORK_PACKAGES: [&str; 5] =
    ["java.util.logging", "org.apache.log4j", "org.apache.logging.log4j", "ch.qos.logback", "org.jboss.logmanager"];
/// The limit on the summaries that are searched for the reads of one handler.
const MAX_SUMMARY_COUNT: usize = 100;
/// The depth of an initializer's own methods that are searched for a logging call.
const MAX_CALL_DEPTH: u32 = 2;

pub struct LogReentry {
    pub field: FieldId,
    pub handler: ClassId,
    /// The framework creates the handler, as opposed to passing it a record.
    pub is_creation: bool,
    /// From the initializer of the field's class to the method that contains `log_call`.
    pub initializer_trace: Vec<TraceStep>,
    pub log_call: CodeLocation,
    /// The level of `log_call` is switched off by default.
    pub is_verbose: bool,
    /// From the handler to the method that contains `read`.
    pub handler_trace: Vec<TraceStep>,
    pub read: CodeLocation,
    pub write: CodeLocation,
    pub effect: ReadEffect,
}

struct LogCall {
    trace: Vec<TraceStep>,
    location: CodeLocation,
    is_verbose: bool,
}

impl LogReentry {
    /// Whether the read happens in the default configuration, and then does harm.
    pub fn is_hazard(&self) -> bool {
        !self.is_verbose && self.effect >= ReadEffect::Retained
    }
}

#[tracing::instrument(skip_all)]
pub fn find_log_reentries(summaries: SummaryProvider) -> Vec<LogReentry> {
    let callbacks = list_callbacks(summaries.program());
    let mut reentries: Vec<_> =
        callbacks.into_par_iter().flat_map_iter(|it| find_for_callback(summaries, it)).collect();
    reentries.sort_by_key(|reentry| (!reentry.is_hazard(), std::cmp::Reverse(reentry.effect)));
    let mut fields = FxHashSet::default();
    reentries.retain(|reentry| fields.insert(reentry.field));
    reentries
}

fn list_callbacks(program: &Program) -> Vec<MethodId> {
    let occurrences = list_keyword_occurrences(program, &LOG_RECORD_KEYWORDS.map(Name::from));
    let in_source = occurrences.iter().filter(|it| it.is_in_declaration).filter_map(|it| it.find_method(program));
    let has_record = |parameters: &str| {
        let first = parameters.split(';').next().and_then(|first| first.rsplit('/').next());
        first.is_some_and(|first| LOG_RECORD_KEYWORDS.contains(&first))
    };
    let classes = list_compiled_classes(program).into_par_iter();
    let compiled: Vec<_> =
        classes.flat_map_iter(|it| select_compiled_methods(program, it, |_, it| has_record(it))).collect();
    let is_callback = |&method: &MethodId| {
        let classes = program.classes();
        CALLBACK_NAMES.contains(&method.name.as_str())
            && classes.origin(method.class) != ClassOrigin::Test
            && !is_of_framework(classes.package(method.class))
            && !program.declarations().signature(method).flags.intersects(AccessFlags::STATIC | AccessFlags::PRIVATE)
            && find_record_name(program, method).is_some_and(|name| is_of_framework(&name) || !name.contains('.'))
    };
    let mut callbacks: Vec<_> =
        Worklist::<_>::from_iter(in_source.chain(compiled)).visited().filter(is_callback).collect();
    callbacks.sort_by_key(|it| (program.classes().name(it.class).as_str(), it.name.as_str(), it.overload_index));
    callbacks
}

fn is_of_framework(name: &str) -> bool {
    FRAMEWORK_PACKAGES.iter().any(|package| name.starts_with(package))
}

/// The name of the class of the callback's first parameter.
fn find_record_name(program: &Program, callback: MethodId) -> Option<Name> {
    match program.declarations().signature(callback).parameters.first()? {
        Type::Missing(name) => Some(*name),
        other => Some(program.classes().name(other.class()?)),
    }
}

fn find_for_callback(summaries: SummaryProvider, callback: MethodId) -> Vec<LogReentry> {
    let (program, handler) = (summaries.program(), callback.class);
    let create_key = |method| SummaryKey::Fallback { method, body: 0, receiver: Some(handler) };
    let methods = [name!("<init>"), name!("start")].map(|name| program.declarations().overloads(handler, name));
    let roots =
        [SummaryKey::ClassInitializer(handler)].into_iter().chain(methods.into_iter().flatten().map(create_key));
    let mut creation = SummarySearch::new(summaries, roots);
    let mut reentries = find_reentries(summaries, &mut creation, handler, true);
    // Code installs a handler of the JDK, whereas the other frameworks create theirs when the first logger is requested.
    if find_record_name(program, callback).is_some_and(|name| name.starts_with("java.")) {
        reentries.clear();
    }
    let published =
        find_reentries(summaries, &mut SummarySearch::new(summaries, [create_key(callback)]), handler, false);
    // A handler gets no record before it has been created.
    reentries
        .extend(published.into_iter().filter(|it| !creation.contains(SummaryKey::ClassInitializer(it.field.class))));
    reentries
}

fn find_reentries(
    summaries: SummaryProvider,
    search: &mut SummarySearch,
    handler: ClassId,
    is_creation: bool,
) -> Vec<LogReentry> {
    let (program, mut reentries) = (summaries.program(), Vec::new());
    let excluded_paths = PathFlags::LOW_CONFIDENCE | PathFlags::MULTIPLY_CONDITIONAL;
    let is_likely = |event: &Event| event.task.is_none() && !event.point.path_flags.intersects(excluded_paths);
    let mut summary_count = 0;
    while let Some(key) = search.pop().filter(|_| summary_count < MAX_SUMMARY_COUNT) {
        let class = key.declaring_class();
        if program.classes().is_platform(class) || is_of_framework(program.classes().package(class)) {
            continue;
        }
        summary_count += 1;
        let summary = search.push_successors(key, is_likely);
        for event in summary.events.iter().filter(|event| is_likely(event)) {
            if let EventKind::StaticRead(field) = event.kind
                && field.class != handler
                && !summary.null_checked_fields.contains(&field)
                // The initializer is in progress, and so does not run again.
                && search.list_ancestors(key).all(|it| it != SummaryKey::ClassInitializer(field.class))
                && let Some((call, write)) = find_log_call_before_write(program, field, is_creation)
            {
                reentries.push(LogReentry {
                    field,
                    handler,
                    is_creation,
                    initializer_trace: call.trace,
                    log_call: call.location,
                    is_verbose: call.is_verbose,
                    handler_trace: [search.build_trace(key), build_call_trace(&summary, event.point)].concat(),
                    read: event.point.location,
                    write,
                    effect: find_effect_at(program, &summary, event.point, field, false),
                });
            }
        }
    }
    reentries.retain(|reentry| reentry.effect != ReadEffect::Discarded);
    reentries
}

/// A call in the initializer of the field's class that runs the handler, and the assignment that follows it.
fn find_log_call_before_write(program: &Program, field: FieldId, is_creation: bool) -> Option<(LogCall, CodeLocation)> {
    let class = Some(field.class).filter(|&it| !program.classes().is_platform(it))?;
    let initializer = program.declarations().static_initializer(class)?;
    let mut instructions = program.bodies().code(initializer)?.bodies[0].instructions.iter();
    let span = instructions.find(|instruction| instruction.op == Op::PutStatic(field))?.span;
    Some((find_log_call(program, initializer, field, is_creation, 0)?, CodeLocation { class, span }))
}

/// The first call on a normal path of `method` before it assigns `field`. A verbose one is the last choice.
fn find_log_call(
    program: &Program,
    method: MethodId,
    field: FieldId,
    is_creation: bool,
    depth: u32,
) -> Option<LogCall> {
    let body = &program.bodies().code(method)?.bodies[0];
    let normal_blocks: Worklist<BlockId> =
        Worklist::traverse([BlockId(0)], |it| body.block(it).terminator.successors());
    let blocks =
        body.blocks.iter().zip(0..).filter(|&(it, id)| !it.always_throws && normal_blocks.contains(BlockId(id)));
    let instructions = blocks.flat_map(|(block, _)| body.block_instructions(block));
    let calls = instructions.take_while(|it| it.op != Op::PutStatic(field)).filter_map(|instruction| {
        let Op::Call(kind, callee) = instruction.op else { return None };
        let location = CodeLocation { class: method.class, span: instruction.span };
        match callee {
            _ if is_creation && kind == CallKind::Static && is_logger_factory(program, callee) => {
                Some(LogCall { trace: Vec::new(), location, is_verbose: false })
            }
            _ if !is_creation && is_logging_call(program, callee) => {
                Some(LogCall { trace: Vec::new(), location, is_verbose: is_verbose_level(callee) })
            }
            Callee::Method(callee) if callee.class == field.class && depth < MAX_CALL_DEPTH => {
                let mut call = find_log_call(program, callee, field, is_creation, depth + 1)?;
                call.trace.insert(0, TraceStep { location, kind: TraceStepKind::Call(callee) });
                Some(call)
            }
            _ => None,
        }
    });
    calls.min_by_key(|call| call.is_verbose)
}
