//! STL: triangles that share nothing, as text or binary.

use glam::DVec3;
use planish_mesh::{Asset, Code, Labels, NO_INDEX, Problem, binary_stl_size};

use crate::context::{Context, malformed};

use crate::polygons::{Indexed, Polygons};
use crate::text::{at_line, lines, number, words};

pub(crate) fn parse(bytes: &[u8], context: &mut Context) -> Result<Asset, Problem> {
    // A binary file may begin with "solid" too, but text has no such bytes as the count's highest.
    let start = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(512)]).0;
    let is_text = binary_stl_size(bytes) != Some(bytes.len() as u64)
        && !start.trim_end_matches(['\0', '\x1a']).chars().any(|c| c < '\t')
        && (bytes.len() < 84 || !bytes[80..84].ends_with(&[0]) || bytes.starts_with(b"\xff\xfe"));
    let mut polygons =
        if is_text { text(&encoding_rs::UTF_8.decode(bytes).0, context)? } else { binary(bytes, context)? };
    polygons.indices = (0..polygons.positions.len() as u32).collect();
    polygons.is_split = true;
    Ok(polygons.finish_apart("the solid", context)?.into())
}

/// A facet: its normal, its three corners, and two bytes that may be its colour.
type Record = [u8; 50];

/// The count follows 80 bytes of words.
const HEADER_BYTES: usize = 84;

fn binary(bytes: &[u8], context: &mut Context) -> Result<Polygons, Problem> {
    let size = binary_stl_size(bytes).ok_or_else(|| malformed("this STL file is cut off in its header"))?;
    let (header, body) = bytes.split_at(HEADER_BYTES);
    let (records, rest): (&[Record], _) = body.as_chunks();
    let count = (size as usize - HEADER_BYTES) / size_of::<Record>();
    if count > records.len() {
        return Err(malformed(format!(
            "this STL file is cut off: it has {} of its {count} triangles",
            records.len()
        )));
    }
    let records = &records[..count + uncounted(&records[count..], rest.is_empty())];
    context.spend(size_of_val(records) as u64)?;
    Ok(Polygons {
        positions: records.iter().flat_map(|record| vectors(record).into_iter().skip(1)).collect(),
        sizes: vec![3; records.len()],
        colors: colors(header, records),
        ..Polygons::default()
    })
}

/// Its normal and its corners.
fn vectors(record: &Record) -> [[f32; 3]; 4] {
    let numbers = record.as_chunks::<4>().0;
    std::array::from_fn(|vector| std::array::from_fn(|axis| f32::from_le_bytes(numbers[3 * vector + axis])))
}

/// How many of the records past the count are triangles. Some programs never go back to mend the count, and others
/// end the file with padding or with notes. `is_whole` says that the file ends with a record.
fn uncounted(records: &[Record], is_whole: bool) -> usize {
    let is_triangle = |record: &&Record| {
        let is_text = record.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
        let [normal, corners @ ..] = vectors(record);
        let length = glam::Vec3::from(normal).length();
        let is_normal = length == 0.0 || (length - 1.0).abs() < 0.01;
        corners.as_flattened().iter().all(|x| x.is_finite()) && (is_normal || is_whole && !is_text)
    };
    let triangles = &records[..records.iter().take_while(is_triangle).count()];
    let is_padding = |record: &&Record| record.iter().all(|&byte| byte == record[0]);
    triangles.len() - triangles.iter().rev().take_while(is_padding).count()
}

/// The facets' colours, of five bits a channel. Materialise's programs put `COLOR=` and the part's colour in the
/// header, have red lowest, and set the top bit on a facet that has none of its own. VisCAM and SolidView have blue
/// lowest, and set it on one that has.
fn colors(header: &[u8], records: &[Record]) -> Option<Indexed<3>> {
    const TOP_BIT: u16 = 1 << 15;
    let words = records.iter().map(|record| u16::from_le_bytes([record[48], record[49]]));
    let channels = |word: u16| [0, 5, 10].map(|shift| f32::from(word >> shift & 31) / 31.0);
    let of_part = header[..80].windows(9).find_map(|window| window.strip_prefix(b"COLOR="));
    let of_part = of_part.map(|bytes| [0, 1, 2].map(|channel| f32::from(bytes[channel]) / 255.0));
    // Programs that know nothing of colours leave every word zero, and may keep the header.
    let is_blank = words.clone().all(|word| word == 0);
    let color = |word: u16| match of_part {
        Some(color) if is_blank || word & TOP_BIT != 0 => Some(color),
        Some(_) => Some(channels(word)),
        None if word & TOP_BIT != 0 => {
            let [blue, green, red] = channels(word);
            Some([red, green, blue])
        }
        None => None,
    };
    words.clone().find_map(color)?;
    let mut values = Vec::new();
    let mut indices = Vec::new();
    for color in words.map(color) {
        indices.extend([if color.is_some() { values.len() as u32 } else { NO_INDEX }; 3]);
        values.extend(color);
    }
    Some((values, indices))
}

fn text(text: &str, context: &mut Context) -> Result<Polygons, Problem> {
    let mut polygons = Polygons::default();
    let mut points = Vec::new();
    let mut first = 0;
    let mut is_open = true;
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
            let name = Vec::from_iter(name.map(|word| word.1)).join(" ");
            let mut labels = Labels::default();
            labels.object = (!name.is_empty()).then(|| name.into());
            polygons.labels.extend(is("solid").then_some(labels));
            is_open = is("solid") || is_open && !is("endsolid");
        } else if is("end") && all.next_if(|next| next.1.eq_ignore_ascii_case("solid")).is_some() {
            is_open = false;
        }
    }
    if polygons.labels.is_empty() && points.is_empty() {
        return Err(Problem::new(Code::NotObj, "this is not STL: it has no solid"));
    } else if is_open || points.len() > first {
        return Err(malformed(format!(
            "this STL file is cut off after {} triangles: it has no endsolid",
            polygons.sizes.len()
        )));
    }
    polygons.set_positions(points.into_iter());
    Ok(polygons)
}
