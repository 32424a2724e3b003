//! Voxlap's `.kfa` rigs. The limbs are the separate pieces of a `.kv6`, in the order that a scan meets them, each with
//! its origin at its lowest corner there. Hinges past the last limb carry no voxels.

use std::f64::consts::TAU;

use glam::{DAffine3, DMat3, DVec3};
use roxlap_formats::kfa::{self, Hinge, Kfa};

use super::Companion;
use super::bytes::Reader;
use super::codec::{Codec, Content, Output, Sign, Writer};
use super::draft::Draft;
use super::flat::{first_clip, is_unmoved};
use super::kv6::{self, Sprite};
use super::skeleton::{self, Bone, Timeline, here, there};
use crate::base::{Diagnostic, limits};
use crate::geometry::{Bounds, CellMap, point};
use crate::program::Model;
use crate::rig::{JointId, JointKind};
use crate::sculpt::Patch;
use crate::voxel::{Grid, MEMBER, Meter, Reach, SPACE};

pub(super) const CODEC: Codec = Codec {
    endings: &["kfa"],
    sign: Sign::Marks(&[b"Kwlk"]),
    read: |input| read(input.bytes, input.companion),
    writer: Some(Writer { write, holds: &[Content::Joints] }),
};

const FORMAT: &str = "Voxlap .kfa";
const UNITS_IN_A_TURN: f64 = 65_536.0;
const HINGE_BYTES: usize = 64;

fn read(bytes: &[u8], companion: Companion) -> Result<Draft, Diagnostic> {
    let mut reader = Reader::new(FORMAT, bytes);
    let mut draft = Draft::new(FORMAT);
    reader.mark(b"Kwlk")?;
    let length = reader.count(255, "the length of a name")?;
    let name = String::from_utf8_lossy(reader.take(length, "the name of a .kv6")?);
    let count = reader.count(limits::PARTS, "a count of hinges")?;
    let first_hinge = reader.clone();
    reader.take(HINGE_BYTES * count, "hinges")?;
    for (bytes_each, what) in [(2 * count as u64, "poses"), (8, "a sequence")] {
        let entries = reader.u32("a count")?;
        reader.take(bytes_each * u64::from(entries), what)?;
    }
    let rig = kfa::parse(bytes).map_err(|error| first_hinge.fault(0, format!("hinges that form a tree ({error})")))?;
    if !rig.hinges.iter().all(skeleton::is_sound) {
        return Err(first_hinge.fault(0, "hinges within a million voxels"));
    }
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches('\0');
    let sprite = kv6::parse(Reader::new(kv6::FORMAT, &companion(name)?)).map_err(|error| super::about(name, error))?;
    let sprite = Sprite::of(&sprite, &mut draft)?;
    let mut limbs = limbs(&sprite.grid)?.into_iter();
    // A limb that hangs from a bare hinge and never turns is how we write the pieces of one part.
    let limb_count = limbs.len();
    let is_rigid = |index: usize, hinge: &Hinge| {
        let is_piece = index < limb_count && usize::try_from(hinge.parent).is_ok_and(|parent| parent >= limb_count);
        hinge.htype != 0 || is_piece && hinge.vmin == hinge.vmax && rig.frmval.iter().all(|pose| pose[index] == 0)
    };

    let turned = |hinge: &Hinge, units: i16| {
        let turn = DMat3::from_axis_angle(
            here(hinge.v[1]).normalize_or(DVec3::X),
            if hinge.htype == 0 { angle(units.into()) } else { 0.0 },
        );
        DAffine3::from_mat3_translation(turn * skeleton::alignment(hinge).transpose(), here(hinge.p[1]))
            * DAffine3::from_translation(-here(hinge.p[0]))
    };
    let bone = |(index, hinge): (usize, &Hinge)| {
        let limb = limbs.next();
        let parent = usize::try_from(hinge.parent).ok();
        let corner = limb.as_ref().map(|(_, bounds)| corner(bounds));
        let rest = if parent.is_some() {
            turned(hinge, 0)
        } else {
            DAffine3::from_translation(corner.unwrap_or(-here(hinge.p[0])))
        };
        let range = (hinge.vmin != hinge.vmax).then(|| {
            [0, hinge.vmax.wrapping_sub(hinge.vmin) as u16].map(|past| angle(i32::from(hinge.vmin) + i32::from(past)))
        });
        Bone {
            name: String::new(),
            parent,
            rest,
            anchor: if parent.is_some() { here(hinge.p[1]) } else { sprite.pivot },
            hinge: Some((here(hinge.v[1]), range)).filter(|_| !is_rigid(index, hinge)),
            is_rigid: is_rigid(index, hinge),
            voxels: Vec::from_iter(
                limb.zip(corner).map(|((grid, _), corner)| (Patch::writing(grid), DAffine3::from_translation(-corner))),
            ),
            flipbook: None,
        }
    };
    let bones = rig.hinges.iter().enumerate().map(bone).collect();
    if limbs.next().is_some() {
        draft.warn("the .kv6 has more pieces than there are hinges, and the others are left out");
    }
    let timelines = Timeline::all_in("play", &rig.seq, rig.frmval.len(), &mut draft);
    skeleton::add_to(&mut draft, bones, &timelines, |_, pose, bone| turned(&rig.hinges[bone], rig.frmval[pose][bone]))?;
    Ok(draft)
}

/// Writes the rig and its sprite. A part gets a hinge for each turning joint, or one still hinge if it has none. Its
/// pieces are fixed to the last of those hinges.
fn write(model: &Model, output: &mut Output) -> Result<Vec<u8>, Diagnostic> {
    let sprite_name = format!("{}.limbs.kv6", output.stem);
    let losses = &mut output.losses;
    let rig = model.rig();
    let clip = first_clip(model, |animation| !animation.tracks.is_empty(), losses);
    losses.note("names", true);
    losses.note("frames", !rig.frames.is_empty());
    losses.note("joints that slide or scale", rig.joints.iter().any(|joint| joint.kind != JointKind::Rotation));
    losses.note("mounts or rest values", !is_unmoved(model));
    losses.note("curves, so they are sampled 30 times a second", clip.is_some());
    let hinge = |parent: usize, [own, parents]: [DVec3; 2], axis: DVec3| Hinge {
        parent: parent as i32,
        p: [own, parents].map(there),
        v: [there(axis); 2],
        vmin: 0,
        vmax: 0,
        htype: 0,
        filler: [0; 7],
    };
    let order = rig.parents_first();
    let pieces: Vec<_> = order.iter().map(|&part| limbs(&model.grids()[part])).collect::<Result<_, _>>()?;
    let root = pieces.iter().map(Vec::len).sum::<usize>();

    // Every hinge without voxels has the model's own frame at rest.
    let mut limbs = Vec::new();
    let mut bare = vec![(Hinge { parent: -1, ..hinge(0, [DVec3::ZERO; 2], DVec3::X) }, None)];
    let mut last_hinge = vec![root; rig.parts.len()];
    let by_part = rig.joints_by_part();
    let mut sprite = Grid::default();
    let mut width = 0;
    for (&part, pieces) in order.iter().zip(pieces) {
        let mut above = rig.parts[part].parent.map_or(root, |parent| last_hinge[parent]);
        let mut turning: Vec<_> = by_part[part]
            .iter()
            .copied()
            .filter(|&joint| rig.joints[joint].kind == JointKind::Rotation)
            .map(Some)
            .collect();
        turning.extend(turning.is_empty().then_some(None));
        for index in turning {
            let joint = index.map(|index| &rig.joints[index]);
            let pivot = joint.map_or(rig.parts[part].pivot, |joint| joint.pivot).map(|part| (part * 1e4).round() / 1e4);
            let [vmin, vmax] = joint
                .filter(|joint| joint.max - joint.min < TAU - 1e-3)
                .map_or([0; 2], |joint| [joint.min, joint.max].map(units));
            bare.push((
                Hinge {
                    vmin,
                    vmax,
                    ..hinge(above, [pivot; 2], joint.map_or(DVec3::NEG_X, |joint| joint.right_handed_direction()))
                },
                index,
            ));
            above = root + bare.len() - 1;
        }
        last_hinge[part] = above;
        for (grid, bounds) in pieces {
            limbs.push(hinge(above, [DVec3::ZERO, corner(&bounds)], DVec3::X));
            sprite.overlay(grid.moved(
                &SPACE,
                &CellMap::shift([width - bounds.min[0], -bounds.min[1], -bounds.min[2]]),
                &SPACE,
            )?)?;
            width += bounds.size()[0] + 1;
        }
    }
    if width > limits::EXTENT || root + bare.len() > limits::PARTS {
        return Err(limits::exceeded(
            "the parts do not fit side by side in one .kv6",
            format!("{} cells and {} hinges", limits::EXTENT, limits::PARTS),
        ));
    }
    let (times, seq) = clip.map_or(Ok((vec![0.0], Vec::new())), skeleton::sample_times)?;
    let pose = |&time: &f64| {
        let values = clip.map_or_else(|| rig.rest_values(), |clip| rig.values_at(clip, time));
        let value = |(_, joint): &(Hinge, Option<JointId>)| {
            joint.filter(|_| clip.is_some()).map_or(0, |joint| units(rig.joints[joint].clamp(values[joint])))
        };
        std::iter::repeat_n(0, root).chain(bare.iter().map(value)).collect()
    };
    let frmval = times.iter().map(pose).collect();
    let file = Kfa {
        kv6_name: sprite_name.clone().into(),
        hinges: limbs.into_iter().chain(bare.iter().map(|(hinge, _)| *hinge)).collect(),
        frmval,
        seq,
    };
    skeleton::check_reach(file.hinges.iter())?;
    let encoded =
        kv6::encode(&sprite, &sprite.bounds().unwrap_or(Bounds::new([0; 3], [1; 3])), DVec3::ZERO, model.palette())?;
    losses.note_interior(sprite.count() - encoded.voxels.len() as u64);
    output.beside.push((sprite_name, roxlap_formats::kv6::serialize(&encoded)));
    Ok(kfa::serialize(&file))
}

/// The pieces that are joined by faces once their cavities count as solid, in Voxlap's order, with their boxes.
fn limbs(grid: &Grid) -> Result<Vec<(Grid, Bounds)>, Diagnostic> {
    let meter = &Meter::after(grid);
    let mut solid = grid.cavities(meter)?;
    solid.fill_set(grid, Some(MEMBER))?;
    let mut pieces = solid.pieces(Reach::Faces);
    if pieces.len() > limits::PARTS {
        return Err(limits::exceeded("there are too many separate pieces", limits::grouped(limits::PARTS as u64)));
    }
    pieces.sort_by_cached_key(|piece| piece.iter().map(|run| (run.start, run.z, -run.y)).min());
    let limb = |piece: &Vec<crate::voxel::Run>| {
        let set = meter.draw(|set| piece.iter().try_for_each(|run| set.fill_box(&run.bounds(), Some(MEMBER))))?;
        let bounds = set.bounds().unwrap_or(SPACE);
        Ok((grid.cropped(&bounds, meter)?.within(&set, meter)?, bounds))
    };
    pieces.iter().map(limb).collect()
}

/// The corner of a box that is lowest in Voxlap's axes.
fn corner(bounds: &Bounds) -> DVec3 {
    point([bounds.min[0], bounds.end[1], bounds.min[2]])
}

fn angle(units: i32) -> f64 {
    f64::from(units) * TAU / UNITS_IN_A_TURN
}

fn units(angle: f64) -> i16 {
    (angle / TAU * UNITS_IN_A_TURN).round() as i64 as i16
}
