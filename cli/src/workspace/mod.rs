//! A recorder's workspace: the config, the script, and the files derived from it.
//!
//! The config file doubles as the lock, since it is the one file that is there before the first call and that no
//! call replaces. The system drops the lock when a process dies.
//!
//! The MCP server also works on scripts that have no config. Nothing is derived from those, and their lock is the folder.

mod cache;
mod classic;
pub(crate) mod derived;
mod found;
mod history;
mod hunk;
pub(crate) mod journal;
mod ledger;
pub(crate) mod live;
mod log_append;
mod outside;
pub(crate) mod proposal;
pub(crate) mod refused;
pub(crate) mod revision;
mod script;
mod solved;
mod state;
mod step;
mod upgrade;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use vxs_ir::{Code, Diagnostic, Program, Rig, Volume};
use vxs_lang::Options;
use vxs_lang::limits::SCRIPT_BYTES;

use self::found::Found;
pub(crate) use self::script::Script;
use crate::pipeline::config::{self, Config};
use crate::pipeline::loader::Setting;
use crate::pipeline::protected::Protected;
use crate::system::files::{self, Text, io_error, shown};
use crate::system::report::{Done, Report};
use crate::system::tool::Tool;

pub(crate) struct Workspace {
    pub(crate) config: Config,
    pub(crate) setting: Setting,
    /// `None` for a script by itself.
    config_path: Option<PathBuf>,
    _lock: Option<File>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

impl Access {
    /// A file system without locks is used without them.
    fn wait_for(self, lock: &File) -> io::Result<()> {
        match if self == Self::Write { lock.lock() } else { lock.lock_shared() } {
            Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(()),
            other => other,
        }
    }
}

impl Workspace {
    pub(crate) fn open(
        tool: Tool,
        config_path: PathBuf,
        root: Option<PathBuf>,
        mut options: Options,
        access: Access,
    ) -> Done<Self> {
        let name = shown(&config_path);
        if !config_path.is_file() {
            let hint = format!(
                "work in the folder that has it, or start one: {} init --width 32 --height 32 --depth 32",
                tool.name()
            );
            return Err(Code::NoConfig.error(format!("there is no config file {name}")).with_hint(hint).into());
        }
        let lock = files::open(&config_path).map_err(|error| io_error("read", &config_path, &error))?;
        access.wait_for(&lock).map_err(|error| io_error("lock", &config_path, &error))?;
        let config = Config::parse(&name, &Text::read_from(&lock, &name, config::MOST_BYTES)?.text, tool == Tool::Rig)?;
        options.volume = Volume { size: Some(config.size), background: config.background, ..Volume::default() };
        (options.volume_source, options.is_rig) = (name, tool == Tool::Rig);
        let setting = Setting::new(config.script.clone(), root, options);
        Ok(Self { config, setting, config_path: Some(config_path), _lock: Some(lock) })
    }

    /// The workspace in the current folder that has this script, or else the script by itself.
    pub(crate) fn of_script(script: &Path, access: Access) -> Done<Self> {
        let here = PathBuf::from(".");
        let real = |path: &Path| dunce::canonicalize(path).or_else(|_| std::path::absolute(path)).ok();
        for tool in [Tool::Rig, Tool::Static] {
            let workspace = Self::open(tool, tool.config_name(), Some(here.clone()), Options::default(), access);
            if let Some(workspace) = workspace.ok().filter(|workspace| real(&workspace.setting.script) == real(script))
            {
                return Ok(workspace);
            }
        }
        // Windows cannot open a folder. There, only the server's own queue keeps calls apart.
        let lock = File::open(&here).ok();
        lock.iter().try_for_each(|lock| access.wait_for(lock)).map_err(|error| io_error("lock", &here, &error))?;
        let setting = Setting::new(
            script.into(),
            Some(crate::system::fence::readable().map_or(here, Into::into)),
            Options::default(),
        );
        Ok(Self { config: Config::without_file(script), setting, config_path: None, _lock: lock })
    }

    /// Whether it has a config, and so action logs.
    pub(crate) fn derives_files(&self) -> bool {
        self.config_path.is_some()
    }

    /// Has every evaluation from now on reuse the animations that earlier calls solved.
    pub(crate) fn reuse_solved(&mut self) {
        self.setting.options.memo = self.is_rig().then(|| solved::read(&state::State::of(&self.setting.script)));
    }

    pub(crate) fn is_rig(&self) -> bool {
        self.setting.options.is_rig
    }

    /// Reads the script. If there is none yet, makes its text from the config and any classic files.
    pub(crate) fn script(&self, report: &mut Report) -> Done<Script> {
        let path = self.setting.script.clone();
        Ok(match Text::read_if_there(&path, SCRIPT_BYTES)? {
            Some(file) => {
                let (found, added) = Found::survey(self, &file.text);
                Script::saved(path, file, found, &added)
            }
            None if self.derives_files() => Script::unsaved(path, self.classic_model(report)?.to_script()),
            None => {
                return Err(Code::Io
                    .error(format!("there is no {}", shown(&path)))
                    .with_hint("`append` starts a script")
                    .into());
            }
        })
    }

    /// Like `script`, for a call that changes it. A workspace's is upgraded, and that is saved with the change.
    pub(crate) fn script_to_change(&self, report: &mut Report) -> Done<Script> {
        self.script(report).map(|script| if self.derives_files() { script.upgraded() } else { script })
    }

    /// The same for a call that adds these lines. A script by itself starts with nothing but its version.
    pub(crate) fn script_for(&self, lines: &str, report: &mut Report) -> Done<Script> {
        if self.derives_files() || self.setting.script.exists() {
            return self.script_to_change(report);
        }
        let has_version = lines.lines().any(|line| line.trim_start().starts_with("vxs "));
        Ok(Script::unsaved(
            self.setting.script.clone(),
            if has_version { String::new() } else { vxs_lang::version_line() },
        ))
    }

    /// Refuses a rig in a static workspace, which has no place for its parts.
    pub(crate) fn check_kind(&self, program: &Program) -> Result<(), Diagnostic> {
        if program.is_rig() && !self.is_rig() && self.derives_files() {
            return Err(Code::NotStatic
                .error("the script would be a rig, and `voxel` works on static models")
                .with_hint("use `voxel-anim` for parts, joints and animations"));
        }
        Ok(())
    }

    fn protected(&self) -> Protected {
        Protected::new(self.setting.inputs.list().into_iter().chain(self.config_path.clone()))
    }

    /// The same, with `rig.json` and the action logs, which no mesh or picture may replace.
    pub(crate) fn protected_with_derived(&self, rig: &Rig) -> Protected {
        let layout = &self.config.layout;
        let derived =
            rig.parts.iter().map(|part| layout.actions(&part.name)).chain(self.is_rig().then(|| layout.rig()));
        Protected::new(self.setting.inputs.list().into_iter().chain(self.config_path.clone()).chain(derived))
    }
}
