//! Faults that a model can have and still build, each traced to the statement at fault.
//!
//! Lints go by geometry, never by names. Where a shape or motion could well be meant, they stay silent.

mod clips;
mod contacts;
mod curves;
mod fault;
mod feet;
mod film;
mod findings;
mod linter;
mod pieces;
mod rules;
mod stage;
mod stances;
mod wording;

use self::findings::Findings;
pub use self::findings::{Finding, Occurrence};
use self::linter::{Linter, Scope};
use crate::base::{Choice, Diagnostic};
use crate::program::{Model, Program};

/// The steps of work that tracing may take. Finding contacts gets the same amount again.
const WORK: u64 = 200_000_000;

/// Declares [`Lint`] and its checks. A row names the file in `rules` that has the lint's `check`. New rows go last, since
/// programs may use a lint's number; `after` names the lint that its findings follow.
macro_rules! lints {
    ($($(#[$doc:meta])* $lint:ident = $code:literal $(in $file:ident)? $(after $graver:ident)?,)+) => {
        crate::choice! {
            /// A kind of fault. Its word is the code of its warnings.
            pub enum Lint {
                $($(#[$doc])* $lint = $code,)+
            }
        }

        /// A check returns `None` if the model is too large for it.
        const CHECKS: &[fn(&mut Linter) -> Option<()>] = &[$($(rules::$file::check,)?)+];

        impl Lint {
            /// Sorts the gravest first.
            fn rank(self) -> (usize, usize) {
                let place = match self {
                    $(Self::$lint => [Self::$lint as usize $(, Self::$graver as usize)?].into_iter().min(),)+
                };
                (place.unwrap_or_default(), self as usize)
            }
        }
    };
}

// The gravest first, which is the order of the findings.
lints! {
    /// The model has no voxels.
    EmptyModel = "empty-model" in empty_model,
    /// A walk's planted feet move forward.
    WalksBackward = "walks-backward" in walks_backward,
    /// A part touches nothing, at rest or at some time of a clip.
    DetachedPart = "detached-part" in detached_part,
    /// Some voxels touch nothing.
    FloatingVoxels = "floating-voxels" in floating_voxels,
    /// An animation moves no voxel.
    StaticAnimation = "static-animation" in static_animation,
    /// An angle looks like degrees without the unit.
    DegreesAsRadians = "degrees-as-radians" in degrees_as_radians,
    /// Classic clients sample this track as NaN.
    TwoKeyLoop = "two-key-loop" in two_key_loop,
    /// A loop jumps where it starts again.
    LoopSeam = "loop-seam" in loop_seam,
    /// A looping clip carries the model away.
    RootDrift = "root-drift" in root_drift,
    /// Part of the model sinks into the ground.
    BelowGround = "below-ground" in below_ground,
    /// A walk's feet do not leave the ground.
    NoLift = "no-lift" in no_lift,
    /// A planted foot does not keep pace with the ground.
    FootSlide = "foot-slide" in foot_slide,
    /// A planted foot is not level.
    FootTilt = "foot-tilt" in foot_tilt,
    /// A spinning part wobbles.
    OffCenterPivot = "off-center-pivot" in off_center_pivot,
    /// A key is outside its joint's range.
    KeyOutOfRange = "key-out-of-range" in key_out_of_range,
    /// A key is after the end of its animation.
    KeyPastPeriod = "key-past-period" in key_past_period,
    /// A handle makes its curve run back in time.
    BackwardHandle = "backward-handle" in backward_handle,
    /// A handle shapes nothing.
    IgnoredHandle = "ignored-handle" in ignored_handle,
    /// Two parts show different colours in the same place.
    ZFighting = "z-fighting" in z_fighting,
    /// Some of an operation's cells fall outside the volume.
    Clipped = "clipped" in clipped,
    /// A colour is not in the declared palette.
    OffPalette = "off-palette" in off_palette,
    /// An operation leaves no trace in the finished model.
    NoEffect = "no-effect" in no_effect,
    /// The script, or a module that it uses, gives a warning of its own.
    ScriptWarning = "script-warning" in script_warning,
    /// The model is so large that some lints were left out. It is checked after the others.
    TooLargeToLint = "too-large-to-lint",
    /// A pin, an aim or a level cannot be kept.
    ConstraintUnmet = "constraint-unmet" in constraint_unmet after WalksBackward,
    /// Generated keys replace other keys, or are mixed with them.
    KeyClash = "key-clash" in key_clash after WalksBackward,
    /// A part goes into another.
    PassesThrough = "passes-through" in passes_through after DetachedPart,
    /// Two parts that are joined at rest part company.
    ComesApart = "comes-apart" in comes_apart after DetachedPart,
    /// A planted foot turns about y.
    FootTwist = "foot-twist" in foot_twist after FootTilt,
    /// A part snaps or jitters.
    Jerk = "jerk" in jerk after LoopSeam,
    /// A bare word was perhaps meant as a variable. The front end reports it.
    AmbiguousWord = "ambiguous-word",
    /// Two doors share one trigger. The front end reports it.
    LostTrigger = "lost-trigger",
    /// A borrowed clip has no bone for a part, or a limb that no part follows. The front end reports it.
    UnmatchedBone = "unmatched-bone",
    /// A clip ends far from where the one that follows it starts.
    Pop = "pop" in pop after LoopSeam,
    /// An `allow` silences nothing. It is checked last.
    UnusedAllow = "unused-allow",
}

impl Lint {
    fn warning(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(crate::base::Severity::Warning, self.word(), message.into())
    }
}

/// Runs every lint that the script does not allow. The gravest findings come first.
pub fn run(model: &Model) -> Vec<Finding> {
    if model.program().is_from_file {
        return Vec::new();
    }
    let checked = |model, scope| {
        let mut linter = Linter::new(model, scope);
        for check in CHECKS {
            linter.has_given_up |= check(&mut linter).is_none();
        }
        linter
    };
    // Soft parts are judged whole at rest, and as they are cut up in clips.
    let rigid = model.rigid();
    let mut linter = checked(model, if rigid.is_some() { Scope::Rest } else { Scope::All });
    if let Some(rigid) = rigid.as_ref().filter(|rigid| !rigid.rig().animations.is_empty()) {
        let in_clips = checked(rigid, Scope::Clips);
        linter.has_given_up |= in_clips.has_given_up;
        linter.findings.absorb(in_clips.findings);
    }
    rules::too_large_to_lint::check(&mut linter);
    rules::unused_allow::check(&mut linter);
    linter.findings.finish()
}

/// Whether the script allows a warning of the front end's, at its place or at any in its notes.
pub fn silences(program: &mut Program, warning: &Diagnostic) -> bool {
    let places: Vec<_> = warning.span.into_iter().chain(warning.notes.iter().map(|note| note.span)).collect();
    let silencing = program.allowances.silencing(program.rig(), warning.code, &places, &[]);
    let statements = Vec::from_iter(silencing.iter().map(|allowance| allowance.statement));
    program.allowances.used.extend(statements.iter().flatten());
    !warning.is_error() && !statements.is_empty()
}

/// The findings that come from solving the motion. They need no voxels, so a recorder can give them with each call.
pub fn of_solving(program: &Program) -> Vec<Diagnostic> {
    let unmet = program.unmet.iter().map(|unmet| rules::constraint_unmet::describe(program.rig(), unmet));
    let clashes = program.clashes.iter().map(|clash| rules::key_clash::describe(program.rig(), clash));
    let mut findings = Findings::new(program);
    unmet.chain(clashes).for_each(|(warning, origin, about)| findings.add(warning, origin, about));
    findings.finish().into_iter().map(|finding| finding.diagnostic).collect()
}
