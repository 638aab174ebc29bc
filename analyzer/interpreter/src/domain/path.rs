//! Where an evaluation is, and how certain it is that a real execution gets there.

use clinit_ir::CodeLocation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProgramPoint {
    pub location: CodeLocation,
    /// The index in `Summary::calls` of the call that contains `location`; `None` in the root method.
    pub call_index: Option<u32>,
    pub path_flags: PathFlags,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct PathFlags: u8 {
        /// The path depends on an undecided condition.
        const CONDITIONAL = 1;
        /// It depends on undecided conditions in two methods or more.
        const MULTIPLY_CONDITIONAL = 2;
        /// It depends on undecided conditions in so many methods that it most likely never runs.
        const DEEPLY_CONDITIONAL = 4;
        /// Only the over-approximation that replaces a call past a limit has the path.
        const APPROXIMATED = 8;
        /// The path handles an exception that may never be thrown, or ends in one.
        const ERROR = 16;
        /// The target environment does not take the path, but another system property, class path or state would.
        const NON_DEFAULT = 32;
    }
}

impl PathFlags {
    pub const ABNORMAL: Self = Self::ERROR.union(Self::NON_DEFAULT);
    pub const LOW_CONFIDENCE: Self = Self::ABNORMAL.union(Self::DEEPLY_CONDITIONAL);

    /// The flags of a path that depends on undecided conditions in `method_count` methods.
    pub(crate) fn from_conditional_depth(method_count: u8) -> Self {
        match method_count {
            0 => Self::empty(),
            1 => Self::CONDITIONAL,
            2..5 => Self::CONDITIONAL | Self::MULTIPLY_CONDITIONAL,
            5.. => Self::CONDITIONAL | Self::MULTIPLY_CONDITIONAL | Self::DEEPLY_CONDITIONAL,
        }
    }

    pub fn is_abnormal(self) -> bool {
        self.intersects(Self::ABNORMAL)
    }

    /// Whether a finding on this path is at most a note.
    pub fn is_low_confidence(self) -> bool {
        self.intersects(Self::LOW_CONFIDENCE)
    }
}
