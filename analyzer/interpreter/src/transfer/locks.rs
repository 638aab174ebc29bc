//! Tracks the locks that the evaluated thread holds, as far as other threads can take them too.

use super::memory;
use crate::domain::{ObjectId, ObjectKind, Slot, ValueId, ValueNode};
use crate::interpreter::Interpreter;
use crate::summary::{EventKind, Lock, SummaryKey};

/// No other thread can get to an object that this evaluation has created.
fn identify(cx: &mut Interpreter, monitor: ValueId) -> Option<Lock> {
    let leaf = cx.find_unique_leaf(monitor)?;
    if let ValueNode::Class(_, class) = cx.values.node(leaf) {
        return Some(Lock { owner: class?, object: None });
    }
    let origin = cx.get_leaf_object(leaf)?.origin?;
    Some(Lock { owner: cx.imports.get(origin.import).summary.key.initialized_class()?, object: Some(origin.object) })
}

/// Acquires the lock for a `delta` of 1, and releases it for -1.
pub fn change_hold_count(cx: &mut Interpreter, monitor: ValueId, delta: i64) -> ValueId {
    let Some(lock) = identify(cx, monitor).filter(|_| cx.context.task.is_none()) else { return ValueId::TOP };
    let counts = cx.locks.counts.unwrap_or_else(|| memory::allocate_preexisting(cx, None, ObjectKind::Library));
    cx.locks.counts = Some(counts);
    let slot = Slot::Element(cx.locks.locks.insert_full(lock).0 as u32);
    let count = (read_count(cx, counts, slot) + delta).max(0);
    let count = cx.values.add_int(count);
    memory::overwrite_slot(cx, counts, slot, count);
    if delta > 0 {
        cx.record_event(EventKind::LockAcquisition(lock));
    }
    ValueId::TOP
}

fn read_count(cx: &mut Interpreter, counts: ObjectId, slot: Slot) -> i64 {
    let count = memory::read_slot(cx, counts, slot);
    cx.find_unique_int(count).unwrap_or(0)
}

/// Records for each held lock that the thread runs the code of `target`.
pub fn record_use_under_locks(cx: &mut Interpreter, target: SummaryKey) {
    let Some(counts) = cx.locks.counts.filter(|_| !cx.context.point.path_flags.is_low_confidence()) else { return };
    for index in 0..cx.locks.locks.len() {
        if read_count(cx, counts, Slot::Element(index as u32)) > 0 {
            cx.record_event(EventKind::UseUnderLock(cx.locks.locks[index], target));
        }
    }
}
