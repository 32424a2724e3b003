//! Goxel's `.gox`: layers of blocks, each block a small PNG. Its z is up, as MagicaVoxel's is.

use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec3, Vec3, Vec3Swizzles, Vec4};
use rustc_hash::FxHashMap;

use super::ReadOptions;
use super::bytes::Reader;
use super::codec::{Codec, Sign};
use super::decode::decoded;
use super::draft::{Draft, Placed, in_place};
use super::vox::TO_OURS;
use crate::base::{Diagnostic, limits};
use crate::geometry::{Bounds, cell_at, enclose, point};
use crate::sculpt::Patch;
use crate::voxel::{Color, Finish, Grid, GridWriter, Material, Meter};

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
/// The modes of a layer besides the plain one.
const SUBTRACT: u32 = 1;
const PAINT: u32 = 3;
const INTERSECT: u32 = 5;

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
    materials: Vec<Dictionary<'a>>,
    placed_count: usize,
}

fn read(bytes: &[u8], options: &ReadOptions) -> Result<Draft, Diagnostic> {
    let mut reader = Reader::new(FORMAT, bytes);
    reader.mark(b"GOX ")?;
    let version = reader.u32("a version")?;
    let draft = Draft::new(format!("{FORMAT}, version {version}"));
    let mut file =
        File { draft, version, blocks: Vec::new(), layers: Vec::new(), materials: Vec::new(), placed_count: 0 };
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
            b"MATE" => file.materials.push(dictionary(&mut chunk)?),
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

    /// The layers that show. One that subtracts, intersects or paints is used up on the run of layers below it that
    /// share a material, as Goxel draws it.
    fn combined(&mut self, options: &ReadOptions) -> Result<Vec<Layer<'a>>, Diagnostic> {
        // The count of blocks bounds this work.
        let meter = Meter::unlimited();
        let mut shown = Vec::<Layer>::new();
        for layer in std::mem::take(&mut self.layers) {
            if !options.includes_hidden && layer.keys.get(&b"visible"[..]).is_some_and(|flag| *flag == [0]) {
                (!layer.voxels.is_empty()).then(|| self.draft.warn("hidden layers are left out; --hidden reads them"));
                continue;
            }
            let (Some(mode @ (SUBTRACT | PAINT | INTERSECT)), Some(last)) = (word(&layer.keys, "mode"), shown.last())
            else {
                shown.push(layer);
                continue;
            };
            let material = word(&last.keys, "material");
            let tool = self.flattened(&layer.voxels)?;
            for below in shown.iter_mut().rev().take_while(|below| word(&below.keys, "material") == material) {
                let mut grid = self.flattened(&below.voxels)?;
                match mode {
                    SUBTRACT => grid = grid.outside(&tool, &meter)?,
                    INTERSECT => grid = grid.within(&tool, &meter)?,
                    _ => grid.overlay(tool.within(&grid, &meter)?)?,
                }
                below.voxels = in_place(grid);
            }
        }
        shown.retain(|layer| layer.voxels.iter().any(|(patch, _)| !patch.written.is_empty()));
        Ok(shown)
    }

    fn flattened(&mut self, voxels: &[Placed]) -> Result<Grid, Diagnostic> {
        let mut writer = GridWriter::new(0);
        for (patch, place) in voxels {
            self.count(patch.written.brick_count().max(1))?;
            patch.written.for_each_voxel(|cell, material| {
                writer.set(cell_at(place.transform_point3(point(cell) + 0.5)), material)
            });
        }
        writer.finish()
    }

    fn finish(mut self, canvas: Option<Bounds>, options: &ReadOptions) -> Result<Draft, Diagnostic> {
        let to_ours = DAffine3::from_mat3(TO_OURS);
        let mut reach = canvas;
        for Layer { mut voxels, keys } in self.combined(options)? {
            if let Some(material) = word(&keys, "material").and_then(|index| self.materials.get(index as usize)) {
                coat(&mut voxels, material, &mut self.draft)?;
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

/// Gives a layer's voxels its material, whose colour multiplies theirs.
fn coat(voxels: &mut [Placed], keys: &Dictionary, draft: &mut Draft) -> Result<(), Diagnostic> {
    /// What a new material has, so it is no sign of metal.
    const USUAL_METAL: u8 = 20;
    let percent = |share: f32| (100.0 * share).round().clamp(0.0, 100.0) as u8;
    let tint = reals(keys, "color").map_or(Vec4::ONE, Vec4::from);
    let emitted = reals(keys, "emission").map_or(0.0, |light| Vec3::from(light).max_element());
    let mut finish = Finish { opacity: percent(tint.w).max(1), glow: percent(emitted), ..Finish::default() };
    let [metal, roughness] = ["metallic", "roughness"].map(|key| reals(keys, key).map_or(0, |[share]| percent(share)));
    if metal > USUAL_METAL {
        (finish.metal, finish.roughness) = (metal, roughness);
    } else if finish.opacity < 100 {
        finish.roughness = roughness;
    }
    for (patch, _) in voxels.iter_mut().filter(|_| tint != Vec4::ONE || finish != Finish::default()) {
        let mut coated = FxHashMap::default();
        for id in patch.written.count_by_material().into_keys() {
            let light = Vec3::from(draft.palette[id].color.linear()) * tint.truncate();
            let color = Color::from_linear(light.max(Vec3::ZERO).min(Vec3::ONE).into());
            coated.insert(id, draft.palette.intern(Material { finish, ..color.into() }));
        }
        *patch = Patch::writing(Grid::united([&patch.written], |_, id| coated[&id])?);
    }
    Ok(())
}

fn word(keys: &Dictionary, key: &str) -> Option<u32> {
    keys.get(key.as_bytes())?.first_chunk().map(|bytes| u32::from_le_bytes(*bytes))
}

fn reals<const N: usize>(keys: &Dictionary, key: &str) -> Option<[f32; N]> {
    Some(keys.get(key.as_bytes())?.as_chunks().0.first_chunk()?.map(f32::from_le_bytes))
}

fn matrix(keys: &Dictionary, key: &str) -> Option<DAffine3> {
    let numbers = reals(keys, key)?.map(f64::from);
    numbers.iter().all(|number| number.abs() < 1e9).then(|| DAffine3::from_mat4(DMat4::from_cols_array(&numbers)))
}

fn around(frame: &DAffine3) -> Bounds {
    enclose(frame, &Bounds::new([-1; 3], [2; 3]))
}

fn too_many_blocks() -> Diagnostic {
    limits::exceeded("it is too large", format!("{} blocks of 16³ cells", limits::grouped(MOST_BLOCKS as u64)))
}
