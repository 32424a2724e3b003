//! The top-level `--help`, which is all the manual that most agents read.

use std::fmt::Write;

use clap::Command;
use vxs_ir::Choice;
use vxs_lang::Heading;

use super::statements;
use crate::system::tool::Tool;

const COMPILER: &str = "\
Compiles .vxs scripts of voxel models into GLB meshes, pictures and rig.json.

  vxs new fox.vxs --template fox
  vxs render fox.vxs --style studio --out fox.png     (then look at the picture)
  vxs export fox.vxs --out fox.glb

Edit the script by hand, with `vxs view fox.vxs` beside it. `vxs docs craft` shows how to make it look good.";

const STATIC: &str = "\
Sculpts a static voxel model. Each call adds one line to a script, and `render` turns that into a mesh and a picture.

  voxel init --width 16 --height 16 --depth 16        (only if there is no voxel.config.json)
  voxel fill-box --at 4,0,4 --size 8,6,8 --color \"#56684a\"
  voxel render                                        (then look at the picture)";

const RIG: &str = "\
Sculpts, rigs and animates a voxel model. Each call adds one line to a script, and `render` turns that into meshes,
pictures and rig.json. Sculpt each part where it sits on the finished model.

  voxel-anim init --width 16 --height 16 --depth 16   (only if there is no voxel-anim.config.json)
  voxel-anim define-part --name hull
  voxel-anim fill-box --part hull --at 4,0,4 --size 8,6,8 --color \"#56684a\"
  voxel-anim define-joint --name yaw --part hull --axis y --pivot 8,0,8
  voxel-anim define-animation --name sweep --period-ms 2000
  voxel-anim add-keyframe --animation sweep --joint yaw --t-ms 0 --value -0.5
  voxel-anim add-keyframe --animation sweep --joint yaw --t-ms 1000 --value 0.5
  voxel-anim add-keyframe --animation sweep --joint yaw --t-ms 2000 --value -0.5
  voxel-anim render                                   (then look at the pictures)

Do not work out angles by hand. For a walk, give each leg a hip, a knee and an ankle, and `add-gait` solves it. For
the rest, say what must hold with `add-pin` and the commands beside it, and read it back with `inspect --animation`.";

const SPACE: &str = "\
Axes: x runs across, y is up and z is forward, so a model faces +z. Cells count from 0; the last write wins, and
  whatever falls outside the volume is dropped. A triple is --at 4,0,4 or --x 4 --y 0 --z 4.
Rotations are in radians, or in degrees as 30deg. About y and z they are right-handed: +y turns the nose towards +x,
  and +z lifts the +x side. About x the sign is reversed: more means nose up, and a hanging leg swung forward.
Every shape also takes --mode (paint, under, carve, keep, inside), --where, --rotate, --hollow and --deform.";

const REVISING: &str = "\
To change an earlier step, `list` the script, and `amend`, `remove` or `batch --replace` its lines. It may also be
  edited by hand. Read `docs craft` first: it shows how to make a model look and move well.";

/// A first model needs only these, so they come before the workspace's commands.
const FIRST: [Heading; 3] = [Heading::Shapes, Heading::Rig, Heading::Animation];
/// Few models need these, so they are only named.
const FOR_LATER: [Heading; 6] =
    [Heading::Cues, Heading::Repeats, Heading::Overlaps, Heading::Insides, Heading::GameData, Heading::Lints];

const EXITS: &str = "Exit codes: 0 done; 1 a file is at fault or rejects the call; 2 the call itself is wrong.";

/// Adds the text of the top-level help, with the subcommands in groups.
pub(super) fn describe(tool: Tool, command: Command) -> Command {
    let mut text = String::new();
    let mut further = String::new();
    let mut later = String::new();
    for heading in Heading::ALL {
        let specs = statements::of(tool).filter(|spec| spec.heading == *heading);
        if FOR_LATER.contains(heading) {
            let names = Vec::from_iter(specs.map(|spec| spec.name));
            later.extend((!names.is_empty()).then(|| format!("  {}: {}\n", heading.word(), names.join(", "))));
        } else {
            let text = if FIRST.contains(heading) { &mut text } else { &mut further };
            section(text, heading.word(), specs.map(|spec| (spec.name.to_owned(), spec.summary())));
        }
    }
    if !later.is_empty() {
        further += &format!("For later:\n{later}");
    }
    let others = command.get_subcommands().filter(|other| statements::find(tool, other.get_name()).is_none());
    let summaries = others
        .map(|other| (other.get_name().to_owned(), other.get_about().map(ToString::to_string).unwrap_or_default()));
    section(&mut text, if tool == Tool::Compiler { "Commands" } else { "Workspace" }, summaries);
    text += &further;

    let (about, space) = match tool {
        Tool::Compiler => (COMPILER, String::new()),
        Tool::Static => (STATIC, format!("{SPACE}\n{REVISING}\n\n")),
        Tool::Rig => (RIG, format!("{SPACE}\n{REVISING}\n\n")),
    };
    let name = tool.name();
    let closing = format!("`{name} COMMAND --help` gives each flag, with its unit and default.\n{EXITS}");
    command
        .about(about)
        .before_help(format!("{space}{}", text.trim_end()))
        .after_help(closing)
        .help_template("{about}\n\n{usage-heading} {usage}\n\n{before-help}Options:\n{options}{after-help}")
}

fn section(text: &mut String, heading: &str, entries: impl Iterator<Item = (String, String)>) {
    let lines: String =
        entries.map(|(name, summary)| format!("  {name:18} {}\n", summary.trim_end_matches('.'))).collect();
    if !lines.is_empty() {
        let _ = write!(text, "{heading}:\n{lines}");
    }
}
