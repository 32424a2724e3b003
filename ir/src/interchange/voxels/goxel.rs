//! Goxel's `.gox`: layers of blocks, each block a small PNG. Its z is up, as MagicaVoxel's is.

use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::ReadOptions;
use super::bytes::Reader;
use super::codec::{Codec, Sign};
use super::decode::decoded;
use super::draft::{Draft, Placed};
use super::vox::TO_OURS;
use crate::base::{Diagnostic, limits};
use crate::geometry::{Bounds, enclose, point};
use crate::sculpt::Patch;
use crate::voxel::{Color, GridWriter};

pub(super) const CODEC: Codec = Codec {
    endings: &["gox"],
    sign: Sign::Marks(&[b"GOX "]),
    read: |input| read(input.bytes, input.options),
    writer: None,
};

const FORMAT: &str = "Goxel .gox";
const BLOCK: i64 = 16;
/// The most blocks that are stored, and the most that are placed. A shape counts as those around it.
const MOST_BLOCKS: usize = 32_768;

type Dictionary<'a> = FxHashMap<&'a [u8], &'a [u8]>;

struct Layer<'a> {
    voxels: Vec<Placed>,
    keys: Dictionary<'a>,
}

struct File<'a> {
    draft: Draft,
    version: u32,
    blocks: Vec<Arc<Patch>>,
    layers: Vec<Layer<'a>>,
    placed_count: usize,
}

fn read(bytes: &[u8], options: &ReadOptions) -> Result<Draft, Diagnostic> {
    let mut reader = Reader::new(FORMAT, bytes);
    reader.mark(b"GOX ")?;
    let version = reader.u32("a version")?;
    let draft = Draft::new(format!("{FORMAT}, version {version}"));
    let mut file = File { draft, version, blocks: Vec::new(), layers: Vec::new(), placed_count: 0 };
    let mut canvas = None;
    while reader.left() > 0 {
        let tag = reader.array::<4>("a chunk's name")?;
        let length = reader.u32("a length")?;
        let mut chunk = reader.section(length, &format!("a {} chunk", tag.escape_ascii()))?;
        reader.take(4, "a checksum")?;
        match &tag {
            b"IMG " => canvas = matrix(&dictionary(&mut chunk)?, "box").map(|frame| around(&frame)),
            b"BL16" => file.add_block(&mut chunk)?,
            b"LAYR" => file.add_layer(&mut chunk)?,
            _ => {}
        }
    }
    file.finish(canvas.filter(|canvas| options.cropping == super::Cropping::None && !canvas.is_empty()), options)
}

impl<'a> File<'a> {
    fn add_block(&mut self, chunk: &mut Reader) -> Result<(), Diagnostic> {
        if self.blocks.len() == MOST_BLOCKS {
            return Err(too_many_blocks());
        }
        let start = chunk.clone();
        let bytes = chunk.take(chunk.left(), "a block")?;
        let is_block = bytes.get(16..24) == Some(&[0, 0, 0, 64, 0, 0, 0, 64]);
        let picture = is_block.then(|| decoded(bytes, None).ok()).flatten();
        let picture = picture.ok_or_else(|| start.fault(0, "a PNG of 64×64 pixels"))?;
        let mut writer = GridWriter::new(0);
        for (place, pixel) in (0..).zip(picture.pixels()).filter(|(_, pixel)| pixel[3] >= 127) {
            let cell = [place % BLOCK, place / BLOCK % BLOCK, place / BLOCK / BLOCK];
            writer.set(cell, self.draft.color(Color([pixel[0], pixel[1], pixel[2]]))?);
        }
        self.blocks.push(Patch::writing(writer.finish()?));
        Ok(())
    }

    fn add_layer(&mut self, chunk: &mut Reader<'a>) -> Result<(), Diagnostic> {
        let mut voxels = Vec::new();
        for _ in 0..chunk.count(MOST_BLOCKS, "a count of blocks")? {
            let index = chunk.u32("a block's index")? as usize;
            let block = self.blocks.get(index).ok_or_else(|| chunk.fault(4, "the index of a block that exists"))?;
            let [x, y, z, _] = [(); 4].map(|()| chunk.i32("a position").map(f64::from));
            // Version 1 gave a block's middle.
            let corner = DVec3::new(x?, y?, z?) - if self.version == 1 { 8.0 } else { 0.0 };
            voxels.push((block.clone(), DAffine3::from_translation(corner)));
        }
        let keys = dictionary(chunk)?;
        // A shape and a clone store no blocks. Goxel works them out as it loads them.
        if let Some(frame) = matrix(&keys, "mat").filter(|_| voxels.is_empty()) {
            let base = keys.get(&b"base_id"[..]).filter(|id| **id != [0; 4]);
            if let Some(shape) = keys.get(&b"shape"[..]) {
                voxels.extend(self.shape(shape, &frame, &keys)?);
            } else if let Some(id) = base {
                let base = self.layers.iter().find(|layer| layer.keys.get(&b"id"[..]) == Some(id));
                let copies = base.map(|base| base.voxels.iter().map(|(patch, place)| (patch.clone(), frame * *place)));
                copies.map(|copies| voxels.extend(copies)).unwrap_or_else(|| {
                    self.draft.warn("a layer that is a clone of a later one is left out");
                });
            }
        }
        self.count(voxels.len())?;
        self.layers.push(Layer { voxels, keys });
        if self.layers.len() > limits::PARTS {
            Err(limits::exceeded("it has too many layers", limits::PARTS))
        } else {
            Ok(())
        }
    }

    /// `frame` takes the cube from −1 to 1 to the shape's box.
    fn shape(&mut self, name: &[u8], frame: &DAffine3, keys: &Dictionary) -> Result<Option<Placed>, Diagnostic> {
        let reach: fn(DVec3) -> f64 = match name {
            b"cube" => |at| at.abs().max_element(),
            b"sphere" => DVec3::length,
            b"cylinder" => |at| at.xy().length().max(at.z.abs()),
            _ => {
                self.draft.warn(&format!("a layer with the shape `{}` is left out", name.escape_ascii()));
                return Ok(None);
            }
        };
        let bounds = around(frame);
        let to_shape = frame.inverse();
        let mut writer = GridWriter::new(0);
        crate::voxel::Volume::check_size(bounds.size().map(|side| side.max(1)))?;
        self.count((bounds.cell_count() / (BLOCK * BLOCK * BLOCK) as u64) as usize)?;
        let color = keys.get(&b"color"[..]).and_then(|color| color.first_chunk().copied());
        let material = self.draft.color(Color(color.unwrap_or([u8::MAX; 3])))?;
        for cell in bounds.cells().filter(|&cell| reach(to_shape.transform_point3(point(cell) + 0.5)) <= 1.0) {
            writer.set([0, 1, 2].map(|i| cell[i] - bounds.min[i]), material);
        }
        Ok(Some((Patch::writing(writer.finish()?), DAffine3::from_translation(point(bounds.min)))))
    }

    fn count(&mut self, blocks: usize) -> Result<(), Diagnostic> {
        self.placed_count += blocks;
        if self.placed_count > MOST_BLOCKS { Err(too_many_blocks()) } else { Ok(()) }
    }

    fn finish(mut self, canvas: Option<Bounds>, options: &ReadOptions) -> Result<Draft, Diagnostic> {
        let to_ours = DAffine3::from_mat3(TO_OURS);
        let mut reach = canvas;
        for Layer { voxels, keys } in self.layers.into_iter().filter(|layer| !layer.voxels.is_empty()) {
            if !options.includes_hidden && keys.get(&b"visible"[..]).is_some_and(|flag| *flag == [0]) {
                self.draft.warn("hidden layers are left out; --hidden reads them");
                continue;
            }
            let boxes = voxels.iter().filter_map(|(patch, place)| Some(enclose(place, &patch.written.bounds()?)));
            reach = boxes.chain(reach).reduce(Bounds::union);
            let name = String::from_utf8_lossy(keys.get(&b"name"[..]).copied().unwrap_or_default());
            let part = self.draft.add_part(name.trim_end_matches('\0'), None)?;
            self.draft.parts[part].voxels = voxels;
        }
        let reach = enclose(&to_ours, &reach.unwrap_or(Bounds::new([0; 3], [1; 3])));
        for (_, place) in self.draft.parts.iter_mut().flat_map(|part| &mut part.voxels) {
            *place = DAffine3::from_translation(-point(reach.min)) * to_ours * *place;
        }
        self.draft.size = Some(reach.size());
        Ok(self.draft)
    }
}

fn dictionary<'a>(chunk: &mut Reader<'a>) -> Result<Dictionary<'a>, Diagnostic> {
    let mut keys = Dictionary::default();
    while chunk.left() > 0 {
        let mut text = || chunk.u32("a length").and_then(|length| chunk.take(length, "a string"));
        match text()? {
            [] => break,
            key => keys.insert(key, text()?),
        };
    }
    Ok(keys)
}

fn matrix(keys: &Dictionary, key: &str) -> Option<DAffine3> {
    let words = keys.get(key.as_bytes())?.as_chunks::<4>().0.first_chunk::<16>()?;
    let numbers = words.map(|word| f64::from(f32::from_le_bytes(word)));
    numbers.iter().all(|number| number.abs() < 1e9).then(|| DAffine3::from_mat4(DMat4::from_cols_array(&numbers)))
}

fn around(frame: &DAffine3) -> Bounds {
    enclose(frame, &Bounds::new([-1; 3], [2; 3]))
}

fn too_many_blocks() -> Diagnostic {
    limits::exceeded("it is too large", format!("{} blocks of 16³ cells", limits::grouped(MOST_BLOCKS as u64)))
}
