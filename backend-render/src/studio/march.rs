//! Finds what rays hit. Sixteen cross a volume at once, so that their waits for memory overlap.
//! As soon as one ends, the next takes its lane.

use glam::Vec3;
use vxs_ir::MaterialId;
use wide::f32x16;

use super::volume::Volume;

const LANES: usize = 16;
/// Of two volumes that a ray meets within this distance, the later shows.
const TIE: f32 = 1e-3;

#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub(super) from: Vec3,
    /// A unit vector.
    pub(super) way: Vec3,
    /// How far it goes, or has got.
    pub(super) reach: f32,
    pub(super) hit: Option<Hit>,
    /// Whether it ends on the floor, unless it has a hit.
    pub(super) is_on_floor: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub(super) volume: u32,
    pub(super) material: MaterialId,
    /// From the volume's corner.
    pub(super) cell: [u16; 3],
    /// An index into `Face::ALL`.
    pub(super) face: u8,
}

/// Rays in a volume's mirrored fields, with a row for each axis.
#[derive(Default)]
struct Lanes {
    from: [[f32; LANES]; 3],
    way: [[f32; LANES]; 3],
    inverse: [[f32; LANES]; 3],
    cell: [[f32; LANES]; 3],
    reach: [f32; LANES],
    field: [usize; LANES],
    ray: [usize; LANES],
}

impl Ray {
    pub(super) fn new(from: Vec3, way: Vec3, reach: f32) -> Self {
        Self { from, way, reach, hit: None, is_on_floor: false }
    }

    pub(super) fn end(&self) -> Vec3 {
        self.from + self.way * self.reach
    }
}

/// Stops each of the `near` rays at the first surface that it meets in a volume. `is_glass` says which materials a ray may
/// be inside.
pub(super) fn cross(
    (index, volume): (usize, &Volume),
    rays: &mut [Ray],
    near: &[u32],
    is_glass: impl Fn(MaterialId) -> bool,
) {
    Crossing { volume, index: index as u32, lanes: Lanes::default(), rays, is_glass }.run(near);
}

fn lanes_of(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

struct Crossing<'a, F> {
    volume: &'a Volume<'a>,
    index: u32,
    lanes: Lanes,
    rays: &'a mut [Ray],
    is_glass: F,
}

impl<F: Fn(MaterialId) -> bool> Crossing<'_, F> {
    fn run(&mut self, near: &[u32]) {
        let Volume { block, size, room, .. } = self.volume;
        let mut waiting = near.iter();
        let length = room.len() / 8;
        let block = *block as f32;
        let truncated = |value: f32x16| value.fast_trunc_int().round_float();
        let last = size.map(|side| side as f32 * block - 1.0);
        let strides = [1, size[0], size[0] * size[1]].map(|stride| stride as f32);
        let mut live = 0u32;
        let mut ended = (1 << LANES) - 1;
        loop {
            for lane in lanes_of(ended) {
                live = live & !(1 << lane) | u32::from(waiting.any(|&ray| self.start(lane, ray as usize))) << lane;
            }
            if live == 0 {
                return;
            }
            let Lanes { from, way, inverse, cell, reach, field, .. } = &self.lanes;
            let cells = cell.map(f32x16::from_array);
            let blocks = if block == 1.0 { cells } else { cells.map(|cell| truncated(cell * (1.0 / block))) };
            let places = (blocks[0] + blocks[1] * strides[1] + blocks[2] * strides[2]).fast_trunc_int().to_array();
            let sides = std::array::from_fn(|lane| {
                room[(field[lane] * length + places[lane] as usize).min(room.len() - 1)].into()
            });
            let sides = wide::i32x16::from_array(sides).round_float();
            let is_taken = sides.simd_eq(f32x16::ZERO);

            // Each ray goes to the far side of its empty cube, or on by one voxel.
            let walls = [0, 1, 2].map(|i| is_taken.select(cells[i] + 1.0, (blocks[i] + sides) * block));
            let times = [0, 1, 2].map(|i| (walls[i] - f32x16::from_array(from[i])) * f32x16::from_array(inverse[i]));
            let time = times[0].fast_min(times[1]).fast_min(times[2]);
            let next = [0, 1, 2].map(|i| {
                let within = truncated(f32x16::from_array(from[i]) + f32x16::from_array(way[i]) * time)
                    .fast_max(cells[i])
                    .fast_min(walls[i] - 1.0);
                times[i].simd_eq(time).select(walls[i], within).fast_min(f32x16::splat(last[i])).to_array()
            });
            ended = time.simd_ge(f32x16::from_array(*reach)).to_bitmask() & live;
            for lane in lanes_of(is_taken.to_bitmask() & live) {
                ended |= u32::from(self.stops(lane)) << lane;
            }
            self.lanes.cell = next;
        }
    }

    /// Puts a ray in a lane, unless it misses the volume.
    #[inline]
    fn start(&mut self, lane: usize, index: usize) -> bool {
        let Volume { from_world, block, size, .. } = self.volume;
        let ray = &self.rays[index];
        let lanes = &mut self.lanes;
        let from = from_world.transform_point3(ray.from);
        let way = from_world.transform_vector3(ray.way);
        let size = Vec3::from(size.map(|side| (side * block) as f32));
        let is_mirrored = way.cmplt(Vec3::ZERO);
        let from = Vec3::select(is_mirrored, size - from, from);
        let way = way.abs().max(Vec3::splat(1e-9));
        let inverse = way.recip();
        let enters = (-from * inverse).max_element().max(0.0);
        let leaves = ((size - from) * inverse).min_element();
        let reach = leaves.min(ray.reach + ray.hit.map_or(0.0, |hit| if hit.volume < self.index { TIE } else { -TIE }));
        if enters < reach {
            let cell = (from + way * enters).min(size - 1.0).max(Vec3::ZERO).as_ivec3().as_vec3();
            for i in 0..3 {
                (lanes.from[i][lane], lanes.way[i][lane], lanes.inverse[i][lane], lanes.cell[i][lane]) =
                    (from[i], way[i], inverse[i], cell[i]);
            }
            (lanes.reach[lane], lanes.field[lane], lanes.ray[lane]) = (reach, is_mirrored.bitmask() as usize, index);
        }
        enters < reach
    }

    /// Records a hit, if a lane's ray has come to a surface.
    #[inline]
    fn stops(&mut self, lane: usize) -> bool {
        let Lanes { from, inverse, cell, field, ray, .. } = &self.lanes;
        let volume = self.volume;
        let is_mirrored = |axis: usize| field[lane] >> axis & 1 == 1;
        let at = [0, 1, 2].map(|i| {
            if is_mirrored(i) {
                (volume.size[i] * volume.block) as i32 - 1 - cell[i][lane] as i32
            } else {
                cell[i][lane] as i32
            }
        });
        let Some(material) = volume.material(at) else { return false };
        let times = Vec3::from([0, 1, 2].map(|i| (cell[i][lane] - from[i][lane]) * inverse[i][lane]));
        let axis = times.max_position();
        let time = times.max_element();
        let mut before = at;
        before[axis] += if is_mirrored(axis) { 1 } else { -1 };
        if (self.is_glass)(material) && (time <= 0.0 || volume.material(before) == Some(material)) {
            return false;
        }
        let face = vxs_backend_mesh::Face {
            axis: <vxs_ir::Axis as vxs_ir::Choice>::ALL[axis],
            is_positive: is_mirrored(axis),
        };
        let hit = Hit { volume: self.index, material, cell: at.map(|place| place as u16), face: face.index() as u8 };
        (self.rays[ray[lane]].reach, self.rays[ray[lane]].hit) = (time.max(0.0), Some(hit));
        true
    }
}
