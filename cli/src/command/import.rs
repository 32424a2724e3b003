//! `vxs import`: a script from another format.

use std::path::{Path, PathBuf};

use clap::Args;
use vxs_ir::interchange::voxels::{self, MOST_BYTES, Purpose};
use vxs_ir::{Code, FileId, limits};

use super::flags::Reading;
use super::{COMPILER, Call, Spec, many};
use crate::pipeline::foreign;
use crate::pipeline::loader::{Compiled, Setting};
use crate::system::files::{self, shown};
use crate::system::report::{Done, Failure, counted};

#[derive(Args)]
struct Flags {
    /// The file: .glb, .gltf, .fbx, .obj, .stl, .ply, .vox, .gox, .qb, .bbmodel, .geo.json, .schem, .png, rig.json and
    /// others. Its content decides its format. Several pictures are frames or slices, in this order
    #[arg(required = true)]
    file: Vec<PathBuf>,
    /// The .vxs script to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace a different script of that name
    #[arg(long)]
    force: bool,
    /// Write a mesh's clips as keys, so that the script needs no other file [default: an `add-clip` line for each]
    #[arg(long)]
    keys: bool,
    #[command(flatten)]
    reading: Reading,
}

pub(super) const SPEC: Spec = Spec {
    name: "import",
    about: "Write a script from a mesh with its rig, a voxel file, a Minecraft model, pictures or an action log",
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
    let Flags { file, out, force, keys, reading } = call.flags()?;
    let mut settings = call.settings(&file, &Default::default(), &reading)?;
    settings.iter_mut().for_each(|setting| setting.reading.purpose = Purpose::Script);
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
    let has_clips = !keys && compiled.notes.clips.as_ref().is_some_and(|clips| !clips.is_empty());
    let home = if has_clips { Home::of(&settings[0].script, &out)? } else { None };
    // The classic tool's files were converted to a script on loading. Reusing it keeps their operations.
    let script = match compiled.sources.text(FileId(0)).as_str() {
        "" => vxs_lang::print_model(&compiled.model, &compiled.notes, home.as_ref().map(|home| home.path.as_str()))?,
        classic => classic.into(),
    };
    let source = settings[0].script.file_name().unwrap_or_default().to_string_lossy();
    let script = vxs_lang::with_source(&script, &source, format);
    if force && !many::read_by(settings.iter()).has(&out) {
        files::write(&out, script.as_bytes())?;
    } else if !files::create(&out, script.as_bytes())? && !files::holds(&out, script.as_bytes()) {
        let error = Code::ProtectedFile.error(format!("{} already exists", shown(&out)));
        return Err(error.with_hint("choose another name, or replace it with --force").into());
    }
    call.report.say(format!("{format}: {}", crate::describe::summary::headline(&compiled.model)));
    call.report.say(format!("wrote {}: {}", shown(&out), counted(script.lines().count(), "line")));
    if let Some(Home { path, copy }) = home {
        if let Some((copy, bytes)) = copy {
            files::create(&copy, &bytes)?;
            call.report.say(format!("copied it to {}, since a script reads only within its folder", shown(&copy)));
        }
        call.report.say(format!("its clips play from {path}; --keys writes them into the script instead"));
    }
    for (param, (_, parts)) in vxs_lang::slot_params(&compiled.model, &compiled.notes).iter().zip(&compiled.notes.slots)
    {
        let names = limits::listed(parts.iter().map(|&part| &compiled.model.rig().parts[part].name));
        call.report.say(format!("the param `{param}` chooses among {names}: edit it, or give --set {param}=NAME"));
    }
    call.report.set("format", format);
    call.report.set("voxelCount", compiled.model.count());
    call.report.set("script", shown(&out));
    Ok(())
}

/// Where a script finds the file that has its clips.
struct Home {
    path: String,
    /// The copy to make beside the script, if the file is outside its folder.
    copy: Option<(PathBuf, Vec<u8>)>,
}

impl Home {
    /// `None` if the file is outside, and either needs other files or has a different namesake there.
    fn of(source: &Path, script: &Path) -> Done<Option<Self>> {
        let [real, folder] = [source, files::folder_of(script)].map(|path| dunce::canonicalize(path).ok());
        let within = real.as_ref().zip(folder).and_then(|(real, folder)| real.strip_prefix(folder).ok()?.to_str());
        if let Some(path) = within {
            return Ok(Some(Self { path: path.replace(std::path::MAIN_SEPARATOR, "/"), copy: None }));
        }
        let Some(name) = source.file_name().and_then(|name| name.to_str()).filter(|_| !files::is_stream(source)) else {
            return Ok(None);
        };
        let bytes = files::read(source, MOST_BYTES)?;
        let copy = script.with_file_name(name);
        let stands_alone = || {
            let mut is_alone = true;
            let mut refuse = |_: &str| {
                is_alone = false;
                Err(Code::Io.error(""))
            };
            voxels::read_skeleton(name, &bytes, &mut refuse).is_ok() && is_alone
        };
        if copy.symlink_metadata().is_ok() && !files::holds(&copy, &bytes) || !stands_alone() {
            return Ok(None);
        }
        Ok(Some(Self { path: name.into(), copy: (!copy.exists()).then_some((copy, bytes)) }))
    }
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
