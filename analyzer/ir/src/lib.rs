//! The intermediate representation that source code and class files are both lowered to.

mod builder;
mod code;
mod constant;
mod declarations;
mod names;
mod operator;
mod resolver;
mod span;
mod stack;
mod types;

pub use builder::BodyBuilder;
pub use code::{
    BasicBlock, BlockId, Body, CallKind, Callee, Handler, Instruction, Loop, LoweredMethod, MethodCode, Op, Register,
    Terminator,
};
pub use constant::Constant;
pub use declarations::{AccessFlags, Annotation, ClassHeader, Field, FieldId, MethodId, MethodOrigin, MethodSignature};
pub use names::{ClassId, Name, package_of, simple_name};
pub use operator::{MAX_STRING_LENGTH, Operator};
pub use resolver::{ClassResolver, DeclarationResolver, Linker, MemberResolver, Methods, Resolver, TypeResolver};
pub use span::{CodeLocation, Span, TextChange};
pub use stack::ensure_stack;
pub use types::{Assignability, Primitive, Type};
