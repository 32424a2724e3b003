//! Moves a sheet's tiles through a clip, by position-based dynamics in many small steps.
//!
//! The method is that of Müller and others, "Detailed Rigid Body Simulation with Extended Position Based Dynamics" (2020).

use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec3};

use super::Cloth;
use super::obstacle::Obstacle;
use super::tiles::Sheet;
use crate::animate::constraint::smooth;
use crate::animate::life::workshop::{Carrier, Workshop};
use crate::animate::life::{Air, passing_ground, whole_cycles};
use crate::rig::Animation;

const STEP_MS: f64 = 2.5;
/// The time that cloth is given to settle before a clip.
const SETTLING_MS: f64 = 1500.0;
/// How far a seam gives, in cells: along itself, across itself, and out of the sheet. Tiles overlap by a whole cell.
const PLAY: DVec3 = DVec3::new(0.6, 0.12, 0.3);
/// The widest angle between two tiles.
const WIDEST_FOLD: f64 = 0.8;
/// How far the middles of voxels are kept from an obstacle, in cells.
const CLEARANCE: f64 = 1.1;

#[derive(Clone, Copy)]
pub(super) struct Placing {
    /// Of the tile's middle.
    pub(super) place: DVec3,
    pub(super) turn: DQuat,
}

pub(super) struct Solver<'a> {
    cloth: &'a Cloth,
    sheet: &'a Sheet,
    animation: &'a Animation,
    carrier: Carrier<'a>,
    obstacles: Vec<(&'a Obstacle, Carrier<'a>)>,
    air: Air,
    metre: f64,
    gravity: f64,
    /// Keeps two cloths from rippling in step.
    delay: f64,
    /// In the model's space, with the scale of the cloth's part taken out.
    tiles: Vec<Placing>,
    /// Each tile's speed, and its spin.
    motions: Vec<[DVec3; 2]>,
    scale: f64,
    /// One over a tile's inertia. Its mass is 1.
    agility: f64,
    /// The height that it stays above.
    floor: f64,
    is_pinned: Vec<bool>,
}

/// Where all that is not cloth is at one time.
struct Surroundings {
    part: Placing,
    /// To each obstacle's coordinates.
    obstacles: Vec<DAffine3>,
}

impl Placing {
    fn point(&self, arm: DVec3) -> DVec3 {
        self.place + self.turn * arm
    }

    fn spin(&mut self, by: DVec3) {
        self.turn = (self.turn + DQuat::from_vec4((by / 2.0).extend(0.0)) * self.turn).normalize();
    }
}

impl<'a> Solver<'a> {
    pub(super) fn new(
        (index, cloth): (usize, &'a Cloth),
        sheet: &'a Sheet,
        obstacles: &'a [Obstacle],
        (workshop, clip, air): (&'a Workshop, usize, Air),
    ) -> Self {
        let rest = workshop.rig.rest_pose()[cloth.part];
        let scale = libm::cbrt(rest.matrix3.determinant().abs()).max(0.01);
        let probes = sheet.tiles.iter().flat_map(|tile| &tile.probes).map(|&probe| rest.transform_point3(probe).y);
        let mut is_pinned = vec![false; sheet.tiles.len()];
        sheet.pins.iter().for_each(|&(tile, _)| is_pinned[tile] = true);
        Self {
            cloth,
            sheet,
            animation: &workshop.rig.animations[clip],
            carrier: workshop.carrier(clip, Some(cloth.part)),
            obstacles: obstacles.iter().map(|own| (own, workshop.carrier(clip, Some(own.part)))).collect(),
            air,
            metre: workshop.metre,
            gravity: workshop.gravity(),
            delay: 0.382 * index as f64,
            tiles: Vec::new(),
            motions: vec![[DVec3::ZERO; 2]; sheet.tiles.len()],
            scale,
            agility: 6.0 / (sheet.side * sheet.side),
            floor: if probes.fold(f64::INFINITY, f64::min) < 0.0 { f64::NEG_INFINITY } else { sheet.cell / 2.0 },
            is_pinned,
        }
    }

    /// Where each tile is on its part at each of some times, which run from the clip's start to its end.
    pub(super) fn play(mut self, times: &[u32]) -> Vec<Vec<Placing>> {
        let period = f64::from(self.animation.period_ms);
        let loops = self.animation.playback.looping;
        let part = self.surroundings(-SETTLING_MS).part;
        self.tiles = self.sheet.tiles.iter().map(|tile| Placing { place: part.point(tile.middle), ..part }).collect();
        self.run(-SETTLING_MS, 0.0);
        let mut lap = || {
            let first = self.tiles.clone();
            let later = times.windows(2).map(|pair| self.run(pair[0].into(), pair[1].into()).to_vec());
            Vec::from_iter([first].into_iter().chain(later))
        };
        let mut frames = lap();
        if loops {
            // The second lap starts where the first ends. Fading from the second to the first therefore closes the loop.
            for ((frame, second), &time) in frames.iter_mut().zip(lap()).zip(times) {
                let share = smooth(f64::from(time) / period);
                for (own, other) in frame.iter_mut().zip(second) {
                    *own =
                        Placing { place: other.place.lerp(own.place, share), turn: other.turn.lerp(own.turn, share) };
                }
            }
        }
        let mut frames =
            Vec::from_iter(frames.into_iter().zip(times).map(|(frame, &time)| self.mended(frame, time.into())));
        if loops {
            frames[times.len() - 1] = frames[0].clone();
        }
        frames
    }

    fn surroundings(&self, time_ms: f64) -> Surroundings {
        let (_, turn, place) = self.carrier.at(time_ms).to_scale_rotation_translation();
        let enlarged = DAffine3::from_scale(DVec3::splat(self.scale));
        Surroundings {
            part: Placing {
                place: place / self.scale,
                turn: if turn.is_finite() { turn.normalize() } else { DQuat::IDENTITY },
            },
            obstacles: self.obstacles.iter().map(|(_, carrier)| carrier.at(time_ms).inverse() * enlarged).collect(),
        }
    }

    fn run(&mut self, from_ms: f64, to_ms: f64) -> &[Placing] {
        let steps = ((to_ms - from_ms) / STEP_MS).ceil().max(1.0);
        let seconds = (to_ms - from_ms) / steps / 1000.0;
        // These are squares of the rates at which a fold and a stretched seam spring back.
        let stiffness = self.cloth.stiffness;
        let springs = [15.0 + 40_000.0 * stiffness * stiffness * stiffness, 400.0 + 20_000.0 * stiffness * stiffness];
        let mut before = self.tiles.clone();
        for step in 1..=steps as u32 {
            let time = from_ms + 1000.0 * seconds * f64::from(step);
            let around = self.surroundings(time);
            before.copy_from_slice(&self.tiles);
            self.blow(time, seconds);
            self.hold(&around, springs.map(|spring| (spring * seconds * seconds).min(1.0)));
            self.avoid(&around);
            for ((tile, before), motion) in self.tiles.iter().zip(&before).zip(&mut self.motions) {
                let turned = tile.turn * before.turn.conjugate();
                // A limit keeps a jump in the clip from flinging the cloth.
                let speed = ((tile.place - before.place) / seconds).clamp_length_max(20.0 * self.metre);
                *motion = [speed, (2.0 * turned.xyz() * turned.w.signum() / seconds).clamp_length_max(40.0)];
            }
        }
        &self.tiles
    }

    /// Moves each tile on by its own motion, by gravity and by the air.
    fn blow(&mut self, time_ms: f64, seconds: f64) {
        /// A game's figures are slow for their size, so their own headwind counts for more.
        const HEADWIND: f64 = 2.0;
        let strong = Air::STRONG * self.metre;
        let headwind = HEADWIND * passing_ground(self.animation);
        let air = self.air.at(time_ms) * strong + headwind;
        let (way, mean) = (self.air.mean() * strong + headwind).normalize_and_length();
        let lightness = 1.0 / self.cloth.weight.max(0.05);
        // The pressure on real cloth holds it up in a wind. A flat tile would only knife through it.
        let fall = DVec3::NEG_Y * self.gravity / (1.0 + 16.0 * lightness * air.length_squared() / (strong * strong));
        let period = self.animation.period_ms;
        let beat =
            whole_cycles(1.0 + 1.6 * (mean / strong).min(2.0), period) * time_ms / f64::from(period) + self.delay;
        let ripple = (4.5 * self.sheet.side).max(14.0);
        for ((tile, own), [speed, spin]) in self.tiles.iter_mut().zip(&self.sheet.tiles).zip(&mut self.motions) {
            let normal = tile.turn * own.normal;
            let passing = air - *speed;
            // Ripples run downwind, and a little downward so that they cross a sail that faces the wind.
            let phase = own.middle.dot(way + DVec3::new(0.4, -0.5, 0.0)) / ripple - beat;
            let side = own.normal.dot(DVec3::new(0.7, 0.2, 0.6)).signum();
            let flutter = if mean > 0.0 { 5.0 * air.length() * libm::sin(TAU * phase) * side } else { 0.0 };
            // Drag grows with the square of the speed, so a breeze only stirs what a wind holds out.
            let briskness = (2.0 * passing.length() / strong).clamp(0.2, 1.3);
            let push = (passing * 1.8 + normal * (4.0 * passing.dot(normal) + flutter)) * briskness;
            *speed += (fall + push * lightness) * seconds;
            tile.place += *speed * seconds;
            tile.spin(*spin * seconds * (1.0 - 12.0 * seconds));
        }
    }

    /// One pass over the pins and seams. `springs` are the shares of a fold, and of a seam's play, that it takes out.
    fn hold(&mut self, around: &Surroundings, springs: [f64; 2]) -> f64 {
        let Sheet { tiles, seams, pins, cell, side } = self.sheet;
        let play = (PLAY * *cell).min(DVec3::splat(0.08 * side));
        let mut worst = 0.0f64;
        for (index, tile) in tiles.iter().enumerate() {
            if !tile.hangs {
                self.tiles[index] = Placing { place: around.part.point(tile.middle), ..around.part };
            } else if self.is_pinned[index] {
                let fold = fold_between(self.tiles[index].turn, around.part.turn);
                self.tiles[index].spin(fold * springs[0]);
            }
        }
        for seam in seams {
            let [a, b] = seam.tiles;
            let fold = fold_between(self.tiles[a].turn, self.tiles[b].turn);
            let kept = fold.clamp_length_max(WIDEST_FOLD) * (1.0 - springs[0]);
            self.tiles[a].spin((fold - kept) / 2.0);
            self.tiles[b].spin((kept - fold) / 2.0);
            for end in seam.ends {
                let arms = [a, b].map(|tile| self.tiles[tile].turn * (end - tiles[tile].middle));
                let gap = self.tiles[b].place + arms[1] - self.tiles[a].place - arms[0];
                let turn = self.tiles[a].turn;
                let own = seam.axes.transpose() * (turn.conjugate() * gap);
                let excess = turn * (seam.axes * (own - own.clamp(-play, play) * (1.0 - springs[1])));
                let impulse = excess / (self.yielding(arms[0], excess) + self.yielding(arms[1], excess));
                self.push(a, arms[0], impulse);
                self.push(b, arms[1], -impulse);
                worst = worst.max(excess.length_squared());
            }
        }
        for &(tile, pin) in pins {
            worst = worst.max(self.pull(tile, pin, |place| around.part.point(pin) - place));
        }
        worst.sqrt()
    }

    fn avoid(&mut self, around: &Surroundings) {
        let clearance = CLEARANCE * self.sheet.cell;
        for (index, tile) in self.sheet.tiles.iter().enumerate().filter(|(_, tile)| tile.hangs) {
            let floor = self.floor / self.scale;
            if self.tiles[index].place.y < floor + 2.0 * self.sheet.side {
                tile.probes
                    .iter()
                    .for_each(|&probe| _ = self.pull(index, probe, |at| DVec3::Y * (floor - at.y).max(0.0)));
            }
            for (nth, to_own) in around.obstacles.iter().enumerate() {
                let obstacle = self.obstacles[nth].0;
                for &probe in &tile.probes {
                    // Where it is pinned on an obstacle, it cannot get further from it than it was sculpted.
                    let sculpted = || obstacle.distance(to_own.transform_point3(around.part.point(probe)));
                    let least =
                        self.is_pinned[index].then(sculpted).flatten().map_or(clearance, |own| own.0.min(clearance));
                    self.pull(index, probe, |place| match obstacle.distance(to_own.transform_point3(place)) {
                        Some((distance, way)) if distance < least => {
                            (to_own.matrix3.transpose() * way).normalize_or_zero() * (least - distance).min(0.5)
                        }
                        _ => DVec3::ZERO,
                    });
                }
            }
        }
    }

    /// Moves a point of a tile by what `wanted` gives for its place, and returns the square of that length.
    fn pull(&mut self, tile: usize, point: DVec3, wanted: impl Fn(DVec3) -> DVec3) -> f64 {
        let arm = self.tiles[tile].turn * (point - self.sheet.tiles[tile].middle);
        let by = wanted(self.tiles[tile].place + arm);
        if by != DVec3::ZERO {
            self.push(tile, arm, by / self.yielding(arm, by));
        }
        by.length_squared()
    }

    /// How far a point moves for a unit of impulse in a direction.
    fn yielding(&self, arm: DVec3, way: DVec3) -> f64 {
        1.0 + self.agility * arm.cross(way).length_squared() / (way.length_squared() + 1e-18)
    }

    fn push(&mut self, tile: usize, arm: DVec3, impulse: DVec3) {
        self.tiles[tile].place += impulse;
        self.tiles[tile].spin(arm.cross(impulse) * self.agility);
    }

    /// A frame with its seams closed, on its part. A closed seam matters more than an obstacle.
    fn mended(&mut self, frame: Vec<Placing>, time_ms: f64) -> Vec<Placing> {
        let around = self.surroundings(time_ms);
        self.tiles = frame;
        for pass in 0..400 {
            if pass < 40 {
                self.avoid(&around);
            }
            if self.hold(&around, [0.0; 2]) < 0.03 * self.sheet.cell {
                break;
            }
        }
        let back = around.part.turn.conjugate();
        let on_part =
            |tile: &Placing| Placing { place: back * (tile.place - around.part.place), turn: back * tile.turn };
        self.tiles.iter().map(on_part).collect()
    }
}

/// The turn from one to another, as its axis times about its angle.
fn fold_between(from: DQuat, to: DQuat) -> DVec3 {
    let turn = to * from.conjugate();
    2.0 * turn.xyz() * turn.w.signum()
}
