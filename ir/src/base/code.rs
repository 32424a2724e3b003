//! The kinds of error and warning, other than lints. `docs/diagnostics.md` says what each means.

use super::{Choice, Diagnostic, Severity};

crate::choice! {
    /// A kind of problem. Its word is the `code` that users see, so a word never changes once it is released.
    #[expect(missing_docs, reason = "the manual has a row for each")]
    pub enum Code {
        AmbiguousWord = "ambiguous-word",
        AssertionFailed = "assertion-failed",
        BadCharacter = "bad-character",
        BadColor = "bad-color",
        BadConfig = "bad-config",
        BadEncoding = "bad-encoding",
        BadFile = "bad-file",
        BadGait = "bad-gait",
        BadImport = "bad-import",
        BadLog = "bad-log",
        BadOutline = "bad-outline",
        BadRange = "bad-range",
        BadRig = "bad-rig",
        BadStamp = "bad-stamp",
        BadString = "bad-string",
        BadTransform = "bad-transform",
        CannotRename = "cannot-rename",
        ClipCycle = "clip-cycle",
        CurlyQuotes = "curly-quotes",
        DanglingName = "dangling-name",
        DecimalComma = "decimal-comma",
        DivisionByZero = "division-by-zero",
        DuplicateField = "duplicate-field",
        DuplicateName = "duplicate-name",
        EditedByHand = "edited-by-hand",
        FlagSyntax = "flag-syntax",
        ForeignChange = "foreign-change",
        ForeignPart = "foreign-part",
        ImportCycle = "import-cycle",
        Io = "io",
        Limit = "limit",
        LostInExport = "lost-in-export",
        LostInImport = "lost-in-import",
        Upgraded = "upgraded",
        LostTrigger = "lost-trigger",
        Mended = "mended",
        MismatchedAnimation = "mismatched-animation",
        Misplaced = "misplaced",
        MisplacedVolume = "misplaced-volume",
        MissingAnimation = "missing-animation",
        MissingField = "missing-field",
        MissingJoint = "missing-joint",
        MissingPart = "missing-part",
        NameClash = "name-clash",
        NoAnimation = "no-animation",
        NoConfig = "no-config",
        NoGpu = "no-gpu",
        NoJournal = "no-journal",
        NoStatement = "no-statement",
        NoVoxels = "no-voxels",
        NotExported = "not-exported",
        NotFinite = "not-finite",
        NotStatic = "not-static",
        NotWhole = "not-whole",
        NothingToFit = "nothing-to-fit",
        NothingToUndo = "nothing-to-undo",
        NothingToRetry = "nothing-to-retry",
        OutOfRange = "out-of-range",
        OutOfReach = "out-of-reach",
        OutsideRoot = "outside-root",
        ParentCycle = "parent-cycle",
        PastedCommand = "pasted-command",
        ProtectedFile = "protected-file",
        Redefinition = "redefinition",
        SocketFull = "socket-full",
        StaleFiles = "stale-files",
        StaleMesh = "stale-mesh",
        StaticAnimation = "static-animation",
        StillUsed = "still-used",
        Syntax = "syntax",
        UnclosedBlock = "unclosed-block",
        UnclosedBracket = "unclosed-bracket",
        UndefinedAnimation = "undefined-animation",
        UndefinedJoint = "undefined-joint",
        UndefinedName = "undefined-name",
        UndefinedPart = "undefined-part",
        UndefinedPlace = "undefined-place",
        UndefinedPose = "undefined-pose",
        UndefinedSocket = "undefined-socket",
        Unformatted = "unformatted",
        UnknownChoice = "unknown-choice",
        UnknownField = "unknown-field",
        UnknownFormat = "unknown-format",
        UnknownMember = "unknown-member",
        UnknownParam = "unknown-param",
        UnknownStatement = "unknown-statement",
        UnknownTopic = "unknown-topic",
        UnknownUnit = "unknown-unit",
        UnknownVariant = "unknown-variant",
        UnknownVersion = "unknown-version",
        UnmatchedBone = "unmatched-bone",
        UnportableName = "unportable-name",
        UnsafeName = "unsafe-name",
        UnsuitableJoint = "unsuitable-joint",
        Usage = "usage",
        VolumeMismatch = "volume-mismatch",
        WrongArgumentCount = "wrong-argument-count",
        WrongSocketKind = "wrong-socket-kind",
        WrongType = "wrong-type",
        WrongUnit = "wrong-unit",
    }
}

impl Code {
    /// An error of this kind, without a place.
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, self.word(), message.into())
    }

    /// A warning of this kind, without a place.
    pub fn warning(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, self.word(), message.into())
    }
}

impl Diagnostic {
    /// Whether it is of this kind.
    #[doc(hidden)]
    pub fn is(&self, code: Code) -> bool {
        self.code == code.word()
    }
}
