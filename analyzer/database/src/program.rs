//! Owns the class table and the caches, and hands out each group of queries as a view of them.

use crate::bodies::Bodies;
use crate::caches::Caches;
use crate::class_table::ClassTable;
use crate::declarations::Declarations;
use crate::hierarchy::Hierarchy;
use crate::loader::Loader;
use crate::members::Members;
use crate::problems::ProblemLog;
use crate::typing::Typing;
use crate::unit::{Unit, UnitId};
use clinit_ir::{ClassId, Span};
use clinit_text::Problem;
use rustc_hash::FxHashMap;
use std::path::PathBuf;

pub struct Program {
    pub(crate) classes: ClassTable,
    pub(crate) caches: Caches,
    /// For each service, the class names that `META-INF/services` lists.
    pub(crate) service_providers: FxHashMap<String, Vec<String>>,
    problems: ProblemLog,
}

/// A program that has only the JDK index.
impl Default for Program {
    fn default() -> Self {
        let (classes, mut caches) = (ClassTable::with_jdk_index(), Caches::default());
        caches.resize(classes.id_count());
        Self { classes, caches, service_providers: FxHashMap::default(), problems: ProblemLog::default() }
    }
}

impl Program {
    #[inline]
    pub fn classes(&self) -> &ClassTable {
        &self.classes
    }

    #[inline]
    pub fn loader(&self) -> Loader<'_> {
        Loader { classes: &self.classes, problems: &self.problems, resolver: self, cache: &self.caches.class_files }
    }

    #[inline]
    pub fn declarations(&self) -> Declarations<'_> {
        Declarations { loader: self.loader(), cache: &self.caches.declarations }
    }

    #[inline]
    pub fn bodies(&self) -> Bodies<'_> {
        Bodies { declarations: self.declarations() }
    }

    #[inline]
    pub fn hierarchy(&self) -> Hierarchy<'_> {
        Hierarchy { declarations: self.declarations(), cache: &self.caches.hierarchy }
    }

    #[inline]
    pub fn typing(&self) -> Typing<'_> {
        Typing { hierarchy: self.hierarchy() }
    }

    #[inline]
    pub fn members(&self) -> Members<'_> {
        Members { typing: self.typing(), cache: &self.caches.functional_methods }
    }

    pub fn problems(&self) -> &ProblemLog {
        &self.problems
    }

    pub fn add_unit(&mut self, unit: Unit) -> UnitId {
        let id = self.classes.add_unit(unit);
        self.caches.resize(self.classes.id_count());
        id
    }

    pub fn add_service_providers<'n>(&mut self, service: &str, names: impl Iterator<Item = &'n str>) {
        self.service_providers.entry(service.to_owned()).or_default().extend(names.map(str::to_owned));
    }

    /// Each service name with the names of its providers, in no order.
    pub fn list_services(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.service_providers.iter().map(|(service, providers)| (service.as_str(), providers.as_slice()))
    }

    pub fn find_service_providers(&self, service: ClassId) -> impl Iterator<Item = &str> {
        self.service_providers.get(self.classes.name(service).as_str()).into_iter().flatten().map(String::as_str)
    }

    /// The reported problems, and the syntax errors in the declarations that have been parsed so far.
    pub fn collect_problems(&self) -> Vec<Problem> {
        let mut problems = self.problems.to_vec();
        problems.extend(self.classes.units().filter_map(|(_, unit)| find_syntax_error(unit)));
        problems
    }
}

fn find_syntax_error(unit: &Unit) -> Option<Problem> {
    let file = unit.loaded_file()?;
    let (offset, cause) = file.syntax_error()?;
    let line = file.locate(PathBuf::new(), Span { start: offset, end: offset }).start.line;
    let message = format!("syntax error: {cause}; the file is analyzed as far as it parses");
    Some(Problem { path: unit.path.clone(), line: Some(line), message })
}
