//! A `.vox` file's scene graph, as parts in depth-first order.
//!
//! Keyed translations become joints. Keyed models and rotations become frames.

use std::collections::BTreeSet;

use glam::{DAffine3, DVec3};

use super::chunks::{Attributes, FORMAT, File, Node, Shape};
use super::timeline::{Keys, Timing, keys, position_at, repeated, stated_clip};
use super::{CORNER, PIECE, PIVOT, TIMES, TO_OURS, VOLUME};
use crate::base::{Choice, Code, Diagnostic, Order, Origin, limits};
use crate::geometry::{Axis, Bounds, Cell, CellMap, point};
use crate::interchange::voxels::bytes::fault;
use crate::interchange::voxels::draft::{Clip, Draft, in_place};
use crate::interchange::voxels::{Cropping, ReadOptions};
use crate::program::Builder;
use crate::rig::{Drive, Flip, Interp, JointDraft, JointKind, Keyframe, PartId};
use crate::voxel::{GridWriter, Material, MaterialId};

const DEEPEST: usize = 64;
/// Limits on the nodes visited and the voxels placed. Every instance counts.
const MOST_VISITS: usize = 100_000;
const MOST_VOXELS: u64 = 400_000_000;

struct Walker<'a> {
    file: &'a File<'a>,
    options: &'a ReadOptions,
    draft: Draft,
    /// Each transform that was visited, with the index of the one above it.
    transforms: Vec<(Keys, Option<usize>)>,
    instances: Vec<Instance>,
    /// Each part whose transform has keys, with that transform's index.
    movers: Vec<(PartId, usize)>,
    visits: usize,
    /// The number of the last frame that has a key.
    last_frame: u32,
}

struct Instance {
    part: PartId,
    transform: Option<usize>,
    /// Indices of shapes, in order of the frame that each shows from.
    shapes: Vec<(u32, usize)>,
}

pub(super) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Draft, Diagnostic> {
    let file = &File::parse(bytes)?;
    if file.is_compressed {
        let error = Code::UnknownFormat.error("it has Teardown's compressed TDCZ chunks, which cannot be read");
        return Err(error.with_hint("save it without compression"));
    }
    if file.shapes.is_empty() {
        return Err(Code::NoVoxels
            .error("it has no model")
            .with_hint("a script can take its colours with `palette(\"FILE\")`"));
    }
    let draft = Draft::new(format!("{FORMAT}, version {}", file.version));
    let last_frame = last_frame(file);
    let mut walker = Walker {
        file,
        options,
        draft,
        transforms: Vec::new(),
        instances: Vec::new(),
        movers: Vec::new(),
        visits: 0,
        last_frame,
    };
    if file.nodes.is_empty() {
        let part = walker.draft.add_part(Builder::ROOT, None)?;
        walker.instances.push(Instance { part, transform: None, shapes: (0..).zip(0..file.shapes.len()).collect() });
    } else {
        walker.visit(0, 20, (None, None), 0)?;
    }
    let root = match file.nodes.get(&0) {
        Some((_, Node::Transform { attributes, .. })) => attributes,
        _ => &Attributes::default(),
    };
    walker.finish(root)
}

fn last_frame(file: &File) -> u32 {
    let last = |(_, node): &(usize, Node)| match node {
        Node::Transform { frames, .. } if frames.len() > 1 => {
            frames.iter().filter_map(|frame| frame.number("_f")).max()
        }
        Node::Shapes { shapes, .. } if shapes.len() > 1 => shapes.iter().map(|&(frame, _)| frame).max(),
        _ => None,
    };
    file.nodes.values().filter_map(last).max().unwrap_or(0)
}

impl Walker<'_> {
    /// `above` is the part and the transform that the node is under.
    fn visit(
        &mut self,
        id: i32,
        named_at: usize,
        above: (Option<PartId>, Option<usize>),
        depth: usize,
    ) -> Result<(), Diagnostic> {
        let (at, node) = self
            .file
            .nodes
            .get(&id)
            .ok_or_else(|| fault(FORMAT, named_at, format!("a node that exists, but there is no node {id}")))?;
        self.visits += 1;
        if depth > 2 * DEEPEST || self.visits > MOST_VISITS {
            return Err(fault(
                FORMAT,
                *at,
                format!("a scene without cycles, at most {DEEPEST} deep and of at most {MOST_VISITS} nodes"),
            ));
        }
        let (mut part, transform) = above;
        match node {
            Node::Group(children) => children.iter().try_for_each(|&child| self.visit(child, *at, above, depth + 1)),
            Node::Shapes { shapes, loops } => {
                if shapes.len() > limits::FRAMES || shapes.iter().any(|&(_, shape)| shape >= self.file.shapes.len()) {
                    return Err(fault(FORMAT, *at, format!("at most {} models, each of which exists", limits::FRAMES)));
                }
                let mut instance = Instance {
                    part: part.map_or_else(|| self.draft.add_part("", None), Ok)?,
                    transform,
                    shapes: shapes.clone(),
                };
                instance.shapes.order_by_key(|&(frame, _)| frame);
                if *loops {
                    instance.shapes = repeated(&instance.shapes, |key| &mut key.0, self.last_frame, limits::FRAMES);
                    instance.shapes.retain(|key| key.0 <= self.last_frame || shapes.len() == 1);
                }
                self.visits += instance.shapes.len() / 16;
                self.instances.extend((!shapes.is_empty()).then_some(instance));
                Ok(())
            }
            Node::Transform { attributes, child, layer, frames } => {
                if !self.options.includes_hidden
                    && (attributes.is_hidden() || self.file.hidden_layers.binary_search(layer).is_ok())
                {
                    self.draft.warn("hidden objects are left out; --hidden reads them");
                    return Ok(());
                }
                let mut keys = keys(frames).ok_or_else(|| {
                    fault(FORMAT, *at, "a rotation that is one of the 48, and three whole numbers to move by")
                })?;
                if attributes.loops() {
                    keys = repeated(&keys, |key| &mut key.0, self.last_frame, limits::FRAMES);
                    if let (end, [.., before, last]) = (position_at(&keys, self.last_frame), &mut keys[..])
                        && last.0 > self.last_frame
                    {
                        *last = (self.last_frame, before.1, end);
                    }
                }
                let index = self.transforms.len();
                let is_keyed = keys.len() > 1;
                self.visits += keys.len() / 16;
                self.transforms.push((keys, transform));
                if depth > 0 && attributes.text(PIECE).is_none() {
                    let own = self.draft.add_part(&attributes.text("_name").unwrap_or_default(), part)?;
                    let stated = attributes.numbers::<f64>(PIVOT).and_then(|parts| <[f64; 3]>::try_from(parts).ok());
                    self.draft.parts[own].pivot =
                        Some(stated.map_or(
                            (DAffine3::from_mat3(TO_OURS) * self.world(Some(index), 0)).translation,
                            DVec3::from,
                        ));
                    self.movers.extend(is_keyed.then_some((own, index)));
                    part = Some(own);
                }
                self.visit(*child, *at, (part, Some(index)), depth + 1)
            }
        }
    }

    fn path(&self, transform: Option<usize>) -> impl Iterator<Item = &Keys> {
        std::iter::successors(transform, |&index| self.transforms[index].1).map(|index| &self.transforms[index].0)
    }

    /// A transform's world matrix, with the rotations of `frame` and the translations of the first frame.
    fn world(&self, transform: Option<usize>, frame: u32) -> DAffine3 {
        let local = |keys: &Keys| {
            let (_, rotation, _) = keys[keys.partition_point(|key| key.0 <= frame).max(1) - 1];
            DAffine3::from_mat3_translation(rotation, keys[0].2)
        };
        self.path(transform).fold(DAffine3::IDENTITY, |below, keys| local(keys) * below)
    }

    /// The shape that an instance shows in a frame, and where its cells go.
    fn placed(&self, instance: &Instance, frame: u32) -> Result<(usize, CellMap), Diagnostic> {
        let (_, index) = instance.shapes[instance.shapes.partition_point(|key| key.0 <= frame).max(1) - 1];
        let centred = DAffine3::from_translation(-(point(self.file.shapes[index].size) / 2.0).floor());
        let placement = crate::geometry::Transform::default()
            .after(DAffine3::from_mat3(TO_OURS) * self.world(instance.transform, frame) * centred)?;
        Ok((index, placement.cell_map().unwrap_or(CellMap::IDENTITY)))
    }

    fn finish(mut self, root: &Attributes) -> Result<Draft, Diagnostic> {
        let keeps_canvas = self.options.cropping == Cropping::None;
        let kept = |shape: &Shape| {
            if keeps_canvas { Some(Bounds::new([0; 3], shape.size)) } else { extent(shape) }
        };
        let extents: Vec<_> = self.file.shapes.iter().map(kept).collect();
        let mut pages = Vec::new();
        let mut voxels = 0;
        self.instances.order_by_key(|instance| instance.part);
        for instances in self.instances.chunk_by(|a, b| a.part == b.part) {
            let turns = |keys: &Keys| {
                keys.windows(2).filter(|pair| pair[0].1 != pair[1].1).map(|pair| pair[1].0).collect::<Vec<_>>()
            };
            let changes = instances.iter().flat_map(|instance| {
                instance.shapes[1..].iter().map(|key| key.0).chain(self.path(instance.transform).flat_map(turns))
            });
            for frame in changes.chain([0]).collect::<BTreeSet<_>>() {
                let placed: Vec<_> =
                    instances.iter().map(|instance| self.placed(instance, frame)).collect::<Result<_, _>>()?;
                voxels +=
                    placed.iter().map(|&(shape, _)| 1000 + self.file.shapes[shape].voxels.len() as u64).sum::<u64>();
                if voxels > MOST_VOXELS || pages.len() > limits::FRAMES + limits::PARTS {
                    return Err(limits::exceeded(
                        "its scene is too large",
                        format!("{} voxels and {} frames", limits::grouped(MOST_VOXELS), limits::FRAMES),
                    ));
                }
                pages.push((instances[0].part, frame, placed));
            }
        }
        let reach = pages
            .iter()
            .flat_map(|(.., placed)| placed)
            .filter_map(|(shape, map)| Some(map.bounds(&extents[*shape]?)))
            .reduce(Bounds::union);
        let stated =
            |key| Cell::try_from(root.numbers::<i64>(key)?).ok().filter(|_| self.options.cropping != Cropping::All);
        let reach = reach.unwrap_or(Bounds::new([0; 3], [1; 3]));
        let volume = stated(VOLUME);
        self.draft.corner = stated(CORNER).unwrap_or_default();
        let shift = reach.min.map(|min| if volume.is_some() { -min.min(0) } else { -min });
        crate::voxel::Volume::check_size(reach.shifted(shift).end)?;
        self.draft.size = volume.or(keeps_canvas.then(|| reach.size().map(|side| side.max(1))));

        let timing =
            Timing { times: root.numbers(TIMES).unwrap_or_default(), frame_ms: self.options.frame_ms.unwrap_or(100) };
        let last = pages
            .iter()
            .map(|page| page.1)
            .chain(self.movers.iter().filter_map(|&(_, index)| Some(self.transforms[index].0.last()?.0)))
            .max();
        let mut clip = stated_clip(root)
            .unwrap_or_else(|| Clip::new("play", timing.at(last.unwrap_or(0).saturating_add(1)), true));
        let mut ids = [None::<MaterialId>; 256];
        let mut bytes = 0;
        let materials = self.distinct_materials();
        let mut shown = Vec::<(PartId, Vec<_>, Option<usize>)>::new();
        for (part, frame, placed) in pages {
            shown.retain(|earlier| earlier.0 == part);
            if let Some(&(.., earlier)) = shown.iter().find(|earlier| earlier.1 == placed) {
                clip.flips.push(Flip { time_ms: timing.at(frame), part, frame: earlier });
                continue;
            }
            shown.push((part, placed.clone(), (frame > 0).then_some(self.draft.parts[part].frames.len())));
            let mut writer = GridWriter::new(self.draft.palette.iter().len());
            for (shape, map) in placed {
                let first = crate::geometry::beside(map.cell([0; 3]), shift);
                let steps = [[1, 0, 0], [0, 1, 0], [0, 0, 1]].map(|axis| map.vector(axis));
                // Most files list their voxels in rows along x, and a whole row is written as quickly as one voxel.
                let goes_on = |a: &[u8; 4], b: &[u8; 4]| {
                    u32::from_le_bytes(*a).wrapping_add(1) == u32::from_le_bytes(*b) && b[0] > 0 && steps[0][0] != 0
                };
                for row in self.file.shapes[shape].voxels.chunk_by(goes_on) {
                    let [x, y, z, index] = row[if steps[0][0] < 0 { row.len() - 1 } else { 0 }];
                    let material = *ids[usize::from(index)]
                        .get_or_insert_with(|| self.draft.palette.intern(materials[usize::from(index)]));
                    let [x, y, z] = [x, y, z].map(i64::from);
                    let start = [0, 1, 2].map(|i| first[i] + steps[0][i] * x + steps[1][i] * y + steps[2][i] * z);
                    writer.set_run(start, row.len(), material);
                }
            }
            let grid = writer.finish()?;
            let own = &mut self.draft.parts[part];
            bytes += grid.bytes();
            if bytes > limits::VOXEL_BYTES {
                return Err(limits::too_much_memory());
            }
            if frame == 0 {
                own.voxels = in_place(grid);
            } else {
                clip.flips.push(Flip { time_ms: timing.at(frame), part, frame: Some(own.frames.len()) });
                own.frames.push(in_place(grid));
            }
        }
        let is_used = |index: usize| ids.get(index).is_some_and(Option::is_some);
        self.file.losses.iter().filter(|(index, _)| is_used(*index)).for_each(|(_, loss)| self.draft.warn(loss));
        let count = (0..256).rfind(|&index| is_used(index)).unwrap_or(0).max(self.file.color_count);
        self.draft.color_order =
            materials[1..=count].iter().map(|&material| self.draft.palette.intern(material)).collect();
        self.draft.parts.iter_mut().for_each(|part| part.pivot = part.pivot.map(|pivot| pivot + point(shift)));
        if let [only] = &mut self.draft.parts[..]
            && only.name == "part_1"
        {
            only.name = Builder::ROOT.into();
        }
        self.add_slides(&mut clip, &timing);
        self.draft.clips.extend((!clip.flips.is_empty() || !clip.keys.is_empty()).then_some(clip));
        Ok(self.draft)
    }

    /// The materials by index. Games read meanings from indices, so those that look alike are still told apart.
    fn distinct_materials(&self) -> [Material; 256] {
        let materials = &self.file.materials;
        std::array::from_fn(|index| {
            let is_repeat = materials[1..index.max(1)].contains(&materials[index]);
            Material { family: if is_repeat { index as u64 } else { 0 }, ..materials[index] }
        })
    }

    /// How far a transform's keys have moved it at some times. A group above it turns that move as it turns itself.
    fn moves(&self, index: usize, timing: &Timing) -> Vec<(u32, DVec3)> {
        let (keys, above) = &self.transforms[index];
        let moved = |frame: u32, turned_at: u32| {
            TO_OURS * self.world(*above, turned_at).matrix3 * (position_at(keys, frame) - keys[0].2) + 0.0
        };
        let turns = self.path(*above).flat_map(|keys| keys.windows(2)).filter(|pair| pair[0].1 != pair[1].1);
        let turns: BTreeSet<_> = turns.map(|pair| pair[1].0).filter(|&frame| frame > 0).take(limits::FRAMES).collect();
        let before = turns.iter().map(|&frame| (timing.at(frame).saturating_sub(1), moved(frame, frame - 1)));
        let frames = keys.iter().map(|key| key.0).chain(turns.iter().copied());
        before.chain(frames.map(|frame| (timing.at(frame), moved(frame, frame)))).collect()
    }

    fn add_slides(&mut self, clip: &mut Clip, timing: &Timing) {
        let movers: Vec<_> = self.movers.iter().map(|&(part, index)| (part, self.moves(index, timing))).collect();
        for ((part, moves), &axis) in movers.iter().flat_map(|mover| Axis::ALL.iter().map(move |axis| (mover, axis))) {
            let part = &self.draft.parts[*part].name;
            if moves.iter().any(|(_, moved)| moved[axis.index()] != 0.0) {
                let name = format!("{}_{axis}", crate::base::prefix(part));
                clip.keys.extend(moves.iter().map(|&(time, moved)| {
                    (name.clone(), Keyframe::new(time, moved[axis.index()], Interp::Linear, Origin::default()))
                }));
                let joint = JointDraft::new(name, part.clone(), JointKind::Translation, axis, Origin::default());
                self.draft.joints.push(JointDraft { drive: Drive::Auto, ..joint });
            }
        }
    }
}

fn extent(shape: &Shape) -> Option<Bounds> {
    let mut low = [u8::MAX; 4];
    let mut high = [0; 4];
    for voxel in shape.voxels {
        (low, high) = (std::array::from_fn(|i| low[i].min(voxel[i])), std::array::from_fn(|i| high[i].max(voxel[i])));
    }
    let [low, high] = [low, high].map(|[x, y, z, _]| [x, y, z].map(i64::from));
    (!shape.voxels.is_empty()).then(|| Bounds::spanning(low, high))
}
