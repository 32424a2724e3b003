//! Filters, for the `where` of a shape.

use vxs_ir::{Code, Diagnostic, Filter, limits};

use super::{Body, Function, Inputs};
use crate::eval::statement::field::{Direction, Ink};
use crate::eval::value::{Unit, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::pure(
        "facing(x, y, z)",
        "The filter for voxels that are open on this side.",
        "facing(0, 1, 0) != surface",
        |i| {
            let [x, y, z] = [0, 1, 2].map(|index| i.measure(index, Unit::Length));
            Value::filter(Filter::Facing(Direction::along_axis([x?, y?, z?].into())?))
        },
    ),
    Function::pure(
        "depth(first, last?)",
        "The filter for voxels in these layers, where 1 is the surface; without `last`, for all from `first` inward.",
        "depth(1, 1) == surface",
        |i| Value::filter(Filter::Depth([layer(i, 0)?, if i.values.len() == 2 { layer(i, 1)? } else { u32::MAX }])),
    ),
    Function::new(
        "colored(color)",
        "The filter for voxels of a colour or a material.",
        "colored(#56684a) != surface",
        Body::Query(|evaluator, i| {
            let ink = evaluator.accept(i.get(0, Ink::of), i.span)?;
            Ok(Value::Filter(Filter::Made(evaluator.materials_of(&ink)).into()))
        }),
    ),
    Function::pure(
        "patches(seed, share, size?)",
        "The filter for about that share of all cells, in patches about `size` across (default 4; 1 gives specks).",
        "patches(7, 40%) == patches(7, 40%, 4)",
        |i| {
            let size = if i.values.len() == 3 { i.measure(2, Unit::Length)?.max(1.0) } else { 4.0 };
            Value::filter(Filter::Patches { seed: i.values[0].seed(), share: super::color::share(i, 1)?, size })
        },
    ),
];

fn layer(inputs: &Inputs, index: usize) -> Result<u32, Diagnostic> {
    inputs.get(index, |value| match value.number()?.whole(Unit::Length)? {
        layer if (1.0..=limits::LAYERS.into()).contains(&layer) => Ok(layer as u32),
        _ => Err(Code::OutOfRange.error(format!("expected a layer from 1 to {}, but found {value}", limits::LAYERS))),
    })
}
