//! What to tell an author whose flags find nothing to work on.

use vxs_ir::{Code, Diagnostic, Model};

use super::request::Request;
use crate::system::report::Report;

pub(super) const REST_POSE: &str = "this is the rest pose: add --time MS to see the animation";

impl Request {
    pub(super) fn advise(&self, model: &Model, report: &mut Report) {
        if let Some(warning) = self.missed_layer(model) {
            report.add_unplaced(warning);
        }
        if !self.shot.auto_plays {
            return;
        }
        if !model.rig().animations.iter().any(|animation| animation.playback.auto_play) {
            let warning = Code::NoAnimation.warning("no clip auto-plays, so --auto-play changes nothing");
            report.add_unplaced(warning.with_hint("give `auto-play=true` to the clip's `define-animation`"));
        } else if self.study_name().is_none() && self.animation.is_none() {
            report.say(REST_POSE);
        }
    }

    fn missed_layer(&self, model: &Model) -> Option<Diagnostic> {
        // Baking moves the cells, so the model's own bounds say nothing of a baked one.
        let (axis, layer) = self.slice.filter(|_| self.baking.is_none())?;
        let bounds = model.bounds()?;
        let [first, last] = [bounds.min, bounds.max()].map(|cell| cell[axis.index()]);
        let message = format!("the layer {axis} = {layer} misses the model, which spans {axis} = {first} to {last}");
        (!(first..=last).contains(&layer)).then(|| Code::OutOfRange.warning(message))
    }
}
