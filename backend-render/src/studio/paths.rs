//! Paths of light, followed back from the first surface. Many go together, a bounce at a time.

use std::f32::consts::FRAC_1_PI;

use glam::{Vec3, Vec3Swizzles};

use super::dice::{Dice, about};
use super::lights::{Beam, GLOW};
use super::march::Ray;
use super::{CLEARANCE, FAR, MOST_PANES, Set, Surface};

/// The light that a white surface would give back: that which has sharp edges, and the rest. The third is what it mirrors.
pub(super) type Gathered = [Vec3; 3];
const MIRRORED: u8 = 2;

pub(super) struct Path<'a> {
    pub(super) surface: Surface<'a>,
    /// The share of this surface's light that gets to the first.
    pub(super) weight: Vec3,
    pub(super) dice: Dice,
    /// Where its light is added.
    pub(super) slot: u32,
    /// Whether it looks for what the first surface's gloss shows.
    pub(super) is_for_gloss: bool,
}

/// What goes with a ray.
#[derive(Clone, Copy)]
struct Load {
    weight: Vec3,
    dice: Dice,
    slot: u32,
    /// An index into `Gathered`.
    kind: u8,
    /// How likely its direction was, or 0 if it was mirrored.
    likelihood: f32,
    /// The way that it has come through glass.
    behind: f32,
    /// How much further it may go.
    reach: f32,
    is_from_lamp: bool,
}

/// Follows paths to their ends, and adds their light to their slots.
pub(super) fn follow<'a>(set: &'a Set, paths: &mut Vec<Path<'a>>, gathered: &mut [Gathered]) {
    let room = |rays: usize| (Vec::with_capacity(rays), Vec::with_capacity(rays));
    let lights = &set.lights;
    let mut onward = room(paths.len());
    let mut shadows = room(2 * paths.len());
    for bounce in 0..set.bounces {
        for Path { surface, weight, mut dice, slot, is_for_gloss } in paths.drain(..) {
            // The floor is far from most of what shades it, so its shadows are soft.
            let Surface { point, normal, facing, lift, way, look, is_floor } = surface;
            let kind = if is_for_gloss { MIRRORED } else { u8::from(bounce > 0 || is_floor) };
            let is_gloss = is_for_gloss && bounce == 0;
            let from = point + facing * CLEARANCE + normal * lift;
            let load = Load { weight, dice, slot, kind, likelihood: 0.0, behind: 0.0, reach: FAR, is_from_lamp: false };
            let mut cast = |way: Vec3, load: Load| {
                shadows.0.push(Ray::new(from, way, load.reach));
                shadows.1.push(load);
            };
            let mirrored = (is_gloss || look.metal > 0.0 && dice.share() < look.metal).then(|| way.reflect(normal));
            let to_sun = dice.direction(&lights.sun_rays, bounce == 0);
            if to_sun.dot(normal) > 0.0 && lights.sun != Vec3::ZERO {
                // A flat face seldom mirrors the sun into the camera, so metal keeps a sheen.
                let least = if is_gloss { 0.0 } else { 0.45 };
                let sheen = mirrored.map_or(1.0, |mirrored| least + glint(mirrored.dot(to_sun), look.roughness));
                let weight = weight * lights.sun * (to_sun.dot(normal) * sheen);
                match is_floor && set.is_clear(from, to_sun) {
                    true => gathered[slot as usize][usize::from(kind)] += weight,
                    false => cast(to_sun, Load { weight, ..load }),
                }
            }
            if let Some((light, rays)) = lights.rim.as_ref().filter(|_| kind == 0) {
                let to_rim = dice.direction(rays, true);
                let share = to_rim.dot(normal) * (1.0 + way.dot(normal));
                if share > 0.01 {
                    cast(to_rim, Load { weight: weight * *light * share, ..load });
                }
            }
            if !lights.are_only_sun_and_sky()
                && mirrored.is_none()
                && let Some(Beam { source, light, is_from_lamp }) = lights.beam(from, normal, bounce == 0, &mut dice)
            {
                let (way, reach) = (source - from).normalize_and_length();
                cast(way, Load { weight: weight * light, kind: kind.max(1), reach, is_from_lamp, ..load });
            }
            let scattered = dice.direction(&set.scatter, bounce == 0);
            let way = match mirrored {
                Some(mirrored) => {
                    let blur = look.roughness * if is_gloss { look.roughness } else { 1.0 };
                    let way = mirrored.lerp(about(scattered, mirrored), blur).normalize();
                    if way.dot(normal) > 0.0 { way } else { mirrored }
                }
                None if is_floor => scattered.xzy(),
                None => about(scattered, normal),
            };
            if is_floor && set.is_clear(from, way) {
                gathered[slot as usize][usize::from(kind)] += weight * lights.sky;
                continue;
            }
            let likelihood = if mirrored.is_some() { 0.0 } else { way.dot(normal).max(1e-6) * FRAC_1_PI };
            onward.0.push(Ray::new(from, way, FAR));
            onward.1.push(Load {
                dice,
                likelihood,
                kind: kind.max(u8::from(mirrored.is_none() || look.roughness > 0.2)),
                ..load
            });
        }
        let mut add =
            |load: &Load, light: Vec3| gathered[load.slot as usize][usize::from(load.kind)] += load.weight * light;
        through_glass(set, &mut shadows, |ray, load, surface| {
            // A lamp is often put inside the voxels that stand for it, which must not put it out.
            let is_its_own = |surface: &Surface| surface.look.glow != Vec3::ZERO || load.reach - ray.reach < 1.0;
            let surface = surface.filter(|surface| !(load.is_from_lamp && is_its_own(surface)));
            match surface {
                Some(surface) => load.weight *= surface.look.passes,
                None => add(load, Vec3::ONE),
            }
            surface.is_some() && load.weight != Vec3::ZERO
        });
        through_glass(set, &mut onward, |ray, load, surface| {
            let Some(surface @ Surface { look, normal, .. }) = surface else {
                add(load, lights.sky * if load.likelihood == 0.0 { softbox(ray.way) } else { 1.0 });
                return false;
            };
            if look.glow != Vec3::ZERO {
                let other = lights.likelihood(look.glow * GLOW, load.behind + ray.reach, -ray.way.dot(normal));
                add(
                    load,
                    look.glow
                        * if load.likelihood == 0.0 {
                            GLOW / 2.0
                        } else {
                            GLOW * load.likelihood / (load.likelihood + other)
                        },
                );
            }
            if look.opacity < 1.0 && load.dice.share() >= look.opacity {
                (load.weight, load.behind) =
                    (load.weight * look.passes / (1.0 - look.opacity), load.behind + ray.reach);
                return true;
            }
            // A faint path goes on only now and then, and then counts for more.
            let weight = load.weight * look.color;
            let chance = if bounce == 0 { 1.0 } else { (1.5 * weight.max_element()).min(1.0) };
            if ray.reach > 0.0 && load.dice.share() < chance {
                let is_for_gloss = load.kind == MIRRORED;
                paths.push(Path { surface, weight: weight / chance, dice: load.dice, slot: load.slot, is_for_gloss });
            }
            false
        });
        if paths.is_empty() {
            break;
        }
    }
    paths.clear();
}

/// Traces some rays until none is left. `meet` is told what each comes to, and says whether it goes on through.
fn through_glass<'a>(
    set: &'a Set,
    (rays, loads): &mut (Vec<Ray>, Vec<Load>),
    mut meet: impl FnMut(&Ray, &mut Load, Option<Surface<'a>>) -> bool,
) {
    for _ in 0..MOST_PANES {
        let mut kept = 0;
        set.trace(rays);
        for index in 0..rays.len() {
            let ray = &rays[index];
            let load = &mut loads[index];
            let surface = set.surface(ray);
            if meet(ray, load, surface)
                && let Some(surface) = surface
            {
                load.reach -= ray.reach;
                (rays[kept], loads[kept]) = (surface.onward(load.reach), *load);
                kept += 1;
            }
        }
        rays.truncate(kept);
        loads.truncate(kept);
        if kept == 0 {
            break;
        }
    }
    rays.clear();
    loads.clear();
}

/// The highlight where a mirrored ray has this cosine to the sun.
fn glint(cosine: f32, roughness: f32) -> f32 {
    let width = roughness.max(0.25);
    let near = (1.0 - (1.0 - cosine) / width).max(0.0);
    near * near * 0.7 / width
}

/// A mirror would show an even sky as one flat tone, so it is given one that is brightest half-way up.
pub(super) fn softbox(way: Vec3) -> f32 {
    0.9 + 4.0 * (way.y * (1.0 - way.y)).max(0.0) * (0.8 + 0.3 * way.x)
}
