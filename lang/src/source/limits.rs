//! How large a script may be, and how much evaluating it may cost. Going past one is an error with the code `limit`.

/// Bytes in a script, and in all its imports together.
pub const SCRIPT_BYTES: usize = 64 << 20;
/// Statements that sculpt, rig or animate, counted each time they run.
pub const STATEMENTS: u64 = 1_000_000;
/// Steps of evaluation. A step is about one operator, name or call.
pub const STEPS: u64 = 30_000_000;
pub(crate) const EVALUATION: vxs_ir::WorkLimit = vxs_ir::WorkLimit {
    most: STEPS,
    message: "the script takes too long to evaluate",
    hint: "a step is about one operator, name or call: make the loops smaller",
};
/// Tokens in one statement.
pub(crate) const STATEMENT_TOKENS: usize = 1_000_000;
/// Brackets and operators that one expression may nest.
pub(crate) const EXPRESSION_DEPTH: usize = 200;
/// Blocks, function calls, uses and imports that may be open at once.
pub(crate) const NESTING: usize = 256;
/// Items in a list or record, counting those nested inside it. Also the bytes in a string.
pub(crate) const VALUE_SIZE: usize = 1_000_000;
/// Depth of nested lists and records.
pub(crate) const LIST_DEPTH: usize = 32;
/// Points in an outline, a profile or a curve.
pub(crate) const POINTS: usize = 1024;
/// Sections in a loft, rows in a sheet, and points in such a row.
pub(crate) const SECTIONS: usize = 512;
/// Tests and operators in one `where`.
pub(crate) const FILTER_TESTS: usize = 64;
/// Errors and warnings in one run.
pub const DIAGNOSTICS: usize = 1000;
