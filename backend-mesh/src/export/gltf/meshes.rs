//! Gives the nodes their meshes: one for each part, one for all its copies, one for all that is merged, or one skin.

use std::sync::Arc;

use glam::DAffine3;
use gltf_json::{self as json, Index};
use vxs_ir::PartId;

use super::super::Job;
use super::super::batch::Batch;
use super::super::engine::Bodies;
use super::super::names::Names;
use super::super::nodes::Node;
use super::super::shells::{Shell, still_parts};
use super::super::surface::Surfaces;
use super::materials::Materials;
use super::primitives::Placed;
use super::{Rigged, Writer};

pub(super) struct Mesher<'a> {
    pub(super) writer: &'a mut Writer,
    pub(super) job: &'a Job<'a>,
    pub(super) rigged: &'a Rigged<'a>,
    pub(super) names: &'a mut Names,
    pub(super) materials: &'a Materials,
}

impl Mesher<'_> {
    /// Returns, for each part, the node that shows its voxels without a skin.
    pub(super) fn add(&mut self, shells: &[Shell], surfaces: &Surfaces) -> Vec<Option<usize>> {
        let job = self.job;
        let tree = &self.rigged.tree;
        let pose = self.job.pose();
        let mut shown_by = vec![None; pose.len()];
        let is_posed = |batch: &&Arc<Batch>| job.options.is_skinned || shells[batch.shell].is_merged;
        // A skin is bound as it stands, so the mesh looks right in programs that ignore skins.
        let posed = surfaces.batches.iter().filter(is_posed).map(|batch| Placed {
            batch,
            matrix: job.placement.matrix() * pose[batch.part] * batch.fineness.to_model(),
            bone: job.options.is_skinned.then(|| tree.bone_of(tree.carrier(batch).0)),
        });
        let primitives = self.writer.primitives(posed, self.materials);
        if !primitives.is_empty() {
            let name = self.names.claim(&self.rigged.scene, if job.options.is_skinned { "skin" } else { "merged" });
            let mesh = self.mesh(&name, primitives);
            let skin = job.options.is_skinned.then(|| self.writer.add_skin(tree));
            let node = self.writer.add_node(&Node::new(name, None, DAffine3::IDENTITY));
            let own = &mut self.writer.document.root.nodes[node];
            (own.mesh, own.skin) = (Some(mesh), skin);
            let still =
                still_parts(job).into_iter().zip(&mut shown_by).filter(|(is_still, _)| *is_still && skin.is_none());
            still.for_each(|(_, shown_by)| *shown_by = Some(node));
        }
        for batches in surfaces.batches.chunk_by(|a, b| a.shell == b.shell).filter(|batches| !is_posed(&&batches[0])) {
            let part = batches[0].part;
            let (node, frame) = tree.carrier(&batches[0]);
            let matrix = job.placement.matrix() * DAffine3::from_translation(job.placement.origin) * frame.inverse();
            let placed =
                || batches.iter().map(|batch| Placed { batch, matrix: matrix * batch.fineness.to_model(), bone: None });
            let mut primitives = self.writer.primitives(placed(), self.materials);
            if job.is_morphed(part) {
                self.writer.add_collapse(&mut primitives, placed(), self.materials);
            }
            let mesh = self.mesh(&tree.nodes[node].name, primitives);
            if job.is_morphed(part) {
                let is_hidden = vxs_ir::Model::is_hidden_by(&pose[part]);
                self.writer.document.root.meshes[mesh.value()].weights = Some(vec![f32::from(u8::from(is_hidden))]);
            }
            (self.writer.document.root.nodes[node].mesh, shown_by[part]) = (Some(mesh), Some(node));
            for &(copy, motion) in &shells[batches[0].shell].copies {
                shown_by[copy] = Some(self.show_copy(
                    copy,
                    mesh,
                    job.placement.relative(tree.frame(copy).inverse() * motion * frame),
                ));
            }
        }
        shown_by
    }

    fn mesh(&mut self, node_name: &str, primitives: Vec<json::mesh::Primitive>) -> Index<json::Mesh> {
        // Unreal finds a mesh's collision by one name, which may be the node's or the mesh's.
        let is_same = self.job.habits.is_some_and(|habits| habits.bodies == Bodies::Prefixes);
        let name = if is_same { node_name.into() } else { self.names.claim(node_name, "mesh") };
        self.writer.document.mesh(name, primitives)
    }

    /// Shows a mesh at `local` within a part's node, on a node of its own unless the part's can simply turn.
    fn show_copy(&mut self, part: PartId, mesh: Index<json::Mesh>, local: DAffine3) -> usize {
        let tree = &self.rigged.tree;
        let mut node = self.rigged.tree.node(part);
        let is_leaf = self.writer.document.root.nodes[node].children.is_none();
        if is_leaf && local.translation.length() < 1e-9 * self.job.placement.scale {
            super::place(&mut self.writer.document.root.nodes[node], &(tree.nodes[node].local * local));
        } else if !local.abs_diff_eq(DAffine3::IDENTITY, 1e-9) {
            node =
                self.writer.add_node(&Node::new(self.names.claim(&tree.nodes[node].name, "mesh"), Some(node), local));
        }
        self.writer.document.root.nodes[node].mesh = Some(mesh);
        node
    }
}
