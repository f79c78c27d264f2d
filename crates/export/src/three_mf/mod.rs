//! 3MF: a ZIP archive with an XML file of objects, their colours, and the places where they are built.

mod images;
mod painting;

use std::io::{self, Write};

use planish_mesh::{Asset, Mesh, Triangulator, printable};
use quick_xml::escape::escape;
use zip::write::SimpleFileOptions;

use self::images::Images;
pub use self::images::three_mf_image_bytes;
use self::painting::Painting;
use crate::blocks::write_blocks;
use crate::error::check_finite;
use crate::{Error, Loss, loss};

const CONTENT_TYPES: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
<Default Extension="png" ContentType="image/png"/>
<Default Extension="jpg" ContentType="image/jpeg"/>
</Types>
"#;
const MODEL: &str = "3D/3dmodel.model";
const MODEL_START: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<model unit="millimeter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02">
<metadata name="Application">Planish</metadata>
<resources>
"#;

/// Writes a model whose unit is the millimetre: each mesh once, with its colours and their textures, and an item for each of its places.
pub fn write_3mf(model: &Asset, mut out: impl Write + Send) -> Result<Vec<Loss>, Error> {
    write(model, &mut out)
}

fn write(model: &Asset, out: &mut (dyn Write + Send)) -> Result<Vec<Loss>, Error> {
    /// No triangle, with its share of the vertices, colours and UVs, has more text.
    const MOST_PER_TRIANGLE: u64 = 700;
    if model.face_count() == 0 {
        return Err(Error::Empty { format: "3MF", needs: "a face" });
    }
    for prototype in &model.prototypes {
        check_finite(&prototype.mesh)?;
    }
    // Some slicers cannot read the 64-bit form of ZIP, so only a file that may need it gets it.
    let is_large =
        MOST_PER_TRIANGLE * model.each_once(|mesh| mesh.topology().triangle_count() as u64) > u32::MAX.into();
    let options = SimpleFileOptions::default().compression_level(Some(1));
    let mut archive = zip::ZipWriter::new_stream(out);
    archive.start_file(MODEL, options.large_file(is_large)).map_err(io::Error::from)?;
    let mut text = io::BufWriter::new(&mut archive);
    let mut images = Images::default();
    let losses = write_model(model, &mut images, &mut text)?;
    text.into_inner().map_err(io::IntoInnerError::into_error)?;
    let mut add = |name: &str, bytes: &[u8], options: SimpleFileOptions| {
        archive.start_file(name, options).map_err(io::Error::from)?;
        archive.write_all(bytes)
    };
    add("[Content_Types].xml", CONTENT_TYPES.as_bytes(), options)?;
    add("_rels/.rels", relationships("3dmodel", [MODEL]).as_bytes(), options)?;
    if !images.files.is_empty() {
        let names = images.files.iter().map(|(name, _)| name.as_str());
        add("3D/_rels/3dmodel.model.rels", relationships("3dtexture", names).as_bytes(), options)?;
    }
    for (name, bytes) in &images.files {
        add(name, bytes, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored))?;
    }
    archive.finish().map_err(io::Error::from)?.flush()?;
    Ok(losses)
}

/// A name as the value of an attribute. XML has no way to hold a control character.
fn quoted(name: &str) -> String {
    escape(printable(name).replace(['\u{fffe}', '\u{ffff}'], "?")).into_owned()
}

/// The list of the files of one kind that a package, or a model in it, uses.
fn relationships<'a>(kind: &str, files: impl IntoIterator<Item = &'a str>) -> String {
    let mut text = r#"<?xml version="1.0" encoding="UTF-8"?>
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
"#
    .to_owned();
    for (number, file) in files.into_iter().enumerate() {
        text += &format!(
            "<Relationship Id=\"r{number}\" Target=\"/{file}\" Type=\"http://schemas.microsoft.com/3dmanufacturing/2013/01/{kind}\"/>\n"
        );
    }
    text + "</Relationships>\n"
}

/// Numbers the resources of a model: its objects, its images and its groups of colours.
#[derive(Default)]
struct Ids(u32);

impl Ids {
    fn next(&mut self) -> u32 {
        self.0 += 1;
        self.0
    }
}

fn write_model(model: &Asset, images: &mut Images, out: &mut (dyn Write + Send)) -> io::Result<Vec<Loss>> {
    let mut losses = Vec::new();
    let mut ids = Ids::default();
    let mut objects = Vec::new();
    out.write_all(MODEL_START.as_bytes())?;
    for prototype in &model.prototypes {
        let mesh = &prototype.mesh;
        losses.extend(loss::of(mesh, &[Loss::Attributes, Loss::Elements, Loss::Tags]));
        if mesh.topology().face_count() > 0 {
            let painting = Painting::write(mesh, &mut ids, images, &mut losses, out)?;
            let id = ids.next();
            let name = prototype.instances.first().map_or("", |node| node.name());
            write_object(mesh, &painting, id, name, out)?;
            objects.push((prototype, id));
        }
    }
    writeln!(out, "</resources>\n<build>")?;
    for (prototype, id) in objects {
        for node in &prototype.instances {
            let matrix = node.to_world(&prototype.mesh).to_cols_array().map(|x| x.to_string()).join(" ");
            writeln!(out, r#"<item objectid="{id}" transform="{matrix}"/>"#)?;
        }
    }
    writeln!(out, "</build>\n</model>")?;
    let mut seen = std::collections::HashSet::new();
    losses.retain(|loss| seen.insert(loss.clone()));
    Ok(losses)
}

fn write_object(
    mesh: &Mesh,
    painting: &Painting,
    id: u32,
    name: &str,
    out: &mut (dyn Write + Send),
) -> io::Result<()> {
    let topology = mesh.topology();
    let paint =
        painting.usual_group().map(|group| format!(r#" pid="{group}" pindex="0""#)).unwrap_or_default();
    writeln!(out, r#"<object id="{id}" type="model" name="{}"{paint}><mesh><vertices>"#, quoted(name))?;
    write_blocks(mesh.positions().len(), out, |vertices, bytes| {
        let mut digits = zmij::Buffer::new();
        for position in &mesh.positions()[vertices] {
            for (start, &number) in [r#"<vertex x=""#, r#"" y=""#, r#"" z=""#].into_iter().zip(position) {
                bytes.extend_from_slice(start.as_bytes());
                bytes.extend_from_slice(digits.format_finite(number).as_bytes());
            }
            bytes.extend_from_slice(b"\"/>\n");
        }
    })?;
    writeln!(out, "</vertices><triangles>")?;
    write_blocks(topology.face_count(), out, |faces, bytes| {
        let mut triangulator = Triangulator::default();
        for face in faces {
            let part = crate::paint::part_of(mesh, face);
            triangulator.split(topology, mesh.positions(), face, |corners| {
                let [a, b, c] = corners.map(|corner| topology.indices()[corner]);
                // The format forbids a triangle that has a vertex twice.
                if a == b || b == c || c == a {
                    return;
                }
                // Writing to a vector cannot fail.
                _ = write!(bytes, r#"<triangle v1="{a}" v2="{b}" v3="{c}""#);
                _ = painting.write_attributes(part, corners, bytes);
                bytes.extend_from_slice(b"/>\n");
            });
        }
    })?;
    writeln!(out, "</triangles></mesh></object>")
}
