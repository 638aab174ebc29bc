//! After any edits, creations and deletions, the diagnostics are those of a fresh server.
//!
//! The files in `testdata/editing` are templates: `«a¦b»` is a choice, and an edit changes one. A file whose name has a
//! `?` may also be missing.

use crate::editor::Editor;
use fastrand::Rng;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

const STEP_COUNT: usize = 60;

struct File {
    name: String,
    /// The alternatives of each fragment. Fixed text has one.
    fragments: Vec<Vec<String>>,
    selected_indices: Vec<usize>,
    is_optional: bool,
    on_disk: Option<String>,
    in_editor: Option<String>,
}

impl File {
    fn render_text(&self) -> String {
        self.fragments.iter().zip(&self.selected_indices).map(|(choices, &index)| choices[index].as_str()).collect()
    }

    /// Returns a description of the edit.
    fn mutate(&mut self, editor: &mut Editor, random: &mut Rng) -> String {
        if self.is_optional && self.on_disk.is_some() && random.u8(..4) == 0 {
            (self.on_disk, self.in_editor) = (None, None);
            editor.notify_document("didClose", &self.name);
            editor.change_on_disk(&self.name, None);
            return "deleted".into();
        }
        let choices = Vec::from_iter((0..self.fragments.len()).filter(|&index| self.fragments[index].len() > 1));
        let fragment = random.choice(choices).unwrap();
        let count = self.fragments[fragment].len();
        self.selected_indices[fragment] = (self.selected_indices[fragment] + random.usize(1..count)) % count;
        let text = self.render_text();
        let operation = match (random.u8(..8), self.in_editor.replace(text.clone())) {
            (0..3, None) | (0, Some(_)) => {
                (self.on_disk, self.in_editor) = (Some(text.clone()), None);
                editor.notify_document("didClose", &self.name);
                editor.change_on_disk(&self.name, Some(&text));
                "wrote"
            }
            (_, None) => {
                editor.open(&self.name, &text);
                "opened with"
            }
            (1, Some(_)) => {
                editor.set_text(&self.name, &text[..text.floor_char_boundary(random.usize(..=text.len()))]);
                editor.wait_for_diagnostics();
                editor.set_text(&self.name, &text);
                "broke, then typed"
            }
            _ => {
                editor.set_text(&self.name, &text);
                "typed"
            }
        };
        format!("{operation} `{}`", self.fragments[fragment][self.selected_indices[fragment]])
    }
}

/// A project is one text, with a `--- name` line before each file.
fn parse_template_files(project: &str, random: &mut Rng) -> Vec<File> {
    let parse_file = |part: &str| {
        let (name, template) = part.split_once('\n').unwrap();
        let fragments = Vec::from_iter(
            template.split(['«', '»']).map(|fragment| Vec::from_iter(fragment.split('¦').map(String::from))),
        );
        // The first alternative leads to a finding, and a finding requires several of them.
        let selected_indices = fragments
            .iter()
            .map(|choices| if random.u8(..4) > 0 { 0 } else { random.usize(..choices.len()) })
            .collect();
        let (is_optional, name) = (name.starts_with('?'), name.trim_start_matches('?').to_owned());
        let file = File { name, fragments, selected_indices, is_optional, on_disk: None, in_editor: None };
        File { on_disk: Some(file.render_text()), ..file }
    };
    project.split("--- ").skip(1).map(parse_file).collect()
}

fn start_fresh_server(files: &[File]) -> Editor {
    let texts =
        files.iter().filter_map(|file| Some((&*file.name, file.in_editor.as_deref().or(file.on_disk.as_deref())?)));
    let mut editor = Editor::new(&Vec::from_iter(texts));
    // Only an open file has its notes published.
    files.iter().for_each(|file| file.in_editor.iter().for_each(|text| editor.open(&file.name, text)));
    editor
}

#[test]
fn edits_give_the_diagnostics_of_a_fresh_run() {
    let seeds = std::env::var("SEEDS").map_or(1, |count| count.parse().unwrap());
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata/editing")).unwrap() {
        let (path, mut outcomes) = (entry.unwrap().path(), BTreeSet::new());
        for seed in 0..seeds {
            let mut random = Rng::with_seed(seed);
            let mut files = parse_template_files(&fs::read_to_string(&path).unwrap(), &mut random);
            let (mut editor, mut history) = (start_fresh_server(&files), Vec::new());
            outcomes.insert(editor.list_rules());
            for _ in 0..STEP_COUNT {
                let file = random.choice(&mut files).unwrap();
                let description = file.mutate(&mut editor, &mut random);
                history.push(format!("{}: {description}", file.name));
                // In the other steps, the next edit interrupts the running analysis.
                if random.u8(..4) > 0 {
                    let (found, expected) =
                        (editor.wait_for_diagnostics(), start_fresh_server(&files).wait_for_diagnostics());
                    let texts = Vec::from_iter(files.iter().map(File::render_text)).concat();
                    assert_eq!(found, expected, "{}, seed {seed}:\n{}\n{texts}", path.display(), history.join("\n"));
                    outcomes.insert(editor.list_rules());
                }
            }
        }
        assert!(outcomes.len() > 2, "the edits of {} barely change its findings: {outcomes:?}", path.display());
    }
}
