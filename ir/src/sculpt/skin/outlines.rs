//! The outlines of a loft's sections, matched point for point.

use std::f64::consts::FRAC_PI_2;

use glam::DVec2;

use super::NUDGE;
use super::loft::Profile;

/// The most points on a ring, unless an outline has more.
const MOST_POINTS: usize = 1024;

/// Each profile as a ring that runs anticlockwise, about its centre. They all have as many points.
pub(super) fn matched(profiles: &[&Profile]) -> Vec<Vec<DVec2>> {
    let widest = profiles.iter().map(|profile| profile.radius()).fold(0.0, f64::max);
    let arc = (2.5 * widest.sqrt()).ceil().clamp(3.0, 48.0) as usize;
    let mut rings: Vec<_> = profiles.iter().map(|profile| profile.ring(arc)).collect();
    let is_drawn = |profile: &&Profile| matches!(profile, Profile::Outline(_));
    if profiles.iter().all(is_drawn) && rings.iter().all(|ring| ring.len() == rings[0].len()) {
        (1..rings.len()).for_each(|index| {
            let turn = least_twist(&rings[index - 1], &rings[index]);
            rings[index].rotate_left(turn);
        });
    } else if profiles.iter().any(is_drawn) {
        rings = by_length(&rings);
    }
    // A side that runs through the centres of cells keeps them if it is the lower one, so that a box has its size. A round
    // shape keeps neither side's, so that it stays symmetric.
    let is_boxy = profiles.iter().all(|profile| matches!(profile, Profile::Rounded { round: 0.0, .. }));
    let nudged = |point: &DVec2| {
        let inward = if is_boxy { NUDGE } else { point.x.clamp(-NUDGE, NUDGE) };
        point - DVec2::new(inward, 0.7 * NUDGE)
    };
    divided(&rings).iter().map(|ring| ring.iter().map(nudged).collect()).collect()
}

impl Profile {
    fn radius(&self) -> f64 {
        match self {
            Self::Rounded { size, round } => size[0].max(size[1]) * round / 2.0,
            Self::Outline(_) => 0.0,
        }
    }

    /// `arc` is the number of pieces in a rounded corner.
    pub(super) fn ring(&self, arc: usize) -> Vec<DVec2> {
        match self {
            Self::Outline(outline) => {
                let mut points = outline.points().to_vec();
                if edges(&points).map(|[from, to]| from.perp_dot(to)).sum::<f64>() < 0.0 {
                    points[1..].reverse();
                }
                points
            }
            Self::Rounded { size, round } => {
                // Anything thinner than a cell could fall between two layers.
                let half = DVec2::from(*size).max(DVec2::splat(1.0 + 4.0 * NUDGE)) / 2.0;
                let corner = |step: usize| {
                    let [across, up] = [step, arc - step].map(|step| libm::sin(FRAC_PI_2 * step as f64 / arc as f64));
                    half * (1.0 - round + round * DVec2::new(across, up))
                };
                let quarter = |(across, up): (f64, f64)| {
                    (0..=arc)
                        .map(move |step| corner(if across == up { arc - step } else { step }) * DVec2::new(across, up))
                };
                [(1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)].into_iter().flat_map(quarter).collect()
            }
        }
    }
}

pub(super) fn edges(ring: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// The point that a ring should start at, to lie nearest to another.
fn least_twist(earlier: &[DVec2], ring: &[DVec2]) -> usize {
    let [earlier, ring] = [earlier, ring].map(|ring| {
        let middle = ring.iter().sum::<DVec2>() / ring.len() as f64;
        Vec::from_iter(ring.iter().map(|point| point - middle))
    });
    let overlap = |turn: usize| earlier.iter().zip(ring.iter().cycle().skip(turn)).map(|(a, b)| a.dot(*b)).sum::<f64>();
    (1..ring.len()).fold(0, |best, turn| if overlap(turn) > overlap(best) + 1e-9 { turn } else { best })
}

/// A ring that starts and ends at its lowest point that is midway across, with the distance to each of its points.
pub(super) fn from_keel(ring: &[DVec2]) -> Vec<(f64, DVec2)> {
    let [left, right] = [f64::min, f64::max].map(|pick| ring.iter().map(|point| point.x).reduce(pick).unwrap_or(0.0));
    let middle = left.midpoint(right);
    let crossings = edges(ring).enumerate().filter(|(_, [from, to])| from.x <= middle && middle < to.x);
    let crossings = crossings.map(|(index, [from, to])| (index, from.lerp(to, (middle - from.x) / (to.x - from.x))));
    let (index, keel) = crossings.min_by(|a, b| a.1.y.total_cmp(&b.1.y)).unwrap_or((0, ring[0]));
    let points = [keel].into_iter().chain(ring.iter().copied().cycle().skip(index + 1).take(ring.len())).chain([keel]);
    let measured = points.scan((0.0, keel), |last, point| {
        *last = (last.0 + last.1.distance(point), point);
        Some(*last)
    });
    measured.collect()
}

/// Matches points that are the same share of the way round. Each ring gets a point for every corner of any other.
fn by_length(rings: &[Vec<DVec2>]) -> Vec<Vec<DVec2>> {
    let measured: Vec<_> = rings.iter().map(|ring| from_keel(ring)).collect();
    let length = |ring: &[(f64, DVec2)]| ring[ring.len() - 1].0;
    let mut shares: Vec<_> = measured.iter().flat_map(|ring| ring.iter().map(|(way, _)| way / length(ring))).collect();
    shares.sort_by(f64::total_cmp);
    shares.dedup_by(|a, b| *a - *b < 1e-9);
    shares.pop();
    if shares.len() > MOST_POINTS {
        shares = (0..MOST_POINTS).map(|nth| nth as f64 / MOST_POINTS as f64).collect();
    }
    let at = |ring: &[(f64, DVec2)], share: f64| {
        let way = share * length(ring);
        let next = ring.partition_point(|(own, _)| *own <= way).clamp(1, ring.len() - 1);
        let [(start, from), (end, to)] = [ring[next - 1], ring[next]];
        from + (to - from) * ((way - start) / (end - start).max(1e-12))
    };
    measured.iter().map(|ring| shares.iter().map(|&share| at(ring, share)).collect()).collect()
}

/// With long edges cut up, so that a twist or a dent can bend them, and without edges that no ring needs.
fn divided(rings: &[Vec<DVec2>]) -> Vec<Vec<DVec2>> {
    let mut longest = vec![0.0f64; rings[0].len()];
    for ring in rings {
        longest.iter_mut().zip(edges(ring)).for_each(|(longest, [from, to])| *longest = longest.max(from.distance(to)));
    }
    let piece = (longest.iter().sum::<f64>() / 128.0).max(4.0);
    let cut = |([from, to], longest): ([DVec2; 2], &f64)| {
        let count = (longest / piece - 1e-9).ceil();
        (0..count as u32).map(move |nth| from + (to - from) * (f64::from(nth) / count))
    };
    rings.iter().map(|ring| edges(ring).zip(&longest).flat_map(cut).collect()).collect()
}
