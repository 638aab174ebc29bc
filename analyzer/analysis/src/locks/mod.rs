//! Deadlocks between a lock and the initialization of a class.

mod deadlocks;
mod holders;
mod locking_methods;
mod supplied_class;
mod waiters;

pub use deadlocks::{LockDeadlock, LockDeadlocks, SuppliedClassDeadlock, find_lock_deadlocks};
pub use waiters::LockWait;
