//! roxlap's `.rkc` characters: bones with sprites and flipbooks, and clips that move, turn and scale them.
//!
//! roxlap's solver has a hinge's first point on the parent, and never moves a root.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use roxlap_formats::character::{self, Attachment, Character, Clip, ClipData, MeshRef};
use roxlap_formats::kfa::{Hinge, Point3, Seq};
use roxlap_formats::xform::{BoneXform, Quat};

use super::Losses;
use super::bytes::Reader;
use super::codec::{Codec, Content, Sign, Writer};
use super::draft::{Draft, Placed};
use super::flat::is_unmoved;
use super::kv6::{self, Sprite};
use super::rvc::{self, Flipbook};
use super::skeleton::{self, Bone, TO_OURS, Timeline, here, there};
use crate::base::{Diagnostic, limits};
use crate::geometry::Bounds;
use crate::program::Model;
use crate::rig::PartId;
use crate::sculpt::Patch;

pub(super) const CODEC: Codec = Codec {
    endings: &["rkc"],
    sign: Sign::Marks(&[b"RKCH"]),
    read: |input| read(input.bytes),
    writer: Some(Writer {
        write: |model, output| write(model, output.stem, &mut output.losses),
        holds: &[Content::Joints, Content::Frames],
    }),
};

const FORMAT: &str = "roxlap .rkc";

fn read(bytes: &[u8]) -> Result<Draft, Diagnostic> {
    let mut reader = Reader::new(FORMAT, bytes);
    let mut draft = Draft::new(format!("{FORMAT}, version 3"));
    reader.mark(b"RKCH")?;
    if reader.array("a version")? != [3, 0] {
        return Err(reader.fault(2, "version 3"));
    }
    // The embedded files are read here, with their true offsets and within our limits.
    let mut sprites = Vec::new();
    let mut flipbooks = Vec::new();
    let mut skeleton = reader.clone();
    let mut allowance = rvc::MOST_WORDS;
    while reader.left() > 0 {
        let tag = reader.array::<4>("a chunk's name")?;
        let length = reader.u32("a length")?;
        let mut chunk = reader.section(length, &format!("a {} chunk", tag.escape_ascii()))?;
        match &tag {
            b"MSHS" => {
                sprites = embedded(&mut chunk, |file| {
                    Sprite::of(&kv6::parse(file)?, &mut draft).map(|sprite| around(sprite.grid, sprite.pivot))
                })?
            }
            b"VCLP" => flipbooks = embedded(&mut chunk, |file| Flipbook::read(file, &mut draft, &mut allowance))?,
            b"BONS" if chunk.count(limits::PARTS + 1, "a count of bones")? == 0 => return Err(chunk.fault(4, "a bone")),
            b"BONS" => skeleton = chunk,
            _ => {}
        }
    }
    let character = character::parse(bytes)
        .map_err(|error| skeleton.fault(4, format!("sound bones and clips from here on ({error})")))?;
    let attached = character.bones.iter().map(|bone| bone.attachments.len()).sum::<usize>();
    if !character.bones.iter().all(|bone| skeleton::is_sound(&bone.hinge)) || attached > limits::PARTS {
        return Err(
            skeleton.fault(4, format!("bones within a million voxels, with at most {} attachments", limits::PARTS))
        );
    }

    let mut bones = Vec::new();
    for source @ character::Bone { hinge, .. } in &character.bones {
        let parent = usize::try_from(hinge.parent).ok();
        let anchor = here(hinge.p[0]);
        let (rest, anchor) = if parent.is_some() {
            (local(hinge, &BoneXform::IDENTITY), anchor)
        } else {
            (DAffine3::from_translation(-anchor), -anchor)
        };
        let mut bone = Bone {
            name: source.name.clone(),
            parent,
            rest,
            anchor,
            hinge: None,
            is_rigid: false,
            voxels: Vec::new(),
            flipbook: None,
        };
        for Attachment { target, local_offset, playback } in &source.attachments {
            let (moved, turn, scale) = parts(local_offset);
            let offset = |(patch, placement): Placed| {
                (patch, DAffine3::from_mat3_translation(turn * DMat3::from_diagonal(scale), moved) * placement)
            };
            match *target {
                MeshRef::Static(index) => bone.voxels.extend(sprites.get(index).cloned().map(offset)),
                MeshRef::Clip(_) if bone.flipbook.is_some() => {
                    draft.warn("a bone has several flipbooks, and keeps the first")
                }
                MeshRef::Clip(index) => {
                    let Some(Flipbook { frames, pivot, loops, .. }) = flipbooks.get(index) else { continue };
                    let bytes = frames.iter().map(|(grid, _)| 256 + grid.bytes()).sum::<u64>();
                    allowance = allowance.checked_sub(bytes / 4).ok_or_else(limits::too_much_memory)?;
                    let length = |length: u32| {
                        (u64::from(length) * 256 / u64::from(playback.speed_q8.unsigned_abs().max(1)))
                            .min(u32::MAX.into()) as u32
                    };
                    bone.flipbook = Some((
                        frames
                            .iter()
                            .map(|(grid, time)| (offset(around(grid.clone(), *pivot)), length(*time)))
                            .collect(),
                        *loops,
                    ));
                }
            }
        }
        bones.push(bone);
    }
    let mut timelines = Vec::new();
    let mut poses = Vec::new();
    for clip in &character.clips {
        if let ClipData::Skeletal { frmval, seq } = &clip.data {
            timelines.extend(Timeline::all_in(&clip.name, seq, frmval.len(), &mut draft));
            poses.resize(timelines.len(), frmval);
        }
    }
    skeleton::add_to(&mut draft, bones, &timelines, |clip, pose, bone| {
        let hinge = &character.bones[bone].hinge;
        local(hinge, if hinge.htype == 0 { &poses[clip][pose][bone] } else { &BoneXform::IDENTITY })
    })?;
    Ok(draft)
}

/// Writes a bone for each part, all below an empty, unnamed root bone, so that a root part can move too.
fn write(model: &Model, name: &str, losses: &mut Losses) -> Result<Vec<u8>, Diagnostic> {
    let rig = model.rig();
    let order = model.rig().parents_first();
    let pivot = |part: Option<PartId>| {
        part.map_or(DVec3::ZERO, |part| rig.parts[part].pivot.map(|part| (part * 1e4).round() / 1e4))
    };
    let hinge = |parent: i32, anchor: DVec3| Hinge {
        parent,
        p: [anchor, DVec3::ZERO].map(there),
        v: [there(DVec3::X); 2],
        vmin: 0,
        vmax: 0,
        htype: 0,
        filler: [0; 7],
    };
    let root = character::Bone { name: String::new(), attachments: Vec::new(), hinge: hinge(-1, DVec3::ZERO) };
    let name = crate::base::prefix(name).into();
    let mut file = Character {
        name,
        root: [0.0; 3],
        meshes: Vec::new(),
        bones: vec![root],
        clips: Vec::new(),
        voxel_clips: Vec::new(),
        extra_chunks: Vec::new(),
    };
    let mut bone_of = vec![0; order.len()];
    let mut buried = 0;
    for &part in &order {
        let parent = rig.parts[part].parent;
        let grid = &model.grids()[part];
        let mut attachments = Vec::new();
        let flipped = rig.animations.iter().find(|clip| clip.flips.iter().any(|flip| flip.part == part));
        let pages = flipped.map(|clip| rvc::pages(model, part, clip)).unwrap_or_default();
        if let Some((clip, bounds)) =
            flipped.zip(pages.iter().filter_map(|(grid, _)| grid.bounds()).reduce(Bounds::union))
        {
            attachments.push(Attachment::clip(file.voxel_clips.len()));
            file.voxel_clips.push(rvc::encode(
                &pages,
                &bounds,
                pivot(Some(part)),
                clip.playback.looping,
                model.palette(),
            )?);
        } else if let Some(bounds) = grid.bounds() {
            let sprite = kv6::encode(grid, &bounds, pivot(Some(part)), model.palette())?;
            buried += grid.count() - sprite.voxels.len() as u64;
            attachments.push(Attachment::static_mesh(file.meshes.len()));
            file.meshes.push(sprite);
        }
        let hinge = hinge(parent.map_or(0, |parent| bone_of[parent]), pivot(Some(part)) - pivot(parent));
        bone_of[part] = file.bones.len() as i32;
        file.bones.push(character::Bone { name: rig.parts[part].name.clone(), attachments, hinge });
    }

    let by_part = rig.joints_by_part();
    let pose = |values: Vec<f64>| {
        let moved = |&part: &PartId| {
            let own = by_part[part]
                .iter()
                .fold(DAffine3::IDENTITY, |matrix, &joint| matrix * rig.joints[joint].matrix(values[joint]));
            transform(
                DAffine3::from_translation(-pivot(Some(part))) * own * DAffine3::from_translation(pivot(Some(part))),
            )
        };
        [BoneXform::IDENTITY].into_iter().chain(order.iter().map(moved)).collect()
    };
    for clip in rig.animations.iter().filter(|clip| !clip.tracks.is_empty()) {
        let (times, seq) = skeleton::sample_times(clip)?;
        let frmval = times.into_iter().map(|time| pose(rig.values_at(clip, time))).collect();
        file.clips.push(Clip { name: clip.name.clone(), data: ClipData::Skeletal { frmval, seq } });
    }
    losses.note("joints or curves, so each part is sampled 30 times a second", !file.clips.is_empty());
    losses.note(
        "more than one flipbook for a part",
        rig.animations.iter().filter(|clip| !clip.flips.is_empty()).count() > 1,
    );
    if !is_unmoved(model) {
        losses.note("mounts or rest values, so the rest pose is the clip `rest`", true);
        let data = ClipData::Skeletal {
            frmval: vec![pose(rig.rest_values()); 2],
            seq: [(0, 0), (1, 1), (2, !2)].map(|(tim, frm)| Seq { tim, frm }).into(),
        };
        file.clips.push(Clip { name: "rest".into(), data });
    }
    skeleton::check_reach(file.bones.iter().map(|bone| &bone.hinge))?;
    losses.note_interior(buried);
    Ok(character::serialize(&file))
}

fn embedded<'a, T>(
    chunk: &mut Reader<'a>,
    mut read: impl FnMut(Reader<'a>) -> Result<T, Diagnostic>,
) -> Result<Vec<T>, Diagnostic> {
    let files = 0..chunk.count(limits::PARTS, "a count of embedded files")?;
    files
        .map(|_| chunk.u32("a length").and_then(|length| chunk.section(length, "an embedded file")).and_then(&mut read))
        .collect()
}

fn around(grid: crate::voxel::Grid, pivot: DVec3) -> Placed {
    (Patch::writing(grid), DAffine3::from_translation(-pivot))
}

/// The translation, rotation and scale, in our axes.
fn parts(&BoneXform { t: [x, y, z], r, s }: &BoneXform) -> (DVec3, DMat3, DVec3) {
    let axis = here(Point3 { x: r.x, y: r.y, z: r.z });
    let turn = axis
        .extend(r.w.into())
        .try_normalize()
        .map_or(DMat3::IDENTITY, |turn| DMat3::from_quat(DQuat::from_vec4(turn)));
    (
        here(Point3 { x, y, z }),
        turn,
        (TO_OURS.abs() * DVec3::from(s.map(f64::from))).max(DVec3::splat(1.0 / limits::JOINT_SCALE)),
    )
}

fn local(hinge: &Hinge, transform: &BoneXform) -> DAffine3 {
    let (moved, turn, scale) = parts(transform);
    let placed = DAffine3::from_mat3_translation(turn * skeleton::alignment(hinge), here(hinge.p[0]) + moved);
    placed * DAffine3::from_translation(-here(hinge.p[1])) * DAffine3::from_scale(scale)
}

/// A matrix as a bone transform, rounded so that reading it and writing it again gives the same bits.
fn transform(matrix: DAffine3) -> BoneXform {
    let rounded = |value: f64, steps: f64| (value * steps).round() / steps + 0.0;
    let (scale, turn, moved) = matrix.to_scale_rotation_translation();
    let turn = (TO_OURS.transpose() * turn.xyz()).extend(turn.w).normalize();
    // One large component is recomputed from the rest. We pick the last above 0.4, so near ties give the same choice.
    let largest = (0..4).rfind(|&part| turn[part].abs() > 0.4).unwrap_or(3);
    let mut turn = (turn * turn[largest].signum()).map(|part| rounded(part, 8192.0));
    turn[largest] = 0.0;
    turn[largest] = (1.0 - turn.length_squared()).sqrt();
    let [x, y, z, w] = turn.as_vec4().to_array();
    let moved = there(moved.map(|part| rounded(part, 256.0)));
    BoneXform {
        t: [moved.x, moved.y, moved.z],
        r: Quat { x, y, z, w },
        s: (TO_OURS.abs() * scale).map(|part| rounded(part, 1024.0)).as_vec3().to_array(),
    }
}
