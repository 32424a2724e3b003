//! A model as a classic client plays it: from the text of its `rig.json`, and nothing else.

use vxs_ir::interchange::rig_json::RigFile;
use vxs_ir::{DAffine3, DVec3, Diagnostic, Model, Rig};
use vxs_lang::ClassicModel;

use super::model;

pub(super) struct Played {
    pub(super) model: Model,
    pub(super) rig: Rig,
    /// The index of the animation that is looked at: the last, to begin with.
    pub(super) clip: usize,
}

impl Played {
    #[track_caller]
    pub(super) fn of(source: &str) -> Self {
        let written = model(source);
        let text = RigFile::from_rig(written.rig()).to_json();
        let classic =
            model(&ClassicModel { rig: RigFile::parse(&text).expect("JSON"), ..Default::default() }.to_script());
        Self { clip: written.rig().animations.len().saturating_sub(1), model: written, rig: classic.rig().clone() }
    }

    /// Times all through the animation, none of which is a whole millisecond and so none a key's.
    pub(super) fn times(&self) -> impl Iterator<Item = f64> + use<> {
        let period = self.rig.animations[self.clip].length_ms();
        (0..500).map(move |step| (period * f64::from(step) / 500.0).floor() + 0.37)
    }

    #[track_caller]
    pub(super) fn matrix(&self, part: &str, time: f64) -> DAffine3 {
        self.rig.pose_at(&self.rig.animations[self.clip], time)[self.rig.part(part).expect(part)]
    }

    /// The position and the facing of a socket, or of a part that faces +z.
    #[track_caller]
    pub(super) fn place(&self, name: &str, time: f64) -> [DVec3; 2] {
        let rig = self.model.rig();
        let socket = rig
            .sockets
            .iter()
            .find(|socket| socket.name == name)
            .map(|socket| (socket.part, socket.position, socket.facing));
        let (part, position, facing) =
            socket.or(rig.part(name).map(|part| (part, rig.parts[part].pivot, DVec3::Z))).expect(name);
        let matrix = self.matrix(&rig.parts[part].name, time);
        [matrix.transform_point3(position), matrix.transform_vector3(facing)]
    }

    #[track_caller]
    pub(super) fn at(&self, name: &str, time: f64) -> DVec3 {
        self.place(name, time)[0]
    }

    #[track_caller]
    pub(super) fn value(&self, joint: &str, time: f64) -> f64 {
        let index = self.rig.joints.iter().position(|known| known.name == joint).expect(joint);
        self.rig.joints[index].clamp(self.rig.values_at(&self.rig.animations[self.clip], time)[index])
    }

    pub(super) fn key_count(&self, joint: &str) -> usize {
        let tracks = self.rig.animations[self.clip].tracks.iter();
        tracks.filter(|track| self.rig.joints[track.joint].name == joint).map(|track| track.keys.len()).sum()
    }

    /// The largest value that something takes over the animation.
    pub(super) fn most(&self, measure: impl Fn(f64) -> f64) -> f64 {
        self.times().map(measure).inspect(|value| assert!(value.is_finite())).fold(f64::MIN, f64::max)
    }

    /// The most that a joint moves from one of `times` to the next, over a loop's end too. Whole turns do not count.
    pub(super) fn largest_step(&self, joint: &str) -> f64 {
        let step = self.rig.animations[self.clip].length_ms() / 500.0;
        let change = |time: f64| self.value(joint, time + step) - self.value(joint, time);
        self.most(|time| (change(time) - (change(time) / std::f64::consts::TAU).round() * std::f64::consts::TAU).abs())
    }

    pub(super) fn lints(&self, code: &str) -> Vec<Diagnostic> {
        let findings = vxs_ir::lint::run(&self.model).into_iter();
        findings.map(|finding| finding.diagnostic).filter(|warning| warning.code == code).collect()
    }

    #[track_caller]
    pub(super) fn assert_pinned(&self, place: &str, target: &str) {
        let miss = self.most(|time| self.at(place, time).distance(self.at(target, time)));
        assert!(
            miss <= 0.1 && self.lints("constraint-unmet").is_empty(),
            "{place} misses by {miss}: {:?}",
            self.lints("constraint-unmet")
        );
    }
}
