//! Runs the phases of an analysis in order, and holds their results.

use crate::image_contents::ImageContents;
use crate::policies::PolicySet;
use crate::policy::{InitKind, Policy};
use crate::substitutions::Substitutions;
use crate::usage::{AnalysisCache, ImageUsage};
use clinit_analysis::{
    Cycle, HeapScan, HeapScanOptions, InitializationGraph, NodeId, SummaryProvider, find_cycles, scan_static_heap,
};
use clinit_database::{ClassOrigin, Program, SkippedInput, Workspace};
use clinit_interpreter::AbstractObject;
use clinit_ir::ClassId;
use clinit_project::{InitEntry, Project};
use rayon::prelude::*;

/// The class that has the list of all MBean servers in a static field.
pub const MBEAN_SERVER_FACTORY: &str = "javax.management.MBeanServerFactory";

/// Selects the roots of the initialization graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// The application classes with a nontrivial initializer. No other class can cause a finding.
    Hazards,
    /// All application classes.
    AllClasses,
    Class(ClassId),
    /// All application classes and this one, which may be in a dependency.
    AllClassesAnd(ClassId),
}

pub struct Analysis<'w> {
    pub workspace: &'w Workspace,
    pub program: &'w Program,
    pub project: &'w Project,
    pub summaries: SummaryProvider<'w>,
    pub policies: PolicySet<'w>,
    pub usage: ImageUsage<'w>,
    pub graph: InitializationGraph<'w>,
    /// Those that contain an application class.
    pub cycles: Vec<Cycle>,
    substitutions: Substitutions<'w>,
    coverage: Coverage,
}

impl<'w> Analysis<'w> {
    #[tracing::instrument(name = "analyze", skip(summaries, cache))]
    pub(crate) fn new(summaries: SummaryProvider<'w>, cache: &'w AnalysisCache, coverage: Coverage) -> Self {
        cache.extensions.load(summaries.workspace());
        Self::with_policies(summaries, cache, coverage, PolicySet::new(summaries, &cache.extensions))
    }

    /// The analysis of the same workspace, if each policy had the corresponding list of `entries`.
    pub fn with_entries(&self, entries: Vec<Vec<InitEntry>>) -> Self {
        Self::with_policies(self.summaries, self.usage.cache, self.coverage, self.policies.with_entries(entries))
    }

    fn with_policies(
        summaries: SummaryProvider<'w>,
        cache: &'w AnalysisCache,
        coverage: Coverage,
        policies: PolicySet<'w>,
    ) -> Self {
        let (workspace, program) = (summaries.workspace(), summaries.program());
        let substitutions = Substitutions::new(program, &policies);
        let usage = ImageUsage::new(summaries, cache, &policies, &substitutions);
        let mut roots = match coverage {
            Coverage::Hazards => list_classes_with_initializer(program),
            Coverage::AllClasses => program.classes().application_classes().collect(),
            Coverage::Class(class) => vec![class],
            Coverage::AllClassesAnd(class) => program.classes().application_classes().chain([class]).collect(),
        };
        roots.extend(usage.list_graph_roots(&policies));
        let graph = InitializationGraph::build_graph(summaries, roots);
        let (project, cycles) = (workspace.project(), find_cycles(&graph));
        let mut analysis =
            Self { workspace, program, project, summaries, policies, usage, graph, cycles, substitutions, coverage };
        for index in 0..project.images.len() {
            if !analysis.usage.has_reachability(index) && analysis.may_have_build_time_finding(index) {
                analysis.usage.compute_reachability(&analysis.policies, &analysis.substitutions, index, false);
            }
        }
        analysis
    }

    /// Whether a build-time class of the application has a hazard or retains a run-time object. If none does, the
    /// reachability of the image changes no finding.
    fn may_have_build_time_finding(&self, image_index: usize) -> bool {
        let policy = &self.policies[image_index];
        let is_suspect = |&(node, class): &(NodeId, ClassId)| {
            let is_included_object = &|object: &AbstractObject| {
                object.class.is_some_and(|class| policy.init_kind(class) > InitKind::Unknown)
            };
            let options = HeapScanOptions { is_included_object: Some(is_included_object), ..HeapScanOptions::ALL };
            policy.is_configured_for_build_time(class)
                && self.policies.find_indices(class).contains(&image_index)
                && (!self.graph.node(node).summary.hazards.is_empty()
                    || !self.scan_static_heap(node, options).retained.is_empty())
        };
        let classes =
            self.graph.classes().filter(|&(_, class)| self.program.classes().origin(class) == ClassOrigin::Main);
        classes.collect::<Vec<_>>().par_iter().any(is_suspect)
    }

    /// The Quarkus extensions whose build steps were not read.
    pub fn list_skipped_extensions(&self) -> Vec<SkippedInput> {
        self.usage.cache.extensions.list_skipped_inputs()
    }

    pub fn image_contents(&self) -> ImageContents<'_> {
        ImageContents { workspace: self.workspace, policies: &self.policies, substitutions: &self.substitutions }
    }

    /// [`scan_static_heap`], without the fields that substitutions replace.
    pub fn scan_static_heap(&self, node: NodeId, options: HeapScanOptions) -> HeapScan<'_> {
        let is_excluded_field =
            &|field| (options.is_excluded_field)(field) || self.substitutions.is_field_replaced(field);
        scan_static_heap(&self.graph, node, &HeapScanOptions { is_excluded_field, ..options })
    }

    /// Whether the image of `policy` has code that reads the JDK's list of MBean servers.
    pub fn reads_mbean_servers(&self, policy: &Policy) -> bool {
        const READERS: [(&str, &str); 4] = [
            ("java.lang.management.ManagementFactory", "getPlatformMBeanServer"),
            (MBEAN_SERVER_FACTORY, "createMBeanServer"),
            (MBEAN_SERVER_FACTORY, "findMBeanServer"),
            (MBEAN_SERVER_FACTORY, "releaseMBeanServer"),
        ];
        let (classes, declarations) = (self.program.classes(), self.program.declarations());
        let mut methods = READERS.iter().flat_map(|&(class, name)| {
            classes.find_all(class).iter().flat_map(move |&class| declarations.overloads(class, name.into()))
        });
        methods.any(|method| self.usage.calls_method(policy, method) && !self.substitutions.is_method_replaced(method))
    }
}

fn list_classes_with_initializer(program: &Program) -> Vec<ClassId> {
    let (mut classes, mut compiled) = (Vec::new(), Vec::new());
    for (_, unit) in program.classes().units().filter(|(_, unit)| unit.origin.is_application()) {
        match unit.source() {
            Some(source) => classes.extend(source.initializer_types.iter().map(|&index| unit.classes[index as usize])),
            None => {
                compiled.extend(unit.classes.iter().filter(|&&class| program.classes().origin(class).is_application()))
            }
        }
    }
    classes.retain(|&class| !program.classes().is_superseded(class));
    classes.par_extend(
        compiled.into_par_iter().filter(|&class| program.declarations().static_initializer(class).is_some()),
    );
    classes
}
