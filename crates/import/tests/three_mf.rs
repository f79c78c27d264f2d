//! 3MF as slicers save it.

use std::io::{Cursor, Write};

use planish_import::Imported;
use planish_mesh::{Code, Problem, TextureSlot, Wrap};

const RELATIONSHIPS: &str = r#"<Relationships>
<Relationship Target="/Metadata/plate.png" Type="http://schemas.openxmlformats.org/package/2006/relationships/metadata/thumbnail"/>
<Relationship Target="/3D/Plate.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>"#;
const PLATE: &str = r#"<model unit="inch" xmlns:p="p"><resources>
<object id="1" name="pair"><components>
<component p:path="/3D/Objects/sail.model" objectid="1"/>
<component p:path="/3D/Objects/sail.model" objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 5"/>
</components></object>
</resources><build><item objectid="1" transform="2 0 0 0 2 0 0 0 2 100 0 0"/></build></model>"#;
const SAIL: &str = r##"<model xmlns:m="m"><resources>
<m:colorgroup id="7"><m:color color="#FF0000"/><m:color color="#00ff00ff"/></m:colorgroup>
<object id="1" name="sail" pid="7" pindex="0"><mesh>
<vertices><vertex x="0" y="0" z="0"/><vertex z="0" y="0" x="3e0"/><vertex x='0' y=' 1 ' z='0'></vertex></vertices>
<triangles><triangle v1="0" v2="1" v3="2" p1="0" p2="1" p3="0"/></triangles>
</mesh></object></resources><build/></model>"##;

fn read(plate: &[u8], sail: &[u8]) -> Result<Imported, Problem> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [
        ("_rels/.rels", RELATIONSHIPS.as_bytes()),
        ("3d/plate.model", plate),
        ("3D/Objects/sail.model", sail),
        ("3D/Textures/canvas.png", b"pixels"),
    ] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    planish_import::parse(&archive.finish().unwrap().into_inner(), "plate.3MF".as_ref(), &Default::default())
}

#[test]
fn objects_are_built_from_those_of_other_files_in_any_encoding() {
    let utf16: Vec<u8> = format!("\u{feff}{SAIL}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for sail in [SAIL.into(), format!("\u{feff}{}", SAIL.replace('\n', "\r\n")).into_bytes(), utf16] {
        let asset = read(PLATE.as_bytes(), &sail).unwrap().asset;
        assert_eq!(asset.meters_per_unit, Some(0.0254));
        assert_eq!(asset.bounds(), Some([[98.0, 0.0, 0.0], [106.0, 6.0, 10.0]]));
        let [sail] = &asset.prototypes[..] else { panic!("it is read once") };
        assert_eq!(sail.instances[1].path(), "/pair/sail");
        assert_eq!(sail.mesh.colors().unwrap(), [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]]);
    }
}

#[test]
fn a_texture_is_read_alone_or_as_the_top_layer() {
    let groups = r#"<m:texture2d id="3" path="/3D/textures/Canvas.png" tilestyleu="Mirror"/>
<m:texture2dgroup id="4" texid="3"><m:tex2coord u="0.25" v="1"/><m:tex2coord u="2" v="0"/></m:texture2dgroup>"#;
    let layers = r#"<m:multiproperties id="5" pids="7 4"><m:multi pindices="1"/><m:multi pindices="0 1"/></m:multiproperties>"#;
    for (group, layers, warnings) in [(4, "", 0), (5, layers, 1)] {
        let sail = SAIL
            .replace("<object", &format!("{groups}{layers}<object"))
            .replace("pid=\"7\"", &format!("pid=\"{group}\""));
        let read = read(PLATE.as_bytes(), sail.as_bytes()).unwrap();
        let mesh = &read.asset.prototypes[0].mesh;
        let uvs = [0, 1, 2].map(|corner| mesh.uvs().unwrap().at(mesh.topology(), corner).unwrap());
        assert_eq!((uvs, read.warnings.len()), ([[0.25, 1.0], [2.0, 0.0], [0.25, 1.0]], warnings));
        let texture = &mesh.materials()[0].textures[&TextureSlot::Diffuse];
        assert_eq!((&*texture.packed[0].bytes, texture.wrap), (&b"pixels"[..], [Wrap::Mirror, Wrap::Repeat]));
    }
}

#[test]
fn a_damaged_file_is_an_error() {
    let code = |plate: &str, sail: &str| read(plate.as_bytes(), sail.as_bytes()).unwrap_err().code;
    assert_eq!(code(PLATE, &SAIL.replace("v3=\"2\"", "v3=\"3\"")), Code::BadIndex);
    assert_eq!(code(PLATE, &SAIL.replace("3e0", "3,5")), Code::Malformed);
    assert_eq!(code(&PLATE.replace("p:path=\"/3D/Objects/sail.model\"", ""), SAIL), Code::Malformed);
    for end in 0..SAIL.len() {
        assert_eq!(code(PLATE, &SAIL[..end]), Code::Malformed, "cut at {end}");
    }
}
