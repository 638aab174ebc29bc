//! Protection against stack overflow on deeply nested input.

/// Calls `recurse`, on a new stack segment if the current one is nearly exhausted.
pub fn ensure_stack<T>(recurse: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, recurse)
}
