//! Colours the voxels of cubes from their textures.

use std::collections::BTreeMap;

use glam::{DMat3, DVec2, DVec3};
use image::RgbaImage;

use super::scene::{Cube, Face, SIDES, Texture};
use crate::base::{Diagnostic, Order, limits};
use crate::geometry::{Bounds, Cell, beside, cell_at, point};
use crate::voxel::{Color, Finish, Grid, GridWriter, Material, MaterialId, Palette, SPACE};

const UNTEXTURED: Color = Color([160; 3]);

/// A cube, on the cells of a part.
pub(super) struct Block<'a> {
    pub(super) cube: &'a Cube,
    /// Its place in the file.
    pub(super) order: usize,
    pub(super) bounds: Bounds,
    /// Takes its own axes to the part's.
    pub(super) axes: DMat3,
    /// For a plane, the axis across it.
    pub(super) thin: Option<usize>,
    /// For a plane that is seen from only one side, that side.
    pub(super) facing: Option<DVec3>,
}

/// A cube is solid unless its texture has holes. Then it is only the texels that are there.
pub(super) fn grid(mut blocks: Vec<Block>, textures: &[Texture], palette: &mut Palette) -> Result<Grid, Diagnostic> {
    // An outer layer, such as a hat, covers what it is inflated from.
    blocks.order_by(|a, b| a.cube.inflate.total_cmp(&b.cube.inflate).then(a.order.cmp(&b.order)));
    let mut body = Grid::default();
    let mut texels = Vec::new();
    for block in &blocks {
        if block.bounds.intersection(&SPACE) != block.bounds {
            return Err(limits::too_wide());
        }
        let first = texels.len();
        let has_holes = block.add_texels(textures, palette, &mut texels);
        let mut counts = BTreeMap::<MaterialId, usize>::new();
        texels[first..].iter().for_each(|texel| *counts.entry(texel.material).or_default() += 1);
        match counts.into_iter().max_by_key(|&(_, count)| count).filter(|_| !has_holes) {
            Some((commonest, _)) => body.fill_box(&block.bounds, Some(commonest))?,
            None => texels[first..].iter_mut().for_each(|texel| texel.is_loose = true),
        }
    }
    let mut skin = GridWriter::new(0);
    let mut reader = body.reader();
    // A face that another cube hides gives way to any that can be seen.
    texels.sort_by_cached_key(|texel| {
        let ahead = reader.get(beside(texel.cell, texel.normal.map(i64::from)));
        (ahead.is_none_or(|material| palette[material].is_see_through()), texel.is_loose, std::cmp::Reverse(texel.side))
    });
    texels.iter().for_each(|texel| skin.set(texel.cell, texel.material));
    body.overlay(skin.finish()?)?;
    Ok(body)
}

struct Texel {
    cell: Cell,
    normal: [i8; 3],
    /// An index into `SIDES`.
    side: u8,
    is_loose: bool,
    material: MaterialId,
}

impl Block<'_> {
    /// Returns whether any is missing.
    fn add_texels(&self, textures: &[Texture], palette: &mut Palette, texels: &mut Vec<Texel>) -> bool {
        let (size, middle) = (point(self.bounds.size()), self.bounds.middle());
        let mut has_holes = false;
        for (index, (side, face)) in SIDES.iter().zip(self.cube.faces).enumerate() {
            let [normal, across, down] = [side.normal, side.across, side.down].map(|way| self.axes * way);
            let axis = normal.abs().max_position();
            let is_shown =
                self.thin.is_none_or(|thin| thin == axis) && self.facing.is_none_or(|facing| facing == normal);
            let Some(face) = face.filter(|_| is_shown) else { continue };
            let mut layer = self.bounds;
            if normal[axis] > 0.0 {
                layer.min[axis] = layer.end[axis] - 1
            } else {
                layer.end[axis] = layer.min[axis] + 1
            }
            let normal = cell_at(normal).map(|part| part as i8);
            for cell in layer.cells() {
                let place = (point(cell) + 0.5 - middle) / size;
                match face.material(DVec2::new(place.dot(across), place.dot(down)) + 0.5, textures) {
                    Some(own) => texels.push(Texel {
                        cell,
                        normal,
                        side: index as u8,
                        is_loose: false,
                        material: palette.intern(own),
                    }),
                    None => has_holes = true,
                }
            }
        }
        has_holes
    }
}

impl Face {
    /// `place` goes from 0 to 1, across and down the face.
    fn material(&self, place: DVec2, textures: &[Texture]) -> Option<Material> {
        let Some(texture) = self.texture.and_then(|index| textures.get(index)) else { return Some(UNTEXTURED.into()) };
        let place = (0..self.quarter_turns).fold(place, |place, _| DVec2::new(place.y, 1.0 - place.x));
        let place = (self.corners[0] + (self.corners[1] - self.corners[0]) * place) * texture.pixels_per_unit();
        let pixel_of = |picture: &RgbaImage| {
            let at = place * f64::from(picture.width()) / f64::from(texture.picture.width());
            picture.get_pixel((at.x as u32).min(picture.width() - 1), (at.y as u32).min(picture.height() - 1)).0
        };
        let [red, green, blue, alpha] = pixel_of(&texture.picture);
        let percent = |byte: u8| (f64::from(byte) / 2.55).round() as u8;
        let glow = texture.glow.as_ref().map_or(0, |(picture, channel)| percent(pixel_of(picture)[*channel]));
        let finish = match alpha {
            0 => return None,
            250.. => Finish { glow, ..Finish::default() },
            // By custom, a pixel that is all but clear glows.
            _ if texture.is_emissive || alpha < 8 => Finish { glow: percent(u8::MAX - alpha), ..Finish::default() },
            _ => Finish { opacity: percent(alpha), roughness: 10, glow, ..Finish::default() },
        };
        Some(Material { finish, ..Color([red, green, blue]).into() })
    }
}

impl Texture {
    /// A picture that is too tall for its size has frames, one below another.
    pub(super) fn pixels_per_unit(&self) -> DVec2 {
        let ratio = DVec2::new(self.picture.width().into(), self.picture.height().into()) / self.size;
        if ratio.y >= 2.0 * ratio.x { DVec2::splat(ratio.x) } else { ratio }
    }
}
