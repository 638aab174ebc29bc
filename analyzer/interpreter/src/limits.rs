//! Every bound on the work of the interpreter, and the ways in which a summary can be incomplete.

/// A step is one instruction, or a comparable amount of work in a library model.
pub struct Limits {
    // Past these, a call is replaced by its fallback summary and the summary is incomplete.
    /// The steps of one initializer or shared method, besides those that its own code adds.
    pub summary_steps: u64,
    /// The steps added for each instruction of the root's top-level class, so that size alone exhausts no budget.
    pub steps_per_own_instruction: u64,
    /// The further cost of a step that depends on undecided conditions in several methods.
    pub unlikely_step_cost: u64,
    /// The steps of a fallback summary, past which its loops get one more iteration.
    pub fallback_steps: u64,
    /// The steps of each call once the budget and a reserve of a tenth of it are spent.
    pub min_call_steps: u64,
    /// The steps of a call that passes an input stream to a dependency. Parsing unknown input yields no known value.
    pub parsing_call_steps: u64,
    /// The length of a call chain, counting only calls from one class to another.
    pub cross_class_depth: u32,
    /// The steps of an initializer that is evaluated inside another one because the two form a cycle.
    pub cyclic_initializer_steps: u64,
    /// The iterations in which a loop with an unknown trip count must reach its fixed point.
    pub fixed_point_iterations: u32,
    /// The nesting of library models that call each other with no program code between them.
    pub model_depth: u32,
    /// The same, once the budget is spent.
    pub exhausted_model_depth: u32,

    // These select between sound strategies. They bound precision, and nothing is left out past them.
    /// The steps after which a call without object arguments is evaluated once for all callers.
    pub sharing_steps: u64,
    /// The length of a chain of shared summaries that request each other.
    pub sharing_depth: u8,
    /// The nesting of cyclic initializers that request summaries. Each request may go around the whole cycle again.
    pub requesting_cyclic_depth: u32,
    /// The steps of a call on an abnormal path or in a fallback summary, before its own fallback summary replaces it.
    pub short_call_steps: u64,
    /// The steps of a call in a call site scan.
    pub scanned_call_steps: u64,
    /// The steps of an initializer that is evaluated inside another one because they share mutable state.
    pub nested_initializer_steps: u64,
    /// The steps after which the result of a call without side effects is memoized.
    pub memoization_steps: u64,
    /// The steps after which a loop with a known trip count is widened, if it allocates objects.
    pub allocating_loop_steps: u64,
    /// The same, if it only computes.
    pub computing_loop_steps: u64,
    /// The same, if some exit of it is undecided.
    pub partly_decided_loop_steps: u64,
    /// The numbers that one value can be before it becomes unknown.
    pub number_set_size: usize,
    /// The combinations of operands to which an operation is applied.
    pub operand_combinations: usize,
    /// The bytes of a computed string. Of a longer one only both ends are kept.
    pub string_bytes: usize,
    /// The length of a primitive array whose elements are tracked by index.
    pub primitive_array_length: i64,
    /// The keys of a sorted map that are told apart by calling a comparator.
    pub compared_key_count: usize,
    /// The classes that a summary lists as owners of the mutable state that it accessed.
    pub state_owner_count: usize,
    /// The branches on hazards whose control dependence one path tracks.
    pub condition_count: usize,
}

pub const LIMITS: Limits = Limits {
    summary_steps: 100_000,
    steps_per_own_instruction: 20,
    unlikely_step_cost: 6,
    fallback_steps: 10_000,
    min_call_steps: 200,
    parsing_call_steps: 5_000,
    cross_class_depth: 200,
    cyclic_initializer_steps: 30_000,
    fixed_point_iterations: 16,
    model_depth: 64,
    exhausted_model_depth: 4,
    sharing_steps: 1_500,
    sharing_depth: 2,
    requesting_cyclic_depth: 2,
    short_call_steps: 100,
    scanned_call_steps: 500,
    nested_initializer_steps: 1_500,
    memoization_steps: 50,
    allocating_loop_steps: 60_000,
    computing_loop_steps: 12_000,
    partly_decided_loop_steps: 3_000,
    number_set_size: 8,
    operand_combinations: 256,
    string_bytes: 2_048,
    primitive_array_length: 4_096,
    compared_key_count: 32,
    state_owner_count: 32,
    condition_count: 8,
};

/// A limit past which the interpreter over-approximates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Limit {
    Steps,
    CallDepth,
    CyclicInitializer,
    FixedPointIterations,
    ModelDepth,
    /// The values of other summaries that the scan of a class's static state visits.
    HeapScan,
}

impl Limit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Steps => "step",
            Self::CallDepth => "call depth",
            Self::CyclicInitializer => "cyclic initializer",
            Self::FixedPointIterations => "loop iteration",
            Self::ModelDepth => "library model depth",
            Self::HeapScan => "heap scan",
        }
    }
}

/// Why a summary does not prove that its class is safe to initialize at build time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Incompleteness {
    /// A call of code that is missing, or whose target is unknown.
    UnanalyzedCall,
    /// A call that changes the process or the file system, or takes a default from them.
    ProcessSideEffect,
    LimitExceeded(Limit),
}
