//! A `.vox` file's scene graph, as parts in depth-first order.
//!
//! Keyed translations become joints. Keyed models and rotations become frames.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat3, DVec3};

use super::chunks::{Attributes, FORMAT, File, Node, Shape};
use super::{CLIP, PIECE, PIVOT, TIMES, VOLUME};
use crate::base::{Choice, Diagnostic, Origin, limits};
use crate::geometry::{Axis, Bounds, Cell, CellMap, point};
use crate::interchange::voxels::ReadOptions;
use crate::interchange::voxels::bytes::fault;
use crate::interchange::voxels::draft::{Clip, Draft, in_place};
use crate::program::Builder;
use crate::rig::{Drive, Flip, Interp, JointDraft, JointKind, Keyframe};
use crate::voxel::{GridWriter, MaterialId};

const TO_OURS: DMat3 = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);
const DEEPEST: usize = 64;
/// Limits on the nodes visited and the voxels placed. Every instance counts.
const MOST_VISITS: usize = 100_000;
const MOST_VOXELS: u64 = 400_000_000;

/// One transform's frames, in order: the number, the rotation and the translation.
type Keys = Vec<(u32, DMat3, DVec3)>;

struct Walker<'a> {
    file: &'a File<'a>,
    options: &'a ReadOptions,
    draft: Draft,
    /// Each transform that was visited, with the index of the one above it.
    transforms: Vec<(Keys, Option<usize>)>,
    instances: Vec<Instance>,
    /// Each part whose transform has keys, with that transform's index.
    movers: Vec<(usize, usize)>,
    visits: usize,
}

struct Instance {
    part: usize,
    transform: Option<usize>,
    /// Indices of shapes, in order of the frame that each shows from.
    shapes: Vec<(u32, usize)>,
}

pub(super) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Draft, Diagnostic> {
    let file = &File::parse(bytes)?;
    let draft = Draft::new(format!("{FORMAT}, version {}", file.version));
    let mut walker =
        Walker { file, options, draft, transforms: Vec::new(), instances: Vec::new(), movers: Vec::new(), visits: 0 };
    if file.nodes.is_empty() {
        let part = walker.draft.add_part(Builder::ROOT, None)?;
        walker.instances.push(Instance { part, transform: None, shapes: (0..).zip(0..file.shapes.len()).collect() });
    } else {
        walker.visit(0, 20, [None; 2], 0)?;
    }
    let root = match file.nodes.get(&0) {
        Some((_, Node::Transform { attributes, .. })) => attributes,
        _ => &Attributes::default(),
    };
    walker.finish(root)
}

impl Walker<'_> {
    /// `above` is the part and the transform that the node is under.
    fn visit(&mut self, id: i32, named_at: usize, above: [Option<usize>; 2], depth: usize) -> Result<(), Diagnostic> {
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
        let [mut part, transform] = above;
        match node {
            Node::Group(children) => children.iter().try_for_each(|&child| self.visit(child, *at, above, depth + 1)),
            Node::Shapes(shapes) => {
                if shapes.len() > limits::FRAMES || shapes.iter().any(|&(_, shape)| shape >= self.file.shapes.len()) {
                    return Err(fault(FORMAT, *at, format!("at most {} models, each of which exists", limits::FRAMES)));
                }
                let mut instance = Instance {
                    part: part.map_or_else(|| self.draft.add_part("", None), Ok)?,
                    transform,
                    shapes: shapes.clone(),
                };
                instance.shapes.sort_by_key(|&(frame, _)| frame);
                self.visits += shapes.len() / 16;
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
                let keys = keys(frames).ok_or_else(|| {
                    fault(FORMAT, *at, "a rotation that is one of the 48, and three whole numbers to move by")
                })?;
                let (index, is_keyed) = (self.transforms.len(), keys.len() > 1);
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
                self.visit(*child, *at, [part, Some(index)], depth + 1)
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
        let extents: Vec<_> = self.file.shapes.iter().map(extent).collect();
        let (mut pages, mut voxels) = (Vec::new(), 0);
        self.instances.sort_by_key(|instance| instance.part);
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
        let (reach, volume) = (
            reach.unwrap_or(Bounds::new([0; 3], [1; 3])),
            root.numbers::<i64>(VOLUME).and_then(|parts| Cell::try_from(parts).ok()),
        );
        let shift = reach.min.map(|min| if volume.is_some() { -min.min(0) } else { -min });
        crate::voxel::Volume::check_size(reach.shifted(shift).end)?;
        self.draft.size = volume;

        let timing =
            Timing { times: root.numbers(TIMES).unwrap_or_default(), frame_ms: self.options.frame_ms.unwrap_or(100) };
        let last = pages
            .iter()
            .map(|page| page.1)
            .chain(self.movers.iter().filter_map(|&(_, index)| Some(self.transforms[index].0.last()?.0)))
            .max();
        let mut clip = stated_clip(root)
            .unwrap_or_else(|| Clip::new("play", timing.at(last.unwrap_or(0).saturating_add(1)), true));
        let (mut ids, mut bytes) = ([None::<MaterialId>; 256], 0);
        for (part, frame, placed) in pages {
            let mut writer = GridWriter::new(self.draft.palette.iter().len());
            for (shape, map) in placed {
                let (first, steps) = (
                    crate::geometry::beside(map.cell([0; 3]), shift),
                    [[1, 0, 0], [0, 1, 0], [0, 0, 1]].map(|axis| map.vector(axis)),
                );
                for &[x, y, z, index] in self.file.shapes[shape].voxels {
                    let material = *ids[usize::from(index)]
                        .get_or_insert_with(|| self.draft.palette.intern(self.file.materials[usize::from(index)]));
                    writer.set(
                        [0, 1, 2].map(|i| {
                            first[i]
                                + steps[0][i] * i64::from(x)
                                + steps[1][i] * i64::from(y)
                                + steps[2][i] * i64::from(z)
                        }),
                        material,
                    );
                }
            }
            let (grid, own) = (writer.finish()?, &mut self.draft.parts[part]);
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

    fn add_slides(&mut self, clip: &mut Clip, timing: &Timing) {
        for (&(part, index), &axis) in
            self.movers.iter().flat_map(|mover| Axis::ALL.iter().map(move |axis| (mover, axis)))
        {
            let ((keys, above), part) = (&self.transforms[index], &self.draft.parts[part].name);
            let turn = TO_OURS * self.world(*above, 0).matrix3;
            let value = |translation: DVec3| (turn * (translation - keys[0].2))[axis.index()] + 0.0;
            if keys.iter().any(|key| value(key.2) != 0.0) {
                let name = format!("{}_{axis}", crate::base::prefix(part));
                clip.keys.extend(keys.iter().map(|key| {
                    (name.clone(), Keyframe::new(timing.at(key.0), value(key.2), Interp::Linear, Origin::default()))
                }));
                let joint = JointDraft::new(name, part.clone(), JointKind::Translation, axis, Origin::default());
                self.draft.joints.push(JointDraft { drive: Drive::Auto, ..joint });
            }
        }
    }
}

/// Gives each frame a time, since the format only numbers them.
struct Timing {
    times: Vec<u32>,
    frame_ms: u32,
}

impl Timing {
    fn at(&self, frame: u32) -> u32 {
        self.times.get(frame as usize).copied().unwrap_or(frame.saturating_mul(self.frame_ms))
    }
}

fn stated_clip(root: &Attributes) -> Option<Clip> {
    let text = root.text(CLIP)?;
    let mut words = text.splitn(3, ' ');
    let (period_ms, loops) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
    Some(Clip::new(words.next()?, period_ms, loops))
}

fn keys(frames: &[Attributes]) -> Option<Keys> {
    let key = |frame: &Attributes| {
        let rotation = frame.text("_r").map_or(Some(DMat3::IDENTITY), |_| rotation(frame.number("_r")?))?;
        let translation = frame.text("_t").map_or(Some([0; 3]), |_| <[i32; 3]>::try_from(frame.numbers("_t")?).ok())?;
        Some((frame.number("_f").unwrap_or(0), rotation, DVec3::from(translation.map(f64::from))))
    };
    let mut keys: Keys = frames.iter().map(key).collect::<Option<_>>()?;
    keys.extend(keys.is_empty().then_some((0, DMat3::IDENTITY, DVec3::ZERO)));
    keys.sort_by_key(|key| key.0);
    Some(keys)
}

/// Two bits each say where the first and second rows have their entry, and three more which rows are negative.
fn rotation(bits: u8) -> Option<DMat3> {
    let [first, second] = [bits & 3, bits >> 2 & 3].map(usize::from);
    let columns = (first != second && first.max(second) < 3).then(|| [first, second, 3 - first - second])?;
    let [x, y, z] =
        [0, 1, 2].map(|row| DVec3::AXES[columns[row]] * if bits >> (4 + row) & 1 == 1 { -1.0 } else { 1.0 });
    Some(DMat3::from_cols(x, y, z).transpose())
}

fn extent(shape: &Shape) -> Option<Bounds> {
    let (mut low, mut high) = ([u8::MAX; 4], [0; 4]);
    for voxel in shape.voxels {
        (low, high) = (std::array::from_fn(|i| low[i].min(voxel[i])), std::array::from_fn(|i| high[i].max(voxel[i])));
    }
    let [low, high] = [low, high].map(|[x, y, z, _]| [x, y, z].map(i64::from));
    (!shape.voxels.is_empty()).then(|| Bounds::spanning(low, high))
}
