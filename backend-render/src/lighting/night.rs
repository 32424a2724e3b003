//! Light at night: a dim blue moon in the sun's place, and lamps.

use glam::Vec3;
use vxs_ir::{DAffine3, Item, Role};

/// The factor that turns daylight into moonlight.
pub(crate) const MOONLIGHT: Vec3 = Vec3::new(0.075, 0.10, 0.19);
/// The intensity, in candelas, at which a lamp shows nearby surfaces in their full colour.
const USUAL_INTENSITY: f64 = 40.0;
/// The most lamps that light a picture. Each one is evaluated for every pixel.
const MOST_LAMPS: usize = 256;

pub(crate) struct Lamp {
    pub(crate) position: Vec3,
    light: Vec3,
    range: f32,
    /// The direction of a spot light, and the cosines at which its beam ends and is full.
    beam: Option<(Vec3, [f32; 2])>,
}

impl Lamp {
    pub(crate) fn among(items: &[(&Item, DAffine3, f64)]) -> Vec<Self> {
        let lamp = |(item, matrix, factor): &(&Item, DAffine3, f64)| {
            let (Role::Lamp { color, intensity, range, cone }, frame) = (&item.role, *matrix * item.frame) else {
                return None;
            };
            Some(Self {
                position: frame.translation.as_vec3(),
                light: Vec3::from(color.linear())
                    * (1.5 * factor * (intensity / USUAL_INTENSITY).sqrt().min(4.0)) as f32,
                range: *range as f32,
                beam: cone.map(|cone| {
                    (frame.matrix3.z_axis.as_vec3(), [cone, 0.7 * cone].map(|angle| libm::cos(angle) as f32))
                }),
            })
        };
        items.iter().filter_map(lamp).take(MOST_LAMPS).collect()
    }

    pub(crate) fn on(&self, point: Vec3, normal: Vec3) -> Vec3 {
        let (way, distance) = (self.position - point).normalize_and_length();
        let fade = (1.0 - distance / self.range).max(0.0);
        let facing = way.dot(normal);
        let beam = self.beam.map_or(1.0, |(direction, [edge, full])| {
            ((-way.dot(direction) - edge) / (full - edge).max(1e-6)).clamp(0.0, 1.0)
        });
        // Light that grazes a wall still shows on it, as it would after a bounce.
        self.light * fade * fade * beam * if facing > 0.0 { 0.35 + 0.65 * facing } else { 0.0 }
    }
}
