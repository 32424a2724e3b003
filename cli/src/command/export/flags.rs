//! `export`'s flags.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Command, value_parser};
use vxs_backend_mesh::export::{Anchor, Coloring, Forward, MOST_LODS, Meshing, Options};
use vxs_ir::Choice;

use crate::command::{Call, parse as args};
use crate::system::tool::Tool;

/// The flags that only a format of triangles has a use for.
pub(super) const FOR_MESHES: [&str; 9] =
    ["color", "mesh", "skin", "bake-ao", "night", "lod", "scale", "origin", "forward"];

pub(super) fn describe(tool: Tool, command: Command) -> Command {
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
            "Beside a rig's .glb or .gltf goes X.interface.json, which lists the joints that a game drives.\n\
             A voxel format takes only the pose flags, and warns of whatever it cannot hold. X.html is the viewer, as one file.\n\n\
             Examples:\n  {name} export{file} --out tank.glb\n  \
             {name} export{file} --out tank.glb --scale 0.1 --origin bottom-center --forward -z\n  \
             {name} export{file} --out tank.vox"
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

pub(super) fn read_options(call: &Call) -> Options {
    let mut options = Options::default();
    (options.coloring, options.meshing, options.lods) =
        (call.value("color"), call.value("mesh"), call.value("lod").unwrap_or(0));
    [options.is_skinned, options.bakes_occlusion, options.is_night] =
        ["skin", "bake-ao", "night"].map(|flag| call.has(flag));
    (options.scale, options.origin, options.forward) =
        (call.value("scale"), call.value("origin"), call.value("forward"));
    options
}
