//! The transfer functions: what each instruction, branch, loop and call does to the abstract state.

pub mod calls;
pub mod dispatch;
pub mod exceptions;
pub mod fallback;
mod flow;
mod frame;
pub mod imports;
mod instructions;
pub mod locks;
mod loops;
pub mod memory;
pub mod operators;
pub mod paths;
mod sharing;
pub mod speculation;
pub mod statics;
mod subsumption;
pub mod types;
