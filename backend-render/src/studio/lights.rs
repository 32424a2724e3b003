//! What gives light: the sun, a rim light, an even sky, glowing voxels and lamps.

use std::f32::consts::PI;

use glam::Vec3;

use super::dice::{Dice, Spray};
use crate::camera::Camera;
use crate::lighting::night::Lamp;
use crate::scene::{Panel, Scene};
use crate::{Direction, Studio};

/// The light of the sky, and the light that a white surface gives back as it faces the sun: by day, and then by night.
const SKY: [Vec3; 2] = [Vec3::new(0.42, 0.45, 0.52), Vec3::new(0.06, 0.08, 0.16)];
const SUN: [Vec3; 2] = [Vec3::new(0.98, 0.89, 0.74), Vec3::new(0.12, 0.15, 0.24)];
const RIM: [Vec3; 2] = [Vec3::new(1.0, 1.05, 1.2), Vec3::new(0.25, 0.38, 0.75)];
/// A voxel lights its surroundings as if it were this many times as bright as its colour.
pub(super) const GLOW: f32 = 6.0;

pub(super) struct Lights {
    pub(super) sky: Vec3,
    pub(super) sun: Vec3,
    pub(super) to_sun: Vec3,
    /// The ways to the sun's disc.
    pub(super) sun_rays: Spray,
    /// A light from behind that only brightens what the camera sees at a slant, and the ways to it.
    pub(super) rim: Option<(Vec3, Spray)>,
    lamps: Vec<Lamp>,
    panels: Vec<Panel>,
    /// For each panel, its power and that of those before it.
    powers: Vec<f32>,
    /// The box around the panels.
    glow_bounds: [Vec3; 2],
}

pub(super) struct Beam {
    pub(super) source: Vec3,
    /// What a white surface gives back of it.
    pub(super) light: Vec3,
    pub(super) is_from_lamp: bool,
}

impl Lights {
    pub(super) fn new(scene: &Scene, camera: &Camera, studio: &Studio) -> Self {
        let eye = camera.frame.z_axis;
        let azimuth = libm::atan2(-camera.frame.x_axis.z, camera.frame.x_axis.x).to_degrees();
        let usual = Direction { azimuth: azimuth - 52.0, elevation: if eye.y < 0.0 { -48.0 } else { 48.0 } };
        let to_rim = Direction { azimuth: azimuth + 105.0, elevation: 16.0 }.towards_eye().as_vec3();
        let to_sun = studio.sun.unwrap_or(usual).towards_eye().as_vec3();
        let time = usize::from(scene.lamps.is_some());
        let mut panels = scene.panels();
        let mut total = 0.0;
        let mut powers = Vec::new();
        for panel in &mut panels {
            panel.light *= GLOW;
            total += f64::from(panel.power().element_sum());
            powers.push(total as f32);
        }
        let corners = || panels.iter().flat_map(|panel| [panel.corner, panel.corner + panel.sides[0] + panel.sides[1]]);
        Self {
            glow_bounds: [Vec3::min, Vec3::max].map(|pick| corners().reduce(pick).unwrap_or_default()),
            sky: SKY[time],
            sun: SUN[time],
            to_sun,
            sun_rays: Spray::new(to_sun, libm::sin(studio.sun_size.clamp(0.0, 90.0).to_radians() / 2.0) as f32),
            rim: studio.sun.is_none().then(|| (RIM[time], Spray::new(to_rim, 0.25))),
            lamps: scene.lamps.as_deref().map(Lamp::among).unwrap_or_default(),
            panels,
            powers,
        }
    }

    pub(super) fn are_only_sun_and_sky(&self) -> bool {
        self.lamps.is_empty() && self.panels.is_empty()
    }

    /// How likely [`Self::beam`] is to try a direction in which there is a glowing face, for each unit of solid angle.
    pub(super) fn likelihood(&self, light: Vec3, distance: f32, slant: f32) -> f32 {
        self.powers.last().map_or(0.0, |total| light.element_sum() / total * distance * distance / slant.max(1e-6))
    }

    /// One beam that stands for all the glow and lamps on a point. It is drawn from several, by their strength there. A
    /// panel's light is shared with the paths that come upon it.
    pub(super) fn beam(&self, point: Vec3, normal: Vec3, is_seen: bool, dice: &mut Dice) -> Option<Beam> {
        // Light that is faint beside the sky's is looked for only now and then, and then counts for more.
        let faint = self.sky.element_sum() * if is_seen { 0.3 } else { 1.0 };
        let distance = point.distance_squared(point.clamp(self.glow_bounds[0], self.glow_bounds[1]));
        let chance = self.powers.last().map_or(0.0, |total| (total / (PI * faint * distance + 1e-6)).min(1.0));
        let tries = if dice.share() < chance { 1 + usize::from(is_seen) } else { 0 };
        let mut chosen = None;
        let mut total = 0.0;
        let mut offer = |beam: Beam, dice: &mut Dice| {
            total += beam.light.element_sum();
            if dice.share() * total < beam.light.element_sum() {
                chosen = Some(beam);
            }
        };
        for _ in 0..tries {
            let wanted = dice.share() * self.powers[self.powers.len() - 1];
            let panel = &self.panels[self.powers.partition_point(|&power| power < wanted).min(self.panels.len() - 1)];
            let from = panel.corner + panel.sides[0] * dice.share() + panel.sides[1] * dice.share();
            let (way, distance) = (from - point).normalize_and_length();
            let facing = way.dot(normal) / PI;
            let slant = -way.dot(panel.normal);
            if facing > 0.0 && slant > 0.0 {
                let light = panel.light * facing / (facing + self.likelihood(panel.light, distance, slant));
                let source = from + panel.normal * super::CLEARANCE;
                offer(Beam { source, light: light / (tries as f32 * chance), is_from_lamp: false }, dice);
            }
        }
        for lamp in &self.lamps {
            offer(Beam { source: lamp.position, light: lamp.on(point, normal), is_from_lamp: true }, dice);
        }
        let chosen = chosen.filter(|_| dice.share() * faint < total);
        chosen.map(|beam| Beam { light: beam.light * (total.max(faint) / beam.light.element_sum()), ..beam })
    }
}
