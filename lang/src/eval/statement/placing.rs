//! The volume, and the statements that place things in it.

use vxs_ir::interchange::voxels::{Cropping, ReadOptions};
use vxs_ir::{Axis, Background, Code, DAffine3, DMat3, DVec3, Diagnostic, Transform, Up};

use super::field::{
    Angle, Count, EXTENTS, Facing, Length, Many, Name, OneOf, Position, Positive, Scale, Size, Text, Triple, XYZ,
};
use super::{Body, Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome, Reference, SocketDraft};
use crate::syntax::Statement;

statement! {
    /// Declares the space that the model is sculpted in.
    ///
    /// It comes at most once, before any sculpting. Whatever falls outside it is dropped. With `at` alone, only what is
    /// below `at` is. With neither `at` nor `size`, every cell is kept, also at negative coordinates.
    pub(crate) struct Volume("volume", Structure, ScriptOnly, "volume size=(32, 24, 32) background=transparent") {
        /// Its lowest cell. With a `size`, the default is the origin.
        at("at", XYZ; never_supplied): Option<Triple<Position>>,
        /// The number of cells along x, y and z. By default the volume is as large as its contents.
        size("size", EXTENTS): Option<Triple<Size>>,
        /// What lies behind the model in pictures.
        background("background"): Background = "transparent",
        /// The real-world scale: that of vxs.toml, or else 16. Stating it makes the units `m` and `cm` usable.
        voxels_per_metre("voxels-per-metre"): Option<Positive>,
    }
}

impl Run for Volume {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let Self { at, size, background, voxels_per_metre } = self;
        evaluator.set_volume(vxs_ir::Volume { at, size, background, voxels_per_metre }, statement)
    }
}

statement! {
    /// Defines a socket: a named point with a facing.
    ///
    /// `use` can attach a component to it. The component's origin goes to the point, and its +z along the facing.
    /// Sockets are listed under `extras` in rig.json.
    pub(super) struct DefineSocket("define-socket", Rig, Declares, "define-socket roof part=hull at=(8, 6, 8) facing=(0, 1, 0) kind=weapon") {
        /// Its name.
        name("name"): Name,
        /// The part that carries it. A static model needs none.
        part("part"): Option<Name>,
        /// The point.
        at("at", XYZ): Triple<Length>,
        /// The direction that it faces.
        facing("facing"): Facing = [0.0, 0.0, 1.0],
        /// Only a component with this `kind` fits. By default any does.
        kind("kind"): Option<Name>,
    }
}

impl Run for DefineSocket {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let frame = DAffine3::from_mat3_translation(Transform::facing(self.facing), self.at.into());
        let socket = SocketDraft { name: self.name, part: self.part, frame, kind: self.kind.map(|kind| kind.text) };
        evaluator.define_socket(socket, statement)
    }
}

statement! {
    /// Runs a component, or places another script's model: scaled, mirrored, rotated and then moved.
    ///
    /// The component's name comes first, and its parameters are further fields. Shapes are sampled after the
    /// transform, so nothing gets holes.
    ///
    /// A script is named by its path in quotes, as in `use "./crate.vxs" at=(8, 0, 0) as=a wide=4`. Its `param`s are further
    /// fields, and so is `variant`. It is compiled by itself and placed by its origin, with its parts, joints, clips,
    /// sockets and game data. A model without parts becomes one part, called as `as` says, whose copies share a mesh in an
    /// export. With no `as` and no game data, its voxels join the part around the `use`.
    pub(crate) struct Use("use", Structure, ScriptOnly, "use wheel at=(4, 3, 5) as=front r=2") {
        /// Where the component's origin goes.
        at("at", XYZ): Triple<Length> = [0.0; 3],
        /// Turns about x, then y, then z, with the same signs as joints.
        rotate("rotate"): Triple<Angle> = [0.0; 3],
        /// The axis to flip.
        mirror("mirror"): Option<OneOf<Axis>>,
        /// How much larger to make it.
        scale("scale"): Scale = 1.0,
        /// Renames each part, joint and socket that it defines to `AS_NAME`.
        prefix("as"): Option<Name>,
        /// A socket to attach it to. The transform then starts from there, and the socket's part is supplied.
        socket("socket"): Option<Name>,
        /// Whether `as` renames the animations that it defines too. By default all instances share theirs.
        owns_animations("own-animations"): bool = false,
    }
}

impl Use {
    /// Its transform, its prefix with whether that is for animations too, and its socket.
    pub(crate) fn into_parts(self) -> (DAffine3, Option<(Reference, bool)>, Option<Reference>) {
        let prefix = self.prefix.map(|prefix| (prefix, self.owns_animations));
        (placement(self.scale, self.mirror, self.rotate, self.at), prefix, self.socket)
    }
}

impl Run for Use {
    fn check(&self) -> Result<(), Diagnostic> {
        if self.owns_animations && self.prefix.is_none() {
            return Err(Code::MissingField
                .error("`own-animations` needs `as`")
                .with_hint("`as` is the prefix that their names get"));
        }
        Ok(())
    }

    /// The evaluator runs `use` itself, since the fields depend on the component.
    fn run(self, _: &mut Evaluator, _: &Statement) -> Outcome<()> {
        Ok(())
    }
}

statement! {
    /// Runs a block: scaled, mirrored, rotated and then moved.
    pub(super) struct GroupBlock(
        "group",
        Structure, ScriptOnly,
        "group at=(8, 0, 8) rotate=(0, 45deg, 0) {\n  fill-box at=(-4, 0, -1) size=(8, 6, 2) color=#8a6f4d\n}"
    ) {
        /// Where the block's origin goes.
        at("at", XYZ): Triple<Length> = [0.0; 3],
        /// Turns about x, then y, then z, with the same signs as joints.
        rotate("rotate"): Triple<Angle> = [0.0; 3],
        /// The axis to flip.
        mirror("mirror"): Option<OneOf<Axis>>,
        /// How much larger to make it.
        scale("scale"): Scale = 1.0,
    }
}

impl Run for GroupBlock {
    const BODY: Body = Body::Required;

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        evaluator.run_group(placement(self.scale, self.mirror, self.rotate, self.at), statement)
    }
}

statement! {
    /// Runs a block twice, the second time mirrored.
    ///
    /// In the second pass `mirrored` is true, and each `_`-separated segment `l` or `r` of a name is swapped.
    /// Parts, joints and keys without such a segment are defined once.
    pub(super) struct Symmetric(
        "symmetric",
        Structure, ScriptOnly,
        "symmetric plane=x at=8 {\n  fill-box at=(1, 0, 4) size=(3, 6, 3) color=#5d7a8c\n}"
    ) {
        /// The axis to flip.
        plane("plane"): OneOf<Axis>,
        /// Where the mirror stands: half the width, for a model that fills it.
        at("at"): Length,
    }
}

impl Run for Symmetric {
    const BODY: Body = Body::Required;

    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let at = (self.plane.unit() * 2.0 * self.at).to_array();
        evaluator.run_symmetric(placement(DVec3::ONE, Some(self.plane), [0.0; 3], at), statement)
    }
}

statement! {
    /// Places the voxels of a file, such as a `.vox` or a `.glb`.
    ///
    /// They are scaled, mirrored, rotated and then moved. It takes the first frame at rest, with the parts merged. The
    /// file may be any voxel file, picture or mesh, within the script's folder, its project or `--root`.
    pub(super) struct PlaceModel("place-model", Stamps, PlacesFile, "place-model path=\"knight.vox\" at=(4, 0, 4)") {
        /// The file, relative to the script.
        path("path"): Text,
        /// The part to sculpt.
        part("part"): Option<Name>,
        /// Where the lowest corner of the file's canvas goes, or that of the box around a mesh.
        at("at", XYZ): Triple<Length> = [0.0; 3],
        /// Turns about x, then y, then z, with the same signs as joints.
        rotate("rotate"): Triple<Angle> = [0.0; 3],
        /// The axis to flip.
        mirror("mirror"): Option<OneOf<Axis>>,
        /// How much larger to make it.
        scale("scale"): Scale = 1.0,
        /// The parts of the file to take, or for a mesh file its meshes. By default it takes them all.
        only("only"): Option<Many<Name>>,
        /// Whether a `.vox` or `.gox` keeps its canvas, or is cropped to its voxels. A file that vxs wrote always has
        /// each cell where its script did.
        keeps_canvas("canvas"): bool = true,
        /// Whether to fill what the file's surface encloses.
        is_solid("solid"): bool = false,
        /// The number of cells along a mesh's longest side. By default it is 64, and a mesh that is made of voxels
        /// comes in one to one.
        resolution("resolution"): Option<Count<1, 1024>>,
        /// The side of a cell in a mesh's units, in place of `resolution`.
        voxel_size("voxel-size"; never_supplied): Option<Positive>,
        /// The axis that is up in a mesh. By default it is z for STL, and y for the others.
        up("up"; never_supplied): Option<OneOf<Up>>,
        /// The most colours to keep. By default it is 32 for a mesh that is not made of voxels, and all for anything else.
        colors("colors"): Option<Count<1, 1024>>,
    }
}

impl Run for PlaceModel {
    fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
        let placement = placement(self.scale, self.mirror, self.rotate, self.at);
        let mut options = ReadOptions::default();
        options.cropping = if self.keeps_canvas { Cropping::None } else { Cropping::Foreign };
        (options.is_solid, options.voxel_size, options.up) = (self.is_solid, self.voxel_size, self.up);
        [options.resolution, options.colors] =
            [self.resolution, self.colors].map(|count| count.map(|count| count as u16));
        evaluator.place_model((&self.path.0, options), &self.only.unwrap_or_default(), placement, self.part, statement)
    }
}

fn placement(scale: DVec3, mirror: Option<Axis>, rotate: [f64; 3], at: [f64; 3]) -> DAffine3 {
    let flip = 1.0 - 2.0 * mirror.map_or(DVec3::ZERO, Axis::unit);
    let rotation = if rotate == [0.0; 3] { DMat3::IDENTITY } else { Transform::rotation(rotate.into()) };
    DAffine3::from_mat3_translation(rotation * DMat3::from_diagonal(scale * flip), at.into())
}
