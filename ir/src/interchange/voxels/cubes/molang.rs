//! The part of Molang that depends on nothing but time.

use std::iter::Peekable;
use std::vec::IntoIter;

const MOST_TOKENS: usize = 256;

/// The operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 6] = [&["||"], &["&&"], &["==", "!="], &["<", "<=", ">", ">="], &["+", "-"], &["*", "/"]];

type Function = fn([f64; 3]) -> f64;

#[derive(Clone)]
pub(super) enum Formula {
    Number(f64),
    Time,
    Call(Function, Vec<Formula>),
}

struct Parser<'a>(Peekable<IntoIter<&'a str>>);

impl Formula {
    /// `None` if it needs the game, or is no expression.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let text = text.trim().trim_end_matches(';').trim_start_matches("return ");
        let mut parser = Parser(tokens(text)?.into_iter().peekable());
        parser.choice().filter(|_| parser.0.next().is_none())
    }

    pub(super) fn at(&self, seconds: f64) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Time => seconds,
            Self::Call(function, arguments) => {
                let value = function([0, 1, 2].map(|nth| arguments.get(nth).map_or(0.0, |own| own.at(seconds))));
                // Molang gives 0 for whatever has no value.
                if value.is_finite() { value } else { 0.0 }
            }
        }
    }

    pub(super) fn has_time(&self) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Time => true,
            Self::Call(_, arguments) => arguments.iter().any(Self::has_time),
        }
    }

    /// How many steps it takes to work out.
    pub(super) fn cost(&self) -> u64 {
        if let Self::Call(_, arguments) = self { 1 + arguments.iter().map(Self::cost).sum::<u64>() } else { 1 }
    }
}

fn tokens(mut rest: &str) -> Option<Vec<&str>> {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.');
    let mut tokens = Vec::new();
    while !rest.is_empty() && tokens.len() < MOST_TOKENS {
        let word = rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len());
        let is_double = rest.get(..2).is_some_and(|start| LEVELS.iter().any(|level| level.contains(&start)));
        let (token, after) = rest.split_at_checked(word.max(1 + usize::from(is_double)))?;
        tokens.push(token);
        rest = after.trim_start();
    }
    rest.is_empty().then_some(tokens)
}

impl Parser<'_> {
    fn takes(&mut self, token: &str) -> bool {
        self.0.next_if_eq(&token).is_some()
    }

    fn choice(&mut self) -> Option<Formula> {
        let test = self.operation(0)?;
        if !self.takes("?") {
            return Some(test);
        }
        let then = self.choice()?;
        let otherwise = if self.takes(":") { self.choice()? } else { Formula::Number(0.0) };
        Some(Formula::Call(|[test, a, b]| if test != 0.0 { a } else { b }, vec![test, then, otherwise]))
    }

    fn operation(&mut self, level: usize) -> Option<Formula> {
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        let mut left = self.operation(level + 1)?;
        while let Some(operator) = self.0.next_if(|token| operators.contains(token)) {
            left = Formula::Call(function(operator)?, vec![left, self.operation(level + 1)?]);
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<Formula> {
        Some(match self.0.next()? {
            "(" => self.choice().filter(|_| self.takes(")"))?,
            "+" => self.operand()?,
            sign @ ("-" | "!") => {
                let function = function(if sign == "-" { "-" } else { "==" })?;
                Formula::Call(function, vec![Formula::Number(0.0), self.operand()?])
            }
            "query.anim_time" | "q.anim_time" | "query.life_time" | "q.life_time" => Formula::Time,
            "math.pi" => Formula::Number(std::f64::consts::PI),
            "true" => Formula::Number(1.0),
            "false" => Formula::Number(0.0),
            word => match word.strip_prefix("math.").filter(|_| self.takes("(")) {
                Some(name) => {
                    let mut arguments = vec![self.choice()?];
                    while self.takes(",") {
                        arguments.push(self.choice()?);
                    }
                    Formula::Call(function(name).filter(|_| self.takes(")"))?, arguments)
                }
                None => Formula::Number(word.trim_end_matches('f').parse().ok().filter(|own: &f64| own.is_finite())?),
            },
        })
    }
}

/// Angles are in degrees.
fn function(name: &str) -> Option<Function> {
    fn truth(is_true: bool) -> f64 {
        u8::from(is_true).into()
    }
    fn short_way(degrees: f64) -> f64 {
        (degrees + 180.0).rem_euclid(360.0) - 180.0
    }
    Some(match name {
        "+" => |[a, b, _]| a + b,
        "-" => |[a, b, _]| a - b,
        "*" => |[a, b, _]| a * b,
        "/" => |[a, b, _]| a / b,
        "<" => |[a, b, _]| truth(a < b),
        "<=" => |[a, b, _]| truth(a <= b),
        ">" => |[a, b, _]| truth(a > b),
        ">=" => |[a, b, _]| truth(a >= b),
        "==" => |[a, b, _]| truth(a == b),
        "!=" => |[a, b, _]| truth(a != b),
        "&&" => |[a, b, _]| truth(a != 0.0 && b != 0.0),
        "||" => |[a, b, _]| truth(a != 0.0 || b != 0.0),
        "sin" => |[a, ..]| libm::sin(a.to_radians()),
        "cos" => |[a, ..]| libm::cos(a.to_radians()),
        "asin" => |[a, ..]| libm::asin(a).to_degrees(),
        "acos" => |[a, ..]| libm::acos(a).to_degrees(),
        "atan" => |[a, ..]| libm::atan(a).to_degrees(),
        "atan2" => |[y, x, _]| libm::atan2(y, x).to_degrees(),
        "abs" => |[a, ..]| a.abs(),
        "sign" => |[a, ..]| a.signum(),
        "ceil" => |[a, ..]| a.ceil(),
        "floor" => |[a, ..]| a.floor(),
        "round" => |[a, ..]| a.round(),
        "trunc" => |[a, ..]| a.trunc(),
        "sqrt" => |[a, ..]| a.sqrt(),
        "exp" => |[a, ..]| libm::exp(a),
        "ln" => |[a, ..]| libm::log(a),
        "pow" => |[a, b, _]| libm::pow(a, b),
        "mod" => |[a, b, _]| a % b,
        "min" => |[a, b, _]| a.min(b),
        "max" => |[a, b, _]| a.max(b),
        "clamp" => |[a, low, high]| a.max(low).min(high),
        "lerp" => |[a, b, share]| a + (b - a) * share,
        "lerprotate" => |[a, b, share]| a + short_way(b - a) * share,
        "inverse_lerp" => |[a, b, value]| (value - a) / (b - a),
        "min_angle" => |[a, ..]| short_way(a),
        "hermite_blend" => |[t, ..]| t * t * (3.0 - 2.0 * t),
        _ => return None,
    })
}
