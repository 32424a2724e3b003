//! Collects a program step by step, refusing each bad step as it comes.

mod bends;
mod body;
mod clashes;
mod constraints;
mod fine;
mod frames;
mod gaits;
mod game;
mod graft;
mod life;
mod masonry;
mod motion;
mod names;
mod overlaps;
mod palette;
mod ranges;
mod rigging;
mod snapshot;
mod weight;

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub use self::body::Layering;
pub(crate) use self::clashes::Clash;
pub use self::graft::{Graft, Scion};
use self::masonry::Masonries;
use self::names::Names;
use self::snapshot::Answer;
pub use self::snapshot::Snapshot;
use super::model::Program;
use super::{Allowance, Allowances, Declared};
use crate::animate::{Constraint, DriverDraft, Intent, Life, Memo, Place, Unmet};
use crate::base::{Budget, Code, Diagnostic, Origin, limits};
use crate::geometry::Transform;
use crate::rig::{Animation, Item, JointDraft, JointId, Keyframe, Part, PartId, Socket};
use crate::sculpt::{Operation, Scatter, Sculptor, Site, Spot, Usage};
use crate::voxel::{Color, Grid, Material, MaterialId, Paint, Palette, Recipe, Volume};

/// Builds a [`Program`]. A refused step changes nothing. Errors have no place: the caller knows the statement.
///
/// Nothing is voxelised unless a query or some game data needs it.
#[derive(Debug, Default)]
pub struct Builder {
    volume: Volume,
    volume_origin: Option<Origin>,
    first_sculpting: Option<Origin>,
    is_rig: bool,
    palette: Palette,
    parts: Names<PartDraft, PartId>,
    joints: Names<JointDraft, JointId>,
    animations: Names<AnimationDraft>,
    sockets: Names<Socket>,
    /// Each with whether it is to be fitted to its part.
    items: Names<(Item, bool)>,

    fractures: BTreeMap<PartId, (crate::rig::Cracks, Origin)>,
    frames: Names<frames::FrameDraft>,
    intent: Intent,
    life: Life,
    /// The pins that hold at rest.
    rests: Vec<Constraint>,
    unmet: Vec<Unmet>,
    clashes: clashes::Clashes,
    memo: Option<Memo>,
    drivers: BTreeMap<usize, (DriverDraft, Origin)>,
    /// The extremes of waves, by joint. They may lie between keys, and the joint's range must hold them.
    crests: Vec<(String, f64)>,
    body: body::Body,
    notices: Vec<(String, Origin)>,
    /// An estimate of the work that the fills will take, so that a script far past the limit is refused early.
    planned_work: PlannedWork,
    has_voxelised: bool,
    resumption: snapshot::Resumption,
    usage: Usage,
    allowances: Allowances,
    declared_colors: Option<Vec<Color>>,
    /// The statement that has every colour go to the declared ones.
    snap: Option<Origin>,
    /// The parts whose colours win where parts share a cell, and the statement that asks for that.
    z_fight_winners: Option<(Vec<PartId>, Origin)>,
    material_names: BTreeMap<MaterialId, String>,
    /// The stated origins: the script's own, and those of the components that it uses.
    file_origins: [Vec<Place>; 2],
}

#[derive(Debug)]
struct PlannedWork(Budget);

impl Default for PlannedWork {
    fn default() -> Self {
        Self(Budget::new(&limits::SCULPTING))
    }
}

#[derive(Debug)]
struct PartDraft {
    part: Part,
    /// It may be defined later.
    parent: Option<String>,
    operations: Vec<Operation>,
    masonries: Masonries,
    sculptor: Sculptor,
    /// Of a part with cells of its own, with how many operations had been applied then.
    sample: (Grid, usize),
}

#[derive(Debug)]
struct AnimationDraft {
    animation: Animation,
    /// By joint, then by time.
    keys: IndexMap<String, BTreeMap<u32, Keyframe>, FxBuildHasher>,
    /// By time, then by part.
    flips: BTreeMap<(u32, PartId), crate::rig::Flip>,
}

impl Builder {
    pub const ROOT: &'static str = "model";

    /// A builder that starts with this volume, until one is declared. With `is_rig` the result is a rig even
    /// if nothing in it says so.
    pub fn new(volume: Volume, is_rig: bool) -> Self {
        Self { volume, is_rig, ..Self::default() }
    }

    pub fn volume(&self) -> &Volume {
        &self.volume
    }

    /// Declares the volume: at most once, before any sculpting.
    pub fn set_volume(&mut self, volume: Volume, origin: Origin) -> Result<(), Diagnostic> {
        if let Some(first) = &self.volume_origin {
            return Err(Code::MisplacedVolume
                .error("the volume is declared twice")
                .with_note(first.span, "first declared here")
                .with_hint("keep one of the two"));
        }
        if let Some(first) = &self.first_sculpting {
            return Err(Code::MisplacedVolume
                .error("the volume is declared after sculpting has begun")
                .with_note(first.span, "sculpting begins here")
                .with_hint("move `volume` above the first operation"));
        }
        volume.check()?;
        (self.volume, self.volume_origin) = (volume, Some(origin));
        Ok(())
    }

    /// Lets a volume that has only a corner, and the scale of its project, be declared again in full. The new one keeps that corner by default.
    pub fn reopen_volume(&mut self, full: &mut Volume, voxels_per_metre: Option<f64>) {
        let corner = Volume { at: Some(self.volume.at.unwrap_or_default()), voxels_per_metre, ..Volume::default() };
        if self.volume == corner {
            (self.volume_origin, full.at) = (None, full.at.or(self.volume.at));
        }
    }

    pub fn material(&mut self, material: impl Into<Material>) -> MaterialId {
        self.palette.intern(material)
    }

    /// The paint for a material's declaration. Its tones join the palette.
    pub fn paint(&mut self, recipe: &Recipe) -> Paint {
        Paint::new(recipe, None, &self.volume, &mut self.palette)
    }

    /// The same for a material with a name, which may repeat after `tile` cells.
    pub fn named_paint(&mut self, name: &str, recipe: &Recipe, tile: Option<i64>) -> Paint {
        let paint = Paint::new(recipe, tile, &self.volume, &mut self.palette);
        paint.tones().iter().for_each(|&tone| _ = self.material_names.entry(tone).or_insert_with(|| name.into()));
        paint
    }

    pub fn set_origin(&mut self, place: Place, is_nested: bool) -> Result<(), Diagnostic> {
        rigging::check_numbers(place.position.to_array())
            .map(|()| self.file_origins[usize::from(is_nested)].push(place))
    }

    pub fn palette(&self) -> &Palette {
        &self.palette
    }

    pub fn allow(&mut self, allowance: Allowance) {
        self.allowances.add(allowance);
    }

    /// The same, where it also covers what is [defined](Self::note_definition) until it is closed.
    pub fn open_allowance(&mut self, allowance: Allowance) {
        self.allowances.open(allowance);
    }

    pub fn close_allowance(&mut self) {
        self.allowances.close();
    }

    /// Tells the open allowances of something that the script defines or reopens.
    pub fn note_definition(&mut self, kind: Declared, name: &str) {
        self.allowances.cover(kind, name);
    }

    /// Adds a warning of the script's own, which is given with the lints.
    pub fn warn(&mut self, message: String, origin: Origin) {
        if self.notices.len() < 1000 {
            self.notices.push((message, origin));
        }
    }

    pub fn is_rig(&self) -> bool {
        self.is_rig
    }

    /// The index of the part called [`Builder::ROOT`], which is made if there is no part yet.
    pub fn root_part(&mut self, origin: &Origin) -> Result<PartId, Diagnostic> {
        if let Some(root) = self.parts.index_of(Self::ROOT) {
            return Ok(root);
        }
        if let Some(first) = self.parts.values().next() {
            return Err(Code::MissingPart
                .error("this model has parts, so the statement must name one")
                .with_note(first.part.origin.span, "a part is defined here")
                .with_hint(format!("add a part, such as `part={}`", first.part.name)));
        }
        self.add_part(Self::ROOT, origin.clone())
    }

    pub fn part_index(&self, name: &str) -> Result<PartId, Diagnostic> {
        self.parts.index_of(name).ok_or_else(|| {
            Code::UndefinedPart
                .error(format!("there is no part called `{name}`"))
                .with_hint(format!("define it first with `define-part`{}", self.parts.listing("the parts")))
                .suggesting(name, self.parts.names())
        })
    }

    /// The parts so far. Their parents are not resolved yet.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = &Part> {
        self.parts.values().map(|draft| &draft.part)
    }

    pub fn parent_name(&self, part: PartId) -> Option<&str> {
        self.parts[part].parent.as_deref()
    }

    pub fn part(&self, name: &str) -> Option<(PartId, &Part)> {
        self.parts.index_of(name).map(|index| (index, &self.parts[index].part))
    }

    /// The operation's measures are in the part's own cells, and its transform in the model's.
    pub fn sculpt(&mut self, part: PartId, mut operation: Operation) -> Result<(), Diagnostic> {
        self.admit(part, &mut operation)?;
        self.body.forget_shape();
        let PartDraft { operations, masonries, .. } = &mut self.parts[part];
        masonries.push(operations, operation);
        Ok(())
    }

    /// Checks an operation, fits its transform to a part, and counts the work that it will take.
    fn admit(&mut self, part: PartId, operation: &mut Operation) -> Result<(), Diagnostic> {
        let volume = self.volume_of(part)?;
        if self.fineness(part).is_fine() {
            operation.transform = operation.transform.refined(self.fineness(part).cell(), false)?;
        }
        operation.check()?;
        if let Some((bounds, work)) = operation.forecast(&volume.clip()) {
            volume.check_room_for(bounds)?;
            self.planned_work.0.bill(operation.origin.clone());
            self.planned_work.0.spend(work)?;
        }
        self.first_sculpting.get_or_insert_with(|| operation.origin.clone());
        Ok(())
    }

    /// The voxels of a part that a scatter chooses so far. The transform is one for the part's own cells.
    pub fn scattered(
        &mut self,
        part: PartId,
        scatter: &Scatter,
        transform: &Transform,
    ) -> Result<Vec<Spot>, Diagnostic> {
        let ask = |this: &mut Self| {
            let volume = this.volume_of(part)?;
            let site = Site::new(this.own_grid(part)?, transform, &volume);
            let spots = scatter.spots(&site)?;
            let steps = site.meter.spent() - site.grid.work();
            this.parts[part].sculptor.grid.charge(steps)?;
            Ok(spots)
        };
        self.answer(ask, |spots| Answer::Spots(spots.clone()), Answer::into_spots)
    }

    /// A part's count and bounds so far, with the number of bricks that it took to find them.
    pub fn tally(&mut self, part: PartId) -> Result<(crate::sculpt::Tally, usize), Diagnostic> {
        self.has_voxelised = true;
        let ask = |this: &mut Self| {
            if this.fineness(part).is_fine() {
                let grid = this.grid(part)?;
                return Ok((crate::sculpt::Tally { count: grid.count(), bounds: grid.bounds() }, grid.brick_count()));
            }
            let PartDraft { operations, sculptor, .. } = &mut this.parts[part];
            sculptor.tally(operations, &this.volume, &this.usage)
        };
        self.answer(ask, Answer::of_tally, Answer::into_tally)
    }

    /// The program, with a warning for each name that was used and never defined, and any faults in its game data.
    pub fn finish(mut self) -> (Program, Vec<Diagnostic>) {
        if !self.is_rig && self.parts.len() == 0 {
            // Cannot fail: the name is safe, and the first.
            let _ = self.add_part(Self::ROOT, Origin::default());
        }
        // All of a script's sculpting decides these last operations, so none of it can be left out.
        // The same holds for the sample of a fine part.
        let rope_faults = self.sculpt_ropes();
        let recolors_at_end = self.pave()
            || self.snap.is_some()
            || self.z_fight_winners.is_some()
            || self.has_fine_parts()
            || !self.life.ropes.is_empty();
        let voxelised_early = std::mem::take(&mut self.has_voxelised) || recolors_at_end;
        let (mut rig, mut warnings) = self.settle_rig();
        warnings
            .extend(crate::base::portability_warnings(rig.parts.iter().map(|part| (part.name.as_str(), &part.origin))));
        warnings.extend(rope_faults);
        let color_order = self.settle_palette(&mut warnings);
        self.settle_motion(&mut rig, &mut warnings);
        self.settle_life(&mut rig, &mut warnings);
        self.settle_overlaps(&rig, &mut warnings);
        self.settle_game_data(&mut rig, &mut warnings);
        // A level must not take the origin of one of its tiles.
        let [own, nested] = &self.file_origins;
        rig.origin = own.last().or(nested.first().filter(|_| nested.len() == 1)).map(|place| place.at_rest(&rig));
        let rig_follows_voxels = self.has_voxelised || !self.life.bends.is_empty() || !self.life.swells.is_empty();
        self.has_voxelised |= voxelised_early;
        let snapshot = (!recolors_at_end).then(|| self.snapshot()).flatten().map(Into::into);
        let mut operations: Vec<_> = self.parts.into_values().map(|draft| draft.operations).collect();
        let severed = self.body.take_off_severed(&mut rig, &mut operations);
        let program = Program {
            volume: self.volume,
            is_rig: self.is_rig,
            palette: self.palette,
            rig,
            operations,
            frame_operations: self.frames.into_values().map(|draft| draft.operations).collect(),
            severed,
            life: self.life,
            sculpted: None,
            interior: self.body.interior,
            notices: self.notices,
            unmet: self.unmet,
            clashes: self.clashes.found,
            memo: self.memo,
            snapshot,
            rig_follows_voxels,
            is_from_file: false,
            planned_work: (!self.has_voxelised).then_some(self.planned_work.0.spent()),
            origin: self.volume_origin.or(self.first_sculpting).unwrap_or_default(),
            allowances: self.allowances,
            declared_colors: self.declared_colors.map(|colors| Vec::from_iter(BTreeSet::from_iter(colors))),
            color_order,
            material_names: self.material_names,
            recolors_at_end,
        };
        (program, warnings)
    }

    fn add_part(&mut self, name: &str, origin: Origin) -> Result<PartId, Diagnostic> {
        self.check_no_namesake(name, self.frames.index_of(name).is_some())?;
        let draft = PartDraft {
            part: Part::new(name, origin),
            parent: None,
            operations: Vec::new(),
            masonries: Masonries::default(),
            sculptor: Sculptor::default(),
            sample: Default::default(),
        };
        self.parts.insert(name, draft, "parts", limits::PARTS)
    }
}
