//! Litematica's `.litematic`: named regions, whose indices are packed end to end in 64-bit words.

use glam::DAffine3;
use na_nbt::{CompoundOwn, I64, ListOwn};

use super::DATA_VERSION;
use super::layout::Layout;
use super::nbt::{self, Tag, compound, list};
use super::site::{Site, too_few};
use crate::base::{Diagnostic, limits};
use crate::geometry::{Cell, point};
use crate::interchange::voxels::codec::Output;
use crate::interchange::voxels::draft::Draft;
use crate::program::{Builder, Model};
use crate::sculpt::Patch;
use crate::voxel::Volume;

fn bits_for(states: usize) -> usize {
    states.next_power_of_two().trailing_zeros().max(2) as usize
}

pub(super) fn read(root: &Tag) -> Result<Draft, Diagnostic> {
    let mut site = Site::new(format!("Litematica schematic, version {}", root.number_at("Version")?));
    let regions = root.get("Regions").fields();
    let mut stored = 0;
    for (name, region) in regions {
        let (position, reach) = (region.cell_at("Position")?, region.cell_at("Size")?);
        let size = reach.map(i64::abs);
        Volume::check_size(size)?;
        let legend = site.java_legend(region.get("BlockStatePalette"));
        let (words, bits) = (region.get("BlockStates").numbers(), bits_for(legend.0.len()));
        let count = size.iter().product::<i64>() as u64;
        if (words.len() as u64) < (count * bits as u64).div_ceil(64) {
            return Err(too_few(size));
        }
        let word = |at: u64| words.get(at as usize).map_or(0, |&word| u128::from(word as u64));
        let index = |bit: u64| ((word(bit / 64) | word(bit / 64 + 1) << 64) >> (bit % 64)) as usize & ((1 << bits) - 1);
        let grid = legend.grid(size, (0..count).map(|nth| index(nth * bits as u64)))?;
        stored += grid.bytes();
        if stored > limits::VOXEL_BYTES {
            return Err(limits::too_much_memory());
        }
        // A negative size reaches back from the position.
        let corner = [0, 1, 2].map(|i| position[i] + (reach[i] + 1).min(0));
        let (name, corner) = if regions.len() == 1 { (Builder::ROOT, [0; 3]) } else { (name.as_str(), corner) };
        let part = site.draft.add_part(name, None)?;
        site.draft.parts[part].voxels.push((Patch::writing(grid), DAffine3::from_translation(point(corner))));
        site.draft.size = (regions.len() == 1).then_some(size);
    }
    Ok(site.finish(regions.iter().any(|(_, region)| !region.get("Entities").items().is_empty())))
}

pub(super) fn write(model: &Model, output: &mut Output) -> Result<Vec<u8>, Diagnostic> {
    let layout = Layout::of(model, 1, output)?;
    let bits = bits_for(layout.palette.len() + 1);
    let mut words = vec![0u64; (layout.indices.len() * bits).div_ceil(64) + 1];
    for (bit, &index) in (0..).step_by(bits).zip(&layout.indices) {
        let shifted = u128::from(index) << (bit % 64);
        words[bit / 64] |= shifted as u64;
        words[bit / 64 + 1] |= (shifted >> 64) as u64;
    }
    words.pop();
    let triple = |[x, y, z]: Cell| compound! { "x": x as i32, "y": y as i32, "z": z as i32 };
    let mut region = compound! {
        "Position": triple([0; 3]),
        "Size": triple(layout.size),
        "BlockStatePalette": list!(layout.java_names().map(|name| compound! { "Name": name })),
        "BlockStates": Vec::from_iter(words.into_iter().map(|word| I64::new(word as i64))),
    };
    for key in ["Entities", "TileEntities", "PendingBlockTicks", "PendingFluidTicks"] {
        region.insert(key, ListOwn::default());
    }
    let mut regions = CompoundOwn::default();
    regions.insert(output.stem, region);
    let metadata = compound! {
        "Name": output.stem,
        "Author": "",
        "Description": "",
        "RegionCount": 1i32,
        "TotalBlocks": layout.indices.iter().filter(|&&index| index > 0).count() as i32,
        "TotalVolume": layout.indices.len() as i32,
        "TimeCreated": 0i64,
        "TimeModified": 0i64,
        "EnclosingSize": triple(layout.size),
    };
    let root = compound! {
        "Version": 6i32,
        "SubVersion": 1i32,
        "MinecraftDataVersion": DATA_VERSION,
        "Metadata": metadata,
        "Regions": regions,
    };
    nbt::to_java("", &root)
}
