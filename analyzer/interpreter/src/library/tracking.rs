//! Records the calls of tracked APIs, with what their arguments may be.

use super::{Invocation, items};
use crate::domain::{ObjectKind, Slot, ValueId};
use crate::interpreter::Interpreter;
use crate::summary::{AbstractArgument, EventKind, SummaryKey, TrackedCall};
use crate::transfer::memory;

/// Arrays of arrays are described, and nothing deeper.
const MAX_CONTAINER_DEPTH: u32 = 2;

/// A scan records only the calls in its own method.
pub fn record_tracked_call(cx: &mut Interpreter, category: &str, invocation: &Invocation) {
    let &SummaryKey::CallSiteScan(method) = cx.key else { return };
    if cx.stack.top().is_none_or(|activation| activation.method != method) {
        return;
    }
    let receiver = invocation.receiver.map_or_else(Vec::new, |receiver| describe(cx, receiver, 0));
    let arguments = invocation.arguments.iter().map(|&argument| describe(cx, argument, 0)).collect();
    let call = TrackedCall { category: category.into(), callee: invocation.callee, receiver, arguments };
    // The iterations of a loop are alternatives of one call.
    let location = cx.context.point.location;
    let earlier = cx.log.events.iter_mut().rev().filter(|event| event.point.location == location).find_map(|event| {
        match &mut event.kind {
            EventKind::TrackedCall(earlier)
                if earlier.callee == call.callee && count_unknown(earlier) == count_unknown(&call) =>
            {
                Some(earlier)
            }
            _ => None,
        }
    });
    let Some(earlier) = earlier else { return cx.record_event(EventKind::TrackedCall(Box::new(call))) };
    let pairs =
        std::iter::once((&mut earlier.receiver, call.receiver)).chain(earlier.arguments.iter_mut().zip(call.arguments));
    for (known, mut added) in pairs {
        added.retain(|alternative| !known.contains(alternative));
        known.append(&mut added);
    }
}

fn count_unknown(call: &TrackedCall) -> usize {
    call.arguments.iter().flatten().chain(&call.receiver).filter(|it| **it == AbstractArgument::Unknown).count()
}

fn describe(cx: &mut Interpreter, value: ValueId, depth: u32) -> Vec<AbstractArgument> {
    let mut alternatives = Vec::new();
    for leaf in cx.values.list_leaves(value) {
        let alternative = describe_leaf(cx, leaf.value, depth);
        if alternative != AbstractArgument::Unknown || !alternatives.contains(&alternative) {
            alternatives.push(alternative);
        }
    }
    alternatives
}

fn describe_leaf(cx: &mut Interpreter, leaf: ValueId, depth: u32) -> AbstractArgument {
    let Some(id) = cx.values.as_object(leaf) else {
        return cx.values.as_constant(leaf).map_or(AbstractArgument::Unknown, AbstractArgument::Constant);
    };
    match (cx.heap.object(id).kind, cx.heap.object(id).class) {
        (ObjectKind::Instance, Some(class)) if !cx.program.classes().is_platform(class) => {
            AbstractArgument::Object(class)
        }
        (ObjectKind::Array { .. } | ObjectKind::Library | ObjectKind::Instance, _) if depth < MAX_CONTAINER_DEPTH => {
            let (length, contents) = (memory::read_slot(cx, id, Slot::Length), items::join_items(cx, id));
            let length = cx.values.as_int(length).and_then(|length| length.try_into().ok());
            AbstractArgument::Container(length, describe(cx, contents, depth + 1))
        }
        _ => AbstractArgument::Unknown,
    }
}
