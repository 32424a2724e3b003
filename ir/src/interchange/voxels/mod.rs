//! Other programs' voxel files.
//!
//! The content decides a file's format. Reading checks every count against the bytes that are there before it
//! allocates, and writing reduces whatever a format cannot hold and names it in a warning.

mod boxes;
mod bytes;
mod colors;
mod draft;
mod flat;
mod kfa;
mod kv6;
mod kvx;
mod picture;
mod qubicle;
mod rkc;
mod rvc;
mod skeleton;
mod vox;
mod vxl;

pub use self::boxes::boxes;
pub use self::flat::merged;
use crate::{Choice, Diagnostic, Finish, Model};

/// Bytes in a file that is read.
pub const MOST_BYTES: usize = 256 << 20;

crate::choice! {
    /// A format that can be written. Its word is its ending.
    #[non_exhaustive]
    pub enum Format {
        /// MagicaVoxel's.
        Vox = "vox",
        /// Qubicle's.
        Qb = "qb",
        /// A Voxlap sprite.
        Kv6 = "kv6",
        /// A Build engine sprite.
        Kvx = "kvx",
        /// A Voxlap map; or for a volume of 512×64×512, an Ace of Spades one.
        Vxl = "vxl",
        /// A Voxlap rig, with a `.kv6` beside it.
        Kfa = "kfa",
        /// A roxlap character.
        Rkc = "rkc",
        /// A roxlap flipbook.
        Rvc = "rvc",
    }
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

/// How to read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Whether a `.vox` file's hidden objects and layers are read too.
    pub includes_hidden: bool,
    /// Whether what a surface encloses is filled.
    pub is_solid: bool,
    /// What pictures stand for.
    pub pictures: Pictures,
    /// The depth of a sprite, the height of a white point or the thickness of a slice. By default 1, or 32 for a
    /// heightmap.
    pub thickness: Option<u16>,
    /// How long a frame shows if its file does not say. By default 100.
    pub frame_ms: Option<u32>,
}

/// What was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The model. No voxel of it is below 0.
    pub model: Model,
    /// The name of the format, with its version if it has one.
    pub format: String,
    /// What had to be changed.
    pub warnings: Vec<Diagnostic>,
}

/// What was written.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Written {
    /// The name and bytes of each file, the main one first. Any other belongs in its folder.
    pub files: Vec<(String, Vec<u8>)>,
    /// What the format could not hold.
    pub warnings: Vec<Diagnostic>,
}

/// Reads a file that another names, from the same folder.
pub type Companion<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, Diagnostic>;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Known(Format),
    Slab6,
    AceOfSpades,
    Westwood,
    Picture,
}

/// What a model has that a format does not.
#[derive(Default)]
struct Losses(Vec<String>);

/// Whether some bytes are for [`read`], and are not text. A damaged file may be told only by its ending.
pub fn recognises(name: &str, bytes: &[u8]) -> bool {
    let is_text = || {
        bytes.len() > 5
            && (bytes.starts_with(&[0xff, 0xfe])
                || bytes.starts_with(&[0xfe, 0xff])
                || !bytes.contains(&0) && str::from_utf8(bytes).is_ok())
    };
    by_content(bytes).is_some() || by_ending(name).is_some() && !is_text()
}

/// Reads one file, or several pictures as a sequence. Each comes with the name that messages give it.
pub fn read(files: &[(&str, &[u8])], options: &ReadOptions, companion: Companion) -> Result<Imported, Diagnostic> {
    let &[(name, bytes), ..] = files else { return Err(Diagnostic::error("usage", "there is no file to read")) };
    let kind = by_content(bytes).or(by_ending(name));
    if files.len() > 1 && kind != Some(Kind::Picture) {
        return Err(Diagnostic::error(
            "usage",
            format!("{name} is no picture, and only pictures can be read several at once"),
        ));
    }
    let mut draft = match kind {
        Some(Kind::Picture) => picture::read(files, options).map_err(|(index, error)| about(files[index].0, error))?,
        kind => read_voxels(kind, bytes, options, companion).map_err(|error| about(name, error))?,
    };
    if kind != Some(Kind::Picture) && (options.pictures != Pictures::Sprite || options.thickness.is_some()) {
        draft.warn("--as and --thickness are for pictures, and change nothing here");
    }
    draft.finish(options).map_err(|error| about(name, error))
}

/// Writes a model. The files' names start with `stem`. A format with one timeline gets the first animation.
pub fn write(model: &Model, format: Format, stem: &str) -> Result<Written, Diagnostic> {
    let (mut losses, mut beside) = (Losses::default(), None);
    let bytes = match format {
        Format::Vox => vox::write(model, &mut losses)?,
        Format::Qb => qubicle::write(model, &mut losses)?,
        Format::Kv6 => kv6::write(model, &mut losses)?,
        Format::Kvx => kvx::write(model, &mut losses)?,
        Format::Vxl => vxl::write(model, &mut losses)?,
        Format::Rkc => rkc::write(model, stem, &mut losses)?,
        Format::Rvc => rvc::write(model, &mut losses)?,
        Format::Kfa => {
            let name = format!("{stem}.limbs.kv6");
            let [rig, limbs] = kfa::write(model, &name, &mut losses)?;
            beside = Some((name, limbs));
            rig
        }
    };
    let used = || model.grids().iter().chain(model.frames()).flat_map(|grid| grid.count_by_material().into_keys());
    let finishes: Vec<_> = if model.palette().iter().all(|(_, material)| material.finish == Finish::default()) {
        Vec::new()
    } else {
        used().map(|id| model.palette()[id].finish).collect()
    };
    losses.note("night colours", finishes.iter().any(|finish| finish.night.is_some()));
    losses.note(
        "metal, gloss, glass or glow",
        format != Format::Vox && finishes.iter().any(|finish| Finish { night: None, ..*finish } != Finish::default()),
    );
    let rig = model.rig();
    let is_sampled = !format.has_joints() && !flat::is_unmoved(model);
    losses.note("mounts or rest values, so the parts are sampled where they rest", is_sampled);
    losses.note("sockets or game data", rig.has_game_data() || !rig.sockets.is_empty());
    losses.note(
        "events or drivers",
        rig.animations.iter().any(|animation| !animation.events.is_empty() || animation.driver.is_some()),
    );
    let warn = |what: String| Diagnostic::warning("lost-in-export", format!(".{format} cannot hold {what}"));
    Ok(Written {
        files: [(format!("{stem}.{format}"), bytes)].into_iter().chain(beside).collect(),
        warnings: losses.0.into_iter().map(warn).collect(),
    })
}

fn read_voxels(
    kind: Option<Kind>,
    bytes: &[u8],
    options: &ReadOptions,
    companion: Companion,
) -> Result<draft::Draft, Diagnostic> {
    let unknown = |what: &str| {
        let hint = format!("the formats are .{}, PNG, APNG and GIF", Format::WORDS.join(", ."));
        Err(Diagnostic::error("unknown-format", what).with_hint(hint))
    };
    match kind {
        Some(Kind::Known(Format::Vox)) => vox::read(bytes, options),
        Some(Kind::Known(Format::Qb)) => qubicle::read(bytes),
        Some(Kind::Known(Format::Kv6)) => kv6::read(bytes),
        Some(Kind::Known(Format::Kvx)) => kvx::read(bytes),
        Some(Kind::Known(Format::Vxl)) => vxl::read(bytes),
        Some(Kind::Known(Format::Kfa)) => kfa::read(bytes, companion),
        Some(Kind::Known(Format::Rkc)) => rkc::read(bytes),
        Some(Kind::Known(Format::Rvc)) => rvc::read(bytes),
        Some(Kind::Slab6) => kvx::read_slab6(bytes),
        Some(Kind::AceOfSpades) => vxl::read_ace_of_spades(bytes),
        Some(Kind::Westwood) => {
            unknown("this is Westwood's .vxl, from Command & Conquer, which is unrelated to Voxlap's and is not read")
        }
        Some(Kind::Picture) | None => unknown("its content is in no known format"),
    }
}

fn by_content(bytes: &[u8]) -> Option<Kind> {
    let marks: [(&[u8], Kind); 11] = [
        (b"VOX ", Kind::Known(Format::Vox)),
        (b"Kvxl", Kind::Known(Format::Kv6)),
        (b"Kwlk", Kind::Known(Format::Kfa)),
        (b"RKCH", Kind::Known(Format::Rkc)),
        (b"RVCL", Kind::Known(Format::Rvc)),
        (&vxl::MARK, Kind::Known(Format::Vxl)),
        (b"Voxel Animation", Kind::Westwood),
        (b"\x89PNG", Kind::Picture),
        (b"GIF87a", Kind::Picture),
        (b"GIF89a", Kind::Picture),
        (&[1, 1, 0, 0], Kind::Known(Format::Qb)),
    ];
    // These have no mark, and can start with anything.
    (kvx::is_kvx(bytes).then_some(Kind::Known(Format::Kvx)))
        .or_else(|| kvx::is_slab6(bytes).then_some(Kind::Slab6))
        .or_else(|| marks.into_iter().find(|(mark, _)| bytes.starts_with(mark)).map(|(_, kind)| kind))
        .or_else(|| vxl::is_ace_of_spades(bytes).then_some(Kind::AceOfSpades))
}

fn by_ending(name: &str) -> Option<Kind> {
    let ending = name.rsplit_once('.')?.1.to_lowercase();
    Format::from_word(&ending)
        .map(Kind::Known)
        .or(["png", "apng", "gif"].contains(&ending.as_str()).then_some(Kind::Picture))
}

fn about(name: &str, mut error: Diagnostic) -> Diagnostic {
    (error.message, error.span) = (format!("{name}: {}", error.message), None);
    error
}

impl Format {
    /// Whether it holds joints that animations move.
    pub fn has_joints(self) -> bool {
        matches!(self, Self::Kfa | Self::Rkc)
    }

    /// Whether it holds a flipbook.
    pub fn has_frames(self) -> bool {
        matches!(self, Self::Vox | Self::Rvc | Self::Rkc)
    }
}

impl Losses {
    fn note(&mut self, what: impl Into<String>, is_lost: bool) {
        self.0.extend(is_lost.then(|| what.into()));
    }

    /// For a format that has the rest pose alone.
    fn note_motion(&mut self, model: &Model) {
        let rig = model.rig();
        self.note(
            "joints or animations, so it has the rest pose",
            !rig.joints.is_empty() || rig.animations.iter().any(crate::Animation::has_keys),
        );
    }
}
