//! MTL files, and the ways in which people save the same two files.

use std::fs;
use std::path::Path;

use planish_mesh::{Code, Material, TextureSlot};
use planish_obj::Obj;

const OBJ: &str = "mtllib skin.mtl\nv 0 0 0\nv 1.5 0 0\nv 0 1e-1 0\nvt 0 1\nvn 0 0 1\nusemtl 7\ns 1\n\
                   f 1/1/1 2/1/1 3/1/1\nt crease 2/1/0 0 1 2\n";
const MTL: &str =
    "newmtl 7\nKd 0.5 0.25 1\nNs 250\nTr 0.25\nPm 1\nmap_Kd -s 2 3 1 -clamp on maps\\old oak.png\n";

fn read(folder: &Path, obj: &[u8], mtl: &[u8]) -> Obj {
    fs::create_dir_all(folder.join("Maps")).unwrap();
    for (name, bytes) in [("a.obj", obj), ("skin.mtl", mtl), ("Maps/Old Oak.png", b"")] {
        fs::write(folder.join(name), bytes).unwrap();
    }
    planish_obj::read(folder.join("a.obj")).unwrap()
}

#[test]
fn a_material_has_its_values_and_finds_its_texture() {
    let folder = tempfile::tempdir().unwrap();
    let obj = read(folder.path(), OBJ.as_bytes(), MTL.as_bytes());
    let Material { diffuse, shininess, opacity, metallic, textures, .. } = &obj.mesh.materials()[0];
    assert_eq!(
        (*diffuse, [*shininess, *opacity, *metallic]),
        (Some([0.5, 0.25, 1.0]), [250., 0.75, 1.].map(Some))
    );
    let texture = &textures[&TextureSlot::Diffuse];
    assert!(
        texture.path.is_file()
            && texture.wrap == [planish_mesh::Wrap::Clamp; 2]
            && texture.scale == [2.0, 3.0]
    );
    assert_eq!(obj.warnings, []);
}

#[test]
fn line_ends_encodings_spacing_and_case_change_nothing() {
    let variants: [fn(&str) -> Vec<u8>; 11] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace('\n', "\r\r\n").into(),
        |text| text.replace('\n', "  \n\n\t").into(),
        |text| text.replace('\n', " # a note\n").into(),
        |text| text.replace(' ', " \t").replace("old \t", "old ").into(),
        |text| text.trim_end().into(),
        |text| text.to_uppercase().into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let folder = tempfile::tempdir().unwrap();
    let clean = format!("{:?}", read(folder.path(), OBJ.as_bytes(), MTL.as_bytes()));
    for (number, variant) in variants.iter().enumerate() {
        assert_eq!(
            format!("{:?}", read(folder.path(), &variant(OBJ), &variant(MTL))),
            clean,
            "variant {number}"
        );
    }
}

#[test]
fn what_is_missing_or_is_no_regular_file_is_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let codes = |obj: &str, mtl: &str| {
        read(folder.path(), obj.as_bytes(), mtl.as_bytes())
            .warnings
            .iter()
            .map(|w| w.code)
            .collect::<Vec<_>>()
    };
    for library in ["gone.mtl", "Maps", "/dev/zero"] {
        assert_eq!(codes(&OBJ.replace("skin.mtl", library), MTL), [Code::MissingLibrary]);
    }
    assert_eq!(codes(OBJ, "newmtl 8\n"), [Code::MissingMaterial]);
    assert_eq!(codes(OBJ, "newmtl 7\nmap_Kd https://example.invalid/a.png\n"), [Code::MissingTexture]);
}

#[test]
fn materials_written_to_another_folder_read_back_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let mesh = read(&folder.path().join("in"), OBJ.as_bytes(), MTL.as_bytes()).mesh;
    let [library, path] = ["b.mtl", "b.obj"].map(|name| folder.path().join(name));
    planish_obj::write_mtl(mesh.materials(), folder.path(), fs::File::create(&library).unwrap()).unwrap();
    planish_obj::write_with_libraries(&mesh, &[library], folder.path(), fs::File::create(&path).unwrap())
        .unwrap();
    assert_eq!(planish_obj::read(path).unwrap().mesh.materials(), mesh.materials());
}
