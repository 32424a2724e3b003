//! Keys of `rig.json` that are not ours, such as a game's `extras.hp`. They are carried into each new version of the file.

use serde_json::{Map, Value};

/// The keys that we write to one kind of object.
struct Known {
    keys: &'static [&'static str],
    extras: &'static [&'static str],
}

const ROOT: Known = Known {
    keys: &["parts", "joints", "animations"],
    extras: &["sockets", "scaleJoints", "colliders", "markers", "lamps", "footprint", "tags", "fractures", "origin"],
};

const LISTS: [(&str, Known); 3] = [
    ("parts", Known { keys: &["name", "parent", "pivot"], extras: &["pivot"] }),
    (
        "joints",
        Known {
            keys: &["name", "part", "kind", "axis", "pivot", "min", "max", "rest", "offset", "orient", "drive"],
            extras: &[],
        },
    ),
    (
        "animations",
        Known {
            keys: &["name", "periodMs", "looping", "autoPlay", "joints", "tracks"],
            extras: &[
                "groundSpeed",
                "groundDirection",
                "turnRate",
                "driver",
                "then",
                "events",
                "frames",
                "scaleTracks",
            ],
        },
    ),
];

/// The unknown keys of the file itself, and of its parts, joints and animations.
#[derive(Default)]
pub struct UnknownKeys {
    of_root: Map<String, Value>,
    /// Each with its list, and its owner's name.
    of_items: Vec<(&'static str, Value, Map<String, Value>)>,
}

impl UnknownKeys {
    /// Takes them out of a file. It takes none from JSON that has no key of a rig, and so is about something else.
    pub fn take_from(file: &mut Value) -> Self {
        if !ROOT.keys.iter().chain(&["extras"]).any(|key| file.get(key).is_some()) {
            return Self::default();
        }
        let mut of_items = Vec::new();
        for (list, known) in &LISTS {
            for item in items_of(file, list) {
                let keys = known.take_others(item);
                if !keys.is_empty() {
                    of_items.push((*list, item["name"].clone(), keys));
                }
            }
        }
        Self { of_root: ROOT.take_others(file), of_items }
    }

    pub fn is_empty(&self) -> bool {
        self.of_root.is_empty() && self.of_items.is_empty()
    }

    /// Puts them into a file of ours. Returns whether it still has every part, joint and animation that had some.
    pub fn put_into(self, file: &mut Value) -> bool {
        let mut has_every_owner = true;
        for (list, name, keys) in self.of_items {
            match items_of(file, list).find(|item| item["name"] == name) {
                Some(owner) => merge(owner, keys),
                None => has_every_owner = false,
            }
        }
        merge(file, self.of_root);
        has_every_owner
    }
}

impl Known {
    fn take_others(&self, object: &mut Value) -> Map<String, Value> {
        let extras = object.get_mut("extras").map(|extras| take_all_but(extras, |key| self.extras.contains(&key)));
        let mut others = take_all_but(object, |key| key == "extras" || self.keys.contains(&key));
        others.extend(extras.filter(|extras| !extras.is_empty()).map(|extras| ("extras".into(), extras.into())));
        others
    }
}

fn items_of<'a>(file: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    file.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

fn take_all_but(object: &mut Value, is_known: impl Fn(&str) -> bool) -> Map<String, Value> {
    let Value::Object(keys) = object else { return Map::new() };
    let (known, others) = std::mem::take(keys).into_iter().partition(|(key, _)| is_known(key));
    *keys = known;
    others
}

fn merge(object: &mut Value, keys: Map<String, Value>) {
    for (key, value) in keys {
        match (&mut object[key], value) {
            (own @ Value::Object(_), Value::Object(more)) => merge(own, more),
            (own, value) => *own = value,
        }
    }
}
