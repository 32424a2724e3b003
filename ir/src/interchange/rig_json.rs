//! `rig.json`, as classic clients and orchestrators read and write it.
//!
//! Those readers ignore unknown keys but reject unknown values, so whatever we add is lowered to their forms or
//! goes under `extras`.

#![expect(missing_docs, reason = "each field is the format's key of that name")]

use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::JsonError;
use crate::base::{as_word, prefix, unused_name};
use crate::geometry::{Axis, Transform, snap};
use crate::rig::{Animation, Drive, Interp, JointId, JointKind, NamedTrack, PartId, Playback, Requirement, Rig};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RigFile {
    pub parts: Vec<PartEntry>,
    pub joints: Vec<JointEntry>,
    pub animations: Vec<AnimationEntry>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    extras: Option<serde_json::Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartEntry {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    #[serde(default, serialize_with = "whole_numbers")]
    pivot: [f64; 3],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    extras: Option<PartExtras>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct PartExtras {
    /// The pivot with its fraction.
    pivot: Option<[f64; 3]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JointEntry {
    pub name: String,
    pub part: String,
    #[serde(with = "as_word")]
    pub kind: JointKind,
    #[serde(with = "as_word")]
    pub axis: Axis,
    #[serde(serialize_with = "whole_numbers")]
    pub pivot: [f64; 3],
    pub min: f64,
    pub max: f64,
    #[serde(default)]
    pub rest: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset: Option<[f64; 3]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub orient: Option<[f64; 3]>,
    #[serde(with = "as_word", default = "caller")]
    pub drive: Drive,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AnimationEntry {
    pub name: String,
    #[serde(default)]
    pub period_ms: u32,
    #[serde(default = "yes")]
    pub looping: bool,
    #[serde(default)]
    pub auto_play: bool,
    #[serde(default)]
    pub joints: Vec<String>,
    #[serde(default)]
    pub tracks: Vec<TrackEntry>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    extras: Option<serde_json::Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrackEntry {
    pub joint: String,
    #[serde(default)]
    pub keyframes: Vec<KeyEntry>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KeyEntry {
    pub t_ms: u32,
    pub value: f64,
    #[serde(with = "as_word", default = "bezier")]
    pub interp: Interp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub out_handle: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_handle: Option<[f64; 2]>,
}

impl RigFile {
    /// Reads the file as it stands. [`RigFile::mend`] makes it acceptable to the builder.
    pub fn parse(json: &str) -> Result<Self, JsonError> {
        Ok(serde_json::from_str(json)?)
    }

    /// The file for a rig. Classic clients pose it exactly as we pose the rig.
    pub fn from_rig(rig: &Rig) -> Self {
        let parts = PartId::enumerate(&rig.parts).map(|(id, part)| PartEntry {
            name: part.name.clone(),
            parent: rig.parent_name(id).map(String::from),
            pivot: part.pivot.floor().to_array(),
            extras: (part.pivot.floor() != part.pivot).then(|| PartExtras { pivot: Some(part.pivot.to_array()) }),
        });
        let keyed = rig.animations.iter().flat_map(|animation| &animation.dangling).map(|track| &track.joint);
        let mut taken =
            rig.joints.iter().map(|joint| &joint.name).chain(keyed).map(|name| name.to_lowercase()).collect();
        Self {
            parts: parts.collect(),
            joints: rig
                .joint_ids()
                .filter(|&joint| !rig.joints[joint].kind.is_factor() && rig.joints[joint].followers.is_empty())
                .flat_map(|joint| lower_joint(rig, joint, &mut taken))
                .flatten()
                .collect(),
            animations: rig.animations.iter().map(|animation| AnimationEntry::of(rig, animation)).collect(),
            extras: Some(super::game_json::extras(rig)).filter(|extras| !extras.is_empty()).map(Into::into),
        }
    }

    pub fn to_json(&self) -> String {
        // Plain structs with string keys always serialise.
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }
}

impl PartEntry {
    /// The pivot, with its fraction if we wrote one and nobody has moved the pivot since.
    pub fn pivot(&self) -> [f64; 3] {
        let exact = self.extras.as_ref().and_then(|extras| extras.pivot);
        exact.filter(|exact| exact.map(f64::floor) == self.pivot).unwrap_or(self.pivot)
    }
}

impl AnimationEntry {
    /// The entry that an orchestrator would write to require what is required of this animation.
    pub fn required_of(animation: &Animation) -> Option<Self> {
        let Requirement { playback: Playback { looping, auto_play }, joints } = animation.requirement.clone()?;
        Some(Self {
            name: animation.name.clone(),
            period_ms: 0,
            looping,
            auto_play,
            joints,
            tracks: Vec::new(),
            extras: None,
        })
    }

    pub fn playback(&self) -> Playback {
        Playback { looping: self.looping, auto_play: self.auto_play }
    }

    /// Whether it has no period and no track, as when an orchestrator has only required it.
    pub fn is_unwritten(&self) -> bool {
        self.period_ms == 0 && self.tracks.is_empty()
    }

    pub fn of(rig: &Rig, animation: &Animation) -> Self {
        let mut classic = rig.named_tracks(animation);
        let mut extras = super::game_json::cues(rig, animation, &DAffine3::IDENTITY);
        let mut set_aside = |key: &str, is_its: &dyn Fn(&crate::rig::Joint) -> bool| {
            let own = classic.extract_if(.., |(_, joint, _)| joint.is_some_and(|joint| is_its(&rig.joints[joint])));
            let own = Vec::from_iter(own.map(track_entry));
            extras.extend((!own.is_empty()).then(|| (key.into(), serde_json::json!(own))));
        };
        set_aside("scaleTracks", &|joint| joint.kind == JointKind::Scale);
        set_aside("glowTracks", &|joint| joint.kind == JointKind::Glow);
        set_aside("bendTracks", &|joint| !joint.followers.is_empty());
        Self {
            name: animation.name.clone(),
            period_ms: animation.period_ms,
            looping: animation.playback.looping,
            auto_play: animation.playback.auto_play,
            joints: animation.requirement.as_ref().map(|wanted| wanted.joints.clone()).unwrap_or_default(),
            tracks: classic.into_iter().map(track_entry).collect(),
            extras: (!extras.is_empty()).then(|| extras.into()),
        }
    }
}

fn track_entry((joint, _, keys): NamedTrack) -> TrackEntry {
    let keys = keys.iter().map(|key| KeyEntry {
        t_ms: key.time_ms,
        value: key.value,
        interp: key.interp,
        out_handle: key.out_handle,
        in_handle: key.in_handle,
    });
    TrackEntry { joint: joint.into(), keyframes: keys.collect() }
}

/// A joint, and after it a fixed one that undoes the fraction of its pivot and the tilt of its axis.
fn lower_joint(rig: &Rig, id: JointId, taken: &mut FxHashSet<String>) -> [Option<JointEntry>; 2] {
    let unless_zero = |vector: DVec3| (vector != DVec3::ZERO).then(|| (vector + 0.0).to_array());
    let joint = &rig.joints[id];
    let fraction = joint.pivot - joint.pivot.floor();
    let entry = JointEntry {
        name: joint.name.clone(),
        part: rig.part_name(id).into(),
        kind: joint.kind,
        axis: joint.axis,
        pivot: joint.pivot.floor().to_array(),
        min: joint.min,
        max: joint.max,
        rest: joint.rest,
        offset: unless_zero(joint.offset + fraction),
        orient: unless_zero(
            joint.tilt.map_or(joint.orient, |tilt| Transform::angles(Transform::rotation(joint.orient) * tilt)),
        ),
        drive: joint.drive,
    };
    let untilt = joint.tilt.unwrap_or(DMat3::IDENTITY).transpose();
    let fixed = (fraction != DVec3::ZERO || joint.tilt.is_some()).then(|| JointEntry {
        name: unused_name(&format!("{}_fixed", prefix(&joint.name)), taken),
        min: 0.0,
        max: 0.0,
        rest: 0.0,
        offset: unless_zero((untilt * -fraction).map(snap)),
        orient: unless_zero(Transform::angles(untilt)),
        drive: Drive::Auto,
        ..entry.clone()
    });
    [Some(entry), fixed]
}

fn whole_numbers<S: serde::Serializer>(values: &[f64; 3], serializer: S) -> Result<S::Ok, S::Error> {
    values.map(|value| value as i64).serialize(serializer)
}

fn caller() -> Drive {
    Drive::Caller
}

fn bezier() -> Interp {
    Interp::Bezier
}

fn yes() -> bool {
    true
}
