//! Waves. The top of the water is cut into columns. Those that are in step make one piece, which stretches up and down.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use glam::{DAffine3, DVec3};

use super::workshop::{Workshop, grid_of, key_times};
use super::{acts_in, whole_cycles};
use crate::base::{Diagnostic, Origin};
use crate::geometry::{Axis, Bounds, Cell, Seed, point};
use crate::rig::{JointKind, PartId, Piece, PieceKind};
use crate::voxel::{MaterialId, Meter};

#[derive(Clone, Debug)]
pub struct Swell {
    pub part: PartId,
    /// From trough to crest.
    pub height: f64,
    /// From crest to crest.
    pub length: f64,
    /// A level unit vector.
    pub direction: DVec3,
    /// In voxels a second.
    pub speed: f64,
    /// To the coordinates of the script that stated it, so that a copy of a sea still suits what rides on it.
    pub to_own: DAffine3,
    pub foam: Option<MaterialId>,
    pub animation: Option<usize>,
    pub origin: Origin,
}

impl Swell {
    /// The most with different lengths or directions on one part.
    pub(crate) const MOST_SHAPES: usize = 3;

    pub(crate) fn is_like(&self, other: &Self) -> bool {
        (self.part, self.length, self.direction) == (other.part, other.length, other.direction)
    }

    /// The share of a wave by which a place is behind. Crests wander, so that they are no ruled lines.
    pub(crate) fn phase(&self, place: DVec3) -> f64 {
        let place = self.to_own.transform_point3(place);
        let wander = Seed::default().noise(place.with_y(0.0) / (1.2 * self.length)) - 0.5;
        place.dot(self.direction) / self.length + 0.6 * wander
    }

    /// The angle of the wave at a phase and a time. It is 0 on a crest.
    pub(crate) fn angle(&self, phase: f64, time_ms: f64, period_ms: u32) -> f64 {
        TAU * (phase - whole_cycles(self.speed / self.length, period_ms) * time_ms / f64::from(period_ms))
    }

    /// Crests are sharper than troughs, as a Gerstner wave's are.
    pub(crate) fn rise(&self, angle: f64) -> f64 {
        self.height / 2.0 * (libm::cos(angle) + 0.2 * (libm::cos(2.0 * angle) - 1.0))
    }
}

pub(super) fn make(swells: &[Swell], workshop: &mut Workshop) -> Result<(), Diagnostic> {
    let mut by_part = BTreeMap::<_, Vec<_>>::new();
    swells.iter().for_each(|swell| by_part.entry(swell.part).or_default().push(swell));
    by_part.into_iter().try_for_each(|(part, swells)| make_sea(part, &swells, workshop))
}

fn make_sea(part: PartId, swells: &[&Swell], workshop: &mut Workshop) -> Result<(), Diagnostic> {
    let whole = std::mem::take(&mut workshop.grids[part]);
    let (own, fineness) = whole.shown();
    let Some(bounds) = own.bounds() else { return Ok(()) };
    let mut shapes = Vec::<&Swell>::new();
    for swell in swells {
        shapes.extend(shapes.iter().all(|shape| !shape.is_like(swell)).then_some(swell));
    }
    let steps = [12.0, 7.0, 5.0][shapes.len().min(Swell::MOST_SHAPES) - 1];
    let shortest = shapes.iter().map(|shape| shape.length).fold(f64::INFINITY, f64::min);
    let side = (shortest / fineness.cell() / 8.0).round().max(1.0) as i64;
    let rest = workshop.rig.rest_pose()[part];
    let block_of = |[x, _, z]: Cell| [x.div_euclid(side), 0, z.div_euclid(side)];
    let step_of = |block: Cell| {
        let place = rest.transform_point3((point(block) + 0.5) * side as f64 * fineness.cell());
        Vec::from_iter(shapes.iter().map(|shape| (shape.phase(place) * steps).round().rem_euclid(steps) as u8))
    };
    let mut blocks = BTreeMap::<Cell, Vec<_>>::new();
    let deepest = swells.iter().map(|swell| swell.height / 2.0).sum::<f64>() + 0.3;
    let base = (bounds.end[1] - (deepest / fineness.cell()).ceil() as i64).max(bounds.min[1]);
    let meter = Meter::unlimited();
    let depths = own.cropped(&Bounds { end: [bounds.end[0], base, bounds.end[2]], ..bounds }, &meter)?;
    own.outside(&depths, &meter)?
        .for_each_voxel(|cell, material| blocks.entry(block_of(cell)).or_default().push((cell, material)));
    workshop.grids[part] = depths.sampled(fineness)?;
    let foam = swells.iter().find_map(|swell| swell.foam);
    let mut pieces = BTreeMap::<_, [Vec<_>; 2]>::new();
    for (block, voxels) in blocks {
        let [water, flecks] = pieces.entry(step_of(block)).or_default();
        let [chance, corner] = [1, 2].map(|salt| Seed::default().with(salt).at(block).fraction());
        let row = block[2] * side + (corner * side as f64) as i64;
        let tops = voxels.iter().filter(|(cell, _)| chance < 0.22 && cell[1] == bounds.max()[1] && cell[2] == row);
        flecks.extend(tops.filter_map(|(cell, _)| Some((*cell, foam?))));
        water.extend(voxels);
    }
    let [bottom, top] = [base, bounds.end[1]].map(|level| level as f64 * fineness.cell());
    let pivot = (bounds.middle() * fineness.cell()).with_y(bottom);
    let origin = &swells[0].origin;
    for (nth, (step, [water, flecks])) in pieces.into_iter().enumerate() {
        let mut add = |kind, word: &str, voxels| {
            let grid = grid_of(voxels)?.sampled(fineness)?;
            Ok::<_, Diagnostic>(workshop.add_piece(
                Piece { of: part, kind },
                &format!("{word}{}", nth + 1),
                grid,
                pivot,
                origin,
            ))
        };
        let water = add(PieceKind::Tile, "", water)?;
        let flecks = (!flecks.is_empty()).then(|| add(PieceKind::Extra, "foam", flecks)).transpose()?;
        let stretch = workshop.add_joint(water, JointKind::Scale, Some(Axis::Y), 1.0);
        let flecks = flecks.map(|flecks| {
            let lift = workshop.add_joint(flecks, JointKind::Translation, Some(Axis::Y), 0.0);
            (lift, workshop.add_joint(flecks, JointKind::Scale, None, 0.0))
        });
        for clip in workshop.clips.clone() {
            let active = Vec::from_iter(swells.iter().filter(|swell| acts_in(swell.animation, clip)));
            let animation = &workshop.rig.animations[clip];
            let period = animation.period_ms;
            let reach = active.iter().map(|swell| swell.height / 2.0).sum::<f64>();
            // Shallow water rises as a whole, so that its troughs stay wet.
            let raised = (reach + 0.25 - (top - bottom)).max(0.0);
            let rise = |time: u32| {
                let own = active.iter().map(|swell| {
                    let shape = shapes.iter().position(|shape| shape.is_like(swell)).unwrap_or(0);
                    swell.rise(swell.angle(f64::from(step[shape]) / steps, time.into(), period))
                });
                own.sum::<f64>()
            };
            let wave_ms = active.iter().map(|swell| 1000.0 * swell.length / swell.speed).fold(1e4, f64::min);
            let times = key_times(animation, (wave_ms / 16.0).max(10.0) as u32);
            let heights = || times.iter().map(|&time| (time, rise(time) + raised));
            if active.is_empty() {
                continue;
            }
            workshop.key(clip, stretch, heights().map(|(time, height)| (time, 1.0 + height / (top - bottom))));
            let Some((lift, shown)) = flecks else { continue };
            // Foam comes up out of the water near a crest, and is taken away once it has sunk again.
            let crest = |time: u32| rise(time) / reach.max(1e-9);
            let standing = |time: u32| (0.6 * (crest(time) - 0.25)).clamp(-0.2, 0.35) * fineness.cell();
            workshop.key(clip, lift, heights().map(|(time, height)| (time, height + standing(time))));
            let is_shown = |time: u32| f64::from(u8::from(crest(time) > 0.1));
            let changes = times.windows(2).filter(|pair| is_shown(pair[0]) != is_shown(pair[1]));
            let flips = changes.flat_map(|pair| {
                let hidden = if is_shown(pair[0]) == 0.0 { pair[0] } else { pair[1] - 1 };
                [(hidden, is_shown(pair[0])), (hidden + 1, is_shown(pair[1]))]
            });
            let mut keys =
                Vec::from_iter([(0, is_shown(0))].into_iter().chain(flips).chain([(period, is_shown(period))]));
            keys.dedup_by_key(|key| key.0);
            workshop.key(clip, shown, keys);
        }
    }
    Ok(())
}
