//! Labels the steps of a trace.

use crate::names::{format_class_name, format_field_name, format_member_name};
use clinit_analysis::{Edge, EntryKind, RetainedValue, TraceStep, TraceStepKind, build_call_trace, build_path_trace};
use clinit_database::Program;
use clinit_interpreter::{ProgramPoint, Summary, TriggerKind};
use clinit_ir::{ClassId, CodeLocation};
use clinit_native_image::Analysis;

#[derive(Clone, Debug, PartialEq)]
pub struct TraceLabel {
    pub location: CodeLocation,
    pub text: String,
}

pub fn label_steps(program: &Program, steps: Vec<TraceStep>) -> Vec<TraceLabel> {
    let mut labels: Vec<TraceLabel> = Vec::new();
    for TraceStep { location, kind } in steps {
        let text = describe_step(program, kind);
        match (kind, labels.last_mut()) {
            (TraceStepKind::ImpliedInitialization(_), Some(previous)) => previous.text += &format!(" {text}"),
            _ => labels.push(TraceLabel { location, text }),
        }
    }
    labels
}

pub fn label_path(analysis: &Analysis, path: &[Edge]) -> Vec<TraceLabel> {
    label_steps(analysis.program, build_path_trace(&analysis.graph, path))
}

/// The use that makes a class an entry point, if it is one only through that use.
pub fn label_entry(program: &Program, kind: Option<EntryKind>) -> Vec<TraceLabel> {
    match kind {
        Some(EntryKind::Used(step)) => label_steps(program, vec![step]),
        _ => Vec::new(),
    }
}

/// The calls by which the initializer of `from` triggers `to`.
pub fn label_class_edge(analysis: &Analysis, from: ClassId, to: ClassId) -> Vec<TraceLabel> {
    label_path(analysis, &analysis.graph.find_class_edge_path(from, to).unwrap_or_default())
}

/// The calls from the entry of `summary` down to `point`, and then `text` at `point`.
pub fn label_call_stack(program: &Program, summary: &Summary, point: ProgramPoint, text: String) -> Vec<TraceLabel> {
    let mut labels = label_steps(program, build_call_trace(summary, point));
    labels.push(TraceLabel { location: point.location, text });
    labels
}

/// The steps from the initializer to the point that creates `value`, and then `text` at that point.
pub fn label_retained_value(program: &Program, value: &RetainedValue, text: String) -> Vec<TraceLabel> {
    let mut labels = label_steps(program, value.build_trace());
    labels.push(TraceLabel { location: value.kind.point().location, text });
    labels
}

pub fn describe_trigger(program: &Program, class: ClassId, kind: TriggerKind) -> String {
    let class = format_class_name(program, class);
    match kind {
        TriggerKind::New => format!("instantiation triggers {class}"),
        TriggerKind::StaticCall(method) => format!("call to `{method}` triggers {class}"),
        TriggerKind::StaticRead(field) => format!("read of `{field}` triggers {class}"),
        TriggerKind::StaticWrite(field) => format!("write to `{field}` triggers {class}"),
        TriggerKind::Reflection => format!("reflection triggers {class}"),
        TriggerKind::LambdaInterface => format!("lambda creation triggers {class}"),
        TriggerKind::SwitchTable => format!("enum switch table triggers {class}"),
        TriggerKind::LambdaBody => format!("lambda body triggers {class}"),
    }
}

pub fn describe_step(program: &Program, kind: TraceStepKind) -> String {
    let format_class = |class| format_class_name(program, class);
    match kind {
        TraceStepKind::Call(method) => match method.name.as_str() {
            "<init>" => format!("calls a constructor of {}", format_class(method.class)),
            "<fields>" => format!("runs the field initializers of {}", format_class(method.class)),
            _ => format!("calls {}", format_member_name(program, method.class, method.name)),
        },
        TraceStepKind::LambdaCall(method) => format!("calls a lambda of {}", format_class(method.class)),
        TraceStepKind::StaticRead(field) => format!("reads {}", format_field_name(program, field)),
        TraceStepKind::ClassTrigger(class, kind) => describe_trigger(program, class, kind),
        TraceStepKind::SupertypeInitialization { class, supertype } => {
            let relation = if program.hierarchy().is_interface(supertype) { "interface" } else { "superclass" };
            format!("{} triggers {relation} {}", format_class(class), format_class(supertype))
        }
        TraceStepKind::Initialization(class) => format!("triggers {}", format_class(class)),
        TraceStepKind::ImpliedInitialization(supertype) => format!("and supertype {}", format_class(supertype)),
        TraceStepKind::Instantiation(class) => format!("instantiates {}", format_class(class)),
    }
}
