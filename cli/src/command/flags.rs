//! Flags that several commands share, and the parsers of their values.
//!
//! The structs here have plain comments, since clap would show a doc comment as the command's description.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, Args, value_parser};
use vxs_backend_render::{Backend, Style};
use vxs_ir::bake::Baking;
use vxs_ir::interchange::voxels::{Cropping, MOST_RESOLUTION, Pictures, ReadOptions};
use vxs_ir::{Axis, Choice, Up, limits};
use vxs_lang::Options;
use vxs_lang::revise::{Chosen, Lines};

use super::only::{ForCompiler, ForRigs};

const READING: &str = "Reading other formats";

// The model that a command works on. A recorder's is its workspace's script.
#[derive(Args, Default)]
pub(super) struct Source<const IS_MANY: bool = false> {
    #[command(flatten)]
    files: ForCompiler<Files<IS_MANY>>,
    /// Give one of the script's `param`s a value. May be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Restyle the model as one of the script's `define-variant`s says
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    #[command(flatten)]
    piece: ForRigs<Piece>,
    #[command(flatten)]
    pub(super) reading: ForCompiler<Reading>,
}

#[derive(Args, Default)]
struct Files<const IS_MANY: bool> {
    #[arg(
        required = true,
        num_args = 1..=if IS_MANY { usize::MAX } else { 1 },
        action = if IS_MANY { ArgAction::Append } else { ArgAction::Set },
        help = if IS_MANY { "The .vxs scripts, or any files that `import` reads" } else { "The .vxs script, or any file that `import` reads" },
    )]
    file: Vec<PathBuf>,
}

#[derive(Args, Default)]
struct Piece {
    /// Work on the piece that `sever` takes off here
    #[arg(long, value_name = "PART")]
    severed: Option<String>,
}

// How to read a file that is not a script.
#[derive(Args, Default)]
pub(super) struct Reading {
    /// Whether a .vox or .gox keeps its canvas; --canvas=false crops it to its voxels [default: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(hide_possible_values = true, help_heading = READING)]
    canvas: Option<bool>,
    /// The number of cells along a mesh's longest side [default: 64; a mesh that is made of voxels comes in one to one]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=i64::from(MOST_RESOLUTION)), help_heading = READING)]
    resolution: Option<u16>,
    /// The side of a cell in a mesh's units, in place of --resolution
    #[arg(long, value_name = "UNITS", value_parser = positive, conflicts_with = "resolution", help_heading = READING)]
    voxel_size: Option<f64>,
    /// The axis that is up in a mesh: the one that is read, or else the one that is written [default: z for .stl; otherwise y]
    #[arg(long, value_name = "AXIS", value_parser = choice::<Up>(), help_heading = READING)]
    pub(super) up: Option<Up>,
    /// Keep at most this many colours [default: 32 for a mesh that is not made of voxels; otherwise all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024), help_heading = READING)]
    colors: Option<u16>,
    /// Read only these meshes of a mesh file. A name may end in *
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', help_heading = READING)]
    meshes: Vec<String>,
    /// Read only these clips of a mesh file. A name may end in *
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', help_heading = READING)]
    clips: Vec<String>,
    /// Read hidden objects and layers too
    #[arg(long, help_heading = READING)]
    hidden: bool,
    /// Fill what a surface encloses. A mesh with a rig is always filled
    #[arg(long, help_heading = READING)]
    solid: bool,
    /// What pictures stand for [default: sprite]
    #[arg(long = "as", value_name = "KIND", value_parser = choice::<Pictures>(), help_heading = READING)]
    pictures: Option<Pictures>,
    /// The depth of a sprite or a slice, or the height of white in a heightmap [default: 1; for a heightmap 32]
    #[arg(long, value_name = "CELLS", value_parser = value_parser!(u16).range(1..=limits::EXTENT), help_heading = READING)]
    thickness: Option<u16>,
    /// The size of each slice, if one picture holds several in a row or a grid [default: square]
    #[arg(long, value_name = "WxD", value_parser = slice_size, help_heading = READING)]
    slice_size: Option<[u16; 2]>,
    /// How long a frame shows if its file does not say [default: 100]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(1..=60_000), help_heading = READING)]
    frame_ms: Option<u32>,
}

#[derive(Args, Default)]
pub(super) struct Moment {
    /// Pose the model at this time of an animation, in milliseconds
    #[arg(long, value_name = "MS", value_parser = millis, allow_hyphen_values = true)]
    pub(super) time: Option<f64>,
    /// The animation [default: the only one, or the first that auto-plays]
    #[arg(long, value_name = "NAME")]
    pub(super) animation: Option<String>,
}

#[derive(Args, Default)]
pub(super) struct Bake {
    /// Turn each pose back into one grid of voxels
    #[arg(long)]
    bake: bool,
    /// Baked frames a second [default: 12]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=120), requires = "bake")]
    fps: Option<u32>,
    /// Turn the model about y before baking
    #[arg(long, value_name = "DEGREES", value_parser = degrees, allow_hyphen_values = true, requires = "bake")]
    heading: Option<f64>,
}

#[derive(Args, Default)]
pub(super) struct Drawing {
    /// preview is quick; clay shows only form; studio is path-traced; pixel is for 2D games [default: preview]
    #[arg(long, value_parser = choice::<Style>(), hide_possible_values = true)]
    pub(super) style: Option<Style>,
    /// Draw with wgpu (gpu), without it (cpu), or with it if there is a graphics card [default: auto]
    #[arg(long, value_parser = choice::<Backend>())]
    pub(super) renderer: Option<Backend>,
}

impl<const IS_MANY: bool> Source<IS_MANY> {
    /// The files named on the command line. A recorder takes none.
    pub(super) fn files(&self) -> &[PathBuf] {
        &self.files.file
    }

    pub(super) fn options(&self) -> Options {
        let mut options = Options::default();
        (options.settings, options.variant) = (self.set.clone(), self.variant.clone());
        options.severed = self.piece.severed.clone();
        options
    }
}

impl Reading {
    pub(super) fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        (options.includes_hidden, options.is_solid) = (self.hidden, self.solid);
        (options.pictures, options.thickness) = (self.pictures.unwrap_or_default(), self.thickness);
        (options.frame_ms, options.voxel_size, options.up) = (self.frame_ms, self.voxel_size, self.up);
        options.cropping = if self.canvas == Some(false) { Cropping::All } else { Cropping::None };
        options.slice_size = self.slice_size;
        (options.resolution, options.colors) = (self.resolution, self.colors);
        (options.meshes, options.clips) = (self.meshes.clone(), self.clips.clone());
        options
    }
}

impl Bake {
    /// How to bake, if that is asked for.
    pub(super) fn baking(&self) -> Option<Baking> {
        let mut baking = self.bake.then(Baking::default)?;
        baking.frames_per_second = self.fps.unwrap_or(baking.frames_per_second);
        baking.heading = self.heading.map_or(0.0, f64::to_radians);
        Some(baking)
    }
}

pub(super) fn choice<C: Choice + Send + Sync>() -> impl TypedValueParser<Value = C> {
    PossibleValuesParser::new(C::WORDS).map(|word| C::from_word(&word).unwrap_or(C::ALL[0]))
}

pub(super) fn degrees(text: &str) -> Result<f64, &'static str> {
    let angle = text.trim_end_matches("deg").trim().parse::<f64>().ok();
    angle.filter(|angle| angle.abs() <= 1e6).ok_or("expected an angle in degrees")
}

/// Parses a layer, such as `y=12`.
pub(super) fn layer(text: &str) -> Result<(Axis, i64), &'static str> {
    let parse = |(axis, at): (&str, &str)| Some((Axis::from_word(axis.trim())?, at.trim().parse::<i32>().ok()?.into()));
    text.split_once('=').and_then(parse).ok_or("expected an axis and a layer, such as y=12")
}

pub(super) fn line(text: &str) -> Result<usize, &'static str> {
    text.trim()
        .parse::<u32>()
        .ok()
        .filter(|&line| line > 0)
        .map(|line| line as usize)
        .ok_or("expected a line's number, from 1")
}

/// Parses `12` or `12-14`.
pub(super) fn lines(text: &str) -> Result<Lines, &'static str> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    let lines = line(first).and_then(|first| Ok(first..=line(last)?)).ok().filter(|lines| !lines.is_empty());
    lines.ok_or("expected a line's number, or a range such as 12-14")
}

/// Parses some lines, or else a name. It is kept as typed too.
pub(super) fn chosen(text: &str) -> Result<(Chosen, String), &'static str> {
    let is_numbers = text.chars().all(|letter| letter.is_ascii_digit() || "-–., ".contains(letter));
    Ok((if is_numbers { Chosen::Lines(lines(text)?) } else { Chosen::Name(text.into()) }, text.into()))
}

/// Some lines as they are typed.
pub(super) fn typed(lines: &Lines) -> String {
    if lines.start() == lines.end() { lines.start().to_string() } else { format!("{}-{}", lines.start(), lines.end()) }
}

pub(super) fn setting(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().to_owned(), value.to_owned())),
        _ => Err("expected NAME=VALUE"),
    }
}

fn millis(text: &str) -> Result<f64, &'static str> {
    let in_seconds = text.strip_suffix('s').map(|number| (number, 1000.0));
    let (number, scale) = text.strip_suffix("ms").map(|number| (number, 1.0)).or(in_seconds).unwrap_or((text, 1.0));
    let time = number.parse::<f64>().ok().map(|time| time * scale);
    time.filter(|time| time.is_finite()).ok_or("expected a number of milliseconds")
}

/// Parses `16` or `16x24`.
fn slice_size(text: &str) -> Result<[u16; 2], &'static str> {
    let (width, depth) = text.split_once(['x', 'X', '×', ',']).unwrap_or((text, text));
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0).ok_or("expected a size such as 16x24");
    Ok([side(width)?, side(depth)?])
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0).ok_or("expected a number above 0")
}

/// Lets a command of the compiler's be called with no file, for the whole project.
pub(super) fn for_project_too(command: clap::Command) -> clap::Command {
    command.mut_args(|arg| match arg.get_help().map(|help| format!("{help} [default: the whole project]")) {
        Some(help) if arg.get_id() == "file" => arg.required(false).help(help),
        _ => arg,
    })
}
