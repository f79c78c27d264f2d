//! The [`cube`] as other programs save it, written out by each format's own specification.
//!
//! Where a format has creases, the edges 0-1 and 1-3 have a sharpness of 2.5, and vertex 7 one of 10.

use crate::cube;

fn joined<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}

/// Each triangle's three corners.
fn soup() -> Vec<[f32; 3]> {
    let cube = cube();
    cube.triangles()
        .as_flattened()
        .iter()
        .map(|&corner| cube.positions()[cube.topology().indices()[corner as usize] as usize])
        .collect()
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// STL as text.
pub fn stl_text() -> String {
    let soup = soup();
    let facet = |corners: &[[f32; 3]]| {
        let vertices = corners.iter().map(|[x, y, z]| format!("    vertex {x:.6e} {y:.6e} {z:.6e}\n"));
        format!("facet normal 0 0 0\n  outer loop\n{}  endloop\nendfacet\n", joined(vertices, ""))
    };
    format!("solid my cube\n{}endsolid my cube\n", joined(soup.chunks(3).map(facet), ""))
}

/// Binary STL, whose header begins as text does.
pub fn stl_binary() -> Vec<u8> {
    let records = Vec::from_iter(
        soup()
            .chunks(3)
            .flat_map(|corners| [vec![0; 12], floats(corners.as_flattened()), vec![0; 2]].concat()),
    );
    [format!("{:80}", "solid cube").as_bytes(), &12u32.to_le_bytes(), &records].concat()
}

/// PLY of quads in a `format`, with a red that follows x.
pub fn ply(format: &str) -> Vec<u8> {
    let cube = cube();
    let mut bytes = format!(
        "ply\nformat {format} 1.0\ncomment a cube\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\n\
         property uchar red\nproperty uchar green\nproperty uchar blue\nelement face 6\nproperty list uchar int vertex_indices\nend_header\n"
    )
    .into_bytes();
    let word =
        |bits: u32| if format == "binary_big_endian" { bits.to_be_bytes() } else { bits.to_le_bytes() };
    for &point in cube.positions() {
        let color = [if point[0] > 0.0 { 255 } else { 0 }, 51, 0u8];
        bytes.extend(match format {
            "ascii" => format!("{} {}\n", joined(point.map(|x| format!("{x:.1}")), " "), joined(color, " "))
                .into_bytes(),
            _ => [point.map(|x| word(x.to_bits())).as_flattened(), &color].concat(),
        });
    }
    for face in cube.topology().faces() {
        bytes.extend(match format {
            "ascii" => format!("4 {}\n", joined(face, " ")).into_bytes(),
            _ => [4].into_iter().chain(face.iter().flat_map(|&vertex| word(vertex))).collect(),
        });
    }
    bytes
}

/// A `Mesh` prim's attributes.
pub fn usd_mesh() -> String {
    let cube = cube();
    format!(
        "point3f[] points = [{}]\nint[] faceVertexCounts = [4, 4, 4, 4, 4, 4]\nint[] faceVertexIndices = [{}]\n\
         int[] creaseIndices = [0, 1, 3]\nint[] creaseLengths = [3]\nfloat[] creaseSharpnesses = [2.5]\n\
         int[] cornerIndices = [7]\nfloat[] cornerSharpnesses = [25]\n",
        joined(cube.positions().iter().map(|point| format!("({})", joined(point, ", "))), ", "),
        joined(cube.topology().indices(), ", ")
    )
}

/// A stage in centimetres with Z up: the cube at `/left`, and mirrored and twice as large at `/right`, as instances.
pub fn usda() -> String {
    let instance = |name: &str, x: i32, scale: &str| {
        format!(
            "def Xform \"{name}\" (\ninstanceable = true\nreferences = </shape>\n)\n{{\ndouble3 xformOp:translate = ({x}, 0, 0)\n\
             float3 xformOp:scale = ({scale})\nuniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:scale\"]\n}}\n"
        )
    };
    format!(
        "#usda 1.0\n(\nupAxis = \"Z\"\n)\nclass \"shape\"\n{{\ndef Mesh \"cube\"\n{{\n{}color3f[] primvars:displayColor = [(1, 0.5, 0)]\n}}\n}}\n{}{}",
        usd_mesh(),
        instance("left", -3, "1, 1, 1"),
        instance("right", 3, "-2, 2, 2")
    )
}

/// GLB with 36 vertices and a UV for each, at two nodes: `left`, and under that `right`, six further along x.
pub fn glb() -> Vec<u8> {
    let soup = soup();
    let uvs = Vec::from_iter(
        soup.iter().zip(0..).flat_map(|(point, corner)| [(corner / 6) as f32, point.iter().sum::<f32>()]),
    );
    let json = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "left", "mesh": 0, "translation": [-3, 0, 0], "children": [1]}, {"name": "right", "mesh": 0, "translation": [6, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"name": "gold", "pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1], "roughnessFactor": 0.25}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3", "min": [-1, -1, -1], "max": [1, 1, 1]},
            {"bufferView": 1, "componentType": 5126, "count": 36, "type": "VEC2"}],
        "bufferViews": [{"buffer": 0, "byteLength": 432}, {"buffer": 0, "byteOffset": 432, "byteLength": 288}],
        "buffers": [{"byteLength": 720}]}"#;
    let length = json.len().next_multiple_of(4);
    let [version, total, json_length, data_length] =
        [2, 28 + length + 720, length, 720].map(|n| (n as u32).to_le_bytes());
    [
        &b"glTF"[..],
        &version,
        &total,
        &json_length,
        b"JSON",
        format!("{json:length$}").as_bytes(),
        &data_length,
        b"BIN\0",
        &floats(soup.as_flattened()),
        &floats(&uvs),
    ]
    .concat()
}

enum Field {
    Text(&'static str),
    /// An object's name and class.
    Name(&'static str, &'static str),
    Id(i64),
    Real(f64),
    Integers(Vec<i32>),
    Reals(Vec<f64>),
}

struct Node(&'static str, Vec<Field>, Vec<Node>);

impl Node {
    fn text(&self) -> String {
        let array = |count: usize, items: String| format!("*{count} {{\na: {items}\n}}");
        let fields = self.1.iter().map(|field| match field {
            Field::Text(text) => format!("\"{text}\""),
            Field::Name(name, class) => format!("\"{class}::{name}\""),
            Field::Id(id) => id.to_string(),
            Field::Real(real) => real.to_string(),
            Field::Integers(items) => array(items.len(), joined(items, ",")),
            Field::Reals(items) => array(items.len(), joined(items, ",")),
        });
        let children = if self.2.is_empty() {
            String::new()
        } else {
            format!(" {{\n{}}}", joined(self.2.iter().map(Self::text), ""))
        };
        format!("{}: {}{children}\n", self.0, joined(fields, ", "))
    }

    fn binary(&self, out: &mut Vec<u8>) {
        let words =
            |words: &[usize]| Vec::from_iter(words.iter().flat_map(|&word| (word as u32).to_le_bytes()));
        let text = |text: &str| [b"S", &words(&[text.len()])[..], text.as_bytes()].concat();
        let array = |kind: u8, count: usize, bytes: Vec<u8>| {
            [vec![kind], words(&[count, 0, bytes.len()]), bytes].concat()
        };
        let fields = Vec::from_iter(self.1.iter().flat_map(|field| match field {
            Field::Text(string) => text(string),
            Field::Name(name, class) => text(&format!("{name}\0\x01{class}")),
            Field::Id(id) => [b"L", &id.to_le_bytes()[..]].concat(),
            Field::Real(real) => [b"D", &real.to_le_bytes()[..]].concat(),
            Field::Integers(items) => {
                array(b'i', items.len(), items.iter().flat_map(|item| item.to_le_bytes()).collect())
            }
            Field::Reals(items) => {
                array(b'd', items.len(), items.iter().flat_map(|item| item.to_le_bytes()).collect())
            }
        }));
        let start = out.len();
        out.extend(
            [words(&[0, self.1.len(), fields.len()]), vec![self.0.len() as u8], self.0.into(), fields]
                .concat(),
        );
        self.2.iter().for_each(|child| child.binary(out));
        out.extend(&[0; 13][..13 * usize::from(!self.2.is_empty())]);
        let end = words(&[out.len()]);
        out[start..start + 4].copy_from_slice(&end);
    }
}

/// FBX in centimetres, with the cube at `/box`, three along x, shown at level 3 and with its corners kept.
pub fn fbx(is_binary: bool) -> Vec<u8> {
    use Field::{Id, Integers, Name, Real, Reals, Text};
    let cube = cube();
    let leaf = |name, field| Node(name, vec![field], Vec::new());
    let indices = cube.topology().indices();
    let side = |ends: [u32; 2]| {
        (0..24).find(|&c| [indices[c], indices[c & !3 | (c + 1) & 3]] == ends).unwrap() as i32
    };
    let layer = |name, mapping, values: Node| {
        Node(
            name,
            vec![Id(0)],
            vec![
                leaf("MappingInformationType", Text(mapping)),
                leaf("ReferenceInformationType", Text("Direct")),
                values,
            ],
        )
    };
    let geometry = vec![
        leaf("Vertices", Reals(cube.positions().as_flattened().iter().map(|&x| x.into()).collect())),
        leaf(
            "PolygonVertexIndex",
            Integers(
                indices
                    .iter()
                    .zip(0..)
                    .map(|(&v, c)| if c % 4 == 3 { !(v as i32) } else { v as i32 })
                    .collect(),
            ),
        ),
        leaf("Edges", Integers(vec![side([0, 1]), side([1, 3])])),
        leaf("Smoothness", Id(3)),
        leaf("PreviewDivisionLevels", Id(3)),
        leaf("BoundaryRule", Id(1)),
        layer("LayerElementEdgeCrease", "ByEdge", leaf("EdgeCrease", Reals(vec![0.25; 2]))),
        layer(
            "LayerElementVertexCrease",
            "ByVertice",
            leaf("VertexCrease", Reals((0..8).map(|vertex| f64::from(vertex == 7)).collect())),
        ),
    ];
    let property = |name, kind, values: [f64; 3]| {
        let fields = [Text(name), Text(kind), Text(""), Text("A")].into_iter().chain(values.map(Real));
        vec![Node("Properties70", Vec::new(), vec![Node("P", fields.collect(), Vec::new())])]
    };
    let objects = vec![
        Node("Geometry", vec![Id(1), Name("", "Geometry"), Text("Mesh")], geometry),
        Node(
            "Model",
            vec![Id(2), Name("box", "Model"), Text("Mesh")],
            property("Lcl Translation", "Lcl Translation", [3.0, 0.0, 0.0]),
        ),
        Node(
            "Material",
            vec![Id(3), Name("paint", "Material"), Text("")],
            property("DiffuseColor", "Color", [1.0, 0.5, 0.0]),
        ),
    ];
    let connections =
        [[2, 0], [1, 2], [3, 2]].map(|[from, to]| Node("C", vec![Text("OO"), Id(from), Id(to)], Vec::new()));
    let nodes = [Node("Objects", Vec::new(), objects), Node("Connections", Vec::new(), connections.into())];
    if !is_binary {
        return format!("; FBX 7.4.0 project file\n{}", joined(nodes.iter().map(Node::text), ""))
            .into_bytes();
    }
    let mut bytes = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &7400u32.to_le_bytes()].concat();
    nodes.iter().for_each(|node| node.binary(&mut bytes));
    [bytes, vec![0; 13]].concat()
}

/// One file of each kind, with its name.
pub fn all() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("text.stl", stl_text().into()),
        ("binary.stl", stl_binary()),
        ("text.ply", ply("ascii")),
        ("little.ply", ply("binary_little_endian")),
        ("big.ply", ply("binary_big_endian")),
        ("text.fbx", fbx(false)),
        ("binary.fbx", fbx(true)),
        ("nodes.glb", glb()),
        ("stage.usda", usda().into()),
    ]
}
