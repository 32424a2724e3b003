//! Random choices that depend only on which path makes them, and so not on the threads.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

#[derive(Clone, Copy)]
pub(super) struct Dice {
    /// Neighbours in the picture have numbers that are near each other.
    path: u32,
    state: u32,
}

/// Directions about an axis, each as likely as its cosine. Any run of them is spread evenly.
pub(super) struct Spray(Box<[Vec3; Self::COUNT]>);

impl Dice {
    /// The `nth` of a round's `count` paths through a sample of the picture.
    pub(super) fn new(place: [usize; 2], round: u32, nth: u32, count: u32) -> Self {
        let spread = |place: usize| {
            let masks = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
            masks.into_iter().fold(place as u32, |bits, (shift, mask)| (bits | bits << shift) & mask)
        };
        let path = (spread(place[0]) | spread(place[1]) << 1).wrapping_mul(count).wrapping_add(nth);
        let path = path.wrapping_add(round.wrapping_mul(0x2000_0200));
        Self { path, state: path.wrapping_mul(0x9e37_79b9) }
    }

    #[inline]
    fn bits(&mut self) -> u32 {
        self.state = self.state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let mixed = (self.state ^ self.state >> 15).wrapping_mul(0x2c1b_3c6d);
        (mixed ^ mixed >> 13).wrapping_mul(0x297a_2d39)
    }

    /// From 0 to just under 1.
    #[inline]
    pub(super) fn share(&mut self) -> f32 {
        to_share(self.bits())
    }

    /// At their first surfaces, neighbouring paths take neighbouring directions, and so cover them evenly between them.
    #[inline]
    pub(super) fn direction(&mut self, spray: &Spray, is_first: bool) -> Vec3 {
        spray.0[if is_first { self.path } else { self.bits() >> 16 } as usize % Spray::COUNT]
    }
}

impl Spray {
    const COUNT: usize = 2048;

    /// `radius` is the sine of the widest angle from the axis.
    pub(super) fn new(axis: Vec3, radius: f32) -> Self {
        /// Steps whose multiples spread evenly over a square: the plastic number's two inverse powers.
        const STEPS: [u32; 2] = [3_242_174_889, 2_447_445_414];
        Self(Box::new(std::array::from_fn(|nth| {
            let [area, turn] = STEPS.map(|step| to_share(step.wrapping_mul(nth as u32 + 1)));
            let point = Vec2::from_angle(turn * TAU) * area.sqrt() * radius;
            about(point.extend((1.0 - point.length_squared()).max(0.0).sqrt()), axis)
        })))
    }
}

#[inline]
fn to_share(bits: u32) -> f32 {
    (bits >> 8) as i32 as f32 / (1 << 24) as f32
}

/// A direction about z, turned to be about `axis`.
#[inline]
pub(super) fn about(way: Vec3, axis: Vec3) -> Vec3 {
    let (across, along) = axis.any_orthonormal_pair();
    across * way.x + along * way.y + axis * way.z
}
