//! Writing a `.vox` file: a named transform for each part, over one or more models of at most 256 cells a side.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::{CLIP, CORNER, EDGE, PIECE, PIVOT, TIMES, VOLUME};
use crate::base::Diagnostic;
use crate::geometry::{Bounds, Cell};
use crate::interchange::voxels::Losses;
use crate::interchange::voxels::bytes::put;
use crate::interchange::voxels::colors::{Indexed, Look};
use crate::interchange::voxels::flat::{Resting, canvas, first_clip};
use crate::program::Model;
use crate::rig::PartId;
use crate::voxel::{Finish, Grid, Material, Meter};

/// A part's voxels from one frame on, and where their grid's cell (0, 0, 0) is in the model.
type Page = (usize, Grid, Cell);

struct Writer<'a> {
    model: &'a Model,
    pages: &'a [Vec<Page>],
    rest: Vec<glam::DAffine3>,
    colors: Indexed,
    shapes: Vec<u8>,
    shape_count: i64,
    known_shapes: FxHashMap<(Cell, Vec<[u8; 4]>), i64>,
    /// The encoded nodes, by id.
    nodes: Vec<Vec<u8>>,
}

pub(super) fn write(model: &Model, losses: &mut Losses) -> Result<Vec<u8>, Diagnostic> {
    let rig = model.rig();
    let resting = Resting::new(model)?;
    let clip = first_clip(model, |animation| !animation.flips.is_empty(), losses);
    let is_keyed = rig.animations.iter().any(|animation| !animation.tracks.is_empty());
    losses.note("curves; --bake turns them into frames", is_keyed);
    losses.note("joints, so it has the rest pose", !is_keyed && rig.joints.iter().any(|joint| joint.min < joint.max));
    let flips = || clip.iter().flat_map(|clip| &clip.flips);
    let times = Vec::from_iter(flips().map(|flip| flip.time_ms).chain([0]).collect::<BTreeSet<_>>());
    let pages_of = |part: PartId| {
        let own =
            flips().filter(move |flip| flip.part == part && flip.time_ms > 0).map(|flip| (flip.time_ms, flip.frame));
        let shown = [(0, clip.and_then(|clip| clip.frame_at(part, 0.0)))].into_iter().chain(own);
        shown
            .map(|(time, frame)| {
                resting
                    .part(part, frame)
                    .map(|(grid, origin)| (times.partition_point(|&earlier| earlier < time), grid, origin))
            })
            .collect()
    };
    let pages: Vec<Vec<Page>> = rig.part_ids().map(pages_of).collect::<Result<_, _>>()?;
    let colors = Indexed::new(pages.iter().flatten().map(|page| &page.1), model.palette(), look, losses).in_order_of(
        model.program(),
        look,
        losses,
    );
    let mut writer = Writer {
        model,
        pages: &pages,
        rest: rig.rest_pose(),
        colors,
        shapes: Vec::new(),
        shape_count: 0,
        known_shapes: FxHashMap::default(),
        nodes: vec![Vec::new(); 2],
    };

    let reach = pages
        .iter()
        .flatten()
        .filter_map(|(_, grid, origin)| Some(grid.bounds()?.shifted(*origin)))
        .reduce(Bounds::union);
    let volume = reach.into_iter().fold(canvas(model), Bounds::union);
    let shift = volume.min.map(|min| -min);
    let mut root = vec![(VOLUME, spaced(volume.size()))];
    root.extend((volume.min != [0; 3]).then(|| (CORNER, spaced(volume.min))));
    if let Some(clip) = clip.filter(|_| times.len() > 1) {
        root.extend([
            (CLIP, format!("{} {} {}", clip.period_ms, clip.playback.looping, clip.name)),
            (TIMES, spaced(&times)),
        ]);
    }
    // A part's nodes need those of its children, so the deepest are written first.
    let mut children = vec![Vec::new(); rig.parts.len()];
    let mut roots = Vec::new();
    for part in rig.parents_first().into_iter().rev() {
        let id = writer.add_part(part, std::mem::take(&mut children[part]), shift)?;
        rig.parts[part].parent.map_or(&mut roots, |parent| &mut children[parent]).push(id);
    }
    roots.reverse();
    (writer.nodes[0], writer.nodes[1]) = (transform(0, &root, 1, -1, [0; 3]), group(1, &roots));
    writer.finish()
}

impl Writer<'_> {
    /// Adds a part's nodes, and returns the id of its transform.
    fn add_part(&mut self, index: PartId, mut members: Vec<i64>, shift: Cell) -> Result<i64, Diagnostic> {
        let rig = self.model.rig();
        let pages = &self.pages[index];
        members.reverse();
        let pivot = self.rest[index].transform_point3(rig.parts[index].pivot).map(crate::animate::tidy)
            + crate::geometry::point(shift);
        let attributes = [("_name", rig.parts[index].name.clone()), (PIVOT, spaced(pivot.to_array()))];
        let reach =
            pages.iter().filter_map(|(_, grid, origin)| Some(grid.bounds()?.shifted(*origin))).reduce(Bounds::union);
        let mut pieces = Vec::new();
        let reach = reach.unwrap_or(Bounds::new([0; 3], [0; 3]));
        for tile in Bounds::new([0; 3], reach.size().map(|side| (side + EDGE - 1) / EDGE)).cells() {
            let bounds = Bounds::new([0, 1, 2].map(|i| reach.min[i] + EDGE * tile[i]), [EDGE; 3]).intersection(&reach);
            pieces.extend(self.add_piece(pages, &bounds)?.map(|id| (id, middle(&bounds.shifted(shift)))));
        }
        if let ([(shape, translation)], true) = (&pieces[..], members.is_empty()) {
            return Ok(self.add(|id| transform(id, &attributes, *shape, 0, *translation)));
        }
        for (place, (shape, translation)) in pieces.into_iter().enumerate() {
            members.insert(place, self.add(|id| transform(id, &[(PIECE, "1".into())], shape, 0, translation)));
        }
        let child = self.add(|id| group(id, &members));
        Ok(self.add(|id| transform(id, &attributes, child, 0, [0; 3])))
    }

    /// Adds a model for each page within a box and returns the id of their node, unless they are all empty.
    fn add_piece(&mut self, pages: &[Page], bounds: &Bounds) -> Result<Option<i64>, Diagnostic> {
        let crop =
            |(_, grid, origin): &Page| grid.cropped(&bounds.shifted(origin.map(|part| -part)), &Meter::after(grid));
        let grids: Vec<_> = pages.iter().map(crop).collect::<Result<_, _>>()?;
        if grids.iter().all(Grid::is_empty) {
            return Ok(None);
        }
        let [width, height, depth] = bounds.size();
        let mut members = Vec::new();
        for (grid, (frame, _, origin)) in grids.iter().zip(pages) {
            if self.shapes.len() as u64 + 4 * grid.count() > i32::MAX as u64 / 2 {
                return Err(crate::base::limits::exceeded("there are too many voxels for a .vox file", "1 GiB"));
            }
            let mut voxels = Vec::with_capacity(grid.count() as usize);
            grid.for_each_voxel(|cell, material| {
                let [x, y, z] = [0, 1, 2].map(|i| cell[i] + origin[i] - bounds.min[i]);
                voxels.push([x as u8, (depth - 1 - z) as u8, y as u8, self.colors.index_of[&material] + 1]);
            });
            put(&mut members, [self.add_shape([width, depth, height], voxels)]);
            attributes(&mut members, &[("_f", frame.to_string())][..usize::from(pages.len() > 1)]);
        }
        Ok(Some(self.add(|id| node(b"nSHP", id, &[], [pages.len() as i64], &members))))
    }

    /// Returns the index of the model with these voxels, which is added unless an earlier part has it.
    fn add_shape(&mut self, size: Cell, mut voxels: Vec<[u8; 4]>) -> i64 {
        if self.pages.len() > 1 {
            // The order in which a grid gives its voxels depends on where they are.
            voxels.sort_unstable_by_key(|voxel| u32::from_be_bytes(*voxel));
            match self.known_shapes.entry((size, voxels.clone())) {
                Entry::Occupied(known) => return *known.get(),
                Entry::Vacant(new) => new.insert(self.shape_count),
            };
        }
        let [mut sides, mut content] = [Vec::new(), Vec::new()];
        put(&mut sides, size);
        put(&mut content, [voxels.len() as i64]);
        content.extend(voxels.as_flattened());
        chunk(&mut self.shapes, b"SIZE", &sides);
        chunk(&mut self.shapes, b"XYZI", &content);
        self.shape_count += 1;
        self.shape_count - 1
    }

    fn add(&mut self, node: impl FnOnce(i64) -> Vec<u8>) -> i64 {
        self.nodes.push(node(self.nodes.len() as i64));
        self.nodes.len() as i64 - 1
    }

    fn finish(mut self) -> Result<Vec<u8>, Diagnostic> {
        // Readers expect a model, even if it is empty.
        if self.shape_count == 0 {
            chunk(&mut self.shapes, b"SIZE", &[1, 0, 0, 0].repeat(3));
            chunk(&mut self.shapes, b"XYZI", &[0; 4]);
        }
        let mut chunks = [self.shapes, self.nodes.concat(), node(b"LAYR", 0, &[], [-1], &[])].concat();
        let mut palette: Vec<_> =
            self.colors.looks.iter().flat_map(|&[red, green, blue, ..]| [red, green, blue, u8::MAX]).collect();
        palette.resize(1024, 0);
        chunk(&mut chunks, b"RGBA", &palette);
        for (index, look) in (1..).zip(&self.colors.looks) {
            chunks.extend(
                material(look).map(|properties| node(b"MATL", index, &properties, [], &[])).unwrap_or_default(),
            );
        }
        let mut bytes = b"VOX \x96\0\0\0MAIN".to_vec();
        put(&mut bytes, [0, chunks.len() as i64]);
        Ok([bytes, chunks].concat())
    }
}

fn look(&Material { color, finish, .. }: &Material) -> Look {
    [color.0[0], color.0[1], color.0[2], finish.opacity, finish.metal, finish.roughness, finish.glow]
}

fn material(&[.., opacity, metal, roughness, glow]: &Look) -> Option<Vec<(&'static str, String)>> {
    let kind = match [opacity < 100, metal > 0, glow > 0] {
        [false, false, false] if roughness == Finish::default().roughness => return None,
        [false, _, false] => "_metal",
        [true, false, false] => "_glass",
        [false, false, true] if roughness == Finish::default().roughness => "_emit",
        _ => "_blend",
    };
    let shares = [
        ("_rough", roughness),
        ("_metal", metal),
        ("_alpha", 100 - opacity),
        ("_trans", 100 - opacity),
        ("_emit", glow),
    ];
    Some(
        [("_type", kind.into())]
            .into_iter()
            .chain(shares.map(|(key, percent)| (key, (f64::from(percent) / 100.0).to_string())))
            .collect(),
    )
}

/// The translation that puts a model of a box's size in its place.
fn middle(bounds: &Bounds) -> Cell {
    let [width, height, depth] = bounds.size();
    [bounds.min[0] + width / 2, depth / 2 - bounds.end[2], bounds.min[1] + height / 2]
}

fn transform(id: i64, own: &[(&str, String)], child: i64, layer: i64, translation: Cell) -> Vec<u8> {
    let mut frame = Vec::new();
    attributes(&mut frame, &[("_t", spaced(translation))]);
    node(b"nTRN", id, own, [child, -1, layer, 1], &frame)
}

fn group(id: i64, members: &[i64]) -> Vec<u8> {
    node(b"nGRP", id, &[], [members.len() as i64].into_iter().chain(members.iter().copied()), &[])
}

fn node(tag: &[u8; 4], id: i64, own: &[(&str, String)], words: impl IntoIterator<Item = i64>, rest: &[u8]) -> Vec<u8> {
    let mut content = Vec::new();
    let mut bytes = Vec::new();
    put(&mut content, [id]);
    attributes(&mut content, own);
    put(&mut content, words);
    chunk(&mut bytes, tag, &[&content, rest].concat());
    bytes
}

fn attributes(bytes: &mut Vec<u8>, pairs: &[(&str, String)]) {
    put(bytes, [pairs.len() as i64]);
    for text in pairs.iter().flat_map(|(key, value)| [key, value.as_str()]) {
        put(bytes, [text.len() as i64]);
        bytes.extend(text.as_bytes());
    }
}

fn chunk(bytes: &mut Vec<u8>, tag: &[u8; 4], content: &[u8]) {
    bytes.extend(tag);
    put(bytes, [content.len() as i64, 0]);
    bytes.extend(content);
}

fn spaced(numbers: impl IntoIterator<Item = impl ToString>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
}
