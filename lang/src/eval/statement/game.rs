//! Game data.

use vxs_ir::{
    Axis, Code, ColliderShape, Color, Cracks, DAffine3, DMat3, DVec3, Diagnostic, Item, MarkerKind, PartId, Response,
    Role, Seed, Stance, Transform,
};

use super::edits::check_pair;
use super::field::{
    Angle, CENTER, Count, EXTENTS, Facing, Name, OneOf, Points, Positive, Radius, Real, Share, Triple, XYZ,
};
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Kind, Outcome, Reference};
use crate::syntax::Statement;

/// An item as a statement gives it.
struct Draft {
    name: Reference,
    part: Option<Reference>,
    turn: DMat3,
    /// Its middle and size, unless it is fitted.
    extent: Option<[DVec3; 2]>,
    role: Role,
}

impl Draft {
    fn define(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let name = self.name.defined();
        if evaluator.is_mirrored_repeat(statement, &name) {
            return Ok(());
        }
        evaluator.claim(Kind::Item, &name, statement)?;
        let (part, frame) = match self.role {
            Role::Collider { .. } => (evaluator.part_or_root(self.part.as_ref(), statement)?.0, None),
            _ => evaluator.part_or_frame(self.part.as_ref(), statement)?,
        };
        let shown_with = frame.map(|frame| evaluator.builder.frame_at(frame).name.clone());
        let item = Item { shown_with, ..item(name.into(), part, self.turn, self.extent, self.role) };
        define(item, self.extent.is_none(), evaluator, statement)
    }
}

fn item(name: String, part: PartId, turn: DMat3, extent: Option<[DVec3; 2]>, role: Role) -> Item {
    let [middle, size] = extent.unwrap_or_default();
    Item {
        name,
        part,
        shown_with: None,
        frame: DAffine3::from_mat3_translation(turn, middle),
        size,
        role,
        origin: Default::default(),
    }
}

fn define(item: Item, is_fitted: bool, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
    let item = Item { origin: evaluator.origin(statement), ..item }.transformed(evaluator.transform());
    let defined = evaluator.builder.define_item(item, is_fitted);
    evaluator.accept_or_halt(defined, statement.span)
}

fn extent(at: Option<[f64; 3]>, size: Option<[f64; 3]>) -> Option<[DVec3; 2]> {
    Some([DVec3::from(at?) + DVec3::from(size?) / 2.0, size?.into()])
}

fn clash(message: impl Into<String>, hint: &str) -> Result<(), Diagnostic> {
    Err(Code::UnknownField.error(message).with_hint(hint))
}

statement! {
    /// Defines a collider on a part.
    ///
    /// Give its box with `at` and `size`. A round collider can take `center` and `r` instead, as a shape does. With
    /// neither, it is fitted around the finished part.
    pub(super) struct DefineCollider("define-collider", GameData, Declares, "define-collider body part=hull shape=box response=knockable bounce=30% topple=12") {
        /// Its name.
        name("name"): Name,
        /// The part that carries it. A static model needs none.
        part("part"): Option<Name>,
        /// Its shape.
        shape("shape"): OneOf<ColliderShape> = "box",
        /// The lowest corner of its box.
        at("at", XYZ): Option<Triple<Real>>,
        /// The size of its box.
        size("size", EXTENTS): Option<Triple<Radius>>,
        /// The middle cell of a sphere, or of the first layer of a cylinder or capsule.
        center("center", CENTER): Option<Triple<Real>>,
        /// Its radius.
        radius("r"): Option<Radius>,
        /// The whole length of a cylinder or capsule.
        length("length"): Option<Radius>,
        /// The axis that a cylinder or capsule runs along.
        axis("axis"): OneOf<Axis> = "y",
        /// Turns about x, then y, then z, around its middle.
        rotate("rotate"): Triple<Angle> = [0.0; 3],
        /// `solid` stops things, `knockable` can be knocked over, and `decor` lets them through.
        response("response"): OneOf<Response> = "solid",
        /// The share of its speed that something keeps when it bounces off.
        bounce("bounce"): Share<100> = 0.0,
        /// The speed of a hit that knocks it over, in voxels a second.
        topple("topple"): Option<Radius>,
    }
}

impl Run for DefineCollider {
    fn check(&self) -> Result<(), Diagnostic> {
        check_pair(self.at.is_some(), self.size.is_some())?;
        let is_long = matches!(self.shape, ColliderShape::Cylinder | ColliderShape::Capsule);
        match [self.center.is_some(), self.radius.is_some(), self.length.is_some()] {
            [false, false, false] => Ok(()),
            _ if self.shape == ColliderShape::Box => {
                clash("a box has no `center`, `r` or `length`", "give it `at` and `size`, or another `shape`")
            }
            _ if self.at.is_some() => {
                clash("it has both a box and a radius", "give it `at` and `size`, or `center` and `r`")
            }
            [true, true, has_length] if has_length == is_long => Ok(()),
            _ => Err(Code::MissingField.error(format!(
                "a {} takes {}",
                self.shape,
                if is_long { "`center`, `r` and `length`" } else { "`center` and `r` alone" }
            ))),
        }
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let Self { name, part, shape, response, bounce, topple, .. } = self;
        let along = if matches!(shape, ColliderShape::Box | ColliderShape::Sphere) {
            DMat3::IDENTITY
        } else {
            Item::along(self.axis)
        };
        let round = self.center.zip(self.radius).map(|(center, radius)| {
            let middle = DVec3::from(center)
                + 0.5
                + self.length.map_or(DVec3::ZERO, |length| self.axis.unit() * (length - 1.0) / 2.0);
            [middle, DVec3::splat(2.0 * radius).with_y(self.length.unwrap_or(2.0 * radius))]
        });
        let boxed = extent(self.at, self.size).map(|[middle, size]| [middle, along.transpose().abs() * size]);
        let turn = Transform::rotation(self.rotate.into()) * along;
        let role = Role::Collider { shape, response, bounce, topple };
        Draft { name, part, turn, extent: round.or(boxed), role }.define(evaluator, statement)
    }
}

statement! {
    /// Marks a seat, an emitter, a portal or a floor on a part.
    pub(super) struct DefineMarker("define-marker", GameData, Declares, "define-marker driver part=hull kind=seat at=(4, 7, 4) vehicle=car") {
        /// Its name.
        name("name"): Name,
        /// The part that carries it. A static model needs none.
        part("part"): Option<Name>,
        /// What it marks.
        kind("kind"): OneOf<MarkerKind>,
        /// The point at its middle.
        at("at", XYZ): Triple<Real>,
        /// The way that a rider looks, particles fly or a portal leads out.
        facing("facing"): Facing = [0.0, 0.0, 1.0],
        /// Its extent across, up and along its facing. A portal and a floor need one.
        size("size", EXTENTS): Option<Triple<Radius>>,
        /// For a seat, the kind of vehicle.
        vehicle("vehicle"): Option<Name>,
        /// For an emitter, what it gives off.
        effect("effect"): Option<Name>,
        /// For a portal, where it leads.
        target("target"): Option<Name>,
    }
}

impl Run for DefineMarker {
    fn check(&self) -> Result<(), Diagnostic> {
        for (key, detail) in [("vehicle", &self.vehicle), ("effect", &self.effect), ("target", &self.target)] {
            if detail.is_some() && self.kind.detail_key() != Some(key) {
                return clash(
                    format!("`{key}` is not for a marker of kind {}", self.kind),
                    "a seat has `vehicle`, an emitter `effect`, and a portal `target`",
                );
            }
        }
        if self.size.is_none() && matches!(self.kind, MarkerKind::Portal | MarkerKind::Floor) {
            return Err(Code::MissingField.error(format!("a {} needs `size`", self.kind)));
        }
        Ok(())
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let role = Role::Marker {
            kind: self.kind,
            detail: self.vehicle.or(self.effect).or(self.target).map(|word| word.text.into()),
        };
        let extent = Some([self.at.into(), self.size.unwrap_or_default().into()]);
        Draft { name: self.name, part: self.part, turn: Transform::facing(self.facing), extent, role }
            .define(evaluator, statement)
    }
}

statement! {
    /// Defines a lamp on a part.
    ///
    /// It lights night pictures, and is a light in an exported GLB.
    pub(super) struct DefineLamp("define-lamp", GameData, Declares, "define-lamp porch part=hull at=(4, 9, 9) color=#ffd28a range=20") {
        /// Its name.
        name("name"): Name,
        /// The part that carries it. A static model needs none.
        part("part"): Option<Name>,
        /// The point.
        at("at", XYZ): Triple<Real>,
        /// Its colour.
        color("color"): Option<Color>,
        /// Its strength, in candelas.
        intensity("intensity"): Positive = 40.0,
        /// How far it reaches.
        range("range"): Radius = 32.0,
        /// Makes it a spot light, with this angle from the middle of its beam to the edge, up to 90°.
        cone("cone"): Option<Angle>,
        /// The way that a spot light shines.
        facing("facing"): Facing = [0.0, 0.0, 1.0],
    }
}

impl Run for DefineLamp {
    fn check(&self) -> Result<(), Diagnostic> {
        if self.cone.is_some_and(|cone| !(1e-3..=std::f64::consts::FRAC_PI_2).contains(&cone))
            || self.range < 0.01
            || self.intensity > 1e15
        {
            return Err(Code::OutOfRange.error(
                "a lamp needs a `range` above 0, any `cone` above 0 and up to 90deg, and an `intensity` up to 1e15",
            ));
        }
        Ok(())
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let Self { name, part, intensity, range, cone, .. } = self;
        let role = Role::Lamp { color: self.color.unwrap_or(Color([u8::MAX; 3])), intensity, range, cone };
        Draft { name, part, turn: Transform::facing(self.facing), extent: Some([self.at.into(), DVec3::ZERO]), role }
            .define(evaluator, statement)
    }
}

statement! {
    /// Tags a part for a game with any word.
    ///
    /// For example, `cutaway` may mark a roof that can be hidden.
    pub(super) struct AddTag("add-tag", GameData, Declares, "add-tag cutaway part=hull") {
        /// The tag.
        name("name"): Name,
        /// The part. A static model needs none.
        part("part"): Option<Name>,
    }
}

impl Run for AddTag {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (part, _) = evaluator.part_or_root(self.part.as_ref(), statement)?;
        let added = evaluator.builder.add_tag(part, &self.name.text);
        evaluator.accept(added, statement.span)
    }
}

statement! {
    /// Declares the ground that the model takes up, and how it stands.
    ///
    /// Without `at` and `size` it is fitted below the finished model, unposed.
    pub(super) struct DefineFootprint("define-footprint", GameData, Declares, "define-footprint placement=slope") {
        /// The lowest corner of the ground.
        at("at", XYZ): Option<Triple<Real>>,
        /// Its size. The height may be 0.
        size("size", EXTENTS): Option<Triple<Radius>>,
        /// `upright` stays level, as a house does, and `slope` tilts with the ground, as a cart does.
        placement("placement"): OneOf<Stance> = "upright",
        /// The points that rest on the ground. By default they are the footprint's corners; for a fitted footprint, the
        /// corners of the model's lowest layer.
        supports("supports"): Option<Points>,
    }
}

impl Run for DefineFootprint {
    fn check(&self) -> Result<(), Diagnostic> {
        check_pair(self.at.is_some(), self.size.is_some())
    }

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let part = if evaluator.builder.parts().len() > 0 {
            PartId::new(0)
        } else {
            evaluator.part_or_root(None, statement)?.0
        };
        let extent = extent(self.at, self.size);
        let corners = |[middle, size]: [DVec3; 2]| {
            [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
                .map(|(x, z)| middle + size * DVec3::new(x, -1.0, z) / 2.0)
        };
        let supports = self.supports.unwrap_or_else(|| extent.into_iter().flat_map(corners).collect());
        let role = Role::Footprint { placement: self.placement, supports };
        define(item("footprint".into(), part, DMat3::IDENTITY, extent, role), extent.is_none(), evaluator, statement)
    }
}

vxs_ir::choice! {
    pub(super) enum Pattern {
        Voronoi = "voronoi",
        Grid = "grid",
    }
}

statement! {
    /// Says how the finished part breaks into chunks.
    ///
    /// No voxel changes. In an exported GLB each chunk is a node of its own, with closed cut faces.
    pub(super) struct Fracture("fracture", GameData, Declares, "fracture part=hull pattern=voronoi count=6 seed=1") {
        /// The part. A static model needs none.
        part("part"): Option<Name>,
        /// `voronoi` forms chunks around random voxels, and `grid` cuts along a lattice.
        pattern("pattern"): OneOf<Pattern> = "voronoi",
        /// For `voronoi`, the number of chunks, up to 4,096.
        count("count"): Count<1, 4096> = 8.0,
        /// For `voronoi`, the random seed.
        seed("seed"): Seed = 0.0,
        /// For `grid`, the cells of a chunk along the model's x, y and z.
        size("size", EXTENTS): Triple<Count<1, 2048>> = [8.0; 3],
    }
}

impl Run for Fracture {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let (part, _) = evaluator.part_or_root(self.part.as_ref(), statement)?;
        let cracks = match self.pattern {
            Pattern::Voronoi => Cracks::Voronoi(self.count as usize, self.seed),
            Pattern::Grid => Cracks::Grid(self.size.map(i64::from)),
        };
        evaluator.builder.fracture(part, cracks, evaluator.origin(statement));
        Ok(())
    }
}

statement! {
    /// States the point that goes to the origin of an exported mesh.
    ///
    /// By default that is (0, 0, 0) if the model reaches to negative x or z, and else the ground under the middle of
    /// the volume.
    pub(super) struct SetOrigin("set-origin", GameData, Declares, "set-origin at=(8, 0, 8)") {
        /// A point; or a socket or a part's pivot, as it rests.
        at("at"): super::field::Target,
    }
}

impl Run for SetOrigin {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.set_origin(self.at, statement)
    }
}
