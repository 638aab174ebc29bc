//! The arguments that describe the project, and its loading. Every subcommand that analyzes code starts here.

use crate::build_model::{resolve_build_model, warn_unresolved};
use crate::excludes::add_excludes;
use crate::path_selection::PathSelection;
use crate::paths::PathFormatter;
use crate::progress::Progress;
use crate::skipped::summarize_skipped;
use crate::{output_file, terminal};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clinit_bytecode::expand_classpath;
use clinit_database::Inputs;
use clinit_native_image::AnalysisHost;
use clinit_project::{BuildModel, GraalVmVersion, RequestedInitKind};
use clinit_rules::{GRAALVM_VERSIONS, Settings, describe_unknown_name, find_choice};
use clinit_text::Problem;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Args)]
#[command(next_help_heading = "Project")]
pub struct ProjectArguments {
    /// A directory, .java file, jar or class file; - reads a list of changed files from standard input
    #[arg(value_name = "PATH", default_value = ".", help_heading = "Arguments")]
    pub paths: Vec<PathBuf>,
    /// Dependencies, as java takes them; also dir/* and @file
    #[arg(long, alias = "class-path", value_name = "LIST")]
    classpath: Vec<String>,
    /// Ask Maven or Gradle for the dependencies. This runs the project's build
    #[arg(long)]
    pub resolve_dependencies: bool,
    /// The class paths, source directories and image options that the Maven or Gradle plugin has written
    #[arg(long, value_name = "FILE")]
    build_model: Option<PathBuf>,
    /// Leave out the files that match GLOB, written as in .gitignore
    #[arg(long, value_name = "GLOB", value_delimiter = ',')]
    exclude: Vec<String>,
    /// Take the class path, main class and options from the builder's argument file, and ignore build files
    #[arg(long, value_name = "FILE", conflicts_with_all = ["resolve_dependencies", "build_model"])]
    native_image_args: Option<PathBuf>,
    /// As for native-image: these classes and packages, or all
    #[arg(long, value_name = "LIST", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    initialize_at_build_time: Vec<String>,
    /// As for native-image
    #[arg(long, value_name = "LIST")]
    initialize_at_run_time: Vec<String>,
    /// The GraalVM that builds the image, by its JDK [default: 25]
    #[arg(long, value_name = "VERSION", value_parser = create_choice_parser(&GRAALVM_VERSIONS))]
    graalvm: Option<GraalVmVersion>,
    /// Whether the project builds a native image, whatever its files suggest
    #[arg(long, value_name = "ANSWER", value_parser = create_choice_parser(&[("yes", true), ("no", false)]))]
    native_image: Option<bool>,
    /// Read these settings, not the nearest clinit-lint.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub struct LoadedProject {
    /// Never dropped: deallocation would only delay the exit.
    pub workspace: &'static mut AnalysisHost,
    pub settings: Settings,
    pub paths: PathFormatter,
    /// A class path was given, even if it is empty.
    pub has_classpath: bool,
    /// The number of PATH arguments that are deleted files, or files that are not analyzed.
    pub ignored_path_count: usize,
    /// The settings file and class path lists that options name.
    option_files: Vec<PathBuf>,
    progress: Cell<Option<Progress>>,
}

impl ProjectArguments {
    pub fn load(&self) -> Result<LoadedProject, String> {
        let working_directory = canonicalize_path(Path::new("."))?;
        let selection = PathSelection::new(&self.paths, &working_directory)?;
        let roots = selection.paths.clone();
        let paths = PathFormatter::new(working_directory.clone(), roots.first().unwrap_or(&working_directory));
        let settings = self.load_settings(&roots, &paths)?;
        let mut inputs = settings.build_inputs(roots);
        self.apply_to_inputs(&mut inputs, &working_directory)?;

        let progress = Progress::start("Reading the project");
        let mut workspace = selection.open_host(&inputs)?;
        if self.resolve_dependencies && self.build_model.is_none() {
            progress.set_phase("Resolving the dependencies");
            inputs.overrides.build_model = Some(resolve_build_model(&workspace)?);
            progress.set_phase("Reading the dependencies");
            workspace = selection.open_host(&inputs)?;
        }
        progress.set_phase("Analyzing class initializers");
        let workspace = Box::leak(Box::new(workspace));
        let has_classpath =
            inputs.overrides.build_model.is_some() || !self.classpath.is_empty() || !inputs.classpath.is_empty();
        let classpath_files = self.classpath.iter().flat_map(std::env::split_paths);
        let classpath_files = classpath_files.filter_map(|entry| Some(entry.to_str()?.strip_prefix('@')?.into()));
        let option_files = classpath_files
            .chain(self.config.clone())
            .chain(self.build_model.clone())
            .chain(self.native_image_args.clone())
            .collect();
        Ok(LoadedProject {
            workspace,
            settings,
            paths,
            has_classpath,
            ignored_path_count: selection.ignored_count,
            option_files,
            progress: Some(progress).into(),
        })
    }

    fn load_settings(&self, roots: &[PathBuf], paths: &PathFormatter) -> Result<Settings, String> {
        let files: BTreeSet<PathBuf> = match &self.config {
            Some(file) => [canonicalize_path(file)?].into(),
            None => roots.iter().filter_map(|root| Settings::find_file(root)).collect(),
        };
        match &Vec::from_iter(files)[..] {
            [] => Ok(Settings::default()),
            [file] => Settings::read(file).map_err(|problem| paths.format_problem(&problem)),
            [one, other, ..] => Err(format!(
                "the paths have different settings, {} and {}; lint them separately, or choose with --config",
                paths.format_relative(one),
                paths.format_relative(other)
            )),
        }
    }

    fn apply_to_inputs(&self, inputs: &mut Inputs, working_directory: &Path) -> Result<(), String> {
        for list in &self.classpath {
            inputs.classpath.extend(expand_classpath(list, working_directory)?);
        }
        add_excludes(inputs, &self.exclude, working_directory);
        let overrides = &mut inputs.overrides;
        overrides.build_model =
            self.build_model.as_deref().map(BuildModel::read_modules).transpose()?.map(BuildModel::new);
        for (time, lists) in [
            (RequestedInitKind::BuildTime, &self.initialize_at_build_time),
            (RequestedInitKind::RunTime, &self.initialize_at_run_time),
        ] {
            overrides.arguments.extend(lists.iter().map(|list| time.format_option(list)));
        }
        overrides.graalvm = self.graalvm.unwrap_or(overrides.graalvm);
        overrides.native_image = self.native_image.or(overrides.native_image);
        self.native_image_args
            .iter()
            .try_for_each(|file| inputs.add_argument_file(&canonicalize_path(file)?, working_directory))
    }
}

impl LoadedProject {
    /// Fails unless the project has an image of that name.
    pub fn check_image(&self, name: Option<&str>) -> Result<(), String> {
        let names = self.workspace.project().images.iter().map(|image| image.name.as_str());
        match name {
            Some(name) if !names.clone().any(|known| known == name) => Err(describe_unknown_name("image", name, names)),
            _ => Ok(()),
        }
    }

    /// Fails if writing to `path` would replace a file that describes the project.
    pub fn check_output_path(&self, path: &Path) -> Result<(), String> {
        output_file::check_distinct(path, self.workspace.list_build_files().iter().chain(&self.option_files))
    }

    /// As [`terminal::write_output`], but also protects the baseline and the files that only this project makes inputs.
    pub fn write_output(&self, text: &str, file: Option<&Path>) -> Result<(), String> {
        if let Some(file) = file {
            self.check_output_path(file)?;
            output_file::check_distinct(file, &self.settings.baseline)?;
        }
        terminal::write_output(text, file)
    }

    /// Reports the problems and the skipped inputs, for a subcommand that prints no summary of its own.
    pub fn finish(&self) {
        self.report_problems();
        summarize_skipped(&self.workspace.list_skipped_inputs(), &self.paths)
            .iter()
            .for_each(|line| terminal::print_status(line));
    }

    /// Stops the progress display, and prints a warning for each input that could not be fully read. Files are read on
    /// demand, so call this after the analysis and before the output.
    pub fn report_problems(&self) -> Vec<Problem> {
        self.stop_progress();
        let problems = self.workspace.collect_problems();
        for problem in &problems {
            terminal::print_warning(&self.paths.format_problem(problem));
        }
        warn_unresolved(self.workspace.inputs(), &self.paths);
        problems
    }

    pub fn stop_progress(&self) {
        self.progress.take();
    }
}

/// A parser for an option that shares its values with the settings file.
pub fn create_choice_parser<T: Clone + Send + Sync>(choices: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name))
        .try_map(move |name| find_choice("value", &name, choices))
}

fn canonicalize_path(path: &Path) -> Result<PathBuf, String> {
    dunce::canonicalize(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}
