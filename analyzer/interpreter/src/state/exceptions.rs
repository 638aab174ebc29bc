//! The exception handlers in scope, and the exceptions on their way to them.

use crate::domain::{PathFlags, ValueId, VersionId};
use clinit_ir::{ClassId, Handler};

pub struct ThrownException {
    pub exception: ValueId,
    pub heap: VersionId,
    pub abnormal: PathFlags,
}

pub struct HandlerScope<'a> {
    pub handlers: &'a [Handler],
    /// The class whose code has the handlers.
    pub class: ClassId,
    /// The index in `thrown` of the first exception that was thrown in this scope.
    first_thrown: usize,
}

#[derive(Default)]
pub struct Exceptions<'a> {
    /// The innermost last.
    pub scopes: Vec<HandlerScope<'a>>,
    pub thrown: Vec<ThrownException>,
    /// The number of operations so far that may throw an exception of the JDK's.
    pub library_operation_count: u32,
    /// The number of operations so far that may throw any exception.
    pub unknown_operation_count: u32,
}

impl<'a> Exceptions<'a> {
    pub fn enter_scope(&mut self, handlers: &'a [Handler], class: ClassId) {
        self.scopes.push(HandlerScope { handlers, class, first_thrown: self.thrown.len() });
    }

    /// The exceptions that have been thrown in the innermost scope and not yet dispatched.
    pub fn list_undispatched(&self) -> &[ThrownException] {
        self.scopes.last().and_then(|scope| self.thrown.get(scope.first_thrown..)).unwrap_or_default()
    }

    pub fn mark_dispatched(&mut self) {
        let thrown_count = self.thrown.len();
        self.scopes.last_mut().into_iter().for_each(|scope| scope.first_thrown = thrown_count);
    }

    /// Whether the normal path has thrown one of the exceptions from the index `first` on.
    pub fn has_normal_throw(&self, first: usize) -> bool {
        self.thrown[first..].iter().any(|thrown| !thrown.abnormal.is_abnormal())
    }

    /// Whether some handler in scope can end without throwing.
    pub fn has_recovering_handler(&self) -> bool {
        self.scopes.iter().flat_map(|scope| scope.handlers).any(|handler| !handler.always_throws)
    }
}
