//! Game data as JSON, for `rig.json`, `inspect` and the nodes of an export alike.

use glam::{DAffine3, DQuat, DVec3};
use serde_json::{Map, Value, json};

use crate::base::Choice;
use crate::rig::{Animation, ColliderShape, Cracks, Driver, Event, Flip, Item, JointKind, Part, PartId, Rig, Role};

/// Everything that a rig has for `extras`: a list for each kind that it has any of, and its footprint.
pub fn extras(rig: &Rig) -> Map<String, Value> {
    let mut extras = Map::new();
    let mut add = |key: String, name: &str, part: PartId, rest: Value| {
        let mut entry = json!({ "name": name, "part": rig.parts[part].name });
        rest.as_object().into_iter().flatten().for_each(|(key, value)| entry[key] = value.clone());
        match extras.entry(&key).or_insert(json!([])) {
            Value::Array(list) if key != "footprint" => list.push(entry),
            only => *only = entry,
        }
    };
    for socket in &rig.sockets {
        let entry = json!({ "position": tidy(socket.position), "facing": tidy(socket.facing), "kind": socket.kind });
        add("sockets".into(), &socket.name, socket.part, without_nulls(entry));
    }
    for (part, joints) in PartId::enumerate(rig.joints_by_part()) {
        for (order, joint) in joints
            .iter()
            .map(|&joint| &rig.joints[joint])
            .enumerate()
            .filter(|(_, joint)| joint.kind == JointKind::Scale)
        {
            let entry = json!({
                "after": order.checked_sub(1).map(|before| &rig.joints[joints[before]].name),
                "direction": (!joint.is_uniform).then(|| tidy(joint.direction())),
                "pivot": tidy(joint.pivot), "offset": tidy(joint.offset), "orient": tidy(joint.orient),
                "min": joint.min, "max": joint.max, "rest": joint.rest, "drive": joint.drive.word(),
            });
            add("scaleJoints".into(), &joint.name, part, without_nulls(entry));
        }
    }
    for joint in rig.joints.iter().filter(|joint| joint.kind == JointKind::Glow) {
        let entry = json!({ "min": joint.min, "max": joint.max, "rest": joint.rest, "drive": joint.drive.word() });
        joint.governs.into_iter().for_each(|part| add("glowJoints".into(), &joint.name, part, entry.clone()));
    }
    for item in &rig.items {
        let (kind, mut entry) = describe(item, &DAffine3::IDENTITY, 1.0);
        entry["position"] = tidy(item.frame.translation);
        entry["rotation"] = json!(DQuat::from_mat3(&item.frame.matrix3).to_array().map(rounded));
        if matches!(item.role, Role::Marker { .. } | Role::Lamp { .. }) {
            entry["facing"] = tidy(item.frame.matrix3.z_axis);
        }
        add(if kind == "footprint" { kind.into() } else { format!("{kind}s") }, &item.name, item.part, entry);
    }
    for (index, part) in PartId::enumerate(&rig.parts) {
        part.tags.iter().for_each(|tag| add("tags".into(), tag, index, Value::Null));
        if let Some(fracture) = &part.fracture {
            let chunks = fracture.chunks.iter().enumerate().map(|(index, chunk)| {
                let bounds = chunk.grid.bounds().map(|bounds| json!({ "min": bounds.min, "max": bounds.max() }));
                json!({ "name": chunk_name(part, index), "center": tidy(chunk.center), "bounds": bounds, "voxelCount": chunk.grid.count() })
            });
            let pattern = if matches!(fracture.cracks, Cracks::Grid(_)) { "grid" } else { "voronoi" };
            add(
                "fractures".into(),
                &part.name,
                index,
                json!({ "pattern": pattern, "chunks": chunks.collect::<Vec<_>>() }),
            );
        }
    }
    extras.extend(rig.origin.map(|origin| ("origin".into(), tidy(origin))));
    extras
}

/// The kind of an item, and everything about it but its place. Lengths are multiplied by `scale`, and points go
/// through `placement`.
pub fn describe(item: &Item, placement: &DAffine3, scale: f64) -> (&'static str, Value) {
    let size = item.size * scale;
    let (kind, mut entry) = match &item.role {
        Role::Collider { shape, response, bounce, topple } => {
            let is_box = *shape == ColliderShape::Box;
            let is_long = matches!(shape, ColliderShape::Cylinder | ColliderShape::Capsule);
            let entry = json!({
                "shape": shape.word(), "size": is_box.then(|| tidy(size)), "radius": (!is_box).then(|| rounded(size.x / 2.0)),
                "height": is_long.then(|| rounded(size.y)), "response": response.word(), "bounce": bounce,
                "topple": topple.map(|speed| rounded(speed * scale)),
            });
            ("collider", entry)
        }
        Role::Marker { kind, detail } => {
            let mut entry = json!({ "kind": kind.word(), "size": (size != DVec3::ZERO).then(|| tidy(size)) });
            kind.detail_key().into_iter().for_each(|key| entry[key] = json!(detail));
            ("marker", entry)
        }
        Role::Lamp { color, intensity, range, cone } => {
            let kind = if cone.is_some() { "spot" } else { "point" };
            (
                "lamp",
                json!({ "kind": kind, "color": color, "intensity": intensity, "range": rounded(range * scale), "cone": cone }),
            )
        }
        Role::Footprint { placement: stance, supports } => {
            let supports: Vec<_> = supports.iter().map(|&point| tidy(placement.transform_point3(point))).collect();
            ("footprint", json!({ "size": tidy(size), "placement": stance.word(), "supports": supports }))
        }
    };
    entry["frame"] = json!(item.shown_with);
    (kind, without_nulls(entry))
}

/// What an animation has for a game besides its curves. Points and lengths go through `placement`.
pub fn cues(rig: &Rig, animation: &Animation, placement: &DAffine3) -> Map<String, Value> {
    let length = |voxels: f64| rounded(voxels * placement.matrix3.y_axis.length());
    let event = |event: &Event| without_nulls(json!({ "name": event.name, "tMs": event.time_ms, "part": event.part }));
    let flip = |flip: &Flip| {
        let part = &rig.parts[flip.part].name;
        json!({ "tMs": flip.time_ms, "part": part, "frame": flip.frame.map_or(part, |frame| &rig.frames[frame].name) })
    };
    let driver = animation.driver.map(|driver| match driver {
        Driver::Roll(distance) => json!({ "kind": "roll", "distance": length(distance) }),
        Driver::Stride(distance) => json!({ "kind": "stride", "distance": length(distance) }),
        Driver::Open { position, near, far } => {
            json!({ "kind": "open", "position": tidy(placement.transform_point3(position)), "near": length(near), "far": length(far) })
        }
    });
    let unless_empty = |list: Vec<Value>| (!list.is_empty()).then_some(list);
    let cues = without_nulls(json!({
        "groundSpeed": animation.travel.map(|travel| length(travel.ground_speed)),
        "groundDirection": animation.travel.filter(|travel| travel.direction != DVec3::Z).map(|travel| {
            tidy(placement.transform_vector3(travel.direction).normalize_or_zero())
        }),
        "turnRate": animation.travel.map(|travel| rounded(travel.turn_rate)).filter(|rate| *rate != 0.0),
        "driver": driver,
        "then": rig.after(animation).map(|next| &next.name),
        "events": unless_empty(animation.events.iter().map(event).collect()),
        "frames": unless_empty(animation.flips.iter().map(flip).collect()),
    }));
    if let Value::Object(cues) = cues { cues } else { Map::new() }
}

pub fn chunk_name(part: &Part, index: usize) -> String {
    format!("{}_chunk{index}", part.name)
}

fn without_nulls(mut entry: Value) -> Value {
    entry.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
    entry
}

fn tidy(vector: DVec3) -> Value {
    json!(vector.to_array().map(rounded))
}

fn rounded(value: f64) -> f64 {
    (value * 1e9).round() / 1e9 + 0.0
}
