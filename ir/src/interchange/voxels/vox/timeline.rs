//! A `.vox` file's numbered frames: their keys, their loops and their times.

use glam::{DMat3, DVec3};

use super::CLIP;
use super::chunks::Attributes;
use crate::base::Order;
use crate::interchange::voxels::draft::Clip;

/// One transform's frames, in order: the number, the rotation and the translation.
pub(super) type Keys = Vec<(u32, DMat3, DVec3)>;

/// Gives each frame a time, since the format only numbers them.
pub(super) struct Timing {
    pub(super) times: Vec<u32>,
    pub(super) frame_ms: u32,
}

impl Timing {
    pub(super) fn at(&self, frame: u32) -> u32 {
        self.times.get(frame as usize).copied().unwrap_or(frame.saturating_mul(self.frame_ms))
    }
}

pub(super) fn stated_clip(root: &Attributes) -> Option<Clip> {
    let text = root.text(CLIP)?;
    let mut words = text.splitn(3, ' ');
    let period_ms = words.next()?.parse().ok()?;
    let loops = words.next()?.parse().ok()?;
    Some(Clip::new(words.next()?, period_ms, loops))
}

pub(super) fn keys(frames: &[Attributes]) -> Option<Keys> {
    let key = |frame: &Attributes| {
        let rotation = frame.text("_r").map_or(Some(DMat3::IDENTITY), |_| rotation(frame.number("_r")?))?;
        let translation = frame.text("_t").map_or(Some([0; 3]), |_| <[i32; 3]>::try_from(frame.numbers("_t")?).ok())?;
        Some((frame.number("_f").unwrap_or(0), rotation, DVec3::from(translation.map(f64::from))))
    };
    let mut keys: Keys = frames.iter().map(key).collect::<Option<_>>()?;
    keys.extend(keys.is_empty().then_some((0, DMat3::IDENTITY, DVec3::ZERO)));
    keys.order_by_key(|key| key.0);
    Some(keys)
}

/// Two bits each say where the first and second rows have their entry, and three more which rows are negative.
fn rotation(bits: u8) -> Option<DMat3> {
    let [first, second] = [bits & 3, bits >> 2 & 3].map(usize::from);
    let columns = (first != second && first.max(second) < 3).then(|| [first, second, 3 - first - second])?;
    let [x, y, z] =
        [0, 1, 2].map(|row| DVec3::AXES[columns[row]] * if bits >> (4 + row) & 1 == 1 { -1.0 } else { 1.0 });
    Some(DMat3::from_cols(x, y, z).transpose())
}

/// The translation in a frame. It goes straight from key to key.
pub(super) fn position_at(keys: &Keys, frame: u32) -> DVec3 {
    let next = keys.partition_point(|key| key.0 <= frame);
    let from = keys[next.max(1) - 1];
    let to = keys[next.min(keys.len() - 1)];
    from.2.lerp(to.2, f64::from(frame.saturating_sub(from.0)) / f64::from(to.0 - from.0).max(1.0))
}

/// The keys of a loop, repeated until they pass the scene's last frame or number `most`. A lap ends a frame after its
/// last key.
pub(super) fn repeated<T: Copy>(keys: &[T], frame: fn(&mut T) -> &mut u32, last_frame: u32, most: usize) -> Vec<T> {
    let (Some(mut first), Some(mut last)) = (keys.first().copied(), keys.last().copied()) else { return Vec::new() };
    let lap = (*frame(&mut last) - *frame(&mut first)).saturating_add(1);
    let mut all = keys.to_vec();
    while keys.len() > 1 && all.len() < most && *frame(&mut last) < last_frame {
        last = all[all.len() - keys.len()];
        *frame(&mut last) = frame(&mut last).saturating_add(lap);
        all.push(last);
    }
    all
}
