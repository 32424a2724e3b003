//! A model of cubes, in Blockbench's own space: right-handed, with y up, facing −z, and 16 units to a metre.

use glam::{DAffine3, DMat3, DVec2, DVec3, DVec4, EulerRot};
use image::RgbaImage;
use rustc_hash::FxHashSet;

use super::easing::Easing;
use super::molang::Formula;
use crate::base::{Code, Diagnostic, Order, limits};
use crate::interchange::voxels::draft::{Draft, claim};
use crate::rig::Event;

pub(super) const UNITS_PER_METRE: f64 = 16.0;
/// Takes that space to ours, and back.
pub(super) const HALF_TURN: DVec3 = DVec3::new(-1.0, 1.0, -1.0);
pub(super) const MOST_CUBES: usize = 200_000;

#[derive(Default)]
pub(super) struct Scene {
    /// Parents come before their children.
    pub(super) bones: Vec<Bone>,
    pub(super) textures: Vec<Texture>,
    pub(super) clips: Vec<Clip>,
    /// It has the format's name and the warnings.
    pub(super) draft: Draft,
}

#[derive(Default)]
pub(super) struct Bone {
    pub(super) name: String,
    pub(super) parent: Option<usize>,
    pub(super) turn: Turn,
    pub(super) cubes: Vec<Cube>,
    /// Each is at its turn's pivot, and faces −z until it is turned.
    pub(super) locators: Vec<(String, Turn)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Turn {
    pub(super) pivot: DVec3,
    /// About x, then y, then z.
    pub(super) degrees: DVec3,
}

#[derive(Default)]
pub(super) struct Cube {
    pub(super) from: DVec3,
    pub(super) to: DVec3,
    /// How far each side is pushed out.
    pub(super) inflate: f64,
    pub(super) turn: Turn,
    /// In the order of `SIDES`.
    pub(super) faces: [Option<Face>; 6],
}

#[derive(Clone, Copy)]
pub(super) struct Face {
    /// Where its top left and bottom right corners are in the texture.
    pub(super) corners: [DVec2; 2],
    /// Clockwise.
    pub(super) quarter_turns: u8,
    pub(super) texture: Option<usize>,
}

/// A side of a cube, with the ways that its texture runs.
pub(super) struct Side {
    pub(super) name: &'static str,
    pub(super) normal: DVec3,
    pub(super) across: DVec3,
    pub(super) down: DVec3,
}

/// A voxel on an edge has one colour, which it takes from the earliest of these.
pub(super) const SIDES: [Side; 6] = [
    Side { name: "north", normal: DVec3::NEG_Z, across: DVec3::NEG_X, down: DVec3::NEG_Y },
    Side { name: "up", normal: DVec3::Y, across: DVec3::X, down: DVec3::Z },
    Side { name: "east", normal: DVec3::X, across: DVec3::NEG_Z, down: DVec3::NEG_Y },
    Side { name: "west", normal: DVec3::NEG_X, across: DVec3::Z, down: DVec3::NEG_Y },
    Side { name: "south", normal: DVec3::Z, across: DVec3::X, down: DVec3::NEG_Y },
    Side { name: "down", normal: DVec3::NEG_Y, across: DVec3::X, down: DVec3::NEG_Z },
];

pub(super) struct Texture {
    pub(super) picture: RgbaImage,
    /// Its size as faces count it.
    pub(super) size: DVec2,
    /// Whether a pixel glows where it would otherwise be see-through.
    pub(super) is_emissive: bool,
    /// Another picture, and the channel of it that says what glows.
    pub(super) glow: Option<(RgbaImage, usize)>,
}

#[derive(Default)]
pub(super) struct Clip {
    pub(super) name: String,
    /// 0 if the file does not say.
    pub(super) seconds: f64,
    pub(super) loops: bool,
    pub(super) tracks: Vec<Track>,
    pub(super) events: Vec<Event>,
}

crate::choice! {
    pub(super) enum Channel {
        Position = "position",
        Rotation = "rotation",
        Scale = "scale",
    }
}

/// Positions and degrees are added to the bone's own.
pub(super) struct Track {
    pub(super) bone: usize,
    pub(super) channel: Channel,
    /// Takes its values to this space.
    pub(super) signs: DVec3,
    /// At least one, in order of time.
    pub(super) keys: Vec<Key>,
}

#[derive(Clone)]
pub(super) struct Key {
    pub(super) seconds: f64,
    /// The values that it is reached at and left at.
    pub(super) values: [[Formula; 3]; 2],
    pub(super) curve: Curve,
    /// That of the segment before it.
    pub(super) easing: Option<Easing>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Curve {
    Linear,
    Step,
    CatmullRom,
    /// For each axis, the time and value of the handle before the key, and of the one after.
    Bezier([DVec4; 3]),
}

impl Channel {
    pub(super) fn neutral(self) -> f64 {
        f64::from(u8::from(self == Self::Scale))
    }

    /// Takes a value in a Bedrock file to this space, and back. Blockbench's own keys had them too, before version 5.
    pub(super) fn bedrock_signs(self) -> DVec3 {
        match self {
            Self::Position => DVec3::new(-1.0, 1.0, 1.0),
            Self::Rotation => DVec3::new(-1.0, -1.0, 1.0),
            Self::Scale => DVec3::ONE,
        }
    }
}

impl Turn {
    pub(super) fn rotation(degrees: DVec3) -> DMat3 {
        let [x, y, z] = degrees.to_array().map(f64::to_radians);
        DMat3::from_euler(EulerRot::ZYX, z, y, x)
    }

    pub(super) fn matrix(self) -> DAffine3 {
        let rotation = Self::rotation(self.degrees);
        DAffine3::from_mat3_translation(rotation, self.pivot - rotation * self.pivot)
    }
}

impl Cube {
    /// The faces of a cube that is unfolded as one cross, from a corner of the texture.
    pub(super) fn unfolded(&self, corner: DVec2, is_mirrored: bool) -> [Option<Face>; 6] {
        let DVec3 { x, y, z } = ((self.to - self.from).abs() + 1e-6).floor();
        let [east, west] = if is_mirrored { [z + x, 0.0] } else { [0.0, z + x] };
        let places = [
            [z, z, x, y],
            [z + x, z, -x, -z],
            [east, z, z, y],
            [west, z, z, y],
            [2.0 * z + x, z, x, y],
            [z + 2.0 * x, 0.0, -x, z],
        ];
        places.map(|[left, top, width, height]| {
            let [left, right] = if is_mirrored { [left + width, left] } else { [left, left + width] };
            let corners = [DVec2::new(left, top), DVec2::new(right, top + height)].map(|own| corner + own);
            Some(Face { corners, quarter_turns: 0, texture: Some(0) })
        })
    }
}

impl Scene {
    /// Puts a scene that has been read under one root, with names that parts and animations can have.
    pub(super) fn finish(mut self) -> Result<Self, Diagnostic> {
        check_cube_count(self.bones.iter().map(|bone| bone.cubes.len()).sum())?;
        if self.bones.is_empty() {
            return Err(Code::NoVoxels.error("it has no bones and no cubes"));
        }
        let has_one_root = self.bones.iter().filter(|bone| bone.parent.is_none()).count() == 1;
        let mut taken = FxHashSet::default();
        for bone in &mut self.bones {
            bone.name = claim(if bone.name.is_empty() { "bone" } else { &bone.name }, &mut taken);
        }
        if !has_one_root {
            self.bones.iter_mut().for_each(|bone| bone.parent = Some(bone.parent.map_or(0, |parent| parent + 1)));
            self.clips.iter_mut().flat_map(|clip| &mut clip.tracks).for_each(|track| track.bone += 1);
            self.bones.insert(0, Bone { name: claim("root", &mut taken), ..Bone::default() });
        }
        taken.clear();
        for clip in &mut self.clips {
            // By custom, a name is `animation.MODEL.CLIP`.
            let name = clip.name.strip_prefix("animation.").map(|rest| rest.split_once('.').map_or(rest, |own| own.1));
            clip.name =
                claim(Some(name.unwrap_or(&clip.name)).filter(|name| !name.is_empty()).unwrap_or("play"), &mut taken);
            clip.tracks.retain(|track| !track.keys.is_empty());
            clip.tracks.iter_mut().for_each(|track| track.keys.order_by(|a, b| a.seconds.total_cmp(&b.seconds)));
        }
        Ok(self)
    }

    pub(super) fn add_bone(&mut self, bone: Bone) -> Result<usize, Diagnostic> {
        const MOST: usize = 5000;
        if self.bones.len() == MOST {
            return Err(limits::exceeded("it has too many bones", limits::grouped(MOST as u64)));
        }
        self.bones.push(bone);
        Ok(self.bones.len() - 1)
    }

    /// Each bone's matrix at rest.
    pub(super) fn rest_pose(&self) -> Vec<DAffine3> {
        let mut pose = Vec::<DAffine3>::new();
        for bone in &self.bones {
            pose.push(bone.parent.map_or(DAffine3::IDENTITY, |parent| pose[parent]) * bone.turn.matrix());
        }
        pose
    }
}

pub(super) fn check_cube_count(count: usize) -> Result<(), Diagnostic> {
    if count > MOST_CUBES {
        Err(limits::exceeded("it has too many cubes", limits::grouped(MOST_CUBES as u64)))
    } else {
        Ok(())
    }
}
