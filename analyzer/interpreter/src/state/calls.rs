//! What the calls so far have left for later ones.

use crate::domain::{PathFlags, ValueId};
use crate::summary::{FallbackCall, SummaryKey, TaskId};
use clinit_ir::{BlockId, ClassId, MethodId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub type MemoKey = (MethodId, SmallVec<ValueId, 4>, PathFlags, Option<TaskId>, Option<ClassId>);

#[derive(Default)]
pub struct CallRecords {
    /// The latest object of each class, for virtual calls on unknown receivers.
    pub instances: IndexMap<ClassId, ValueId, FxBuildHasher>,
    /// The results of calls that neither read nor changed mutable state, and whether each may throw.
    pub memoized_results: IndexMap<MemoKey, (ValueId, bool), FxBuildHasher>,
    pub explored_error_blocks: IndexSet<(MethodId, u32, BlockId), FxBuildHasher>,
    pub initialized_switch_tables: IndexSet<(ClassId, PathFlags), FxBuildHasher>,
    pub fallback_calls: Vec<FallbackCall>,
    /// The calls of one fallback summary on equally certain paths share an entry of `fallback_calls`.
    pub fallback_indexes: FxHashMap<(SummaryKey, PathFlags), u32>,
    /// For each method, the number of its calls that were too expensive to inline.
    pub shared_call_counts: FxHashMap<MethodId, u32>,
    /// The methods whose shared summary does not apply in this evaluation.
    pub unshareable_methods: FxHashSet<MethodId>,
    pub parameter_calls: IndexSet<MethodId, FxBuildHasher>,
    pub needs_constant_arguments: bool,
    /// The allocation sites of the streams and views whose items are being listed.
    pub active_sequences: Vec<clinit_ir::CodeLocation>,
    /// The values that have been stored in the objects that the root takes as parameters.
    pub stored_in_parameters: ValueId,
    /// A call that the depth limit can roll back is in progress.
    pub is_depth_guarded: bool,
    pub is_in_short_call: bool,
}

impl CallRecords {
    pub fn take_checkpoint(&self) -> [usize; 4] {
        [
            self.instances.len(),
            self.memoized_results.len(),
            self.explored_error_blocks.len(),
            self.initialized_switch_tables.len(),
        ]
    }

    pub fn roll_back(&mut self, checkpoint: [usize; 4]) {
        self.instances.truncate(checkpoint[0]);
        self.memoized_results.truncate(checkpoint[1]);
        self.explored_error_blocks.truncate(checkpoint[2]);
        self.initialized_switch_tables.truncate(checkpoint[3]);
    }
}
