//! The scanner and the template cache give the declarations and trees that tree-sitter gives for the whole file.
//!
//! The sources are those of `java.util` in the JDK's `src.zip`, and the cases in `testdata`. `SOURCES=DIRECTORY` adds more.

use crate::file::SourceFile;
use crate::grammar::{FieldName, GRAMMAR, NodeKind};
use crate::outline::{MemberExtent, MemberKind, TypeKind};
use crate::scan::split_concatenated_literals;
use crate::syntax::{Node, run_parser};
use clinit_ir::Span;
use std::path::{Path, PathBuf};
use std::process::Command;

const TYPE_BODY_KINDS: [&str; 4] = ["class_body", "interface_body", "enum_body", "annotation_type_body"];

/// A node's kind, field, span and depth.
type FlatNode = (NodeKind, FieldName, Span, usize);

#[test]
fn fragments_equal_the_whole_file_parse() {
    let jdk_sources = extract_jdk_sources();
    let mut directories = vec![jdk_sources.path().into(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata")];
    directories.extend(std::env::var_os("SOURCES").map(PathBuf::from));
    let entries = directories.iter().flat_map(ignore::Walk::new).map(|entry| entry.unwrap().into_path());
    let mut member_count = 0;
    for path in entries.filter(|path| path.extension().is_some_and(|extension| extension == "java")) {
        let bytes = std::fs::read(&path).unwrap();
        member_count += compare_file(&SourceFile::new(clinit_text::decode_text(&bytes, encoding_rs::UTF_8)), &path);
    }
    println!("{member_count} members are equal");
    assert!(member_count > 10_000, "only {member_count} members were compared");
}

fn extract_jdk_sources() -> tempfile::TempDir {
    let settings = Command::new("java").args(["-XshowSettings:properties", "-version"]).output().unwrap().stderr;
    let settings = String::from_utf8(settings).unwrap();
    let java_home = settings.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).unwrap();
    let directory = tempfile::TempDir::new().unwrap();
    let mut command = Command::new("jar");
    command.args(["xf", &format!("{java_home}/lib/src.zip"), "java.base/java/util"]).current_dir(&directory);
    assert!(command.status().unwrap().success(), "cannot extract {java_home}/lib/src.zip");
    directory
}

/// Returns the number of members whose trees were compared.
fn compare_file(file: &SourceFile, path: &Path) -> usize {
    let (outline, tree) = (&file.outline, run_parser(&file.code().as_bytes()[..file.text.len()]));
    if tree.root_node().has_error() || outline.types.first().is_some_and(|first| first.kind == TypeKind::Implicit) {
        return 0;
    }
    let mut bodies = Vec::new();
    collect_type_bodies(tree.root_node(), &mut bodies);
    let written_types = outline.types.iter().filter(|extent| !outline.is_generated(extent.body.start));
    let expected_spans = Vec::from_iter(bodies.iter().map(|&body| get_span(body)));
    assert_eq!(Vec::from_iter(written_types.map(|extent| extent.body)), expected_spans, "{}", path.display());
    let mut member_count = 0;
    for (extent, body) in outline.types.iter().zip(bodies) {
        let members = extent.members.iter().filter(|member| !outline.is_generated(member.span.start));
        let mut expected = Vec::new();
        collect_members(body, &mut expected);
        let expected_extents = Vec::from_iter(expected.iter().map(|&(kind, node)| (kind, get_span(node))));
        assert_eq!(
            Vec::from_iter(members.clone().map(|it| (it.kind, it.span))),
            expected_extents,
            "{}",
            path.display()
        );
        // The front end parses the elements of an annotation type without their defaults.
        for (member, (_, node)) in members.zip(expected).filter(|_| extent.kind != TypeKind::Annotation) {
            member_count += usize::from(compare_member(file, member, node, path));
        }
    }
    for member in
        outline.types.iter().flat_map(|extent| &extent.members).filter(|it| outline.is_generated(it.span.start))
    {
        let first_error = file.parse_members(std::iter::once(member)).first_error;
        assert_eq!(first_error, None, "{}: generated {}", path.display(), file.slice(member.span));
    }
    member_count
}

/// Returns false for a member with concatenated string literals, which the tokenizer merges on purpose.
fn compare_member(file: &SourceFile, member: &MemberExtent, expected_root: tree_sitter::Node, path: &Path) -> bool {
    let tree = file.parse_members(std::iter::once(member));
    let root = tree.root(file.code()).first_child().unwrap();
    let is_merged = |node: Node| split_concatenated_literals(node.text()).count() > 1;
    if root.descendants().any(|node| node.kind() == NodeKind::StringLiteral && is_merged(node)) {
        return false;
    }
    let (mut found, mut expected) = (Vec::new(), Vec::new());
    flatten_fragment_tree(root, 0, &mut found);
    flatten_file_tree(expected_root, 0, &mut expected);
    let index = found.iter().zip(&expected).take_while(|(found, expected)| found == expected).count();
    assert_eq!(found.get(index), expected.get(index), "{}: {}", path.display(), file.slice(member.name_span));
    true
}

fn collect_type_bodies<'t>(node: tree_sitter::Node<'t>, bodies: &mut Vec<tree_sitter::Node<'t>>) {
    bodies.extend(TYPE_BODY_KINDS.contains(&node.kind()).then_some(node));
    clinit_ir::ensure_stack(|| node.named_children(&mut node.walk()).for_each(|it| collect_type_bodies(it, bodies)));
}

fn collect_members<'t>(body: tree_sitter::Node<'t>, members: &mut Vec<(MemberKind, tree_sitter::Node<'t>)>) {
    for node in body.named_children(&mut body.walk()) {
        let kind = match node.kind() {
            "field_declaration" | "constant_declaration" => MemberKind::Field,
            "enum_constant" => MemberKind::EnumConstant,
            "method_declaration" | "annotation_type_element_declaration" => MemberKind::Method,
            "constructor_declaration" => MemberKind::Constructor,
            "compact_constructor_declaration" => MemberKind::CompactConstructor,
            "static_initializer" | "block" => MemberKind::Initializer,
            "enum_body_declarations" => {
                collect_members(node, members);
                continue;
            }
            _ => continue,
        };
        members.push((kind, node));
    }
}

fn flatten_fragment_tree(parent: Node, depth: usize, nodes: &mut Vec<FlatNode>) {
    for node in parent.children() {
        // The grammar is ambiguous for `switch (x) {};`, and lowering accepts both trees.
        let switch =
            node.child_of_kind(NodeKind::SwitchExpression).filter(|_| node.kind() == NodeKind::ExpressionStatement);
        let node = switch.unwrap_or(node);
        nodes.push((node.kind(), node.field_name(), node.span(), depth));
        clinit_ir::ensure_stack(|| flatten_fragment_tree(node, depth + 1, nodes));
    }
}

/// The descendants of `parent` that lowering reads: named nodes and binary operators, outside tokens and class bodies.
fn flatten_file_tree(parent: tree_sitter::Node, depth: usize, nodes: &mut Vec<FlatNode>) {
    let has_operator = matches!(parent.kind(), "binary_expression" | "assignment_expression");
    let mut cursor = parent.walk();
    let mut has_node = cursor.goto_first_child();
    while has_node {
        let switch = cursor.node().child(0).filter(|child| child.kind() == "switch_expression");
        let node = switch.filter(|_| cursor.node().kind() == "expression_statement").unwrap_or(cursor.node());
        let operator_kind = (has_operator && !node.is_extra()).then_some(NodeKind::Other);
        if let Some(kind) = GRAMMAR.node_kind(node.kind_id()).or(operator_kind) {
            nodes.push((kind, GRAMMAR.field_name(cursor.field_id()), get_span(node), depth));
            let is_token = matches!(kind, NodeKind::StringLiteral | NodeKind::Modifier | NodeKind::Visibility);
            if !is_token && !TYPE_BODY_KINDS.contains(&node.kind()) {
                clinit_ir::ensure_stack(|| flatten_file_tree(node, depth + 1, nodes));
            }
        }
        has_node = cursor.goto_next_sibling();
    }
}

fn get_span(node: tree_sitter::Node) -> Span {
    Span::new(node.start_byte(), node.end_byte())
}
