//! `render`'s flags.

use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, value_parser};
use vxs_backend_render::{Backend, Direction, Overlay, Shot, View};
use vxs_ir::bake::Baking;
use vxs_ir::{Axis, Choice, Diagnostic};

use crate::command::{Call, parse as args};
use crate::system::report::{Done, Failure};
use crate::system::tool::Tool;

const MOST_FRAMES: i64 = 1024;

/// What the flags ask for.
#[derive(Default)]
pub(crate) struct Request {
    pub(super) view: Option<View>,
    pub(super) azimuth: Option<f64>,
    pub(super) elevation: Option<f64>,
    pub(super) size: Option<usize>,
    pub(super) has_ground: bool,
    pub(super) is_night: bool,
    pub(super) out: Option<PathBuf>,
    pub(super) component: Option<String>,
    pub(super) time: Option<f64>,
    pub(super) animation: Option<String>,
    pub(super) joints: Vec<(String, f64)>,
    pub(super) overlays: Vec<Overlay>,
    pub(super) slice: Option<(Axis, i64)>,
    pub(super) form: Form,
    pub(super) frames: Option<usize>,
    pub(super) baking: Option<Baking>,
    pub(super) is_severed: bool,
}

/// The kind of picture.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Form {
    #[default]
    Still,
    Sheet,
    Filmstrip(usize),
    Movie {
        turns: bool,
    },
    Sprites([usize; 2]),
}

pub(crate) fn renderer_arg() -> Arg {
    let help = "Draw with wgpu (gpu), without it (cpu), or with it if there is an adapter [default: auto]";
    args::choice_option::<Backend>("renderer", "RENDERER", help)
}

pub(super) fn describe(tool: Tool, command: Command) -> Command {
    let count = || value_parser!(u16).range(1..=MOST_FRAMES);
    let view =
        "iso is from +x, +y, +z; front from +z; side from +x; top from above, with +z at the bottom [default: iso]";
    let angle = |name, help| args::option(name, "DEGREES", help).value_parser(args::degrees).allow_hyphen_values(true);
    let sizes = *Shot::SIZES.start() as i64..=*Shot::SIZES.end() as i64;
    let camera = [
        args::choice_option::<View>("view", "VIEW", view),
        angle("azimuth", "Look from this angle around the model: 0 is the front, and 90 the side"),
        angle("elevation", "Look from this angle above the horizon"),
        args::option(
            "size",
            "PIXELS",
            "The side of the picture or of each tile [default: 512; 256 for frames, 128 for sprites]",
        )
        .value_parser(value_parser!(u16).range(sizes)),
        args::flag("ground", "Stand the model on a chequered floor at y = 0"),
        args::flag("night", "Dim the light, with night colours glowing and lamps lit"),
    ];
    let posing = [
        args::option("component", "PART", "Only this part, unposed"),
        args::option(
            "joint",
            "NAME=VALUE",
            "Hold a joint at a value: radians, degrees as 30deg, or voxels. May be repeated",
        )
        .action(ArgAction::Append)
        .value_parser(joint_value),
    ];
    let overlay =
        "Mark these, separated by commas: pivots, axes, sockets, parts, lints, game. By itself, all but parts";
    let studies = [
        args::flag("sheet", "The iso, front, side and top views in one picture, with rulers in voxel coordinates")
            .group("form"),
        args::choice_option::<Overlay>("overlay", "KINDS", overlay)
            .hide_possible_values(true)
            .value_delimiter(',')
            .action(ArgAction::Append)
            .num_args(0..=1)
            .default_missing_value("pivots,axes,sockets,lints,game"),
        args::slice_arg("Cut the model open, so that this layer faces the camera"),
        args::option(
            "filmstrip",
            "N",
            "N moments of an animation, with the paths of the feet. A walk is seen from the side",
        )
        .value_parser(count())
        .group("form")
        .hide(tool == Tool::Static),
        args::flag("turntable", "A GIF or APNG that goes once around the model").group("form"),
        args::option("sprites", "NxM", "A sprite sheet of N directions by M frames, with a JSON index beside it")
            .value_parser(grid)
            .group("form"),
        args::option("frames", "N", "The frames of a GIF or APNG [default: 25 a second, at most 100]")
            .value_parser(count()),
    ];
    let out = args::path_option(
        "out",
        "FILE",
        "Where to write the picture. With the ending .gif or .apng, it plays the animation",
    );
    let (name, file) = (tool.name(), if tool == Tool::Compiler { " tank.vxs" } else { "" });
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
        ]
    };
    let examples: String = ["--sheet --overlay", "--slice y=12"]
        .iter()
        .chain(moving)
        .map(|flags| format!("\n  {name} render{file} {flags}"))
        .collect();
    let command = if tool == Tool::Compiler { command.about("Write pictures, and nothing else") } else { command };
    command
        .args(args::script_args(tool, false))
        .args([out, renderer_arg()])
        .args(camera.map(|flag| flag.help_heading("Camera")))
        .args(
            args::time_args()
                .into_iter()
                .chain(posing)
                .chain(args::bake_args())
                .filter(|_| tool != Tool::Static)
                .map(|flag| flag.help_heading("Pose")),
        )
        .args(studies.map(|flag| flag.help_heading("Studies, which write one picture and no mesh")))
        .after_help(format!("{usual}\n\nExamples:{examples}"))
}

impl Request {
    pub(super) fn read(call: &Call) -> Done<Self> {
        let (count, out) = (|name| call.value::<u16>(name).map(usize::from), call.value::<PathBuf>("out"));
        let ending = out.as_ref().and_then(|out| out.extension()).map(|ending| ending.to_ascii_lowercase());
        let is_movie = ending.is_some_and(|ending| ending == "gif" || ending == "apng");
        let chosen = (call.has("sheet").then_some(Form::Sheet))
            .or(count("filmstrip").map(Form::Filmstrip))
            .or(call.value("sprites").map(Form::Sprites))
            .or(call.has("turntable").then_some(Form::Movie { turns: true }));
        let request = Self {
            view: call.value("view"),
            azimuth: call.value("azimuth"),
            elevation: call.value("elevation"),
            size: count("size"),
            has_ground: call.has("ground"),
            is_night: call.has("night"),
            out,
            component: call.value("component"),
            time: call.value("time"),
            animation: call.value("animation"),
            joints: args::values(call.matches, "joint"),
            overlays: args::values(call.matches, "overlay"),
            slice: call.value("slice"),
            form: chosen.unwrap_or(if is_movie { Form::Movie { turns: false } } else { Form::Still }),
            frames: count("frames"),
            baking: call.baking(),
            is_severed: call.value::<String>("severed").is_some(),
        };
        let clash = |message: &str| Diagnostic::error("usage", message).with_hint("leave out one of the two");
        let plays = !matches!(request.form, Form::Still | Form::Sheet);
        let fault = match request.form {
            // The contract gives this one the exit code 1.
            _ if request.time.is_some() && request.component.is_some() => {
                return Err(clash("--time poses the whole model, so it cannot go with --component").into());
            }
            _ if !request.joints.is_empty() && request.component.is_some() => {
                "--joint poses the whole model, so it cannot go with --component"
            }
            _ if request.baking.is_some() && request.component.is_some() => {
                "--bake merges the parts, so it cannot go with --component"
            }
            _ if plays && request.time.is_some() => "this plays the whole animation, so it cannot go with --time",
            Form::Movie { .. } => return Ok(request),
            _ if is_movie => "this is one picture, so --out cannot end in .gif or .apng",
            _ if request.frames.is_some() => "--frames is for a GIF or APNG, not for this picture",
            _ => return Ok(request),
        };
        Err(Failure::usage(vec![clash(fault)]))
    }

    /// Where the camera is, if the flags do not say.
    pub(super) fn direction(&self, default: View) -> Direction {
        let view = Direction::from(self.view.unwrap_or(default));
        Direction { azimuth: self.azimuth.unwrap_or(view.azimuth), elevation: self.elevation.unwrap_or(view.elevation) }
    }

    /// The name of the one picture that is asked for in place of the usual files, if one is.
    pub(super) fn study_name(&self) -> Option<&'static str> {
        match self.form {
            Form::Sheet => Some("sheet"),
            Form::Filmstrip(_) => Some("filmstrip"),
            Form::Movie { .. } => Some("turntable"),
            Form::Sprites(_) => Some("sprites"),
            Form::Still if self.time.is_some() || !self.joints.is_empty() => Some("pose"),
            Form::Still if self.slice.is_some() => Some("slice"),
            Form::Still if self.baking.is_some() => Some("baked"),
            Form::Still if self.is_severed => Some("severed"),
            Form::Still => (!self.overlays.is_empty()).then_some("overlay"),
        }
    }

    /// The name of the scene picture that the camera's flags describe, unless it is one of the contract's four.
    pub(super) fn extra_view_name(&self) -> Option<&'static str> {
        let named = self.view.filter(|view| !View::STANDARD.contains(view)).map(View::word);
        self.azimuth.or(self.elevation).map(|_| "custom").or(named)
    }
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

fn grid(text: &str) -> Result<[usize; 2], &'static str> {
    let (rows, columns) = text.split_once(['x', 'X', '×']).unwrap_or((text, "1"));
    let count = |text: &str| text.parse().ok().filter(|count| (1..=MOST_FRAMES as usize).contains(count));
    count(rows).zip(count(columns)).map(<[usize; 2]>::from).ok_or("expected directions x frames, such as 8x6")
}
