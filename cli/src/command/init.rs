//! `init`: start the script again, and write a config if there is none.

use std::path::Path;

use clap::builder::TypedValueParser;
use clap::{Args, value_parser};
use vxs_ir::interchange::rig_json::AnimationEntry;
use vxs_ir::{Cell, Code, limits};
use vxs_lang::limits::SCRIPT_BYTES;
use xxhash_rust::xxh3::xxh3_64;

use super::{Call, RECORDERS, Spec};
use crate::system::backup;
use crate::system::files::{self, Staged, Text, io_error, shown};
use crate::system::report::{Done, Failure, Report};
use crate::system::tool::Tool;
use crate::workspace::derived::Update;
use crate::workspace::{Access, Script, Workspace, journal};

#[derive(Args)]
struct Flags {
    /// For a new config: the volume's extent along x
    #[arg(long, value_name = "CELLS", value_parser = extent(), requires_all = ["height", "depth"])]
    width: Option<i64>,
    /// For a new config: the volume's extent along y
    #[arg(long, value_name = "CELLS", value_parser = extent(), requires_all = ["width", "depth"])]
    height: Option<i64>,
    /// For a new config: the volume's extent along z
    #[arg(long, value_name = "CELLS", value_parser = extent(), requires_all = ["width", "height"])]
    depth: Option<i64>,
}

pub(super) const SPEC: Spec = Spec {
    name: "init",
    about: "Start again with no voxels, keeping a backup. Not needed before the first call",
    tools: RECORDERS,
    describe: |tool, command| {
        let keeps = if tool == Tool::Rig { "The parts, joints and animations in rig.json are kept.\n\n" } else { "" };
        Flags::augment_args(command)
            .after_help(format!("{keeps}Example:\n  {} init --width 32 --height 24 --depth 32", tool.name()))
    },
    run,
};

fn extent() -> impl TypedValueParser<Value = i64> {
    value_parser!(i64).range(1..=limits::EXTENT)
}

fn run(call: &mut Call) -> Done {
    let flags: Flags = call.flags()?;
    let config = call.config_path()?;
    let size = [flags.width, flags.height, flags.depth];
    let size = size[0].map(|_| size.map(Option::unwrap_or_default));
    let is_new = size.map_or(Ok(false), |size| files::create(&config, config_text(call.tool, size).as_bytes()))?;
    start_again(call, &config, size).inspect_err(|_| {
        if is_new {
            files::cut_back(&config, None);
        }
    })
}

fn start_again(call: &mut Call, config: &Path, size: Option<Cell>) -> Done {
    let workspace = call.workspace(Default::default(), Access::Write)?;
    let [width, height, depth] = workspace.config.size;
    if size.is_some_and(|size| size != workspace.config.size) {
        let message = format!("{} already gives the volume as {width}×{height}×{depth}", shown(config));
        return Err(Code::VolumeMismatch.error(message).with_hint("edit the config, or leave out the extents").into());
    }

    let mut model = workspace.bare_model()?;
    model.rig.mend().into_iter().for_each(|warning| call.report.add_unplaced(warning));
    model.required = requirements(&workspace);
    let path = &workspace.setting.script;
    let text = model.to_script();
    let lowered = workspace.setting.lower(text.clone());
    let program =
        lowered.program().ok_or_else(|| Failure::in_sources(&lowered.sources, lowered.diagnostics.clone()))?;

    // A script that cannot be read is still backed up, byte for byte.
    let old =
        workspace.script(&mut Report::new(false)).unwrap_or_else(|_| Script::unsaved(path.clone(), String::new()));
    let staged = Staged::with_bytes(path, text.as_bytes())?;
    let update = Update::afresh(&workspace, &old, program)?;
    let backup = earlier_work(&workspace, &old)?.map(|bytes| backup::keep(path, &bytes)).transpose()?;
    staged.commit_durably()?;
    journal::forget(&old);
    update.commit(xxh3_64(text.as_bytes()), call.report)?;

    let kept = backup.as_deref().map(|backup| format!("; the old one is {}", shown(backup))).unwrap_or_default();
    let rig = if model.rig.parts.is_empty() { "" } else { ", with the rig in rig.json and no voxels" };
    call.report.say(format!("{}: a new script of {width}×{height}×{depth} cells{rig}{kept}", shown(path)));
    call.report.set("script", shown(path));
    call.report.set("backup", backup.as_deref().map(shown));
    Ok(())
}

fn config_text(tool: Tool, [width, height, depth]: Cell) -> String {
    let mut config = serde_json::json!({ "width": width, "height": height, "depth": depth });
    if tool == Tool::Static {
        config["script"] = "model.vxs".into();
    }
    format!("{config:#}\n")
}

/// The animations that the old script requires, as far as it can be read.
fn requirements(workspace: &Workspace) -> Vec<AnimationEntry> {
    let old =
        Text::read_if_there(&workspace.setting.script, SCRIPT_BYTES).ok().flatten().filter(|_| workspace.is_rig());
    let lowered = old.map(|old| workspace.setting.lower(old.text));
    let animations = lowered.iter().flat_map(|lowered| &lowered.partial_rig().animations);
    animations.filter_map(AnimationEntry::required_of).collect()
}

/// The old script; or, in a classic workspace, a script of the logs that are about to be emptied.
fn earlier_work(workspace: &Workspace, old: &Script) -> Done<Option<Vec<u8>>> {
    let path = &workspace.setting.script;
    if old.exists {
        return Ok(Some(old.file.to_bytes()));
    }
    if path.is_file() {
        return Ok(Some(std::fs::read(path).map_err(|error| io_error("read", path, &error))?));
    }
    let model = workspace.classic_model(&mut Report::new(false)).ok();
    Ok(model.filter(|model| model.logs.iter().any(|(_, log)| !log.is_empty())).map(|model| model.to_script().into()))
}
