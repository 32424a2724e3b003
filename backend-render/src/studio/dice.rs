//! Random choices that depend only on which path makes them, and so not on the threads.

use std::sync::LazyLock;

use glam::{Vec2, Vec3};

#[derive(Clone, Copy)]
pub(super) struct Dice {
    /// Neighbours in the picture have numbers that are near each other.
    path: u32,
    state: u32,
}

/// Steps whose multiples spread evenly over a square, one pair for each choice at a path's first surface.
pub(super) const FOR_SKY: [u32; 2] = [3_242_174_889, 2_447_445_414];
pub(super) const FOR_SUN: [u32; 2] = [1_779_033_704, 3_144_134_277];

const TURNS: usize = 1024;
static CIRCLE: LazyLock<[Vec2; TURNS]> = LazyLock::new(|| {
    std::array::from_fn(|nth| Vec2::from_angle((nth as f32 + 0.5) * std::f32::consts::TAU / TURNS as f32))
});

impl Dice {
    /// The `nth` of `count` paths through a sample of the picture.
    pub(super) fn new(place: [usize; 2], nth: u32, count: u32) -> Self {
        let spread = |place: usize| {
            let masks = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
            masks.into_iter().fold(place as u32, |bits, (shift, mask)| (bits | bits << shift) & mask)
        };
        let path = (spread(place[0]) | spread(place[1]) << 1).wrapping_mul(count).wrapping_add(nth);
        Self { path, state: path.wrapping_mul(0x9e37_79b9) }
    }

    /// From 0 to just under 1.
    #[inline]
    pub(super) fn share(&mut self) -> f32 {
        self.state = self.state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let mixed = (self.state ^ self.state >> 15).wrapping_mul(0x2c1b_3c6d);
        to_share((mixed ^ mixed >> 13).wrapping_mul(0x297a_2d39))
    }

    /// A point of the unit disc. With `steps`, neighbouring paths cover the disc evenly between them.
    #[inline]
    pub(super) fn in_disc(&mut self, steps: Option<[u32; 2]>) -> Vec2 {
        let [area, turn] = match steps {
            Some(steps) => steps.map(|step| to_share(step.wrapping_mul(self.path))),
            None => [self.share(), self.share()],
        };
        CIRCLE[(turn * TURNS as f32) as usize % TURNS] * area.sqrt()
    }
}

#[inline]
fn to_share(bits: u32) -> f32 {
    (bits >> 8) as i32 as f32 / (1 << 24) as f32
}

/// The direction above a point of the unit disc that lies across `axis`. Even points give directions by their cosine.
#[inline]
pub(super) fn lifted(point: Vec2, axis: Vec3) -> Vec3 {
    let (across, along) = axis.any_orthonormal_pair();
    across * point.x + along * point.y + axis * (1.0 - point.length_squared()).max(0.0).sqrt()
}
