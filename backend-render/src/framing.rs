//! What a picture covers: its scale, its size, and where the model is in it.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};
use vxs_ir::{Code, Diagnostic, limits};

use crate::lens::Lens;
use crate::scene::{Scene, Standing};
use crate::{Anchor, Overlay, Shot, Style, Subject};

/// The share of a picture's shorter side that is left clear around the model.
pub(crate) const MARGIN: f64 = 0.04;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Framing {
    /// The point that the camera turns about.
    pub(crate) pivot: DVec3,
    /// The pixel that the pivot is at.
    pub(crate) place: DVec2,
    /// Pixels to a voxel, at the pivot.
    pub(crate) scale: f64,
    /// In pixels.
    pub(crate) size: [usize; 2],
    pub(crate) lens: Lens,
    /// The height of the model's lowest point.
    pub(crate) floor: f64,
}

/// Pixels to leave clear at the left and top, and at the right and bottom.
pub(crate) type Margins = [DVec2; 2];
/// The lowest and the highest corner.
type Extent = [DVec3; 2];

pub(crate) fn even_margins(shot: &Shot, share: f64) -> Margins {
    let usual = if shot.is_cropped || shot.style == Style::Pixel { 0.0 } else { share * shot.shorter_side() };
    [DVec2::splat(usual.max(u8::from(shot.outline.is_some()).into())); 2]
}

impl Framing {
    /// The tightest framing that holds every scene from every direction.
    pub(crate) fn around(
        scenes: &[Scene],
        frames: &[DMat3],
        shot: &Shot,
        margins: Margins,
    ) -> Result<Self, Diagnostic> {
        let whole =
            |least| united(scenes.iter().filter_map(|scene| scene.corners(least).map(|at| [at; 2]).reduce(union)));
        let [low, high] = whole(Standing::Framed);
        let pivot =
            if shot.style == Style::Pixel || shot.is_cropped { low.midpoint(high).floor() } else { low.midpoint(high) };
        let seen = |lens: &Lens, least| {
            let views =
                scenes.iter().flat_map(|scene| frames.iter().map(move |frame| (scene, lens.to_eye(*frame, pivot))));
            united(views.filter_map(|(scene, to_eye)| extent(scene, least, &to_eye, lens)))
        };
        let measure = |lens: &Lens| {
            let [low, high] = seen(lens, Standing::Framed);
            let is_focused = shot.focus.is_some() && shot.perspective.is_some();
            [low, if is_focused { high.with_z(seen(lens, Standing::Shown)[1].z) } else { high }]
        };
        let floor =
            united(scenes.iter().filter_map(|scene| extent(scene, Standing::Shown, &DAffine3::IDENTITY, &Lens::PLAIN)))
                [0]
            .y;
        Self::fitted(shot, (pivot, floor), margins, measure)
    }

    /// The framing that holds every clip from every direction, as the model turns about an anchor. It depends on nothing
    /// that is being drawn, so that sheets of different clips agree.
    pub(crate) fn shared(subject: &Subject, anchor: Anchor, shot: &Shot, margins: Margins) -> Result<Self, Diagnostic> {
        /// Heights are told apart to this share of a voxel.
        const FINENESS: f64 = 4.0;
        const MOST_MOMENTS: usize = 2048;
        let rig = subject.model.rig();
        let pivot = subject.anchor(anchor);
        let mut radii = BTreeMap::<i64, f64>::new();
        let steps = (MOST_MOMENTS / rig.animations.len().max(1)).clamp(2, 48);
        let moments = rig.animations.iter().flat_map(|animation| {
            (0..=steps)
                .map(move |step| rig.values_at(animation, f64::from(animation.period_ms) * step as f64 / steps as f64))
        });
        let plain = Shot { has_ground: false, overlays: Vec::<Overlay>::new(), ..shot.clone() };
        for values in moments.chain([rig.rest_values()]) {
            for corner in subject.scene(&values, &plain).corners(Standing::Framed).map(|corner| corner - pivot) {
                let radius = radii.entry((corner.y * FINENESS).round() as i64).or_default();
                *radius = radius.max(corner.xz().length());
            }
        }
        let frame = crate::Direction { azimuth: 0.0, ..shot.direction }.frame();
        let measure = |lens: &Lens| {
            let to_eye = lens.to_eye(frame, DVec3::ZERO);
            let ring = |(&height, &radius): (&i64, &f64)| {
                let middle = to_eye.transform_point3(DVec3::Y * height as f64 / FINENESS);
                lens.spread(middle, to_eye.matrix3.abs() * DVec3::new(radius, 0.0, radius) + 0.5)
            };
            united(radii.iter().map(ring))
        };
        let resting =
            extent(&subject.scene(&rig.rest_values(), &plain), Standing::Shown, &DAffine3::IDENTITY, &Lens::PLAIN);
        Self::fitted(shot, (pivot, resting.map_or(0.0, |[low, _]| low.y)), margins, measure)
    }

    /// The framing of a square shadow map.
    pub(crate) fn for_shadows(scene: &Scene, frame: DMat3, side: usize) -> Self {
        const CLEAR_TEXELS: f64 = 8.0;
        let [low, high] = united(extent(scene, Standing::Shown, &Lens::PLAIN.to_eye(frame, DVec3::ZERO), &Lens::PLAIN));
        let place = DVec2::splat(side as f64 / 2.0);
        let scale = (side as f64 - CLEAR_TEXELS) / (high - low).xy().max_element().max(1.0);
        Self { pivot: frame * low.midpoint(high), place, scale, size: [side; 2], lens: Lens::PLAIN, floor: 0.0 }
    }

    /// `measure` gives the box that a lens shows the model in, from the pivot.
    fn fitted(
        shot: &Shot,
        (pivot, floor): (DVec3, f64),
        [before, after]: Margins,
        measure: impl Fn(&Lens) -> Extent,
    ) -> Result<Self, Diagnostic> {
        let mut size = DVec2::from(shot.sides().map(|side| side as f64));
        let room = (size - before - after).max(DVec2::ONE);
        let filling = |[low, high]: Extent| (room / (high - low).xy().max(DVec2::ONE)).min_element();
        let mut lens = Lens::PLAIN;
        let mut seen = measure(&Lens::PLAIN);
        let mut scale = shot.pixels_per_voxel.map_or(filling(seen), f64::from);
        if let Some(degrees) = shot.perspective {
            // The scale and the eye's distance depend on each other.
            for _ in 0..4 {
                let distance = size.y / scale / 2.0 / libm::tan(degrees.clamp(1.0, 120.0).to_radians() / 2.0);
                lens.convergence = 1.0 / distance.max(1.25 * seen[1].z + 1.0);
                seen = measure(&lens);
                scale = shot.pixels_per_voxel.map_or(filling(seen), f64::from);
            }
        } else if shot.style == Style::Pixel {
            let stepped = |pixels: u16| {
                let (lens, scale) = Lens::stepping_evenly(shot.direction, pixels);
                (lens, scale, measure(&lens))
            };
            let fits = |(_, scale, seen): &(Lens, f64, Extent)| *scale <= filling(*seen) + 1e-9;
            let whole = shot
                .pixels_per_voxel
                .map(stepped)
                .or_else(|| (1..=(scale + 1e-9) as u16).rev().map(stepped).find(fits));
            (lens, scale, seen) = whole.unwrap_or((lens, scale, seen));
        }
        let [first, last] =
            [DVec2::new(seen[0].x, -seen[1].y), DVec2::new(seen[1].x, -seen[0].y)].map(|corner| corner * scale);
        let mut place = before + (room - first - last) / 2.0;
        if shot.is_cropped {
            let [first, last] = [(first + 1e-6).floor() - before.ceil(), (last - 1e-6).ceil() + after.ceil()];
            (place, size) = (-first, (last - first).max(DVec2::ONE));
            if size.max_element() > *Shot::SIZES.end() as f64 {
                let most = limits::grouped(*Shot::SIZES.end() as u64);
                let message = format!(
                    "at that scale the picture is {} by {} pixels, and a side has at most {most}",
                    size.x, size.y
                );
                return Err(Code::Limit.error(message).with_hint("use fewer pixels to a voxel"));
            }
        }
        let place = if shot.style == Style::Pixel { place.round() } else { place };
        Ok(Self { pivot, place, scale, size: size.as_usizevec2().to_array(), lens, floor })
    }
}

fn union(a: Extent, b: Extent) -> Extent {
    [a[0].min(b[0]), a[1].max(b[1])]
}

fn united(boxes: impl IntoIterator<Item = Extent>) -> Extent {
    boxes.into_iter().reduce(union).unwrap_or([DVec3::ZERO, DVec3::ONE])
}

/// The box around the surface of the parts that have at least some standing, as a lens shows it.
fn extent(scene: &Scene, least: Standing, to_eye: &DAffine3, lens: &Lens) -> Option<Extent> {
    let mut whole = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    for part in scene.parts.iter().filter(|part| part.standing >= least) {
        let matrix = *to_eye * part.matrix;
        let reach = matrix.matrix3.abs();
        // Top and bottom faces are enough, since every column of cells ends in them.
        for quad in part.mesh.quads().iter().filter(|quad| quad.face.axis == vxs_ir::Axis::Y) {
            let min = DVec3::from(quad.min.map(f64::from));
            let size = DVec3::from(quad.size.map(f64::from));
            whole = match lens.convergence > 0.0 {
                true => {
                    let corners = quad.corners().map(|corner| matrix.transform_point3(corner.map(f64::from).into()));
                    corners.map(|corner| lens.spread(corner, DVec3::ZERO)).into_iter().fold(whole, union)
                }
                false => union(whole, lens.spread(matrix.transform_point3(min + size / 2.0), reach * size / 2.0)),
            };
        }
    }
    let canvas = scene.canvas.iter().flat_map(|canvas| canvas.corners()).filter(|_| least == Standing::Framed);
    whole = canvas.map(|corner| lens.spread(to_eye.transform_point3(corner), DVec3::ZERO)).fold(whole, union);
    (whole[0].x <= whole[1].x).then_some(whole)
}
