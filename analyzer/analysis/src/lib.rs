//! The class initialization graph, and the analyses on it. Independent of any Native Image policy.

mod call_sites;
mod cycles;
mod deadlocks;
mod entry_points;
mod entry_selection;
mod graph;
mod heap_scan;
mod order;
mod paths;
mod reachability;
mod side_effects;
mod simulation;
mod summaries;
mod thread_deadlocks;
mod trace;
mod trace_tree;
mod traversal;
mod uninitialized_reads;

pub use call_sites::{CallSite, find_call_sites, find_call_sites_in, find_methods_mentioning, find_native_methods};
pub use cycles::{Cycle, find_cycles};
pub use deadlocks::{Deadlock, find_deadlocks, find_remaining_deadlocks};
pub use graph::{Edge, InitializationGraph, Node, NodeId};
pub use heap_scan::{HeapScan, HeapScanOptions, RetainedKind, RetainedValue, scan_static_heap};
pub use order::{InitializationFailure, InitializationOrder, compute_initialization_order};
pub use paths::{ClassEdge, NextEdges};
pub use reachability::{Reachability, ReachabilityFact, list_method_facts};
pub use side_effects::{SideEffect, find_side_effects};
pub use simulation::UninitializedRead;
pub use summaries::SummaryProvider;
pub use thread_deadlocks::{ThreadDeadlock, find_thread_deadlocks};
pub use trace::{TraceStep, TraceStepKind, build_call_trace, build_path_trace};
pub use trace_tree::TraceTree;
pub use traversal::{ReverseGraph, Worklist};
pub use uninitialized_reads::find_uninitialized_reads;
