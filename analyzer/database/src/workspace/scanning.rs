//! Scans a source file for its classes, its nontrivial initializers and the keywords that rules search for.

use crate::unit::SourceUnit;
use aho_corasick::AhoCorasick;
use clinit_ir::Name;
use clinit_source::{MemberExtent, SourceFile, is_word_byte};
use encoding_rs::Encoding;
use std::path::Path;
use std::sync::OnceLock;

pub const SUPPRESSION_KEYWORD: &str = "clinit";
/// Source code that acquires a monitor or a `Lock` has one of these.
pub const LOCK_KEYWORDS: [&str; 3] = [SYNCHRONIZED, "lock", "lockInterruptibly"];
/// The simple names of the types in which logging frameworks pass a record to a handler or appender.
pub const LOG_RECORD_KEYWORDS: [&str; 4] = ["LogRecord", "LogEvent", "LoggingEvent", "ILoggingEvent"];
const SYNCHRONIZED: &str = "synchronized";
/// These and the types of log records are recorded at any position; the other keywords only as the name of a method.
const MARKERS: [&str; 3] = [SUPPRESSION_KEYWORD, "@TargetClass", SYNCHRONIZED];
/// These two are recorded in a method's declaration, and tracked keywords only in code.
const NATIVE: &str = "native";
const FINALIZE: &str = "finalize";

/// The method and class names whose occurrences in code the scan records.
#[derive(Clone, Default)]
pub struct TrackedKeywords {
    pub unconditional: Vec<Name>,
    /// These are frequent, and are recorded only in a project that uses Native Image.
    pub native_image_only: Vec<Name>,
}

pub struct KeywordMatcher {
    keywords: Vec<Name>,
    searcher: AhoCorasick,
}

impl KeywordMatcher {
    pub fn new(tracked: &TrackedKeywords, uses_native_image: bool) -> Self {
        let fixed = MARKERS.into_iter().chain(LOCK_KEYWORDS).chain(LOG_RECORD_KEYWORDS).chain([FINALIZE]);
        let mut keywords: Vec<Name> = fixed.map(Name::from).collect();
        keywords.extend(&tracked.unconditional);
        if uses_native_image {
            keywords.extend(tracked.native_image_only.iter().copied().chain([NATIVE.into()]));
        }
        keywords.sort_unstable();
        keywords.dedup();
        let searcher = AhoCorasick::builder()
            .match_kind(aho_corasick::MatchKind::LeftmostLongest)
            .build(keywords.iter().map(Name::as_str));
        Self { keywords, searcher: searcher.expect("the automaton is far below the size limit") }
    }

    pub fn scan_source(
        &self,
        path: &Path,
        text: String,
        encoding: &'static Encoding,
        retains_text: bool,
    ) -> SourceUnit {
        let file = SourceFile::new(text);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let class_names = file.binary_names(&stem).iter().map(|name| Name::from(name)).collect();
        let initializer_types: Vec<u32> = file
            .outline
            .types
            .iter()
            .zip(0..)
            .filter(|(extent, _)| extent.has_nontrivial_initializer())
            .map(|(_, index)| index)
            .collect();
        let written_class_count = file.outline.types.partition_point(|it| !file.outline.is_generated(it.body.start));
        let keyword_occurrences = self.find_occurrences(&file);
        let is_needed = retains_text
            || !initializer_types.is_empty()
            || !keyword_occurrences.is_empty()
            || file.outline.syntax_error.is_some();
        let file = if is_needed { OnceLock::from(Some(Box::new(file))) } else { OnceLock::new() };
        SourceUnit { encoding, class_names, written_class_count, initializer_types, keyword_occurrences, file }
    }

    fn find_occurrences(&self, file: &SourceFile) -> Vec<(Name, u32)> {
        let text = file.code().as_bytes();
        let find_member = |offset: u32| {
            let extent = &file.outline.types[file.outline.find_type_at(offset)?];
            Some(&extent.members[extent.find_member_at(offset)?])
        };
        let is_relevant = |found: &aho_corasick::Match| {
            let (keyword, offset) = (self.keywords[found.pattern()].as_str(), found.start() as u32);
            let (before, after) = (&text[..found.start()], &text[found.end()..]);
            let is_whole = !before.last().into_iter().chain(after.first()).any(|&byte| is_word_byte(byte));
            let is_method = keyword == NATIVE || after.trim_ascii_start().starts_with(b"(") || before.ends_with(b"::");
            let is_in_code =
                |member: &MemberExtent| offset >= member.code_start || [NATIVE, FINALIZE].contains(&keyword);
            let is_marker = || MARKERS.contains(&keyword) || LOG_RECORD_KEYWORDS.contains(&keyword);
            is_whole && (is_marker() || (is_method && find_member(offset).is_some_and(is_in_code)))
        };
        self.searcher
            .find_iter(text)
            .filter(is_relevant)
            .map(|found| (self.keywords[found.pattern()], found.start() as u32))
            .collect()
    }
}
