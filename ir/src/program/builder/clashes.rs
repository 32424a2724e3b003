//! Notices where a statement that generates a track meets other keys of that joint.

use std::collections::BTreeMap;
use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;

use crate::animate::Keying;
use crate::base::{Origin, Span};
use crate::rig::Keyframe;

const MOST_CLASHES: usize = 1000;

/// A generator, and the other keys that it met in one animation.
#[derive(Clone, Debug)]
pub(crate) struct Clash {
    pub(crate) animation: usize,
    pub(crate) generator: Origin,
    /// Whether it replaced them. If not, they came later and lie among its own.
    pub(crate) has_replaced: bool,
    /// Each joint, with the first statement that gave it such keys.
    pub(crate) others: Vec<(String, Origin)>,
}

#[derive(Debug, Default)]
pub(super) struct Clashes {
    pub(super) found: Vec<Clash>,
    /// The last generator of each track, by animation and joint.
    generators: FxHashMap<(usize, String), (Discriminant<Keying>, Origin)>,
    index_of: FxHashMap<(usize, Span, bool), usize>,
}

impl Clashes {
    /// Sees a keying that is about to change a track with these keys.
    pub(super) fn see(
        &mut self,
        animation: usize,
        joint: &str,
        keying: &Keying,
        keys: Option<&BTreeMap<u32, Keyframe>>,
    ) {
        let track = || (animation, joint.to_owned());
        let origin = keying.origin();
        if !keying.replaces_track() {
            let generator = (!self.generators.is_empty()).then(|| self.generators.get(&track()).cloned()).flatten();
            return generator
                .into_iter()
                .for_each(|(_, generator)| self.add(animation, &generator, false, (joint, origin)));
        }
        // The same statement again is how a recorder's user changes it, so that is no clash.
        let earlier = self.generators.insert(track(), (discriminant(keying), origin.clone()));
        let mut keys = keys.into_iter().flat_map(BTreeMap::values).map(|key| &key.origin);
        let by_hand = keys.find(|own| earlier.as_ref().is_none_or(|(_, generator)| own.span != generator.span));
        let other_kind =
            earlier.as_ref().filter(|(kind, _)| *kind != discriminant(keying)).map(|(_, generator)| generator);
        by_hand.or(other_kind).into_iter().for_each(|other| self.add(animation, origin, true, (joint, other)));
    }

    fn add(&mut self, animation: usize, generator: &Origin, has_replaced: bool, (joint, other): (&str, &Origin)) {
        const MOST_JOINTS: usize = 64;
        let index = *self.index_of.entry((animation, generator.span, has_replaced)).or_insert(self.found.len());
        if index == self.found.len() && index < MOST_CLASHES {
            self.found.push(Clash { animation, generator: generator.clone(), has_replaced, others: Vec::new() });
        }
        let others = self.found.get_mut(index).map(|clash| &mut clash.others);
        if let Some(others) =
            others.filter(|others| others.len() < MOST_JOINTS && others.iter().all(|(known, _)| known != joint))
        {
            others.push((joint.into(), other.clone()));
        }
    }
}
