//! Models of textured cubes on bones: Blockbench's projects, and the geometry that Bedrock and GeckoLib load.
//!
//! Each format is read into a `Scene` and written from one. `pieces` and `motion` make a rig of a scene, and `rigging` a
//! scene of a rig.

mod addon;
mod atlas;
mod bbmodel;
mod bedrock;
mod cover;
mod easing;
mod json;
mod keying;
mod molang;
mod motion;
mod pieces;
mod rigging;
mod scene;
mod skin;

use self::scene::Scene;
use super::codec::{Codec, Content, Input, Sign, Writer};
use super::draft::Draft;
use crate::animate::Skeleton;
use crate::base::{Code, Diagnostic};

const HOLDS: &[Content] = &[Content::Joints, Content::Frames, Content::Finishes, Content::Bones];

pub(super) const GEOMETRY: Codec = Codec {
    endings: &["geo.json", "animation.json"],
    sign: Sign::Plausible(|bytes| {
        json::has_keys(bytes, &["\"minecraft:geometry\""]) || json::has_keys(bytes, &["\"geometry.", "\"bones\""])
    }),
    read: |input| rig(bedrock::read::scene(input)?),
    writer: Some(Writer { write: bedrock::write::files, holds: HOLDS }),
};

pub(super) const BBMODEL: Codec = Codec {
    endings: &["bbmodel"],
    sign: Sign::Plausible(|bytes| json::has_keys(bytes, &["\"meta\"", "\"model_format\""])),
    read: |input| rig(bbmodel::read::scene(input)?),
    writer: Some(Writer { write: bbmodel::write::file, holds: HOLDS }),
};

pub(super) const ADDON: Codec = Codec {
    endings: &["mcaddon", "mcpack"],
    sign: Sign::Marks(&[]),
    read: |_| {
        Err(Code::UnknownFormat
            .error("an add-on is a zip of many files")
            .with_hint("unpack it, and name a .geo.json in it"))
    },
    writer: Some(Writer { write: addon::write, holds: HOLDS }),
};

pub(super) fn is_text(codec: &Codec) -> bool {
    [GEOMETRY, BBMODEL].iter().any(|own| own.endings == codec.endings)
}

/// The bones and the clips of a file, if it is in one of these formats.
pub(super) fn skeleton(codec: &Codec, input: &mut Input) -> Option<Result<Skeleton, Diagnostic>> {
    let read = if codec.endings == GEOMETRY.endings { bedrock::read::scene } else { bbmodel::read::scene };
    is_text(codec).then(|| read(input).and_then(|scene| motion::skeleton(&scene)))
}

fn rig(mut scene: Scene) -> Result<Draft, Diagnostic> {
    let skeleton = motion::skeleton(&scene)?;
    let mut draft = std::mem::take(&mut scene.draft);
    let to_cells = pieces::add(&scene, &mut draft)?;
    super::clips::add(&mut draft, &skeleton, &Vec::from_iter(0..scene.bones.len()), &to_cells)?;
    draft.clips.iter_mut().zip(&scene.clips).for_each(|(clip, source)| clip.events.clone_from(&source.events));
    draft.notes.clips = (scene.bones.len() <= 1000).then(|| scene.clips.iter().map(|clip| clip.name.clone()).collect());
    Ok(draft)
}
