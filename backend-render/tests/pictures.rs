//! What pictures show. Each check runs on the CPU, and again on wgpu in the tests that need an adapter.

use fastrand::Rng;
use vxs_backend_mesh::Mesh;
use vxs_backend_render::{Backend, Direction, Picture, Renderer, Shot, Subject, View};
use vxs_ir::{
    Action, Background, Bounds, Builder, Cell, Choice, Color, LatticeShape, Model, Operation, Origin, Volume,
};

const RED: [u8; 3] = [200, 40, 40];
const GREEN: [u8; 3] = [40, 200, 40];
const BLUE: [u8; 3] = [40, 40, 200];
const OBLIQUE: Direction = Direction { azimuth: 201.0, elevation: 17.0 };

/// A rig with a part for each list of shapes.
fn model(background: Background, parts: &[&[(LatticeShape, [u8; 3])]]) -> Model {
    let mut builder = Builder::new(Volume { size: Some([64; 3]), background, ..Volume::default() }, true);
    for (index, fills) in parts.iter().enumerate() {
        let part = builder.define_part(&format!("p{index}"), None, Origin::default()).expect("a safe name");
        for &(shape, color) in *fills {
            let action = Action::Fill(shape, builder.material(Color(color)));
            builder
                .sculpt(part, Operation { action, transform: Default::default(), origin: Origin::default() })
                .expect("in range");
        }
    }
    builder.finish().0.compile().expect("within the limits")
}

fn block(at: Cell, size: Cell) -> LatticeShape {
    LatticeShape::Box(Bounds::new(at, size))
}

fn draw(renderer: &Renderer, model: &Model, view: View) -> Picture {
    draw_from(renderer, model, view.into())
}

fn draw_from(renderer: &Renderer, model: &Model, direction: Direction) -> Picture {
    let meshes = Mesh::of_parts(model).expect("within the limit");
    let mut shot = Shot::default();
    shot.direction = direction;
    renderer.still(&Subject::new(model, &meshes, &[]), &[], &shot).expect("a picture")
}

/// The places of the opaque pixels in which one channel is the strongest.
fn pixels_of(picture: &Picture, channel: usize) -> Vec<(usize, usize)> {
    let is_it =
        |pixel: &[u8; 4]| pixel[3] == 255 && (0..3).all(|other| other == channel || pixel[channel] / 2 > pixel[other]);
    picture.pixels().iter().enumerate().filter(|(_, pixel)| is_it(pixel)).map(|(i, _)| (i % 512, i / 512)).collect()
}

fn views_look_along_the_right_axes(renderer: &Renderer) {
    let arms = [
        (block([0; 3], [4; 3]), [128; 3]),
        (block([4, 0, 0], [16, 4, 4]), RED),
        (block([0, 4, 0], [4, 16, 4]), GREEN),
        (block([0, 0, 4], [4, 4, 16]), BLUE),
    ];
    let axes = model(Background::Transparent, &[&arms]);
    for (view, channel, is_right, is_low) in [
        (View::Front, 0, true, true),
        (View::Front, 1, false, false),
        (View::Side, 2, false, true),
        (View::Side, 1, true, false),
        (View::Top, 0, true, false),
        (View::Top, 2, false, true),
        (View::Back, 0, false, true),
        (View::Left, 2, true, true),
        (View::Bottom, 2, false, false),
        (View::Iso, 0, true, true),
        (View::Iso, 2, false, true),
    ] {
        let pixels = pixels_of(&draw(renderer, &axes, view), channel);
        let (x, y) = pixels.iter().fold((0, 0), |sum, pixel| (sum.0 + pixel.0, sum.1 + pixel.1));
        assert_eq!((x / pixels.len() > 256, y / pixels.len() > 256), (is_right, is_low), "{view}, channel {channel}");
    }
}

fn the_model_fills_the_frame_with_smooth_edges_and_no_cracks(renderer: &Renderer) {
    let mut rng = Rng::with_seed(1);
    let mut fills = vec![(block([40; 3], [9; 3]), RED)];
    fills.extend((0..200).map(|_| (LatticeShape::Cell([(); 3].map(|()| rng.i64(40..49))), GREEN)));
    let picture = draw(renderer, &model(Background::Transparent, &[&fills]), View::Iso);
    let rows: Vec<_> = picture.pixels().chunks(512).collect();
    let drawn: Vec<_> = (0..512).filter(|&y| rows[y].iter().any(|pixel| pixel[3] > 0)).collect();
    assert!(drawn.len() > 460 && drawn[0] > 4 && drawn[drawn.len() - 1] < 507);
    assert!(picture.pixels().iter().filter(|pixel| (1..255).contains(&pixel[3])).count() > 500);
    for row in rows {
        // A cube's outline is convex, so its opaque pixels are one run in each row.
        assert!(row.chunk_by(|a, b| (a[3] == 255) == (b[3] == 255)).filter(|run| run[0][3] == 255).count() <= 1);
    }
}

fn the_best_lit_face_shows_its_authored_colour(renderer: &Renderer) {
    let background = Color([1, 22, 133]);
    for color in [RED, [0; 3], [255; 3], [3, 128, 77]] {
        let cube = model(Background::Color(background), &[&[(block([0; 3], [8; 3]), color)]]);
        for &view in View::ALL {
            let picture = draw(renderer, &cube, view);
            assert_eq!(picture.pixels()[130 * 512 + 256][..3], color, "{view}");
            assert_eq!(picture.pixels()[0], [1, 22, 133, 255]);
            assert!(picture.pixels().iter().all(|pixel| pixel[3] == 255));
        }
    }
}

fn the_later_part_shows_where_faces_coincide(renderer: &Renderer) {
    let slab = block([0, 0, 0], [50, 3, 37]);
    let pieces: Vec<_> = (0..50).map(|x| (block([x, 0, 0], [1, 3, 37]), [40, 200, x as u8])).collect();
    let overlapping = model(Background::Transparent, &[&[(slab, RED)], &pieces]);
    for direction in View::ALL.iter().map(|&view| view.into()).chain([OBLIQUE]) {
        assert_eq!(pixels_of(&draw_from(renderer, &overlapping, direction), 0).len(), 0, "{direction:?}");
    }
}

fn check_all(renderer: &Renderer) {
    views_look_along_the_right_axes(renderer);
    the_model_fills_the_frame_with_smooth_edges_and_no_cracks(renderer);
    the_best_lit_face_shows_its_authored_colour(renderer);
    the_later_part_shows_where_faces_coincide(renderer);
    assert!(
        draw(renderer, &model(Background::Transparent, &[&[]]), View::Iso)
            .pixels()
            .iter()
            .all(|pixel| *pixel == [0; 4])
    );
}

#[test]
fn on_the_cpu() {
    check_all(&Renderer::new(Backend::Cpu).unwrap());
}

#[test]
fn a_roof_shades_the_ground_and_a_crease_is_dim() {
    let cpu = Renderer::new(Backend::Cpu).unwrap();
    let ground = (block([0; 3], [40, 1, 40]), RED);
    let dimmed = |parts: &[&[(LatticeShape, [u8; 3])]]| {
        let picture = draw(&cpu, &model(Background::Transparent, parts), View::Top);
        pixels_of(&picture, 0)
            .into_iter()
            .map(|(x, y)| usize::from(RED[0] - picture.pixels()[y * 512 + x][0]))
            .sum::<usize>()
    };
    assert_eq!(dimmed(&[&[ground]]), 0);
    // The roof covers 100 cells of about 140 pixels each, and shade is at least 40 darker.
    assert!(dimmed(&[&[ground], &[(block([8, 14, 8], [10, 1, 10]), BLUE)]]) > 400_000);
    let post = (block([20, 1, 20], [4, 1, 4]), BLUE);
    assert!(dimmed(&[&[ground, post]]) > dimmed(&[&[ground], &[post]]) + 3000);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn on_wgpu_and_the_same_as_on_the_cpu() {
    let gpu = Renderer::new(Backend::Gpu).unwrap();
    let cpu = Renderer::new(Backend::Cpu).unwrap();
    assert!(gpu.adapter().is_some());
    check_all(&gpu);
    let mut rng = Rng::with_seed(7);
    let mut balls = || -> Vec<_> {
        let ball = |_| {
            (
                LatticeShape::Sphere { center: [(); 3].map(|()| rng.i64(5..60)), radius: rng.i64(0..9) },
                [(); 3].map(|()| rng.u8(..)),
            )
        };
        (0..30).map(ball).collect()
    };
    let scatter = model(Background::Transparent, &[&balls(), &balls()]);
    for view in View::ALL.iter().map(|&view| view.into()).chain([OBLIQUE]) {
        let [a, b] = [&gpu, &cpu].map(|renderer| draw_from(renderer, &scatter, view));
        let differs = |(a, b): &(&[u8; 4], &[u8; 4])| (0..4).any(|i| a[i].abs_diff(b[i]) > 4);
        let differing = a.pixels().iter().zip(b.pixels()).filter(differs).count();
        assert!(differing < 130, "{view:?}: {differing} pixels differ, which is more than one in 2,000");
    }
}
