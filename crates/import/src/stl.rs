//! STL: triangles that share nothing, as text or binary.

use glam::DVec3;
use planish_mesh::{Assembly, Labels, Problem};

use crate::context::{Context, malformed};
use crate::format::binary_stl_size;
use crate::polygons::Polygons;
use crate::text::{at_line, lines, number, words};

pub(crate) fn parse(bytes: &[u8], context: &mut Context) -> Result<Assembly, Problem> {
    // A binary file may begin with "solid" too, but text has no such bytes as the count's highest.
    let start = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(512)]).0;
    let is_text = binary_stl_size(bytes) != Some(bytes.len() as u64)
        && !start.trim_end_matches(['\0', '\x1a']).chars().any(|c| c < '\t')
        && (bytes.len() < 84 || !bytes[80..84].ends_with(&[0]) || bytes.starts_with(b"\xff\xfe"));
    let mut polygons =
        if is_text { text(&encoding_rs::UTF_8.decode(bytes).0, context)? } else { binary(bytes, context)? };
    (polygons.indices, polygons.is_split) = ((0..polygons.positions.len() as u32).collect(), true);
    Ok(polygons.finish("the solid", context)?.into())
}

fn binary(bytes: &[u8], context: &mut Context) -> Result<Polygons, Problem> {
    let size = binary_stl_size(bytes).ok_or_else(|| malformed("this STL file is cut off in its header"))?;
    // Some programs never go back to fill in the count.
    let size = if size == 84 && (bytes.len() - 84).is_multiple_of(50) { bytes.len() } else { size as usize };
    let records = bytes.get(84..size).ok_or_else(|| {
        malformed(format!(
            "this STL file is cut off: it has {} of its {} triangles",
            (bytes.len() - 84) / 50,
            (size - 84) / 50
        ))
    })?;
    context.spend(records.len() as u64)?;
    let corners =
        records.chunks_exact(50).flat_map(|record| record[12..48].as_chunks::<4>().0.as_chunks::<3>().0);
    let positions = corners.map(|corner| corner.map(f32::from_le_bytes)).collect();
    Ok(Polygons { positions, sizes: vec![3; records.len() / 50], ..Polygons::default() })
}

fn text(text: &str, context: &mut Context) -> Result<Polygons, Problem> {
    let (mut polygons, mut points, mut first, mut is_open) = (Polygons::default(), Vec::new(), 0, true);
    context.spend(text.len() as u64 / 2)?;
    let mut all =
        lines(text, 1).flat_map(|(line, text)| words(text).map(move |word| (line, word))).peekable();
    while let Some((line, word)) = all.next() {
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        if is("vertex") {
            let mut next = || {
                all.next().map_or(Err(at_line(line, "this STL file is cut off")), |(line, word)| {
                    number(word, line, context)
                })
            };
            points.push(DVec3::new(next()?, next()?, next()?));
        } else if is("endloop") || is("endfacet") && points.len() > first {
            polygons.sizes.push((points.len() - std::mem::replace(&mut first, points.len())) as u32);
            polygons.face_labels.push((polygons.labels.len() as u32).wrapping_sub(1));
        } else if is("solid") || is("endsolid") || word.starts_with('#') {
            let name = std::iter::from_fn(|| {
                all.next_if(|next| next.0 == line && !next.1.eq_ignore_ascii_case("facet"))
            });
            let (name, mut labels) = (Vec::from_iter(name.map(|word| word.1)).join(" "), Labels::default());
            labels.object = (!name.is_empty()).then(|| name.into());
            polygons.labels.extend(is("solid").then_some(labels));
            is_open = is("solid") || is_open && !is("endsolid");
        } else if is("end") && all.next_if(|next| next.1.eq_ignore_ascii_case("solid")).is_some() {
            is_open = false;
        }
    }
    if polygons.labels.is_empty() && points.is_empty() {
        return Err(Problem::new("not-obj", "this is not STL: it has no solid"));
    } else if is_open || points.len() > first {
        return Err(malformed(format!(
            "this STL file is cut off after {} triangles: it has no endsolid",
            polygons.sizes.len()
        )));
    }
    polygons.set_positions(points.into_iter());
    Ok(polygons)
}
