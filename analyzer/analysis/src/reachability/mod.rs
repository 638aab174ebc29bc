//! Finds the code and static fields of an image by rapid type analysis: a virtual call goes to the classes that reachable
//! code instantiates.

mod dispatch;
mod folding;
mod lexical;
mod solver;
mod successors;

pub use solver::{Reachability, Root, build_reachability_trace};

use clinit_database::ModuleClassPath;
use clinit_database::{ClassOrigin, Program};
use clinit_ir::{ClassId, Constant, FieldId, MethodId, Name};

/// Something that reachable code does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    Initialize(ClassId),
    Instantiate(ClassId),
    /// It names the class without initializing it.
    Reference(ClassId),
    /// It may use any member of the class through reflection.
    Reflect(ClassId),
    /// It reads a static field.
    Read(FieldId),
    DirectCall(MethodId),
    VirtualCall(MethodId),
    /// It calls a method of this name on a receiver whose type is unresolved.
    UnresolvedCall(Name),
}

impl Fact {
    /// The same fact about the version of the library that `class_path` has.
    fn link(self, class_path: ModuleClassPath) -> Option<Self> {
        match self {
            Self::Initialize(class) => class_path.link_class(class).map(Self::Initialize),
            Self::Instantiate(class) => class_path.link_class(class).map(Self::Instantiate),
            Self::Reference(class) => class_path.link_class(class).map(Self::Reference),
            Self::Reflect(class) => class_path.link_class(class).map(Self::Reflect),
            Self::Read(field) => class_path.link_field(field).map(Self::Read),
            Self::DirectCall(method) => class_path.link_method(method).map(Self::DirectCall),
            Self::VirtualCall(method) => class_path.link_method(method).map(Self::VirtualCall),
            Self::UnresolvedCall(_) => Some(self),
        }
    }

    pub fn class(self) -> Option<ClassId> {
        match self {
            Self::Initialize(class) | Self::Instantiate(class) | Self::Reference(class) | Self::Reflect(class) => {
                Some(class)
            }
            Self::Read(field) => Some(field.class),
            Self::DirectCall(method) | Self::VirtualCall(method) => Some(method.class),
            Self::UnresolvedCall(_) => None,
        }
    }
}

/// The process that runs the code. A field that only the builder reads is not in the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Image,
    Builder,
}

pub type Node = (Fact, Phase);

/// The classes whose code a walk enters. It records the facts about other classes, for a later walk to start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Application,
    /// As `Application`, but source files are scanned for identifiers, and not lowered.
    ApplicationFiles,
    Dependencies,
}

/// What reachability depends on in the configuration of an image.
pub trait ImageModel: Sync {
    fn get_class_path(&self) -> ModuleClassPath<'_>;

    fn is_initialized_at_build_time(&self, class: ClassId) -> bool;

    /// The constant that the builder leaves in a static final `field` of a build-time class.
    fn find_build_time_constant(&self, field: FieldId) -> Option<Constant>;

    /// The classes that the initializer of `class` triggers by reflection in the builder, on computed names too, each with
    /// whether an instance of it is retained.
    fn list_reflective_triggers(&self, class: ClassId) -> Vec<(ClassId, bool)>;

    /// Whether the image has other code, or none, in place of `method`.
    fn is_substituted(&self, method: MethodId) -> bool;

    /// Whether a framework may register for reflection the application classes that the code names.
    fn generates_metadata(&self) -> bool;
}

fn is_in_scope(program: &Program, scope: Scope, class: ClassId) -> bool {
    match program.classes().origin(class) {
        ClassOrigin::Main => scope != Scope::Dependencies,
        ClassOrigin::Dependency => scope == Scope::Dependencies,
        ClassOrigin::Test | ClassOrigin::Platform => false,
    }
}
