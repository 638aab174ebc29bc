//! Lazy parsing does not change the findings.

use crate::cases;
use clinit_database::Inputs;
use clinit_native_image::AnalysisHost;
use clinit_native_image::Coverage;
use clinit_rules::{Settings, lint_analysis};
use rayon::prelude::*;
use std::path::Path;

#[test]
fn parsing_everything_gives_the_same_findings() {
    let compare_findings = |case: &Path| {
        let project = cases::copy_case(case);
        let [lazy, eager] =
            [Coverage::Hazards, Coverage::AllClasses].map(|coverage| collect_findings(&project.path("."), coverage));
        assert_eq!(lazy, eager, "{}", case.display());
        lazy.len()
    };
    assert!(cases::list_cases().par_iter().map(|case| compare_findings(case)).sum::<usize>() > 0);
}

fn collect_findings(directory: &Path, coverage: Coverage) -> Vec<String> {
    let workspace = AnalysisHost::open(Inputs { paths: vec![directory.to_owned()], ..Inputs::default() }).unwrap();
    let program = workspace.program();
    if coverage == Coverage::AllClasses {
        program
            .classes()
            .application_classes()
            .flat_map(|class| program.declarations().methods(class))
            .for_each(|method| _ = program.bodies().code(method));
    }
    let report = lint_analysis(&workspace.analyze(coverage), &Settings::default(), None);
    report.findings.iter().map(|found| format!("{} {:?} {}", found.rule.name, found.severity, found.message)).collect()
}
