//! Other programs' voxel files, pictures and meshes.
//!
//! The content decides a file's format. Reading checks every count against the bytes that are there before it
//! allocates, and writing reduces whatever a format cannot hold and names it in a warning.

mod ace_of_spades;
mod blocks;
mod boxes;
pub(super) mod bytes;
mod clips;
mod codec;
mod colors;
mod cubes;
mod decode;
mod draft;
mod flat;
mod goxel;
mod kfa;
mod kv6;
mod kvx;
mod meshes;
mod picture;
mod qubicle;
mod rkc;
mod rvc;
mod skeleton;
mod slab6;
mod slices;
mod vox;
mod vxl;
mod westwood;

pub use self::boxes::boxes;
use self::codec::{Codec, Content, Input, Output};
pub(super) use self::decode::{decoded, text_of};
pub use self::flat::merged;
pub use self::meshes::MOST_RESOLUTION;
pub(super) use self::vox::palette as vox_palette;
use crate::animate::Skeleton;
use crate::base::{Choice, Code, Diagnostic};
use crate::geometry::Up;
use crate::program::Model;
use crate::rig::PartId;
use crate::voxel::Finish;

pub const MOST_BYTES: usize = 256 << 20;

/// Declares [`Format`] and the table of codecs. A row names the format's codec.
macro_rules! formats {
    ($($(#[$doc:meta])* $format:ident = $ending:literal in $codec:path,)+ ; only read: $($other:path),+) => {
        crate::choice! {
            /// A format that can be written. Its word is its file extension.
            #[non_exhaustive]
            pub enum Format {
                $($(#[$doc])* $format = $ending,)+
            }
        }

        /// The codecs of [`Format`] come first, in the same order, so that a format indexes this table.
        static CODECS: &[Codec] = &[$($codec,)+ $($other),+];
    };
}

formats! {
    /// MagicaVoxel's format.
    Vox = "vox" in vox::CODEC,
    /// Qubicle's format.
    Qb = "qb" in qubicle::CODEC,
    /// A Voxlap sprite.
    Kv6 = "kv6" in kv6::CODEC,
    /// A Build engine sprite.
    Kvx = "kvx" in kvx::CODEC,
    /// A Voxlap map; or for a volume of 512×64×512, an Ace of Spades one.
    Vxl = "vxl" in vxl::CODEC,
    /// A Voxlap rig, with a `.kv6` beside it.
    Kfa = "kfa" in kfa::CODEC,
    /// A roxlap character.
    Rkc = "rkc" in rkc::CODEC,
    /// A roxlap flipbook.
    Rvc = "rvc" in rvc::CODEC,
    /// A picture of the layers, one below another.
    Png = "png" in picture::CODEC,
    /// The geometry of a Minecraft entity, with its animations and its texture beside it.
    Geometry = "geo.json" in cubes::GEOMETRY,
    /// A Blockbench project.
    Bbmodel = "bbmodel" in cubes::BBMODEL,
    /// An add-on for Minecraft's Bedrock edition.
    Mcaddon = "mcaddon" in cubes::ADDON,
    /// Minecraft's blocks, for WorldEdit.
    Schem = "schem" in blocks::SCHEM,
    /// The same, for Litematica.
    Litematic = "litematic" in blocks::LITEMATIC,
    /// The same, for the Bedrock edition.
    Mcstructure = "mcstructure" in blocks::MCSTRUCTURE,
    ; only read: slab6::CODEC, ace_of_spades::CODEC, westwood::CODEC, goxel::CODEC, meshes::GLTF, meshes::FBX, meshes::OBJ, meshes::STL, meshes::PLY
}

crate::choice! {
    /// What pictures stand for.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Pictures {
        /// A cut-out that faces +z. Several are the frames of a flipbook.
        #[default]
        Sprite = "sprite",
        /// A terrain seen from above, where lighter is higher.
        Heightmap = "heightmap",
        /// Layers seen from above, from the lowest up.
        Slices = "slices",
    }
}

/// Which files are cropped to their voxels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cropping {
    /// Each keeps its canvas.
    #[default]
    None,
    /// Those of other programs. One that vxs wrote keeps each cell where its script had it.
    Foreign,
    /// Every file.
    All,
}

/// How to read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Whether a file's hidden objects and layers are read too.
    pub includes_hidden: bool,
    /// Whether what a surface encloses is filled.
    pub is_solid: bool,
    /// What pictures stand for.
    pub pictures: Pictures,
    /// The depth of a sprite, the height of a white point or the thickness of a slice. By default 1, or 32 for a
    /// heightmap.
    pub thickness: Option<u16>,
    /// The width and depth of each slice, if one picture holds several in a row or a grid. By default they are square.
    pub slice_size: Option<[u16; 2]>,
    /// How long a frame shows if its file does not say. By default 100.
    pub frame_ms: Option<u32>,
    /// Which `.vox` and `.gox` files lose their canvas.
    pub cropping: Cropping,
    /// The number of cells along a mesh's longest side. By default 64, unless the mesh is made of voxels.
    pub resolution: Option<u16>,
    /// The side of a cell in a mesh's units, in place of `resolution`.
    pub voxel_size: Option<f64>,
    /// The axis that is up in a mesh. By default it is what the file says, or else z for STL and y for the others.
    pub up: Option<Up>,
    /// The most colours to keep. By default 32 for a mesh that is not made of voxels, and all for anything else.
    pub colors: Option<u16>,
    /// The names of the meshes to read, or none for all. A `*` at the end stands for any text.
    pub meshes: Vec<String>,
    /// The same for a mesh's clips.
    pub clips: Vec<String>,
    #[doc(hidden)]
    pub purpose: Purpose,
}

crate::choice! {
    /// What will load a `.geo.json`.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Edition {
        /// Minecraft's Bedrock edition.
        #[default]
        Bedrock = "bedrock",
        /// A mod of the Java edition, through GeckoLib.
        Geckolib = "geckolib",
    }
}

/// How to write Minecraft's formats.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WriteOptions {
    /// What will load a `.geo.json`.
    pub edition: Edition,
    /// The side of an entity's voxel, in blocks. By default a block is a metre.
    pub scale: Option<f64>,
    /// Whether an entity's particles are left out.
    pub omits_particles: bool,
    /// Names of blocks to keep to, in which `*` stands for any text. By default they are all the solid, stable ones.
    pub blocks: Vec<String>,
}

/// What a mesh is read for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Model,
    /// Only its voxels at rest are wanted.
    Voxels,
    /// It will be printed as a script, which takes care of the [`Notes`].
    Script,
}

/// What a script can say better than the model does.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// If so, parts overlap in different colours.
    pub has_attachments: bool,
    /// If so, a warning says what is grey for lack of its true colour.
    pub lacks_colors: bool,
    /// Each bone that holds one of several parts at a time.
    pub slots: Vec<(String, Vec<PartId>)>,
    /// Each animation's name in the file, if they can be played from there.
    pub clips: Option<Vec<String>>,
}

/// What was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The model.
    pub model: Model,
    /// The name of the format, with its version if it has one.
    pub format: String,
    /// What had to be changed.
    pub warnings: Vec<Diagnostic>,
    #[doc(hidden)]
    pub notes: Notes,
}

/// What was written.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Written {
    /// The name and bytes of each file, the main one first. Any other belongs in its folder.
    pub files: Vec<(String, Vec<u8>)>,
    /// What the format could not hold.
    pub warnings: Vec<Diagnostic>,
    /// What a user of the files should know.
    pub choices: Vec<String>,
    /// For a Minecraft entity, how many cubes it has.
    pub cube_count: Option<usize>,
}

/// Reads a file that another names, from the same folder.
pub type Companion<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, Diagnostic>;

/// What a model has that a format does not.
#[derive(Default)]
struct Losses(Vec<String>);

/// Whether a file is for [`read`], and is not text. A damaged file may be recognised by its extension alone.
pub fn recognises(name: &str, bytes: &[u8]) -> bool {
    let is_plain_text = || !bytes.contains(&0) && str::from_utf8(bytes).is_ok();
    let is_text = || bytes.len() > 5 && (encoding_rs::Encoding::for_bom(bytes).is_some() || is_plain_text());
    let is_script = || bytes.starts_with(b"vxs ");
    by_content(bytes).is_some()
        || by_ending(name)
            .is_some_and(|codec| !is_text() || (meshes::is_mesh(codec) || cubes::is_text(codec)) && !is_script())
}

pub fn is_mesh(name: &str, bytes: &[u8]) -> bool {
    by_content(bytes).or(by_ending(name)).is_some_and(meshes::is_mesh)
}

/// Reads the bones and clips of a file that has such, which needs no mesh.
pub fn read_skeleton(name: &str, bytes: &[u8], companion: Companion) -> Result<Skeleton, Diagnostic> {
    let mut input = Input { bytes, files: &[(name, bytes)], at_fault: 0, options: &ReadOptions::default(), companion };
    let read = |codec| meshes::skeleton(codec, &mut input).or_else(|| cubes::skeleton(codec, &mut input));
    let skeleton = by_content(bytes).or(by_ending(name)).and_then(read);
    let unknown = || {
        let error = Code::UnknownFormat
            .error("clips can be borrowed only from a .glb, a .gltf, an .fbx, a .bbmodel or a .geo.json");
        Err(error.with_hint("Blender can convert other formats to those"))
    };
    skeleton.unwrap_or_else(unknown).map_err(|error| about(name, error))
}

/// Reads one file, or several pictures as a sequence. Each comes with the name that messages give it.
pub fn read(files: &[(&str, &[u8])], options: &ReadOptions, companion: Companion) -> Result<Imported, Diagnostic> {
    let &[(name, bytes), ..] = files else { return Err(Code::Usage.error("there is no file to read")) };
    let codec = by_content(bytes).or(by_ending(name));
    let is_picture = codec.is_some_and(|codec| codec.endings == picture::CODEC.endings);
    if files.len() > 1 && !is_picture {
        return Err(Code::Usage.error(format!("{name} is no picture, and only pictures can be read several at once")));
    }
    let codec = codec.ok_or_else(|| unreadable(name))?;
    let mut input = Input { bytes, files, at_fault: 0, options, companion };
    let mut draft = (codec.read)(&mut input).map_err(|error| about(files[input.at_fault].0, error))?;
    if !is_picture
        && (options.pictures != Pictures::Sprite || options.thickness.is_some() || options.slice_size.is_some())
    {
        draft.warn("--as, --thickness and --slice-size are for pictures, and change nothing here");
    }
    if meshes::is_mesh(codec) {
        // The mesh's reader has filled it and chosen its colours.
        return draft
            .finish(&ReadOptions { purpose: options.purpose, ..ReadOptions::default() })
            .map_err(|error| about(name, error));
    }
    let ReadOptions { resolution, voxel_size, up, meshes, clips, .. } = options;
    if resolution.is_some() || voxel_size.is_some() || up.is_some() || !meshes.is_empty() || !clips.is_empty() {
        draft.warn("a resolution, a voxel size, an up axis and a choice of meshes or clips are for meshes, and change nothing here");
    }
    draft.finish(options).map_err(|error| about(name, error))
}

/// Writes a model. The files' names start with `stem`. A format with one timeline gets the first animation.
pub fn write(model: &Model, format: Format, stem: &str) -> Result<Written, Diagnostic> {
    write_with(model, format, stem, &WriteOptions::default())
}

/// The same, with options.
pub fn write_with(model: &Model, format: Format, stem: &str, options: &WriteOptions) -> Result<Written, Diagnostic> {
    if options.scale.is_some_and(|scale| !(1e-4..=1e3).contains(&scale)) {
        return Err(Code::OutOfRange.error("the scale must be from 0.0001 to 1000 blocks to a voxel"));
    }
    let writer = CODECS[format as usize].writer.as_ref().ok_or_else(|| unknown_format("this format is only read"))?;
    let mut output =
        Output { stem, options, losses: Losses::default(), choices: Vec::new(), cube_count: None, beside: Vec::new() };
    let bytes = (writer.write)(model, &mut output)?;
    let Output { mut losses, beside, choices, cube_count, .. } = output;
    let used = || model.grids().iter().chain(model.frames()).flat_map(|grid| grid.count_by_material().into_keys());
    let finishes: Vec<_> = if model.palette().iter().all(|(_, material)| material.finish == Finish::default()) {
        Vec::new()
    } else {
        used().map(|id| model.palette()[id].finish).collect()
    };
    losses.note("night colours", finishes.iter().any(|finish| finish.night.is_some()));
    losses.note(
        "metal, gloss, glass or glow",
        !format.holds(Content::Finishes)
            && finishes.iter().any(|finish| Finish { night: None, ..*finish } != Finish::default()),
    );
    let rig = model.rig();
    let fine =
        Vec::from_iter(rig.parts.iter().filter(|part| part.fineness.is_fine()).map(|part| format!("`{}`", part.name)));
    losses.note(
        format!("voxels of two sizes, so the finer ones of {} are sampled", crate::base::limits::listed(&fine)),
        !fine.is_empty() && !format.has_bones(),
    );
    let is_sampled = !format.has_joints() && !flat::is_unmoved(model);
    losses.note("mounts or rest values, so the parts are sampled where they rest", is_sampled);
    let has_drivers = rig.animations.iter().any(|animation| animation.driver.is_some());
    if format.has_bones() {
        losses.note("colliders, lamps or other game data", rig.has_game_data());
        losses.note("drivers, so each clip runs by the clock", has_drivers);
    } else {
        losses.note("sockets or game data", rig.has_game_data() || !rig.sockets.is_empty());
        losses.note(
            "events or drivers",
            has_drivers || rig.animations.iter().any(|animation| !animation.events.is_empty()),
        );
    }
    let warn = |what: String| Code::LostInExport.warning(format!(".{format} cannot hold {what}"));
    Ok(Written {
        files: [(format!("{stem}.{format}"), bytes)].into_iter().chain(beside).collect(),
        warnings: losses.0.into_iter().map(warn).collect(),
        choices,
        cube_count,
    })
}

/// The error for a file that is no script, and is in no format that can be read. It names the format if its ending does.
pub fn unreadable(name: &str) -> Diagnostic {
    let message = other_format(name).map_or("its content is in no known format".into(), |format| {
        format!("this is {format}, which cannot be read here")
    });
    about(name, unknown_format(&message))
}

/// What a file's ending stands for, if that is a format that people may well try and that we do not read.
pub fn other_format(name: &str) -> Option<&'static str> {
    Some(match name.rsplit_once('.')?.1.to_lowercase().as_str() {
        "obj" => "a Wavefront OBJ mesh",
        "mtl" => "a Wavefront material library",
        "glb" | "gltf" => "a glTF scene",
        "stl" => "an STL mesh",
        "ply" => "a PLY mesh",
        "fbx" => "an FBX scene",
        "dae" => "a COLLADA scene",
        "blend" => "a Blender file",
        "gpl" => "a GIMP palette",
        "pal" | "hex" => "a palette",
        "qbt" | "qbcl" | "qef" => "a Qubicle file other than .qb",
        "jpg" | "jpeg" => "a JPEG picture",
        "svg" => "an SVG drawing",
        "html" => "a web page",
        _ => return None,
    })
}

fn unknown_format(message: &str) -> Diagnostic {
    let hint = format!(
        "the formats are .{}, .schematic, .nbt, .gif, .gox, .glb, .gltf, .fbx, .obj, .stl and .ply",
        Format::WORDS.join(", .")
    );
    Code::UnknownFormat.error(message).with_hint(hint)
}

fn by_content(bytes: &[u8]) -> Option<&'static Codec> {
    let shown = CODECS.iter().filter_map(|codec| Some((codec.sign.rank_in(bytes)?, codec)));
    shown.min_by_key(|&(rank, _)| rank).map(|(_, codec)| codec)
}

fn by_ending(name: &str) -> Option<&'static Codec> {
    let name = name.to_lowercase();
    let is_its = |ending: &&str| name.strip_suffix(ending).is_some_and(|stem| stem.ends_with('.'));
    CODECS.iter().find(|codec| codec.endings.iter().any(is_its))
}

pub(super) fn about(name: &str, mut error: Diagnostic) -> Diagnostic {
    (error.message, error.span) = (format!("{name}: {}", error.message), None);
    error
}

impl Format {
    /// Whether it holds joints that animations move.
    pub fn has_joints(self) -> bool {
        self.holds(Content::Joints)
    }

    /// Whether it holds a flipbook.
    pub fn has_frames(self) -> bool {
        self.holds(Content::Frames)
    }

    /// Whether it is a Minecraft entity, of cubes on bones.
    pub fn has_bones(self) -> bool {
        self.holds(Content::Bones)
    }

    /// Whether it has a Minecraft block for each voxel.
    pub fn has_blocks(self) -> bool {
        matches!(self, Self::Schem | Self::Litematic | Self::Mcstructure)
    }

    fn holds(self, content: Content) -> bool {
        CODECS[self as usize].writer.as_ref().is_some_and(|writer| writer.holds.contains(&content))
    }
}

impl Losses {
    fn note(&mut self, what: impl Into<String>, is_lost: bool) {
        self.0.extend(is_lost.then(|| what.into()));
    }

    /// Notes the loss of joints and animations, for a format that holds only the rest pose.
    fn note_motion(&mut self, model: &Model) {
        let rig = model.rig();
        self.note(
            "joints or animations, so it has the rest pose",
            !rig.joints.is_empty() || rig.animations.iter().any(crate::rig::Animation::has_keys),
        );
    }
}
