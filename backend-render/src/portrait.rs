//! The camera and the backdrop that suit a model.

use glam::{DVec3, Vec3, Vec3Swizzles};
use vxs_ir::{Axis, Background, Color};

use crate::picture::in_light;
use crate::scene::Standing;
use crate::{Direction, Shot, Style, Subject};

/// In degrees. It is that of a portrait lens.
const FIELD_OF_VIEW: f64 = 24.0;
/// Pale ones for dark models, and deep ones for pale models.
const BACKDROPS: [[u8; 3]; 8] = [
    [166, 194, 220],
    [226, 202, 168],
    [168, 200, 194],
    [220, 186, 182],
    [188, 182, 218],
    [84, 112, 150],
    [70, 120, 124],
    [122, 98, 128],
];
const NIGHT_SKY: Color = Color([38, 46, 80]);

impl Subject<'_> {
    /// The shot with its camera chosen, if it leaves that open.
    pub(crate) fn composed(&self, shot: &Shot) -> Shot {
        let direction = shot.suits_model.then(|| self.best_side(shot)).flatten();
        direction.map_or(shot.clone(), |direction| Shot { direction, perspective: Some(FIELD_OF_VIEW), ..shot.clone() })
    }

    /// From three quarters, turned towards the longer side. A figure is met nearly eye to eye, and a diorama from above.
    fn best_side(&self, shot: &Shot) -> Option<Direction> {
        let scene = self.scene(&self.model.rig().rest_values(), shot);
        let low = scene.corners(Standing::Framed).reduce(DVec3::min)?;
        let size = scene.corners(Standing::Framed).reduce(DVec3::max)? - low;
        let mut footing = 0.0;
        for part in scene.parts.iter().filter(|part| part.standing == Standing::Framed) {
            for quad in part.mesh.quads().iter().filter(|quad| quad.face.axis == Axis::Y && !quad.face.is_positive) {
                let [a, _, b, _] =
                    quad.corners().map(|corner| part.matrix.transform_point3(corner.map(f64::from).into()));
                footing += if a.y < low.y + 0.1 * size.y { (b - a).xz().abs().element_product() } else { 0.0 };
            }
        }
        let share = |value: f64, [least, most]: [f64; 2]| ((value - least) / (most - least)).clamp(0.0, 1.0);
        let tallness = share(size.y / size.xz().max_element(), [0.2, 0.95]);
        let base = share(footing / size.xz().element_product(), [0.3, 0.6]);
        let length = share(size.z / size.xz().element_sum(), [0.35, 0.7]);
        Some(Direction {
            azimuth: (26.0 + 28.0 * length).round(),
            elevation: (31.0 - 18.0 * tallness + 6.0 * base).round(),
        })
    }

    /// What is behind the model.
    pub(crate) fn background(&self, shot: &Shot) -> Background {
        let is_studio = shot.style == Style::Studio;
        let is_sprite = shot.style == Style::Pixel && shot.is_cropped;
        match (shot.studio.backdrop, self.model.background()) {
            (Some(given), _) if is_studio || shot.is_night => given,
            (_, Background::Color(own)) if shot.is_night => Background::Color(at_night(own)),
            _ if shot.is_night && !is_sprite => Background::Color(NIGHT_SKY),
            (_, Background::Transparent) if is_studio => Background::Color(*self.backdrop.get_or_init(|| self.foil())),
            (_, own) => own,
        }
    }

    /// The backdrop that the model's surface stands out from best, and whose hue is opposite to its own.
    fn foil(&self) -> Color {
        let palette = self.model.palette();
        let mut areas = vec![0.0f32; palette.iter().count()];
        for (mesh, grid) in self.meshes.iter().zip(self.model.grids()) {
            let cell = grid.shown().1.cell() as f32;
            for quad in mesh.quads().iter().filter(|quad| quad.face.axis != Axis::Y || quad.face.is_positive) {
                areas[quad.material.0 as usize] += quad.size.map(f32::from).iter().product::<f32>() * cell * cell;
            }
        }
        let shades = Vec::from_iter(palette.iter().map(|(_, material)| material.color.perceived()).zip(areas));
        let merit = |backdrop: &Color| {
            let own = backdrop.perceived();
            let merit = |shade: Vec3| {
                (0.2 * shade.distance(own) + 0.19).min(shade.distance(own)) - 0.5 * shade.yz().dot(own.yz().normalize())
            };
            shades.iter().map(|&(shade, area)| area * merit(shade)).sum::<f32>()
        };
        BACKDROPS.map(Color).into_iter().max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or(NIGHT_SKY)
    }
}

/// A dark background was meant for the night, and stays. Any other only tints the night sky.
fn at_night(color: Color) -> Color {
    let light = in_light(color);
    let tinted = in_light(NIGHT_SKY) * (light / light.max_element()).lerp(Vec3::ONE, 0.6);
    if color.perceived().x < 0.45 { color } else { Color::from_linear(tinted.into()) }
}
