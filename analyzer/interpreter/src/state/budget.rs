//! Counts the steps of an evaluation against its limits.

use crate::limits::LIMITS;
use clinit_ir::MethodId;
use rustc_hash::FxHashMap;

/// A method that is rolled back this often is not evaluated speculatively again.
const MAX_ROLLBACK_COUNT: u8 = 2;

pub struct Budget {
    pub steps: u64,
    step_limit: u64,
    reserve_steps: u64,
    /// The step at which the innermost speculative call is rolled back.
    pub speculative_step_limit: Option<u64>,
    /// By method, body, and whether the calls had the short step limit.
    rollback_counts: FxHashMap<(MethodId, u32, bool), u8>,
}

impl Budget {
    pub fn new(step_limit: u64) -> Self {
        Self {
            steps: 0,
            step_limit,
            reserve_steps: step_limit / 10,
            speculative_step_limit: None,
            rollback_counts: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) {
        self.steps += steps as u64;
    }

    /// Lowers the limit for steps that a real execution is unlikely to take.
    pub fn charge_unlikely_steps(&mut self, steps: usize) {
        self.step_limit = self.step_limit.saturating_sub(LIMITS.unlikely_step_cost * steps as u64);
    }

    pub fn extend_limit(&mut self, instruction_count: usize) {
        self.step_limit += LIMITS.steps_per_own_instruction * instruction_count as u64;
    }

    #[inline]
    pub fn is_speculation_limit_exceeded(&self) -> bool {
        self.speculative_step_limit.is_some_and(|limit| self.steps > limit)
    }

    /// Inside a speculative call only its own limit counts.
    pub fn is_exhausted(&self) -> bool {
        self.speculative_step_limit.is_none() && self.steps > self.step_limit
    }

    pub fn get_iteration_limit(&self) -> u32 {
        if self.is_exhausted() { 1 } else { LIMITS.fixed_point_iterations }
    }

    /// The steps for one call after the exhaustion of the budget.
    pub fn get_reserve_share(&self) -> u64 {
        (self.reserve_steps / 2).max(LIMITS.min_call_steps)
    }

    pub fn spend_reserve(&mut self, steps: u64) {
        self.reserve_steps = self.reserve_steps.saturating_sub(steps);
    }

    pub fn allows_speculation(&self, method: MethodId, body: u32, is_short: bool) -> bool {
        self.rollback_counts.get(&(method, body, is_short)).is_none_or(|&count| count < MAX_ROLLBACK_COUNT)
    }

    pub fn record_rollback(&mut self, method: MethodId, body: u32, is_short: bool) {
        *self.rollback_counts.entry((method, body, is_short)).or_default() += 1;
    }
}
