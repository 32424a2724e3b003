//! Questions about what has been built so far. They see earlier statements only, unposed, in the coordinates of
//! the current block.

use std::ops::Range;
use std::rc::Rc;

use vxs_ir::{Bounds, Code, PartId, Tally};

use super::{Body, Function, Inputs};
use crate::eval::evaluator::{Evaluator, Outcome, Reported};
use crate::eval::value::{Number, Unit, Value, Vector};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new(
        "bounds(part?)",
        "The box around a part's voxels so far, or the whole model's. It has the cells `.min`, `.max` and \
              `.center`, `.size`, and `.end`, the first cell past it.",
        "bounds(\"hull\").end.y == bounds(\"hull\").max.y + 1",
        Body::Query(bounds),
    ),
    Function::new(
        "count(part?)",
        "The number of voxels in a part so far, or in the whole model.",
        "count(\"hull\") <= count()",
        Body::Query(|evaluator, inputs| {
            let counts = measure_parts(evaluator, inputs, |tally| tally.count)?;
            Ok((counts.into_iter().sum::<u64>() as f64).into())
        }),
    ),
    Function::new("pivot(part)", "A part's pivot.", "pivot(\"hull\").x >= 0", Body::Query(pivot)),
    Function::new(
        "voxels-per-metre(otherwise)",
        "The volume's `voxels-per-metre`, or the argument if the volume has none.",
        "voxels-per-metre(16) > 0",
        Body::Query(|evaluator, inputs| {
            Ok(evaluator.builder.volume().voxels_per_metre.map_or_else(|| inputs.values[0].clone(), Value::from))
        }),
    ),
];

fn bounds(evaluator: &mut Evaluator, inputs: &Inputs) -> Outcome<Value> {
    match measure_parts(evaluator, inputs, |tally| tally.bounds)?.into_iter().flatten().reduce(Bounds::union) {
        Some(bounds) => Ok(Value::Bounds(Rc::new(evaluator.transform().local_bounds(&bounds)))),
        None => {
            let error = Code::NoVoxels.error("there are no voxels yet to take the bounds of");
            Err(evaluator.report(error.with_hint("a query sees only the statements above it").at(inputs.span)))
        }
    }
}

fn pivot(evaluator: &mut Evaluator, inputs: &Inputs) -> Outcome<Value> {
    let index = parts(evaluator, inputs)?.start;
    let pivot = evaluator.builder.parts().nth(index).ok_or(Reported)?.pivot;
    let local = evaluator.transform().inverse().transform_point3(pivot);
    let vector =
        Vector::new(&local.to_array().map(Number::from)).try_map(|_, part| Number::computed(part.value, Unit::None));
    evaluator.accept(vector, inputs.span).map(Value::Vector)
}

fn measure_parts<T>(evaluator: &mut Evaluator, inputs: &Inputs, measure: fn(Tally) -> T) -> Outcome<Vec<T>> {
    let parts = parts(evaluator, inputs)?;
    let measure_one = |part| {
        let measured = evaluator.builder.tally(part).map(|(tally, bricks)| (measure(tally), bricks));
        let (measured, bricks) = evaluator.accept_or_halt(measured, inputs.span)?;
        evaluator.spend(4 + 2 * bricks, inputs.span).map(|()| measured)
    };
    parts.map(PartId::new).map(measure_one).collect()
}

/// The part that a query names, or else all of them.
fn parts(evaluator: &mut Evaluator, inputs: &Inputs) -> Outcome<Range<usize>> {
    let parts = match inputs.exprs.first() {
        Some(expr) => {
            let name = evaluator.accept(inputs.get(0, Value::string), expr.span)?;
            evaluator.queried_part(name, expr.span).map(|part| part.index()..part.index() + 1)?
        }
        None => 0..evaluator.builder.parts().len(),
    };
    if evaluator.can_be_queried() { Ok(parts) } else { Err(Reported) }
}
