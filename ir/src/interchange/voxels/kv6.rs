//! Voxlap's `.kv6` sprites, which store only the surface. Voxlap's z is down: (x, y, z) there is (x, −z, y) here.

use glam::DVec3;
use roxlap_formats::kv6::{self, Kv6, Voxel};

use super::Losses;
use super::bytes::Reader;
use super::codec::{Codec, Sign, Writer};
use super::draft::Draft;
use super::flat::Flat;
use crate::base::{Diagnostic, limits};
use crate::geometry::{Bounds, Cell};
use crate::program::Model;
use crate::voxel::{Color, Grid, GridWriter, MEMBER, Meter, Palette, Reach};

pub(super) const CODEC: Codec = Codec {
    endings: &["kv6"],
    sign: Sign::Marks(&[b"Kvxl"]),
    read: |input| read(input.bytes),
    writer: Some(Writer { write: |model, output| write(model, &mut output.losses), holds: &[] }),
};

pub(super) const FORMAT: &str = "Voxlap .kv6";

pub(super) struct Sprite {
    pub(super) grid: Grid,
    pub(super) size: Cell,
    pub(super) pivot: DVec3,
}

fn read(bytes: &[u8]) -> Result<Draft, Diagnostic> {
    let mut draft = Draft::new(FORMAT);
    let Sprite { grid, size, pivot } = Sprite::of(&parse(Reader::new(FORMAT, bytes))?, &mut draft)?;
    Ok(draft.with_grid(grid, size, Some(pivot)))
}

fn write(model: &Model, losses: &mut Losses) -> Result<Vec<u8>, Diagnostic> {
    let Flat { grid, size, pivot } = Flat::of(model, losses)?;
    let sprite = encode(&grid, &Bounds::new([0; 3], size), pivot, model.palette())?;
    losses.note_interior(grid.count() - sprite.voxels.len() as u64);
    Ok(kv6::serialize(&sprite))
}

/// Checks what the crate's parser takes on trust: that the columns add up, and stay within the extents.
pub(super) fn parse(mut reader: Reader) -> Result<Kv6, Diagnostic> {
    let mut whole = reader.clone();
    reader.mark(b"Kvxl")?;
    let [width, depth, height] = reader.extents()?;
    let _ = reader.point("a pivot")?;
    let count = reader.u32("a count of voxels")?;
    let (voxels, _) = reader.take(8 * u64::from(count), "voxels")?.as_chunks::<8>();
    if let Some(index) = voxels.iter().position(|voxel| i64::from(u16::from_le_bytes([voxel[4], voxel[5]])) >= height) {
        return Err(reader.fault(8 * (voxels.len() - index) - 4, format!("a z below {height}")));
    }
    reader.take(4 * width, "a table of slices")?;
    let (columns, _) = reader.take(2 * width * depth, "a table of columns")?.as_chunks::<2>();
    if columns.iter().map(|&length| u64::from(u16::from_le_bytes(length))).sum::<u64>() != u64::from(count) {
        return Err(reader.fault(2 * columns.len(), format!("columns that add up to {count} voxels")));
    }
    kv6::parse(whole.take(whole.left(), "a sprite")?).map_err(|error| reader.fault(0, error))
}

/// The surface of the voxels within a box, with the faces that show and a normal for each. A closed cavity counts as
/// solid, so that a shell gives the same as the solid that it came from.
pub(super) fn encode(grid: &Grid, bounds: &Bounds, pivot: DVec3, palette: &Palette) -> Result<Kv6, Diagnostic> {
    let meter = &Meter::after(grid);
    let [width, height, depth] = bounds.size();
    let mut solid = grid.cavities(meter)?;
    solid.fill_set(grid, Some(MEMBER))?;
    let mut voxels = grid.outside(&grid.eroded(1, |_| Reach::Faces, meter)?, meter)?.voxels();
    voxels.sort_unstable_by_key(|&([x, y, z], _)| (x, z, -y));
    let mut columns = vec![vec![0u16; depth as usize]; width as usize];
    voxels.iter().for_each(|([x, _, z], _)| columns[(x - bounds.min[0]) as usize][(z - bounds.min[2]) as usize] += 1);
    let [xpiv, ypiv, zpiv] = pivot_there(pivot, bounds);
    check_reach([[xpiv, ypiv, zpiv]], FARTHEST_PIVOT)?;
    let mut sprite = Kv6 {
        xsiz: width as u32,
        ysiz: depth as u32,
        zsiz: height as u32,
        xpiv,
        ypiv,
        zpiv,
        voxels: voxels
            .iter()
            .map(|&([_, y, _], id)| Voxel {
                col: packed(palette[id].color),
                z: (bounds.max()[1] - y) as u16,
                vis: 0,
                dir: 0,
            })
            .collect(),
        xlen: columns.iter().map(|slice| slice.iter().copied().map(u32::from).sum()).collect(),
        ylen: columns,
        palette: None,
    };
    let reader = std::cell::RefCell::new(solid.reader());
    sprite.recompute_surface(|x, y, z| {
        reader.borrow_mut().is_occupied([
            bounds.min[0] + i64::from(x),
            bounds.max()[1] - i64::from(z),
            bounds.min[2] + i64::from(y),
        ])
    });
    Ok(sprite)
}

impl Sprite {
    pub(super) fn of(sprite: &Kv6, draft: &mut Draft) -> Result<Self, Diagnostic> {
        let size = [sprite.xsiz, sprite.zsiz, sprite.ysiz].map(i64::from);
        let mut writer = GridWriter::new(0);
        for ([x, y], voxel) in columns(sprite).zip(&sprite.voxels) {
            writer.set([x, size[1] - 1 - i64::from(voxel.z), y], draft.color(unpacked(voxel.col))?);
        }
        Ok(Self { grid: writer.finish()?, size, pivot: pivot_here([sprite.xpiv, sprite.ypiv, sprite.zpiv], size[1]) })
    }
}

/// The column of each voxel, in order.
pub(super) fn columns(sprite: &Kv6) -> impl Iterator<Item = [i64; 2]> {
    let slices = (0..).zip(&sprite.ylen);
    slices.flat_map(|(x, slice)| {
        (0..).zip(slice).flat_map(move |(y, &length)| std::iter::repeat_n([x, y], length.into()))
    })
}

pub(super) fn pivot_there(pivot: DVec3, bounds: &Bounds) -> [f32; 3] {
    [pivot.x - bounds.min[0] as f64, pivot.z - bounds.min[2] as f64, bounds.end[1] as f64 - pivot.y]
        .map(|part| part as f32)
}

/// Our readers take a pivot that is farther away for damage.
pub(super) const FARTHEST_PIVOT: u64 = 1_000_000;

/// Refuses to write a pivot that could not be read back.
pub(super) fn check_reach(points: impl IntoIterator<Item = [f32; 3]>, farthest: u64) -> Result<(), Diagnostic> {
    let Some(reach) = points.into_iter().flatten().map(f32::abs).find(|&reach| reach > farthest as f32) else {
        return Ok(());
    };
    let message =
        format!("a pivot lies {} voxels away, which is too far for this format", limits::grouped(reach as u64));
    Err(limits::exceeded(&message, limits::grouped(farthest)).with_hint("move the pivot nearer to the voxels"))
}

pub(super) fn pivot_here(pivot: [f32; 3], height: i64) -> DVec3 {
    // The shortest decimal that is this f32 is the one that its author meant.
    let [x, y, z] = pivot.map(|part| part.to_string().parse().unwrap_or(0.0));
    DVec3::new(x, ((height as f64 - z) * 1e9).round() / 1e9, y)
}

/// A colour as a Voxlap word, with neutral brightness in the top byte.
pub(super) fn packed(Color([red, green, blue]): Color) -> u32 {
    u32::from_be_bytes([0x80, red, green, blue])
}

pub(super) fn unpacked(word: u32) -> Color {
    let [_, red, green, blue] = word.to_be_bytes();
    Color([red, green, blue])
}

impl Losses {
    pub(super) fn note_interior(&mut self, count: u64) {
        self.note(
            format!("an interior, so it leaves out {}", crate::base::limits::counted(count, "buried voxel")),
            count > 0,
        );
    }
}
