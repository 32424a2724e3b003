//! Light at night: a dim blue moon in the sun's place, and lamps.

use std::collections::BTreeMap;

use glam::Vec3;
use vxs_ir::{Background, DAffine3, Item, Order, PartId, Role};

use crate::scene::Panel;
use crate::{Shot, Subject};

/// The factor that turns daylight into moonlight.
pub(crate) const MOONLIGHT: Vec3 = Vec3::new(0.15, 0.19, 0.34);
/// The intensity, in candelas, at which a lamp shows nearby surfaces in their full colour.
const USUAL_INTENSITY: f64 = 40.0;
/// The most lamps that light a picture. Each one is evaluated for every pixel.
const MOST_LAMPS: usize = 256;

/// How a model looks at night, for the viewer.
pub struct Night {
    pub background: Background,
    /// As they are at rest, each with any part that carries it.
    pub lamps: Vec<(Option<PartId>, Lamp)>,
}

impl Night {
    pub fn of(subject: &Subject) -> Self {
        let scene = subject.scene(&subject.model.rig().rest_values(), &Shot { is_night: true, ..Shot::default() });
        let carried = scene
            .lamps
            .iter()
            .flatten()
            .filter_map(|own| Some((Some(own.0.part), Lamp::among(&[(own.0, own.1, 1.0)]).pop()?)));
        let glows = Lamp::standing_for(&scene.panels()).into_iter().map(|lamp| (None, lamp));
        Self { background: scene.background, lamps: carried.chain(glows).collect() }
    }
}

pub struct Lamp {
    pub position: Vec3,
    pub light: Vec3,
    pub range: f32,
    /// The direction of a spot light, and the cosines at which its beam ends and is full.
    pub beam: Option<(Vec3, [f32; 2])>,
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

    /// A few lamps that give about the light that some glowing quads do in the studio.
    pub(crate) fn standing_for(panels: &[Panel]) -> Vec<Self> {
        const MOST: usize = 24;
        /// The side of a cube whose quads become one lamp, in voxels.
        const SPAN: f32 = 12.0;
        let mut groups = BTreeMap::<_, (Vec3, Vec3)>::new();
        for panel in panels {
            let middle = panel.corner + (panel.sides[0] + panel.sides[1]) / 2.0 + 2.0 * panel.normal;
            let (power, moment) = groups.entry((middle / SPAN).floor().as_ivec3().to_array()).or_default();
            (*power, *moment) = (*power + panel.power(), *moment + middle * panel.power().element_sum());
        }
        let lamp = |(power, moment): (Vec3, Vec3)| Self {
            position: moment / power.element_sum(),
            light: 0.3 * power / power.max_element(),
            range: (3.0 + 4.0 * power.max_element().sqrt()).min(4.0 * SPAN),
            beam: None,
        };
        let mut lamps = Vec::from_iter(groups.into_values().filter(|group| group.0.max_element() > 0.01).map(lamp));
        lamps.order_by(|a, b| b.range.total_cmp(&a.range));
        lamps.truncate(MOST);
        lamps
    }

    pub(crate) fn on(&self, point: Vec3, normal: Vec3) -> Vec3 {
        if self.position.distance_squared(point) >= self.range * self.range {
            return Vec3::ZERO;
        }
        let (way, distance) = (self.position - point).normalize_and_length();
        let fade = 1.0 - distance / self.range;
        let facing = way.dot(normal);
        let beam = self.beam.map_or(1.0, |(direction, [edge, full])| {
            ((-way.dot(direction) - edge) / (full - edge).max(1e-6)).clamp(0.0, 1.0)
        });
        // Light that grazes a wall still shows on it, as it would after a bounce.
        self.light * fade * fade * beam * if facing > 0.0 { 0.35 + 0.65 * facing } else { 0.0 }
    }
}
