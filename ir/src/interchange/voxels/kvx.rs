//! The Build engine's `.kvx` sprites, whose palette has six bits a channel.

use glam::DVec3;
use roxlap_formats::Rgb6;
use roxlap_formats::kvx::{self, Kvx, ParseError, Slab};

use super::bytes::Reader;
use super::codec::{Codec, Sign, Writer};
use super::colors::Indexed;
use super::draft::Draft;
use super::flat::Flat;
use super::{Losses, kv6};
use crate::base::Diagnostic;
use crate::geometry::Bounds;
use crate::program::Model;
use crate::voxel::{Color, GridWriter, Material};

pub(super) const CODEC: Codec = Codec {
    endings: &["kvx"],
    sign: Sign::Consistent(is_kvx),
    read: |input| read(input.bytes),
    writer: Some(Writer { write: |model, output| write(model, &mut output.losses), holds: &[] }),
};

const FORMAT: &str = "Build .kvx";
pub(super) const PALETTE_BYTES: usize = 768;
const LARGEST: [i64; 3] = [256, 255, 256];

/// The format has no mark, so we check that the first offset points just past the tables.
fn is_kvx(bytes: &[u8]) -> bool {
    let mut reader = Reader::new(FORMAT, bytes);
    let mut test = || {
        let _ = reader.u32("")?;
        let [width, depth, _] = reader.extents()?;
        let _ = reader.take(12, "")?;
        Ok::<_, Diagnostic>(width > 0 && i64::from(reader.u32("")?) == 4 * (width + 1) + 2 * width * (depth + 1))
    };
    test().unwrap_or(false)
}

fn read(bytes: &[u8]) -> Result<Draft, Diagnostic> {
    let mut reader = Reader::new(FORMAT, bytes);
    let length = reader.u32("a length")?;
    let [width, depth, height] = reader.section(length, "the first level of detail")?.extents()?;
    reader.take(PALETTE_BYTES, "a palette")?;
    let sprite = kvx::parse(bytes).map_err(|error| {
        let column =
            |x: u32, y: u32| 28 + 4 * (width as usize + 1) + 2 * (x as usize * (depth as usize + 1) + y as usize);
        let (at, expected) = match error {
            ParseError::TooSmall { got } => (got, "a header and a palette".into()),
            ParseError::Truncated { at, need } => (at, format!("{need} more bytes before the palette")),
            ParseError::NonMonotonicOffsets { x, y } => (column(x, y), "offsets that rise".into()),
            ParseError::SlabOverrun { x, y } => (column(x, y), "a column that its slabs fit".into()),
        };
        super::bytes::fault(FORMAT, at, expected)
    })?;
    let mut draft = Draft::new(FORMAT);
    let mut writer = GridWriter::new(0);
    for (x, y, slab) in (0..)
        .zip(&sprite.columns)
        .flat_map(|(x, slice)| (0..).zip(slice).flat_map(move |(y, slabs)| slabs.iter().map(move |slab| (x, y, slab))))
    {
        if i64::from(slab.ztop) + slab.colors.len() as i64 > height {
            return Err(super::bytes::fault(FORMAT, 12, format!("a height that holds the slabs of column ({x}, {y})")));
        }
        for (z, &index) in (i64::from(slab.ztop)..).zip(&slab.colors) {
            let Rgb6 { r, g, b } = sprite.palette[usize::from(index)];
            writer.set([x, height - 1 - z, y], draft.color(widened([r, g, b]))?);
        }
    }
    let pivot =
        kv6::pivot_here([sprite.xpivot, sprite.ypivot, sprite.zpivot].map(|fixed| fixed as i32 as f32 / 256.0), height);
    Ok(draft.with_grid(writer.finish()?, [width, height, depth], Some(pivot)))
}

fn write(model: &Model, losses: &mut Losses) -> Result<Vec<u8>, Diagnostic> {
    let mut flat = Flat::of(model, losses)?;
    let mut halvings = 0;
    let look = |material: &Material| {
        let [red, green, blue] = narrowed(material.color);
        [red, green, blue, 0, 0, 0, 0]
    };
    loop {
        let is_small = (0..3).all(|i| flat.size[i] <= LARGEST[i]);
        let mut own = Losses::default();
        if is_small && let Some(sprite) = encode(&flat, model, look, &mut own)? {
            losses.0.append(&mut own.0);
            losses.note(format!("so large a model, so it has 1/{} of the resolution", 1 << halvings), halvings > 0);
            let is_rounded = |id: &crate::voxel::MaterialId| {
                widened(narrowed(model.palette()[*id].color)) != model.palette()[*id].color
            };
            losses.note(
                "more than 6 bits a channel, so colours are rounded",
                flat.grid.count_by_material().keys().any(is_rounded),
            );
            return Ok(kvx::serialize(&sprite));
        }
        flat = Flat { grid: flat.grid.halved()?, size: flat.size.map(|side| (side + 1) / 2), pivot: flat.pivot / 2.0 };
        halvings += 1;
    }
}

/// `None` if a slice has too many bytes for its offsets.
fn encode(
    flat: &Flat,
    model: &Model,
    look: impl Fn(&Material) -> super::colors::Look,
    losses: &mut Losses,
) -> Result<Option<Kvx>, Diagnostic> {
    const TOP_AND_BOTTOM: u8 = 0x30;
    /// A pivot is written in 256ths, with 32 bits.
    const FARTHEST_PIVOT: u64 = 8_000_000;
    let bounds = Bounds::new([0; 3], flat.size);
    let surface = kv6::encode(&flat.grid, &bounds, DVec3::ZERO, model.palette())?;
    let pivot = kv6::pivot_there(flat.pivot, &bounds);
    kv6::check_reach([pivot], FARTHEST_PIVOT)?;
    losses.note_interior(flat.grid.count() - surface.voxels.len() as u64);
    let meter = &crate::voxel::Meter::after(&flat.grid);
    let shell = flat.grid.outside(&flat.grid.eroded(1, |_| crate::voxel::Reach::Faces, meter)?, meter)?;
    let colors = Indexed::new([&shell].into_iter(), model.palette(), look, losses);
    let mut reader = shell.reader();
    let mut columns = vec![vec![Vec::<Slab>::new(); surface.ysiz as usize]; surface.xsiz as usize];
    for ([x, y], voxel) in kv6::columns(&surface).zip(&surface.voxels) {
        let index = reader.get([x, flat.size[1] - 1 - i64::from(voxel.z), y]).map_or(0, |id| colors.index_of[&id]);
        let slabs = &mut columns[x as usize][y as usize];
        match slabs.last_mut() {
            Some(slab)
                if usize::from(slab.ztop) + slab.colors.len() == usize::from(voxel.z)
                    && (slab.vis ^ voxel.vis) & !TOP_AND_BOTTOM == 0 =>
            {
                slab.vis |= voxel.vis;
                slab.colors.push(index);
            }
            _ => slabs.push(Slab { ztop: voxel.z as u8, vis: voxel.vis, colors: vec![index] }),
        }
    }
    let mut xoffset = vec![4 * (surface.xsiz + 1) + 2 * surface.xsiz * (surface.ysiz + 1)];
    let mut xyoffset = Vec::new();
    for slice in &columns {
        let ends = slice.iter().scan(0, |end, slabs| {
            *end += slabs.iter().map(|slab| 3 + slab.colors.len()).sum::<usize>();
            Some(*end)
        });
        let Ok(offsets) = [0].into_iter().chain(ends).map(u16::try_from).collect::<Result<Vec<_>, _>>() else {
            return Ok(None);
        };
        xoffset.push(xoffset[xoffset.len() - 1] + u32::from(offsets[offsets.len() - 1]));
        xyoffset.push(offsets);
    }
    let [xpivot, ypivot, zpivot] = pivot.map(|part| (256.0 * part).round() as i32 as u32);
    let palette =
        std::array::from_fn(|index| colors.looks.get(index).map_or(Rgb6::default(), |&[r, g, b, ..]| Rgb6 { r, g, b }));
    Ok(Some(Kvx {
        xsiz: surface.xsiz,
        ysiz: surface.ysiz,
        zsiz: surface.zsiz,
        xpivot,
        ypivot,
        zpivot,
        xoffset,
        xyoffset,
        columns,
        palette,
    }))
}

pub(super) fn widened(channels: [u8; 3]) -> Color {
    Color(channels.map(|channel| channel.min(63) << 2))
}

fn narrowed(color: Color) -> [u8; 3] {
    color.0.map(|channel| channel.saturating_add(2) >> 2)
}
