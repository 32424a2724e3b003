//! The texture of an export: a texel for each voxel of each face. Faces that look the same share their texels.

use glam::{DVec2, DVec3};
use indexmap::IndexSet;

use super::scene::{Face, HALF_TURN, SIDES, Scene};
use crate::base::{Code, Diagnostic, Order, limits};
use crate::geometry::{Bounds, beside, cell_at, point};
use crate::voxel::{Grid, Material, MaterialId, Palette};

const MOST_SIDE: usize = 8192;

/// A face's width, and its texels in rows.
type Tile = (usize, Vec<Option<MaterialId>>);

#[derive(Default)]
pub(super) struct Tiles(IndexSet<Tile, rustc_hash::FxBuildHasher>);

pub(super) struct Atlas<'a> {
    pub(super) size: [usize; 2],
    texels: Vec<Option<MaterialId>>,
    palette: &'a Palette,
}

impl Tiles {
    /// The faces of a box that can be seen. Until they are packed, each one's `texture` is its tile.
    pub(super) fn faces(&mut self, bounds: Bounds, grid: &Grid, palette: &Palette) -> [Option<Face>; 6] {
        let mut reader = grid.reader();
        let size = point(bounds.size());
        SIDES.each_ref().map(|side| {
            let [normal, across, down] = [side.normal, side.across, side.down].map(|way| way * HALF_TURN);
            let [width, height] = [across, down].map(|way| size.dot(way).abs() as usize);
            let first = bounds.middle() + (normal - across - down) * (size - DVec3::ONE) / 2.0;
            let mut is_seen = false;
            let texels = Vec::from_iter((0..width * height).map(|at| {
                let cell = cell_at(first + across * (at % width) as f64 + down * (at / width) as f64);
                let own = reader.get(cell)?;
                let is_glass = palette[own].is_see_through();
                let is_open = reader
                    .get(beside(cell, cell_at(normal)))
                    .is_none_or(|ahead| !is_glass && palette[ahead].is_see_through());
                is_seen |= is_open;
                // A face inside glass would show through it.
                (is_open || !is_glass).then_some(own)
            }));
            let tile = is_seen.then(|| self.0.insert_full((width, texels)).0)?;
            Some(Face {
                corners: [DVec2::ZERO, DVec2::new(width as f64, height as f64)],
                quarter_turns: 0,
                texture: Some(tile),
            })
        })
    }

    /// Lays the tiles on shelves, tallest first, and points the faces at them.
    pub(super) fn pack<'a>(self, scene: &mut Scene, palette: &'a Palette) -> Result<Atlas<'a>, Diagnostic> {
        let height_of = |(width, texels): &Tile| texels.len() / width;
        let area = self.0.iter().map(|tile| tile.1.len()).sum::<usize>();
        let side = self.0.iter().map(|tile| tile.0).fold(area.isqrt().max(16), usize::max).next_power_of_two();
        let mut order = Vec::from_iter(0..self.0.len());
        order.order_by_key(|&index| std::cmp::Reverse((height_of(&self.0[index]), self.0[index].0)));
        let mut places = vec![[0; 2]; order.len()];
        let [mut x, mut y, mut bottom] = [0; 3];
        for index in order {
            let tile = &self.0[index];
            (x, y) = if x + tile.0 > side { (0, bottom) } else { (x, y) };
            (places[index], x, bottom) = ([x, y], x + tile.0, bottom.max(y + height_of(tile)));
        }
        let size = [side, bottom.max(16).next_power_of_two()];
        if size.iter().any(|&side| side > MOST_SIDE) {
            return Err(limits::exceeded(
                "the texture is too large",
                format!("{} texels on a side", limits::grouped(MOST_SIDE as u64)),
            ));
        }
        let mut texels = vec![None; size[0] * size[1]];
        for ((width, tile), [x, y]) in self.0.iter().zip(&places) {
            tile.chunks(*width).zip(*y..).for_each(|(row, y)| texels[y * side + x..][..*width].copy_from_slice(row));
        }
        for face in scene.bones.iter_mut().flat_map(|bone| &mut bone.cubes).flat_map(|cube| &mut cube.faces).flatten() {
            let place = DVec2::from(places[face.texture.replace(0).unwrap_or(0)].map(|at| at as f64));
            face.corners = face.corners.map(|corner| place + corner);
        }
        Ok(Atlas { size, texels, palette })
    }
}

impl Atlas<'_> {
    pub(super) fn has(&self, is_it: impl Fn(&Material) -> bool) -> bool {
        self.texels.iter().flatten().any(|&id| is_it(&self.palette[id]))
    }

    pub(super) fn png(&self, pixel: impl Fn(&Material) -> [u8; 4]) -> Result<Vec<u8>, Diagnostic> {
        png(self.size, &Vec::from_iter(self.texels.iter().map(|id| id.map_or([0; 4], |id| pixel(&self.palette[id])))))
    }
}

pub(super) fn png([width, height]: [usize; 2], pixels: &[[u8; 4]]) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels.as_flattened()));
    written.map(|()| bytes).map_err(|error| Code::Io.error(format!("cannot make the PNG: {error}")))
}

pub(super) fn byte(percent: u8) -> u8 {
    (f64::from(percent) * 2.55).round() as u8
}

pub(super) fn with_alpha(material: &Material, alpha: u8) -> [u8; 4] {
    let [red, green, blue] = material.color.0;
    [red, green, blue, alpha]
}

pub(super) fn plain(material: &Material) -> [u8; 4] {
    with_alpha(material, byte(material.finish.opacity).max(8))
}

/// For a material that takes alpha for glow: the less, the brighter. At 0 the game would drop the pixel.
pub(super) fn emissive(material: &Material) -> [u8; 4] {
    if material.is_see_through() {
        plain(material)
    } else {
        with_alpha(material, (u8::MAX - byte(material.finish.glow)).max(1))
    }
}

pub(super) fn glows(material: &Material) -> bool {
    material.finish.glow > 0
}

pub(super) fn has_sheen(material: &Material) -> bool {
    material.finish.metal > 0 || material.finish.roughness < 100 && !material.is_see_through()
}
