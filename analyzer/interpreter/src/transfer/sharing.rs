//! Evaluates an expensive call once for all initializers that make it, as those that get a logger do.

use super::calls::{self, CallTarget};
use super::locks;
use super::{imports, memory, speculation, statics};
use crate::domain::{Slot, ValueId};
use crate::interpreter::{Interpreter, Outcome};
use crate::library::maps;
use crate::limits::LIMITS;
use crate::summary::{EventKind, SharedArgument, Summary, SummaryKey};
use clinit_ir::{AccessFlags, Constant};
use std::sync::Arc;

/// After this many shared calls of one method, the others share one summary whatever their arguments.
const MAX_SPECIALIZED_CALLS: u32 = 8;

/// The result of the call, or `None` if it is not one that can be shared.
pub fn try_shared_call<'a>(cx: &mut Interpreter<'a>, target: CallTarget<'a, '_>) -> Outcome<Option<ValueId>> {
    let depth = if let SummaryKey::SharedCall { depth, .. } = *cx.key { depth + 1 } else { 0 };
    let is_shareable = cx.budget.speculative_step_limit.is_none()
        && depth < LIMITS.sharing_depth
        && target.body == 0
        && target.arguments.iter().all(|&argument| cx.values.is_untainted_scalar(argument))
        && cx.methods.get_info(target.method).flags.contains(AccessFlags::STATIC)
        && !calls::is_in_root_nest(cx, target.method)
        && !cx.calls.unshareable_methods.contains(&target.method);
    if !is_shareable {
        return Ok(None);
    }
    if !cx.calls.shared_call_counts.contains_key(&target.method)
        && let Some(result) =
            speculation::run_or_roll_back(cx, Some(LIMITS.sharing_steps), |cx| calls::inline(cx, target))?
    {
        return Ok(Some(result));
    }
    let call_count = cx.calls.shared_call_counts.entry(target.method).or_default();
    *call_count += 1;
    let is_specialized = *call_count <= MAX_SPECIALIZED_CALLS;
    let classes = cx.program.classes();
    let is_library = classes.package(target.method.class) != classes.package(cx.key.declaring_class());
    let mut summary = request_summary(cx, target, depth, is_specialized, is_library)?;
    if is_library && summary.as_ref().is_some_and(|summary| summary.needs_constant_arguments) {
        summary = request_summary(cx, target, depth, true, false)?;
    }
    let is_reentered =
        |it: &Summary| it.state_owners.iter().any(|it| cx.imports.owners_changed_by_shared_calls.contains(it));
    match summary {
        Some(summary) if !summary.always_throws() && !imports::has_conflicting_state(cx, &summary) => {
            // A library's second call finds what its first one set up, so the writes are not repeated.
            let is_repeated = is_reentered(&summary);
            if is_library || !is_repeated {
                return apply_summary(cx, &summary, target.arguments, !is_repeated).map(Some);
            }
        }
        _ => {}
    }
    cx.calls.unshareable_methods.insert(target.method);
    Ok(None)
}

/// With `has_name_parameters`, strings and classes are parameters of the summary rather than part of its key.
fn request_summary(
    cx: &mut Interpreter,
    target: CallTarget,
    depth: u8,
    is_specialized: bool,
    has_name_parameters: bool,
) -> Outcome<Option<Arc<Summary>>> {
    let to_argument = |&argument: &ValueId| match cx.values.as_constant(cx.values.strip_taint_and_provenance(argument))
    {
        _ if matches!(cx.values.node(argument), crate::domain::ValueNode::Boxed(..)) => SharedArgument::NonNull,
        Some(Constant::Str(_) | Constant::Class(..)) if has_name_parameters || !is_specialized => {
            SharedArgument::NonNull
        }
        Some(constant) if is_specialized => SharedArgument::Constant(constant),
        _ => SharedArgument::Unknown,
    };
    let key = SummaryKey::SharedCall {
        method: target.method,
        arguments: target.arguments.iter().map(to_argument).collect::<Vec<_>>().into(),
        depth,
    };
    imports::request(cx, &key)
}

fn apply_summary(cx: &mut Interpreter, summary: &Arc<Summary>, arguments: &[ValueId], applies_writes: bool) -> Outcome {
    locks::record_use_under_locks(cx, summary.key);
    cx.record_event(EventKind::SharedCall(summary.key));
    cx.exceptions.unknown_operation_count += 1;
    cx.imports.accessed_owners.extend(&summary.state_owners);
    if let Some((_, limit)) = summary.find_exceeded_limit() {
        cx.record_exceeded_limit(limit);
    }
    let import = cx.imports.add_call(summary, None, arguments);
    for store in summary.static_stores.iter().filter(|_| applies_writes) {
        let value = imports::import_value(cx, import, store.value);
        statics::overwrite_static(cx, store.field, value)?;
        cx.imports.owners_changed_by_shared_calls.insert(store.field.class);
    }
    let written_count = cx.imports.written_slots.len();
    let changed_count = cx.imports.changed_owners.len();
    for write in summary.external_writes.iter().filter(|_| applies_writes) {
        let (written, local) = (summary.object(write.object), imports::import_object(cx, import, write.object));
        let (Some(local), Some(value)) = (cx.values.as_object(local), written.get(write.slot)) else { continue };
        let value = imports::import_value(cx, import, value);
        match write.slot {
            Slot::Element(index) if written.is_keyed() => {
                let key =
                    imports::import_value(cx, import, written.get(Slot::Element(index - 1)).unwrap_or(ValueId::TOP));
                maps::replace_without_calls(cx, local, key, value);
            }
            slot => memory::write_slot(cx, local, slot, value),
        }
    }
    // The writes are reported for the summary that has them.
    cx.imports.written_slots.truncate(written_count);
    let changed: Vec<_> = cx.imports.changed_owners.drain(changed_count..).collect();
    cx.imports.owners_changed_by_shared_calls.extend(changed);
    Ok(imports::import_value(cx, import, summary.return_value))
}
