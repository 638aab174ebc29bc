//! Which values of a summary can lead to a hazard. Few do, so a search for hazards can skip the others.

use super::Summary;
use crate::domain::{ValueId, ValueNode};
use clinit_ir::ensure_stack;

impl Summary {
    /// False if no hazard is reachable from `value`, through any operand, slot or import.
    pub fn may_reach_hazard(&self, value: ValueId) -> bool {
        let compute = || ensure_stack(|| self.compute_hazard_reachability());
        value.table_index().is_some_and(|index| self.hazard_reachability.get_or_init(compute)[index])
    }

    fn compute_hazard_reachability(&self) -> Box<[bool]> {
        let mut is_reached = vec![false; self.values.node_count()].into_boxed_slice();
        let mut worklist: Vec<ValueId> = self.values.list_ids().filter(|&id| self.is_hazard_source(id)).collect();
        if worklist.is_empty() {
            return is_reached;
        }
        let mut uses: Vec<(ValueId, ValueId)> = Vec::new();
        for user in self.values.list_ids() {
            let mut add_use =
                |used: ValueId| uses.extend((!self.values.is_untainted_scalar(used)).then_some((used, user)));
            match self.values.node(user) {
                ValueNode::Join(first, second) | ValueNode::Tainted { value: first, taint: second } => {
                    [first, second].into_iter().for_each(add_use);
                }
                ValueNode::Abnormal(value, _) | ValueNode::Predicate(value) => add_use(value),
                ValueNode::Object(id) => self.object(id).list_slots().for_each(|(_, value)| add_use(value)),
                _ => {}
            }
        }
        uses.sort_unstable();
        while let Some(value) = worklist.pop() {
            if value.table_index().is_some_and(|index| !std::mem::replace(&mut is_reached[index], true)) {
                let users = &uses[uses.partition_point(|&(used, _)| used < value)..];
                worklist.extend(users.iter().take_while(|&&(used, _)| used == value).map(|&(_, user)| user));
            }
        }
        is_reached
    }

    /// Whether `value` is a hazard, or comes from another summary that may have one for it.
    fn is_hazard_source(&self, value: ValueId) -> bool {
        let get_import = |index: u32| &self.imports[index as usize].summary;
        match self.values.node(value) {
            ValueNode::Hazard(_) | ValueNode::UnknownStatic(_) | ValueNode::CallResult(_) => true,
            ValueNode::Imported { import, value } => get_import(import).may_reach_hazard(value),
            ValueNode::Object(id) => self.object(id).origin.is_some_and(|origin| {
                let summary = get_import(origin.import);
                summary.may_reach_hazard(summary.object(origin.object).value)
            }),
            _ => false,
        }
    }
}
