//! The coarser headings that `StatementSpec::group` gives. They are kept because they are public API.

use super::Heading;

vxs_ir::choice! {
    /// The broad kind of a statement.
    #[non_exhaustive]
    pub enum Group {
        /// Statements that add voxels.
        Shapes = "Shapes",
        /// Statements that remove, move or recolour voxels.
        Edits = "Edits",
        /// Parts, joints and sockets.
        Rig = "Rig",
        /// Animations and their keys.
        Animation = "Animation",
        /// Gaits, waves, poses, events, drivers and flipbooks.
        Motion = "More animation",
        /// Shapes that the classic tool does not have.
        MoreShapes = "More shapes",
        /// Edits that the classic tool does not have.
        MoreEdits = "More edits",
        /// Patterns, finishes and variants.
        Materials = "Materials",
        /// Statements that work on all the parts together.
        Body = "Insides and damage",
        /// What a game needs besides voxels.
        GameData = "Game data",
        /// Statements that steer the lints.
        Lints = "Lints",
        /// Statements that shape a script, and are not subcommands.
        Structure = "Structure",
    }
}

impl Group {
    pub(crate) const fn of(heading: Heading) -> Self {
        match heading {
            Heading::Shapes => Self::Shapes,
            Heading::Edits => Self::Edits,
            Heading::Rig => Self::Rig,
            Heading::Animation => Self::Animation,
            Heading::Constraints | Heading::GeneratedMotion | Heading::Cues => Self::Motion,
            Heading::Solids | Heading::Stamps => Self::MoreShapes,
            Heading::Repeats | Heading::Surfaces | Heading::Overlaps => Self::MoreEdits,
            Heading::Materials => Self::Materials,
            Heading::Insides => Self::Body,
            Heading::GameData => Self::GameData,
            Heading::Lints => Self::Lints,
            Heading::Structure => Self::Structure,
        }
    }
}
