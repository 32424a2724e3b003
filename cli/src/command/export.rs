//! `export`: the whole model as one file, in the format that its ending names.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Command, value_parser};
use vxs_backend_mesh::export::{self, Anchor, Coloring, Format, Forward, MOST_LODS, Meshing, Options};
use vxs_ir::{Choice, Diagnostic, lint};

use super::{Call, EVERY_TOOL, Spec, choose_animation};
use crate::artifacts::Protected;
use crate::files::{Staged, shown};
use crate::report::{Done, Failure, counted};
use crate::{Tool, args, process};

pub(super) const SPEC: Spec = Spec {
    name: "export",
    about: "Write the whole model as one file for a game engine: .glb or .gltf with its clips, or .obj, .ply or .stl",
    tools: EVERY_TOOL,
    describe,
    run,
};

fn describe(tool: Tool, command: Command) -> Command {
    let mesh = "greedy merges faces of one colour; watertight also has no T-junctions; atlas merges across colours; faces \
                merges nothing [default: greedy; watertight for .stl]";
    let surface = [
        args::choice_option::<Coloring>(
            "color",
            "KIND",
            "What carries the colours [default: texture; vertex for .ply]",
        ),
        args::choice_option::<Meshing>("mesh", "KIND", mesh),
        args::flag("skin", "One skinned mesh in one draw call, with a bone for each node"),
        args::flag("bake-ao", "Darken creases in the colours"),
        args::flag("night", "Make night colours glow"),
        args::option("lod", "N", "Also write X.lod1.EXT to X.lodN.EXT, each at half the resolution of the last")
            .value_parser(value_parser!(u8).range(..=i64::from(MOST_LODS))),
    ];
    let placement = [
        args::option("scale", "UNITS", "The size of a voxel [default: 1, or 1 / voxels-per-metre]")
            .value_parser(value_parser!(f64))
            .allow_hyphen_values(true),
        origin_arg(),
        args::option("forward", "AXIS", "The way that the model faces; up stays +y [default: +z]")
            .value_parser(choices::<Forward>(|word| word.strip_prefix('+').into_iter().map(String::from).collect()))
            .allow_hyphen_values(true),
    ];
    let (name, file) = (tool.name(), if tool == Tool::Compiler { " tank.vxs" } else { "" });
    command
        .args(args::script_args(tool, false))
        .arg(args::path_option("out", "FILE", "The file to write. Its ending names the format").required(true))
        .args(surface.map(|flag| flag.help_heading("Surface")))
        .args(placement.map(|flag| flag.help_heading("Placement")))
        .args(
            args::time_args()
                .into_iter()
                .chain(args::bake_args())
                .filter(|_| tool != Tool::Static)
                .map(|flag| flag.help_heading("Pose. A moment is for a format without clips, or for --bake")),
        )
        .after_help(format!(
            "Beside a rig's .glb or .gltf goes X.interface.json, which lists the joints that a game drives.\n\n\
             Examples:\n  {name} export{file} --out tank.glb\n  \
             {name} export{file} --out tank.glb --scale 0.1 --origin bottom-center --forward -z"
        ))
}

fn origin_arg() -> Arg {
    let british = |word: &str| word.contains("center").then(|| word.replace("center", "centre")).into_iter().collect();
    args::option(
        "origin",
        "POINT",
        "The script's origin, or this point of the box around the model at rest [default: script]",
    )
    .value_parser(choices::<Anchor>(british))
}

/// A choice whose words have other spellings too.
fn choices<C: Choice + Send + Sync>(aliases: fn(&str) -> Vec<String>) -> impl TypedValueParser<Value = C> {
    let words = C::WORDS.iter().map(|word| PossibleValue::new(word).aliases(aliases(word)));
    PossibleValuesParser::new(words).map(move |given| {
        let is_given = |choice: &C| choice.word() == given || aliases(choice.word()).contains(&given);
        C::ALL.iter().copied().find(is_given).unwrap_or(C::ALL[0])
    })
}

fn run(call: &mut Call) -> Done {
    let out = call.value::<PathBuf>("out").unwrap_or_default();
    let (time, animation) = (call.value::<f64>("time"), call.value::<String>("animation"));
    let mut options = read_options(call);
    let (baking, is_posed) = (call.baking(), time.is_some() || animation.is_some());
    options.joint_values = (is_posed && baking.is_none()).then(Vec::new);
    let format = format_of(&out)
        .and_then(|format| options.check(format).map(|()| format))
        .map_err(|error| Failure::usage(vec![error]))?;

    let (compiled, setting, workspace) = call.compile()?;
    let chosen = is_posed.then(|| choose_animation(compiled.model.rig(), animation.as_deref())).transpose()?;
    let model = &*match baking {
        Some(mut baking) => {
            let (name, is_still) =
                (chosen.map(|animation| animation.name.clone()), time.is_some() || !format.has_rig());
            baking.moment = name.clone().map(|name| (name, time.unwrap_or(0.0)));
            baking.animations = if is_still { Some(Vec::new()) } else { name.map(|name| vec![name]) };
            Cow::Owned(process::in_parallel(|| compiled.model.baked(&baking))?)
        }
        None => compiled.model.unfolded(),
    };
    if let Some((values, chosen)) = options.joint_values.as_mut().zip(chosen) {
        *values = model.rig().values_at(choose_animation(model.rig(), Some(&chosen.name))?, time.unwrap_or(0.0));
    }
    let stem = out.file_stem().unwrap_or_default().to_string_lossy();
    let (made, findings) = process::in_parallel(|| {
        rayon::join(|| export::export(model, format, &stem, &options), || lint::run(&compiled.model))
    });
    let made = made.map_err(|error| Failure::in_sources(&compiled.sources, vec![error]))?;

    let protected = workspace.map_or_else(
        || Protected::new([setting.script.as_path()]),
        |workspace| workspace.protected(&[workspace.config.layout.rig()]),
    );
    let beside = made.files.iter().skip(1).map(|(name, _)| out.with_file_name(name));
    let paths: Vec<_> = [out.clone()].into_iter().chain(beside).collect();
    paths.iter().try_for_each(|path| protected.check(path))?;
    // Nothing is replaced until everything is written.
    let staged = paths.iter().zip(&made.files).map(|(path, (_, bytes))| Staged::with_bytes(path, bytes));
    staged.collect::<Result<Vec<_>, _>>()?.into_iter().rev().try_for_each(Staged::commit)?;

    let triangles: Vec<_> = made.triangle_counts.iter().map(|&count| counted(count, "triangle")).collect();
    let (files, report) = (paths.iter().map(|path| shown(path)).collect::<Vec<_>>(), &mut *call.report);
    report.say(format!("{}, {}", super::inspect::headline(&compiled.model), triangles.join(", then ")));
    report.add(&compiled.sources, &made.warnings);
    report.add_briefly(&compiled.sources, &findings.into_iter().map(|finding| finding.diagnostic).collect::<Vec<_>>());
    report.say(format!("wrote {}", files.join(" ")));
    report.set("format", format.word());
    report.set("voxelCount", compiled.model.count());
    report.set("triangleCount", made.triangle_counts[0]);
    report.set("files", files);
    Ok(())
}

fn read_options(call: &Call) -> Options {
    let mut options = Options::default();
    (options.coloring, options.meshing, options.lods) =
        (call.value("color"), call.value("mesh"), call.value("lod").unwrap_or(0));
    [options.is_skinned, options.bakes_occlusion, options.is_night] =
        ["skin", "bake-ao", "night"].map(|flag| call.has(flag));
    (options.scale, options.origin, options.forward) =
        (call.value("scale"), call.value("origin"), call.value("forward"));
    options
}

fn format_of(out: &Path) -> Result<Format, Diagnostic> {
    let ending = out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    Format::from_word(&ending).ok_or_else(|| {
        let message =
            format!("the ending of {} names no format; the known ones are .{}", shown(out), Format::WORDS.join(", ."));
        Diagnostic::error("unknown-format", message).with_hint("game engines take .glb; `render` writes pictures")
    })
}
