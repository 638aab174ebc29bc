//! The cache key of a summary.

use clinit_database::Program;
use clinit_ir::{ClassId, Constant, MethodId};
use internment::Intern;

/// What is evaluated. A `Summary` depends only on its key, the `TargetEnvironment` and the `Program`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SummaryKey {
    ClassInitializer(ClassId),
    /// An expensive static call without object arguments, evaluated exactly and once for all callers.
    SharedCall {
        method: MethodId,
        arguments: Intern<Vec<SharedArgument>>,
        /// The number of shared calls that enclose this one.
        depth: u8,
    },
    /// An over-approximation of any call of a method or lambda on a receiver of this class.
    Fallback {
        method: MethodId,
        body: u32,
        receiver: Option<ClassId>,
    },
    /// A method and all its lambdas, to find the arguments with which it calls tracked APIs.
    CallSiteScan(MethodId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SharedArgument {
    Constant(Constant),
    /// A string or class that the summary takes as a parameter.
    NonNull,
    Unknown,
}

impl SummaryKey {
    /// `None` for a class without a static initializer.
    pub fn method(&self, program: &Program) -> Option<MethodId> {
        match *self {
            Self::ClassInitializer(class) => program.declarations().static_initializer(class),
            Self::SharedCall { method, .. } | Self::Fallback { method, .. } | Self::CallSiteScan(method) => {
                Some(method)
            }
        }
    }

    /// The class that declares the evaluated code.
    pub fn declaring_class(&self) -> ClassId {
        match *self {
            Self::ClassInitializer(class) => class,
            Self::SharedCall { method, .. } | Self::Fallback { method, .. } | Self::CallSiteScan(method) => {
                method.class
            }
        }
    }

    pub fn initialized_class(&self) -> Option<ClassId> {
        match *self {
            Self::ClassInitializer(class) => Some(class),
            _ => None,
        }
    }

    /// A key that orders summaries independently of the numbering of classes.
    pub fn get_sort_key<'p>(&self, program: &'p Program) -> impl Ord + Send + use<'p> {
        let get_class_key = |class| (program.classes().name(class).as_str(), program.classes().path(class).as_os_str());
        let format_argument = |argument: &SharedArgument| match argument {
            SharedArgument::Constant(Constant::Class(name, _)) => format!("class {name}"),
            other => format!("{other:?}"),
        };
        let variant = match self {
            Self::ClassInitializer(_) => (0, 0, None, Vec::new()),
            Self::SharedCall { arguments, depth, .. } => {
                (1, u32::from(*depth), None, arguments.iter().map(format_argument).collect())
            }
            Self::Fallback { body, receiver, .. } => (2, *body, receiver.map(get_class_key), Vec::new()),
            Self::CallSiteScan(_) => (3, 0, None, Vec::new()),
        };
        let method = self.initialized_class().is_none().then(|| self.method(program)).flatten();
        (
            get_class_key(self.declaring_class()),
            method.map(|method| (method.name.as_str(), method.overload_index)),
            variant,
        )
    }
}
