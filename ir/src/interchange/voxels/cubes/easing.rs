//! GeckoLib's easings, such as `easeOutBack`. They are Penner's, with a number that tunes the last three.

use std::f64::consts::{FRAC_PI_2, PI};

#[derive(Clone, Copy)]
pub(super) struct Easing {
    /// It starts slowly. Its second argument is the tuning.
    shape: fn(f64, Option<f64>) -> f64,
    /// Whether the start and the end take that shape.
    ends: [bool; 2],
    tuning: Option<f64>,
}

impl Easing {
    /// `None` for a straight line, which is also what GeckoLib makes of a name that it does not know.
    pub(super) fn named(name: &str, tuning: Option<f64>) -> Option<Self> {
        let name = name.to_lowercase();
        let starts =
            [("easeinout", [true; 2]), ("easein", [true, false]), ("easeout", [false, true]), ("", [true, false])];
        let (shape, ends) = starts.into_iter().find_map(|(start, ends)| Some((name.strip_prefix(start)?, ends)))?;
        let shape: fn(f64, Option<f64>) -> f64 = match shape {
            "sine" => |t, _| 1.0 - libm::cos(t * FRAC_PI_2),
            "quad" => |t, _| t * t,
            "cubic" => |t, _| t * t * t,
            "quart" => |t, _| libm::pow(t, 4.0),
            "quint" => |t, _| libm::pow(t, 5.0),
            "expo" => |t, _| libm::exp2(10.0 * (t - 1.0)),
            "circ" => |t, _| 1.0 - (1.0 - t * t).max(0.0).sqrt(),
            "back" => |t, pull| t * t * (t + 1.70158 * pull.unwrap_or(1.0) * (t - 1.0)),
            "elastic" => {
                |t, swings| 1.0 - libm::pow(libm::cos(t * FRAC_PI_2), 3.0) * libm::cos(t * PI * swings.unwrap_or(1.0))
            }
            "bounce" => |t, spring| bounce(t, spring.unwrap_or(0.5)),
            "step" => {
                |t, steps| (t * steps.unwrap_or(2.0).max(2.0).floor()).floor() / steps.unwrap_or(2.0).max(2.0).floor()
            }
            _ => return None,
        };
        Some(Self { shape, ends, tuning })
    }

    pub(super) fn at(self, share: f64) -> f64 {
        let shape = |share| (self.shape)(share, self.tuning);
        match self.ends {
            [true, false] => shape(share),
            [false, _] => 1.0 - shape(1.0 - share),
            _ if share < 0.5 => shape(2.0 * share) / 2.0,
            _ => 1.0 - shape(2.0 - 2.0 * share) / 2.0,
        }
    }
}

/// A fall and three hops, each a parabola with its middle and its half width in elevenths.
fn bounce(share: f64, spring: f64) -> f64 {
    let mut height = 1.0;
    let hop = |[middle, half]: [f64; 2]| {
        let away = (11.0 * share - middle) / half;
        let own = 1.0 - height * (1.0 - away * away);
        height *= spring;
        own
    };
    [[0.0, 4.0], [6.0, 2.0], [9.0, 1.0], [10.5, 0.5]].map(hop).into_iter().fold(f64::INFINITY, f64::min)
}
