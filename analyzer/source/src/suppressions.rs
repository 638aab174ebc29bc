//! Finds the suppressions in a source file, and creates the edit that adds one. Rule names are not validated here.

use super::scan::translate_unicode_escapes;
use super::syntax::run_parser;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;
use tree_sitter::{Node, Tree};

const COMMENT_MARKER: &str = "clinit-lint:";
/// The names of Error Prone, IntelliJ IDEA and Sonar for a class initialization cycle.
const THIRD_PARTY_NAMES: [&str; 3] =
    ["ClassInitializationDeadlock", "StaticInitializerReferencesSubClass", "java:S2390"];
const TYPE_KINDS: [&str; 5] = [
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
];
const MEMBER_KINDS: [&str; 7] = [
    "field_declaration",
    "constant_declaration",
    "enum_constant",
    "method_declaration",
    "constructor_declaration",
    "compact_constructor_declaration",
    "static_initializer",
];

static MARKERS: LazyLock<Regex> = LazyLock::new(|| {
    let markers = [["\"clinit\"", "\"clinit:", COMMENT_MARKER], THIRD_PARTY_NAMES].concat();
    Regex::new(&markers.join("|")).expect("the markers are plain text")
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suppression {
    pub target: SuppressionTarget,
    /// Where the name is written.
    pub name_range: Range<usize>,
    /// The code that it covers, and itself.
    pub scope: Range<usize>,
    /// The binary name of the innermost top-level or member type that holds it.
    pub class: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SuppressionTarget {
    /// A rule or group name, as written. Plain `"clinit"` is `all`.
    Named(String),
    /// Another tool's name for a cycle of initializers.
    ThirdPartyCycle,
    /// A comment that starts with `clinit-lint:` but is not `ignore[RULE, ...]`.
    Malformed,
}

/// A fast prefilter: true for every `text` in which [`find_suppressions`] finds one.
pub fn may_contain_suppressions(text: &str) -> bool {
    MARKERS.is_match(text)
}

/// The suppressions in a Java source text, in order.
pub fn find_suppressions(text: &str) -> Vec<Suppression> {
    if !may_contain_suppressions(text) {
        return Vec::new();
    }
    let text = &*translate_unicode_escapes(text);
    let tree = run_parser(text.as_bytes());
    let mut found = Vec::new();
    let mut scanned_end = 0;
    for marker in MARKERS.find_iter(text) {
        if marker.start() < scanned_end {
            continue;
        }
        let path = find_node_path(&tree, marker.start());
        let comment = path.iter().position(Node::is_extra).filter(|&depth| is_comment(path[depth]));
        let literal = || path.iter().rposition(|node| node.kind() == "string_literal");
        let Some(depth) = comment.or_else(literal) else { continue };
        let (path, token) = (&path[..=depth], path[depth]);
        scanned_end = token.end_byte();
        let (scope, targets) = match comment {
            Some(_) => (compute_comment_scope(path, text), parse_comment_targets(token.byte_range(), text)),
            None => match find_suppressed_declaration(path, text) {
                Some(declaration) => (declaration.byte_range(), Vec::from_iter(parse_literal_target(token, text))),
                None => continue,
            },
        };
        let class = find_class_name_at(&tree, scope.start.max(token.start_byte()), text);
        found.extend(targets.into_iter().map(|(target, name_range)| Suppression {
            target,
            name_range,
            scope: scope.start.min(token.start_byte())..scope.end,
            class: class.clone(),
        }));
    }
    found
}

/// The replacement that suppresses `rule` on the innermost member or type at `offset`.
pub fn create_suppression_edit(text: &str, offset: usize, rule: &str) -> (Range<usize>, String) {
    let tree = run_parser(translate_unicode_escapes(text).as_bytes());
    let path = find_node_path(&tree, offset);
    let declaration =
        path.iter().rfind(|node| TYPE_KINDS.contains(&node.kind()) || MEMBER_KINDS.contains(&node.kind()));
    let name = format!("\"clinit:{rule}\"");
    if let Some(value) = declaration.and_then(|&declaration| find_suppressed_names(declaration, text)) {
        if value.kind() != "element_value_array_initializer" {
            return (value.byte_range(), format!("{{{}, {name}}}", &text[value.byte_range()]));
        }
        let (index, separator) =
            list_code_children(value).last().map_or((value.start_byte() + 1, ""), |last| (last.end_byte(), ", "));
        return (index..index, format!("{separator}{name}"));
    }
    let start =
        declaration.map_or_else(|| find_line_range(text, text.floor_char_boundary(offset)).start, Node::start_byte);
    let line = find_line_range(text, start);
    let indent = &text[line.start..start];
    let starts_line = indent.trim().is_empty();
    let comment = format!("{COMMENT_MARKER} ignore[{rule}]");
    let inserted = match declaration {
        Some(node) if node.kind() != "static_initializer" => format!("@SuppressWarnings({name})"),
        _ if starts_line => format!("// {comment}"),
        _ => format!("/* {comment} */"),
    };
    let line_break = if text[line].ends_with('\r') { "\r\n" } else { "\n" };
    (start..start, if starts_line { format!("{inserted}{line_break}{indent}") } else { format!("{inserted} ") })
}

/// The nodes that hold `offset`, outermost first.
fn find_node_path(tree: &Tree, offset: usize) -> Vec<Node<'_>> {
    let mut cursor = tree.walk();
    let mut path = vec![cursor.node()];
    while cursor.goto_first_child_for_byte(offset).is_some() && cursor.node().start_byte() <= offset {
        path.push(cursor.node());
    }
    path
}

fn is_comment(node: Node<'_>) -> bool {
    node.kind().ends_with("comment")
}

fn list_code_children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|&child| !is_comment(child)).collect()
}

fn find_line_range(text: &str, offset: usize) -> Range<usize> {
    text[..offset].rfind('\n').map_or(0, |index| index + 1)
        ..text[offset..].find('\n').map_or(text.len(), |index| offset + index)
}

fn get_field_text<'t>(node: Node<'_>, field: &str, text: &'t str) -> Option<&'t str> {
    text.get(node.child_by_field_name(field)?.byte_range())
}

fn is_suppress_warnings(node: Node<'_>, text: &str) -> bool {
    node.kind() == "annotation"
        && matches!(get_field_text(node, "name", text), Some("SuppressWarnings" | "java.lang.SuppressWarnings"))
}

/// The declaration whose `@SuppressWarnings` holds the end of `path`.
fn find_suppressed_declaration<'t>(path: &[Node<'t>], text: &str) -> Option<Node<'t>> {
    let annotation = path.iter().rposition(|&node| is_suppress_warnings(node, text))?;
    path[..annotation].iter().rfind(|node| node.kind() != "modifiers").copied()
}

/// The value of a declaration's `@SuppressWarnings`.
fn find_suppressed_names<'t>(declaration: Node<'t>, text: &str) -> Option<Node<'t>> {
    let modifiers = list_code_children(declaration).into_iter().find(|node| node.kind() == "modifiers")?;
    let annotation = list_code_children(modifiers).into_iter().find(|&node| is_suppress_warnings(node, text))?;
    let argument = *list_code_children(annotation.child_by_field_name("arguments")?).first()?;
    if argument.kind() == "element_value_pair" { argument.child_by_field_name("value") } else { Some(argument) }
}

fn parse_literal_target(literal: Node<'_>, text: &str) -> Option<(SuppressionTarget, Range<usize>)> {
    let target = match text[literal.byte_range()].trim_matches('"') {
        "clinit" => SuppressionTarget::Named("all".to_owned()),
        name if THIRD_PARTY_NAMES.contains(&name) => SuppressionTarget::ThirdPartyCycle,
        name => SuppressionTarget::Named(name.strip_prefix("clinit:")?.trim().to_owned()),
    };
    Some((target, literal.byte_range()))
}

/// A comment counts only if it begins with the marker, so that prose about suppressions is none.
fn parse_comment_targets(comment: Range<usize>, text: &str) -> Vec<(SuppressionTarget, Range<usize>)> {
    let body = text[comment.clone()].trim_start_matches(['/', '*']).trim_start();
    if body.starts_with("noinspection") && THIRD_PARTY_NAMES.iter().any(|name| body.contains(name)) {
        return vec![(SuppressionTarget::ThirdPartyCycle, comment)];
    }
    let Some(directive) = body.strip_prefix(COMMENT_MARKER) else { return Vec::new() };
    let opened = directive.trim_start().strip_prefix("ignore").and_then(|rest| rest.trim_start().strip_prefix('['));
    let Some((rest, (list, _reason))) = opened.and_then(|rest| Some((rest, rest.split_once(']')?))) else {
        return vec![(SuppressionTarget::Malformed, comment)];
    };
    if list.trim().is_empty() {
        return vec![(SuppressionTarget::Malformed, comment)];
    }
    let mut next = comment.end - rest.len();
    let items = list.split(',').filter_map(|item| {
        let (name, start) = (item.trim(), next + item.len() - item.trim_start().len());
        next += item.len() + 1;
        (!name.is_empty()).then(|| (SuppressionTarget::Named(name.to_owned()), start..start + name.len()))
    });
    items.collect()
}

/// A comment that ends a line of code covers that line, and what the line closes or opens. Any other covers the
/// declaration or statement after it.
fn compute_comment_scope(path: &[Node<'_>], text: &str) -> Range<usize> {
    let comment = path[path.len() - 1];
    let line = find_line_range(text, comment.start_byte());
    let is_blank = |range: Range<usize>| text.get(range).is_none_or(|code| code.trim().is_empty());
    if is_blank(line.start..comment.start_byte()) || !is_blank(comment.end_byte()..line.end) {
        let mut later = std::iter::successors(comment.next_named_sibling(), Node::next_named_sibling);
        let Some(next) = later.find(|&node| !is_comment(node)) else { return comment.byte_range() };
        // Between a declaration's annotations and the rest of it, the comment is inside the declaration.
        let declaration = path.iter().rev().skip(1).find(|node| node.kind() != "modifiers");
        let is_declaration =
            |node: &&Node<'_>| TYPE_KINDS.contains(&node.kind()) || MEMBER_KINDS.contains(&node.kind());
        return declaration.filter(is_declaration).unwrap_or(&next).byte_range();
    }
    let covered = match comment.prev_sibling() {
        Some(brace) if brace.kind() == "{" => path.iter().rev().nth(2).copied(),
        previous => previous,
    };
    covered.map_or(line.clone(), |node| node.start_byte().min(line.start)..node.end_byte().max(line.end))
}

fn find_class_name_at(tree: &Tree, offset: usize, text: &str) -> Option<String> {
    let path = find_node_path(tree, offset);
    let outside_members = path.iter().take_while(|node| !MEMBER_KINDS.contains(&node.kind()) && node.kind() != "block");
    let types = outside_members.filter(|node| TYPE_KINDS.contains(&node.kind()));
    let name = types.filter_map(|&node| get_field_text(node, "name", text)).collect::<Vec<_>>().join("$");
    let package = list_code_children(tree.root_node()).into_iter().find(|node| node.kind() == "package_declaration");
    match package.and_then(|package| list_code_children(package).pop()) {
        _ if name.is_empty() => None,
        Some(package) => Some(format!("{}.{name}", &text[package.byte_range()])),
        None => Some(name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each suppression as `target in class: covered code`.
    fn describe_suppressions(text: &str) -> Vec<String> {
        let line = |found: Suppression| {
            let target = match found.target {
                SuppressionTarget::Named(name) => name,
                other => format!("{other:?}"),
            };
            let covered = text[found.scope].trim();
            let code = covered.strip_prefix("//").map_or(covered, |comment| comment.split_once('\n').unwrap().1);
            format!("{target} in {}: {code}", found.class.unwrap_or_default())
        };
        find_suppressions(text).into_iter().map(line).collect()
    }

    #[test]
    fn finds_each_form_and_its_scope() {
        let cases: &[(&str, &[&str])] = &[
            (
                r#"package a.b; class A { class B { @SuppressWarnings("clinit:x") int f; int g; } }"#,
                &[r#"x in a.b.A$B: @SuppressWarnings("clinit:x") int f;"#],
            ),
            (
                r#"@java.lang.SuppressWarnings(value = {"unused", "clinit"}) enum A {}"#,
                &[r#"all in A: @java.lang.SuppressWarnings(value = {"unused", "clinit"}) enum A {}"#],
            ),
            (
                r#"enum A { @SuppressWarnings("java:S2390") B, C }"#,
                &[r#"ThirdPartyCycle in A: @SuppressWarnings("java:S2390") B"#],
            ),
            (
                "class A {\n// clinit-lint: ignore[x, y] why\n/** Doc. */ static { f(); }\nint g; }",
                &["x in A: /** Doc. */ static { f(); }", "y in A: /** Doc. */ static { f(); }"],
            ),
            ("// clinit-lint: ignore[x]\nclass A {}\nclass B {}", &["x in A: class A {}"]),
            (
                "class A {\nint f =\n1; // clinit-lint: ignore[x]\r\nint g; }",
                &["x in A: int f =\n1; // clinit-lint: ignore[x]"],
            ),
            (
                "class A {\nstatic { // clinit-lint: ignore[x]\nf(); }\nint g; }",
                &["x in A: static { // clinit-lint: ignore[x]\nf(); }"],
            ),
            (
                "class A {\n@B\n// clinit-lint: ignore[x]\nstatic int f = g(); }",
                &["x in A: @B\n// clinit-lint: ignore[x]\nstatic int f = g();"],
            ),
            (
                "class A {\n//noinspection StaticInitializerReferencesSubClass\nint f; }",
                &["ThirdPartyCycle in A: int f;"],
            ),
            ("class A {\n// clinit-lint: ignore x\nint f; }", &["Malformed in A: int f;"]),
            (r#"class A { @Named("clinit:x") String f = "clinit"; }"#, &[]),
            (r#"class A { String f = "// clinit-lint: ignore[x]"; }"#, &[]),
            ("class A { // Write @SuppressWarnings(\"clinit\") or clinit-lint: ignore[x].\n}", &[]),
        ];
        for (text, expected) in cases {
            assert_eq!(describe_suppressions(text), *expected, "{text}");
        }
    }

    #[test]
    fn an_edit_suppresses_its_location() {
        let cases = [
            ("class A {\r\n  int here;\r\n}", "class A {\r\n  @SuppressWarnings(\"clinit:x\")\r\n  int here;\r\n}"),
            ("class A { int here; }", r#"class A { @SuppressWarnings("clinit:x") int here; }"#),
            (r#"@SuppressWarnings("a") class here {}"#, r#"@SuppressWarnings({"a", "clinit:x"}) class here {}"#),
            (
                r#"@SuppressWarnings(value = {"a",}) class here {}"#,
                r#"@SuppressWarnings(value = {"a", "clinit:x",}) class here {}"#,
            ),
            ("@SuppressWarnings({}) class here {}", r#"@SuppressWarnings({"clinit:x"}) class here {}"#),
            ("class A {\n\tstatic { here(); } }", "class A {\n\t// clinit-lint: ignore[x]\n\tstatic { here(); } }"),
            ("class A { static { here(); } }", "class A { /* clinit-lint: ignore[x] */ static { here(); } }"),
        ];
        for (before, after) in cases {
            let (range, replacement) = create_suppression_edit(before, before.find("here").unwrap(), "x");
            let mut edited = before.to_owned();
            edited.replace_range(range, &replacement);
            assert_eq!(edited, after);
            assert!(find_suppressions(after)[0].scope.contains(&after.find("here").unwrap()), "{after}");
        }
    }

    #[test]
    fn malformed_text_gives_ranges_in_bounds() {
        let fragments = [
            "class É {",
            "}",
            "static {",
            "int f",
            ";",
            "\n",
            "\r\n",
            "/*",
            "*/",
            "//",
            "\"",
            "(",
            ")",
            "{",
            ",",
            "é",
            "]",
            "@SuppressWarnings(",
            "\"clinit:é\"",
            "value =",
            "clinit-lint: ignore[",
            "package é;",
        ];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..1000 {
            let text: String = (0..random.usize(..24)).map(|_| fragments[random.usize(..fragments.len())]).collect();
            let (edited, _) = create_suppression_edit(&text, random.usize(..text.len() + 3), "x");
            let found = find_suppressions(&text).into_iter().flat_map(|found| [found.name_range, found.scope]);
            assert!(found.chain([edited]).all(|range| text.get(range).is_some()), "{text}");
        }
    }
}
