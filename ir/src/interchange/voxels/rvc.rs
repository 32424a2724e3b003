//! roxlap's `.rvc` flipbooks, in Voxlap's axes.

use glam::DVec3;
use roxlap_formats::voxel_clip::{EncodedFrame, LoopMode, VoxelClip, VoxelFrame, occ_words_per_col};

use super::bytes::Reader;
use super::codec::{Codec, Content, Sign, Writer};
use super::draft::Draft;
use super::flat::{Flat, first_clip, is_unmoved, root_pivot};
use super::{Losses, kv6};
use crate::bake::Baking;
use crate::base::{Diagnostic, limits};
use crate::geometry::{Bounds, Cell};
use crate::program::Model;
use crate::rig::{Animation, PartId};
use crate::voxel::{Grid, GridWriter, Palette};

pub(super) const CODEC: Codec = Codec {
    endings: &["rvc"],
    sign: Sign::Marks(&[b"RVCL"]),
    read: |input| read(input.bytes),
    writer: Some(Writer { write: |model, output| write(model, &mut output.losses), holds: &[Content::Frames] }),
};

const FORMAT: &str = "roxlap .rvc";
/// The most words of columns and colours in all the decoded frames of one file.
pub(super) const MOST_WORDS: u64 = 64 << 20;

pub(super) struct Flipbook {
    /// Each with how long it shows.
    pub(super) frames: Vec<(Grid, u32)>,
    pub(super) size: Cell,
    pub(super) pivot: DVec3,
    pub(super) loops: bool,
}

fn read(bytes: &[u8]) -> Result<Draft, Diagnostic> {
    let reader = Reader::new(FORMAT, bytes);
    let mut allowance = MOST_WORDS;
    let mut draft = Draft::new(format!("{FORMAT}, version {}", bytes.get(4).unwrap_or(&0)));
    let Flipbook { frames, size, pivot, loops } = Flipbook::read(reader, &mut draft, &mut allowance)?;
    Ok(draft.with_frames(frames, size, Some(pivot), loops))
}

fn write(model: &Model, losses: &mut Losses) -> Result<Vec<u8>, Diagnostic> {
    let Some(clip) = first_clip(model, Animation::has_keys, losses) else {
        let Flat { grid, size, pivot } = Flat::of(model, losses)?;
        return Ok(encode(&[(&grid, 100)], &Bounds::new([0; 3], size), pivot, true, model.palette())?.serialize());
    };
    losses.note("parts, so they are merged", model.grids().len() > 1);
    losses.note("curves, so they are baked at 12 frames a second", !clip.tracks.is_empty());
    let is_ready = model.grids().len() == 1 && clip.tracks.is_empty() && is_unmoved(model);
    let baked = (!is_ready)
        .then(|| model.baked(&Baking { animations: Some(vec![clip.name.clone()]), ..Baking::default() }))
        .transpose()?;
    let (model, clip) = baked.as_ref().map_or((model, clip), |baked| (baked, &baked.rig().animations[0]));
    let frames = pages(model, PartId::new(0), clip);
    let reach = frames.iter().filter_map(|(grid, _)| grid.bounds()).fold(super::flat::canvas(model), Bounds::union);
    Ok(encode(&frames, &reach, root_pivot(model), clip.playback.looping, model.palette())?.serialize())
}

/// The grids that a part shows during an animation, each with its duration.
pub(super) fn pages<'a>(model: &'a Model, part: PartId, clip: &Animation) -> Vec<(&'a Grid, u32)> {
    let mut times: Vec<_> =
        [0].into_iter().chain(clip.flips.iter().filter(|flip| flip.part == part).map(|flip| flip.time_ms)).collect();
    times.dedup();
    let ends = times.iter().skip(1).chain([&clip.period_ms]);
    let grid =
        |time: u32| clip.frame_at(part, time.into()).map_or(&model.grids()[part], |frame| &model.frames()[frame]);
    times.iter().zip(ends).map(|(&time, end)| (grid(time), end.saturating_sub(time).max(1))).collect()
}

pub(super) fn encode(
    frames: &[(&Grid, u32)],
    bounds: &Bounds,
    pivot: DVec3,
    loops: bool,
    palette: &Palette,
) -> Result<VoxelClip, Diagnostic> {
    let [width, height, depth] = bounds.size().map(|side| side as u32);
    let dims = [width, depth, height];
    let columns = (width * depth) as usize;
    let words = occ_words_per_col(dims) as usize;
    // Readers refuse a chunk that unpacks to more than 64 MiB.
    if frames.iter().map(|(grid, _)| grid.count() + (columns * (words + 1)) as u64).sum::<u64>() > MOST_WORDS / 4 {
        return Err(limits::exceeded("the frames are too many or too large for a .rvc file", "64 MiB unpacked"));
    }
    let frame = |(grid, _): &(&Grid, u32)| {
        let there = |([x, y, z], id): (Cell, _)| {
            (((z - bounds.min[2]) * i64::from(width) + x - bounds.min[0]) as usize, (bounds.max()[1] - y) as usize, id)
        };
        let mut voxels: Vec<_> = grid.voxels().into_iter().map(there).collect();
        voxels.sort_unstable();
        let mut occupancy = vec![0; columns * words];
        voxels.iter().for_each(|&(column, z, _)| occupancy[column * words + z / 32] |= 1 << (z % 32));
        let color_offsets =
            (0..=columns).map(|column| voxels.partition_point(|voxel| voxel.0 < column) as u32).collect();
        VoxelFrame {
            occupancy,
            colors: voxels.iter().map(|voxel| kv6::packed(palette[voxel.2].color)).collect(),
            color_offsets,
        }
    };
    let lengths = frames.iter().map(|frame| frame.1).collect::<Vec<_>>();
    let mode = if loops { LoopMode::Loop } else { LoopMode::Once };
    let frames: Vec<_> = frames.iter().map(frame).collect();
    let pivot = kv6::pivot_there(pivot, bounds);
    kv6::check_reach([pivot], kv6::FARTHEST_PIVOT)?;
    Ok(VoxelClip::from_frames_auto(dims, pivot, 1.0, mode, &frames, &lengths, lengths[0], 0))
}

/// Parses a flipbook, and returns it with a reader at its frames. We walk the chunks first, to give errors the offsets
/// that `roxlap-formats` omits, and to limit how much it inflates.
pub(super) fn parse<'a>(mut reader: Reader<'a>, allowance: &mut u64) -> Result<(VoxelClip, Reader<'a>), Diagnostic> {
    let mut whole = reader.clone();
    let mut frames = reader.clone();
    let mut contents = [Vec::new(), Vec::new()];
    reader.mark(b"RVCL")?;
    let version = u16::from_le_bytes(reader.array("a version")?);
    if !(1..=2).contains(&version) {
        return Err(reader.fault(2, format!("version 1 or 2, but found {version}")));
    }
    while reader.left() > 0 {
        let tag = reader.array::<4>("a chunk's name")?;
        let is_packed = version == 2 && reader.array::<1>("a chunk's flags")?[0] & 1 == 1;
        let length = reader.u32("a length")?;
        let mut chunk = reader.section(length, &format!("a {} chunk", tag.escape_ascii()))?;
        if &tag == b"FRMS" {
            frames = chunk.clone();
        }
        let words = if is_packed { u64::from(chunk.u32("an unpacked length")?) / 4 } else { 0 };
        *allowance = allowance
            .checked_sub(words)
            .ok_or_else(|| chunk.fault(4, "chunks that unpack to at most 256 MiB in all"))?;
        if let Some(content) =
            [b"META", b"FRMS"].iter().position(|known| **known == tag).map(|index| &mut contents[index])
        {
            let stored = chunk.clone().take(chunk.left(), "its content")?;
            let unpacked = || miniz_oxide::inflate::decompress_to_vec_with_limit(stored, 4 * words as usize + 4);
            *content = if is_packed { unpacked().map_err(|_| chunk.fault(0, "deflated data"))? } else { stored.into() };
        }
    }
    check_counts(&contents).map_err(|_| frames.fault(0, "META and FRMS chunks whose counts fit their lengths"))?;
    let clip = VoxelClip::parse(whole.take(whole.left(), "a flipbook")?);
    clip.map_err(|error| frames.fault(0, format!("sound META and FRMS chunks ({error:?})"))).map(|clip| (clip, frames))
}

/// Checks each count against the data, since `roxlap-formats` allocates for a count before it reads the items.
fn check_counts([meta, frames]: &[Vec<u8>; 2]) -> Result<(), Diagnostic> {
    let mut meta = Reader::new(FORMAT, meta);
    let mut frames = Reader::new(FORMAT, frames);
    let words = (meta.extents()?[2] as usize).div_ceil(32).max(1);
    meta.take(21, "a pivot, a scale, a mode and a time")?;
    for _ in 0..meta.count(limits::FRAMES, "a count of frames")? {
        let is_key = frames.array("a kind of frame")? == [0];
        let (lists, before_each) = if is_key { (3, 0) } else { (frames.u32("a count of columns")?, 4 * (1 + words)) };
        for _ in 0..lists {
            frames.take(before_each, "a column")?;
            frames.u32("a count").and_then(|count| frames.take(4 * u64::from(count), "words"))?;
        }
    }
    Ok(())
}

impl Flipbook {
    pub(super) fn read(reader: Reader, draft: &mut Draft, allowance: &mut u64) -> Result<Self, Diagnostic> {
        let (clip, place) = parse(reader, allowance)?;
        let size = [0, 2, 1].map(|i| i64::from(clip.dims[i]));
        let words = occ_words_per_col(clip.dims) as usize;
        let is_sound = (1..=limits::FRAMES).contains(&clip.frames.len())
            && size.iter().all(|side| (1..=limits::EXTENT).contains(side));
        if !is_sound || !clip.pivot.iter().all(|part| part.abs() <= 1e6) {
            return Err(place.fault(
                0,
                format!(
                    "1 to {} frames of at most {} cells a side, with a finite pivot",
                    limits::FRAMES,
                    limits::EXTENT
                ),
            ));
        }
        let mut columns = Vec::<(&[u32], &[u32])>::new();
        let mut frames = Vec::new();
        for (index, frame) in clip.frames.iter().enumerate() {
            let unsound = || place.fault(0, format!("columns that fit their colours in frame {index}"));
            match frame {
                EncodedFrame::Key(key) => {
                    key.validate(clip.dims).map_err(|_| unsound())?;
                    let colors = key
                        .color_offsets
                        .windows(2)
                        .map(|pair| key.colors.get(pair[0] as usize..pair[1] as usize).unwrap_or_default());
                    columns = key.occupancy.chunks(words).zip(colors).collect();
                }
                EncodedFrame::Delta(changes) => changes.iter().try_for_each(|change| {
                    columns
                        .get_mut(change.col as usize)
                        .map(|column| *column = (&change.occ, &change.colors))
                        .ok_or_else(unsound)
                })?,
            }
            let cost = 1000 + columns.iter().map(|(bits, colors)| (bits.len() + colors.len()) as u64).sum::<u64>();
            *allowance = allowance
                .checked_sub(cost)
                .ok_or_else(|| place.fault(0, "frames that decode to at most 256 MiB in all"))?;
            let mut writer = GridWriter::new(0);
            for (column, (bits, colors)) in (0..).zip(&columns).filter(|(_, (_, colors))| !colors.is_empty()) {
                let depths =
                    (0..size[1]).filter(|&z| bits.get(z as usize / 32).is_some_and(|word| word >> (z % 32) & 1 == 1));
                for (z, &color) in depths.zip(*colors) {
                    writer
                        .set([column % size[0], size[1] - 1 - z, column / size[0]], draft.color(kv6::unpacked(color))?);
                }
            }
            frames.push((writer.finish()?, clip.durations.get(index).copied().unwrap_or(clip.default_frame_ms)));
        }
        if clip.loop_mode == LoopMode::PingPong {
            let back: Vec<_> = frames[1..].iter().rev().skip(1).cloned().collect();
            frames.extend(back);
        }
        Ok(Self { frames, size, pivot: kv6::pivot_here(clip.pivot, size[1]), loops: clip.loop_mode != LoopMode::Once })
    }
}
