//! Storage for per-class query results.

use clinit_ir::{ClassId, ensure_stack};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::sync::OnceLock;

/// One `T` for each class, allocated on first access, since most classes of a dependency are never accessed.
#[derive(Default)]
pub struct ClassCache<T>(Vec<OnceLock<Box<T>>>);

impl<T: Default + Send> ClassCache<T> {
    pub fn get(&self, class: ClassId) -> &T {
        self.0[class.0 as usize].get_or_init(Box::default)
    }

    /// `None` if the entry of `class` is not allocated.
    pub fn get_mut(&mut self, class: ClassId) -> Option<&mut T> {
        self.0[class.0 as usize].get_mut().map(Box::as_mut)
    }

    /// The allocated entries.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (ClassId, &mut T)> {
        (0..).map(ClassId).zip(&mut self.0).filter_map(|(class, entry)| Some((class, &mut **entry.get_mut()?)))
    }

    pub fn par_iter_mut(&mut self) -> impl ParallelIterator<Item = (ClassId, &mut T)> {
        let entries = self.0.par_iter_mut().enumerate();
        entries.filter_map(|(index, entry)| Some((ClassId(index as u32), &mut **entry.get_mut()?)))
    }

    pub fn resize(&mut self, class_count: usize) {
        self.0.resize_with(class_count, OnceLock::new);
    }

    pub fn invalidate(&mut self, class: ClassId) {
        self.0[class.0 as usize].take();
    }

    pub fn invalidate_all(&mut self) {
        self.0.par_iter_mut().for_each(|entry| _ = entry.take());
    }
}

/// Initializes `cell` with a query that invalid code can make cyclic. Returns `None` to the call that closes a cycle.
///
/// No lock is held during `compute`, so two threads that enter a cycle at different points cannot deadlock.
pub fn get_or_init_acyclic<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> Option<&T> {
    thread_local! {
        static IN_PROGRESS: RefCell<FxHashSet<usize>> = RefCell::default();
    }
    let address = std::ptr::from_ref(cell).addr();
    if cell.get().is_none() && IN_PROGRESS.with_borrow_mut(|cells| cells.insert(address)) {
        _ = cell.set(ensure_stack(compute));
        IN_PROGRESS.with_borrow_mut(|cells| cells.remove(&address));
    }
    cell.get()
}
