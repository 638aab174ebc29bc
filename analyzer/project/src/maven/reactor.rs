//! The POMs of a project, with their parent and module references.

use super::effective_pom::NATIVE_PLUGIN_ARTIFACT;
use crate::file_reader::FileReader;
use crate::formats::xml;
use crate::formats::xml::Element;
use crate::layout::{get_parent, join_normalized};
use crate::local_repository::get_repository_path;
use crate::options::UNKNOWN_POLICY_MESSAGE;
use crate::spanned_string::{MAX_DEPTH, Span};
use clinit_text::Problem;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};

/// The parents of these groups set no initialization option, so they need not be read.
const NEUTRAL_PARENT_GROUPS: [&str; 8] = [
    "io.helidon",
    "io.micronaut",
    "io.quarkiverse",
    "io.quarkus",
    "org.apache",
    "org.jboss",
    "org.sonatype.oss",
    "org.springframework",
];

pub struct Pom {
    pub path: PathBuf,
    /// `None` if the file is malformed.
    pub root: Option<Element>,
    /// Where a malformed file names the native plugin.
    pub native_plugin_span: Option<Span>,
}

impl Pom {
    pub fn load(files: &FileReader, path: &Path) -> Option<Self> {
        let mut pom = Self { path: path.to_owned(), root: None, native_plugin_span: None };
        if let Ok(source) = files.open(path).transpose()? {
            pom.root = xml::parse(&source).map_err(|problem| files.report_problem(problem)).ok();
            if pom.root.is_none() {
                let name = NATIVE_PLUGIN_ARTIFACT;
                pom.native_plugin_span =
                    source.text.find(name).map(|position| source.span(position..position + name.len()));
            }
        }
        Some(pom)
    }

    /// Its group and artifact.
    pub fn get_coordinates(&self) -> (&str, &str) {
        let Some(root) = &self.root else { return ("", "") };
        let inherited = self.get_parent_coordinates().filter(|_| root.find_child("groupId").is_none());
        (inherited.map_or(root.get_child_text("groupId"), |(group, _)| group), root.get_child_text("artifactId"))
    }

    pub fn get_parent_coordinates(&self) -> Option<(&str, &str)> {
        self.find_parent_element().map(|parent| (parent.get_child_text("groupId"), parent.get_child_text("artifactId")))
    }

    /// The POMs of the modules that it lists, in any profile.
    pub fn list_module_poms(&self) -> Vec<PathBuf> {
        let sections = self.root.iter().flat_map(|root| root.get_children(&["profiles"]).iter().chain([root]));
        let module_elements = sections.flat_map(|section| {
            section.get_children(&["modules"]).iter().chain(section.get_children(&["subprojects"]))
        });
        module_elements.map(|module| self.resolve_pom_path(&module.decode_text())).collect()
    }

    fn find_parent_element(&self) -> Option<&Element> {
        self.root.as_ref()?.find_child("parent")
    }

    fn get_parent_path(&self) -> Option<PathBuf> {
        match self.find_parent_element()?.find_child("relativePath") {
            Some(path) => path.decode_text().as_resolved().map(|path| self.resolve_pom_path(path)),
            None => Some(self.resolve_pom_path("..")),
        }
    }

    /// The parent in the local repository, unless it is known to be neutral.
    fn get_repository_parent_path(&self) -> Option<PathBuf> {
        let parent = self.find_parent_element().filter(|_| !self.has_neutral_parent())?;
        get_repository_path(["groupId", "artifactId", "version"].map(|name| parent.get_child_text(name)), "pom")
    }

    fn has_neutral_parent(&self) -> bool {
        self.get_parent_coordinates()
            .is_some_and(|(group, _)| NEUTRAL_PARENT_GROUPS.iter().any(|prefix| group.starts_with(prefix)))
    }

    fn resolve_pom_path(&self, relative: &str) -> PathBuf {
        let path = join_normalized(get_parent(&self.path), relative);
        if relative.ends_with(".xml") { path } else { path.join("pom.xml") }
    }
}

pub struct Reactor {
    /// The POMs of modules.
    pub poms: Vec<Pom>,
    /// Parent POMs outside the discovered files.
    external_parents: Vec<Pom>,
    by_path: FxHashMap<PathBuf, usize>,
    by_artifact: FxHashMap<String, Vec<usize>>,
}

impl Reactor {
    pub fn load(files: &FileReader, paths: &[&Path]) -> Self {
        let poms: Vec<Pom> = paths.par_iter().filter_map(|path| Pom::load(files, path)).collect();
        let mut visited: FxHashSet<PathBuf> = poms.iter().map(|pom| pom.path.clone()).collect();
        let mut children: Vec<&Pom> = poms.iter().collect();
        let is_module =
            |coordinates: Option<(&str, &str)>| poms.iter().any(|pom| Some(pom.get_coordinates()) == coordinates);
        let list_parent_paths = |pom: &Pom| {
            let in_repository = pom.get_repository_parent_path().filter(|_| !is_module(pom.get_parent_coordinates()));
            pom.get_parent_path().into_iter().chain(in_repository)
        };
        children.dedup_by_key(|pom| (pom.get_parent_path(), pom.get_repository_parent_path()));
        let mut worklist: Vec<PathBuf> = children.into_iter().flat_map(list_parent_paths).collect();
        let mut external_parents = Vec::new();
        while let Some(path) = worklist.pop() {
            if let Some(pom) = visited.insert(path.clone()).then(|| Pom::load(files, &path)).flatten() {
                worklist.extend(list_parent_paths(&pom));
                external_parents.push(pom);
            }
        }
        let by_path =
            poms.iter().chain(&external_parents).enumerate().map(|(index, pom)| (pom.path.clone(), index)).collect();
        let mut by_artifact: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (index, pom) in poms.iter().enumerate() {
            by_artifact.entry(pom.get_coordinates().1.to_owned()).or_default().push(index);
        }
        Self { poms, external_parents, by_path, by_artifact }
    }

    /// The module with these coordinates that is nearest to `from`.
    pub fn find_module(&self, group: &str, artifact: &str, from: usize) -> Option<usize> {
        let count_shared_components = |index: &usize| {
            self.poms[*index].path.iter().zip(&self.get_pom(from).path).take_while(|(a, b)| a == b).count()
        };
        let is_in_group = |index: &usize| {
            let candidate_group = self.poms[*index].get_coordinates().0;
            // In Maven 4 an empty `parent` element supplies the group.
            candidate_group == group || group.is_empty() || candidate_group.is_empty() || candidate_group.contains("${")
        };
        self.by_artifact
            .get(artifact)?
            .iter()
            .copied()
            .filter(|&index| index != from)
            .filter(is_in_group)
            .max_by_key(count_shared_components)
    }

    /// The local ancestors of the POM at `index`, outermost first, then that POM; and whether all were read.
    pub fn resolve_parent_chain(&self, files: &FileReader, index: usize) -> (Vec<&Element>, bool) {
        let mut parent_chain: Vec<&Element> = Vec::new();
        let mut next = Some(index);
        while let Some(index) = next {
            let Some(root) = &self.get_pom(index).root else { break };
            if parent_chain.len() == MAX_DEPTH || parent_chain.iter().any(|&visited| std::ptr::eq(visited, root)) {
                let position = root.find_child("parent").unwrap_or(root);
                files.report_problem(
                    position
                        .tag
                        .create_problem(&format!("the parent POMs form a cycle, or are more than {MAX_DEPTH} deep")),
                );
                break;
            }
            parent_chain.insert(0, root);
            next = self.find_parent(index);
        }
        (parent_chain, next.is_none())
    }

    /// The problem to report if the parent chain of the POM at `index` ends at a parent that was not found.
    pub fn find_missing_parent(&self, index: usize) -> Option<Problem> {
        let outermost = std::iter::successors(Some(index), |&index| self.find_parent(index)).take(MAX_DEPTH).last()?;
        let pom = self.get_pom(outermost);
        let parent =
            pom.find_parent_element().filter(|_| !pom.has_neutral_parent() && self.find_parent(outermost).is_none())?;
        let (group, artifact) = pom.get_parent_coordinates()?;
        let message =
            format!("the parent `{group}:{artifact}` is not in the local Maven repository; {UNKNOWN_POLICY_MESSAGE}");
        Some(parent.tag.create_problem(&message))
    }

    fn find_parent(&self, index: usize) -> Option<usize> {
        let pom = self.get_pom(index);
        let (group, artifact) = pom.get_parent_coordinates()?;
        let matches =
            |parent: &Pom| parent.root.is_none() || artifact.is_empty() || parent.get_coordinates().1 == artifact;
        let parent_at_path = pom.get_parent_path().and_then(|path| self.by_path.get(&path).copied());
        parent_at_path
            .filter(|&parent| matches(self.get_pom(parent)))
            .or_else(|| self.find_module(group, artifact, index))
            .or_else(|| self.by_path.get(&pom.get_repository_parent_path()?).copied())
    }

    fn get_pom(&self, index: usize) -> &Pom {
        self.poms.get(index).unwrap_or_else(|| &self.external_parents[index - self.poms.len()])
    }
}
