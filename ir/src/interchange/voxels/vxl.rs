//! Voxlap's `.vxl` maps, and Ace of Spades', which are the same columns without a header.
//!
//! A column is a chain of spans from the sky down. Each has four bytes (its length in words, or 0 for the last; the
//! first and last z of its top colours; and where the air above it starts), then those colours, then the ones that end
//! at the next span's air. The solid between them has no colour. `roxlap-formats` reads no headerless map, so both
//! are read here.

use super::Losses;
use super::bytes::{Reader, put};
use super::codec::{Codec, Sign, Writer};
use super::draft::Draft;
use super::flat::Flat;
use super::kv6::{packed, unpacked};
use crate::base::Diagnostic;
use crate::geometry::{Bounds, Cell};
use crate::program::Model;
use crate::voxel::{Color, Grid, GridWriter};

pub(super) const CODEC: Codec = Codec {
    endings: &["vxl"],
    sign: Sign::Marks(&[&MARK]),
    read: |input| read(input.bytes),
    writer: Some(Writer { write: |model, output| write(model, &mut output.losses), holds: &[] }),
};

const MARK: [u8; 4] = [0x00, 0x20, 0x07, 0x09];
const VOXLAP: &str = "Voxlap .vxl";
const VOXLAP_HEIGHT: i64 = 256;
pub(super) const ACE_OF_SPADES_SIZE: Cell = [512, 64, 512];
/// What a buried voxel without a colour is given.
const EARTH: Color = Color([0x67, 0x40, 0x28]);
/// What fills the lowest layer of an Ace of Spades map, which must be solid.
const WATER: Color = Color([0x2c, 0x5c, 0x9c]);

pub(super) enum Run<'a> {
    Colored(i64, &'a [[u8; 4]]),
    Buried(std::ops::Range<i64>),
}

fn read(bytes: &[u8]) -> Result<Draft, Diagnostic> {
    let mut reader = Reader::new(VOXLAP, bytes);
    reader.mark(&MARK)?;
    let mut side = || reader.count(crate::base::limits::EXTENT as usize, "an extent").map(|side| side as i64);
    let size = [side()?, VOXLAP_HEIGHT, side()?];
    reader.take(96, "a camera")?;
    read_columns(reader, size, VOXLAP)
}

pub(super) fn read_columns(
    mut reader: Reader,
    size @ [width, height, depth]: Cell,
    format: &str,
) -> Result<Draft, Diagnostic> {
    let mut ahead = reader.clone();
    (0..width * depth).try_for_each(|_| column(&mut ahead, height, |_| Ok(())))?;
    let mut draft = Draft::new(format);
    let mut colored = GridWriter::new(0);
    let mut grid = Grid::default();
    let earth = draft.color(EARTH)?;
    for (z, x) in (0..depth).flat_map(|z| (0..width).map(move |x| (z, x))) {
        column(&mut reader, height, |run| match run {
            Run::Buried(span) => {
                Ok(grid.fill_box(&Bounds::new([x, height - span.end, z], [1, span.end - span.start, 1]), Some(earth))?)
            }
            Run::Colored(first, colors) => (first..).zip(colors).try_for_each(|(down, &color)| {
                draft.color(unpacked(u32::from_le_bytes(color))).map(|id| colored.set([x, height - 1 - down, z], id))
            }),
        })?;
    }
    grid.settle();
    let mut whole = colored.finish()?;
    whole.overlay(grid)?;
    Ok(draft.with_grid(whole, size, None))
}

pub(super) fn column<'a>(
    reader: &mut Reader<'a>,
    height: i64,
    mut visit: impl FnMut(Run<'a>) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let mut header = reader.array::<4>("a span")?.map(i64::from);
    loop {
        let [words, first, last, _] = header;
        let top = last + 1 - first;
        let at = reader.at;
        // roxlap ends a column that has air at the bottom with a span whose count of colours is negative.
        if words == 0 && top < 0 {
            return Ok(());
        }
        if top < 0 || last >= height || (words > 0 && words - 1 < top) {
            return Err(reader.fault(4, format!("a span whose colours fit it, within a height of {height}")));
        }
        let (colors, _) = reader.take(4 * if words == 0 { top } else { words - 1 }, "colours")?.as_chunks::<4>();
        let (upper, lower) = colors.split_at(top as usize);
        if words > 0 {
            header = reader.array::<4>("a span")?.map(i64::from);
        }
        let lower_start = if words == 0 { height } else { header[3] } - lower.len() as i64;
        if lower_start <= last || (words > 0 && header[3] > height.min(header[1])) {
            return Err(reader.fault(reader.at - at + 4, "spans that go down the column in order"));
        }
        [Run::Colored(first, upper), Run::Buried(last + 1..lower_start), Run::Colored(lower_start, lower)]
            .into_iter()
            .try_for_each(&mut visit)?;
        if words == 0 {
            return Ok(());
        }
    }
}

fn write(model: &Model, losses: &mut Losses) -> Result<Vec<u8>, Diagnostic> {
    let mut flat = Flat::of(model, losses)?;
    let mut bytes = Vec::new();
    losses.note("a pivot", flat.pivot != glam::DVec3::ZERO);
    let is_headerless = flat.size == ACE_OF_SPADES_SIZE;
    if !is_headerless {
        let mut halvings = 0;
        while flat.grid.bounds().is_some_and(|bounds| bounds.end[1] > VOXLAP_HEIGHT) {
            (flat.grid, flat.size, halvings) =
                (flat.grid.halved()?, flat.size.map(|side| (side + 1) / 2), halvings + 1);
        }
        losses.note(format!("more than 256 layers, so it has 1/{} of the resolution", 1 << halvings), halvings > 0);
        let side = (flat.size[0].max(flat.size[2]) as u64).next_power_of_two() as i64;
        flat.size = [side, VOXLAP_HEIGHT, side];
        bytes.extend(MARK);
        put(&mut bytes, [side; 2]);
        // The camera's place, and its right, down and forward directions.
        let camera = [side as f64 / 2.0, side as f64 / 2.0, -1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, -1.0, 0.0];
        bytes.extend(camera.into_iter().flat_map(f64::to_le_bytes));
    }
    let [width, height, depth] = flat.size;
    let mut reader = flat.grid.reader();
    let mut is_flooded = false;
    let bounds = flat.grid.bounds().unwrap_or(Bounds::new([0; 3], [0; 3]));
    let map = Bounds::new([0; 3], flat.size);
    let mut cells = Vec::new();
    for (z, x) in (0..depth).flat_map(|z| (0..width).map(move |x| (z, x))) {
        let top = if bounds.contains([x, bounds.min[1], z]) { bounds.end[1] } else { 0 };
        cells.clear();
        cells.resize((height - top) as usize, None);
        cells.extend((0..top).rev().map(|y| {
            let color = model.palette()[reader.get([x, y, z])?].color;
            let mut sides = crate::voxel::Reach::Faces.offsets().map(|side| crate::geometry::beside([x, y, z], side));
            Some(
                (color != EARTH
                    || y == height - 1
                    || sides.any(|next| map.contains(next) && !reader.is_occupied(next)))
                .then_some(color),
            )
        }));
        if let Some(bottom @ None) = cells.last_mut().filter(|_| is_headerless) {
            (*bottom, is_flooded) = (Some(Some(WATER)), true);
        }
        encode_column(&cells, &mut bytes);
        if bytes.len() > 4 * super::MOST_BYTES {
            return Err(crate::base::limits::exceeded("there are too many voxels for a .vxl file", "1 GiB"));
        }
    }
    losses.note("gaps in the lowest layer of an Ace of Spades map, so they are water", is_flooded);
    Ok(bytes)
}

/// Each cell from the top is air, or solid with or without a colour. One that has air above it has a colour.
fn encode_column(cells: &[Option<Option<Color>>], bytes: &mut Vec<u8>) {
    /// A span's length in words must fit a byte.
    const MOST_COLORS: usize = 127;
    let run = |from: usize, most: usize, test: fn(&Option<Option<Color>>) -> bool| {
        from + cells[from..].iter().take(most).take_while(|cell| test(cell)).count()
    };
    let is_colored = |cell: &Option<Option<Color>>| matches!(cell, Some(Some(_)));
    let mut air = 0;
    loop {
        let first = run(air, usize::MAX, Option::is_none);
        if first == cells.len() {
            return bytes.extend([0, 255, 253, air as u8]);
        }
        let buried = run(first, MOST_COLORS, is_colored);
        let lower = run(buried, usize::MAX, |cell| *cell == Some(None));
        // Colours that do not end at air start the next span instead.
        let end =
            Some(run(lower, MOST_COLORS, is_colored)).filter(|&end| cells.get(end) == Some(&None)).unwrap_or(lower);
        let colors = cells[first..buried].iter().chain(&cells[lower..end]).flatten().flatten();
        let words = if end == cells.len() { 0 } else { 1 + buried - first + end - lower };
        bytes.extend([words, first, buried.wrapping_sub(1), air].map(|byte| byte as u8));
        bytes.extend(colors.flat_map(|&color| packed(color).to_le_bytes()));
        if words == 0 {
            return;
        }
        air = end;
    }
}
