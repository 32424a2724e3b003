//! `export`'s flags.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Command, value_parser};
use vxs_backend_mesh::export::{Anchor, Coloring, Forward, MOST_LODS, Meshing, Options};
use vxs_ir::Choice;

use crate::command::flags::{Bake, Moment, Source, choice};
use crate::command::only::ForRigs;
use crate::system::tool::Tool;

const POSE: &str = "Pose. A moment is for a format without clips, or for --bake";

#[derive(Args)]
pub(super) struct Flags {
    #[command(flatten)]
    pub(super) source: Source,
    /// The file to write. Its ending names the format
    #[arg(long, value_name = "FILE")]
    pub(super) out: PathBuf,
    /// Write what the output depends on, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    pub(super) depfile: Option<PathBuf>,
    #[command(flatten)]
    pub(super) mesh: MeshFlags,
    #[command(flatten, next_help_heading = POSE)]
    pub(super) moment: ForRigs<Moment>,
    #[command(flatten, next_help_heading = POSE)]
    pub(super) bake: ForRigs<Bake>,
}

// The flags that apply only to mesh formats.
#[derive(Args)]
#[command(next_help_heading = "Surface")]
pub(super) struct MeshFlags {
    /// What carries the colours [default: texture; vertex for .ply]
    #[arg(long, value_name = "KIND", value_parser = choice::<Coloring>())]
    color: Option<Coloring>,
    /// greedy merges faces of one colour; watertight also has no T-junctions; atlas merges across colours; faces
    /// merges nothing [default: greedy; watertight for .stl]
    #[arg(long, value_name = "KIND", value_parser = choice::<Meshing>())]
    mesh: Option<Meshing>,
    /// One skinned mesh in one draw call, with a bone for each node
    #[arg(long)]
    skin: bool,
    /// Darken creases in the colours
    #[arg(long)]
    bake_ao: bool,
    /// Make night colours glow
    #[arg(long)]
    night: bool,
    /// Also write X.lod1.EXT to X.lodN.EXT, each at half the resolution of the last
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(..=i64::from(MOST_LODS)))]
    lod: Option<u8>,
    /// The size of a voxel [default: 1, or 1 / voxels-per-metre]
    #[arg(long, value_name = "UNITS", allow_hyphen_values = true, help_heading = "Placement")]
    scale: Option<f64>,
    /// The script's origin, or this point of the box around the model at rest [default: script]
    #[arg(long, value_name = "POINT", value_parser = choices::<Anchor>(british), help_heading = "Placement")]
    origin: Option<Anchor>,
    /// The way that the model faces; up stays +y [default: +z]
    #[arg(long, value_name = "AXIS", value_parser = choices::<Forward>(without_plus), allow_hyphen_values = true)]
    #[arg(help_heading = "Placement")]
    forward: Option<Forward>,
}

pub(super) fn describe(tool: Tool, command: Command) -> Command {
    let (name, file) = (tool.name(), if tool == Tool::Compiler { " tank.vxs" } else { "" });
    Flags::augment_args(command).after_help(format!(
            "Beside a rig's .glb or .gltf goes X.interface.json, which lists the joints that a game drives.\n\
             A voxel format takes only the pose flags, and warns of whatever it cannot hold. X.png has the layers, one below another.\n\
             X.html is the viewer, as one file.\n\n\
             Examples:\n  {name} export{file} --out tank.glb\n  \
             {name} export{file} --out tank.glb --scale 0.1 --origin bottom-center --forward -z\n  \
             {name} export{file} --out tank.vox"
        ))
}

fn british(word: &str) -> Vec<String> {
    word.contains("center").then(|| word.replace("center", "centre")).into_iter().collect()
}

fn without_plus(word: &str) -> Vec<String> {
    word.strip_prefix('+').into_iter().map(String::from).collect()
}

/// A choice whose words have other spellings too.
fn choices<C: Choice + Send + Sync>(aliases: fn(&str) -> Vec<String>) -> impl TypedValueParser<Value = C> {
    let words = C::WORDS.iter().map(|word| PossibleValue::new(word).aliases(aliases(word)));
    PossibleValuesParser::new(words).map(move |given| {
        let is_given = |choice: &C| choice.word() == given || aliases(choice.word()).contains(&given);
        C::ALL.iter().copied().find(is_given).unwrap_or(C::ALL[0])
    })
}

impl MeshFlags {
    pub(super) fn options(&self) -> Options {
        let mut options = Options::default();
        (options.coloring, options.meshing, options.lods) = (self.color, self.mesh, self.lod.unwrap_or(0));
        (options.is_skinned, options.bakes_occlusion, options.is_night) = (self.skin, self.bake_ao, self.night);
        (options.scale, options.origin, options.forward) = (self.scale, self.origin, self.forward);
        options
    }

    /// Each flag's name, and whether it was given.
    pub(super) fn given(&self) -> [(&'static str, bool); 9] {
        let Self { color, mesh, skin, bake_ao, night, lod, scale, origin, forward } = *self;
        [
            ("color", color.is_some()),
            ("mesh", mesh.is_some()),
            ("skin", skin),
            ("bake-ao", bake_ao),
            ("night", night),
            ("lod", lod.is_some()),
            ("scale", scale.is_some()),
            ("origin", origin.is_some()),
            ("forward", forward.is_some()),
        ]
    }
}
