//! The parts of the interpreter's state. Each does its own bookkeeping and knows nothing of the others.

mod budget;
mod call_stack;
mod calls;
mod event_log;
mod exceptions;
mod imports;
mod methods;
mod statics;
mod threads;

pub use budget::Budget;
pub use call_stack::{Activation, CallStack};
pub use calls::CallRecords;
pub use event_log::EventLog;
pub use exceptions::{Exceptions, ThrownException};
pub use imports::Imports;
pub use methods::MethodCache;
pub use statics::{StaticField, StaticFields};
pub use threads::{LockTable, Tasks};
