//! 3MF: a ZIP archive with an XML file of objects, their colours, and the places where they are built.

use std::io::{self, Write};

use planish_mesh::{Asset, Material, Mesh, Triangulator, printable, srgb_color};
use quick_xml::escape::escape;
use zip::write::SimpleFileOptions;

use crate::blocks::write_blocks;
use crate::error::check_finite;
use crate::{Error, Loss, loss};

const CONTENT_TYPES: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
</Types>
"#;
const RELATIONSHIPS: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="model" Target="/3D/3dmodel.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>
"#;
const MODEL_START: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<model unit="millimeter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02">
<metadata name="Application">Planish</metadata>
<resources>
"#;
/// For the faces that have no material, in an object whose others do.
const PLAIN: [f32; 3] = [0.8; 3];

/// Writes a model whose unit is the millimetre: each mesh once, with its colours, and an item for each of its places.
pub fn write_3mf(model: &Asset, mut out: impl Write + Send) -> Result<Vec<Loss>, Error> {
    write(model, &mut out)
}

fn write(model: &Asset, out: &mut (dyn Write + Send)) -> Result<Vec<Loss>, Error> {
    /// No triangle, with its share of the vertices and their colours, has more text.
    const MOST_PER_TRIANGLE: u64 = 500;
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
    archive.start_file("3D/3dmodel.model", options.large_file(is_large)).map_err(io::Error::from)?;
    let mut text = io::BufWriter::new(&mut archive);
    let losses = write_model(model, &mut text)?;
    text.into_inner().map_err(io::IntoInnerError::into_error)?;
    for (name, text) in [("[Content_Types].xml", CONTENT_TYPES), ("_rels/.rels", RELATIONSHIPS)] {
        archive.start_file(name, options).map_err(io::Error::from)?;
        archive.write_all(text.as_bytes())?;
    }
    archive.finish().map_err(io::Error::from)?.flush()?;
    Ok(losses)
}

/// A name as the value of an attribute. XML has no way to hold a control character.
fn quoted(name: &str) -> String {
    escape(printable(name).replace(['\u{fffe}', '\u{ffff}'], "?")).into_owned()
}

fn hexadecimal([red, green, blue]: [f32; 3], opacity: f32) -> String {
    let [red, green, blue, alpha] = [red, green, blue, opacity].map(|share| (255.0 * share).round() as u8);
    format!("#{red:02X}{green:02X}{blue:02X}{alpha:02X}")
}

fn write_model(model: &Asset, out: &mut (dyn Write + Send)) -> io::Result<Vec<Loss>> {
    let solids = model.prototypes.iter().filter(|prototype| prototype.mesh.topology().face_count() > 0);
    // Each object has an even number, and its colours the one before.
    let numbered = solids.zip((2..).step_by(2));
    out.write_all(MODEL_START.as_bytes())?;
    for (prototype, id) in numbered.clone() {
        let name = prototype.instances.first().map_or("", |node| node.name());
        write_object(&prototype.mesh, id, name, out)?;
    }
    writeln!(out, "</resources>\n<build>")?;
    for (prototype, id) in numbered {
        for node in &prototype.instances {
            let matrix = node.to_world(&prototype.mesh).to_cols_array().map(|x| x.to_string()).join(" ");
            writeln!(out, r#"<item objectid="{id}" transform="{matrix}"/>"#)?;
        }
    }
    writeln!(out, "</build>\n</model>")?;

    let mut losses = Vec::new();
    for mesh in model.prototypes.iter().map(|prototype| &prototype.mesh) {
        let mut candidates = vec![Loss::Uvs, Loss::Attributes, Loss::Elements, Loss::Tags];
        // A triangle has a material or colours, and not both.
        candidates.extend(mesh.colors().map(|_| Loss::Materials));
        candidates.retain(|loss| !losses.contains(loss));
        losses.extend(loss::of(mesh, &candidates));
    }
    Ok(losses)
}

/// Writes the group that a mesh's triangles take their colours from, if they have any.
fn write_colors(mesh: &Mesh, id: usize, out: &mut (dyn Write + Send)) -> io::Result<bool> {
    if let Some(colors) = mesh.colors() {
        writeln!(out, r#"<m:colorgroup id="{id}">"#)?;
        for &color in colors {
            writeln!(out, r#"<m:color color="{}"/>"#, hexadecimal(color, 1.0))?;
        }
        writeln!(out, "</m:colorgroup>")?;
    } else if mesh.parts().iter().any(|part| part.labels.material.is_some()) {
        writeln!(out, r#"<basematerials id="{id}">"#)?;
        let plain =
            mesh.parts().iter().any(|part| part.labels.material.is_none()).then(|| Material::new("plain"));
        for material in mesh.materials().iter().chain(&plain) {
            let color =
                hexadecimal(srgb_color(material.diffuse.unwrap_or(PLAIN)), material.opacity.unwrap_or(1.0));
            writeln!(out, r#"<base name="{}" displaycolor="{color}"/>"#, quoted(&material.name))?;
        }
        writeln!(out, "</basematerials>")?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

fn write_object(mesh: &Mesh, id: usize, name: &str, out: &mut (dyn Write + Send)) -> io::Result<()> {
    let topology = mesh.topology();
    let has_colors = write_colors(mesh, id - 1, out)?;
    let paint = if has_colors { format!(r#" pid="{}" pindex="0""#, id - 1) } else { String::new() };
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
            let part = &mesh.parts()[mesh.parts().partition_point(|part| part.faces.end <= face)];
            let material = part.labels.material.unwrap_or(mesh.materials().len() as u32);
            triangulator.split(topology, mesh.positions(), face, |corners| {
                let [a, b, c] = corners.map(|corner| topology.indices()[corner]);
                // The format forbids a triangle that has a vertex twice.
                if a == b || b == c || c == a {
                    return;
                }
                let paint = if mesh.colors().is_some() {
                    format!(r#" pid="{}" p1="{a}" p2="{b}" p3="{c}""#, id - 1)
                } else if has_colors {
                    format!(r#" pid="{}" p1="{material}""#, id - 1)
                } else {
                    String::new()
                };
                // Writing to a vector cannot fail.
                _ = writeln!(bytes, r#"<triangle v1="{a}" v2="{b}" v3="{c}"{paint}/>"#);
            });
        }
    })?;
    writeln!(out, "</triangles></mesh></object>")
}
