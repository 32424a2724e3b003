use fastrand::Rng;
use vxs_backend_mesh::Mesh;
use vxs_ir::{Action, Bounds, Builder, Cell, Color, LatticeShape, Model, Operation, Origin};

use super::*;
use crate::Subject;
use crate::framing::{Framing, even_margins};

fn white(cells: impl Iterator<Item = Cell>) -> Model {
    let mut builder = Builder::default();
    let origin = Origin::default();
    let part = builder.root_part(&origin).unwrap();
    let material = builder.material(Color([255; 3]));
    for cell in cells {
        let action = Action::Fill(LatticeShape::Cell(cell), material);
        builder.sculpt(part, Operation { action, transform: Default::default(), origin: origin.clone() }).unwrap();
    }
    builder.finish().0.compile().unwrap()
}

fn with_set(model: &Model, test: impl FnOnce(Set, &Camera)) {
    let meshes = Mesh::of_parts(model).unwrap();
    let shot = Shot { size: 24, ..Shot::default() };
    let subject = Subject::new(model, &meshes, &[]);
    let scene = [subject.scene(&[], &shot)];
    let frame = shot.direction.frame();
    let camera =
        Camera::new(&scene[0], frame, 2, Framing::around(&scene, &[frame], &shot, even_margins(&shot, 0.0)).unwrap());
    test(Set { floor: None, ..Set::new(&scene[0], &camera, &shot).unwrap() }, &camera);
}

#[test]
fn in_a_white_furnace_a_white_model_cannot_be_seen() {
    let mut rng = Rng::with_seed(3);
    with_set(&white(Bounds::new([0; 3], [6; 3]).cells().filter(|_| rng.u8(..3) == 0)), |mut set, camera| {
        (set.lights.sky, set.lights.sun, set.lights.rim) = (Vec3::ONE, Vec3::ZERO, None);
        let mut mean = |bounces: usize| {
            set.bounces = bounces;
            let lit: Vec<_> =
                set.samples(camera).light.into_iter().map(|light| light.y).filter(|&light| light > 0.0).collect();
            assert!(lit.len() > 800);
            lit.iter().sum::<f32>() / lit.len() as f32
        };
        let endless = mean(200);
        let once = mean(1);
        assert!((endless - 1.0).abs() < 0.005 && once < 0.8, "{endless} and {once}");
    });
}

#[test]
fn rays_stop_where_the_nearest_cube_is_in_small_and_large_volumes() {
    for far in [20, 700] {
        let mut rng = Rng::with_seed(5);
        let cells: Vec<Cell> = (0..300).map(|_| [(); 3].map(|()| rng.i64(3..20))).chain([[far; 3]]).collect();
        with_set(&white(cells.iter().copied()), |set, _| {
            assert_eq!(set.volumes[0].block > 1, far > 20);
            let mut point = || Vec3::from([(); 3].map(|()| rng.f32()));
            let mut rays: Vec<_> =
                (0..501).map(|_| Ray::new(point() * 30.0 - 4.0, (point() - 0.5).normalize(), FAR)).collect();
            set.trace(&mut rays);
            assert!(rays.iter().filter(|ray| ray.hit.is_some()).count() > 50);
            for Ray { from, way, reach, .. } in rays {
                let entry = |cell: &Cell| {
                    let [low, high] =
                        [0.0, 1.0].map(|side| (Vec3::from(cell.map(|place| place as f32)) + side - from) / way);
                    Some(low.min(high).max_element().max(0.0)).filter(|&enters| enters < low.max(high).min_element())
                };
                let nearest = cells.iter().filter_map(entry).fold(FAR, f32::min);
                assert!((reach - nearest).abs() < 1e-2, "{reach} and {nearest}, from {from} along {way}");
            }
        });
    }
}
