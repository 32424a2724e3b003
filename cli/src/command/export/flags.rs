//! `export`'s flags.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Command, value_parser};
use vxs_backend_mesh::export::{Anchor, Coloring, Engine, Forward, Layout, MOST_LODS, Meshing, Options};
use vxs_ir::interchange::voxels::{self, Edition, WriteOptions};
use vxs_ir::{Choice, Code, DVec3, Diagnostic, Place, Rig};

use crate::command::flags::{Bake, Moment, Source, choice};
use crate::command::only::{ForCompiler, ForRigs};
use crate::system::files::{ending, shown};
use crate::system::tool::Tool;

const POSE: &str = "Pose. A moment is for a format without clips, or for --bake";

#[derive(Args)]
pub(super) struct Flags {
    #[command(flatten)]
    pub(super) source: Source<true>,
    /// The file to write, whose ending names the format; or for several, their folder
    #[arg(long, value_name = "FILE")]
    pub(super) out: PathBuf,
    #[command(flatten)]
    pub(super) pack: ForCompiler<Pack>,
    /// Write what the output depends on, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    pub(super) depfile: Option<PathBuf>,
    #[command(flatten)]
    pub(super) watching: ForCompiler<Watching>,
    #[command(flatten)]
    pub(super) mesh: MeshFlags,
    #[command(flatten, next_help_heading = POSE)]
    pub(super) moment: ForRigs<Moment>,
    #[command(flatten, next_help_heading = POSE)]
    pub(super) bake: ForRigs<Bake>,
}

#[derive(Args, Default)]
pub(super) struct Watching {
    /// Export again whenever a script, or anything that it reads, changes
    #[arg(long)]
    pub(super) watch: bool,
}

#[derive(Args, Default)]
pub(super) struct Pack {
    /// With several files, or a folder for --out: the ending that each FOLDER/STEM gets [default: glb]
    #[arg(long, value_name = "ENDING")]
    format: Option<String>,
}

impl Pack {
    /// The ending of the files, if `out` is a folder for them.
    pub(super) fn format_in(&self, out: &Path, files: usize, usual: &str) -> Result<Option<String>, Diagnostic> {
        let is_folder = files > 0 && (out.is_dir() || shown(out).ends_with(std::path::is_separator));
        let format = self.format.as_deref().map(|format| format.trim_start_matches('.').to_lowercase());
        if !is_folder && files <= 1 && format.is_none() {
            return Ok(None);
        }
        if !is_folder && (out.exists() || endings().contains(&ending(out).as_str())) {
            let error = Code::Usage.error(format!("--out must be a folder here, but {} names a file", shown(out)));
            return Err(error.with_hint("several files, or --format, go into a folder: --out assets/ --format glb"));
        }
        Ok(Some(format.unwrap_or_else(|| usual.into())))
    }
}

// The flags that only some formats take.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Surface")]
pub(in crate::command) struct MeshFlags {
    /// Adapt the file to this program: its facing, colliders and names, with one bone for each part. Any other flag overrides it
    #[arg(long = "for", value_name = "PROGRAM", value_parser = program(), help_heading = None)]
    program: Option<Program>,
    /// Join all that never moves into one mesh for each material
    #[arg(long)]
    merge: bool,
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
    /// What gets a node: each joint, so that a game sets it with one number, or only each part [default: joints; parts with --for]
    #[arg(long, value_name = "KIND", value_parser = choice::<Layout>())]
    nodes: Option<Layout>,
    /// Compress a .glb with EXT_meshopt_compression, which its reader must have a decoder for
    #[arg(long)]
    meshopt: bool,
    /// Darken creases in the colours
    #[arg(long)]
    bake_ao: bool,
    /// Make night colours glow
    #[arg(long)]
    night: bool,
    /// Leave particles out, and keep each emitter as a marker
    #[arg(long)]
    no_particles: bool,
    /// Also write X.lod1.EXT to X.lodN.EXT, each at half the resolution of the last
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(..=i64::from(MOST_LODS)))]
    lod: Option<u8>,
    /// The Minecraft blocks that a schematic keeps to, such as "*_concrete,oak_planks" [default: all that are solid and stable]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    blocks: Vec<String>,
    /// The size of a voxel [default: 1 / voxels-per-metre; without that 1/16 of a metre, or 1 for .ply and .stl]
    #[arg(long, value_name = "UNITS", allow_hyphen_values = true, help_heading = "Placement")]
    scale: Option<f64>,
    /// A point X,Y,Z; a socket or a part; or the corner, center or bottom-center of the box around the model at rest
    /// [default: script, which is what `set-origin` states; else 0,0,0 for a model that reaches to negative x or z; else
    /// the ground under the middle of the volume]
    #[arg(long, value_name = "POINT", value_parser = OriginParser, allow_hyphen_values = true, hide_possible_values = true)]
    #[arg(help_heading = "Placement")]
    origin: Option<Origin>,
    /// The way that the model faces [default: +z]
    #[arg(long, value_name = "AXIS", value_parser = choices::<Forward>(without_plus), allow_hyphen_values = true)]
    #[arg(help_heading = "Placement")]
    forward: Option<Forward>,
}

pub(super) fn describe(tool: Tool, command: Command) -> Command {
    let name = tool.name();
    let file = if tool == Tool::Compiler { " tank.vxs" } else { "" };
    let pack = if tool == Tool::Compiler { "\n  vxs export pack/*.vox --out assets/" } else { "" };
    Flags::augment_args(command).after_help(format!(
            "Formats: .glb, .gltf or .vrm with the clips; .obj, .ply or .stl; .vox and other voxel formats; .png; .html.\n\
             For Minecraft: an entity as .geo.json, .bbmodel or .mcaddon; blocks as .schem, .litematic or .mcstructure.\n\
             Beside a rig's .glb or .gltf goes X.interface.json, which lists the joints that a game drives.\n\
             A voxel format takes only the pose flags, and warns of whatever it cannot hold. X.png has the layers, one below another.\n\
             X.html is the viewer, as one file.\n\n\
             Examples:\n  {name} export{file} --for godot --out tank.glb\n  {name} export{file} --for print --out tank.stl\n  \
             {name} export{file} --out tank.glb --skin --forward -z\n  \
             {name} export{file} --out tank.mcaddon\n  {name} export{file} --out tank.vox{pack}"
        ))
}

#[derive(Clone, Copy, Debug)]
enum Program {
    Engine(Engine),
    Minecraft(Edition),
}

fn program() -> impl TypedValueParser<Value = Program> {
    PossibleValuesParser::new([Engine::WORDS, Edition::WORDS].concat()).map(|word| match Engine::from_word(&word) {
        Some(engine) => Program::Engine(engine),
        None => Program::Minecraft(Edition::from_word(&word).unwrap_or_default()),
    })
}

/// Whether a flag means anything for files with an ending.
pub(super) fn takes(ending: &str, flag: &str) -> bool {
    match voxels::Format::from_word(ending) {
        Some(format) if format.has_bones() => matches!(flag, "for" | "scale" | "no-particles"),
        Some(format) => format.has_blocks() && flag == "blocks",
        None => ending != "html" && flag != "blocks",
    }
}

#[derive(Clone, Debug)]
enum Origin {
    Anchor(Anchor),
    Point(DVec3),
    Place(String),
}

/// Takes any name or point, and offers the anchors to a shell's completion.
#[derive(Clone)]
struct OriginParser;

impl TypedValueParser for OriginParser {
    type Value = Origin;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&clap::Arg>,
        text: &std::ffi::OsStr,
    ) -> Result<Origin, clap::Error> {
        origin.parse_ref(command, arg, text)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(Anchor::WORDS.iter().map(PossibleValue::new)))
    }
}

fn origin(text: &str) -> Result<Origin, &'static str> {
    if let Some(anchor) = Anchor::from_word(&text.replace("centre", "center")) {
        return Ok(Origin::Anchor(anchor));
    }
    if !text.contains(',') {
        return Ok(Origin::Place(text.into()));
    }
    let parts: Option<Vec<f64>> =
        text.trim_matches(['(', ')']).split(',').map(|part| part.trim().parse().ok()).collect();
    let point = parts.and_then(|parts| <[f64; 3]>::try_from(parts).ok());
    point.map(|point| Origin::Point(point.into())).ok_or("expected three numbers, such as 8,0,8")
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
        (options.scale, options.forward, options.merges) = (self.scale, self.forward, self.merge);
        if let Some(Program::Engine(engine)) = self.program {
            options.engine = Some(engine);
        }
        (options.is_compressed, options.layout) = (self.meshopt, self.nodes);
        options.omits_particles = self.no_particles;
        match self.origin {
            Some(Origin::Anchor(anchor)) => options.origin = Some(anchor),
            Some(Origin::Point(point)) => options.origin_point = Some(point),
            Some(Origin::Place(_)) | None => {}
        }
        options
    }

    pub(super) fn voxel_options(&self) -> WriteOptions {
        let mut options = WriteOptions::default();
        (options.scale, options.omits_particles, options.blocks) = (self.scale, self.no_particles, self.blocks.clone());
        if let Some(Program::Minecraft(edition)) = self.program {
            options.edition = edition;
        }
        options
    }

    /// That of the files that the program of `--for` loads.
    pub(in crate::command) fn usual_ending(&self) -> &'static str {
        if matches!(self.program, Some(Program::Minecraft(_))) { voxels::Format::Geometry.word() } else { "glb" }
    }

    pub(in crate::command) fn has_program(&self) -> bool {
        self.program.is_some()
    }

    /// Whether the program of `--for`, if there is one, loads such a file.
    pub(super) fn suits(&self, ending: &str) -> bool {
        let is_entity = voxels::Format::from_word(ending).is_some_and(voxels::Format::has_bones);
        match self.program {
            Some(Program::Minecraft(Edition::Bedrock)) => is_entity,
            Some(Program::Minecraft(_)) => ending == voxels::Format::Geometry.word(),
            Some(Program::Engine(_)) => !is_entity,
            None => true,
        }
    }

    /// Without those that such a file does not take.
    pub(super) fn meant_for(&self, ending: &str) -> Self {
        let all = if takes(ending, "mesh") { self.clone() } else { Self::default() };
        Self {
            program: self.program.filter(|_| takes(ending, "for") && self.suits(ending)),
            scale: self.scale.filter(|_| takes(ending, "scale")),
            no_particles: self.no_particles && takes(ending, "no-particles"),
            blocks: if takes(ending, "blocks") { self.blocks.clone() } else { Vec::new() },
            ..all
        }
    }

    /// These, with any that were not given taken from others.
    pub(super) fn over(&self, other: Self) -> Self {
        Self {
            program: self.program.or(other.program),
            blocks: if self.blocks.is_empty() { other.blocks } else { self.blocks.clone() },
            merge: self.merge || other.merge,
            color: self.color.or(other.color),
            mesh: self.mesh.or(other.mesh),
            skin: self.skin || other.skin,
            nodes: self.nodes.or(other.nodes),
            meshopt: self.meshopt || other.meshopt,
            bake_ao: self.bake_ao || other.bake_ao,
            night: self.night || other.night,
            no_particles: self.no_particles || other.no_particles,
            lod: self.lod.or(other.lod),
            scale: self.scale.or(other.scale),
            origin: self.origin.clone().or(other.origin),
            forward: self.forward.or(other.forward),
        }
    }

    /// The socket or part that `--origin` names, if it names one.
    pub(super) fn origin_place(&self, rig: &Rig) -> Result<Option<Place>, Diagnostic> {
        let Some(Origin::Place(name)) = &self.origin else { return Ok(None) };
        let hint = format!("--origin takes a socket, a part, a point X,Y,Z, or {}", Anchor::WORDS.join(", "));
        Place::named(rig, name).map(Some).map_err(|error| error.with_hint(hint))
    }

    /// Each flag's name, and whether it was given.
    pub(in crate::command) fn given(&self) -> [(&'static str, bool); 15] {
        let Self {
            program,
            ref blocks,
            merge,
            color,
            mesh,
            skin,
            nodes,
            meshopt,
            bake_ao,
            night,
            no_particles,
            lod,
            scale,
            ref origin,
            forward,
        } = *self;
        [
            ("for", program.is_some()),
            ("blocks", !blocks.is_empty()),
            ("merge", merge),
            ("color", color.is_some()),
            ("mesh", mesh.is_some()),
            ("skin", skin),
            ("nodes", nodes.is_some()),
            ("meshopt", meshopt),
            ("bake-ao", bake_ao),
            ("night", night),
            ("no-particles", no_particles),
            ("lod", lod.is_some()),
            ("scale", scale.is_some()),
            ("origin", origin.is_some()),
            ("forward", forward.is_some()),
        ]
    }
}

/// The endings of the files that can be written.
pub(super) fn endings() -> Vec<&'static str> {
    [vxs_backend_mesh::export::Format::WORDS, voxels::Format::WORDS, &["html"]].concat()
}
