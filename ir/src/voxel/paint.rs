//! What an operation writes: one material, or a pattern of a few.
//!
//! Unless it follows its shape, a pattern is a function of the model's cell alone, so it lines up across statements and
//! parts. Tiled ones are in `tiling`, and the tops of masonry in `sculpt::paving`.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::chart::{Chart, Charted};
use super::color::{Color, Finish, Material, MaterialId, Palette};
use super::descent::{Descent, Towards};
use super::grid::{Exhausted, Fineness, Grid, Meter};
use super::tiling::{Style, Tiling, Wall};
use super::volume::Volume;
use crate::geometry::{Axis, Cell, Seed, Transform, beside, cell_at, point};

const BLACK: Towards = Towards::Fixed(Color([0; 3]));
const WHITE: Towards = Towards::Fixed(Color([u8::MAX; 3]));

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe {
    pub style: Style,
    pub color: Color,
    /// The second colour; by default one that suits the style.
    pub accent: Option<Color>,
    /// Cells across one feature; by default what suits the style and the volume.
    pub size: Option<f64>,
    /// The number of tones in a grain or a gradient.
    pub tones: usize,
    /// What courses stack along, planks run along, and bands follow.
    pub axis: Axis,
    /// The cell that the pattern starts from.
    pub offset: Cell,
    /// Chooses among patterns of one style.
    pub seed: Seed,
    /// What every tone has in common.
    pub finish: Finish,
    pub is_smooth: bool,
    /// Whether the pattern is laid out in each shape's own coordinates.
    pub follows: bool,
}

/// One material, or a pattern. It is cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct Paint(Kind);

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Flat(MaterialId),
    Pattern(Arc<Pattern>),
}

#[derive(Clone, Debug, PartialEq)]
struct Pattern {
    style: Style,
    /// For masonry and wood: the colour, a darker and a lighter one, and the accent.
    tones: Vec<MaterialId>,
    size: f64,
    axis: Axis,
    offset: Cell,
    seed: Seed,
    /// The number of cells after which it repeats on every axis.
    tile: Option<i64>,
    follows: bool,
    /// Whether it is a gradient that is as long as the shape that it follows.
    is_stretched: bool,
}

/// A pattern of bricks or stones.
pub(crate) struct Masonry<'a> {
    pattern: &'a Pattern,
    /// The index of the axis that its courses stack along.
    pub(crate) axis: usize,
}

impl Paint {
    /// Steps of work for finding the tone of one cell.
    pub(crate) const CELL_STEPS: u64 = 8;

    /// Its one material, unless it is a pattern.
    pub fn flat(&self) -> Option<MaterialId> {
        if let Kind::Flat(material) = self.0 { Some(material) } else { None }
    }

    pub fn tones(&self) -> &[MaterialId] {
        match &self.0 {
            Kind::Flat(material) => std::slice::from_ref(material),
            Kind::Pattern(pattern) => &pattern.tones,
        }
    }

    pub(crate) fn new(recipe: &Recipe, tile: Option<i64>, volume: &Volume, palette: &mut Palette) -> Self {
        let Recipe { style, color, axis, offset, seed, finish, is_smooth, follows, .. } = *recipe;
        if style == Style::Plain {
            return palette.intern(Material { color, finish, is_smooth, family: 0 }).into();
        }
        let colors = recipe.colors(&mut palette.descent);
        let size = recipe.size(volume);
        let bytes = colors.iter().flat_map(|color| color.0).chain([style as u8, axis as u8]);
        let start = tile.iter().fold(seed.with_real(size).at(offset), |seed, &tile| seed.with(tile as u64));
        let family = bytes.fold(start, |seed, byte| seed.with(byte.into())).bits() ^ u64::from(follows);
        let tones =
            colors.into_iter().map(|color| palette.intern(Material { color, finish, is_smooth, family })).collect();
        let is_stretched = follows && style == Style::Gradient && recipe.size.is_none();
        Self(Kind::Pattern(Arc::new(Pattern { style, tones, size, axis, offset, seed, tile, follows, is_stretched })))
    }

    /// The same pattern at the same size, for a part with cells of its own.
    pub fn refined(&self, fineness: Fineness) -> Self {
        let count = fineness.count();
        match &self.0 {
            Kind::Pattern(pattern) if fineness.is_fine() => Self(Kind::Pattern(Arc::new(Pattern {
                size: pattern.size * count as f64,
                offset: pattern.offset.map(|part| part * count),
                tile: pattern.tile.map(|tile| tile * count),
                ..Pattern::clone(pattern)
            }))),
            _ => self.clone(),
        }
    }

    pub(crate) fn follows(&self) -> bool {
        matches!(&self.0, Kind::Pattern(pattern) if pattern.follows)
    }

    /// The cells of a shape in this paint, which is laid out on the shape's chart.
    pub(crate) fn along(&self, cells: &Grid, chart: &Chart, meter: &Meter) -> Result<Grid, Exhausted> {
        let Kind::Pattern(pattern) = &self.0 else { return cells.painted(self, meter) };
        let axis = if chart.is_long && pattern.axis == Axis::Z { Axis::Y } else { pattern.axis };
        let size = if pattern.is_stretched { chart.extent[axis.index()].max(1.0) } else { pattern.size };
        let has_seams = pattern.style == Style::Wood && axis == Axis::Y && chart.is_long;
        let paint = Self(Kind::Pattern(Arc::new(Pattern { axis, size, ..Pattern::clone(pattern) })));
        cells.mapped(6 * Self::CELL_STEPS, meter, |cell| {
            let Charted { mut place, stride } = (chart.locate)(cell);
            // Where planks narrow, a seam stays one cell wide, until there is no room for it.
            if has_seams {
                let left = size - (place.x - pattern.offset[0] as f64).rem_euclid(size);
                place.x += left - if left <= stride && 2.0 * stride <= size { 0.5 } else { left.max(1.5) };
            }
            Some(paint.at(cell_at(place + 1e-6)))
        })
    }

    /// A tiled masonry is not one of these, since it must be the same on every tile. Nor is one that follows its shape.
    pub(crate) fn masonry(&self) -> Option<Masonry<'_>> {
        let Kind::Pattern(pattern) = &self.0 else { return None };
        let is_masonry =
            matches!(pattern.style, Style::Brick | Style::Stone) && pattern.tile.is_none() && !pattern.follows;
        is_masonry.then(|| Masonry { pattern, axis: pattern.axis.index() })
    }

    pub(crate) fn at(&self, cell: Cell) -> MaterialId {
        self.on_wall(cell, Wall { bounds: None, is_within: &mut |_| true })
    }

    fn on_wall(&self, cell: Cell, mut wall: Wall) -> MaterialId {
        let pattern = match &self.0 {
            Kind::Flat(material) => return *material,
            Kind::Pattern(pattern) => pattern,
        };
        let &Pattern { style, size, axis, seed, .. } = &**pattern;
        let back = pattern.offset.map(|part| -part);
        wall.bounds = wall.bounds.map(|bounds| bounds.shifted(back));
        let tiling = pattern.tile.map(|tile| Tiling { tile, style, tones: pattern.tones.len(), size, axis, seed });
        pattern.tones[tiling
            .map_or_else(|| pattern.tone(beside(cell, back)), |tiling| tiling.tone(beside(cell, back), &mut wall))]
    }

    /// The cells of a shape in this paint. A tiled pattern moves and turns with the shape's block, so that its copies are
    /// alike.
    pub(crate) fn over(&self, cells: &Grid, transform: &Transform, meter: &Meter) -> Result<Grid, Exhausted> {
        let is_tiled = matches!(&self.0, Kind::Pattern(pattern) if pattern.tile.is_some());
        let Some(bounds) = cells.bounds().filter(|_| is_tiled) else { return cells.painted(self, meter) };
        let is_rigid = transform.keeps_cells() && transform.forward().matrix3.determinant() > 0.0;
        let frame = if is_rigid { transform } else { &Transform::default() };
        let to_own = frame.inverse();
        let bounds = Some(frame.local_bounds(&bounds));
        let mut reader = cells.reader();
        let steps = DVec3::AXES.map(|axis| frame.step(axis));
        cells.mapped(2 * Self::CELL_STEPS, meter, |cell| {
            let is_within = &mut |axis: usize| {
                [1, -1].iter().all(|way| reader.is_occupied(beside(cell, steps[axis].map(|part| part * way))))
            };
            Some(self.on_wall(cell_at(to_own.transform_point3(point(cell) + 0.5)), Wall { bounds, is_within }))
        })
    }
}

impl Masonry<'_> {
    /// The two axes in a course's plane.
    pub(crate) fn sides(&self) -> [usize; 2] {
        [[2, 1], [0, 2], [0, 1]][self.axis]
    }

    pub(crate) fn mortar(&self) -> MaterialId {
        self.pattern.tones[Pattern::ACCENT]
    }

    /// The thickness of the mortar.
    pub(crate) fn joint(&self) -> i64 {
        if self.pattern.style == Style::Brick { brick_joint(self.pattern.size as i64) } else { 1 }
    }

    /// The thickest wall that is one block thick.
    pub(crate) fn widest_block(&self) -> i64 {
        (self.pattern.size as i64).clamp(4, 64)
    }

    /// The tone of a cell of a pavement. No line of mortar runs along its rim.
    pub(crate) fn paving(&self, cell: Cell, is_rim: bool) -> MaterialId {
        let [u, v] = self.sides().map(|i| cell[i] - self.pattern.offset[i]);
        let at = |u: i64, v: i64| {
            let mut on_wall = [0; 3];
            (on_wall[self.sides()[0]], on_wall[self.axis]) = (u, v);
            self.pattern.tones[self.pattern.tone(on_wall)]
        };
        let is_in_line = is_rim && [u, u + self.joint()].iter().all(|&u| at(u, v) == self.mortar());
        at(u, if is_in_line { v - self.joint() } else { v })
    }
}

fn brick_joint(size: i64) -> i64 {
    (size / 5).max(1)
}

impl From<MaterialId> for Paint {
    fn from(material: MaterialId) -> Self {
        Self(Kind::Flat(material))
    }
}

impl Recipe {
    fn colors(&self, descent: &mut Descent) -> Vec<Color> {
        let color = self.color;
        let mut mix = |towards: Towards, share: f64| descent.mix(color, towards, share, true);
        let accent = self.accent.unwrap_or_else(|| match self.style {
            Style::Brick => mix(Towards::Fixed(Color([216, 208, 192])), 0.6),
            Style::Wood | Style::Stone => mix(BLACK, 0.3),
            Style::Grain => mix(BLACK, 0.2),
            _ => mix(WHITE, 0.5),
        });
        match self.style {
            Style::Brick | Style::Wood | Style::Stone => vec![color, mix(BLACK, 0.11), mix(WHITE, 0.09), accent],
            Style::Grain | Style::Gradient => {
                let last = self.tones.max(2) - 1;
                (0..=last).map(|tone| mix(Towards::Given(accent), tone as f64 / last as f64)).collect()
            }
            _ => vec![color, accent],
        }
    }

    fn size(&self, volume: &Volume) -> f64 {
        let scale = volume.voxels_per_metre.map_or(1.0, |density| density / Volume::USUAL_VOXELS_PER_METRE);
        let (usual, least) = match self.style {
            Style::Brick => (3.0 * scale, 2.0),
            Style::Wood => (4.0 * scale, 2.0),
            Style::Stone => (6.0 * scale, 3.0),
            Style::Grain => (3.0 * scale, 1.0),
            Style::Gradient => (volume.size.map_or(32.0 * scale, |size| size[self.axis.index()] as f64), 1.0),
            _ => (2.0 * scale, 1.0),
        };
        self.size.unwrap_or(usual).round().clamp(least, 1e9)
    }
}

impl Pattern {
    const ACCENT: usize = 3;

    fn tone(&self, cell: Cell) -> usize {
        // `across` sums the other two axes, which wraps the pattern round corners, so that no wall is all mortar.
        let along = cell[self.axis.index()];
        let size = self.size as i64;
        let seed = self.seed;
        let across = cell.iter().sum::<i64>() - along;
        let count = self.tones.len() as f64;
        let shade = |share: f64| usize::from(share > 0.5) + usize::from(share > 0.78);
        match self.style {
            Style::Brick => {
                let course = along.div_euclid(size);
                let length = 2 * size + size / 3;
                let joint = brick_joint(size);
                let place = across + course.rem_euclid(2) * (length / 2);
                let is_joint = along.rem_euclid(size) >= size - joint || place.rem_euclid(length) >= length - joint;
                if is_joint { Self::ACCENT } else { shade(seed.at([course, place.div_euclid(length), 0]).fraction()) }
            }
            Style::Wood if across.rem_euclid(size) == size - 1 => Self::ACCENT,
            Style::Wood => {
                let plank = seed.with(across.div_euclid(size) as u64);
                let streak = plank.patches([along, across, 0], DVec3::new(3.0 * self.size, 1.0, 1.0));
                shade(0.55 * streak + 0.45 * plank.fraction())
            }
            Style::Stone => self.stone(DVec2::new(across as f64, along as f64)).map_or(Self::ACCENT, shade),
            Style::Grain => (seed.patches(cell, DVec3::splat(self.size)) * count) as usize,
            Style::Gradient => ((along as f64 + 0.5) / self.size * count).clamp(0.0, count - 1.0) as usize,
            Style::Checker => cell.iter().map(|place| place.div_euclid(size)).sum::<i64>().rem_euclid(2) as usize,
            Style::Stripes | Style::Plain => along.div_euclid(size).rem_euclid(2) as usize,
        }
    }

    /// A random share for the stone at a point of a wall, or `None` in the mortar on its upper and far sides.
    fn stone(&self, point: DVec2) -> Option<f64> {
        let block = DVec2::new(1.5, 1.0) * self.size;
        let home = (point / block).floor();
        let sites: [_; 9] = std::array::from_fn(|index| {
            let place = home + DVec2::new((index % 3) as f64 - 1.0, (index / 3) as f64 - 1.0);
            let seed = self.seed.with_real(place.x).with_real(place.y);
            let jitter = DVec2::new(0.1 + 0.8 * seed.with(0).fraction(), 0.25 + 0.5 * seed.with(1).fraction());
            (place + jitter, seed)
        });
        let nearest = |point: DVec2| {
            // This distance measure makes the stones squarish, with level tops and bottoms.
            let distance =
                |site: DVec2| ((site - point / block).abs() * DVec2::new(1.0, 1.3)).map(|d| d * d * d).element_sum();
            sites.iter().min_by(|a, b| distance(a.0).total_cmp(&distance(b.0))).map(|site| site.1)
        };
        let own = nearest(point);
        own.filter(|_| nearest(point + DVec2::X) == own && nearest(point + DVec2::Y) == own).map(Seed::fraction)
    }
}

impl Grid {
    /// The same cells in a paint.
    pub(crate) fn painted(&self, paint: &Paint, meter: &Meter) -> Result<Grid, Exhausted> {
        match paint.flat() {
            Some(material) => meter.draw(|painted| painted.fill_set(self, Some(material))),
            None => self.mapped(Paint::CELL_STEPS, meter, |cell| Some(paint.at(cell))),
        }
    }
}
