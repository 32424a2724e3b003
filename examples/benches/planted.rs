//! Plants many faults, and counts those that `check` finds. `docs/lints.md` has the result.
#![expect(clippy::print_stdout, reason = "the figures are this program's output")]

#[path = "../tests/planted/judge.rs"]
mod judge;
#[path = "../tests/planted/props.rs"]
mod props;
#[path = "../tests/planted/trial.rs"]
mod trial;

fn main() {
    let seed = std::env::args().skip(1).find_map(|word| word.parse().ok()).unwrap_or(41);
    println!("{}", trial::run(seed, 100));
}
