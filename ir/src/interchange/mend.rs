//! Mends what the classic tool accepted in `rig.json` and we refuse, so that it poses as it did there.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rig_json::RigFile;
use crate::base::{Code, Diagnostic, check_name, limits, safe_name, unused_name};

impl RigFile {
    /// Makes the file acceptable to the builder, and returns a warning for each change. Parts keep their order.
    pub fn mend(&mut self) -> Vec<Diagnostic> {
        let mut changes = Vec::new();
        self.mend_names(&mut changes);
        self.break_cycles(&mut changes);
        self.mend_ranges(&mut changes);
        changes.into_iter().map(|change| Code::Mended.warning(change)).collect()
    }

    fn mend_names(&mut self, changes: &mut Vec<String>) {
        let parts = rename("part", self.parts.iter_mut().map(|part| &mut part.name), changes);
        let joints = rename("joint", self.joints.iter_mut().map(|joint| &mut joint.name), changes);
        rename("animation", self.animations.iter_mut().map(|animation| &mut animation.name), changes);

        let parents = self.parts.iter_mut().filter_map(|part| part.parent.as_mut());
        follow(parts, parents.chain(self.joints.iter_mut().map(|joint| &mut joint.part)), changes);
        let tracks = self.animations.iter_mut().flat_map(|animation| &mut animation.tracks);
        follow(joints, tracks.map(|track| &mut track.joint), changes);
    }

    /// Classic clients climb from each part in turn, and treat the part that would close a cycle as a root.
    fn break_cycles(&mut self, changes: &mut Vec<String>) {
        let index: FxHashMap<_, _> = self.parts.iter().enumerate().map(|(i, part)| (part.name.clone(), i)).collect();
        let mut climb_of = vec![None; self.parts.len()];
        for start in 0..self.parts.len() {
            let mut current = start;
            while climb_of[current].is_none() {
                climb_of[current] = Some(start);
                let part = &mut self.parts[current];
                let Some(&parent) = part.parent.as_ref().and_then(|name| index.get(name)) else { break };
                if climb_of[parent] == Some(start) {
                    changes.push(format!("the parents of `{}` formed a cycle, so it is now a root", part.name));
                    part.parent = None;
                }
                current = parent;
            }
        }
    }

    fn mend_ranges(&mut self, changes: &mut Vec<String>) {
        for joint in &mut self.joints {
            // A range like this stood for "no limit".
            for bound in [&mut joint.min, &mut joint.max].into_iter().filter(|bound| bound.abs() > limits::RIG_NUMBER) {
                *bound = limits::RIG_NUMBER.copysign(*bound);
                changes.push(format!("the range of `{}` now ends at {bound:e}", joint.name));
            }
            if joint.min > joint.max {
                // Classic clients test the lower bound first.
                let held = if joint.rest < joint.min { joint.min } else { joint.max };
                changes.push(format!(
                    "`{}` had min {} above max {}, so it is now held at {held}, where classic clients rest it",
                    joint.name, joint.min, joint.max
                ));
                (joint.min, joint.max) = (held, held);
            }
        }
    }
}

/// The new name for each old one, and every name in use, in lower case.
struct Renaming {
    new_names: FxHashMap<String, String>,
    taken: FxHashSet<String>,
}

fn rename<'a>(kind: &str, names: impl Iterator<Item = &'a mut String>, changes: &mut Vec<String>) -> Renaming {
    let mut renaming = Renaming { new_names: FxHashMap::default(), taken: FxHashSet::default() };
    // Valid names are claimed first, so that a renamed item never takes one of them.
    let names: Vec<_> =
        names.map(|name| (check_name(name).is_ok() && renaming.taken.insert(name.to_lowercase()), name)).collect();
    for (is_sound, name) in names {
        let old = name.clone();
        if !is_sound {
            *name = unused_name(&safe_name(&old), &mut renaming.taken);
            changes.push(format!("the {kind} {old:?} is now `{name}`: names must be safe and distinct as file names"));
        }
        renaming.new_names.insert(old, name.clone());
    }
    renaming
}

fn follow<'a>(mut renaming: Renaming, references: impl Iterator<Item = &'a mut String>, changes: &mut Vec<String>) {
    for name in references {
        if !renaming.new_names.contains_key(name) && check_name(name).is_err() {
            let safe = unused_name(&safe_name(name), &mut renaming.taken);
            changes.push(format!("the undefined name {name:?} is now `{safe}`: names must be safe as file names"));
            renaming.new_names.insert(name.clone(), safe);
        }
        if let Some(new) = renaming.new_names.get(name) {
            name.clone_from(new);
        }
    }
}
