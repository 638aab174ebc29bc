//! The tasks that an evaluation has started, and the locks that it has used.

use crate::domain::ObjectId;
use crate::summary::{Lock, TaskId};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Default)]
pub struct Tasks {
    pub count: u32,
    /// The tasks that a wait on an object waits for, each with the index of the event at which it releases the waiter.
    pub by_object: FxHashMap<ObjectId, Vec<(TaskId, u32)>>,
}

impl Tasks {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }
}

#[derive(Default)]
pub struct LockTable {
    pub locks: IndexSet<Lock, FxBuildHasher>,
    /// Has the hold count of each lock as an element, so that the counts fork and join with the heap.
    pub counts: Option<ObjectId>,
}
