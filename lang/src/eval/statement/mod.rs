//! The statement table. Each statement is declared once, and that feeds the binder, the recorders' subcommands,
//! the formatter and the manual.

mod body;
mod brush;
mod canonical;
mod classic_edits;
mod classic_shapes;
mod clips;
mod constraints;
mod drivers;
mod edits;
mod effects;
pub(crate) mod field;
pub(crate) mod flags;
mod flipbook;
mod game;
mod keys;
mod linting;
mod motion;
mod overlaps;
mod placing;
mod poses;
mod rigging;
mod shapes;
mod skins;
mod soft;
mod stamping;
mod styling;
mod surfaces;
mod vocabulary;

pub(crate) use self::canonical::canonical;
pub(crate) use self::placing::{Use, Volume};
pub(crate) use self::vocabulary::{Table, parse};
use super::evaluator::{Arguments, Evaluator, Outcome};
use super::value::Value;
use crate::syntax::{Head, Statement};

/// Every statement that has the form `verb field=value …`, in the manual's order.
pub static STATEMENTS: &[&StatementSpec] = &[
    &classic_shapes::SetVoxel::SPEC,
    &classic_shapes::FillBox::SPEC,
    &classic_shapes::StrokeBox::SPEC,
    &classic_shapes::Line::SPEC,
    &classic_shapes::FillSphere::SPEC,
    &classic_shapes::FillEllipsoid::SPEC,
    &classic_shapes::FillCylinder::SPEC,
    &classic_edits::ClearVoxel::SPEC,
    &classic_edits::ClearBox::SPEC,
    &classic_edits::Mirror::SPEC,
    &classic_edits::ReplaceColor::SPEC,
    &classic_edits::Translate::SPEC,
    &classic_edits::CopyBox::SPEC,
    &rigging::DefinePart::SPEC,
    &rigging::SetPivot::SPEC,
    &rigging::DefineJoint::SPEC,
    &placing::DefineSocket::SPEC,
    &rigging::DefineAnimation::SPEC,
    &keys::AddKeyframe::SPEC,
    &keys::AddKeys::SPEC,
    &rigging::RequireAnimation::SPEC,
    &constraints::AddPin::SPEC,
    &constraints::AddAim::SPEC,
    &constraints::AddLevel::SPEC,
    &constraints::AddSpring::SPEC,
    &constraints::SetRest::SPEC,
    &motion::AddGait::SPEC,
    &motion::AddSwing::SPEC,
    &motion::AddSpin::SPEC,
    &clips::AddClip::SPEC,
    &motion::AddEvent::SPEC,
    &poses::DefinePose::SPEC,
    &poses::PoseJoint::SPEC,
    &poses::AddPose::SPEC,
    &drivers::DriveRoll::SPEC,
    &drivers::DriveStride::SPEC,
    &drivers::DriveOpen::SPEC,
    &flipbook::DefineFrame::SPEC,
    &flipbook::ShowFrame::SPEC,
    &flipbook::CycleFrames::SPEC,
    &soft::DefineBend::SPEC,
    &soft::DefineCloth::SPEC,
    &soft::DefineRope::SPEC,
    &soft::AddWind::SPEC,
    &soft::AddWave::SPEC,
    &effects::AddFlicker::SPEC,
    &effects::AddParticles::SPEC,
    &effects::AddImpulse::SPEC,
    &shapes::FillCapsule::SPEC,
    &shapes::FillCone::SPEC,
    &shapes::FillTorus::SPEC,
    &shapes::FillPyramid::SPEC,
    &shapes::FillWedge::SPEC,
    &shapes::FillIcosphere::SPEC,
    &shapes::FillPrism::SPEC,
    &shapes::FillBeam::SPEC,
    &shapes::FillTube::SPEC,
    &shapes::FillLathe::SPEC,
    &shapes::FillStairs::SPEC,
    &skins::FillLoft::SPEC,
    &skins::FillSheet::SPEC,
    &stamping::Stamp::SPEC,
    &stamping::StampText::SPEC,
    &placing::PlaceModel::SPEC,
    &edits::RotateBox::SPEC,
    &edits::FlipBox::SPEC,
    &edits::RepeatLinear::SPEC,
    &edits::RepeatRadial::SPEC,
    &edits::Grow::SPEC,
    &edits::Shrink::SPEC,
    &edits::Smooth::SPEC,
    &edits::FloodFill::SPEC,
    &surfaces::PaintPath::SPEC,
    &surfaces::Scatter::SPEC,
    &edits::RemoveStrays::SPEC,
    &overlaps::CarvePart::SPEC,
    &overlaps::SettleZFighting::SPEC,
    &styling::DefineMaterial::SPEC,
    &styling::DefineVariant::SPEC,
    &body::LayerInterior::SPEC,
    &body::Wound::SPEC,
    &body::Sever::SPEC,
    &game::DefineCollider::SPEC,
    &game::DefineMarker::SPEC,
    &game::DefineLamp::SPEC,
    &game::AddTag::SPEC,
    &game::DefineFootprint::SPEC,
    &game::Fracture::SPEC,
    &game::SetOrigin::SPEC,
    &linting::Allow::SPEC,
    &linting::DefinePalette::SPEC,
    &linting::Warn::SPEC,
    &placing::Volume::SPEC,
    &placing::Use::SPEC,
    &placing::GroupBlock::SPEC,
    &placing::Symmetric::SPEC,
];

/// The description of one statement.
#[derive(Debug)]
pub struct StatementSpec {
    /// Its verb.
    pub name: &'static str,
    /// Where the manual lists it.
    pub heading: Heading,
    /// What it does to the model.
    pub effect: Effect,
    /// A statement that shows its use.
    pub example: &'static str,
    /// Its fields, in the order that the recorders write them.
    pub fields: &'static [FieldSpec],
    pub(crate) doc: &'static str,
    pub(crate) body: Body,
    /// Reads the arguments and checks what can be checked without a script.
    pub(crate) check: fn(&mut Evaluator, &mut Arguments) -> Outcome<()>,
    pub(crate) run: fn(&mut Evaluator, &mut Arguments, &Statement) -> Outcome<()>,
}

/// The description of one field.
#[derive(Debug)]
pub struct FieldSpec {
    /// Its name, which is also its flag.
    pub name: &'static str,
    /// For a vector, the fields that give its parts one by one.
    pub parts: Option<[&'static str; 3]>,
    /// What it takes, with the unit.
    pub takes: &'static str,
    /// The words that it takes, if it is a choice.
    pub choices: &'static [&'static str],
    pub(crate) doc: &'static str,
    pub(crate) kind: FieldKind,
    pub(crate) commas: field::Commas,
    pub(crate) is_optional: bool,
    /// Whether `with` can give it a value. It must not for a field that came after stored scripts were written, whose
    /// `with` of that name is meant for other statements.
    pub(crate) is_supplied: bool,
    pub(crate) default: Option<fn() -> Value>,
}

/// How a field's value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    /// A name. A bare word, or a flag's value, is taken literally.
    Name,
    /// A list of names, in which bare words are taken literally. A flag separates them with commas.
    Names,
    /// One of some words. A bare word is taken literally.
    Choice,
    /// Three numbers in brackets, which a flag may leave out.
    Vector,
    /// Two numbers in brackets, which a flag may leave out.
    Pair,
    /// A string; a flag is literal, and a bare word is a variable.
    Text,
    /// Any other value; a bare word is a variable.
    Other,
}

/// What running a statement does. This decides which recorder offers it, whether a call's cache may leave it out, and
/// which derived files it changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Adds an operation to one part.
    Sculpts,
    /// Adds an operation to one part, with voxels from a file that may change at any time.
    PlacesFile,
    /// Adds operations to any of the parts.
    SculptsBody,
    /// Adds operations to any of the parts, and needs a rig.
    Severs,
    /// Declares something that only a rig has.
    Rigs,
    /// Declares something that a static model may have too.
    Declares,
    /// Arranges other statements, so it is written in scripts and has no subcommand.
    ScriptOnly,
}

vxs_ir::choice! {
    /// Where the manual and `--help` list a statement. It decides nothing else.
    #[expect(missing_docs, reason = "each word says it")]
    pub enum Heading {
        Shapes = "Shapes",
        Edits = "Edits",
        Rig = "Rig",
        Animation = "Animation",
        Constraints = "Pins, aims and springs",
        GeneratedMotion = "Gaits, waves and poses",
        Cues = "Events, drivers and flipbooks",
        Life = "Bends, cloth, ropes and water",
        Effects = "Light, smoke and recoil",
        Solids = "Round, sloped and swept solids",
        Stamps = "Stamps and placed models",
        Repeats = "Turning and repeating",
        Surfaces = "Growing, smoothing and scattering",
        Overlaps = "Parts that overlap",
        Materials = "Materials",
        Insides = "Insides and damage",
        GameData = "Game data",
        Lints = "Lints",
        Structure = "Structure",
    }
}

/// Whether a statement takes a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    Never,
    Optional,
    Required,
}

/// What a statement does, once its fields have been read.
pub(crate) trait Run: Sized {
    const BODY: Body = Body::Never;

    /// Refuses fields that are wrong together, whatever the script holds.
    fn check(&self) -> Result<(), vxs_ir::Diagnostic> {
        Ok(())
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()>;
}

pub(crate) fn find(verb: &str) -> Option<&'static StatementSpec> {
    STATEMENTS.iter().copied().find(|spec| spec.name == verb)
}

/// Whether a statement does more than declare a name.
pub(crate) fn builds(statement: &Statement) -> bool {
    match &statement.head {
        Head::Command(command) => !matches!(command.verb.text.as_str(), "vxs" | "define-material"),
        head => matches!(head, Head::For(..) | Head::If(_) | Head::Else(_)),
    }
}

impl StatementSpec {
    /// One sentence on what it does.
    pub fn summary(&self) -> String {
        unwrapped(self.doc.split("\n\n").next().unwrap_or_default())
    }

    /// The summary, and the paragraphs after it.
    pub fn description(&self) -> String {
        self.doc.split("\n\n").map(unwrapped).collect::<Vec<_>>().join("\n\n")
    }

    /// The field with this name.
    pub fn field(&self, name: &str) -> Option<&'static FieldSpec> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// Whether it adds an operation to a part.
    pub fn sculpts(&self) -> bool {
        matches!(self.effect, Effect::Sculpts | Effect::PlacesFile)
    }

    /// Whether its `part` may be a list or a pattern.
    pub(crate) fn takes_several_parts(&self) -> bool {
        self.sculpts() || self.name == overlaps::CarvePart::SPEC.name
    }

    /// Its own fields, and then those that every shape has, if it is one.
    pub fn split_fields(&self) -> (&'static [FieldSpec], &'static [FieldSpec]) {
        let (own, last) = self.fields.split_at(self.fields.len().saturating_sub(brush::SHARED.len()));
        if last.iter().map(|field| field.name).eq(brush::SHARED) { (own, last) } else { (self.fields, &[]) }
    }

    /// The index of the field that a name sets. For a name such as `x`, also the index within that vector.
    pub(crate) fn slot(&self, name: &str) -> Option<(usize, Option<usize>)> {
        self.fields.iter().enumerate().find_map(|(index, field)| match field.parts {
            _ if field.name == name => Some((index, None)),
            Some(parts) => parts.iter().position(|&part| part == name).map(|part| (index, Some(part))),
            None => None,
        })
    }

    pub(crate) fn knows(&self, name: &str) -> bool {
        self.slot(name).is_some()
    }

    /// Whether it takes a field of this name from `with`.
    pub(crate) fn inherits(&self, name: &str) -> bool {
        self.slot(name).is_some_and(|(index, _)| self.fields[index].is_supplied)
    }

    /// Every field name that it takes, including those of vectors' parts, such as `x`.
    pub(crate) fn field_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.fields.iter().flat_map(|field| [field.name].into_iter().chain(field.parts.into_iter().flatten()))
    }

    /// Whether it declares something whose name may be written first, without `name=`.
    pub(crate) fn declares(&self) -> bool {
        self.fields.first().is_some_and(|field| field.name == "name")
    }
}

impl FieldSpec {
    /// What it means.
    pub fn description(&self) -> String {
        unwrapped(self.doc)
    }

    /// How its value is written.
    pub fn kind(&self) -> FieldKind {
        self.kind
    }

    /// Whether a statement must have it.
    pub fn is_required(&self) -> bool {
        !self.is_optional && self.default.is_none()
    }

    /// The value that it has when it is left out, as a script would write it.
    pub fn default(&self) -> Option<String> {
        self.default.map(|default| default().plain())
    }

    /// Whether its value can be nothing but names.
    pub fn takes_only_names(&self) -> bool {
        matches!(self.kind, FieldKind::Name | FieldKind::Names) && self.commas != field::Commas::Vector
    }

    pub(crate) fn takes_bare_words(&self) -> bool {
        matches!(self.kind, FieldKind::Name | FieldKind::Choice)
    }
}

/// A paragraph of a doc comment, on one line.
fn unwrapped(paragraph: &str) -> String {
    paragraph.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Declares a statement: a struct with a typed member for each field, and its `SPEC`.
///
/// A field is `member("name", PARTS): Type = default`, where the parts and the default may be left out. A field that
/// is added to a released statement is `member("name"; never_supplied)`.
macro_rules! statement {
    (
        $(#[doc = $doc:literal])+
        $vis:vis struct $type:ident($name:literal, $heading:ident, $effect:ident, $example:literal) {
            $(
                $(#[doc = $field_doc:literal])+
                $member:ident($field:literal $(, $parts:expr)? $(; $mark:ident)?): $field_type:ty $(= $default:expr)?,
            )+
        }
    ) => {
        $vis struct $type {
            $($member: <$field_type as $crate::eval::statement::field::FieldType>::Output,)+
        }

        impl $type {
            pub(crate) const SPEC: $crate::eval::statement::StatementSpec = $crate::eval::statement::StatementSpec {
                name: $name,
                heading: $crate::eval::statement::Heading::$heading,
                effect: $crate::eval::statement::Effect::$effect,
                example: $example,
                doc: concat!($($doc, "\n"),+),
                body: <Self as $crate::eval::statement::Run>::BODY,
                fields: &[$($crate::eval::statement::FieldSpec {
                    name: $field,
                    parts: statement!(@option $($parts)?),
                    doc: concat!($($field_doc),+),
                    takes: <$field_type as $crate::eval::statement::field::FieldType>::TAKES,
                    choices: <$field_type as $crate::eval::statement::field::FieldType>::CHOICES,
                    kind: <$field_type as $crate::eval::statement::field::FieldType>::KIND,
                    commas: <$field_type as $crate::eval::statement::field::FieldType>::COMMAS,
                    is_optional: <$field_type as $crate::eval::statement::field::FieldType>::IS_OPTIONAL,
                    is_supplied: statement!(@is_supplied $($mark)?),
                    default: statement!(@option $(|| $default.into())?),
                }),+],
                check: |evaluator, arguments| Self::read(evaluator, arguments).map(drop),
                run: |evaluator, arguments, statement| Self::read(evaluator, arguments)?.run(evaluator, statement),
            };

            /// Reads every field before giving up, so that each bad one is reported.
            pub(crate) fn read(evaluator: &mut Evaluator, arguments: &mut $crate::eval::evaluator::Arguments) -> Outcome<Self> {
                $(let $member = arguments.read_next::<$field_type>(evaluator);)+
                let read = Self { $($member: $member?,)+ };
                evaluator.accept(read.check(), arguments.span).map(|()| read)
            }
        }
    };
    (@is_supplied) => { true };
    (@is_supplied never_supplied) => { false };
    (@option) => { None };
    (@option $value:expr) => { Some($value) };
}
use statement;
