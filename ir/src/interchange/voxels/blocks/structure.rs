//! What the game's structure blocks save: `.nbt` in the Java edition, and `.mcstructure` in Bedrock.

use na_nbt::{CompoundOwn, LE, ListOwn, Writable};

use super::layout::Layout;
use super::nbt::{Tag, compound, damaged, list};
use super::site::{Legend, Site, too_few};
use super::table::Block;
use crate::base::Diagnostic;
use crate::geometry::Bounds;
use crate::interchange::voxels::codec::Output;
use crate::interchange::voxels::draft::Draft;
use crate::program::Model;
use crate::voxel::{GridWriter, Volume};

/// That of Bedrock 1.21.40, a byte for each number. By then every block that we write had a name of its own.
const BLOCK_VERSION: i32 = 0x0115_2801;
/// The index that leaves the world as it is.
const VOID: i32 = -1;

pub(super) fn read_java(root: &Tag) -> Result<Draft, Diagnostic> {
    let mut site = Site::new("Minecraft structure");
    let size = root.cell_at("size")?;
    Volume::check_size(size)?;
    let legend = site.java_legend(root.get("palettes").items().first().unwrap_or(root.get("palette")));
    let mut writer = GridWriter::new(0);
    for block in root.get("blocks").items() {
        let cell = block.cell_at("pos")?;
        if !Bounds::new([0; 3], size).contains(cell) {
            return Err(damaged(format!("the block at {cell:?} is outside its size")));
        }
        legend.get(block.number_at("state")? as usize)?.into_iter().for_each(|material| writer.set(cell, material));
    }
    Ok(site.finish_with(writer.finish()?, size, root.get("entities")))
}

pub(super) fn read_bedrock(root: &Tag) -> Result<Draft, Diagnostic> {
    let mut site = Site::new("Bedrock structure");
    let size @ [width, height, depth] = root.cell_at("size")?;
    Volume::check_size(size)?;
    let structure = root.get("structure");
    let mut legend = Legend(vec![None]);
    for state in structure.get("palette").get("default").get("block_palette").items() {
        let name = state.get("name").text().unwrap_or_default().trim_start_matches("minecraft:");
        let values = state.get("states").fields().iter().filter_map(|(_, value)| value.text());
        let mut keys = values.map(|value| format!("b:{name}/{value}")).chain([format!("b:{name}"), name.into()]);
        legend.0.push(site.material(name, keys.find_map(|key| Block::named(&key))));
    }
    // The second layer has only the water that a block stands in.
    let layer = structure.get("block_indices").items().first().map_or(&[][..], Tag::numbers);
    if (layer.len() as i64) < width * height * depth {
        return Err(too_few(size));
    }
    let row = |y, z| (0..width).map(move |x| (layer[((x * height + y) * depth + z) as usize] as usize).wrapping_add(1));
    let grid = legend.grid(size, (0..height).flat_map(|y| (0..depth).flat_map(move |z| row(y, z))))?;
    Ok(site.finish_with(grid, size, structure.get("entities")))
}

pub(super) fn write_bedrock(model: &Model, output: &mut Output) -> Result<Vec<u8>, Diagnostic> {
    let layout = &Layout::of(model, 8, output)?;
    let [width, height, depth] = layout.size;
    let index = |x, y, z| i32::from(layout.indices[((y * depth + z) * width + x) as usize]) + VOID;
    let blocks = (0..width).flat_map(|x| (0..height).flat_map(move |y| (0..depth).map(move |z| index(x, y, z))));
    let state = |block: &&Block| {
        let name = format!("minecraft:{}", block.bedrock_name());
        compound! { "name": name, "states": CompoundOwn::default(), "version": BLOCK_VERSION }
    };
    let palette = compound! {
        "block_palette": list!(layout.palette.iter().map(state)),
        "block_position_data": CompoundOwn::default(),
    };
    let root: CompoundOwn<LE> = compound! {
        "format_version": 1i32,
        "size": list!(layout.size.map(|side| side as i32)),
        "structure": compound! {
            "block_indices": list!([list!(blocks), list!(layout.indices.iter().map(|_| VOID))]),
            "entities": ListOwn::default(),
            "palette": compound! { "default": palette },
        },
        "structure_world_origin": list!([0i32; 3]),
    };
    Ok(root.write_to_vec::<LE>())
}
