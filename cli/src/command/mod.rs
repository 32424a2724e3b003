//! The commands, one in each file, with their flags.

mod amend;
mod batch;
mod build;
mod check;
mod completions;
mod docs;
mod edit;
mod export;
mod flags;
mod fmt;
mod help;
mod import;
mod init;
mod inspect;
mod list;
mod lsp;
mod many;
mod mcp;
mod new;
mod only;
mod pack;
mod parse;
mod record;
mod remove;
mod rename;
mod render;
mod statements;
mod undo;
mod upgrade;
mod usage;
mod validate;
mod view;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, Command, FromArgMatches};
use vxs_ir::{Animation, Code, Diagnostic, Rig};
use vxs_lang::Options;

use self::flags::{Reading, Source};
use self::parse::{Global, RecorderGlobal};
use crate::pipeline::loader::{Compiled, Setting};
use crate::pipeline::project::Project;
use crate::system::files::{ending, io_error};
use crate::system::report::{Done, Failure, Report};
use crate::system::tool::Tool;
use crate::system::{fence, process};
use crate::workspace::{Access, Workspace};

/// One call of a command.
struct Call<'a> {
    tool: Tool,
    matches: &'a ArgMatches,
    report: &'a mut Report,
    /// The script that the MCP server has made this call for.
    served: Option<PathBuf>,
}

/// A command that is not a statement.
struct Spec {
    name: &'static str,
    about: &'static str,
    tools: &'static [Tool],
    describe: fn(Tool, Command) -> Command,
    run: fn(&mut Call) -> Done,
}

const COMPILER: &[Tool] = &[Tool::Compiler];
const RECORDERS: &[Tool] = &[Tool::Static, Tool::Rig];
const EVERY_TOOL: &[Tool] = &[Tool::Compiler, Tool::Static, Tool::Rig];

const COMMANDS: [Spec; 24] = [
    init::SPEC,
    build::SPEC,
    render::SPEC,
    render::COMPILER_SPEC,
    view::SPEC,
    export::SPEC,
    import::SPEC,
    check::SPEC,
    inspect::SPEC,
    validate::SPEC,
    list::SPEC,
    batch::SPEC,
    edit::SPEC,
    amend::SPEC,
    remove::SPEC,
    rename::SPEC,
    undo::SPEC,
    fmt::SPEC,
    upgrade::SPEC,
    new::SPEC,
    docs::SPEC,
    lsp::SPEC,
    mcp::SPEC,
    completions::SPEC,
];

/// Runs the program. It must be the first thing that the process does.
#[doc(hidden)]
pub fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let (tool, served) = mcp::served_call(Tool::called(&mut arguments), &mut arguments);
    // `--json` is found without clap, so that a call that does not parse is answered in JSON too.
    let is_json = served.is_none() && arguments.iter().skip(1).any(|argument| argument == "--json");
    process::prepare(is_json);
    let mut report = Report::new(is_json);
    if let Some(Err(error)) = served.as_ref().map(|[readable, _]| fence::raise(readable)) {
        return report.finish(Err(io_error("read", ".".as_ref(), &error).into()));
    }
    let outcome = match parse::parse(tool, arguments, &mut report) {
        Ok(Some(matches)) => run(tool, &matches, served.map(|[_, script]| script), &mut report),
        other => other.map(drop),
    };
    report.finish(outcome)
}

/// A command gets its flags only once it is needed. Declaring them all would add a fifth to the time to start.
fn subcommands(tool: Tool) -> impl Iterator<Item = Command> {
    let complete = match tool {
        Tool::Compiler => |command| with_flags(Tool::Compiler, command),
        Tool::Static => |command| with_flags(Tool::Static, command),
        Tool::Rig => |command| with_flags(Tool::Rig, command),
    };
    let available = COMMANDS.iter().filter(move |spec| spec.tools.contains(&tool));
    available.map(move |spec| {
        let full_name = format!("{} {}", tool.name(), spec.name);
        Command::new(spec.name).bin_name(full_name).about(spec.about).defer(complete)
    })
}

fn with_flags(tool: Tool, command: Command) -> Command {
    match COMMANDS.iter().find(|spec| spec.name == command.get_name()) {
        Some(spec) => (spec.describe)(tool, command),
        None => command,
    }
}

fn run(tool: Tool, matches: &ArgMatches, served: Option<PathBuf>, report: &mut Report) -> Done {
    if served.is_none() {
        tool.start();
    }
    let (name, matches) = matches.subcommand().ok_or_else(|| Failure::usage(Vec::new()))?;
    let call = &mut Call { tool, matches, report, served };
    match (statements::find(tool, name), COMMANDS.iter().find(|spec| spec.name == name)) {
        (Some(statement), _) => record::run(call, statement),
        (None, Some(spec)) => (spec.run)(call),
        (None, None) => Err(Failure::usage(Vec::new())),
    }
}

impl Call<'_> {
    /// The command's flags, or some of them.
    fn flags<F: FromArgMatches>(&self) -> Done<F> {
        F::from_arg_matches(self.matches).map_err(|error| Failure::usage(vec![usage::explain(self.tool, &error)]))
    }

    fn root(&self) -> Done<Option<PathBuf>> {
        self.flags::<Global>().map(|global| global.root)
    }

    fn config_path(&self) -> Done<PathBuf> {
        let given = self.flags::<RecorderGlobal>()?.config;
        Ok(given.unwrap_or_else(|| self.tool.config_name()))
    }

    fn workspace(&self, options: Options, access: Access) -> Done<Workspace> {
        match &self.served {
            Some(script) => Workspace::of_script(script, access),
            None => Workspace::open(self.tool, self.config_path()?, self.root()?, options, access),
        }
    }

    /// The value of `--part`, which the recorders take for every command.
    fn part(&self) -> Option<String> {
        self.matches.try_get_one::<String>("part").ok().flatten().cloned()
    }

    /// A setting for each file that `vxs` was given.
    fn settings(&self, files: &[PathBuf], options: &Options, reading: &Reading) -> Done<Vec<Setting>> {
        let root = self.root()?;
        let setting = |file: &PathBuf| {
            let mut setting = Setting::new(file.clone(), root.clone(), options.clone());
            setting.reading = reading.options();
            setting
        };
        Ok(files.iter().map(setting).collect())
    }

    fn settings_of<const IS_MANY: bool>(&self, source: &Source<IS_MANY>) -> Done<Vec<Setting>> {
        self.settings(source.files(), &source.options(), &source.reading)
    }

    /// The files that were named, or else those of the project. `are_scripts` leaves out its other models.
    fn named_or_project(&self, named: &[PathBuf], are_scripts: bool) -> Done<Vec<PathBuf>> {
        if !named.is_empty() {
            return Ok(named.into());
        }
        let project = Project::here()?;
        export::check_project(&project)?;
        let files =
            project.files(&Default::default())?.into_iter().filter(|file| !are_scripts || ending(file) == "vxs");
        Ok(files.map(|file| project.path(file)).collect())
    }

    /// Does something with each file, going on past a failure.
    fn for_each(&mut self, settings: &[Setting], mut work: impl FnMut(&Setting, &mut Report) -> Done) -> Done {
        let mut is_ok = true;
        for setting in settings {
            let outcome = work(setting, self.report);
            is_ok &= self.report.absorb(outcome);
        }
        if is_ok { Ok(()) } else { Err(Failure::reported()) }
    }

    /// Compiles the command's script, changing no file. For a recorder, it also returns the workspace.
    fn compile<const IS_MANY: bool>(
        &mut self,
        source: &Source<IS_MANY>,
    ) -> Done<(Compiled, Setting, Option<Workspace>)> {
        if let Some(setting) = self.settings_of(source)?.pop() {
            return Ok((setting.load(self.report)?, setting, None));
        }
        let workspace = self.workspace(source.options(), Access::Read)?;
        let compiled = workspace.setting.compile(workspace.script(self.report)?.file.text, self.report)?;
        Ok((compiled, workspace.setting.clone(), Some(workspace)))
    }
}

/// The animation with this name; or else the only one, or the first that auto-plays.
fn choose_animation<'a>(rig: &'a Rig, name: Option<&str>) -> Result<&'a Animation, Diagnostic> {
    let names = || rig.animations.iter().map(|animation| animation.name.as_str());
    let listing = || match rig.animations.is_empty() {
        true => "the model has none: add one with `define-animation`".to_owned(),
        false => format!("choose one with --animation: {}", names().collect::<Vec<_>>().join(", ")),
    };
    match (name, &rig.animations[..]) {
        (Some(name), _) => rig.animation(name).ok_or_else(|| {
            Code::UndefinedAnimation.error(format!("there is no animation called `{name}`")).with_hint(listing())
        }),
        (None, [only]) => Ok(only),
        (None, all) => (all.iter().find(|animation| animation.playback.auto_play))
            .ok_or_else(|| Code::NoAnimation.error("no animation can be chosen").with_hint(listing())),
    }
}

/// The part or joint with a name.
fn index_of<'a, Id: From<usize>>(
    kind: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<Id, Diagnostic> {
    names.clone().position(|known| known == name).map(Id::from).ok_or_else(|| {
        let code = if kind == "part" { Code::UndefinedPart } else { Code::UndefinedJoint };
        code.error(format!("there is no {kind} called `{name}`"))
            .with_hint(format!("`inspect` lists the {kind}s"))
            .suggesting(name, names)
    })
}
