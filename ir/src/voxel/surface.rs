//! The overall form of a grid's surface: where it has true edges, and which way it faces once its steps are ignored.
//!
//! Each exposed face of a voxel meets four others, so one can walk over the surface. The mean of the faces' normals over
//! a patch is the normal of the smooth surface that the patch stands for. All of it is counted in whole numbers, so a
//! mirrored grid gives exactly mirrored results.

use glam::{DVec3, I64Vec3, IVec3};
use rustc_hash::FxHashMap;

use super::{Grid, GridReader};
use crate::geometry::Cell;

/// One exposed face of a voxel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Side {
    cell: IVec3,
    /// A step along an axis, out of the voxel.
    out: IVec3,
}

/// Which way a surface turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bend {
    /// Over an edge.
    Outer,
    /// Into a corner.
    Inner,
}

pub(crate) struct Walker<'a>(GridReader<'a>);

const STEPS: [IVec3; 6] = [IVec3::X, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y, IVec3::Z, IVec3::NEG_Z];

impl Side {
    pub fn new(cell: Cell, out: Cell) -> Self {
        Self { cell: I64Vec3::from(cell).as_ivec3(), out: I64Vec3::from(out).as_ivec3() }
    }

    pub fn cell(&self) -> Cell {
        self.cell.as_i64vec3().into()
    }

    pub fn out(&self) -> DVec3 {
        self.out.as_dvec3()
    }

    /// The cell that is some steps out from it.
    pub(crate) fn beyond(&self, steps: i32) -> Cell {
        (self.cell + self.out * steps).as_i64vec3().into()
    }

    /// The four ways along it.
    fn ways(self) -> [IVec3; 4] {
        let IVec3 { x, y, z } = self.out;
        let [first, second] = [IVec3::new(z, x, y), IVec3::new(y, z, x)];
        [first, -first, second, -second]
    }
}

impl<'a> Walker<'a> {
    /// Steps of work for all that is asked about one face.
    pub(crate) const SIDE_STEPS: u64 = 40;

    pub(crate) fn on(grid: &'a Grid) -> Self {
        Self(grid.reader())
    }

    /// The exposed faces of a voxel.
    pub(crate) fn sides(&mut self, cell: Cell) -> impl Iterator<Item = Side> + use<> {
        let cell = I64Vec3::from(cell).as_ivec3();
        STEPS.map(|out| (!self.has(cell + out)).then_some(Side { cell, out })).into_iter().flatten()
    }

    /// Whether the overall form turns sharply at one of a voxel's edges.
    pub(crate) fn bends(&mut self, cell: Cell, bend: Bend) -> bool {
        self.sides(cell).any(|side| {
            side.ways().into_iter().any(|way| {
                let (next, _) = self.step(side, way);
                next.out == if bend == Bend::Outer { way } else { -way } && self.is_sharp(side, way)
            })
        })
    }

    /// Whether a face is on a strip between two edges, which is at most three faces wide.
    pub(crate) fn is_rim(&mut self, side: Side) -> bool {
        let mut run = |way: IVec3| {
            let mut walk = (side, way);
            (0..3).find(|_| {
                let from = walk;
                walk = self.step(from.0, from.1);
                walk.0.out == from.1 && self.is_sharp(from.0, from.1)
            })
        };
        side.ways()
            .chunks(2)
            .any(|ways| run(ways[0]).and_then(|back| Some(back + run(ways[1])?)).is_some_and(|sum| sum < 3))
    }

    fn has(&mut self, cell: IVec3) -> bool {
        self.0.is_occupied(cell.as_i64vec3().into())
    }

    /// The next face in one direction, and the direction that goes straight on from there.
    fn step(&mut self, Side { cell, out }: Side, way: IVec3) -> (Side, IVec3) {
        if self.has(cell + way + out) {
            (Side { cell: cell + way + out, out: -way }, out)
        } else if self.has(cell + way) {
            (Side { cell: cell + way, out }, way)
        } else {
            (Side { cell, out: way }, -out)
        }
    }

    /// Whether the patches on the two sides of a turn differ by more than 65°. Those on a slope's steps never do.
    fn is_sharp(&mut self, side: Side, way: IVec3) -> bool {
        let (next, onward) = self.step(side, way);
        next.out != side.out && {
            let [behind, ahead] = [self.patch(side, -way), self.patch(next, onward)];
            let dot = behind.dot(ahead);
            dot <= 0 || 100 * dot * dot < 18 * behind.length_squared() * ahead.length_squared()
        }
    }

    /// The sum of the normals of three faces in a line, and of those on both sides of them.
    fn patch(&mut self, mut side: Side, mut way: IVec3) -> IVec3 {
        let across = side.out.cross(way);
        let mut sum = IVec3::ZERO;
        for _ in 0..3 {
            sum += side.out + self.step(side, across).0.out + self.step(side, -across).0.out;
            (side, way) = self.step(side, way);
        }
        sum
    }
}

#[doc(hidden)]
impl Grid {
    /// The normal of the overall form at each of some faces. Edges and creases stay sharp.
    pub fn smooth_normals(&self, wanted: &[Side]) -> Vec<DVec3> {
        /// Each spreads a normal by one face. Together they even out steps that are up to about eight cells apart.
        const ROUNDS: usize = 24;
        /// How far the faces that count go past the wanted ones.
        const APRON: usize = 6;
        const UNIT: i32 = 1 << 20;
        if let Some(whole) = &self.whole {
            return whole.normals_of_a_piece(wanted);
        }
        let mut walker = Walker::on(self);
        let mut sides = wanted.to_vec();
        let mut numbers: FxHashMap<Side, u32> = sides.iter().copied().zip(0..).collect();
        let mut neighbours = Vec::with_capacity(sides.len());
        for ring in 0..=APRON {
            for index in neighbours.len()..sides.len() {
                let side = sides[index];
                // A face with no neighbour in some direction counts itself again.
                neighbours.push(side.ways().map(|way| {
                    let (next, _) = walker.step(side, way);
                    if walker.is_sharp(side, way) || ring == APRON && !numbers.contains_key(&next) {
                        return index as u32;
                    }
                    *numbers.entry(next).or_insert_with(|| {
                        sides.push(next);
                        sides.len() as u32 - 1
                    })
                }));
            }
        }
        let mut normals: Vec<IVec3> = sides.iter().map(|side| side.out * UNIT).collect();
        for _ in 0..ROUNDS {
            let mean = |(own, others): (&IVec3, &[u32; 4])| {
                others.iter().fold(*own, |sum, &other| sum + normals[other as usize]) / 5
            };
            normals = normals.iter().zip(&neighbours).map(mean).collect();
        }
        // On something very small the normals cancel, and the face's own is all that is left.
        let unit =
            |(normal, side): (&IVec3, &Side)| (*normal + side.out * (UNIT >> 8)).as_dvec3().normalize_or(side.out());
        normals.iter().zip(wanted).map(unit).collect()
    }
}

impl Grid {
    /// A cut face shows only as a sliver, where two pieces are a little out of line. It is shaded as its voxel's top, or
    /// failing that as some other side, so that the seam is not drawn as a line.
    fn normals_of_a_piece(&self, wanted: &[Side]) -> Vec<DVec3> {
        let mut walker = Walker::on(self);
        let mut outer = |side: &Side| match walker.has(side.cell + side.out) {
            true => walker.sides(side.cell()).max_by_key(|other| other.out.dot(IVec3::new(1, 3, 2))),
            false => Some(*side),
        };
        let stand_ins = Vec::from_iter(wanted.iter().map(&mut outer));
        let distinct =
            indexmap::IndexSet::<_, rustc_hash::FxBuildHasher>::from_iter(stand_ins.iter().flatten().copied());
        let normals = self.smooth_normals(&Vec::from_iter(distinct.iter().copied()));
        let normal = |(own, other): (&Side, Option<Side>)| {
            other.and_then(|other| distinct.get_index_of(&other)).map_or(own.out(), |index| normals[index])
        };
        wanted.iter().zip(stand_ins).map(normal).collect()
    }
}
