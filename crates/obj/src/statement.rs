//! Parses any one statement, however it is spelled.

use planish_mesh::{Code, ElementKind};

use crate::piece::{Corner, Event, Piece, missing_attribute};
use crate::problem::quoted;
use crate::tag::Tag;
use crate::text::{before_comment, before_lone_hash, name, numbers, split_word, words};

type Failure = (Code, String);

fn malformed(message: String) -> Failure {
    (Code::Malformed, message)
}

impl Piece {
    pub(crate) fn statement(&mut self, statement: &str, line: usize) -> Result<(), Failure> {
        let (keyword, rest) = split_word(statement);
        let event = match keyword.to_ascii_lowercase().as_str() {
            "v" => return self.vertex(rest, line),
            "vt" => return self.attribute("UV", 1, rest, line).map(|uv| self.uvs.push(uv)),
            "vn" => return self.attribute("normal", 3, rest, line).map(|normal| self.normals.push(normal)),
            "f" | "fo" => return self.face(rest, line),
            "l" => self.element(ElementKind::Line, rest, line)?,
            "p" => self.element(ElementKind::Points, rest, line)?,
            "o" => Event::Object(name(rest)),
            "g" => Event::Group(name(rest)),
            "usemtl" => Event::Material(name(rest)),
            "mtllib" => Event::Libraries(before_lone_hash(rest).to_owned()),
            "s" => Event::SmoothingGroup(smoothing_group(&name(before_comment(rest)))),
            "t" => match Tag::parse(rest, line, &mut self.warnings).map_err(malformed)? {
                Some(tag) => Event::Tag(tag),
                None => return Ok(()),
            },
            "#mrgb" => {
                self.painted.extend(words(rest).flat_map(painted_colors));
                return Ok(());
            }
            other => {
                if !other.is_empty() && !other.starts_with('#') {
                    let message = format!("{} statements are not supported, and were skipped", quoted(other));
                    self.warnings.add(Code::Unsupported, line, message);
                }
                return Ok(());
            }
        };
        self.events.push((event, line, self.face_sizes.len()));
        Ok(())
    }

    fn vertex(&mut self, text: &str, line: usize) -> Result<(), Failure> {
        let values: Vec<f32> = numbers(text, line, &mut self.warnings).map_err(malformed)?;
        let Some(&position) = values.first_chunk::<3>() else {
            return Err(malformed(format!("a vertex needs 3 numbers, and this has {}", values.len())));
        };
        if self.hindsight.is_exact {
            let exact: Vec<f64> = numbers(text, line, &mut Default::default()).map_err(malformed)?;
            self.exact_positions.extend(exact.first_chunk::<3>());
        }
        if !position.iter().all(|x| x.is_finite()) {
            self.warnings.add(
                Code::NonFinitePosition,
                line,
                "a position is not finite, so the mesh cannot be subdivided",
            );
        }
        self.positions.push(position);
        // A fourth number alone is a curve's weight, and a seventh is a colour's alpha.
        if let Some(&color) = values[3..].first_chunk() {
            let color = self.finite("colour", color, line);
            self.push_color(color);
        }
        Ok(())
    }

    fn attribute<const N: usize>(
        &mut self,
        what: &str,
        fewest: usize,
        text: &str,
        line: usize,
    ) -> Result<[f32; N], Failure> {
        let values: Vec<f32> = numbers(text, line, &mut self.warnings).map_err(malformed)?;
        if values.len() < fewest {
            return Err(malformed(format!("this {what} has {} numbers, and needs {fewest}", values.len())));
        }
        Ok(self.finite(what, std::array::from_fn(|i| values.get(i).copied().unwrap_or(0.0)), line))
    }

    fn finite<const N: usize>(&mut self, what: &str, values: [f32; N], line: usize) -> [f32; N] {
        if !values.iter().all(|x| x.is_finite()) {
            self.warnings.add(
                Code::NonFiniteAttribute,
                line,
                format!("a {what} is not finite, and was read as 0"),
            );
        }
        values.map(|x| if x.is_finite() { x } else { 0.0 })
    }

    fn face(&mut self, text: &str, line: usize) -> Result<(), Failure> {
        self.parse_corners("face", text, line)?;
        if self.corners.len() < 3 {
            self.warnings.add(Code::ShortFace, line, "a face has fewer than 3 corners, and was left out");
        } else {
            self.push_face(line);
        }
        Ok(())
    }

    fn element(&mut self, kind: ElementKind, text: &str, line: usize) -> Result<Event, Failure> {
        self.parse_corners(if kind == ElementKind::Line { "line" } else { "point" }, text, line)?;
        let indices: Vec<i64> = self.corners.iter().map(|corner| corner[0]).collect();
        self.highest[0] = indices.iter().copied().fold(self.highest[0], i64::max);
        Ok(Event::Element(kind, indices, self.positions.len()))
    }

    fn parse_corners(&mut self, what: &str, text: &str, line: usize) -> Result<(), Failure> {
        self.corners.clear();
        let mut text = words(before_comment(text)).collect::<Vec<_>>().join(" ");
        // Fixed-width output pads the fields, as in `1/ 2/ 3`. But `1/ 2/ 3/` is three corners.
        if text.contains(" /") && !text.starts_with('/') || text.contains("/ ") && !text.ends_with('/') {
            text = text.replace("/ ", "/").replace(" /", "/");
        }
        for word in words(&text).map(|word| word.trim_end_matches(',')) {
            let mut corner: Corner = [0; 3];
            for (field, digits) in word.split('/').enumerate().filter(|(_, digits)| !digits.is_empty()) {
                let index = digits.parse::<i128>().ok().filter(|_| field < 3);
                let index = index.ok_or_else(|| {
                    malformed(format!("{} is not a corner, such as 1 or 1/2/3", quoted(word)))
                })?;
                corner[field] = index.clamp(-1 << 62, 1 << 62) as i64;
                if index == 0 && field > 0 {
                    self.warnings.add(Code::MissingAttribute, line, missing_attribute(field));
                }
            }
            if corner[0] == 0 {
                return Err((Code::BadIndex, format!("this {what} uses vertex 0, but OBJ counts from 1")));
            }
            self.corners.push(corner);
        }
        self.check_corners(line)
    }
}

/// Groups are only ever compared, so a word or a negative number may stand for any number but zero.
fn smoothing_group(word: &str) -> u32 {
    match word.to_ascii_lowercase().as_str() {
        "" | "off" | "null" => 0,
        "on" => 1,
        word => word.parse().unwrap_or_else(|_| {
            word.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31) ^ u32::from(byte)) | 1 << 31
        }),
    }
}

/// Each colour is eight hexadecimal digits: mask, red, green, blue.
fn painted_colors(word: &str) -> impl Iterator<Item = [f32; 3]> {
    word.as_bytes().chunks_exact(8).filter_map(|digits| {
        let [_, color @ ..] = u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?.to_be_bytes();
        Some(color.map(|channel| f32::from(channel) / 255.0))
    })
}
