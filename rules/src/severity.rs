//! How likely the harm of a finding is, and what the harm is.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// What the harm of a finding is. Its [`Severity`] says how likely that is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consequence {
    /// `native-image` refuses the build.
    BuildFailure,
    Deadlock,
    /// Code reads `null`, 0 or `false` in place of a field's value.
    UninitializedValue,
    /// The image contains a value of the builder's process.
    FrozenValue,
    /// An action never happens in the image.
    MissingSideEffect,
    /// The image throws or aborts.
    RunTimeFailure,
    /// An option or a suppression has no effect.
    IneffectiveConfiguration,
    /// None yet: no code of the image reaches the hazard.
    UnreachableHazard,
}

impl Consequence {
    pub fn name(self) -> &'static str {
        match self {
            Self::BuildFailure => "build-failure",
            Self::Deadlock => "deadlock",
            Self::UninitializedValue => "uninitialized-value",
            Self::FrozenValue => "frozen-value",
            Self::MissingSideEffect => "missing-side-effect",
            Self::RunTimeFailure => "run-time-failure",
            Self::IneffectiveConfiguration => "ineffective-configuration",
            Self::UnreachableHazard => "unreachable-hazard",
        }
    }
}
