//! Lofts: a smooth solid through cross-sections.

use glam::{DAffine3, DVec3, Vec3Swizzles};

use super::super::distance::{Outline, upright};
use super::curve::{Fit, Schedule};
use super::ribs::{Ribs, frames_along};
use super::{Kind, MOST_POINTS, NUDGE, Net, Skin, outlines};
use crate::geometry::Axis;

#[derive(Clone, Debug)]
pub struct Loft {
    /// Two or more.
    pub sections: Vec<Section>,
    /// What the sections stand across: an axis, or else the curve through their centres.
    pub axis: Option<Axis>,
    /// How far it goes on past the first and the last centre.
    pub overhang: f64,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub center: DVec3,
    pub profile: Profile,
}

/// A section's shape about its centre: across, and then up.
#[derive(Clone, Debug)]
pub enum Profile {
    /// From a rectangle, where `round` is 0, to an ellipse, where it is 1.
    Rounded {
        size: [f64; 2],
        round: f64,
    },
    Outline(Outline),
}

/// The index of a section that is no further on than the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoftFault(pub usize);

impl Loft {
    /// The axis along which some sections spread most.
    pub fn usual_axis(sections: &[Section]) -> Axis {
        let centers = || sections.iter().map(|section| section.center);
        let [low, high] = [DVec3::min, DVec3::max].map(|pick| centers().reduce(pick).unwrap_or_default());
        Axis::nearest(high - low)
    }

    pub fn check(&self) -> Result<(), LoftFault> {
        self.spans().position(|span| span < 1e-3).map_or(Ok(()), |index| Err(LoftFault(index + 1)))
    }

    /// 1 if it runs up its axis, and −1 if down.
    fn sign(&self) -> f64 {
        self.axis.map_or(1.0, |axis| (self.sections[1].center - self.sections[0].center)[axis.index()].signum())
    }

    /// How far on each section is from the one before.
    fn spans(&self) -> impl Iterator<Item = f64> {
        let steps = self.sections.windows(2).map(|pair| pair[1].center - pair[0].center);
        steps.map(|step| self.axis.map_or(step.length(), |axis| step[axis.index()] * self.sign()))
    }

    pub fn skin(&self) -> Result<Skin, LoftFault> {
        self.check()?;
        let centers: Vec<_> = self.sections.iter().map(|section| section.center + 0.5).collect();
        let profiles: Vec<_> = self.sections.iter().map(|section| &section.profile).collect();
        let rings = outlines::matched(&profiles);
        let rings: Net = rings.iter().map(|ring| ring.iter().map(|point| point.extend(0.0).xzy()).collect()).collect();
        let schedule = Schedule::new(self.spans(), MOST_POINTS / rings[0].len());
        let mut spine = schedule.trace(&centers, if self.axis.is_some() { Fit::Taut } else { Fit::Round });
        let (frames, mut net) = match self.axis {
            // Each coordinate of the skin is traced by itself, so none can go past those of two sections.
            Some(axis) => {
                let frames = |centers: &[DVec3]| -> Vec<_> {
                    let forward = DAffine3::from_scale(DVec3::new(1.0, self.sign(), 1.0));
                    centers.iter().map(|&center| upright(axis, center) * forward).collect()
                };
                (frames(&spine), schedule.trace_rows(&stood(&rings, &frames(&centers)), Fit::Taut))
            }
            None => {
                let frames = frames_along(&spine);
                let net = stood(&schedule.trace_rows(&rings, Fit::Taut), &frames);
                (frames, net)
            }
        };
        let ribs = Ribs::new(&frames, &net, self.axis.is_some(), self.overhang);
        let cap = |index: usize, way: f64| {
            let step = frames[index].matrix3.y_axis * way * (self.overhang - 1.3 * NUDGE);
            Vec::from_iter(net[index].iter().map(|point| point + step))
        };
        let [first, last] = [cap(0, -1.0), cap(net.len() - 1, 1.0)];
        net.insert(0, first);
        net.push(last);
        // An outline need not hold its centre.
        if profiles.iter().any(|profile| matches!(profile, Profile::Outline(_))) {
            spine.clear();
        }
        // At its ends, the spine must not touch the cells beyond.
        if let [first, .., last] = &mut spine[..] {
            *first += frames[0].matrix3.y_axis * NUDGE;
            *last -= frames[frames.len() - 1].matrix3.y_axis * NUDGE;
        }
        Ok(Skin { frame: DAffine3::IDENTITY, net, kind: Kind::Loft { ribs, spine } })
    }
}

fn stood(rings: &Net, frames: &[DAffine3]) -> Net {
    let stand =
        |(ring, frame): (&Vec<DVec3>, &DAffine3)| ring.iter().map(|&point| frame.transform_point3(point)).collect();
    rings.iter().zip(frames).map(stand).collect()
}
