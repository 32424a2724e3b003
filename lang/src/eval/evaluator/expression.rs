//! Evaluating expressions.

use std::f64::consts::PI;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use vxs_ir::{Bounds, Code, Diagnostic, Filter, Span, closest};

use super::arguments::duplicate_field;
use super::scope::{Meaning, ScopeRef};
use super::{Evaluator, Outcome, Reported, operator};
use crate::eval::function::{self, FUNCTIONS};
use crate::eval::statement::field::Selection;
use crate::eval::value::{Fields, Number, Unit, Value, Vector};
use crate::syntax::{Expr, ExprKind, Field, Function, Name, Operator, Statement, Suffix};

const CONSTANTS: [&str; 8] = ["true", "false", "pi", "mirrored", "transparent", "surface", "edge", "crease"];
const BOUNDS_MEMBERS: [&str; 5] = ["min", "max", "end", "size", "center"];

impl Evaluator<'_> {
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Outcome<Value> {
        let span = expr.span;
        let result = match &expr.kind {
            ExprKind::Number(value, suffix) => return self.number(*value, *suffix, span),
            ExprKind::Color(color) => Ok(Value::Color(*color)),
            ExprKind::Text(text) => Value::text(text.clone()),
            ExprKind::Word(word) => return self.variable(word, span),
            ExprKind::Bracketed(inner) => return self.evaluate(inner),
            ExprKind::Tuple(parts) => return self.tuple(parts, span),
            ExprKind::Template(pieces) => return self.template(pieces, span),
            ExprKind::List(items) => Value::list(self.evaluate_all(items)?),
            ExprKind::Record(fields) => Value::record(self.evaluate_fields(fields)?),
            ExprKind::Negate(operand) => negate(self.evaluate(operand)?),
            ExprKind::Not(operand) => {
                let operand = self.evaluate(operand)?;
                match operand.is_filter() {
                    true => {
                        Selection::of(&operand).and_then(|it| Value::filter(Filter::Not(self.filter_of(it).into())))
                    }
                    false => operand.bool().map(|value| Value::Bool(!value)),
                }
            }
            ExprKind::Binary(operator, operands) => return self.binary(*operator, operands, span),
            ExprKind::Member(access) => return self.member(&access.0, &access.1),
            ExprKind::Index(operands) => {
                let list = self.evaluate(&operands[0]);
                let index = self.evaluate(&operands[1]);
                match (list?, index?) {
                    (Value::Record(record), name) => name.string().and_then(|name| record.get(name)),
                    (list, index) => {
                        self.spend(list.search_steps(), span)?;
                        index.number().and_then(|index| list.item(index.whole(Unit::Length)?))
                    }
                }
            }
            ExprKind::Call(call) => return self.call(&call.0, &call.1, span),
            ExprKind::If(parts) => {
                let chosen = if self.test(&parts[0])? { &parts[1] } else { &parts[2] };
                return self.evaluate(chosen);
            }
        };
        self.budget.add(1);
        self.accept(result, span)
    }

    pub(super) fn test(&mut self, expr: &Expr) -> Outcome<bool> {
        let value = self.evaluate(expr)?;
        self.accept(value.bool(), expr.span)
    }

    pub(super) fn declare_value(&mut self, name: &Name, value: Outcome<Value>, is_exported: bool) -> Outcome<()> {
        self.declare(name, value.map_or(Meaning::Poison, Meaning::Value), is_exported)
    }

    pub(super) fn declare_function(&mut self, function: &Rc<Function>, statement: &Statement) -> Outcome<()> {
        let meaning = Meaning::Function(function.clone(), self.scopes.snapshot(self.context.scope));
        self.declare(&function.name, meaning, statement.is_exported)
    }

    pub(super) fn declare(&mut self, name: &Name, meaning: Meaning, is_exported: bool) -> Outcome<()> {
        self.budget.add(2);
        if let (Some((file, start)), Meaning::Value(value)) = (&self.options.watched, &meaning)
            && (*start, file.as_str()) == (name.span.start, self.sources.name(name.span.file))
        {
            self.watch(value);
        }
        let declared = self.scopes.declare(self.context.scope, name, meaning, is_exported);
        self.accept(declared, name.span)
    }

    fn watch(&mut self, value: &Value) {
        const MOST_SHOWN: usize = 6;
        if self.watched_values.len() <= MOST_SHOWN {
            let text = if let Value::Material(material) = value {
                material.recipe.color.to_string()
            } else {
                value.to_string()
            };
            if !self.watched_values.contains(&text) {
                self.watched_values.push(if self.watched_values.len() == MOST_SHOWN || text.len() > 400 {
                    "…".into()
                } else {
                    text
                });
            }
        }
    }

    /// The value of a name, or `None` if it has none. Users' names shadow the built-in ones.
    pub(super) fn look_up(&self, word: &str) -> Option<Outcome<Value>> {
        match (self.scopes.variable(self.context.scope, word).map(|binding| &binding.meaning), word) {
            (Some(Meaning::Value(value)), _) => Some(Ok(value.clone())),
            (Some(Meaning::Poison), _) => Some(Err(Reported)),
            (Some(_), _) => None,
            (None, "true" | "false") => Some(Ok((word == "true").into())),
            (None, _) if self.is_isolated => Some(Err(Reported)),
            (None, "pi") => Some(Ok(PI.into())),
            (None, "mirrored") => Some(Ok(self.context.is_mirrored.into())),
            (None, "surface") => Some(Ok(Value::Filter(Filter::Depth([1; 2]).into()))),
            (None, "edge") => Some(Ok(Value::Filter(Filter::Bent(vxs_ir::Bend::Outer).into()))),
            (None, "crease") => Some(Ok(Value::Filter(Filter::Bent(vxs_ir::Bend::Inner).into()))),
            (None, "transparent") => Some(Ok(word.into())),
            (None, _) => None,
        }
    }

    pub(super) fn undefined_name(&self, word: &str, span: Span) -> Diagnostic {
        let scope = self.context.scope;
        let error = Code::UndefinedName.error(format!("`{word}` has no value")).at(span);
        let is_operand = |piece: &str| piece.parse::<u64>().is_ok() || self.look_up(piece).is_some();
        let variables = self.scopes.visible(scope).filter(|(_, binding)| matches!(binding.meaning, Meaning::Value(_)));
        if self.scopes.variable(scope, word).is_some() {
            error.with_hint(format!("it is a module: name something in it, as in `{word}.NAME`"))
        } else if self.scopes.callable(scope, word).is_some() || function::find(word).is_some() {
            error.with_hint("it is a function or a component; a call's `(` touches its name")
        } else if word.contains('-') && word.split('-').all(is_operand) {
            error.with_hint(format!("a hyphen joins names: to subtract, write `({})`", word.replace('-', " - ")))
        } else if self.builder.joint(word).is_some() || self.builder.has_place(word) {
            error.with_hint("it is a name in the rig: here, write it in quotes").with_fix(span, format!("\"{word}\""))
        } else if let Some(near) = closest(word, variables.map(|(name, _)| name).chain(CONSTANTS)) {
            error.with_hint(format!("did you mean `{near}`?")).with_fix(span, near)
        } else if word.len() == 6 && word.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            error.with_hint("a colour starts with `#`").with_fix(span, format!("#{word}"))
        } else {
            error
                .with_hint(format!("bind it first with `let {word} = …`; colours are `#rrggbb`, and text is in quotes"))
        }
    }

    /// The function or component that an expression names: `name`, or `module.name`.
    pub(super) fn callee(&mut self, expr: &Expr, wanted: &str) -> Outcome<Option<Meaning>> {
        let meaning = match &expr.kind {
            ExprKind::Word(word) => self.scopes.callable(self.context.scope, word).cloned(),
            ExprKind::Member(access) if access.0.as_word().is_some() => match self.module(&access.0)? {
                Some(module) => Some(self.exported(module, &access.1)?),
                None => return Err(self.report(self.undefined_module(&access.0))),
            },
            _ => {
                return Err(
                    self.report(Code::WrongType.error(format!("expected the name of a {wanted}")).at(expr.span))
                );
            }
        };
        if matches!(meaning, Some(Meaning::Poison)) { Err(Reported) } else { Ok(meaning) }
    }

    pub(super) fn undefined_callee(&self, expr: &Expr, wanted: &str) -> Diagnostic {
        let name = self.sources.snippet(expr.span);
        let is_function = wanted == "function";
        let own = self.scopes.visible(self.context.scope).filter(|(_, binding)| match binding.meaning {
            Meaning::Function(..) => is_function,
            Meaning::Component(_) => !is_function,
            _ => false,
        });
        let built_in =
            FUNCTIONS.iter().flat_map(|table| table.iter()).map(|function| function.name()).filter(|_| is_function);
        let error = Code::UndefinedName.error(format!("there is no {wanted} called `{name}`")).at(expr.span);
        match closest(name, own.map(|(name, _)| name).chain(built_in.map(|name| -> &str { name }))) {
            Some(near) => error.with_hint(format!("did you mean `{near}`?")).with_fix(expr.span, near),
            None if is_function => {
                error.with_hint("define it first with `fn`; `docs functions` lists the built-in ones")
            }
            None => error.with_hint("define it first with `component`"),
        }
    }

    fn undefined_module(&self, expr: &Expr) -> Diagnostic {
        let name = self.sources.snippet(expr.span);
        let modules = self
            .scopes
            .visible(self.context.scope)
            .filter(|(_, binding)| matches!(binding.meaning, Meaning::Module(_)));
        Code::UndefinedName
            .error(format!("there is no module called `{name}`"))
            .with_hint(format!("import it first: `import \"./{name}.vxs\" as {name}`"))
            .suggesting(name, modules.map(|(name, _)| name))
            .at(expr.span)
    }

    /// The scope of the module that a bare word names, if it names one.
    pub(super) fn module(&self, expr: &Expr) -> Outcome<Option<ScopeRef>> {
        let binding = expr.as_word().and_then(|word| self.scopes.variable(self.context.scope, word));
        match binding.map(|binding| &binding.meaning) {
            Some(Meaning::Module(scope)) => Ok(Some(*scope)),
            Some(Meaning::Poison) => Err(Reported),
            _ => Ok(None),
        }
    }

    fn variable(&mut self, word: &str, span: Span) -> Outcome<Value> {
        self.budget.add(1 + self.context.depth as u64 / 8);
        self.look_up(word).unwrap_or_else(|| Err(self.report(self.undefined_name(word, span))))
    }

    fn number(&mut self, value: f64, suffix: Suffix, span: Span) -> Outcome<Value> {
        let (value, unit) = match suffix {
            Suffix::None => return Ok(value.into()),
            Suffix::Degrees => (value.to_radians(), Unit::Angle),
            Suffix::Radians => (value, Unit::Angle),
            Suffix::Milliseconds => (value, Unit::Time),
            Suffix::Seconds => (value * 1000.0, Unit::Time),
            Suffix::Percent => (value / 100.0, Unit::Percent),
            Suffix::Metres => (value * self.voxels_per_metre(span)?, Unit::Length),
            Suffix::Centimetres => (value * self.voxels_per_metre(span)? / 100.0, Unit::Length),
        };
        self.accept(Number::computed(value, unit).map(Value::Number), span)
    }

    /// Evaluates every expression before giving up, so that each bad one is reported.
    fn evaluate_all(&mut self, exprs: &[Expr]) -> Outcome<Vec<Value>> {
        self.budget.add(exprs.len() as u64);
        let values: Vec<_> = exprs.iter().filter_map(|expr| self.evaluate(expr).ok()).collect();
        if values.len() == exprs.len() { Ok(values) } else { Err(Reported) }
    }

    fn evaluate_fields(&mut self, fields: &[Field]) -> Outcome<Fields> {
        self.budget.add(2 * fields.len() as u64);
        let mut values = Fields::default();
        let mut places = FxHashMap::default();
        for Field { name, value } in fields {
            if let Some(first) = places.insert(&name.text, value.span) {
                self.report(duplicate_field(&format!("`{}`", name.text), first).at(name.span));
            }
            values.extend(self.evaluate(value).map(|value| (name.text.clone(), value)));
        }
        if values.len() == fields.len() { Ok(values) } else { Err(Reported) }
    }

    fn tuple(&mut self, parts: &[Expr], span: Span) -> Outcome<Value> {
        if !(2..=3).contains(&parts.len()) {
            return Err(self.report(self.wrong_length(parts, span)));
        }
        let mut numbers = [Ok(Number::from(0.0)); 3];
        for (number, part) in numbers.iter_mut().zip(parts) {
            *number = self.evaluate(part).and_then(|value| self.accept(value.number(), part.span));
        }
        let [x, y, z] = numbers;
        Ok(Value::Vector(Vector::new(&[x?, y?, z?][..parts.len()])))
    }

    /// The error for a vector with too many or too few parts. The cause may be a decimal comma.
    pub(super) fn wrong_length(&self, parts: &[Expr], span: Span) -> Diagnostic {
        let text = self.sources.snippet(span);
        let is_tight =
            |pair: &[Expr]| pair[0].span.end + 1 == pair[1].span.start && matches!(pair[1].kind, ExprKind::Number(..));
        let commas: Vec<_> = parts.windows(2).filter(|pair| is_tight(pair)).map(|pair| pair[0].span.end).collect();
        if commas.is_empty() || commas.len() + 1 == parts.len() {
            let error = Code::WrongType.error(format!("{} parts is the wrong number here", parts.len()));
            return error.with_hint("a vector is (x, y, z), a handle is (dt, dv), and a list is in `[ ]`").at(span);
        }
        let mended = text
            .char_indices()
            .map(|(at, c)| if commas.binary_search(&(span.start + at as u32)).is_ok() { '.' } else { c });
        Code::DecimalComma
            .error("a decimal comma does not make a fraction")
            .with_hint("use a decimal point")
            .with_fix(span, mended.collect::<String>())
            .at(span)
    }

    fn template(&mut self, pieces: &[Expr], span: Span) -> Outcome<Value> {
        let mut text = String::new();
        for value in self.evaluate_all(pieces)? {
            self.spend(8 * value.weight(), span)?;
            text += &value.plain();
            if text.len() > crate::source::limits::VALUE_SIZE {
                break;
            }
        }
        self.accept(Value::text(text), span)
    }

    fn binary(&mut self, operator: Operator, [left, right]: &[Expr; 2], span: Span) -> Outcome<Value> {
        if let Operator::And | Operator::Or = operator {
            let first = self.evaluate(left)?;
            if first.is_filter() {
                let first = self.accept(Selection::of(&first), left.span)?;
                return self.join_filters(operator, first, right);
            }
            let first = self.accept(first.bool(), left.span)?;
            return if first == (operator == Operator::Or) { Ok(first) } else { self.test(right) }.map(Value::Bool);
        }
        let left = self.evaluate(left);
        let right = self.evaluate(right);
        let left = left?;
        let right = right?;
        self.spend(4 * (left.weight() + right.weight()) - 7, span)?;
        self.accept(operator::apply(operator, &left, &right), span)
    }

    fn join_filters(&mut self, operator: Operator, first: Selection, second: &Expr) -> Outcome<Value> {
        let value = self.evaluate(second)?;
        let selection = self.accept(Selection::of(&value), second.span)?;
        let pair = [self.filter_of(first), self.filter_of(selection)].into();
        let joined = if operator == Operator::And { Filter::Both(pair) } else { Filter::Either(pair) };
        self.accept(Value::filter(joined), second.span)
    }

    fn member(&mut self, target: &Expr, name: &Name) -> Outcome<Value> {
        if let Some(module) = self.module(target)? {
            return match self.exported(module, name)? {
                Meaning::Value(value) => Ok(value),
                Meaning::Poison => Err(Reported),
                _ => {
                    let error =
                        Code::WrongType.error(format!("`{}` is a function or a component, not a value", name.text));
                    Err(self.report(
                        error.with_hint("call a function with `(…)`, and run a component with `use`").at(name.span),
                    ))
                }
            };
        }
        let target = self.evaluate(target)?;
        let (found, members) = match &target {
            Value::Record(record) => return self.accept(record.get(&name.text), name.span),
            Value::Vector(vector) => {
                let members = &["x", "y", "z"][..vector.len()];
                (members.iter().position(|&member| name.text == member).map(|i| Value::Number(vector.part(i))), members)
            }
            Value::Bounds(bounds) => (bounds_member(bounds, &name.text), &BOUNDS_MEMBERS[..]),
            _ => (None, &[][..]),
        };
        found.ok_or_else(|| {
            let error = Code::UnknownMember.error(format!("{} has no `.{}`", target.kind(), name.text));
            let hint = if members.is_empty() {
                "only records, vectors, bounds and modules have members".into()
            } else {
                format!("it has .{}", members.join(", ."))
            };
            self.report(error.with_hint(hint).at(name.span))
        })
    }

    fn call(&mut self, callee: &Expr, arguments: &[Expr], span: Span) -> Outcome<Value> {
        if self.is_isolated {
            return Err(Reported);
        }
        let meaning = self.callee(callee, "function");
        let values = self.evaluate_all(arguments);
        self.spend(4, span)?;
        match (meaning?, callee.as_word().and_then(|word| function::find(word))) {
            (Some(Meaning::Function(function, scope)), _) => self.call_own(&function, scope, values?, span),
            (_, Some(built_in)) => built_in.call(self, &values?, arguments, span),
            _ => Err(self.report(self.undefined_callee(callee, "function"))),
        }
    }

    fn call_own(&mut self, function: &Function, scope: ScopeRef, values: Vec<Value>, span: Span) -> Outcome<Value> {
        let Function { name, parameters, body } = function;
        if values.len() != parameters.len() {
            let error = function::wrong_count(&name.text, parameters.len()..=parameters.len(), values.len());
            return Err(self.report(error.with_note(name.span, "defined here").at(span)));
        }
        self.budget.add(4);
        self.problems.calls.push((name.text.clone(), span));
        let result = self.scoped(scope, span, |this| {
            parameters
                .iter()
                .zip(values)
                .try_for_each(|(name, value)| this.declare(name, Meaning::Value(value), false))?;
            this.evaluate(body)
        });
        self.problems.calls.pop();
        result
    }
}

fn negate(value: Value) -> Result<Value, Diagnostic> {
    let flip = |number: Number| Number { value: 0.0 - number.value, ..number };
    match value {
        Value::Number(number) => Ok(Value::Number(flip(number))),
        Value::Vector(vector) => vector.try_map(|_, part| Ok(flip(part))).map(Value::Vector),
        other => Err(other.mismatch("a number or a vector to negate")),
    }
}

fn bounds_member(bounds: &Bounds, name: &str) -> Option<Value> {
    let cell = match name {
        "min" => bounds.min,
        "max" => bounds.max(),
        "end" => bounds.end,
        "size" => bounds.size(),
        "center" => return Some([0, 1, 2].map(|i| (bounds.min[i] + bounds.max()[i]) as f64 / 2.0).into()),
        _ => return None,
    };
    Some(cell.map(|part| part as f64).into())
}
