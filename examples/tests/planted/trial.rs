//! Plants faults in sound models, and compares what the lints say with what the slow judge sees.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use fastrand::Rng;
use vxs_ir::lint::{self, Finding};
use vxs_ir::{DVec3, FileId, Interp, JointId, JointKind, Keyframe, Model, Origin, Rig, Span};
use vxs_lang::{NoImports, Options};

use super::judge::Judge;
use super::props::{MAKERS, Prop};

const EXAMPLES: [&str; 6] = ["beam-engine", "biped", "digger", "fighter", "mounted-knight", "tank"];
const CREATURES: [&str; 4] = ["quadruped preset=fox", "quadruped preset=rat", "humanoid", "hexapod"];
const KINDS: [&str; 5] = ["flip a sign", "triple a track", "shift a pivot", "add a stray key", "drop a pin"];
/// The place that planted keys are said to be written at.
const PLANTED: Span = Span { file: FileId(0), start: u32::MAX - 1, end: u32::MAX };

#[derive(Default)]
pub(crate) struct Tally {
    planted: usize,
    pub(crate) visible: usize,
    /// Those of the visible ones with a warning that names the joint, or is at its key or its definition.
    pub(crate) found: usize,
    /// For each kind, the visible and the found.
    by_kind: BTreeMap<&'static str, [usize; 2]>,
    missed: Vec<String>,
    pub(crate) false_alarms: Vec<String>,
}

struct Planted {
    model: Model,
    clip: usize,
    /// Whether the fault is in a joint's definition, so that any clip may show it.
    is_in_every_clip: bool,
    /// The joints of which a warning must name one.
    joints: Vec<JointId>,
}

fn compile(text: &str) -> Option<Model> {
    vxs_lang::lower("model.vxs", text, &Options::default(), &mut NoImports).into_program()?.compile().ok()
}

/// Plants this many faults in each model, and in as many props.
pub(crate) fn run(seed: u64, count: usize) -> Tally {
    let read =
        |name| std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("{name}.vxs"))).expect(name);
    let creatures = CREATURES.map(|call| (call, format!("import \"std/creature\" as creature\nuse creature.{call}")));
    let mut tally = Tally::default();
    let mut rng = Rng::with_seed(seed);
    for (name, text) in EXAMPLES.map(|name| (name, read(name))).into_iter().chain(creatures) {
        let sound = compile(&text).expect(name);
        assert!(lint::run(&sound).is_empty(), "{name}");
        let mut judge = Judge::new(&sound);
        for kind in KINDS.into_iter().cycle().take(count) {
            let planted = if kind == "drop a pin" {
                drop_pin(&text, &sound, &mut rng)
            } else {
                change_rig(kind, &sound, &mut rng)
            };
            let Some(planted) = planted else { continue };
            tally.planted += 1;
            let Some(seen) = judge.fault_in(planted.model.rig(), planted.clip) else { continue };
            let findings = lint::run(&planted.model);
            let is_found = findings.iter().any(|finding| planted.is_named_by(finding));
            tally.count(kind, is_found);
            let rig = planted.model.rig();
            let said = findings.first().map_or("nothing", |finding| &finding.diagnostic.message);
            let joint = &rig.joints[planted.joints[0]].name;
            let clip = &rig.animations[planted.clip].name;
            tally
                .missed
                .extend((!is_found).then(|| format!("{name}: {kind}, {joint} in {clip}: {seen}; check said {said}")));
        }
    }
    MAKERS.iter().cycle().take(count).for_each(|make| tally.try_prop(&make(&mut rng)));
    tally
}

impl Tally {
    fn count(&mut self, kind: &'static str, is_found: bool) {
        let [visible, found] = self.by_kind.entry(kind).or_default();
        (*visible, *found) = (*visible + 1, *found + usize::from(is_found));
        (self.visible, self.found) = (self.visible + 1, self.found + usize::from(is_found));
    }

    fn try_prop(&mut self, Prop { kind, lint, script, sound, faulty }: &Prop) {
        let [sound, faulty] = [sound, faulty].map(|choice| script.replace('@', choice));
        let [alarms, findings] = [&sound, &faulty].map(|text| lint::run(&compile(text).expect(text)));
        self.false_alarms.extend(alarms.iter().map(|alarm| format!("{} in\n{sound}", alarm.diagnostic)));
        let is_found = findings.iter().any(|finding| finding.diagnostic.code == *lint);
        self.planted += 1;
        self.count(kind, is_found);
        self.missed.extend((!is_found).then_some(faulty));
    }
}

impl Planted {
    fn is_named_by(&self, finding: &Finding) -> bool {
        let warning = &finding.diagnostic;
        let rig = self.model.rig();
        let words = format!("{} {}", warning.message, warning.hint.as_deref().unwrap_or_default());
        let is_at = |span: Span| warning.span == Some(span) || warning.notes.iter().any(|note| note.span == span);
        let is_named = |&joint: &JointId| words.contains(&format!("`{}`", rig.joints[joint].name));
        finding.occurrences.iter().any(|it| it.animation.is_none_or(|clip| self.is_in_every_clip || clip == self.clip))
            && (is_at(PLANTED) || self.joints.iter().any(is_named))
    }
}

fn change_rig(kind: &str, sound: &Model, rng: &mut Rng) -> Option<Planted> {
    let mut rig: Rig = sound.rig().clone();
    let clip = rng.choice(0..rig.animations.len())?;
    let period = rig.animations[clip].period_ms;
    let tracks = &mut rig.animations[clip].tracks;
    let track = rng.choice(tracks.iter_mut().filter(|track| track.keys.len() > 1).collect::<Vec<_>>())?;
    let index = track.joint;
    let joint = Some(&mut rig.joints[index]).filter(|joint| joint.kind != JointKind::Scale)?;
    let rest = joint.rest;
    let sign = if rng.bool() { 1.0 } else { -1.0 };
    let origin = Origin::from(PLANTED);
    match kind {
        "shift a pivot" => {
            (joint.kind == JointKind::Rotation).then_some(())?;
            let across = joint.direction().any_orthonormal_pair();
            let way: DVec3 = if rng.bool() { across.0 } else { across.1 };
            (joint.pivot, joint.origin) = (joint.pivot + way * sign * (4.0 + 6.0 * rng.f64()), origin);
        }
        "add a stray key" => {
            let time = rng.u32(1..period);
            let size = if joint.kind == JointKind::Rotation { 0.5 + 0.5 * rng.f64() } else { 3.0 + 3.0 * rng.f64() };
            let at = track.keys.binary_search_by_key(&time, |key| key.time_ms).err()?;
            let value = sound.rig().values_at(&sound.rig().animations[clip], time.into())[index] + sign * size;
            track.keys.insert(at, Keyframe::new(time, value, Interp::Linear, origin));
        }
        _ => {
            let factor = if kind == "flip a sign" { -1.0 } else { 3.0 };
            for key in &mut track.keys {
                (key.value, key.origin) = (rest + (key.value - rest) * factor, origin.clone());
                key.out_handle.iter_mut().chain(&mut key.in_handle).for_each(|handle| handle[1] *= factor);
            }
        }
    }
    // A key outside its range would be too easy to find.
    (joint.min, joint.max) =
        track.keys.iter().fold((joint.min, joint.max), |(min, max), key| (min.min(key.value), max.max(key.value)));
    Some(Planted { model: sound.with_rig(rig), clip, is_in_every_clip: kind == "shift a pivot", joints: vec![index] })
}

/// With its pin gone, a warning can only name the joints that the pin moved, or those that pull the place away.
fn drop_pin(text: &str, sound: &Model, rng: &mut Rng) -> Option<Planted> {
    let line = rng.choice(text.lines().filter(|line| line.trim_start().starts_with("add-pin")).collect::<Vec<_>>())?;
    let model = compile(&text.replacen(line, "", 1))?;
    let values = |model: &Model, clip: usize, share: f64| {
        let animation = &model.rig().animations[clip];
        model.rig().values_at(animation, animation.length_ms() * share)
    };
    let changed = |clip: usize| {
        let differs = |&joint: &JointId| {
            [0.1, 0.3, 0.5, 0.7, 0.9]
                .iter()
                .any(|&share| (values(sound, clip, share)[joint] - values(&model, clip, share)[joint]).abs() > 0.02)
        };
        (clip, sound.rig().joint_ids().filter(differs).collect::<Vec<_>>())
    };
    let (clip, mut joints) = rng.choice(
        (0..sound.rig().animations.len()).map(changed).filter(|(_, joints)| !joints.is_empty()).collect::<Vec<_>>(),
    )?;
    joints.extend(model.rig().animations[clip].tracks.iter().map(|track| track.joint));
    Some(Planted { model, clip, is_in_every_clip: false, joints })
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.missed.iter().try_for_each(|missed| writeln!(f, "missed: {missed}"))?;
        self.false_alarms.iter().try_for_each(|alarm| writeln!(f, "false alarm: {alarm}"))?;
        self.by_kind.iter().try_for_each(|(kind, [visible, found])| writeln!(f, "{kind}: {found} of {visible}"))?;
        let share = 100.0 * self.found as f64 / self.visible as f64;
        write!(f, "{} planted, {} visible, {} found: {share:.1}%", self.planted, self.visible, self.found)
    }
}
