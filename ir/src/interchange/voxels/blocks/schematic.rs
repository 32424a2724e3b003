//! WorldEdit's files: Sponge's `.schem` in versions 1 to 3, and MCEdit's older `.schematic`.

use indexmap::IndexSet;
use na_nbt::{CompoundOwn, I32};

use super::DATA_VERSION;
use super::layout::Layout;
use super::nbt::{self, Tag, compound, damaged};
use super::site::{Legend, Site};
use super::table::Block;
use crate::base::Diagnostic;
use crate::geometry::Cell;
use crate::interchange::voxels::codec::Output;
use crate::interchange::voxels::draft::Draft;
use crate::program::Model;

const MOST_STATES: usize = 1 << 20;

pub(super) fn read(root: &Tag) -> Result<Draft, Diagnostic> {
    // They are unsigned, in a signed tag.
    let side = |key| root.number_at(key).map(|side| if side < 0 { side & 0xffff } else { side });
    let size = [side("Width")?, side("Height")?, side("Length")?];
    if let Tag::Bytes(ids) = root.get("Blocks") {
        return read_numbered(root, ids, size);
    }
    let mut site = Site::new(format!("Sponge schematic, version {}", root.number_at("Version").unwrap_or(1)));
    let (holder, data) = if root.has("Blocks") { (root.get("Blocks"), "Data") } else { (root, "BlockData") };
    let mut legend = Legend(Vec::new());
    for (state, index) in holder.get("Palette").fields() {
        let index = match *index {
            Tag::Number(index) if (index as u64) < MOST_STATES as u64 => index as usize,
            _ => return Err(damaged(format!("its palette has no usable index for `{}`", state.escape_debug()))),
        };
        legend.0.resize(legend.0.len().max(index + 1), None);
        legend.0[index] = site.java_material(state);
    }
    // Each index has seven bits to a byte, lowest first. The top bit says that another byte follows.
    let indices = holder.get(data).bytes().split_inclusive(|byte| byte & 0x80 == 0);
    let indices = indices.map(|bytes| bytes.iter().rfold(0, |index, byte| index << 7 | usize::from(byte & 0x7f)));
    Ok(site.finish_with(legend.grid(size, indices)?, size, root.get("Entities")))
}

fn read_numbered(root: &Tag, ids: &[u8], size: Cell) -> Result<Draft, Diagnostic> {
    let [data, high] = ["Data", "AddBlocks"].map(|key| root.get(key).bytes());
    let states = ids.iter().enumerate().map(|(at, &id)| {
        let high = high.get(at / 2).map_or(0, |pair| pair >> (at % 2 * 4) & 15);
        (usize::from(high) << 8 | usize::from(id)) << 4 | usize::from(data.get(at).map_or(0, |data| data & 15))
    });
    let mut site = Site::new("MCEdit schematic");
    let mut legend = Legend(vec![None; 1 << 16]);
    for state in IndexSet::<_, rustc_hash::FxBuildHasher>::from_iter(states.clone()) {
        let id = (state >> 4).to_string();
        let block = Block::named(&format!("{id}:{}", state & 15)).or(Block::named(&id));
        legend.0[state] = site.material(&format!("number {id}"), block);
    }
    Ok(site.finish_with(legend.grid(size, states)?, size, root.get("Entities")))
}

/// Version 2, which old and new tools read.
pub(super) fn write(model: &Model, output: &mut Output) -> Result<Vec<u8>, Diagnostic> {
    let layout = Layout::of(model, 1, output)?;
    let mut palette = CompoundOwn::default();
    layout.java_names().zip(0i32..).for_each(|(name, index)| drop(palette.insert(&name, index)));
    let mut data = Vec::with_capacity(layout.indices.len());
    for &index in &layout.indices {
        if index < 0x80 { data.push(index as i8) } else { data.extend([(index | 0x80) as i8, (index >> 7) as i8]) }
    }
    let [width, height, length] = layout.size.map(|side| side as i16);
    let [x, y, z] = layout.offset.map(|at| at as i32);
    let root = compound! {
        "Version": 2i32,
        "DataVersion": DATA_VERSION,
        "Metadata": compound! { "WEOffsetX": x, "WEOffsetY": y, "WEOffsetZ": z },
        "Width": width,
        "Height": height,
        "Length": length,
        "Offset": [I32::new(0); 3],
        "PaletteMax": layout.palette.len() as i32 + 1,
        "Palette": palette,
        "BlockData": data,
    };
    nbt::to_java("Schematic", &root)
}
