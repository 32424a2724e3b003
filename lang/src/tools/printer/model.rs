//! A script for a model that was read from a voxel file.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::PI;
use std::fmt::{Display, Write};

use rustc_hash::FxHashSet;
use vxs_ir::interchange::voxels::{self, Notes};
use vxs_ir::limits::{exceeded, grouped};
use vxs_ir::{
    Animation, Builder, DVec3, Diagnostic, Drive, Finish, Grid, Joint, JointId, JointKind, MaterialId, Model, PartId,
    Transform,
};

use super::{colors, name, number, unless_zero, vector};
use crate::eval::version_line;
use crate::source::limits::{SCRIPT_BYTES, STATEMENTS};
use crate::syntax::quoted;

/// With more colours than this, names would be no help, and only materials with a finish get one.
const MOST_NAMED: usize = 256;

struct Printer<'a> {
    model: &'a Model,
    text: String,
    depth: usize,
    lines: u64,
    /// What to write for each material.
    inks: BTreeMap<MaterialId, String>,
}

/// A script with a model's voxels as boxes, and its parts, joints, sockets, keys, events and frames. It leaves out game
/// data and drivers, which no voxel file has. With the `path` of the model's file, the clips stay there if they can.
pub fn print_model(model: &Model, notes: &Notes, path: Option<&str>) -> Result<String, Diagnostic> {
    let clips = notes.clips.as_ref().zip(path);
    let mut printer = Printer { model, text: version_line(), depth: 0, lines: 0, inks: BTreeMap::new() };
    let volume = model.volume();
    let density = model.program().volume().voxels_per_metre;
    printer.line(format!(
        "volume{} size={}{}",
        unless_zero("at", Some(vxs_ir::point(volume.min).to_array())),
        vector(&volume.size().map(|extent| extent.max(1) as f64)),
        density.map(|density| format!(" voxels-per-metre={}", number(density))).unwrap_or_default()
    ));
    model.rig().origin.iter().for_each(|origin| printer.line(format!("set-origin at={}", vector(&origin.to_array()))));
    let params = slot_params(model, notes);
    for (param, (_, parts)) in params.iter().zip(&notes.slots) {
        let choices = Vec::from_iter(parts.iter().map(|&part| quoted(&model.rig().parts[part].name)));
        printer.line(format!("param {param} = {} choices=[{}, \"\"]", choices[0], choices.join(", ")));
    }
    printer.colors(&params);
    for part in model.rig().parents_first() {
        // What hangs from one of a slot's parts goes with it.
        let slot_of = |part| notes.slots.iter().position(|(_, parts)| parts.contains(&part)).map(|slot| (slot, part));
        printer.text.extend((model.program().is_rig() || !model.grids()[part].is_empty()).then_some('\n'));
        match model.rig().lineage(part).find_map(slot_of) {
            Some((slot, held)) => {
                let test = format!("if {} == {}", params[slot], quoted(&model.rig().parts[held].name));
                printer.block(test, |printer| printer.part(part));
            }
            None => printer.part(part),
        }
    }
    if notes.has_attachments {
        printer.line("\nsettle-z-fighting");
    }
    match clips {
        Some((clips, path)) if !clips.is_empty() => {
            printer.text.push('\n');
            for (animation, clip) in model.rig().animations.iter().zip(clips) {
                let [path, clip] = [path, clip].map(quoted);
                printer.line(format!(
                    "add-clip animation={} path={path} clip={clip} retarget=false",
                    name(&animation.name)
                ));
                printer.events(animation, &format!(" animation={}", name(&animation.name)));
            }
        }
        _ => model.rig().animations.iter().for_each(|animation| printer.animation(animation)),
    }
    if printer.is_full() {
        let limit = format!("{} statements and {} MiB", grouped(STATEMENTS), SCRIPT_BYTES >> 20);
        return Err(exceeded("the model is too intricate for a script", limit)
            .with_hint("use the file in place, with `place-model`"));
    }
    Ok(printer.text)
}

/// The name of the param that chooses among the parts of each slot.
pub fn slot_params(model: &Model, notes: &Notes) -> Vec<String> {
    let mut taken: FxHashSet<_> = names(model).collect();
    let param = |(slot, _): &(String, _)| {
        let words =
            slot.rsplit([':', '|']).next().unwrap_or(slot).split(|letter: char| !letter.is_ascii_alphanumeric());
        let word =
            Vec::from_iter(["on"].into_iter().chain(words.filter(|word| !word.is_empty()))).join("_").to_lowercase();
        unused(&word, &mut taken)
    };
    notes.slots.iter().map(param).collect()
}

/// A variable with one of these names would make that name ambiguous.
fn names(model: &Model) -> impl Iterator<Item = String> {
    let rig = model.rig();
    let names = rig.parts.iter().map(|part| &part.name).chain(rig.joints.iter().map(|joint| &joint.name));
    names.chain(rig.frames.iter().map(|frame| &frame.name)).chain(rig.animations.iter().map(|clip| &clip.name)).cloned()
}

fn unused(word: &str, taken: &mut FxHashSet<String>) -> String {
    let mut numbered = (1..).map(|number| if number == 1 { word.into() } else { format!("{word}_{number}") });
    numbered.find(|name: &String| taken.insert(name.clone())).unwrap_or_default()
}

impl Printer<'_> {
    fn is_full(&self) -> bool {
        self.lines > STATEMENTS || self.text.len() > SCRIPT_BYTES
    }

    fn line(&mut self, line: impl Display) {
        if !self.is_full() {
            let _ = writeln!(self.text, "{:1$}{line}", "", 2 * self.depth);
            self.lines += 1;
        }
    }

    /// A statement, with a block unless that would be empty.
    fn block(&mut self, head: String, body: impl FnOnce(&mut Self)) {
        self.line(format_args!("{head} {{"));
        let length = self.text.len();
        let is_full = self.is_full();
        self.depth += 1;
        body(self);
        self.depth -= 1;
        if self.text.len() == length && !is_full {
            self.text.replace_range(length - " {\n".len().., "\n");
        } else {
            self.line("}");
        }
    }

    fn colors(&mut self, params: &[String]) {
        let model = self.model;
        let mut counts = BTreeMap::<MaterialId, u64>::new();
        let grids = model.grids().iter().chain(model.frames()).map(|grid| grid.shown().0);
        grids.flat_map(Grid::count_by_material).for_each(|(id, count)| *counts.entry(id).or_default() += count);
        let commonest_first: BTreeSet<_> =
            counts.iter().map(|(&id, &count)| (std::cmp::Reverse(count), model.palette()[id].color, id)).collect();
        let mut taken: FxHashSet<_> = names(model).chain(params.iter().cloned()).collect();
        let mut declarations = Vec::new();
        for (_, color, id) in commonest_first {
            let finish = model.palette()[id].finish;
            if finish == Finish::default() && counts.len() > MOST_NAMED {
                self.inks.insert(id, color.to_string());
                continue;
            }
            let word = unused(&(colors::describe(color) + kind_of(finish)), &mut taken);
            declarations.push(match finish == Finish::default() {
                true => format!("let {word} = {color}"),
                false => format!("define-material {word} color={color}{}", finish_fields(finish)),
            });
            self.inks.insert(id, word);
        }
        self.text.extend((!declarations.is_empty()).then_some('\n'));
        declarations.into_iter().for_each(|line| self.line(line));
    }

    fn part(&mut self, index: PartId) {
        let model = self.model;
        let rig = self.model.rig();
        let part = &rig.parts[index];
        let grid = &model.grids()[index];
        if !model.program().is_rig() {
            self.boxes(grid);
            if part.pivot != DVec3::ZERO && !grid.is_empty() {
                self.line(format!("set-pivot part={} at={}", Builder::ROOT, vector(&part.pivot.to_array())));
            }
            return;
        }
        let parent = part.parent.map(|parent| format!(" parent={}", name(&rig.parts[parent].name))).unwrap_or_default();
        let mut head =
            format!("define-part {}{parent}{}", name(&part.name), unless_zero("pivot", Some(part.pivot.to_array())));
        let mut joints = JointId::enumerate(&rig.joints).filter(|(_, joint)| joint.part == Some(index)).peekable();
        let is_tilt =
            |joint: &Joint| joint.name == format!("{}_tilted", part.name) && [joint.min, joint.max] == [0.0; 2];
        if let Some((_, tilt)) = joints.next_if(|(_, joint)| is_tilt(joint)) {
            let angles =
                tilt.orient.to_array().map(|angle| number((angle.to_degrees() * 1e4).round() / 1e4 + 0.0) + "deg");
            head += &format!(" tilt=({})", angles.join(", "));
        }
        head.extend(part.fineness.is_fine().then(|| format!(" voxel={}%", 100.0 * part.fineness.cell())));
        self.block(head, |this| {
            this.boxes(grid);
            joints.for_each(|(number, joint)| this.joint(number, joint, part.pivot));
            for socket in rig.sockets.iter().filter(|socket| socket.part == index) {
                let facing =
                    unless_zero("facing", Some(socket.facing.to_array()).filter(|_| socket.facing != DVec3::Z));
                this.line(format!(
                    "define-socket {} at={}{facing}",
                    name(&socket.name),
                    vector(&socket.position.to_array())
                ));
            }
        });
        for (frame, grid) in rig.frames.iter().zip(model.frames()).filter(|(frame, _)| frame.part == index) {
            self.text.push('\n');
            self.block(format!("define-frame {} part={}", name(&frame.name), name(&part.name)), |this| {
                this.boxes(grid)
            });
        }
    }

    fn boxes(&mut self, grid: &Grid) {
        let (grid, fineness) = grid.shown();
        let measured = |cells: vxs_ir::Cell| cells.map(|count| count as f64 * fineness.cell());
        for (bounds, material) in if self.is_full() { Vec::new() } else { voxels::boxes(grid) } {
            let [x, y, z] = measured(bounds.min);
            let ink = &self.inks[&material];
            self.line(match measured(bounds.size()) {
                _ if bounds.size() == [1; 3] => format!("set-voxel at=({x}, {y}, {z}) color={ink}"),
                [width, height, depth] => {
                    format!("fill-box at=({x}, {y}, {z}) size=({width}, {height}, {depth}) color={ink}")
                }
            });
        }
    }

    fn joint(&mut self, index: JointId, joint: &Joint, part_pivot: DVec3) {
        let tracks =
            self.model.rig().animations.iter().flat_map(|clip| &clip.tracks).filter(|track| track.joint == index);
        let neutral = joint.kind.neutral();
        let room = if joint.kind == JointKind::Rotation { [-PI, PI] } else { [neutral; 2] };
        let values = tracks.flat_map(|track| &track.keys).map(|key| key.value).chain([joint.rest]);
        let [low, high] = values.fold(room, |[low, high], value| [low.min(value), high.max(value)]);
        let unless = |field: &str, value: f64, usual: f64| {
            if value == usual { String::new() } else { format!(" {field}={}", number(value)) }
        };
        let head = |pivot: String| {
            let optional = |is_needed: bool, text: String| if is_needed { text } else { String::new() };
            [
                format!("define-joint {}", name(&joint.name)),
                optional(joint.kind != JointKind::Rotation, format!(" kind={}", joint.kind)),
                optional(!joint.is_uniform, format!(" axis={}", joint.axis)),
                pivot,
                unless("min", joint.min, low),
                unless("max", joint.max, high),
                unless("rest", joint.rest, neutral),
                optional(joint.drive != Drive::Caller, format!(" drive={}", joint.drive)),
                unless_zero("offset", Some(joint.offset.to_array())),
                unless_zero("orient", Some(joint.orient.to_array())),
            ]
            .concat()
        };
        let pivot = vector(&joint.pivot.to_array());
        match joint.tilt {
            Some(tilt) => {
                let group = format!("group at={pivot} rotate={}", vector(&Transform::angles(tilt).to_array()));
                self.block(group, |this| this.line(head(" pivot=(0, 0, 0)".into())));
            }
            None => self.line(head(if joint.pivot == part_pivot { String::new() } else { format!(" pivot={pivot}") })),
        }
    }

    fn events(&mut self, clip: &Animation, fields: &str) {
        clip.events
            .iter()
            .for_each(|event| self.line(format!("add-event {}{fields} t-ms={}", name(&event.name), event.time_ms)));
    }

    fn animation(&mut self, clip: &Animation) {
        let rig = self.model.rig();
        let playback = clip.playback;
        self.text.push('\n');
        let head = format!(
            "define-animation {} period-ms={} loop={} auto-play={}",
            name(&clip.name),
            clip.period_ms,
            playback.looping,
            playback.auto_play
        );
        self.block(head, |this| {
            this.events(clip, "");
            for flip in &clip.flips {
                let shown = flip.frame.map_or(&rig.parts[flip.part].name, |frame| &rig.frames[frame].name);
                this.line(format!("show-frame frame={} t-ms={}", name(shown), flip.time_ms));
            }
            for track in &clip.tracks {
                let usual = track.keys[0].interp;
                this.block(
                    format!("with joint={} interp={usual}", name(&this.model.rig().joints[track.joint].name)),
                    |this| {
                        for key in &track.keys {
                            let mut line = format!("add-keyframe t-ms={} value={}", key.time_ms, number(key.value));
                            line.extend((key.interp != usual).then(|| format!(" interp={}", key.interp)));
                            this.line(line + &super::handles(key.out_handle, key.in_handle));
                        }
                    },
                );
            }
        });
    }
}

fn kind_of(finish: Finish) -> &'static str {
    match finish {
        Finish { opacity: ..100, .. } => "_glass",
        Finish { glow: 1.., .. } => "_glow",
        Finish { metal: 1.., .. } => "_metal",
        _ => "",
    }
}

fn finish_fields(finish: Finish) -> String {
    let shares = [
        ("metal", finish.metal),
        ("roughness", finish.roughness),
        ("glass", 100 - finish.opacity),
        ("glow", finish.glow),
    ];
    let stated = shares.into_iter().filter(|&(field, share)| share > 0 || field == "roughness");
    stated
        .map(|(field, share)| format!(" {field}={share}%"))
        .chain(finish.night.map(|night| format!(" night={night}")))
        .collect()
}
