//! Evaluates strings, lists and variables in a script. Any other expression is unresolved.

use super::lexer::{Token, TokenKind, join_spans};
use super::script::split_branches;
use crate::options::may_set_policy;
use crate::spanned_string::{MAX_DEPTH, MAX_EXPANSION_BYTES, SpannedString};
use rustc_hash::FxHashMap;
use std::path::Path;

const LIST_CONSTRUCTORS: [&str; 8] =
    ["listOf", "mutableListOf", "arrayOf", "arrayListOf", "setOf", "asList", "of", "files"];
/// Functions that return their argument.
const IDENTITY_FUNCTIONS: [&str; 6] = ["file", "dir", "provider", "extra", "platform", "enforcedPlatform"];
const PROPERTY_LOOKUPS: [&str; 5] = ["property", "findProperty", "gradleProperty", "getProperty", "get"];
/// Methods that return their receiver's value.
const IDENTITY_METHODS: [&str; 10] = [
    "get",
    "toString",
    "toList",
    "toTypedArray",
    "asFile",
    "absolutePath",
    "path",
    "trimIndent",
    "stripIndent",
    "orNull",
];
const PROPERTY_OWNERS: [&str; 8] =
    ["project", "rootProject", "ext", "extra", "providers", "properties", "layout", "List"];

#[derive(Clone, Debug)]
pub enum Value {
    Text(SpannedString),
    List(Vec<SpannedString>),
}

impl Value {
    pub fn into_items(self) -> Vec<SpannedString> {
        match self {
            Self::Text(text) => vec![text],
            Self::List(items) => items,
        }
    }

    pub fn as_resolved(&self) -> Option<&str> {
        if let Self::Text(text) = self { text.as_resolved() } else { None }
    }

    /// `None` if the result exceeds [`MAX_EXPANSION_BYTES`].
    pub fn concatenate(self, other: Self) -> Option<Self> {
        let sum = match (self, other) {
            (Self::Text(mut text), Self::Text(suffix)) => {
                text.push(&suffix);
                Self::Text(text)
            }
            (left, right) => Self::List([left.into_items(), right.into_items()].concat()),
        };
        (sum.count_bytes() <= MAX_EXPANSION_BYTES).then_some(sum)
    }

    fn count_bytes(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::List(items) => items.iter().map(|item| item.len() + 1).sum(),
        }
    }

    /// Marks the arguments that may set the policy as unresolved, because they are passed conditionally.
    pub fn into_conditional(self) -> Self {
        let to_conditional = |item: SpannedString| if may_set_policy(&item) { item.to_unresolved() } else { item };
        Self::List(self.into_items().into_iter().map(to_conditional).collect())
    }
}

#[derive(Default)]
pub struct Variables(pub FxHashMap<String, Value>);

impl Variables {
    pub fn with_directories(root: &Path, project: &Path) -> Self {
        let directories =
            [("rootDir", root), ("settingsDir", root), ("projectDir", project), ("projectDirectory", project)];
        let text = |directory: &Path| Value::Text(SpannedString::synthetic(&directory.to_string_lossy()));
        Self(directories.into_iter().map(|(name, directory)| (name.to_owned(), text(directory))).collect())
    }

    /// The values of a call's arguments, with lists flattened.
    pub fn evaluate_arguments(&self, tokens: &[Token]) -> Vec<SpannedString> {
        self.evaluate_list(tokens, 0).into_items()
    }

    pub fn evaluate(&self, tokens: &[Token]) -> Value {
        self.evaluate_nested(tokens, 0)
    }

    fn evaluate_list(&self, tokens: &[Token], depth: usize) -> Value {
        let (mut list, mut byte_count) = (Vec::new(), 0);
        for item in tokens.split(|token| token.is_symbol(',')).filter(|item| !item.is_empty()) {
            let value = self.evaluate_nested(item, depth + 1);
            byte_count += value.count_bytes();
            if byte_count > MAX_EXPANSION_BYTES {
                return create_unresolved(tokens);
            }
            list.extend(value.into_items());
        }
        Value::List(list)
    }

    fn evaluate_nested(&self, tokens: &[Token], depth: usize) -> Value {
        let tokens: Vec<Token> = tokens.iter().filter(|token| !token.is_symbol('\n')).cloned().collect();
        (depth < MAX_DEPTH)
            .then(|| self.evaluate_conditional(&tokens, depth + 1))
            .flatten()
            .unwrap_or_else(|| create_unresolved(&tokens))
    }

    fn evaluate_conditional(&self, tokens: &[Token], depth: usize) -> Option<Value> {
        let question_mark_index = tokens.windows(2).position(|pair| pair[0].is_symbol('?') && !pair[1].is_symbol('.'));
        let branches = match question_mark_index {
            _ if tokens.first()?.as_word() == Some("if") => split_branches(tokens)?,
            Some(index) if tokens[index + 1].is_symbol(':') => return self.evaluate_sum(&tokens[..index], depth),
            Some(index) => tokens[index + 1..].split(|token| token.is_symbol(':')).collect(),
            None => return self.evaluate_sum(tokens, depth),
        };
        branches.into_iter().try_fold(Value::List(Vec::new()), |merged, branch| {
            merged.concatenate(self.evaluate_nested(branch, depth).into_conditional())
        })
    }

    fn evaluate_sum(&self, tokens: &[Token], depth: usize) -> Option<Value> {
        let operand = tokens.split(|token| token.as_word() == Some("as")).next()?;
        let mut terms = operand
            .split(|token| token.is_symbol('+'))
            .map(|term| self.evaluate_term(term, depth).unwrap_or_else(|| create_unresolved(term)));
        let first = terms.next()?;
        terms.try_fold(first, Value::concatenate)
    }

    fn evaluate_term(&self, tokens: &[Token], depth: usize) -> Option<Value> {
        let term = &tokens[usize::from(tokens.first()?.is_symbol('*'))..];
        let mut segments = term.split(|token| token.is_symbol('.')).peekable();
        let is_owner = |token: &Token| token.as_word().is_some_and(|word| PROPERTY_OWNERS.contains(&word));
        while segments.next_if(|segment| matches!(segment, [token] if is_owner(token))).is_some() {}
        let mut value = self.evaluate_primary(segments.next()?, depth)?;
        for segment in segments {
            let argument = || {
                self.evaluate_nested(segment.get(1).and_then(|token| token.as_group('(')).unwrap_or_default(), depth)
            };
            value = match (segment.first()?.as_word()?, value) {
                ("join" | "joinToString", Value::List(items)) => {
                    let call = segment.get(1)?.as_group('(').filter(|_| segment.len() == 2)?;
                    let separator = Value::Text(SpannedString::synthetic(
                        call.last()?.as_string_constant().filter(|_| call.len() <= 3)?,
                    ));
                    let mut parts = items.into_iter().flat_map(|item| [separator.clone(), Value::Text(item)]).skip(1);
                    parts.try_fold(Value::Text(SpannedString::default()), Value::concatenate)?
                }
                ("split" | "tokenize", Value::Text(text)) => {
                    let separator: char = argument().as_resolved()?.parse().ok()?;
                    Value::List(text.split_nonempty(|c| c == separator))
                }
                ("trim", Value::Text(text)) => Value::Text(text.to_trimmed()),
                ("file" | "dir", Value::Text(directory)) => Value::Text(directory)
                    .concatenate(Value::Text(SpannedString::synthetic("/")))?
                    .concatenate(argument())?,
                (name, value)
                    if IDENTITY_METHODS.contains(&name)
                        && segment.get(1).and_then(|token| token.as_group('(')).is_none_or(<[_]>::is_empty) =>
                {
                    value
                }
                _ => return None,
            };
        }
        Some(value)
    }

    fn evaluate_primary(&self, tokens: &[Token], depth: usize) -> Option<Value> {
        let (first, last) = tokens.first().zip(tokens.last())?;
        match (&first.kind, &last.kind) {
            (TokenKind::Template(parts), _) if tokens.len() == 1 => {
                let part = |part: &Token| match self.evaluate_primary(std::slice::from_ref(part), depth) {
                    Some(Value::Text(text)) if !text.is_unresolved() => Value::Text(text),
                    _ => Value::Text(part.span.to_unresolved()),
                };
                parts.iter().map(part).try_fold(Value::Text(SpannedString::default()), Value::concatenate)
            }
            (TokenKind::Literal(text), _) => Some(Value::Text(text.clone())),
            (TokenKind::Group('[', items), _) if tokens.len() == 1 => Some(self.evaluate_list(items, depth)),
            (TokenKind::Group(_, inner), _) if tokens.len() == 1 => Some(self.evaluate_nested(inner, depth)),
            (TokenKind::Word, TokenKind::Word) if tokens.len() == 1 => match first.as_word()? {
                "true" | "false" => Some(Value::Text(first.span.to_spanned_string())),
                name => self.0.get(name).cloned(),
            },
            (TokenKind::Word, TokenKind::Group(bracket, inner)) => match first.as_word()? {
                name if LIST_CONSTRUCTORS.contains(&name) || name == "emptyList" => {
                    Some(self.evaluate_list(inner, depth))
                }
                name if PROPERTY_LOOKUPS.contains(&name) || (*bracket == '[' && PROPERTY_OWNERS.contains(&name)) => {
                    self.0.get(self.evaluate_nested(inner, depth).as_resolved()?).cloned()
                }
                name if IDENTITY_FUNCTIONS.contains(&name) => Some(self.evaluate_nested(inner, depth)),
                _ => None,
            },
            _ => None,
        }
    }
}

pub fn create_unresolved(tokens: &[Token]) -> Value {
    Value::Text(join_spans(tokens).map(|span| span.to_unresolved()).unwrap_or_default())
}
