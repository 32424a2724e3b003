//! The export options in a project's file. They are `export`'s own flags, and are read as those are.

use std::path::Path;

use clap::{Args, Command, FromArgMatches};
use vxs_backend_mesh::export::Format;
use vxs_ir::interchange::voxels::{self, Edition};
use vxs_ir::{Choice, Code, Model};

use super::flags::{MeshFlags, endings};
use crate::command::usage;
use crate::pipeline::loader::Setting;
use crate::pipeline::project::{Choices, Project, Written};
use crate::system::files::ending;
use crate::system::report::Done;
use crate::system::tool::Tool;

pub(in crate::command) fn check_project(project: &Project) -> Done {
    for (&key, written @ (value, at)) in project.sections().flat_map(|choices| &choices.export) {
        if key != "format" {
            parse(project, [(key, written)])?;
        } else if !endings().contains(&value.as_str()) {
            let error = Code::BadConfig
                .error(format!("`{value}` is no format"))
                .with_hint(format!("the formats are {}", endings().join(", ")));
            return Err(project.failure(&[(error.suggesting(value, endings()), at.clone())]));
        }
    }
    Ok(())
}

/// The ending of the file that a project makes of a model, when the command line has these flags.
pub(in crate::command) fn format_of<'a>(choices: &'a Choices, given: &MeshFlags) -> &'a str {
    let is_for_minecraft = choices.export.get("for").is_some_and(|(word, _)| Edition::from_word(word).is_some());
    let usual =
        if is_for_minecraft && !given.has_program() { voxels::Format::Geometry.word() } else { given.usual_ending() };
    choices.export.get("format").map_or(usual, |(format, _)| format)
}

impl MeshFlags {
    /// With the options of the model's project under them, if `out` is the kind of file that those are meant for.
    pub(super) fn in_project(&self, setting: &Setting, model: &Model, out: &Path) -> Done<Self> {
        let Some((project, choices)) = &setting.project else { return Ok(self.clone()) };
        let (ending, own) = (ending(out), format_of(choices, self));
        let format = Format::from_word(&ending);
        let is_meant =
            own == ending || [Format::from_word(own), format].iter().all(|own| own.is_some_and(Format::has_rig));
        let applies = |key: &str| is_meant && key != "format" && (key != "origin" || model.rig().origin.is_none());
        let mut flags =
            Vec::from_iter(choices.export.iter().map(|(key, value)| (*key, value)).filter(|(key, _)| applies(key)));
        // A model from a voxel file has no scale until its project gives it one.
        let lacks_scale =
            model.program().volume().voxels_per_metre.is_none() && format.is_none_or(Format::is_in_metres);
        let scale = choices.voxels_per_metre.filter(|_| lacks_scale).map(|scale| (scale.recip().to_string(), 0..0));
        flags.extend(scale.iter().map(|scale| ("scale", scale)));
        check_project(project).and_then(|()| parse(project, flags)).map(|own| self.over(own.meant_for(&ending)))
    }
}

fn parse<'a>(project: &Project, flags: impl IntoIterator<Item = (&'a str, &'a Written)>) -> Done<MeshFlags> {
    let command = MeshFlags::augment_args(Command::new("vxs").no_binary_name(true));
    let is_switch =
        |key: &str| command.get_arguments().any(|arg| arg.get_long() == Some(key) && !arg.get_action().takes_values());
    let mut place = 0..0;
    let mut arguments = Vec::new();
    for (key, (value, at)) in flags {
        place = at.clone();
        arguments.extend(if is_switch(key) {
            (value == "true").then(|| format!("--{key}"))
        } else {
            Some(format!("--{key}={value}"))
        });
    }
    let parsed = command.try_get_matches_from(arguments).and_then(|matches| MeshFlags::from_arg_matches(&matches));
    parsed.map_err(|error| {
        let mut error = usage::explain(Tool::Compiler, &error);
        error.code = Code::BadConfig.word();
        project.failure(&[(error, place)])
    })
}
