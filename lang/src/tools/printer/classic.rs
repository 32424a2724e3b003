//! A script for what a classic workspace holds.

use std::fmt::Write;

use vxs_ir::interchange::action_log::Entry;
use vxs_ir::interchange::rig_json::{AnimationEntry, JointEntry, RigFile};
use vxs_ir::{Background, Cell, Drive};

use super::{name, number, unless_zero, vector};
use crate::eval::statement;
use crate::syntax::quoted;
use crate::tools::call::Call;

/// A model in the classic tool's terms.
#[derive(Clone, Debug, Default)]
pub struct ClassicModel {
    /// The extents, if they are known.
    pub size: Option<Cell>,
    pub background: Background,
    /// Its rig, already mended. A static model has an empty one.
    pub rig: RigFile,
    /// Required animations, besides those that the rig's own entries imply.
    pub required: Vec<AnimationEntry>,
    /// The log of each part, or the one log of a static model, which names no part.
    pub logs: Vec<(Option<String>, Vec<Entry>)>,
}

impl ClassicModel {
    /// A statement for each entry of its logs.
    pub fn log_statements(&self) -> impl Iterator<Item = String> {
        self.logs.iter().flat_map(|(part, log)| log.iter().filter_map(|entry| operation(part.as_deref(), entry)))
    }

    pub fn to_script(&self) -> String {
        let size = self.size.map(|size| size.map(|extent| extent as f64));
        // The classic tool drops whatever falls below 0.
        let room = size.map_or(" at=(0, 0, 0)".into(), |size| unless_zero("size", Some(size)));
        let mut script = format!("{}volume{room} background={}\n", crate::eval::version_line(), self.background);
        let mut add = |line: String| {
            script += &line;
            script.push('\n');
        };
        let unlisted =
            self.required.iter().filter(|wanted| self.rig.animations.iter().all(|listed| listed.name != wanted.name));
        let animations: Vec<_> = self.rig.animations.iter().chain(unlisted).collect();
        // Requirements go at the top, as far as that keeps the animations in their order.
        let leading = animations.iter().map_while(|animation| self.requirement(animation)).map(&mut add).count();
        for part in &self.rig.parts {
            let parent = part.parent.as_ref().map(|parent| format!(" parent={}", name(parent))).unwrap_or_default();
            let pivot = unless_zero("pivot", Some(part.pivot()));
            add(format!("define-part {}{parent}{pivot}", name(&part.name)));
        }
        self.log_statements().for_each(&mut add);
        self.rig.joints.iter().map(joint).for_each(&mut add);
        for (index, animation) in animations.into_iter().enumerate() {
            self.requirement(animation).filter(|_| index >= leading).into_iter().for_each(&mut add);
            definition(animation).into_iter().for_each(&mut add);
        }
        script
    }

    fn requirement(&self, animation: &AnimationEntry) -> Option<String> {
        let stated = self.required.iter().find(|wanted| wanted.name == animation.name);
        // Only an orchestrator names joints, so an animation that has them was required even if it is written now.
        let wanted = match stated {
            Some(stated) if !animation.is_unwritten() => stated,
            _ if animation.is_unwritten() || !animation.joints.is_empty() => animation,
            _ => return None,
        };
        let mut line =
            format!("require-animation {} loop={} auto-play={}", name(&wanted.name), wanted.looping, wanted.auto_play);
        if !wanted.joints.is_empty() {
            let _ = write!(
                line,
                " joints=[{}]",
                wanted.joints.iter().map(|joint| quoted(joint)).collect::<Vec<_>>().join(", ")
            );
        }
        Some(line)
    }
}

fn definition(animation: &AnimationEntry) -> Vec<String> {
    if animation.is_unwritten() {
        return Vec::new();
    }
    let AnimationEntry { period_ms, looping, auto_play, .. } = animation;
    let animation_name = name(&animation.name);
    let mut lines =
        vec![format!("define-animation {animation_name} period-ms={period_ms} loop={looping} auto-play={auto_play}")];
    for (track, key) in animation.tracks.iter().flat_map(|track| track.keyframes.iter().map(move |key| (track, key))) {
        let joint = name(&track.joint);
        let value = number(key.value);
        let line = format!(
            "add-keyframe animation={animation_name} joint={joint} t-ms={} value={value} interp={}",
            key.t_ms, key.interp
        );
        lines.push(line + &super::handles(key.out_handle, key.in_handle));
    }
    lines
}

fn joint(joint: &JointEntry) -> String {
    let JointEntry { kind, axis, drive, .. } = joint;
    let [min, max, rest] = [joint.min, joint.max, joint.rest].map(number);
    let joint_name = name(&joint.name);
    let part = name(&joint.part);
    let pivot = vector(&joint.pivot);
    let drive = if *drive == Drive::Caller { String::new() } else { format!(" drive={drive}") };
    let mount = unless_zero("offset", joint.offset) + &unless_zero("orient", joint.orient);
    format!(
        "define-joint {joint_name} part={part} kind={kind} axis={axis} pivot={pivot} min={min} max={max} rest={rest}{drive}{mount}"
    )
}

/// An entry's keys are the flags of the statement with its name, so it is recorded as that call would be.
fn operation(part: Option<&str>, entry: &Entry) -> Option<String> {
    let serde_json::Value::Object(keys) = serde_json::to_value(entry).ok()? else { return None };
    let mut call = Call::new(statement::find(&keys.get("op")?.as_str()?.replace('_', "-"))?);
    part.into_iter().for_each(|part| call.set("part", part));
    for (key, value) in keys.iter().filter(|&(key, _)| key != "op") {
        call.set(key, &value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    }
    call.spelled_out().ok()
}
