//! Qubicle's `.qb`: named boxes of colours, with y up and either handedness.

use glam::DAffine3;

use super::Losses;
use super::bytes::{Reader, put};
use super::codec::{Codec, Sign, Writer};
use super::draft::Draft;
use super::flat::Resting;
use crate::base::{Diagnostic, limits};
use crate::geometry::{Bounds, point};
use crate::program::Model;
use crate::sculpt::Patch;
use crate::voxel::{Color, GridWriter};

pub(super) const CODEC: Codec = Codec {
    endings: &["qb"],
    sign: Sign::Plausible(is_qubicle),
    read: |input| read(input.bytes),
    writer: Some(Writer { write: |model, output| write(model, &mut output.losses), holds: &[] }),
};

const FORMAT: &str = "Qubicle .qb";
const VERSION: [u8; 4] = [1, 1, 0, 0];
/// Codes in compressed data. `RUN` is followed by a count and a colour, and `NEXT_SLICE` ends a slice.
const RUN: u32 = 2;
const NEXT_SLICE: u32 = 6;
/// The most voxels that one file may expand to.
const MOST_VOXELS: u64 = 200_000_000;

/// Writers put all sorts of things in the version, so we go by the four flags and the count of matrices after it.
fn is_qubicle(bytes: &[u8]) -> bool {
    let mut reader = Reader::new(FORMAT, bytes);
    let has_flags = reader.take(4, "").is_ok() && (0..4).all(|_| reader.count(1, "").is_ok());
    let has_matrix = has_flags && reader.count(limits::PARTS, "").is_ok_and(|count| count > 0);
    let has_name = has_matrix && reader.array("").and_then(|[length]| reader.take(length, "")).is_ok();
    bytes.starts_with(&VERSION) || has_name && reader.extents().is_ok_and(|size| !size.contains(&0))
}

fn read(bytes: &[u8]) -> Result<Draft, Diagnostic> {
    let mut reader = Reader::new(FORMAT, bytes);
    let [major, minor, ..] = reader.array::<4>("a version")?;
    let mut draft = Draft::new(format!("{FORMAT}, version {major}.{minor}"));
    let mut flag = |what| reader.count(1, what).map(|flag| flag == 1);
    let [is_bgra, is_right_handed, is_compressed, _] =
        [flag("a colour order")?, flag("a handedness")?, flag("a compression")?, flag("a kind of mask")?];
    let mut voxels = 0;
    let mut stored = 0;
    for _ in 0..reader.count(limits::PARTS, "a count of matrices")? {
        let [length] = reader.array("the length of a name")?;
        let part = draft.add_part(&String::from_utf8_lossy(reader.take(length, "a name")?), None)?;
        let [width, height, depth] = reader.extents()?;
        let mut corner =
            [reader.i32("a position")?, reader.i32("a position")?, reader.i32("a position")?].map(i64::from);
        let mut writer = GridWriter::new(0);
        for slice in 0..depth {
            let z = if is_right_handed { slice } else { depth - 1 - slice };
            let mut place = 0;
            while is_compressed || place < width * height {
                let (count, word) = match reader.u32("a colour")? {
                    NEXT_SLICE if is_compressed => break,
                    RUN if is_compressed => (i64::from(reader.u32("a count")?), reader.u32("a colour")?),
                    word => (1, word),
                };
                let [first, green, third, alpha] = word.to_le_bytes();
                voxels += if alpha > 0 { count as u64 } else { 0 };
                if place + count > width * height || voxels > MOST_VOXELS {
                    return Err(reader.fault(
                        4,
                        format!(
                            "at most {width}×{height} cells in a slice, and {} voxels in all",
                            limits::grouped(MOST_VOXELS)
                        ),
                    ));
                }
                if alpha > 0 {
                    let material =
                        draft.color(Color(if is_bgra { [third, green, first] } else { [first, green, third] }))?;
                    (place..place + count).for_each(|place| writer.set([place % width, place / width, z], material));
                }
                place += count;
            }
        }
        corner[2] = if is_right_handed { corner[2] } else { -corner[2] - depth };
        let grid = writer.finish()?;
        stored += grid.bytes();
        if stored > limits::VOXEL_BYTES {
            return Err(limits::too_much_memory());
        }
        draft.parts[part].voxels.push((Patch::writing(grid), DAffine3::from_translation(point(corner))));
    }
    Ok(draft)
}

fn write(model: &Model, losses: &mut Losses) -> Result<Vec<u8>, Diagnostic> {
    let rig = model.rig();
    let resting = Resting::new(model)?;
    let mut bytes = VERSION.to_vec();
    losses.note_motion(model);
    losses.note(
        "pivots or parents",
        rig.parts.iter().any(|part| part.parent.is_some() || part.pivot != glam::DVec3::ZERO),
    );
    let parts: Vec<_> = rig.part_ids().map(|part| resting.part(part, None)).collect::<Result<_, _>>()?;
    let reach = parts.iter().filter_map(|(grid, origin)| Some(grid.bounds()?.shifted(*origin))).reduce(Bounds::union);
    let shift = reach.into_iter().fold(model.volume(), Bounds::union).min.map(|min| -min);
    put(&mut bytes, [0, 1, 1, 0, rig.parts.len() as i64]);
    for (part, (grid, origin)) in rig.parts.iter().zip(&parts) {
        let bounds = grid.bounds().unwrap_or(Bounds::new([0, 1, 2].map(|i| -origin[i] - shift[i]), [1; 3]));
        let mut reader = grid.reader();
        bytes.push(part.name.len() as u8);
        bytes.extend(part.name.as_bytes());
        put(&mut bytes, bounds.size().into_iter().chain(bounds.shifted(*origin).shifted(shift).min));
        for z in bounds.along(2) {
            let word = |Color([red, green, blue])| i64::from(u32::from_le_bytes([red, green, blue, u8::MAX]));
            let cells = bounds.along(1).flat_map(|y| bounds.along(0).map(move |x| [x, y, z]));
            let words: Vec<_> =
                cells.map(|cell| reader.get(cell).map_or(0, |id| word(model.palette()[id].color))).collect();
            for run in words.chunk_by(|a, b| a == b) {
                if run.len() > 3 {
                    put(&mut bytes, [RUN.into(), run.len() as i64, run[0]])
                } else {
                    put(&mut bytes, run.iter().copied())
                }
            }
            put(&mut bytes, [NEXT_SLICE.into()]);
        }
    }
    Ok(bytes)
}
