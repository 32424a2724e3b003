//! Action logs: a part's operations in the 13 forms that the classic validator replays.

#![expect(missing_docs, reason = "each variant and field is the format's operation or key of that name")]

use serde::{Deserialize, Serialize};

use super::JsonError;
use crate::analysis::Replay;
use crate::base::{Diagnostic, as_word, limits};
use crate::geometry::{Axis, Bounds};
use crate::program::Program;
use crate::rig::PartId;
use crate::sculpt::{Action, CellMove, LatticeShape, Operation, Sculptor, Usage};
use crate::voxel::{Color, Palette};

/// The most entries in a workspace's logs. They are read back as one statement each, and the rig needs some too.
pub const MOST_ENTRIES: usize = 900_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
#[rustfmt::skip]
pub enum Entry {
    SetVoxel { x: i64, y: i64, z: i64, color: Color },
    FillBox { x: i64, y: i64, z: i64, width: u32, height: u32, depth: u32, color: Color },
    StrokeBox { x: i64, y: i64, z: i64, width: u32, height: u32, depth: u32, color: Color },
    Line { x0: i64, y0: i64, z0: i64, x1: i64, y1: i64, z1: i64, color: Color },
    FillSphere { cx: i64, cy: i64, cz: i64, r: u32, color: Color },
    FillEllipsoid { cx: i64, cy: i64, cz: i64, rx: u32, ry: u32, rz: u32, color: Color },
    FillCylinder { cx: i64, cy: i64, cz: i64, r: u32, height: u32, #[serde(with = "as_word")] axis: Axis, color: Color },
    ClearVoxel { x: i64, y: i64, z: i64 },
    ClearBox { x: i64, y: i64, z: i64, width: u32, height: u32, depth: u32 },
    Mirror { #[serde(with = "as_word")] plane: Axis, at: i64 },
    ReplaceColor { from: Color, to: Color },
    Translate { dx: i64, dy: i64, dz: i64 },
    CopyBox { x: i64, y: i64, z: i64, width: u32, height: u32, depth: u32, dx: i64, dy: i64, dz: i64 },
}

pub fn parse(json: &str) -> Result<Vec<Entry>, JsonError> {
    Ok(serde_json::from_str(json)?)
}

/// The text of a log, with one entry to a line.
pub fn to_json(entries: &[Entry]) -> String {
    if entries.is_empty() {
        return "[]\n".into();
    }
    let mut json = String::from("[");
    for (index, entry) in entries.iter().enumerate() {
        json += if index == 0 { "\n  " } else { ",\n  " };
        json += &entry.to_json();
    }
    json + "\n]\n"
}

/// Classic operations that give the same cells and colours as a part's operations, from the one at `first` on.
/// A part with cells of its own gives its whole sample.
pub fn entries(program: &Program, part: PartId, first: usize) -> Result<Vec<Entry>, Diagnostic> {
    let operations = program.operations(part);
    let palette = program.palette();
    let fineness = program.rig().parts[part].fineness;
    if fineness.is_fine() {
        let mut sculptor = Sculptor::default();
        sculptor.catch_up(operations, &program.volume().refined(fineness), &Usage::default())?;
        let boxes = sculptor.grid.sampled(fineness)?.boxes();
        if boxes.len() > MOST_ENTRIES {
            return Err(too_long(format!("{} entries", limits::grouped(MOST_ENTRIES as u64))));
        }
        let fill = |(bounds, material)| Entry::for_action(Action::Fill(LatticeShape::Box(bounds), material), palette);
        return Ok(boxes.into_iter().filter_map(fill).collect());
    }
    let mut replay = Replay::new(program, part, operations);
    let mut entries = Vec::new();
    for (index, operation) in operations.iter().enumerate().skip(first) {
        if let Some(entry) = untransformed(operation).and_then(|action| Entry::for_action(action, palette)) {
            entries.push(entry);
            continue;
        }
        let action = |(bounds, material): (Bounds, Option<_>)| {
            material.map_or(Action::Clear(LatticeShape::Box(bounds)), |material| {
                Action::Fill(LatticeShape::Box(bounds), material)
            })
        };
        let boxes = replay.step(index)?;
        if entries.len() + boxes.len() > MOST_ENTRIES {
            let limit = format!("{} entries", limits::grouped(MOST_ENTRIES as u64));
            return Err(too_long(limit).from_origin(&operation.origin));
        }
        entries.extend(boxes.into_iter().filter_map(|step| Entry::for_action(action(step), palette)));
    }
    Ok(entries)
}

pub fn too_long(limit: String) -> Diagnostic {
    limits::exceeded("the action logs would be too long", limit).with_hint(
        "a log holds a pattern or a newer shape as one box for each patch of colour: pattern less, such as only \
         `where=surface`",
    )
}

/// Whether an operation's entries depend on the operations before it.
pub fn depends_on_earlier(operation: &Operation, palette: &Palette) -> bool {
    operation.action.reads_grid()
        && untransformed(operation).and_then(|action| Entry::for_action(action, palette)).is_none()
}

/// The one action that does an operation's work in the model's own coordinates, if there is one.
fn untransformed(operation: &Operation) -> Option<Action> {
    if operation.transform.is_identity() || matches!(operation.action, Action::Replace { .. }) {
        return Some(operation.action.clone());
    }
    let frame = operation.transform.cell_map()?;
    // A transform can take a coordinate past what we read back.
    let is_readable = |bounds: &Bounds| bounds.min.iter().chain(&bounds.max()).all(|at| at.abs() <= limits::COORDINATE);
    let mapped = |shape: LatticeShape| Some(shape.mapped(&frame)).filter(|shape| is_readable(&shape.bounds()));
    match operation.action {
        Action::Fill(shape, material) => Some(Action::Fill(mapped(shape)?, material)),
        Action::Clear(shape) => Some(Action::Clear(mapped(shape)?)),
        Action::Translate(by) => Some(Action::Translate(frame.vector(by))),
        Action::Copy(bounds, by) => {
            Some(Action::Copy(Some(frame.bounds(&bounds)).filter(is_readable)?, frame.vector(by)))
        }
        Action::Mirror { plane, .. } => {
            let (plane, is_reversed) = frame.axis(plane);
            let CellMove { source, .. } = operation.cell_move()?;
            (!is_reversed).then_some(Action::Mirror { plane, at: source.end[plane.index()] })
        }
        Action::Replace { .. } | Action::Stroke(_) | Action::Stamp(_) | Action::Edit(_) | Action::Patch(_) => None,
    }
}

impl Entry {
    pub fn to_json(&self) -> String {
        // Plain structs with string keys always serialise.
        serde_json::to_string(self).unwrap_or_default()
    }

    fn for_action(action: Action, palette: &Palette) -> Option<Self> {
        let size = |bounds: Bounds| (bounds.min, bounds.size().map(|cells| cells as u32));
        Some(match action {
            Action::Fill(shape, material) => Self::for_shape(shape, palette[material].color),
            Action::Clear(LatticeShape::Cell([x, y, z])) => Self::ClearVoxel { x, y, z },
            Action::Clear(LatticeShape::Box(bounds)) => {
                let ([x, y, z], [width, height, depth]) = size(bounds);
                Self::ClearBox { x, y, z, width, height, depth }
            }
            Action::Clear(_) | Action::Stroke(_) | Action::Stamp(_) | Action::Edit(_) | Action::Patch(_) => {
                return None;
            }
            // Classic readers take `at` as a u32. Past either end of that, no voxel is copied, and so it is at the end.
            Action::Mirror { plane, at } => Self::Mirror { plane, at: at.clamp(0, u32::MAX.into()) },
            Action::Replace { from, to } => Self::ReplaceColor { from: palette[from].color, to: palette[to].color },
            Action::Translate([dx, dy, dz]) => Self::Translate { dx, dy, dz },
            Action::Copy(bounds, [dx, dy, dz]) => {
                let ([x, y, z], [width, height, depth]) = size(bounds);
                Self::CopyBox { x, y, z, width, height, depth, dx, dy, dz }
            }
        })
    }

    fn for_shape(shape: LatticeShape, color: Color) -> Self {
        let [x, y, z] = shape.bounds().min;
        let [width, height, depth] = shape.bounds().size().map(|cells| cells as u32);
        match shape {
            LatticeShape::Cell(_) => Self::SetVoxel { x, y, z, color },
            LatticeShape::Box(_) => Self::FillBox { x, y, z, width, height, depth, color },
            LatticeShape::Edges(_) => Self::StrokeBox { x, y, z, width, height, depth, color },
            LatticeShape::Line([[x0, y0, z0], [x1, y1, z1]]) => Self::Line { x0, y0, z0, x1, y1, z1, color },
            LatticeShape::Sphere { center: [cx, cy, cz], radius } => {
                Self::FillSphere { cx, cy, cz, r: radius as u32, color }
            }
            LatticeShape::Ellipsoid { center: [cx, cy, cz], radii } => {
                let [rx, ry, rz] = radii.map(|radius| radius as u32);
                Self::FillEllipsoid { cx, cy, cz, rx, ry, rz, color }
            }
            LatticeShape::Cylinder { base: [cx, cy, cz], radius, height, axis } => {
                Self::FillCylinder { cx, cy, cz, r: radius as u32, height: height as u32, axis, color }
            }
        }
    }
}

impl Serialize for Color {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let parsed = String::deserialize(deserializer)?.parse::<Self>();
        parsed.map_err(|error| serde::de::Error::custom(&error.message))
    }
}
