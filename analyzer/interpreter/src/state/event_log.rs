//! Records the events of an evaluation, and the calls that lead to them.

use crate::domain::{PathFlags, ProgramPoint};
use crate::summary::{Event, EventKind, InlinedCall, Lock, SummaryKey, TaskId};
use clinit_ir::{ClassId, FieldId};
use rustc_hash::FxHashMap;

/// The reads of one field that are recorded on equally certain paths, since a harmless read may precede a harmful one.
const MAX_READ_COUNT_PER_FIELD: u8 = 4;

/// What makes two events repetitions of each other.
#[derive(Clone, PartialEq, Eq, Hash)]
enum EventKey {
    Initialize(ClassId),
    Read(FieldId),
    Call(SummaryKey),
    Lock(Lock, Option<SummaryKey>),
}

#[derive(Default)]
pub struct EventLog {
    pub events: Vec<Event>,
    pub calls: Vec<InlinedCall>,
    /// The calls below this index are referred to, and outlive their return.
    pinned_call_count: usize,
    /// For each key, the flags of its most certain event, and the number of its events.
    recorded_paths: FxHashMap<(EventKey, Option<TaskId>), (PathFlags, u8)>,
}

impl EventKey {
    fn from_kind(kind: &EventKind) -> Option<Self> {
        match kind {
            EventKind::ClassTrigger(class, _) => Some(Self::Initialize(*class)),
            EventKind::StaticRead(field) => Some(Self::Read(*field)),
            EventKind::SharedCall(key) => Some(Self::Call(*key)),
            EventKind::LockAcquisition(lock) => Some(Self::Lock(*lock, None)),
            EventKind::UseUnderLock(lock, target) => Some(Self::Lock(*lock, Some(*target))),
            _ => None,
        }
    }
}

impl EventLog {
    /// Keeps the calls that lead to `point`.
    pub fn pin(&mut self, point: ProgramPoint) -> ProgramPoint {
        self.pinned_call_count = self.pinned_call_count.max(point.call_index.map_or(0, |call| call as usize + 1));
        point
    }

    pub fn enter_call(&mut self, call: InlinedCall) -> u32 {
        self.calls.push(call);
        self.calls.len() as u32 - 1
    }

    pub fn leave_call(&mut self, index: u32) {
        self.calls.truncate(self.pinned_call_count.max(index as usize));
    }

    /// Records an event unless it repeats one on a path that is at least as certain.
    #[inline]
    pub fn record(&mut self, event: Event) {
        if let Some(key) = EventKey::from_kind(&event.kind) {
            let (flags, is_read) = (event.point.path_flags, matches!(key, EventKey::Read(_)));
            let unrecorded = (PathFlags::from_bits_retain(u8::MAX), 0);
            let (path, count) = self.recorded_paths.entry((key, event.task)).or_insert(unrecorded);
            if flags.bits() < path.bits() {
                *path = flags;
            } else if !is_read || *count >= MAX_READ_COUNT_PER_FIELD || flags.is_low_confidence() {
                return;
            }
            *count = count.saturating_add(1);
        }
        self.pin(event.point);
        self.events.push(event);
    }

    pub fn has_read(&self, field: FieldId) -> bool {
        self.recorded_paths.contains_key(&(EventKey::Read(field), None))
    }

    pub fn truncate(&mut self, event_count: usize) {
        for event in self.events.drain(event_count..) {
            EventKey::from_kind(&event.kind)
                .into_iter()
                .for_each(|key| _ = self.recorded_paths.remove(&(key, event.task)));
        }
    }
}
