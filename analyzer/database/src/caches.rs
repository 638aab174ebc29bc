//! The per-class caches of all query groups, which grow and are invalidated together.

use crate::class_cache::ClassCache;
use crate::declarations::ClassData;
use crate::hierarchy::HierarchyData;
use crate::loader::ClassFileCache;
use crate::members::FunctionalMethodCache;
use clinit_ir::ClassId;

#[derive(Default)]
pub struct Caches {
    pub class_files: ClassFileCache,
    pub declarations: ClassCache<ClassData>,
    pub hierarchy: ClassCache<HierarchyData>,
    pub functional_methods: FunctionalMethodCache,
}

impl Caches {
    pub fn resize(&mut self, class_count: usize) {
        self.class_files.resize(class_count);
        self.declarations.resize(class_count);
        self.hierarchy.resize(class_count);
        self.functional_methods.resize(class_count);
    }

    /// A parsed class file depends on no other class, and stays valid.
    pub fn invalidate(&mut self, class: ClassId) {
        self.declarations.invalidate(class);
        self.hierarchy.invalidate(class);
        self.functional_methods.invalidate(class);
    }

    pub fn invalidate_all(&mut self) {
        self.declarations.invalidate_all();
        self.hierarchy.invalidate_all();
        self.functional_methods.invalidate_all();
    }
}
