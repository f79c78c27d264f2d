//! A folder to run the command in, and ways to look at what it writes that do not go through its own readers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use glam::{DAffine3, DQuat, DVec3};
use planish_assets::{CUBE, JUG};
use serde_json::Value;

pub struct Folder(pub tempfile::TempDir);

/// A unit square with UVs, whose material `paint` is in `library`.
pub fn square(library: &str) -> String {
    format!(
        "mtllib {library}\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl paint\nf 1/1 2/2 3/3 4/4\n"
    )
}

#[track_caller]
pub fn expect(output: Output, status: i32, message: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && said.contains(message), "{}: {said}", output.status);
}

#[track_caller]
pub fn assert_bounds(points: &[DVec3], [low, high]: [[f64; 3]; 2], tolerance: f64) {
    let found = [DVec3::min, DVec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap());
    assert!(
        found[0].abs_diff_eq(low.into(), tolerance) && found[1].abs_diff_eq(high.into(), tolerance),
        "{found:?}"
    );
}

impl Folder {
    /// With `cube.obj` and `jug.obj`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("cube.obj", CUBE);
        folder.write("jug.obj", JUG);
        folder
    }

    /// With the files of a folder under `tests` too.
    pub fn with_those_of(name: &str) -> Self {
        let folder = Self::new();
        for entry in
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name).read_dir().unwrap().flatten()
        {
            fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// A PNG file of one colour.
    pub fn write_image(&self, name: &str, color: [u8; 3]) {
        self.write(name, "");
        image::RgbImage::from_pixel(2, 2, color.into()).save(self.path(name)).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    pub fn run(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_planish"));
        command.current_dir(&self.0).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.args(arguments.split_whitespace()).output().unwrap()
    }

    /// Runs `planish subdivide`, which must succeed, and gives what it says.
    #[track_caller]
    pub fn subdivide(&self, arguments: &str) -> String {
        let output = self.run(&format!("subdivide {arguments}"));
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(output.status.success(), "{arguments}: {said}");
        said
    }

    /// Runs a script in which `$0` is the command.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Output {
        let arguments = ["-o", "pipefail", "-c", script, env!("CARGO_BIN_EXE_planish")];
        Command::new("bash").current_dir(&self.0).args(arguments).output().unwrap()
    }

    /// The rows of numbers that a command prints as CSV.
    pub fn table(&self, arguments: &str) -> Vec<Vec<f64>> {
        let output = self.run(arguments);
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        let row = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
        str::from_utf8(&output.stdout).unwrap().lines().skip(1).map(row).collect()
    }

    pub fn info(&self, name: &str) -> Value {
        serde_json::from_slice(&self.run(&format!("info --json {name}")).stdout).unwrap()
    }

    pub fn obj_vertices(&self, name: &str) -> Vec<DVec3> {
        let point = |rest: &str| {
            DVec3::from_slice(&Vec::from_iter(rest.split(' ').map(|word| word.parse().unwrap())))
        };
        self.read(name).lines().filter_map(|line| line.strip_prefix("v ")).map(point).collect()
    }

    /// Three for each triangle.
    pub fn stl_corners(&self, name: &str) -> Vec<DVec3> {
        let bytes = fs::read(self.path(name)).unwrap();
        let numbers = bytes[84..].chunks(50).flat_map(|record| record[12..48].as_chunks().0);
        let numbers = Vec::from_iter(numbers.map(|&bytes| f64::from(f32::from_le_bytes(bytes))));
        numbers.chunks(3).map(DVec3::from_slice).collect()
    }

    /// Converts a file to GLB with some more arguments.
    #[track_caller]
    pub fn as_glb(&self, arguments: &str) -> Glb {
        let level = if arguments.contains("-l ") { "" } else { "-l 0" };
        self.subdivide(&format!("{arguments} {level} -o out.glb"));
        self.glb("out.glb")
    }

    pub fn glb(&self, name: &str) -> Glb {
        let bytes = fs::read(self.path(name)).unwrap();
        let (json, rest) =
            bytes[20..].split_at(u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize);
        Glb { json: serde_json::from_slice(json).unwrap(), binary: rest[8..].to_vec() }
    }

    /// Writes a GLB file, which may have been changed.
    pub fn write_glb(&self, name: &str, glb: &Glb) {
        let mut json = glb.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let [version, total, first, second] =
            [2, 28 + json.len() + glb.binary.len(), json.len(), glb.binary.len()]
                .map(|n| (n as u32).to_le_bytes());
        self.write(
            name,
            [&b"glTF"[..], &version, &total, &first, b"JSON", &json, &second, b"BIN\0", &glb.binary].concat(),
        );
    }
}

#[derive(Clone)]
pub struct Glb {
    pub json: Value,
    pub binary: Vec<u8>,
}

/// A primitive in its place.
pub struct Piece<'a> {
    pub node: &'a Value,
    pub primitive: &'a Value,
    pub material: &'a Value,
    pub points: Vec<DVec3>,
}

pub fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().into_iter().flatten().map(|number| number.as_f64().unwrap()).collect()
}

impl Piece<'_> {
    pub fn color(&self) -> Vec<f64> {
        // One that is left out is white.
        self.material["pbrMetallicRoughness"].get("baseColorFactor").map_or(vec![1.0; 4], numbers)
    }

    pub fn middle(&self) -> DVec3 {
        self.points.iter().sum::<DVec3>() / self.points.len() as f64
    }
}

impl Glb {
    pub fn item(&self, list: &str, index: &Value) -> &Value {
        &self.json[list][index.as_u64().unwrap() as usize]
    }

    pub fn view(&self, index: &Value) -> &[u8] {
        let [start, length] = ["byteOffset", "byteLength"]
            .map(|key| self.item("bufferViews", index)[key].as_u64().unwrap_or(0));
        &self.binary[start as usize..][..length as usize]
    }

    /// So many values of a view, as an accessor or one of its sparse parts has them.
    fn stored(&self, source: &Value, component: &Value, [count, width]: [usize; 2]) -> Vec<f64> {
        let (size, number): (usize, fn(&[u8]) -> f64) = match component.as_u64().unwrap() {
            5121 => (1, |bytes| bytes[0].into()),
            5123 => (2, |bytes| u16::from_le_bytes(*bytes.first_chunk().unwrap()).into()),
            5125 => (4, |bytes| u32::from_le_bytes(*bytes.first_chunk().unwrap()).into()),
            _ => (4, |bytes| f32::from_le_bytes(*bytes.first_chunk().unwrap()).into()),
        };
        let Some(view) = source.get("bufferView") else { return vec![0.0; count * width] };
        let stride = self.item("bufferViews", view)["byteStride"]
            .as_u64()
            .map_or(size * width, |stride| stride as usize);
        let bytes = &self.view(view)[source["byteOffset"].as_u64().unwrap_or(0) as usize..];
        (0..count * width).map(|slot| number(&bytes[slot / width * stride + slot % width * size..])).collect()
    }

    /// The numbers of an accessor that is not normalised.
    pub fn floats(&self, accessor: &Value) -> Vec<f64> {
        let accessor = self.item("accessors", accessor);
        let width = match accessor["type"].as_str().unwrap() {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector[3..].parse().unwrap(),
        };
        let count = |of: &Value| of["count"].as_u64().unwrap() as usize;
        let mut numbers = self.stored(accessor, &accessor["componentType"], [count(accessor), width]);
        if let Some(sparse) = accessor.get("sparse") {
            let places =
                self.stored(&sparse["indices"], &sparse["indices"]["componentType"], [count(sparse), 1]);
            let values = self.stored(&sparse["values"], &accessor["componentType"], [count(sparse), width]);
            for (place, value) in places.into_iter().zip(values.chunks(width)) {
                numbers[place as usize * width..][..width].copy_from_slice(value);
            }
        }
        numbers
    }

    pub fn image(&self, texture: &Value) -> image::RgbaImage {
        let image = self.item("images", &self.item("textures", &texture["index"])["source"]);
        image::load_from_memory(self.view(&image["bufferView"])).unwrap().into_rgba8()
    }

    fn add_pieces<'a>(&'a self, node: &Value, parent: DAffine3, pieces: &mut Vec<Piece<'a>>) {
        let node = self.item("nodes", node);
        let part =
            |key: &str, usual: &[f64]| if node[key].is_null() { usual.to_vec() } else { numbers(&node[key]) };
        let world = parent
            * DAffine3::from_scale_rotation_translation(
                DVec3::from_slice(&part("scale", &[1.0; 3])),
                DQuat::from_slice(&part("rotation", &[0.0, 0.0, 0.0, 1.0])),
                DVec3::from_slice(&part("translation", &[0.0; 3])),
            );
        let primitives = node.get("mesh").and_then(|mesh| self.item("meshes", mesh)["primitives"].as_array());
        for primitive in primitives.into_iter().flatten() {
            let positions = self.floats(&primitive["attributes"]["POSITION"]);
            let points =
                positions.chunks(3).map(|point| world.transform_point3(DVec3::from_slice(point))).collect();
            pieces.push(Piece {
                node,
                primitive,
                material: self.item("materials", &primitive["material"]),
                points,
            });
        }
        for child in node["children"].as_array().into_iter().flatten() {
            self.add_pieces(child, world, pieces);
        }
    }

    pub fn pieces(&self) -> Vec<Piece<'_>> {
        let mut pieces = Vec::new();
        for node in self.json["scenes"][0]["nodes"].as_array().unwrap() {
            self.add_pieces(node, DAffine3::IDENTITY, &mut pieces);
        }
        pieces
    }

    pub fn points(&self) -> Vec<DVec3> {
        self.pieces().into_iter().flat_map(|piece| piece.points).collect()
    }

    pub fn triangle_count(&self) -> u64 {
        let count = |piece: &Piece| {
            self.item("accessors", &piece.primitive["indices"])["count"].as_u64().unwrap() / 3
        };
        self.pieces().iter().map(count).sum()
    }

    /// The colour of the first vertex: its own, times its material's.
    pub fn first_color(&self) -> Vec<f64> {
        let piece = &self.pieces()[0];
        let mut color = piece.color();
        let of_vertex = piece.primitive["attributes"]
            .get("COLOR_0")
            .map(|colors| self.floats(colors))
            .unwrap_or_default();
        color.iter_mut().zip(of_vertex.into_iter().take(3)).for_each(|(channel, tint)| *channel *= tint);
        color
    }

    pub fn first_material(&self) -> &Value {
        self.pieces()[0].material
    }
}
