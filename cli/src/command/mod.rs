//! The commands, a file each. Each says how it is called, and does its work.

mod batch;
mod build;
mod check;
mod completions;
mod docs;
mod export;
mod fmt;
mod help;
mod import;
mod init;
mod inspect;
mod lsp;
mod new;
pub(crate) mod parse;
mod record;
mod render;
mod statements;
mod undo;
mod validate;
mod view;

use std::path::PathBuf;

use clap::{ArgMatches, Command};
use vxs_ir::bake::Baking;
use vxs_ir::interchange::voxels::ReadOptions;
use vxs_ir::{Animation, Diagnostic, Rig};
use vxs_lang::Options;

use self::parse as args;
use crate::pipeline::loader::{Compiled, Setting};
use crate::system::report::{Done, Failure, Report};
use crate::system::tool::Tool;
use crate::workspace::{Access, Workspace};

/// One call of a command.
pub(crate) struct Call<'a> {
    tool: Tool,
    matches: &'a ArgMatches,
    report: &'a mut Report,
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

const COMMANDS: [Spec; 16] = [
    init::SPEC,
    build::SPEC,
    render::SPEC,
    view::SPEC,
    export::SPEC,
    import::SPEC,
    check::SPEC,
    inspect::SPEC,
    validate::SPEC,
    undo::SPEC,
    batch::SPEC,
    fmt::SPEC,
    new::SPEC,
    docs::SPEC,
    lsp::SPEC,
    completions::SPEC,
];

pub(crate) fn subcommands(tool: Tool) -> impl Iterator<Item = Command> {
    let available = COMMANDS.iter().filter(move |spec| spec.tools.contains(&tool));
    available.map(move |spec| (spec.describe)(tool, Command::new(spec.name).about(spec.about)))
}

pub(crate) fn run(tool: Tool, matches: &ArgMatches, report: &mut Report) -> Done {
    let (name, matches) = matches.subcommand().ok_or_else(|| Failure::usage(Vec::new()))?;
    let call = &mut Call { tool, matches, report };
    match (statements::find(tool, name), COMMANDS.iter().find(|spec| spec.name == name)) {
        (Some(statement), _) => record::run(call, statement),
        (None, Some(spec)) => (spec.run)(call),
        (None, None) => Err(Failure::usage(Vec::new())),
    }
}

impl Call<'_> {
    fn value<T: Clone + Send + Sync + 'static>(&self, name: &str) -> Option<T> {
        args::value(self.matches, name)
    }

    fn has(&self, flag: &str) -> bool {
        self.value(flag) == Some(true)
    }

    fn workspace(&self, access: Access) -> Done<Workspace> {
        Workspace::open(self.tool, self.matches, access)
    }

    /// How to bake, if that is asked for.
    fn baking(&self) -> Option<Baking> {
        let mut baking = self.has("bake").then(Baking::default)?;
        baking.frames_per_second = self.value("fps").unwrap_or(baking.frames_per_second);
        baking.heading = self.value("heading").map_or(0.0, f64::to_radians);
        Some(baking)
    }

    /// The scripts that `vxs` was given.
    fn files(&self) -> Vec<Setting> {
        let mut options = Options::default();
        (options.settings, options.variant) = (args::values(self.matches, "set"), self.value("variant"));
        options.severed = self.value("severed");
        let scripts = args::values::<PathBuf>(self.matches, "file").into_iter();
        let mut reading = ReadOptions::default();
        (reading.includes_hidden, reading.is_solid) = (self.has("hidden"), self.has("solid"));
        (reading.pictures, reading.thickness, reading.frame_ms) =
            (self.value("as").unwrap_or_default(), self.value("thickness"), self.value("frame-ms"));
        scripts
            .map(|script| Setting {
                reading: reading.clone(),
                ..Setting::new(script, self.value("root"), options.clone())
            })
            .collect()
    }

    /// Does something with each of `vxs`'s scripts, going on past a failure.
    fn for_each_file(&mut self, mut work: impl FnMut(&Setting, &mut Report) -> Done) -> Done {
        let mut is_ok = true;
        for setting in self.files() {
            let outcome = work(&setting, self.report);
            is_ok &= self.report.absorb(outcome);
        }
        if is_ok { Ok(()) } else { Err(Failure::reported()) }
    }

    /// Compiles the one script that the command is about, changing no file. A recorder's comes with its workspace.
    fn compile(&mut self) -> Done<(Compiled, Setting, Option<Workspace>)> {
        if let Some(setting) = self.files().pop() {
            return Ok((setting.load(self.report)?, setting, None));
        }
        let workspace = self.workspace(Access::Read)?;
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
            Diagnostic::error("undefined-animation", format!("there is no animation called `{name}`"))
                .with_hint(listing())
        }),
        (None, [only]) => Ok(only),
        (None, all) => (all.iter().find(|animation| animation.playback.auto_play))
            .ok_or_else(|| Diagnostic::error("no-animation", "no animation can be chosen").with_hint(listing())),
    }
}
