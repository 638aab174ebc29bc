//! The hover: when a class is initialized, why, and what it triggers.

use crate::positions::LineIndex;
use crate::session::Session;
use clinit_analysis::ClassEdge;
use clinit_database::{ClassOrigin, Workspace};
use clinit_interpreter::SummaryKey;
use clinit_ir::ClassId;
use clinit_native_image::{Analysis, Coverage, InitKind, Policy};
use clinit_rules::advice::find_build_time_trigger;
use clinit_rules::format_class_name;
use clinit_source::{MemberKind, is_word_byte, scan_words};
use gen_lsp_types::{Contents, Hover, HoverParams, MarkupContent, MarkupKind};
use std::ops::Range;
use std::path::Path;

const MAX_LISTED_CLASS_COUNT: usize = 12;

pub fn compute_hover(session: &Session, params: &HoverParams) -> Option<Hover> {
    let position = &params.text_document_position_params;
    let (path, document, workspace) = session.find_document(&position.text_document.uri)?;
    let (class, word) = find_class_at(workspace, path, document.to_analyzed_offset(position.position))?;
    let value = workspace.with_hazard_analysis(|analysis| match analysis.graph.find_class_node(class) {
        Some(_) => describe_class(analysis, class),
        // No initializer triggers `class`, so its own graph has the whole answer.
        None => describe_class(&workspace.analyze(Coverage::Class(class)), class),
    });
    let content = match session.client.capabilities.renders_markdown_hovers {
        true => MarkupContent { kind: MarkupKind::Markdown, value },
        false => MarkupContent { kind: MarkupKind::PlainText, value: value.replace("**", "") },
    };
    Some(Hover {
        contents: Contents::MarkupContent(content),
        range: Some(LineIndex::new(&document.text).to_range(document.to_current_range(word))),
    })
}

fn describe_class(analysis: &Analysis, class: ClassId) -> String {
    let title = format!("**Class initialization of `{}`**", analysis.program.classes().name(class));
    let paragraphs = [title].into_iter().chain(describe_policies(analysis, class));
    let paragraphs = paragraphs.chain(
        [describe_builder_trigger, describe_triggers, describe_triggering_classes]
            .iter()
            .filter_map(|describe| describe(analysis, class)),
    );
    paragraphs.collect::<Vec<_>>().join("\n\n")
}

/// The class that the word at `offset` declares or names, or whose static initializer it starts.
fn find_class_at(workspace: &Workspace, path: &Path, offset: usize) -> Option<(ClassId, Range<usize>)> {
    let program = workspace.program();
    let first_class =
        program.loader().source_class(*program.classes().unit(workspace.find_source_unit(path)?).classes.first()?)?;
    let (text, outline) = (&first_class.file.text, &first_class.file.outline);
    let find_run_start = |is_part: fn(u8) -> bool| {
        offset - text.as_bytes()[..offset].iter().rev().take_while(|&&it| is_part(it)).count()
    };
    let word =
        find_run_start(is_word_byte)..offset + text.bytes().skip(offset).take_while(|&it| is_word_byte(it)).count();
    let word_start = word.start as u32;
    let in_header =
        outline.types.iter().position(|extent| extent.header.contains(word_start) && !extent.kind.is_anonymous());
    let class = first_class.sibling(in_header.or_else(|| outline.find_type_at(word_start)).unwrap_or(0));
    let extent = class.extent();
    let member = extent.find_member_at(word_start).map(|index| &extent.members[index]);
    let is_initializer =
        member.is_some_and(|it| it.kind == MemberKind::Initializer && it.is_static && word_start < it.code_start);
    if is_initializer || in_header.is_some() && extent.name_span.contains(word_start) {
        return Some((class.id, word));
    }
    // Excludes words in comments and strings.
    let mut enclosing_spans =
        member.map(|it| it.span).into_iter().chain([extent.header]).chain(outline.preamble.iter().copied());
    scan_words(text, enclosing_spans.find(|span| span.contains(word_start))?)
        .find(|found| found.as_ptr() == text[word.clone()].as_ptr())?;
    let name = &text[find_run_start(|it| it == b'.' || is_word_byte(it))..word.end];
    Some((class.resolve_class_name(name, word_start)?, word))
}

fn describe_policies(analysis: &Analysis, class: ClassId) -> Vec<String> {
    let policies = analysis.policies.find_indices(class);
    let describe_policy = |policy: &Policy| {
        let init_kind = match policy.init_kind(class) {
            InitKind::BuildTime => "At **build time**",
            InitKind::RunTime => "At **run time**",
            InitKind::Rerun => "At **build time and again at run time**",
            InitKind::Unknown => "On first use on a JVM. In a native image the policy is **unknown**",
        };
        let image =
            policy.image.filter(|_| policies.len() > 1).map(|image| format!(" in {}", format_code_span(&image.name)));
        let location = clinit_rules::build_policy_step(analysis, policy, class).map(|step| {
            let file = step.location.path.file_name().unwrap_or_default().display();
            format!(" ({})", format_code_span(&format!("{file}:{}", step.location.start.line)))
        });
        let reason = clinit_rules::describe_policy_reason(analysis, policy, class);
        format!("{init_kind}{}: {reason}{}.", image.unwrap_or_default(), location.unwrap_or_default())
    };
    match (policies.is_empty(), analysis.workspace.inputs().overrides.native_image) {
        (_, Some(false)) => vec!["On first use: the settings declare that no native image is built.".into()],
        (true, _) => vec!["On first use: a test class is in no native image.".into()],
        _ => policies.iter().map(|&index| describe_policy(&analysis.policies[index])).collect(),
    }
}

/// `None` for a JDK class, whose code is not analyzed.
fn describe_triggers(analysis: &Analysis, class: ClassId) -> Option<String> {
    let node = analysis.graph.find_node(SummaryKey::ClassInitializer(class));
    let mut edges = analysis
        .graph
        .list_class_edges(node.filter(|_| analysis.program.classes().origin(class) != ClassOrigin::Platform)?);
    edges.sort_by_key(|edge| edge.is_error_path);
    let format_target = |edge: &ClassEdge| {
        format_class_name(analysis.program, edge.to) + if edge.is_error_path { " (on an error path)" } else { "" }
    };
    Some(match edges.is_empty() {
        true => "Triggers no class outside the JDK.".into(),
        false => format!("Triggers {}.", format_list(edges.iter().map(format_target))),
    })
}

fn describe_builder_trigger(analysis: &Analysis, class: ClassId) -> Option<String> {
    let trigger = format_class_name(analysis.program, find_build_time_trigger(analysis, class)?);
    Some(format!("Its initializer **also runs in the builder**, because the build-time class {trigger} triggers it."))
}

fn describe_triggering_classes(analysis: &Analysis, class: ClassId) -> Option<String> {
    let sources = analysis.graph.find_triggering_classes(&[analysis.graph.find_class_node(class)?], |_| true);
    let classes: Vec<ClassId> = sources.iter().filter_map(|&(node, _)| analysis.graph.node(node).class()).collect();
    let names = classes.iter().map(|&source| format_class_name(analysis.program, source));
    (!classes.is_empty()).then(|| format!("Triggered by {}.", format_list(names)))
}

fn format_list(names: impl ExactSizeIterator<Item = String>) -> String {
    let omitted_count = names.len().saturating_sub(MAX_LISTED_CLASS_COUNT);
    let suffix = (omitted_count > 0).then(|| format!("and {omitted_count} more"));
    Vec::from_iter(names.take(MAX_LISTED_CLASS_COUNT).chain(suffix)).join(", ")
}

/// Prevents project text from being rendered as Markdown.
fn format_code_span(text: &str) -> String {
    format!("`{}`", text.replace(['`', '\n', '\r'], " "))
}
