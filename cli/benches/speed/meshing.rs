//! From a grid to quads on one thread, beside two other meshers.

use binary_greedy_meshing as bgm;
use block_mesh::ndshape::{RuntimeShape, Shape};
use block_mesh::{GreedyQuadsBuffer, MergeVoxel, RIGHT_HANDED_Y_UP_CONFIG, Voxel, VoxelVisibility, greedy_quads};
use vxs_backend_mesh::Mesh;
use vxs_ir::interchange::voxels;
use vxs_ir::{Bounds, Cell};

use super::measure::{median, time};
use super::{Bench, name};

const CHUNK: usize = 62;

/// A plain array, with an empty cell on every side.
struct Dense {
    shape: RuntimeShape<u32, 3>,
    cells: Vec<Index>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Index(u16);

pub(crate) fn run(bench: &Bench) {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread");
    for file in &bench.models {
        let bytes = std::fs::read(file).expect("a model");
        let model =
            voxels::read(&[("", &bytes)], &Default::default(), &mut |_| Ok(Vec::new())).expect("a sound file").model;
        let mesh = || Mesh::of_grid(&model.grids()[0], model.palette()).expect("within the limit");
        let quads = mesh().quads().len();

        let shape = RuntimeShape::<u32, 3>::new(model.size().map(|extent| extent as u32 + 2));
        let mut dense = Dense { cells: vec![Index(0); shape.usize()], shape };
        for (cell, material) in model.grids()[0].voxels() {
            dense.cells[dense.shape.linearize(cell.map(|part| part as u32 + 1)) as usize] =
                Index(material.0 as u16 + 1);
        }
        let places: Vec<_> =
            Bounds::new([0; 3], model.size().map(|extent| (extent as usize).div_ceil(CHUNK) as i64)).cells().collect();
        let mut mesher = bgm::Mesher::<CHUNK>::new();
        let clear = vec![0; bgm::Mesher::<CHUNK>::CS_P2];
        let mut count = |(cells, opaque): &(Vec<u16>, Vec<u64>)| {
            mesher.clear();
            mesher.fast_mesh(cells, opaque, &clear);
            mesher.quads.iter().map(Vec::len).sum::<usize>()
        };
        let chunks: Vec<_> = places.iter().map(|&place| dense.pack(place)).collect();
        let their_quads = chunks.iter().map(&mut count).sum::<usize>();
        // The meshers take turns, so that machine load affects all alike.
        let mut round = |_| {
            let packed = time(5, || places.iter().map(|&place| count(&dense.pack(place))).sum::<usize>());
            [time(5, mesh), time(5, || chunks.iter().map(&mut count).sum::<usize>()), packed]
        };
        let rounds: Vec<_> = one_thread.install(|| (0..41).map(&mut round).collect());
        let [ours, bare, packed] = [0, 1, 2].map(|i| median(rounds.iter().map(|round| round[i]).collect()));
        println!(
            "mesh {}: {ours:.2} ms and {quads} quads; binary-greedy-meshing {their_quads} quads, {packed:.2} ms with packing ({:.1}× ours) \
             and {bare:.2} ms bare ({:.2}×); block-mesh {:.0}×",
            name(file),
            packed / ours,
            bare / ours,
            dense.block_mesh_time() / ours
        );
    }
}

impl Dense {
    /// One padded chunk, and its mask.
    fn pack(&self, place: Cell) -> (Vec<u16>, Vec<u64>) {
        const PADDED: usize = CHUNK + 2;
        let mut cells = vec![0; PADDED.pow(3)];
        let mut opaque = vec![0; PADDED.pow(2)];
        let corner = place.map(|part| part as usize * CHUNK);
        let size = self.shape.as_array().map(|extent| extent as usize);
        let [across, up, deep] = [0, 1, 2].map(|i| (size[i] - corner[i]).min(PADDED));
        // That mesher's rows run along z. Swapping x and z makes each row a plain copy, and keeps the quad count.
        for (y, z) in (0..up).flat_map(|y| (0..deep).map(move |z| (y, z))) {
            let row = &self.cells[((corner[2] + z) * size[1] + corner[1] + y) * size[0] + corner[0]..][..across];
            cells[(y * PADDED + z) * PADDED..].iter_mut().zip(row).for_each(|(cell, index)| *cell = index.0);
            opaque[y * PADDED + z] =
                row.iter().enumerate().fold(0, |bits, (x, index)| bits | u64::from(index.0 != 0) << x);
        }
        (cells, opaque)
    }

    fn block_mesh_time(&self) -> f64 {
        let mut buffer = GreedyQuadsBuffer::new(self.cells.len());
        let last = self.shape.as_array().map(|extent| extent - 1);
        time(11, || greedy_quads(&self.cells, &self.shape, [0; 3], last, &RIGHT_HANDED_Y_UP_CONFIG.faces, &mut buffer))
    }
}

impl Voxel for Index {
    fn get_visibility(&self) -> VoxelVisibility {
        if self.0 == 0 { VoxelVisibility::Empty } else { VoxelVisibility::Opaque }
    }
}

impl MergeVoxel for Index {
    type MergeValue = u16;

    fn merge_value(&self) -> u16 {
        self.0
    }
}
