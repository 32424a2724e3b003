//! A contact sheet: many models side by side at one scale.
//!
//! Each is drawn by itself first, so that one that has not changed need not be drawn again. Their scales differ only by
//! halvings.

use glam::DVec2;
use rayon::prelude::*;
use vxs_backend_mesh::Mesh;
use vxs_ir::{Background, Diagnostic, Model, Order, Volume};

use super::canvas::{INK, LETTER, PAPER, text_size, write};
use crate::framing::Framing;
use crate::{Backend, Picture, Renderer, Shot, Subject};

/// Before any halving.
const PIXELS_PER_METRE: f64 = 96.0;
const MOST_PIXELS_PER_VOXEL: f64 = 6.0;
const LONGEST_SIDE: f64 = 1200.0;
/// Of the models in a sheet. With more, they are all halved.
const MOST_PIXELS: usize = 4 << 20;
const GAP: usize = 14;

pub struct Thumbnail {
    picture: Picture,
    /// Below 0 for a model with small voxels.
    halvings: i32,
}

impl Thumbnail {
    /// The model at rest, from the iso view.
    pub fn of(model: &Model, voxels_per_metre: Option<f64>) -> Result<Self, Diagnostic> {
        let model = model.alive(|_| false, false)?;
        let meshes = Mesh::of_parts_behind_glass(&model)?.map_or_else(|| Mesh::of_parts(&model), Ok)?;
        let subject = Subject::new(&model, &meshes, &[]);
        let shot = Shot { is_cropped: true, pixels_per_voxel: Some(1), ..Shot::default() };
        let mut scene = [subject.scene(&model.rig().rest_values(), &shot)];
        scene[0].background = Background::Transparent;
        let frame = shot.direction.frame();
        let small = Framing::around(&scene, &[frame], &shot, [DVec2::ZERO; 2])?;
        let most = MOST_PIXELS_PER_VOXEL.min(LONGEST_SIDE / small.size[0].max(small.size[1]) as f64);
        let usual = PIXELS_PER_METRE / voxels_per_metre.unwrap_or(Volume::USUAL_VOXELS_PER_METRE);
        let halvings = libm::log2(usual / most).ceil();
        let scale = usual / libm::exp2(halvings);
        let size = small.size.map(|side| (side as f64 * scale).ceil() as usize);
        let framing = Framing { place: small.place * scale, scale, size, ..small };
        let (picture, _) = Renderer::new(Backend::Cpu)?.expose(&subject, &scene[0], frame, framing, &shot)?;
        Ok(Self { picture, halvings: halvings as i32 })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [self.picture.width() as i32, self.halvings].map(i32::to_le_bytes);
        [header.as_flattened(), self.picture.pixels().as_flattened()].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let ([width, halvings, pixels @ ..], []) = bytes.as_chunks::<4>() else { return None };
        let picture = Picture::of_pixels(u32::from_le_bytes(*width) as usize, pixels)?;
        Some(Self { picture, halvings: i32::from_le_bytes(*halvings).clamp(-2000, 2000) })
    }

    fn size_at(&self, halvings: i32) -> [usize; 2] {
        [self.picture.width(), self.picture.height()].map(|side| side.div_ceil(1 << (halvings - self.halvings).min(16)))
    }

    /// Rows of thumbnails, the tallest first, each over its label. `thumbnail` gives the one for a label's index.
    pub fn sheet(
        labels: &[&str],
        thumbnail: impl Fn(usize) -> Result<Self, Diagnostic> + Sync,
    ) -> Result<Picture, Diagnostic> {
        let all: Vec<_> = (0..labels.len()).into_par_iter().map(&thumbnail).collect::<Result<_, _>>()?;
        let least = all.iter().map(|own| own.halvings).max().unwrap_or(0);
        let area =
            |halvings| all.iter().map(|own| own.size_at(halvings)).map(|[width, height]| width * height).sum::<usize>();
        let halvings = (least..least + 16).find(|&halvings| area(halvings) <= MOST_PIXELS).unwrap_or(least + 16);
        let tile = |(own, label): (Self, &&str)| own.labelled(halvings, label);
        let mut tiles: Vec<_> = all.into_par_iter().zip(labels).map(tile).collect();
        tiles.order_by_key(|tile| std::cmp::Reverse(tile.height()));

        let area = tiles.iter().map(|tile| (tile.width() + GAP) * (tile.height() + GAP)).sum::<usize>();
        let width = tiles.iter().map(|tile| tile.width() + 2 * GAP).fold((2 * area).isqrt().max(320), usize::max);
        let [mut left, mut bottom] = [width, 2 * GAP];
        let mut place = |tile: &Picture| {
            if left + tile.width() + GAP > width {
                (left, bottom) = (GAP, bottom + GAP + tile.height());
            }
            left += tile.width() + GAP;
            [left - tile.width() - GAP, bottom - tile.height()]
        };
        let corners = Vec::from_iter(tiles.iter().map(&mut place));
        let mut sheet = Picture::filled(width, bottom + GAP, Some(PAPER));
        tiles
            .iter()
            .zip(corners)
            .for_each(|(tile, corner)| sheet.set(corner, [tile.width(), tile.height()], tile, [0; 2]));
        let scale = format!("{} pixels to a metre", PIXELS_PER_METRE / libm::exp2(halvings.into()));
        write(&mut sheet, DVec2::splat(GAP as f64), &scale, INK);
        Ok(sheet)
    }

    fn labelled(self, halvings: i32, label: &str) -> Picture {
        let [width, height] = self.size_at(halvings);
        let text = text_size(label);
        let whole = width.max(text.x as usize);
        let mut tile = Picture::filled(whole, height + LETTER.y as usize + 4, Some(PAPER));
        tile.paste(&self.picture.shrunk(1 << (halvings - self.halvings).min(16)), (whole - width) / 2, 0);
        write(&mut tile, DVec2::new((whole as f64 - text.x) / 2.0, height as f64 + 4.0), label, INK);
        tile
    }
}
