//! Where the names of marks go, so that none covers another.

use glam::DVec2;
use vxs_ir::{Color, Order};

use super::canvas::{Canvas, INK, LETTER, text_size};

/// More labels than this would hide the model, so they go to the picture's sides.
const MOST_BESIDE_THEIR_MARKS: usize = 8;

/// A mark's place, its name and its colour.
pub(super) type Label<'a> = (DVec2, &'a str, Color);

pub(super) fn draw(canvas: &mut Canvas, labels: &[Label], is_right_side_free: bool) {
    let size = canvas.size();
    let border = canvas.border;
    let mut labels: Vec<_> = labels.iter().filter(|(at, ..)| at.min_element() >= 0.0 && at.cmple(size).all()).collect();
    if labels.len() <= MOST_BESIDE_THEIR_MARKS {
        return labels.iter().for_each(|&&(at, text, color)| canvas.label(at, text, color));
    }
    labels.order_by(|a, b| a.0.x.total_cmp(&b.0.x));
    let half = if is_right_side_free { labels.len().div_ceil(2) } else { labels.len() };
    let (left, right) = labels.split_at_mut(half);
    for (side, is_right) in [(left, false), (right, true)] {
        side.order_by(|a, b| a.0.y.total_cmp(&b.0.y));
        // The first row is for a title, and the last says how many did not fit.
        let room = (((size.y - border) / LETTER.y) as usize).saturating_sub(3);
        let shown: Vec<_> =
            (0..side.len().min(room)).map(|nth| side[nth * side.len() / side.len().min(room)]).collect();
        let corner = |text: &str, row: usize| {
            DVec2::new(
                if is_right { size.x - 3.0 - text_size(text).x } else { 3.0 + border },
                (row + 2) as f64 * LETTER.y - 4.0,
            )
        };
        let rows = rows_for(shown.iter().map(|label| label.0.y / LETTER.y - 2.0), room);
        for (&&(at, text, color), &row) in shown.iter().zip(&rows) {
            let end = DVec2::new(if is_right { -2.0 } else { text_size(text).x + 2.0 }, LETTER.y / 2.0);
            canvas.line(corner(text, row) + end, at, 1.0, color, 0.55);
        }
        shown.iter().zip(rows).for_each(|(&&(_, text, color), row)| canvas.text(corner(text, row), text, color));
        if side.len() > room {
            let more = format!("and {} more", side.len() - room);
            canvas.text(corner(&more, room), &more, INK);
        }
    }
}

/// Rising rows below `room`, each near the one that is wanted. A crowd spreads both up and down.
fn rows_for(wanted: impl Iterator<Item = f64>, room: usize) -> Vec<usize> {
    // Each run of touching rows has the mean of where its members want it to start, and their number.
    let mut runs = Vec::<(f64, usize)>::new();
    let start = |&(first, count): &(f64, usize)| (first.round() as usize).min(room - count);
    for row in wanted {
        let mut run = (row, 1);
        while let Some((first, count)) = runs.pop_if(|last| start(last) + last.1 > start(&run)) {
            run = (
                (first * count as f64 + (run.0 - count as f64) * run.1 as f64) / (count + run.1) as f64,
                count + run.1,
            );
        }
        runs.push(run);
    }
    runs.iter().flat_map(|run| start(run)..start(run) + run.1).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_two_labels_share_a_row() {
        assert_eq!(super::rows_for([1.0, 5.0, 5.0, 5.0, 20.0, 20.0].into_iter(), 10), [1, 4, 5, 6, 8, 9]);
        assert_eq!(super::rows_for([-3.0; 4].into_iter(), 4), [0, 1, 2, 3]);
    }
}
