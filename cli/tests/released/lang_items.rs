//! The released items of `vxs-lang`.

use super::*;

#[expect(unused_imports, reason = "naming them is the test")]
use lang::Loader as _;

values! {
    lang::STATEMENTS: &[&lang::StatementSpec],
    lang::limits::DIAGNOSTICS: usize,
    lang::limits::SCRIPT_BYTES: usize,
    lang::limits::STATEMENTS: u64,
    lang::limits::STEPS: u64,
}

functions! {
    lang::editor::colors(&str) -> Vec<(ir::Span, ir::Color)>;
    lang::editor::quick_fix(&ir::Diagnostic, &lang::Sources) -> Option<ir::Fix>;
    lang::format(&str) -> Result<String, Vec<ir::Diagnostic>>;
    lang::line_end(&str) -> &'static str;
    lang::lower(&str, String, &lang::Options, &mut dyn lang::Loader) -> lang::Lowered;
    lang::manual::page(Option<&str>) -> Result<String, ir::Diagnostic>;
    lang::print_model(&ir::Model) -> Result<String, ir::Diagnostic>;
}

released! {
    lang::Abridged: Clone, Debug, Default, PartialEq, Eq, Send, Sync;
    fields { text: String, spent: [u64; 4] }
}

released! {
    lang::Call: Clone, Debug, Send, Sync;
    methods {
        new(&'static lang::StatementSpec) -> This;
        example(&'static lang::StatementSpec) -> This;
        flags(&This) -> &[(String, String)];
        set(&mut This, &str, &str) -> ();
        with_quoted_words(This) -> This;
        line(&This) -> Result<String, Vec<ir::Diagnostic>>;
    }
}

released! {
    lang::ClassicModel: Clone, Debug, Default, Send, Sync;
    all_fields {
        size: Option<ir::Cell>, background: ir::Background, rig: ir::interchange::rig_json::RigFile,
        required: Vec<ir::interchange::rig_json::AnimationEntry>,
        logs: Vec<(Option<String>, Vec<ir::interchange::action_log::Entry>)>,
    }
    methods {
        to_script(&This) -> String;
    }
}

released! {
    lang::DecodeError: Clone, Debug, PartialEq, Eq, Send, Sync;
    all_fields { readable: String, message: &'static str }
}

released! {
    lang::Encoding: Clone, Copy, Debug, Default, PartialEq, Eq, Send, Sync;
    variants { This::Utf8, This::Utf8WithMark, This::Utf16Le, This::Utf16Be }
    methods {
        decode(Vec<u8>) -> Result<(String, This), lang::DecodeError>;
        mark(This) -> &'static [u8];
        encode(This, &str) -> Vec<u8>;
    }
}

released! {
    lang::FieldKind: Clone, Copy, Debug, PartialEq, Eq, Send, Sync;
    variants { This::Name, This::Names, This::Choice, This::Vector, This::Pair, This::Text, This::Other, _ }
}

released! {
    lang::FieldSpec: Debug, Send, Sync;
    fields {
        name: &'static str, parts: Option<[&'static str; 3]>, takes: &'static str, choices: &'static [&'static str],
    }
    methods {
        description(&This) -> String;
        kind(&This) -> lang::FieldKind;
        is_required(&This) -> bool;
        default(&This) -> Option<String>;
    }
}

released! {
    lang::Group: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync, Display, ir::Choice;
    variants {
        This::Shapes, This::Edits, This::Rig, This::Animation, This::Motion, This::MoreShapes, This::MoreEdits,
        This::Materials, This::Body, This::GameData, This::Lints, This::Structure, _
    }
}

released! {
    lang::Location: Clone, Copy, Debug, PartialEq, Eq, Send, Sync;
    all_fields { file: &str, line: usize, column: usize }
}

released! {
    lang::Lowered: Debug, Send, Sync;
    fields {
        diagnostics: Vec<ir::Diagnostic>, sources: lang::Sources, parameters: Vec<lang::Parameter>,
        variants: Vec<String>,
    }
    methods {
        abridged(&This, [u64; 4]) -> Option<lang::Abridged>;
        program(&This) -> Option<&ir::Program>;
        into_program(This) -> Option<ir::Program>;
        partial_rig(&This) -> &ir::Rig;
        excuse_assertions(&mut This) -> ();
    }
}

released! {
    lang::NoImports: Clone, Copy, Debug, Send, Sync, lang::Loader;
}

released! {
    lang::Options: Clone, Debug, Default, Send, Sync;
    fields {
        settings: Vec<(String, String)>, variant: Option<String>, severed: Option<String>, volume: ir::Volume,
        volume_source: String, is_rig: bool,
    }
}

released! {
    lang::Parameter: Clone, Debug, Default, Send, Sync;
    fields { name: String, value: String, min: Option<String>, max: Option<String>, choices: Vec<String> }
}

released! {
    lang::Reporter: Send, Sync;
    methods {
        new(&lang::Sources, bool) -> This;
        render(&mut This, &ir::Diagnostic) -> String;
        one_line(&This, &ir::Diagnostic) -> String;
    }
}

released! {
    lang::Sources: Clone, Debug, Default, Send, Sync;
    methods {
        add(&mut This, String, Arc<String>) -> ir::FileId;
        name(&This, ir::FileId) -> &str;
        text(&This, ir::FileId) -> &Arc<String>;
        texts(&This) -> _;
        snippet(&This, ir::Span) -> &str;
        locate(&This, ir::Span) -> lang::Location;
        span_at(&This, ir::FileId, usize, usize) -> ir::Span;
        full_hint(&This, &ir::Diagnostic) -> Option<String>;
    }
}

released! {
    lang::StatementSpec: Debug, Send, Sync;
    fields { name: &'static str, group: lang::Group, example: &'static str, fields: &'static [lang::FieldSpec] }
    methods {
        summary(&This) -> String;
        description(&This) -> String;
        field(&This, &str) -> Option<&'static lang::FieldSpec>;
        sculpts(&This) -> bool;
        split_fields(&This) -> (&'static [lang::FieldSpec], &'static [lang::FieldSpec]);
    }
}

released! {
    lang::editor::Completion: Clone, Debug, Send, Sync;
    fields { label: String, text: String, kind: lang::editor::Kind, documentation: String }
}

released! {
    lang::editor::Entry: Clone, Debug, Send, Sync;
    fields {
        name: String, kind: lang::editor::Kind, span: ir::Span, extent: ir::Span, children: Vec<lang::editor::Entry>,
    }
}

released! {
    lang::editor::Index: Debug, Default, Send, Sync;
    methods {
        completions(&This, usize, &ir::Rig) -> (Range<usize>, Vec<lang::editor::Completion>);
        hover(&This, usize, &mut dyn lang::Loader) -> Option<(ir::Span, String)>;
        rename(&This, &str, u32, &str, &mut dyn lang::Loader) -> Result<Vec<ir::Span>, String>;
        new(&str, String, &mut dyn lang::Loader) -> This;
        sources(&This) -> &lang::Sources;
        definition(&This, usize) -> Option<ir::Span>;
        declaration(&This, usize) -> Option<(ir::Span, ir::Span)>;
        mentions(&This, &str, u32) -> Vec<ir::Span>;
        outline(&This) -> &[lang::editor::Entry];
    }
}

released! {
    lang::editor::Kind: Clone, Copy, Debug, PartialEq, Eq, Hash, Send, Sync;
    variants {
        This::Variable, This::Parameter, This::Function, This::Component, This::Module, This::Part, This::Joint,
        This::Animation, This::Socket, This::Pose, This::Verb, This::Field, This::Choice, _
    }
}
