//! `vxs import`: a script from another format.

use std::path::PathBuf;

use crate::command::flags::Reading;
use clap::Args;
use vxs_ir::interchange::voxels::MOST_BYTES;
use vxs_ir::{Code, FileId};

use super::{COMPILER, Call, Spec, many};
use crate::pipeline::foreign;
use crate::pipeline::loader::{Compiled, Setting};
use crate::system::files::{self, shown};
use crate::system::report::{Done, Failure, counted};

#[derive(Args)]
struct Flags {
    /// The file, whose content decides its format. Several pictures are frames or slices, in this order
    #[arg(required = true)]
    file: Vec<PathBuf>,
    /// The .vxs script to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace a different script of that name
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    reading: Reading,
}

pub(super) const SPEC: Spec = Spec {
    name: "import",
    about: "Write a script from a mesh with its rig (.glb .gltf .obj .stl .ply), a voxel file (.vox .gox .qb and others), pictures, an action log or rig.json",
    tools: COMPILER,
    describe: |_, command| {
        Flags::augment_args(command).after_help(
                "Examples:\n  vxs import knight.vox --out knight.vxs\n  vxs import knight.glb --resolution 48 --out knight.vxs\n  \
                 vxs import hills.png --as heightmap --thickness 40 --out hills.vxs\n  \
                 vxs import run1.png run2.png run3.png --frame-ms 80 --out run.vxs",
            )
    },
    run,
};

fn run(call: &mut Call) -> Done {
    let Flags { file, out, force, reading } = call.flags()?;
    let settings = call.settings(&file, &Default::default(), &reading)?;
    if !out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("vxs")) {
        let error = Code::Usage.error(format!("`import` writes a script, so {} must end in .vxs", shown(&out)));
        return Err(Failure::usage(vec![error.with_hint("`vxs export` converts a file to other formats")]));
    }
    let compiled = match &settings[..] {
        [only] => only.load(call.report)?,
        several => sequence(several, call)?,
    };
    let Some(format) = &compiled.format else {
        let error = Code::UnknownFormat.error(format!("{} is a script already", shown(&settings[0].script)));
        return Err(error.into());
    };
    // The classic tool's files were converted to a script on loading. Reusing it keeps their operations.
    let script = match compiled.sources.text(FileId(0)).as_str() {
        "" => vxs_lang::print_model(&compiled.model)?,
        classic => classic.into(),
    };
    let source = settings[0].script.file_name().unwrap_or_default().to_string_lossy();
    let script = script.replacen('\n', &format!("\n// Imported from {}: {format}.\n", source.escape_debug()), 1);
    if force && !many::read_by(settings.iter()).has(&out) {
        files::write(&out, script.as_bytes())?;
    } else if !files::create(&out, script.as_bytes())? && !files::holds(&out, script.as_bytes()) {
        let error = Code::ProtectedFile.error(format!("{} already exists", shown(&out)));
        return Err(error.with_hint("choose another name, or replace it with --force").into());
    }
    call.report.say(format!("{format}: {}", crate::pipeline::summary::headline(&compiled.model)));
    call.report.say(format!("wrote {}: {}", shown(&out), counted(script.lines().count(), "line")));
    call.report.set("format", format);
    call.report.set("voxelCount", compiled.model.count());
    call.report.set("script", shown(&out));
    Ok(())
}

fn sequence(settings: &[Setting], call: &mut Call) -> Done<Compiled> {
    let mut files = Vec::new();
    let mut total = 0;
    for setting in settings {
        let bytes = files::read(&setting.script, MOST_BYTES)?;
        total += bytes.len();
        if total > MOST_BYTES {
            return Err(files::too_large("the sequence", MOST_BYTES).into());
        }
        files.push((shown(&setting.script), bytes));
    }
    let files: Vec<_> = files.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect();
    foreign::voxels(&settings[0], &files, call.report)
}
