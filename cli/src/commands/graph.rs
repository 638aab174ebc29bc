//! `clinit-lint graph [PATH...]`

use super::result::CommandResult;
use crate::graph::{GraphListing, Subgraph, dot, html};
use crate::json_text::to_json;
use crate::load::ProjectArguments;
use clap::{Args, ValueEnum};
use clinit_native_image::Coverage;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Args)]
pub struct Arguments {
    /// The format of the graph
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write the graph to FILE
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Keep only this class, its cycle, what it triggers and what triggers it
    #[arg(long, value_name = "CLASS")]
    class: Option<String>,
    /// The maximum distance from --class, in edges
    #[arg(long, value_name = "N", default_value_t = 1, requires = "class")]
    depth: usize,
    #[command(flatten)]
    project: ProjectArguments,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Dot,
    Json,
    Html,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let loaded = arguments.project.load()?;
    let analysis = loaded.workspace.analyze(Coverage::AllClasses);
    let mut graph = Subgraph::new(&analysis);
    if let Some(class) = &arguments.class {
        graph.restrict_to_neighborhood(class, arguments.depth)?;
    }
    let text = match arguments.format {
        Format::Dot => dot::render_graph(&GraphListing::new(&graph)),
        Format::Json => to_json(&GraphListing::new(&graph)),
        Format::Html => html::render_graph(&graph, &loaded.paths),
    };
    loaded.finish();
    loaded.write_output(&text, arguments.output.as_deref()).map(|()| ExitCode::SUCCESS)
}
