//! A recorder's workspace: the config, the script, and the files derived from it.
//!
//! The config file doubles as the lock, since it is the one file that is there before the first call and that no
//! call replaces. The system drops the lock when a process dies.

pub(crate) mod backup;
mod cache;
mod classic;
pub(crate) mod derived;
pub(crate) mod journal;
mod ledger;
pub(crate) mod live;
mod log_append;
mod outside;
pub(crate) mod proposal;
mod script;
mod solved;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use vxs_ir::{Code, Diagnostic, Program, Volume};
use vxs_lang::Options;
use vxs_lang::limits::SCRIPT_BYTES;

use self::outside::Found;
pub(crate) use self::script::Script;
use crate::pipeline::artifacts::Protected;
use crate::pipeline::config::{self, Config};
use crate::pipeline::loader::Setting;
use crate::system::files::{Text, io_error, shown};
use crate::system::report::{Done, Report};
use crate::system::tool::Tool;

pub(crate) struct Workspace {
    pub(crate) config: Config,
    pub(crate) setting: Setting,
    config_path: PathBuf,
    _lock: File,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

impl Workspace {
    /// Waits for the lock, and reads the config.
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
        let lock = File::open(&config_path).map_err(|error| io_error("read", &config_path, &error))?;
        match if access == Access::Write { lock.lock() } else { lock.lock_shared() } {
            Err(error) if error.kind() != io::ErrorKind::Unsupported => {
                return Err(io_error("lock", &config_path, &error).into());
            }
            _ => {}
        }
        let config = Config::parse(&name, &Text::read_from(&lock, &name, config::MOST_BYTES)?.text, tool == Tool::Rig)?;
        options.volume = Volume { size: Some(config.size), background: config.background, voxels_per_metre: None };
        (options.volume_source, options.is_rig) = (name, tool == Tool::Rig);
        let setting = Setting::new(config.script.clone(), root, options);
        Ok(Self { config, setting, config_path, _lock: lock })
    }

    /// Has every evaluation from now on reuse the animations that earlier calls solved.
    pub(crate) fn reuse_solved(&mut self) {
        self.setting.options.memo = self.is_rig().then(|| solved::read(&self.setting.script));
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
            None => Script::unsaved(path, self.classic_model(report)?.to_script()),
        })
    }

    /// Refuses a rig in a static workspace, which has no place for its parts.
    pub(crate) fn check_kind(&self, program: &Program) -> Result<(), Diagnostic> {
        if program.is_rig() && !self.is_rig() {
            return Err(Code::NotStatic
                .error("the script would be a rig, and `voxel` works on static models")
                .with_hint("use `voxel-anim` or `vxs` for parts, joints and animations"));
        }
        Ok(())
    }

    /// The files that nothing derived may replace; `also` adds more.
    pub(crate) fn protected(&self, also: &[PathBuf]) -> Protected {
        let own = [
            self.config_path.clone(),
            self.setting.script.clone(),
            journal::path_for(&self.setting.script),
            ledger::path_for(&self.setting.script),
        ];
        Protected::new(own.iter().chain(also).chain(&self.setting.inputs.list()).map(PathBuf::as_path))
    }
}

/// The path of a file that goes with a script.
pub(crate) fn beside(script: &Path, suffix: &str) -> PathBuf {
    let mut path = script.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}
