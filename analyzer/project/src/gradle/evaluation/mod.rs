//! Evaluates the statements that configure one project, in Gradle's execution order.

mod arguments;
mod binaries;
mod exec_tasks;
mod project_properties;

use super::lexer::Token;
use super::script::{Operation, Statement};
use super::script_cache::{GradleBuild, ScriptCache};
use super::values::{Value, Variables, create_unresolved};
use crate::edit::InsertionPoint;
use crate::formats::setting::Setting;
use crate::layout::join_normalized;
use crate::module_descriptor::{ImageBuild, ModuleDescriptor, PluginApplication};
use crate::render::OptionSyntax;
use crate::spanned_string::{MAX_DEPTH, Span};
use arguments::{find_named_argument, resolve_catalog_accessor};
use binaries::Binaries;
use exec_tasks::ExecTasks;
use project_properties::ProjectPropertyReader;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const NATIVE_PLUGIN: &str = "org.graalvm.buildtools.native";
const MICRONAUT_PLUGINS: [&str; 2] = ["io.micronaut.application", "io.micronaut.graalvm"];

type Plugins = BTreeMap<String, (PluginApplication, Span)>;

/// `name` is the project's path in the build, such as `a:b`.
pub fn evaluate_project(scripts: &ScriptCache, gradle_build: &GradleBuild, name: &str) -> ModuleDescriptor {
    let first = ProjectEvaluator::evaluate(scripts, gradle_build, name, Plugins::new());
    // A `withPlugin` block runs even if it comes before the plugin.
    let evaluator = if first.has_skipped_block {
        ProjectEvaluator::evaluate(scripts, gradle_build, name, first.plugins)
    } else {
        first
    };
    evaluator.into_descriptor()
}

struct ProjectEvaluator<'a> {
    scripts: &'a ScriptCache<'a>,
    gradle_build: &'a GradleBuild,
    project_path: &'a str,
    script: Option<PathBuf>,
    descriptor: ModuleDescriptor,
    variables: Variables,
    plugins: Plugins,
    binaries: Binaries,
    exec_tasks: ExecTasks,
    main_class: Option<Value>,
    evaluated_scripts: BTreeSet<PathBuf>,
    has_skipped_block: bool,
}

/// The conditions under which a statement executes.
#[derive(Clone, Copy)]
struct ExecutionContext {
    plugin_application: PluginApplication,
    is_conditional: bool,
    depth: usize,
}

impl<'a> ProjectEvaluator<'a> {
    fn evaluate(scripts: &'a ScriptCache, gradle_build: &'a GradleBuild, name: &'a str, plugins: Plugins) -> Self {
        let directory = &gradle_build.settings.projects[name];
        let mut evaluator = Self {
            scripts,
            gradle_build,
            project_path: name,
            script: scripts.find_build_script(directory),
            descriptor: ModuleDescriptor {
                is_incomplete: gradle_build.is_incomplete,
                ..ModuleDescriptor::new(directory)
            },
            variables: Variables::with_directories(&gradle_build.root, directory),
            plugins,
            binaries: Binaries::default(),
            exec_tasks: ExecTasks::default(),
            main_class: None,
            evaluated_scripts: BTreeSet::new(),
            has_skipped_block: false,
        };
        let mut ancestors: Vec<&Path> =
            directory.ancestors().skip(1).take_while(|ancestor| ancestor.starts_with(&gradle_build.root)).collect();
        ancestors.extend((!directory.starts_with(&gradle_build.root)).then_some(&*gradle_build.root));
        ancestors.reverse();
        ancestors.iter().chain([&&**directory]).for_each(|directory| evaluator.read_properties(directory));
        let context =
            ExecutionContext { plugin_application: PluginApplication::Direct, is_conditional: false, depth: 0 };
        for script in ancestors.iter().filter_map(|directory| scripts.find_build_script(directory)) {
            evaluator.evaluate_script(&script, false, context);
        }
        if let Some(script) = evaluator.script.clone() {
            evaluator.evaluate_script(&script, true, context);
        }
        evaluator
    }

    fn read_properties(&mut self, directory: &Path) {
        let settings = self.scripts.get_properties(directory);
        self.descriptor.is_incomplete |= settings.is_err();
        for setting in settings.unwrap_or_default() {
            self.variables.0.insert(setting.key.clone(), Value::Text(setting.value.clone()));
            let key = setting.key.trim_start_matches("systemProp.");
            if key.starts_with("quarkus.") {
                self.descriptor.overriding_settings.push(Setting { key: key.to_owned(), ..setting.clone() });
            }
        }
    }

    /// Unless `is_project_script`, only blocks such as `subprojects` apply to the project.
    fn evaluate_script(&mut self, path: &Path, is_project_script: bool, context: ExecutionContext) {
        if context.depth == MAX_DEPTH
            || !self.evaluated_scripts.insert(path.join(if is_project_script { "project" } else { "ancestor" }))
        {
            return;
        }
        let Ok(statements) = self.scripts.get_script(path) else {
            self.descriptor.is_incomplete = true;
            let source = self.scripts.files.open(path).ok().flatten().filter(|_| is_project_script);
            if let Some((source, offset)) =
                source.and_then(|source| source.text.find(NATIVE_PLUGIN).map(|offset| (source.clone(), offset)))
            {
                self.plugins.insert(
                    NATIVE_PLUGIN.to_owned(),
                    (context.plugin_application, source.span(offset..offset + NATIVE_PLUGIN.len())),
                );
            }
            return;
        };
        for statement in statements.iter().flat_map(|statements| statements.iter()) {
            let context = ExecutionContext {
                is_conditional: context.is_conditional || statement.is_conditional,
                depth: context.depth + 1,
                ..context
            };
            let shared_context = ExecutionContext { plugin_application: PluginApplication::Shared, ..context };
            // Variables in another project's block are out of scope.
            let references_project = statement.path.first().is_some_and(|segment| segment == "project");
            if !references_project
                || statement
                    .path
                    .get(1)
                    .is_none_or(|path| path.strip_prefix(':').is_none_or(|path| path == self.project_path))
            {
                self.track_variable(statement, context);
            }
            match statement.get_segments()[..] {
                ["allprojects", ref segments @ ..] => self.evaluate_statement(statement, segments, shared_context),
                ["subprojects", ref segments @ ..] if !is_project_script => {
                    self.evaluate_statement(statement, segments, shared_context)
                }
                ["project", name, ref segments @ ..] if name.trim_start_matches(':') == self.project_path => {
                    self.evaluate_statement(statement, segments, context)
                }
                ["project", name, ..] if name.starts_with(':') => {}
                ["subprojects" | "buildscript", ..] => {}
                ["apply"] if !is_project_script => self.apply_script(statement, false, context),
                ["project", ref segments @ ..] | ref segments if is_project_script => {
                    self.evaluate_statement(statement, segments, context)
                }
                _ => {}
            }
        }
    }

    fn evaluate_statement(&mut self, statement: &Statement, segments: &[&str], context: ExecutionContext) {
        match segments {
            ["plugins" | "pluginManager", "withId" | "withPlugin", id, segments @ ..] => {
                if self.plugins.contains_key(*id) || (*id == "java" && !self.plugins.is_empty()) {
                    self.evaluate_statement(statement, segments, context);
                } else {
                    self.has_skipped_block = true;
                }
            }
            ["plugins" | "pluginManager", _, ..] | ["apply"] | ["apply", "plugin"] => {
                self.apply_script(statement, true, context);
                if let Some(id) = self.find_plugin_id(&statement.tokens) {
                    self.plugins.entry(id.clone()).or_insert((context.plugin_application, statement.span.clone()));
                    if let Some(script) = self.scripts.find_convention_plugin(&id, &self.descriptor.module.directory) {
                        self.evaluate_script(
                            script,
                            true,
                            ExecutionContext { plugin_application: PluginApplication::Shared, ..context },
                        );
                    }
                }
            }
            _ => {
                self.binaries.read_statement(statement, segments, context.is_conditional, &self.variables);
                self.exec_tasks.read_statement(statement, segments, &self.variables);
                let mut reader = ProjectPropertyReader {
                    gradle_build: self.gradle_build,
                    variables: &self.variables,
                    descriptor: &mut self.descriptor,
                    main_class: &mut self.main_class,
                };
                reader.read_statement(statement, segments);
            }
        }
    }

    fn apply_script(&mut self, statement: &Statement, is_project_script: bool, context: ExecutionContext) {
        let Some(target) = find_named_argument(&statement.arguments, "from") else { return };
        let base_directories = [self.descriptor.module.directory.clone(), self.gradle_build.root.clone()];
        let target = self.variables.evaluate(target);
        let paths = base_directories.iter().filter_map(|base| Some(join_normalized(base, target.as_resolved()?)));
        if let Some(path) = paths.into_iter().find(|path| !matches!(self.scripts.files.open(path), Ok(None))) {
            self.evaluate_script(&path, is_project_script, context);
        }
    }

    fn find_plugin_id(&self, tokens: &[Token]) -> Option<String> {
        let is_false = |token: &Token| token.span.text().trim_matches(['(', ')']) == "false";
        if tokens.windows(2).any(|pair| pair[0].as_word() == Some("apply") && is_false(&pair[1])) {
            return None;
        }
        let call = tokens.iter().position(|token| matches!(token.as_word(), Some("id" | "alias" | "apply" | "plugin")));
        let Some(call) = call else {
            return tokens.first()?.as_word().filter(|_| tokens.len() == 1).map(str::to_owned);
        };
        let rest = &tokens[call + 1..];
        let arguments = rest.first()?.as_group('(').unwrap_or(rest);
        let arguments = find_named_argument(arguments, "plugin").unwrap_or(arguments);
        let id = resolve_catalog_accessor(&self.gradle_build.catalog, arguments)
            .or_else(|| self.variables.evaluate(arguments.get(..1)?).as_resolved().map(str::to_owned))?;
        id.split(':').next().map(str::to_owned)
    }

    fn track_variable(&mut self, statement: &Statement, context: ExecutionContext) {
        let segments = statement.get_segments();
        let is_extra = segments.iter().any(|segment| matches!(*segment, "ext" | "extra"));
        let (name, operation, value) = match (&segments[statement.scope_depth..], statement.operation) {
            ([.., "set"], Operation::Call) if is_extra => {
                let [name, _, value @ ..] = &statement.arguments[..] else { return };
                (name.as_string_constant().unwrap_or_default(), Operation::Declare, value)
            }
            ([name, "add" | "addAll"], Operation::Call) => (*name, Operation::Append, &statement.arguments[..]),
            ([name, "remove" | "removeAll" | "removeIf" | "clear"], _) => {
                (*name, Operation::Call, &statement.tokens[..])
            }
            (_, Operation::Call) => return,
            ([.., name], Operation::Assign) if is_extra && !context.is_conditional => {
                (*name, Operation::Declare, &statement.arguments[..])
            }
            ([name], operation) => (*name, operation, &statement.arguments[..]),
            _ => return,
        };
        // `val a: String by project` keeps the property of that name.
        if matches!(value, [only] if matches!(only.as_word(), Some("project" | "extra"))) {
            return;
        }
        let new = match (operation, self.variables.0.get(name).cloned()) {
            (Operation::Declare, _) => self.variables.evaluate(value),
            (_, None) if !matches!(name, "group" | "version") => return,
            (Operation::Append, Some(old @ Value::List(_))) => {
                let added = Value::List(self.variables.evaluate_arguments(value));
                old.concatenate(if context.is_conditional { added.into_conditional() } else { added })
                    .unwrap_or_else(|| create_unresolved(value))
            }
            (Operation::Append, Some(old)) if !context.is_conditional => {
                old.concatenate(self.variables.evaluate(value)).unwrap_or_else(|| create_unresolved(value))
            }
            (Operation::Assign, _) if !context.is_conditional => self.variables.evaluate(value),
            _ => Value::Text(statement.span.to_unresolved()),
        };
        self.variables.0.insert(name.to_owned(), new);
    }

    fn into_descriptor(mut self) -> ModuleDescriptor {
        let has_plugin = |id: &str| self.plugins.contains_key(id);
        let own_name = self.project_path.rsplit(':').next().filter(|name| !name.is_empty()).map(str::to_owned);
        self.descriptor.module.name =
            own_name.or(self.gradle_build.settings.root_name.clone()).unwrap_or(self.descriptor.module.name);
        if self.project_path.is_empty() {
            self.descriptor.module.submodule_directories.clone_from(&self.gradle_build.settings.listed_directories);
        }
        let is_application =
            has_plugin("application") || has_plugin("org.springframework.boot") || self.main_class.is_some();
        let directory = &self.descriptor.module.directory;
        self.descriptor.is_aggregator = !is_application
            && self.gradle_build.settings.projects.values().any(|other| {
                other != directory
                    && other.as_os_str().len() > directory.as_os_str().len()
                    && other.starts_with(directory)
            })
            && self.plugins.iter().all(|(id, (plugin_application, _))| {
                *plugin_application == PluginApplication::Shared
                    || !(id.starts_with("java") || id == "io.quarkus" || id == NATIVE_PLUGIN)
            });
        self.descriptor.libraries.extend(self.plugins.keys().map(|id| (id.clone(), String::new())));
        self.descriptor.quarkus_plugin =
            self.plugins.get("io.quarkus").map(|(plugin_application, _)| *plugin_application);
        self.descriptor.mentions_native_image = has_plugin(NATIVE_PLUGIN);
        self.descriptor.module.rules_out_native_image =
            self.plugins.keys().any(|id| matches!(id.as_str(), "war" | "ear") || id.starts_with("com.android."));
        let micronaut_plugin = MICRONAUT_PLUGINS.iter().find_map(|&id| self.plugins.get(id));
        let micronaut_plugin = micronaut_plugin.map(|(_, span)| {
            (
                if self.binaries.is_configured() { PluginApplication::Direct } else { PluginApplication::Implicit },
                span.clone(),
            )
        });
        // A library applies the plugin to run its tests natively.
        let is_test_only = has_plugin("java-library") && !is_application && !self.binaries.configures_main_image();
        let native_plugin = self
            .plugins
            .get(NATIVE_PLUGIN)
            .cloned()
            .or(micronaut_plugin)
            .filter(|_| !is_test_only && !self.descriptor.is_aggregator);
        if let Some((plugin_application, declaration)) = native_plugin {
            let plugin_application = if plugin_application == PluginApplication::Shared && self.main_class.is_some() {
                PluginApplication::Direct
            } else {
                plugin_application
            };
            let syntax = |path: &Path| {
                if path.extension().is_some_and(|extension| extension == "kts") {
                    OptionSyntax::GradleKotlin
                } else {
                    OptionSyntax::GradleGroovy
                }
            };
            // Kotlin has the `graalvmNative` accessor only where a `plugins` block brings the plugin.
            let editable_script = self.script.as_ref().filter(|path| {
                plugin_application != PluginApplication::Shared || syntax(path) == OptionSyntax::GradleGroovy
            });
            let main_class = self.main_class.as_ref().and_then(Value::as_resolved);
            let complete_build = |build: ImageBuild| ImageBuild {
                plugin_application,
                declaration: Some(declaration.clone()),
                main_class: build.main_class.or(main_class.map(str::to_owned)),
                insertion_point: build
                    .insertion_point
                    .or_else(|| editable_script.map(|path| InsertionPoint::EndOfFile(path.clone(), syntax(path)))),
                ..build
            };
            self.descriptor.builds = self
                .binaries
                .create_builds(self.script.as_deref(), has_plugin("java-library"))
                .into_iter()
                .map(complete_build)
                .collect();
        } else {
            let main_class = self.main_class.as_ref().and_then(Value::as_resolved).map(str::to_owned);
            let builds = self.exec_tasks.into_builds().into_iter();
            self.descriptor.builds =
                builds.map(|build| ImageBuild { main_class: main_class.clone(), ..build }).collect();
        }
        self.descriptor
    }
}
