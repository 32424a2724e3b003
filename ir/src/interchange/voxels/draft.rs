//! What the readers collect, and making a model of it.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Imported, Notes, Purpose, ReadOptions};
use crate::base::{Code, Diagnostic, Origin, limits, prefix, safe_name, unused_name};
use crate::geometry::{Bounds, Cell, Transform, beside, enclose, point};
use crate::program::Builder;
use crate::rig::{Event, Flip, JointDraft, Keyframe, PartId, Playback, Socket};
use crate::sculpt::{Action, Operation, Patch};
use crate::voxel::{Color, Fineness, Grid, Material, MaterialId, Meter, Palette, Swatches, Volume};

const MOST_COLORS: usize = 1_000_000;

#[derive(Default)]
pub(super) struct Draft {
    format: String,
    pub(super) palette: Palette,
    /// Parents come before their children.
    pub(super) parts: Vec<Part>,
    pub(super) joints: Vec<JointDraft>,
    pub(super) sockets: Vec<Socket>,
    pub(super) clips: Vec<Clip>,
    /// The volume, if the file has one.
    pub(super) size: Option<Cell>,
    /// Where the file's cell (0, 0, 0) goes in the model.
    pub(super) corner: Cell,
    /// Whether cells below 0 stay there.
    pub(super) keeps_place: bool,
    /// A mesh's scale.
    pub(super) voxels_per_metre: Option<f64>,
    /// Where a mesh's origin lies among the cells.
    pub(super) origin: Option<DVec3>,
    /// The file's own palette, if its order matters.
    pub(super) color_order: Vec<MaterialId>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) notes: Notes,
    names: FxHashSet<String>,
    /// How many parts have asked for each name.
    namesakes: FxHashMap<String, usize>,
}

/// Voxels, and where they go.
pub(super) type Placed = (Arc<Patch>, DAffine3);

#[derive(Default)]
pub(super) struct Part {
    pub(super) name: String,
    pub(super) parent: Option<PartId>,
    pub(super) pivot: Option<DVec3>,
    pub(super) fineness: Fineness,
    pub(super) voxels: Vec<Placed>,
    /// Other voxels that it can show.
    pub(super) frames: Vec<Vec<Placed>>,
}

pub(super) struct Clip {
    pub(super) name: String,
    pub(super) period_ms: u32,
    pub(super) loops: bool,
    /// Whether it starts by itself, if it is the first.
    pub(super) auto_plays: bool,
    pub(super) keys: Vec<(String, Keyframe)>,
    /// In these flips, `frame` is an index into the part's own frames, not the rig's.
    pub(super) flips: Vec<Flip>,
    pub(super) events: Vec<Event>,
}

pub(super) fn in_place(grid: Grid) -> Vec<Placed> {
    vec![(Patch::writing(grid), DAffine3::IDENTITY)]
}

impl Part {
    /// The box around its voxels and those of its frames, in the model's cells.
    pub(super) fn reach(&self) -> Option<Bounds> {
        let placed = self.frames.iter().chain([&self.voxels]).flatten();
        let boxes = placed.filter_map(|(patch, placement)| Some(enclose(placement, &patch.written.bounds()?)));
        boxes.reduce(Bounds::union).map(|bounds| self.fineness.outward(&bounds))
    }
}

impl Clip {
    pub(super) fn new(name: &str, period_ms: u32, loops: bool) -> Self {
        Self {
            name: name.into(),
            period_ms,
            loops,
            auto_plays: true,
            keys: Vec::new(),
            flips: Vec::new(),
            events: Vec::new(),
        }
    }
}

impl Draft {
    pub(super) fn new(format: impl Into<String>) -> Self {
        Self { format: format.into(), ..Self::default() }
    }

    pub(super) fn color(&mut self, color: Color) -> Result<MaterialId, Diagnostic> {
        let id = self.palette.intern(color);
        if id.0 as usize >= MOST_COLORS {
            Err(limits::exceeded("it has too many colours", limits::grouped(MOST_COLORS as u64)))
        } else {
            Ok(id)
        }
    }

    /// Adds a part under a safe name like this one, which no other has.
    pub(super) fn add_part(&mut self, name: &str, parent: Option<PartId>) -> Result<PartId, Diagnostic> {
        if self.parts.len() == limits::PARTS {
            return Err(limits::exceeded("it has too many parts", limits::grouped(limits::PARTS as u64)));
        }
        let name = if name.is_empty() { format!("part_{}", self.parts.len() + 1) } else { name.into() };
        // Numbering them here keeps thousands of namesakes from each trying every number.
        let number = *self.namesakes.entry(name.to_lowercase()).and_modify(|count| *count += 1).or_insert(1);
        let name =
            if number > 1 { format!("{}_{number}", prefix(&claim(&name, &mut FxHashSet::default()))) } else { name };
        self.parts.push(Part { name: claim(&name, &mut self.names), parent, ..Part::default() });
        Ok(PartId::new(self.parts.len() - 1))
    }

    pub(super) fn with_grid(self, grid: Grid, size: Cell, pivot: Option<DVec3>) -> Self {
        self.with_frames(vec![(grid, 0)], size, pivot, true)
    }

    /// Makes it one part, which shows each grid for some milliseconds.
    pub(super) fn with_frames(
        mut self,
        frames: Vec<(Grid, u32)>,
        size: Cell,
        pivot: Option<DVec3>,
        loops: bool,
    ) -> Self {
        let mut part = Part { name: Builder::ROOT.into(), pivot, ..Part::default() };
        let mut clip = Clip::new("play", 0, loops);
        for (index, (grid, length)) in frames.into_iter().enumerate() {
            clip.flips.push(Flip { time_ms: clip.period_ms, part: PartId::new(0), frame: index.checked_sub(1) });
            clip.period_ms = clip.period_ms.saturating_add(length.max(1));
            if index == 0 { part.voxels = in_place(grid) } else { part.frames.push(in_place(grid)) }
        }
        self.clips.extend((clip.flips.len() > 1).then_some(clip));
        self.parts.push(part);
        Self { size: Some(size), ..self }
    }

    pub(super) fn warn(&mut self, message: &str) {
        if self.warnings.iter().all(|warning| warning.message != message) {
            self.warnings.push(Code::LostInImport.warning(message));
        }
    }

    fn reduce_colors(&mut self, most: usize) -> Result<(), Diagnostic> {
        let placed = self.parts.iter_mut().flat_map(|part| part.frames.iter_mut().chain([&mut part.voxels])).flatten();
        let mut patches = Vec::from_iter(placed.map(|(patch, _)| patch));
        let mut uses = FxHashMap::default();
        for (material, count) in patches.iter().flat_map(|patch| patch.written.count_by_material()) {
            *uses.entry(self.palette[material].color).or_default() += count;
        }
        let swatches = Swatches::standing_for(uses, most);
        let reduced = |(_, own): (_, &Material)| Material { finish: own.finish, ..swatches.nearest(own.color).into() };
        let reduced: Vec<_> = self.palette.iter().map(reduced).collect();
        let reduced: Vec<_> = reduced.into_iter().map(|material| self.palette.intern(material)).collect();
        patches.iter_mut().try_for_each(|patch| {
            Grid::united([&patch.written], |_, material| reduced[material.0 as usize])
                .map(|grid| **patch = Patch::writing(grid))
        })
    }

    /// Builds the model. If it reaches below 0 on an axis, all of it is shifted to start at its corner.
    pub(super) fn finish(mut self, options: &ReadOptions) -> Result<Imported, Diagnostic> {
        let reach = self.parts.iter().filter_map(Part::reach).reduce(Bounds::union);
        let shift = reach.map_or([0; 3], |reach| reach.min.map(|min| -min.min(0)));
        if self.keeps_place {
            self.corner = shift.map(|cells| -cells);
        }
        let needed = reach.map_or([1; 3], |reach| reach.shifted(shift).end);
        let size = [0, 1, 2].map(|i| needed[i].max(self.size.map_or(1, |size| size[i])));
        let at = Some(self.corner).filter(|&at| at != [0; 3]);
        let volume = Volume { at, size: Some(size), voxels_per_metre: self.voxels_per_metre, ..Volume::default() };
        volume.check()?;
        let shift = beside(shift, self.corner);
        if self.parts.is_empty() {
            self.add_part(Builder::ROOT, None)?;
        }
        options.colors.map_or(Ok(()), |most| self.reduce_colors(most.into()))?;
        let is_static = self.joints.is_empty() && matches!(&self.parts[..], [only] if only.name == Builder::ROOT);
        let mut builder = Builder::new(volume, false);
        self.palette.iter().for_each(|(_, material)| _ = builder.material(*material));
        let operation = |(patch, placement): Placed| {
            let patch = if options.is_solid { Patch::writing(filled(&patch.written)?) } else { patch };
            let transform = Transform::default().after(DAffine3::from_translation(point(shift)) * placement)?;
            Ok::<_, Diagnostic>(Operation { action: Action::Patch(patch), transform, origin: Origin::default() })
        };
        let names = self.parts.iter().map(|part| part.name.clone()).collect::<Vec<_>>();
        let mut first_frames = Vec::new();
        for part in self.parts {
            let index = match is_static {
                true => builder.root_part(&Origin::default())?,
                false => builder.define_part(
                    &part.name,
                    part.parent.map(|parent| names[parent].as_str()),
                    Origin::default(),
                )?,
            };
            builder.set_pivot(index, part.pivot.map_or(DVec3::ZERO, |pivot| pivot + point(shift)))?;
            builder.set_fineness(index, part.fineness)?;
            part.voxels.into_iter().try_for_each(|placed| builder.sculpt(index, operation(placed)?))?;
            first_frames.push(builder.frames().len());
            for (number, voxels) in part.frames.into_iter().enumerate() {
                let name = if is_static { "frame" } else { prefix(&part.name) };
                let frame = builder.define_frame(&claim(&format!("{name}_{}", number + 2), &mut self.names), index)?;
                voxels.into_iter().try_for_each(|placed| builder.sculpt_frame(frame, operation(placed)?))?;
            }
        }
        for joint in self.joints {
            builder.define_joint(JointDraft { pivot: joint.pivot.map(|pivot| pivot + point(shift)), ..joint })?;
        }
        let mut socket_names = FxHashSet::default();
        for socket in self.sockets {
            let name = claim(if socket.name.is_empty() { "socket" } else { &socket.name }, &mut socket_names);
            builder.define_socket(Socket { name, position: socket.position + point(shift), ..socket })?;
        }
        let mut clip_names = FxHashSet::default();
        for (index, clip) in self.clips.into_iter().enumerate() {
            let name = claim(if clip.name.is_empty() { "play" } else { &clip.name }, &mut clip_names);
            builder.define_animation(
                &name,
                clip.period_ms,
                Playback { looping: clip.loops, auto_play: clip.auto_plays && index == 0 },
                Origin::default(),
            )?;
            clip.keys.into_iter().try_for_each(|(joint, key)| builder.add_keyframe(index, &joint, key))?;
            for event in clip.events {
                builder.add_event(index, Event { time_ms: event.time_ms.min(clip.period_ms), ..event });
            }
            for flip in clip.flips {
                builder
                    .add_flip(index, Flip { frame: flip.frame.map(|frame| first_frames[flip.part] + frame), ..flip });
            }
        }
        if self.notes.has_attachments && options.purpose == Purpose::Model {
            builder.settle_z_fighting(Vec::new(), Origin::default());
        }
        let (mut program, _) = builder.finish();
        (program.is_from_file, program.color_order) = (true, self.color_order);
        program.rig.origin = self.origin;
        Ok(Imported { model: program.compile()?, format: self.format, warnings: self.warnings, notes: self.notes })
    }
}

/// A safe name like this one, which is not taken.
pub(super) fn claim(name: &str, taken: &mut FxHashSet<String>) -> String {
    unused_name(&if crate::base::check_name(name).is_ok() { name.into() } else { safe_name(name) }, taken)
}

/// The grid with each cavity filled in the colour of the voxel above it.
fn filled(grid: &Grid) -> Result<Grid, Diagnostic> {
    let meter = Meter::after(grid);
    let mut solid = grid.clone();
    let mut reader = grid.reader();
    for (mut bounds, _) in grid.cavities(&meter)?.boxes() {
        let top = bounds.max()[1];
        let depth = bounds.size()[1];
        bounds.min[1] = top;
        for [x, _, z] in bounds.cells() {
            let above = (top..top + limits::EXTENT).find_map(|y| reader.get([x, y, z]));
            solid.fill_box(&Bounds::new([x, top + 1 - depth, z], [1, depth, 1]), above)?;
        }
    }
    Ok(solid)
}
