//! Each way that an input can grow.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use planish_cages::Limb;

pub struct Growth {
    pub name: &'static str,
    /// The smaller of the two sizes.
    pub size: usize,
    /// Gives the text of `in.obj`, or of another file that it names, and writes what goes with that.
    pub make: fn(usize, &Path) -> Result<(&'static str, String)>,
}

fn lines(count: usize, line: impl Fn(usize, &mut String) -> std::fmt::Result) -> String {
    let mut text = String::new();
    (0..count).for_each(|number| line(number, &mut text).expect("a string takes any text"));
    text
}

/// The vertices of a torus of about `count` quads, and each quad's.
fn torus(count: usize) -> (Vec<[f64; 3]>, Vec<[usize; 4]>) {
    let side = count.isqrt();
    let point = |number: usize| {
        let [a, b] =
            [number / side, number % side].map(|step| std::f64::consts::TAU * step as f64 / side as f64);
        [(2.0 + b.cos()) * a.cos(), (2.0 + b.cos()) * a.sin(), b.sin()]
    };
    let face = |number: usize| {
        [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[i, j]| (number / side + i) % side * side + (number + j) % side)
    };
    ((0..side * side).map(point).collect(), (0..side * side).map(face).collect())
}

fn vertices(points: &[[f64; 3]], keyword: &str) -> String {
    lines(points.len(), |number, text| {
        writeln!(text, "{keyword} {:.5} {:.5} {:.5}", points[number][0], points[number][1], points[number][2])
    })
}

fn mesh(count: usize, face: impl Fn([usize; 4], &mut String) -> std::fmt::Result) -> String {
    let (points, faces) = torus(count);
    vertices(&points, "v")
        + &lines(faces.len(), |number, text| face(faces[number].map(|vertex| vertex + 1), text))
}

/// Quads that lie apart, each after its own `heading`.
fn tiles(count: usize, heading: impl Fn(usize) -> String) -> String {
    let tile = |number: usize, text: &mut String| {
        let [x, y] = [number % count.isqrt(), number / count.isqrt()];
        writeln!(
            text,
            "{}\nv {x} {y} 0\nv {x}.9 {y} 0\nv {x}.9 {y}.9 0\nv {x} {y}.9 0\nf -4/1 -3/2 -2/3 -1/4",
            heading(number)
        )
    };
    "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n".to_owned() + &lines(count, tile)
}

fn image(path: &Path, [width, height]: [usize; 2]) -> Result<()> {
    Ok(image::RgbImage::from_fn(width as u32, height as u32, |x, y| {
        image::Rgb([x / 8, y / 8, 200].map(|channel| channel as u8))
    })
    .save(path)?)
}

fn painted(
    count: usize,
    folder: &Path,
    material: impl Fn(usize) -> String,
) -> Result<(&'static str, String)> {
    std::fs::write(
        folder.join("in.mtl"),
        lines(count, |number, text| writeln!(text, "newmtl m{number}\n{}", material(number))),
    )?;
    Ok(("in.obj", "mtllib in.mtl\n".to_owned() + &tiles(count, |number| format!("usemtl m{number}"))))
}

fn star(count: usize, inner: f64) -> String {
    let point = |step: usize| {
        let (sin, cos) = (std::f64::consts::TAU * step as f64 / count as f64).sin_cos();
        [cos, sin, 0.0].map(|x| 100.0 * x * if step.is_multiple_of(2) { 1.0 } else { inner })
    };
    vertices(&Vec::from_iter((0..count).map(point)), "v")
}

/// A prism on a ring of so many sides, whose every other pair is `inner` times as far out, with an n-gon at each end.
fn prism(count: usize, inner: f64) -> String {
    let point = |number: usize| {
        let (sin, cos) = (std::f64::consts::TAU * (number % count) as f64 / count as f64).sin_cos();
        let radius = if number % 4 < 2 { 100.0 } else { 100.0 * inner };
        [radius * cos, radius * sin, 50.0 * (number / count) as f64]
    };
    let side = |step: usize, text: &mut String| {
        let [from, to] = [step + 1, (step + 1) % count + 1];
        writeln!(text, "f {from} {to} {} {}", to + count, from + count)
    };
    let bottom = lines(count, |step, text| write!(text, " {}", count - step));
    let top = lines(count, |step, text| write!(text, " {}", count + step + 1));
    vertices(&Vec::from_iter((0..2 * count).map(point)), "v")
        + &lines(count, side)
        + &format!("f{bottom}\nf{top}\n")
}

fn cone(count: usize) -> String {
    let faces =
        lines(count, |number, text| writeln!(text, "f {} {} -1", number + 1, (number + 1) % count + 1));
    star(count, 1.0) + "v 0 0 50\n" + &faces
}

/// Cubes that lie apart.
fn cubes(count: usize) -> String {
    let cube = |number: usize, text: &mut String| {
        let [x, y] = [number % count.isqrt(), number / count.isqrt()];
        for bits in 0..8 {
            writeln!(text, "v {} {} {}", 2 * x + (bits & 1), 2 * y + (bits >> 1 & 1), bits >> 2)?;
        }
        writeln!(
            text,
            "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3"
        )
    };
    lines(count, cube)
}

/// A stage of so many prims, each moved a little. `prim` takes a number and the lines that move it.
fn stage(count: usize, prim: impl Fn(usize, String) -> String) -> String {
    let moved = |number: usize| {
        let [x, y] = [number % 100 * 3, number / 100 * 3];
        format!(
            "double3 xformOp:translate = ({x}, {y}, 0)\nuniform token[] xformOpOrder = [\"xformOp:translate\"]"
        )
    };
    "#usda 1.0\n".to_owned() + &lines(count, |number, text| writeln!(text, "{}", prim(number, moved(number))))
}

/// A torus of triangles in about so many meshes, which meet along their borders.
fn patches(count: usize) -> String {
    const SIDE: usize = 4;
    let across = count.isqrt();
    let side = SIDE * across;
    let (points, _) = torus(side * side);
    let patch = |number: usize, text: &mut String| {
        let point = |step: usize, text: &mut String| {
            let row = (number / across * SIDE + step / (SIDE + 1)) % side;
            let column = (number % across * SIDE + step % (SIDE + 1)) % side;
            let [x, y, z] = points[row * side + column];
            write!(text, "({x:.5}, {y:.5}, {z:.5}),")
        };
        let halves = |quad: usize, text: &mut String| {
            let first = quad / SIDE * (SIDE + 1) + quad % SIDE;
            let [a, b, c, d] = [first, first + SIDE + 1, first + SIDE + 2, first + 1];
            write!(text, "{a},{b},{c},{a},{c},{d},")
        };
        writeln!(text, "def Mesh \"m{number}\" {{\nuniform token subdivisionScheme = \"none\"")?;
        writeln!(text, "point3f[] points = [{}]", lines((SIDE + 1).pow(2), point))?;
        writeln!(text, "int[] faceVertexCounts = [{}]", "3,".repeat(2 * SIDE * SIDE))?;
        writeln!(text, "int[] faceVertexIndices = [{}]\n}}", lines(SIDE * SIDE, halves))
    };
    "#usda 1.0\n".to_owned() + &lines(across * across, patch)
}

const fn growth(
    name: &'static str,
    size: usize,
    make: fn(usize, &Path) -> Result<(&'static str, String)>,
) -> Growth {
    Growth { name, size, make }
}

pub const ALL: &[Growth] = &[
    growth("quads", 100_000, |count, _| {
        Ok(("in.obj", mesh(count, |[a, b, c, d], text| writeln!(text, "f {a} {b} {c} {d}"))))
    }),
    growth("triangles with UVs and normals", 30_000, |count, _| {
        let points = torus(count / 2).0;
        let face = |corners: [usize; 4], text: &mut String| {
            let [a, b, c, d] = corners.map(|vertex| format!("{vertex}/{vertex}/{vertex}"));
            writeln!(text, "f {a} {b} {c}\nf {a} {c} {d}")
        };
        Ok(("in.obj", vertices(&points, "vt") + &vertices(&points, "vn") + &mesh(count / 2, face)))
    }),
    growth("loose triangles with colours", 6000, |count, _| {
        let (points, faces) = torus(count / 2);
        let halves = |number: usize, text: &mut String| {
            let [a, b, c, d] = faces[number].map(|vertex| points[vertex]);
            for [x, y, z] in [a, b, c, a, c, d] {
                writeln!(text, "v {x:.5} {y:.5} {z:.5} 0.{:03} 0.3 {:.3}", number * 37 % 1000, z.abs())?;
            }
            writeln!(text, "f -6 -5 -4\nf -3 -2 -1")
        };
        Ok(("in.obj", lines(faces.len(), halves)))
    }),
    growth("creases", 10_000, |count, _| {
        Ok((
            "in.obj",
            mesh(count, |[a, b, c, d], text| {
                writeln!(text, "f {a} {b} {c} {d}\nt crease 2/1/0 {} {} 1.5", a - 1, b - 1)
            }),
        ))
    }),
    growth("corners of one face", 10_000, |count, _| {
        Ok(("in.obj", star(count, 0.5) + "f" + &lines(count, |number, text| write!(text, " {}", number + 1))))
    }),
    growth("faces at one vertex", 10_000, |count, _| Ok(("in.obj", cone(count)))),
    growth("faces at a pole", 500, |count, _| Ok(("in.obj", cone(count)))),
    growth("faces on one edge", 500, |count, _| {
        let pages =
            lines(count, |number, text| writeln!(text, "f -2 {} {} -1", number + 1, count + number + 1));
        let rims = prism(count, 1.0).lines().take(2 * count).collect::<Vec<_>>().join("\n");
        Ok(("in.obj", rims + "\nv 0 0 0\nv 0 0 50\n" + &pages))
    }),
    growth("sides of a cap", 500, |count, _| Ok(("in.obj", prism(count, 1.0)))),
    growth("sides of a gear", 500, |count, _| Ok(("in.obj", prism(count, 0.9)))),
    growth("cubes", 1500, |count, _| Ok(("in.obj", cubes(count)))),
    growth("USD meshes", 1000, |count, _| {
        let mesh = planish_cages::files::usd_mesh();
        Ok((
            "in.usda",
            stage(count, |number, moved| format!("def Mesh \"m{number}\" {{\n{moved}\n{mesh}\n}}")),
        ))
    }),
    growth("patches of a finished model", 300, |count, _| Ok(("in.usda", patches(count)))),
    growth("USD levels of nesting", 25, |count, _| {
        let mesh = format!("def Mesh \"mesh\" {{\n{}\n}}", planish_cages::files::usd_mesh());
        let opened = stage(count, |number, moved| format!("def Xform \"n{number}\" {{\n{moved}\n{mesh}"));
        Ok(("in.usda", opened + &"}\n".repeat(count)))
    }),
    growth("USD instanced references", 1000, |count, _| {
        let arcs = "(\ninstanceable = true\nreferences = </part>\n)";
        let instances =
            stage(count, |number, moved| format!("def Xform \"n{number}\" {arcs} {{\n{moved}\n}}"));
        let mesh = planish_cages::files::usd_mesh();
        Ok(("in.usda", format!("{instances}class \"part\" {{\ndef Mesh \"mesh\" {{\n{mesh}\n}}\n}}\n")))
    }),
    growth("rigged quads", 2000, |quads, _| Ok(("in.usda", Limb { quads, ..Default::default() }.usda()))),
    growth("joints", 50, |joints, _| {
        Ok(("in.usda", Limb { joints, quads: 2000, ..Default::default() }.usda()))
    }),
    growth("morph targets", 20, |targets, _| {
        Ok(("in.usda", Limb { targets, quads: 2000, ..Default::default() }.usda()))
    }),
    growth("keys", 500, |keys, _| Ok(("in.usda", Limb { keys, ..Default::default() }.usda()))),
    growth("points", 100_000, |count, _| Ok(("in.obj", vertices(&torus(count).0, "v")))),
    growth("lines", 20_000, |count, _| {
        Ok(("in.obj", mesh(count, |[a, b, ..], text| writeln!(text, "l {a} {b}"))))
    }),
    growth("objects", 10_000, |count, _| Ok(("in.obj", tiles(count, |number| format!("o part{number}"))))),
    growth("instances", 10_000, |count, _| {
        let places =
            lines(count, |number, text| write!(text, "({}, {}, 0),", number % 300 * 3, number / 300 * 3));
        let mesh = planish_cages::files::usd_mesh();
        let kinds = "0,".repeat(count);
        let instancer = format!(
            "point3f[] positions = [{places}]\nint[] protoIndices = [{kinds}]\nrel prototypes = [</all/one>]"
        );
        Ok((
            "in.usda",
            format!(
                "#usda 1.0\ndef PointInstancer \"all\" {{\n{instancer}\ndef Mesh \"one\" {{\n{mesh}\n}}\n}}\n"
            ),
        ))
    }),
    growth("quads in FBX", 30_000, |count, _| {
        let (points, faces) = torus(count);
        let list = |name: &str, items: Vec<String>| {
            format!("{name}: *{} {{\na: {}\n}}\n", items.len(), items.join(","))
        };
        let corners =
            faces.iter().flat_map(|face| [face[0] as i64, face[1] as i64, face[2] as i64, !(face[3] as i64)]);
        let arrays = list("Vertices", points.as_flattened().iter().map(|x| format!("{x:.5}")).collect())
            + &list("PolygonVertexIndex", corners.map(|corner| corner.to_string()).collect());
        let objects = format!(
            "Objects: {{\nGeometry: 1, \"Geometry::\", \"Mesh\" {{\n{arrays}}}\nModel: 2, \"Model::ring\", \"Mesh\" {{\n}}\n}}"
        );
        Ok((
            "in.fbx",
            format!(
                "; FBX 7.4.0 project file\n{objects}\nConnections: {{\nC: \"OO\",2,0\nC: \"OO\",1,2\n}}\n"
            ),
        ))
    }),
    growth("textured materials", 10_000, |count, folder| {
        (0..16).try_for_each(|number| image(&folder.join(format!("{number}.png")), [16, 16]))?;
        painted(count, folder, |number| {
            format!("Kd 1 {} 1\nmap_Kd {}.png", number as f32 / count as f32, number % 16)
        })
    }),
    growth("textures of 2048 square", 6, |count, folder| {
        image(&folder.join("0.png"), [2048; 2])?;
        (1..count).try_for_each(|number| {
            std::fs::copy(folder.join("0.png"), folder.join(format!("{number}.png"))).map(drop)
        })?;
        painted(count, folder, |number| format!("map_Kd {number}.png"))
    }),
    growth("pixels of a wide and a tall map", 800, |count, folder| {
        image(&folder.join("wide.png"), [count, 1]).and(image(&folder.join("tall.png"), [1, count + 1]))?;
        painted(2, folder, |number| {
            format!("map_Kd {}.png\nmap_d {}.png", ["wide", "tall"][number], ["tall", "wide"][number])
        })
    }),
];
