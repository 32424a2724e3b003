//! Flags that only some of the binaries have.

use clap::{ArgMatches, Args, Command, Error, FromArgMatches};

use crate::system::tool::Tool;

/// `T`'s flags, offered only by the tools in the bit mask `TOOLS`. The other tools get `T`'s defaults.
#[derive(Default)]
pub(super) struct Only<const TOOLS: u8, T>(T);

pub(super) type ForCompiler<T> = Only<{ bit(Tool::Compiler) }, T>;
pub(super) type ForRigs<T> = Only<{ bit(Tool::Compiler) | bit(Tool::Rig) }, T>;

const fn bit(tool: Tool) -> u8 {
    1 << tool as u8
}

impl<const TOOLS: u8, T: Args + Default> Args for Only<TOOLS, T> {
    /// The command's full name, such as `voxel render`, says which tool it belongs to.
    fn augment_args(command: Command) -> Command {
        let program = command.get_bin_name().and_then(|name| name.split(' ').next());
        let mut tools = [Tool::Compiler, Tool::Static, Tool::Rig].into_iter();
        let has_them = tools.any(|tool| program == Some(tool.name()) && TOOLS & bit(tool) != 0);
        if has_them { T::augment_args(command) } else { command }
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const TOOLS: u8, T: Args + Default> FromArgMatches for Only<TOOLS, T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let is_given = T::group_id().is_some_and(|group| matches.try_contains_id(group.as_str()).unwrap_or(false));
        if is_given { T::from_arg_matches(matches).map(Self) } else { Ok(Self::default()) }
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|read| *self = read)
    }
}

impl<const TOOLS: u8, T> std::ops::Deref for Only<TOOLS, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
