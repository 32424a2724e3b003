//! `render`'s flags.

use std::path::PathBuf;

use clap::{Args, Command, value_parser};
use vxs_backend_render::{Anchor, Overlay, Shot, View};
use vxs_ir::Axis;

use super::looks::{PixelFlags, StudioFlags, within};
use crate::command::flags::{Bake, Drawing, Moment, Source, choice, degrees, layer};
use crate::command::only::ForRigs;
use crate::system::tool::Tool;

const MOST_FRAMES: i64 = 1024;

#[derive(Args)]
pub(super) struct Flags {
    #[command(flatten)]
    pub(super) source: Source,
    /// Where to write the picture, as .png or .jpg. With the ending .gif or .apng, it plays the animation
    #[arg(long, value_name = "FILE")]
    pub(super) out: Option<PathBuf>,
    /// Write what the output depends on, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    pub(super) depfile: Option<PathBuf>,
    #[command(flatten)]
    pub(super) drawing: Drawing,
    #[command(flatten, next_help_heading = "Camera")]
    pub(super) camera: Camera,
    #[command(flatten, next_help_heading = "Pose")]
    pub(super) moment: ForRigs<Moment>,
    #[command(flatten, next_help_heading = "Pose")]
    pub(super) held: ForRigs<Held>,
    #[command(flatten, next_help_heading = "Pose")]
    pub(super) bake: ForRigs<Bake>,
    #[command(flatten, next_help_heading = "Studies, which write one picture and no mesh")]
    pub(super) studies: Studies,
    #[command(flatten)]
    pub(super) studio: StudioFlags,
    #[command(flatten)]
    pub(super) pixel: PixelFlags,
}

#[derive(Args)]
pub(super) struct Camera {
    /// iso is from +x, +y, +z; front from +z; side from +x; top from above, with +z at the bottom;
    /// three-quarter from the front and half-way up, as in a top-down game [default: iso]
    #[arg(long, value_parser = choice::<View>())]
    pub(super) view: Option<View>,
    /// Look from this angle around the model: 0 is the front, and 90 the side
    #[arg(long, value_name = "DEGREES", value_parser = degrees, allow_hyphen_values = true)]
    pub(super) azimuth: Option<f64>,
    /// Look from this angle above the horizon
    #[arg(long, value_name = "DEGREES", value_parser = degrees, allow_hyphen_values = true)]
    pub(super) elevation: Option<f64>,
    /// The picture's or each tile's side, or WxH [default: 512; 256 for frames, 128 for sprites]
    #[arg(long, value_name = "PIXELS", value_parser = size)]
    pub(super) size: Option<[usize; 2]>,
    /// Draw at this scale. Without --size, a picture that has no labels just holds the model
    #[arg(long, value_name = "N", value_parser = scale)]
    pub(super) pixels_per_voxel: Option<u16>,
    /// Use a lens that sees this far from top to bottom, such as 30 [default: orthographic]
    #[arg(long, value_name = "DEGREES", value_parser = within(1.0, 120.0))]
    pub(super) perspective: Option<f64>,
    /// Turn about the script's origin or the root's pivot, at one scale for all clips and directions
    #[arg(long, value_name = "POINT", value_parser = choice::<Anchor>())]
    pub(super) anchor: Option<Anchor>,
    /// Stand the model on a chequered floor at y = 0
    #[arg(long)]
    pub(super) ground: bool,
    /// Dim the light, with night colours glowing and lamps lit
    #[arg(long)]
    pub(super) night: bool,
}

#[derive(Args, Default)]
pub(super) struct Held {
    /// Only this part, unposed
    #[arg(long, value_name = "PART")]
    pub(super) component: Option<String>,
    /// Frame this part, as it is posed
    #[arg(long, value_name = "PART", conflicts_with_all = ["component", "anchor", "atlas"])]
    pub(super) focus: Option<String>,
    /// Keep the clips that auto-play going under the one that is shown
    #[arg(long)]
    pub(super) auto_play: bool,
    /// Hold a joint at a value: radians, degrees as 30deg, or voxels. May be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = joint_value)]
    pub(super) joint: Vec<(String, f64)>,
}

#[derive(Args)]
pub(super) struct Studies {
    /// The iso, front, side and top views in one picture, with rulers in voxel coordinates
    #[arg(long, group = "form")]
    pub(super) sheet: bool,
    /// Mark these, separated by commas: pivots, axes, sockets, parts, lints, game. By itself, all but parts
    #[arg(long, value_name = "KINDS", value_parser = choice::<Overlay>(), hide_possible_values = true)]
    #[arg(value_delimiter = ',', num_args = 0..=1, default_missing_value = "pivots,axes,sockets,lints,game")]
    pub(super) overlay: Vec<Overlay>,
    /// Cut the model open, so that this layer faces the camera
    #[arg(long, value_name = "AXIS=N", value_parser = layer)]
    pub(super) slice: Option<(Axis, i64)>,
    /// N moments of an animation, with the paths of the feet. A walk is seen from the side
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MOST_FRAMES), group = "form")]
    pub(super) filmstrip: Option<u16>,
    /// A GIF or APNG that goes once around the model
    #[arg(long, group = "form")]
    pub(super) turntable: bool,
    /// A sprite sheet of N directions by M frames, with a JSON index beside it
    #[arg(long, value_name = "NxM", value_parser = grid, group = "form")]
    pub(super) sprites: Option<[usize; 2]>,
    /// The same for every clip, in one picture, with an index in Aseprite's form
    #[arg(long, value_name = "NxM", value_parser = grid, group = "form")]
    pub(super) atlas: Option<[usize; 2]>,
    /// The frames of a GIF or APNG [default: 25 a second, at most 100]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MOST_FRAMES))]
    pub(super) frames: Option<u16>,
}

pub(super) fn describe(tool: Tool, command: Command) -> Command {
    let name = tool.name();
    let file = if tool == Tool::Compiler { " tank.vxs" } else { "" };
    let usual = match tool {
        Tool::Static => "With no flags it writes the mesh and the preview.",
        Tool::Rig => "With no flags it writes every part's mesh and preview, and the rest pose in four views.",
        Tool::Compiler => {
            "With --out it writes that one picture. Otherwise they go where `vxs build` puts them, in out/STEM/."
        }
    };
    let moving = if tool == Tool::Static {
        &[][..]
    } else {
        &[
            "--time 250 --animation walk --view side",
            "--filmstrip 8 --animation walk",
            "--animation walk --out walk.gif",
            "--style pixel --pixels-per-voxel 1 --outline --atlas 8x6 --out atlas.png",
        ]
    };
    let examples: String = ["--sheet --overlay", "--slice y=12", "--style studio --size 1024 --out shot.png"]
        .iter()
        .chain(moving)
        .map(|flags| format!("\n  {name} render{file} {flags}"))
        .collect();
    Flags::augment_args(command)
        .mut_arg("filmstrip", |arg| arg.hide(tool == Tool::Static))
        .after_help(format!("{usual}\n\nExamples:{examples}"))
}

fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn joint_value(text: &str) -> Result<(String, f64), &'static str> {
    let value = |text: &str| {
        text.strip_suffix("deg")
            .map_or_else(|| finite(text.trim_end_matches("rad")), |degrees| finite(degrees).map(f64::to_radians))
    };
    text.rsplit_once('=')
        .and_then(|(name, text)| Some((name.into(), value(text)?)))
        .ok_or("expected NAME=VALUE, such as yaw=0.5 or yaw=30deg")
}

fn size(text: &str) -> Result<[usize; 2], String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |text: &str| text.trim().parse().ok().filter(|side| Shot::SIZES.contains(side));
    let fault = || format!("expected a side or WxH, each from {} to {} pixels", Shot::SIZES.start(), Shot::SIZES.end());
    side(width).zip(side(height)).map(<[usize; 2]>::from).ok_or_else(fault)
}

fn scale(text: &str) -> Result<u16, &'static str> {
    text.parse().ok().filter(|pixels| (1..=1024).contains(pixels)).ok_or("expected a whole number from 1 to 1024")
}

fn grid(text: &str) -> Result<[usize; 2], &'static str> {
    let (rows, columns) = text.split_once(['x', 'X', '×']).unwrap_or((text, "1"));
    let count = |text: &str| text.parse().ok().filter(|count| (1..=MOST_FRAMES as usize).contains(count));
    count(rows).zip(count(columns)).map(<[usize; 2]>::from).ok_or("expected directions x frames, such as 8x6")
}
