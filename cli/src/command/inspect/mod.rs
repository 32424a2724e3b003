//! `inspect`: the model in numbers.

mod life;
mod motion;
mod probe;

use std::collections::BTreeMap;

use clap::Args;
use serde::Serialize;
use serde::ser::Serializer;
use serde_json::json;
use vxs_backend_mesh::Mesh;
use vxs_ir::interchange::game_json;
use vxs_ir::interchange::rig_json::AnimationEntry;
use vxs_ir::{
    Axis, Bounds, Cell, Choice, Code, Color, DAffine3, DVec3, Grid, JointId, Model, Order, Palette, Rig, limits,
};

use super::{Call, EVERY_TOOL, Spec, choose_animation, index_of};
use crate::command::flags::{Moment, Source, layer};
use crate::command::only::{ForCompiler, ForRigs};
use crate::describe::summary::{headline, rounded, span, tuple};
use crate::system::process;
use crate::system::report::{Done, Failure, Report, counted};
use crate::system::tool::Tool;

/// Voxels that `--voxels` lists at most.
const MOST_LISTED: u64 = 16_000_000;

#[derive(Args)]
struct Flags {
    #[command(flatten)]
    source: Source,
    /// Also list every voxel
    #[arg(long)]
    voxels: bool,
    /// With --json, also list the pieces that bends, cloth, ropes, water and particles are made of
    #[arg(long)]
    pieces: bool,
    /// Name the part, the colour and the statement that placed this voxel
    #[arg(long, value_name = "X,Y,Z", value_parser = cell, allow_hyphen_values = true)]
    at: Option<Cell>,
    /// Print this layer as characters, with a legend
    #[arg(long, value_name = "AXIS=N", value_parser = layer)]
    slice: Option<(Axis, i64)>,
    #[command(flatten)]
    moment: ForRigs<Moment>,
    #[command(flatten)]
    places: ForRigs<Places>,
    #[command(flatten)]
    _part: ForCompiler<OnePart>,
}

// The recorders have this flag on every command.
#[derive(Args, Default)]
struct OnePart {
    /// Only this part, with its colours, joints, sockets and keys
    #[arg(long, value_name = "NAME")]
    part: Option<String>,
}

#[derive(Args, Default)]
struct Places {
    /// Print the path of this socket or part. Give it twice for the distance between two
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    place: Vec<String>,
}

pub(super) const SPEC: Spec = Spec {
    name: "inspect",
    about: "Print counts, bounds, colours and the rig; or one part, cell, layer or clip",
    tools: EVERY_TOOL,
    describe: |tool, command| {
        let feet = "With --animation it gives each joint's keys and span, each part's lowest point, and in a walk each \
                    foot's path and the ground speed.";
        Flags::augment_args(command).after_help(if tool == Tool::Static { "" } else { feet })
    },
    run,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PartFacts<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<&'a str>,
    voxel_count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    voxel: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fine_voxel_count: Option<u64>,
    operation_count: usize,
    triangle_count: usize,
    exposed_faces: u64,
    bounds: Option<BoundsJson>,
    pivot: [f64; 3],
    matrix: [f64; 16],
    posed_bounds: Option<serde_json::Value>,
    /// A bend is listed as its one part.
    #[serde(skip)]
    is_segment: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    voxels: Option<Voxels<'a>>,
}

#[derive(Serialize)]
struct BoundsJson {
    min: Cell,
    max: Cell,
}

/// A part's voxels. They are serialised straight from the grid, since there may be millions.
struct Voxels<'a>(&'a Grid, &'a Palette);

fn cell(text: &str) -> Result<Cell, &'static str> {
    let parts = text.trim_matches(['(', ')']).split(',').map(|part| part.trim().parse::<i32>().ok().map(i64::from));
    let cell = parts.collect::<Option<Vec<_>>>().and_then(|parts| Cell::try_from(parts).ok());
    cell.ok_or("expected a cell, such as 4,0,12")
}

fn run(call: &mut Call) -> Done {
    let flags: Flags = call.flags()?;
    let (compiled, ..) = call.compile(&flags.source)?;
    let model = &compiled.model;
    let rig = compiled.model.rig();
    let only =
        call.part().map(|name| index_of("part", &name, rig.parts.iter().map(|part| part.name.as_str()))).transpose()?;
    let alone = only.map(|part| model.alone(part));
    let shown = alone.as_ref().unwrap_or(model);
    let wanted = rig.part_ids().filter(|&part| only.is_none_or(|only| only == part));
    let time = flags.moment.time;
    let name = &flags.moment.animation;
    let animation = (time.is_some() || name.is_some()).then(|| choose_animation(rig, name.as_deref())).transpose()?;
    let pose = animation.map_or_else(|| rig.rest_pose(), |animation| rig.pose_at(animation, time.unwrap_or(0.0)));
    let moment = animation.zip(time);
    let places = &flags.places.place;
    let timed_pose = if moment.is_some() { pose.clone() } else { rig.rest_pose() };
    let alive = process::in_parallel(|| model.fully_alive())?;
    let played = animation.and_then(|animation| alive.rig().animation(&animation.name));
    let piece_pose =
        played.zip(time).map_or_else(|| alive.rig().rest_pose(), |(clip, time)| alive.rig().pose_at(clip, time));
    let mut posed_bounds = vec![None::<[DVec3; 2]>; rig.parts.len()];
    for piece in alive.rig().part_ids().filter(|_| call.report.is_json()) {
        let part = alive.rig().owner(piece);
        if part.index() < rig.parts.len() && (piece == part || !Model::is_hidden_by(&piece_pose[piece])) {
            let frame = moment.and_then(|(animation, time)| animation.frame_at(piece, time));
            let own =
                frame.map_or(&alive.grids()[piece], |frame| &model.frames()[frame]).posed_bounds(&piece_pose[piece]);
            posed_bounds[part] = own.into_iter().chain(posed_bounds[part]).reduce(box_around);
        }
    }
    if places.len() > 2 {
        return Err(Failure::usage(vec![Code::Usage.error("--place takes one place, or two for their distance")]));
    }
    let lists_voxels = flags.voxels;
    if lists_voxels && shown.count() > MOST_LISTED {
        return Err(limits::exceeded("there are too many voxels to list", limits::grouped(MOST_LISTED)).into());
    }
    let meshes = process::in_parallel(|| Mesh::of_parts(shown))?;
    let parts =
        wanted.clone().zip(&meshes).map(|(index, mesh)| (index, &rig.parts[index], &model.grids()[index], mesh));
    let parts = parts.map(|(index, part, grid, mesh)| PartFacts {
        name: &part.name,
        parent: part.parent.map(|parent| rig.parts[rig.owner(parent)].name.as_str()),
        voxel_count: grid.count(),
        voxel: part.fineness.is_fine().then(|| part.fineness.cell()),
        fine_voxel_count: part.fineness.is_fine().then(|| grid.shown().0.count()),
        operation_count: model.program().operations(index).len(),
        triangle_count: mesh.triangle_count(),
        exposed_faces: mesh.area(),
        bounds: grid.bounds().map(BoundsJson::from),
        pivot: part.pivot.to_array(),
        matrix: columns(&pose[index]),
        posed_bounds: posed_bounds[index].map(box_json),
        is_segment: part.piece.is_some(),
        voxels: lists_voxels.then(|| Voxels(grid, model.palette())),
    });
    let parts = parts.collect::<Vec<_>>();
    let rest = rig.rest_pose();
    let showing = wanted.clone().filter(|&part| !Model::is_hidden_by(&rest[part]));
    let at_rest = showing.filter_map(|part| model.grids()[part].posed_bounds(&rest[part])).reduce(box_around);
    let cell = flags.at;
    let layer = flags.slice;
    if call.report.is_json() {
        call.report.set("volume", model.size());
        call.report.set("volumeAt", model.volume().min);
        call.report.set("origin", model.origin().to_array());
        set_keys(call.report, shown, &parts, &Vec::from_iter(wanted.map(|part| timed_pose[part])));
        call.report.set("format", compiled.format.clone().unwrap_or_else(|| version_of(&compiled.sources)));
        call.report.set("restBounds", at_rest.map(box_json));
        life::costs(&compiled, &alive, call.report)?;
        if flags.pieces {
            let pose =
                played.map_or_else(|| alive.rig().rest_pose(), |clip| alive.rig().pose_at(clip, time.unwrap_or(0.0)));
            let pieces = alive.rig().parts.iter().zip(&pose).filter_map(|(part, matrix)| {
                let owner = &alive.rig().parts[part.piece?.of].name;
                Some(json!({ "name": part.name, "of": owner, "pivot": part.pivot.to_array(), "matrix": columns(matrix) }))
            });
            call.report.set("pieces", Vec::from_iter(pieces));
        }
        call.report.set("variants", &compiled.variants);
        call.report.set(
            "params",
            compiled
                .parameters
                .iter()
                .map(|param| json!({ "name": param.name, "value": param.value }))
                .collect::<Vec<_>>(),
        );
    } else if cell.is_none()
        && layer.is_none()
        && places.is_empty()
        && (animation.is_none() || time.is_some() || lists_voxels)
    {
        compiled.format.iter().for_each(|format| call.report.say(format));
        let [width, height, depth] = model.size();
        let corner = Some(vxs_ir::point(model.volume().min).to_array()).filter(|corner| *corner != [0.0; 3]);
        let at = corner.map(|corner| format!(" at {}", tuple(&corner))).unwrap_or_default();
        call.report.say(format!("volume {width}×{height}×{depth}{at}; {}", headline(shown)));
        if let Some([low, high]) = at_rest.filter(|_| !rig.joints.is_empty()) {
            let [low, high, size] = [low, high, high - low].map(|point| tuple(&point.to_array()));
            call.report.say(format!(
                "those are its cells as sculpted; at rest it reaches from {low} to {high}, a size of {size}"
            ));
        }
        say_parts(call.report, shown.rig(), &parts, time.is_some());
        say_rig(call.report, shown.rig());
        only.is_none().then(|| life::costs(&compiled, &alive, call.report)).transpose()?;
        say_section(
            call.report,
            "colours",
            colors(shown).iter().map(|(color, count)| format!("{color}  {}", counted(*count, "voxel"))),
        );
        say_section(
            call.report,
            "params",
            compiled.parameters.iter().map(|param| format!("{} = {}", param.name, param.value)),
        );
        say_section(call.report, "variants", compiled.variants.iter().cloned());
    }
    cell.map(|cell| probe::cell(&compiled, shown, cell, call.report)).transpose()?;
    layer.into_iter().for_each(|layer| probe::layer(shown, layer, call.report));
    if !places.is_empty() {
        motion::paths(&alive, places, (played, time), call.report)?;
    }
    if let Some(animation) = animation.filter(|_| places.is_empty() || call.report.is_json()) {
        if time.is_none() {
            motion::overview(model, animation, only, call.report)?;
        }
        probe::feet(model, animation, only, call.report);
    }
    Ok(())
}

fn box_around(a: [DVec3; 2], b: [DVec3; 2]) -> [DVec3; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

fn box_json([min, max]: [DVec3; 2]) -> serde_json::Value {
    json!({ "min": (min + 0.0).to_array(), "max": (max + 0.0).to_array() })
}

fn set_keys(report: &mut Report, model: &Model, parts: &[PartFacts], pose: &[DAffine3]) {
    let rig = model.rig();
    let joints = JointId::enumerate(&rig.joints).filter(|(_, joint)| !is_of_segment(rig, joint)).map(|(id, joint)| {
        json!({
            "name": joint.name, "part": rig.part_name(id), "kind": joint.kind.word(), "axis": joint.axis.word(),
            "pivot": joint.pivot.to_array(), "min": joint.min, "max": joint.max, "rest": joint.rest,
            "drive": joint.drive.word(), "offset": joint.offset.to_array(), "orient": joint.orient.to_array(),
        })
    });
    let sockets = rig.sockets.iter().map(|socket| {
        let [position, facing] = motion::posed(&pose[socket.part], socket.position, socket.facing);
        json!({
            "name": socket.name, "part": rig.parts[rig.owner(socket.part)].name, "position": socket.position.to_array(),
            "facing": socket.facing.to_array(), "kind": socket.kind,
            "posedPosition": position.to_array(), "posedFacing": facing.to_array(),
        })
    });
    report.set("voxelCount", model.count());
    report.set("bounds", model.bounds().map(BoundsJson::from));
    report.set(
        "colors",
        colors(model).iter().map(|(color, count)| json!({ "color": color, "voxelCount": count })).collect::<Vec<_>>(),
    );
    report.set("parts", Vec::from_iter(parts.iter().filter(|part| !part.is_segment)));
    report.set("joints", joints.collect::<Vec<_>>());
    report.set("sockets", sockets.collect::<Vec<_>>());
    report.set("extras", game_json::extras(rig));
    report.set(
        "animations",
        rig.animations.iter().map(|animation| AnimationEntry::of(rig, animation)).collect::<Vec<_>>(),
    );
}

fn say_parts(report: &mut Report, rig: &Rig, parts: &[PartFacts], is_posed: bool) {
    const DEEPEST_INDENT: usize = 20;
    report.say("parts:");
    let mut depths = vec![0; parts.len()];
    for index in rig.parents_first().into_iter().filter(|&index| !parts[index].is_segment) {
        depths[index] = rig.parts[index].parent.map_or(1, |parent| depths[rig.owner(parent)] + 1);
        let part = &parts[index];
        let indent = "  ".repeat(depths[index].min(DEEPEST_INDENT));
        let counts = [
            counted(part.voxel_count, "voxel"),
            counted(part.operation_count, "operation"),
            counted(part.triangle_count, "triangle"),
        ];
        report.say(format!(
            "{indent}{}  {}{}, pivot {}",
            part.name,
            counts.join(", "),
            span(part.bounds.as_ref().map(|bounds| Bounds::spanning(bounds.min, bounds.max))),
            tuple(&part.pivot)
        ));
        if is_posed {
            report.say(format!("{indent}  matrix {}", tuple(&part.matrix)));
        }
        for (x, y, z, color) in part.voxels.iter().flat_map(Voxels::list) {
            report.say(format!("{indent}  {x} {y} {z} {color}"));
        }
    }
}

fn is_of_segment(rig: &Rig, joint: &vxs_ir::Joint) -> bool {
    joint.part.is_some_and(|part| rig.parts[part].piece.is_some())
}

fn say_rig(report: &mut Report, rig: &Rig) {
    let point = |point: DVec3| tuple(&point.to_array());
    let joints = Vec::from_iter(JointId::enumerate(&rig.joints).filter(|(_, joint)| !is_of_segment(rig, joint)))
        .into_iter()
        .map(|(id, joint)| {
            let [min, max, rest] = [joint.min, joint.max, joint.rest].map(rounded);
            let motion = format!("{} {}", joint.axis, joint.kind);
            let pivot = point(joint.pivot);
            format!(
                "{}  {motion} of {} at {pivot}, {min} to {max}, rest {rest}, {}",
                joint.name,
                rig.part_name(id),
                joint.drive
            )
        });
    say_section(report, "joints", joints);
    let sockets = rig.sockets.iter().map(|socket| {
        let kind = socket.kind.as_ref().map(|kind| format!(", for {kind}")).unwrap_or_default();
        format!(
            "{}  on {} at {}, facing {}{kind}",
            socket.name,
            rig.parts[rig.owner(socket.part)].name,
            point(socket.position),
            point(socket.facing)
        )
    });
    say_section(report, "sockets", sockets);
    for (kind, entries) in
        game_json::extras(rig).into_iter().filter(|(kind, _)| kind != "sockets" && !kind.ends_with("Joints"))
    {
        if let Some(origin) = rig.origin.filter(|_| kind == "origin") {
            report.say(format!("origin: {}", point(origin)));
            continue;
        }
        let entries = entries.as_array().cloned().unwrap_or_else(|| vec![entries]);
        say_section(report, &kind, entries.iter().map(game_entry));
    }
    let animations = rig.animations.iter().map(|animation| {
        let flags = [
            (animation.playback.looping, ", loops"),
            (animation.playback.auto_play, ", auto-plays"),
            (animation.requirement.is_some(), ", required"),
        ];
        let flags: String = flags.into_iter().filter_map(|(is_set, text)| is_set.then_some(text)).collect();
        let tracks = rig
            .named_tracks(animation)
            .into_iter()
            .filter(|(_, joint, _)| joint.is_none_or(|joint| !is_of_segment(rig, &rig.joints[joint])))
            .map(|(joint, _, keys)| format!("; {joint} {}", counted(keys.len(), "key")));
        let period =
            if animation.is_defined { format!("{} ms", animation.period_ms) } else { "not defined yet".into() };
        let speed =
            animation.travel.map(|travel| format!(", travels {} voxels a second", rounded(travel.ground_speed)));
        let others = [(animation.events.len(), "event"), (animation.flips.len(), "frame")]
            .into_iter()
            .filter(|(count, _)| *count > 0);
        let others = others.map(|(count, noun)| format!(", {}", counted(count, noun))).chain(speed);
        format!("{}  {period}{flags}{}", animation.name, others.chain(tracks).collect::<String>())
    });
    say_section(report, "animations", animations);
}

/// Formats one entry of the game data as a line. A list of chunks is shown only as its length.
fn game_entry(entry: &serde_json::Value) -> String {
    let plain = |value: &serde_json::Value| match value {
        serde_json::Value::String(word) => word.clone(),
        serde_json::Value::Array(list) if list.iter().any(|item| item.is_object()) => list.len().to_string(),
        other => other.to_string(),
    };
    let keys = entry.as_object().into_iter().flatten().skip(2).filter(|(key, _)| *key != "rotation");
    let rest: String = keys.map(|(key, value)| format!(", {key} {}", plain(value))).collect();
    format!("{}  on {}{rest}", plain(&entry["name"]), plain(&entry["part"]))
}

fn say_section(report: &mut Report, heading: &str, lines: impl ExactSizeIterator<Item = String>) {
    if lines.len() > 0 {
        report.say(format!("{heading}:"));
        lines.for_each(|line| report.say(format!("  {line}")));
    }
}

/// Each colour with its number of voxels, the commonest first.
fn colors(model: &Model) -> Vec<(Color, u64)> {
    let mut counts = BTreeMap::<Color, u64>::new();
    for (material, count) in model.grids().iter().flat_map(Grid::count_by_material) {
        *counts.entry(model.palette()[material].color).or_default() += count;
    }
    let mut colors: Vec<_> = counts.into_iter().collect();
    colors.order_by_key(|&(_, count)| std::cmp::Reverse(count));
    colors
}

fn columns(matrix: &DAffine3) -> [f64; 16] {
    let columns = matrix.to_cols_array_2d();
    std::array::from_fn(|i| columns[i / 4].get(i % 4).map_or(f64::from(u8::from(i == 15)), |value| value + 0.0))
}

impl From<Bounds> for BoundsJson {
    fn from(bounds: Bounds) -> Self {
        Self { min: bounds.min, max: bounds.max() }
    }
}

impl Voxels<'_> {
    fn list(&self) -> impl Iterator<Item = (i64, i64, i64, Color)> {
        self.0.voxels().into_iter().map(|([x, y, z], material)| (x, y, z, self.1[material].color))
    }
}

impl Serialize for Voxels<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.list())
    }
}

fn version_of(script: &vxs_lang::Sources) -> String {
    let is_newest = vxs_lang::upgrade(script.text(vxs_ir::FileId(0)), true).is_empty();
    format!("vxs {}", if is_newest { vxs_lang::VERSION } else { 1 })
}
