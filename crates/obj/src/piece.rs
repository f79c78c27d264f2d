//! Parses a piece of a file without knowing what came before it, so that pieces can be parsed side by side.

use planish_mesh::{Code, ElementKind, NO_INDEX, Problem};

use crate::problem::Warnings;
use crate::tag::Tag;
use crate::text::{continued, split_line, take_statement};

/// What a second reading knows from the first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hindsight {
    /// Whether positions are wanted in double precision too.
    pub is_exact: bool,
    /// How many positions, UVs and normals the file has.
    pub totals: Option<[usize; 3]>,
}

/// A corner's position, UV and normal as the file numbers them. Zero is none.
pub(crate) type Corner = [i64; 3];

/// A negative index, which counts back from a place that the piece alone does not know.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Relative {
    pub field: usize,
    pub corner: usize,
    /// From the piece's first value.
    pub offset: i64,
    pub line: usize,
}

/// A statement that is rare, or that depends on earlier ones.
#[derive(Debug)]
pub(crate) enum Event {
    Object(String),
    Group(String),
    Material(String),
    SmoothingGroup(u32),
    Libraries(String),
    /// Indices as the file has them, and how many positions the piece had by then.
    Element(ElementKind, Vec<i64>, usize),
    Tag(Tag),
}

#[derive(Debug, Default)]
pub(crate) struct Piece {
    pub hindsight: Hindsight,
    pub positions: Vec<[f32; 3]>,
    /// Only if hindsight asks for them.
    pub exact_positions: Vec<[f64; 3]>,
    /// As far as the last position that has one.
    pub colors: Vec<[f32; 3]>,
    /// ZBrush's colours, which come in comments.
    pub painted: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    /// Of positions, UVs and normals. The last two go only as far as the last corner that has one.
    pub indices: [Vec<u32>; 3],
    /// The highest positive index of each.
    pub highest: [i64; 3],
    pub face_sizes: Vec<u32>,
    pub relatives: Vec<Relative>,
    /// Each with its line and the number of faces before it.
    pub events: Vec<(Event, usize, usize)>,
    pub warnings: Warnings,
    pub error: Option<Problem>,
    /// The number of lines parsed.
    pub lines: usize,
    pub corners: Vec<Corner>,
}

impl Piece {
    /// About the memory that its contents will take in the mesh, and on their way there.
    pub(crate) fn bytes(&self) -> u64 {
        let points = self.positions.len() + self.colors.len() + self.painted.len() + self.normals.len();
        let words = 3 * points
            + 16 * self.exact_positions.len()
            + 2 * (self.uvs.len() + self.face_sizes.len())
            + self.indices.iter().map(Vec::len).sum::<usize>();
        let event = |(event, ..): &(Event, usize, usize)| match event {
            Event::Object(name) | Event::Group(name) | Event::Libraries(name) => 130 + name.len(),
            // Most name a material again, and the libraries count the materials themselves.
            Event::Material(name) => 240 + 2 * name.len(),
            Event::SmoothingGroup(_) => 80,
            Event::Element(_, indices, _) => 200 + 4 * indices.len(),
            Event::Tag(_) => 200,
        };
        (5 * words + self.events.iter().map(event).sum::<usize>()) as u64
    }
}

/// The colour of a vertex that has none in a file where others do.
pub(crate) const WHITE: [f32; 3] = [1.0; 3];

pub(crate) fn missing_attribute(field: usize) -> String {
    format!("corners use a {} that does not exist, and were left without one", ["", "UV", "normal"][field])
}

/// Cuts text into pieces, between statements.
pub(crate) fn pieces(mut text: &str) -> impl Iterator<Item = &str> + Send {
    const SIZE: usize = 128 << 10;
    std::iter::from_fn(move || {
        // The first line is skipped because its start is not in sight, and its end may be half of a CRLF.
        let mut rest = split_line(&text[text.floor_char_boundary(SIZE)..]).1;
        let mut line = "\\";
        while continued(line).is_some() {
            (line, rest) = split_line(rest);
        }
        let piece;
        (piece, text) = text.split_at(text.len() - rest.len());
        (!piece.is_empty()).then_some(piece)
    })
}

impl Piece {
    /// Replaces the contents, and keeps the memory.
    pub(crate) fn parse(&mut self, mut text: &str, hindsight: Hindsight) {
        for list in [&mut self.positions, &mut self.colors, &mut self.painted, &mut self.normals] {
            list.clear();
        }
        self.indices.iter_mut().chain([&mut self.face_sizes]).for_each(Vec::clear);
        self.uvs.clear();
        self.exact_positions.clear();
        self.relatives.clear();
        self.hindsight = hindsight;
        self.highest = [0; 3];
        self.lines = 0;
        loop {
            text = &text[self.plain_lines(text.as_bytes())..];
            if text.is_empty() {
                return;
            }
            let line = self.lines + 1;
            let statement = take_statement(&mut text, &mut self.lines);
            if let Err((code, message)) = self.statement(&statement, line) {
                self.error = Some(Problem::new(code, message).at_line(line));
                return;
            }
        }
    }

    /// Colours the last position.
    pub(crate) fn push_color(&mut self, color: [f32; 3]) {
        self.colors.resize(self.positions.len() - 1, WHITE);
        self.colors.push(color);
    }

    /// Makes a face of `corners`, none of which has position 0.
    #[inline]
    pub(crate) fn push_face(&mut self, line: usize) {
        let first = self.indices[0].len();
        let counts = [self.positions.len(), self.uvs.len(), self.normals.len()];
        for (field, indices) in self.indices.iter_mut().enumerate() {
            let values = self.corners.iter().map(|corner| corner[field]);
            let (lowest, highest) =
                values.clone().fold((0, 0), |(low, high), index| (index.min(low), index.max(high)));
            if lowest == highest {
                continue;
            }
            if indices.len() < first {
                indices.resize(first, NO_INDEX);
            }
            // Zero wraps round to `NO_INDEX`.
            indices.extend(values.clone().map(|index| (index - 1) as u32));
            self.highest[field] = self.highest[field].max(highest);
            if lowest < 0 {
                let relative =
                    |(index, corner)| Relative { field, corner, offset: counts[field] as i64 + index, line };
                self.relatives.extend(values.zip(first..).filter(|&(index, _)| index < 0).map(relative));
            }
        }
        self.face_sizes.push(self.corners.len() as u32);
    }

    /// Drops the UVs and normals of `corners` that are past the end, and fails on such a position.
    #[inline]
    pub(crate) fn check_corners(&mut self, line: usize) -> Result<(), (Code, String)> {
        let Some(totals) = self.hindsight.totals else { return Ok(()) };
        if let Some([index, ..]) = self.corners.iter().find(|corner| corner[0] > totals[0] as i64) {
            return Err((
                Code::BadIndex,
                format!("this uses vertex {index}, but the file has {}", totals[0]),
            ));
        }
        for field in [1, 2] {
            let past = self
                .corners
                .iter_mut()
                .map(|corner| &mut corner[field])
                .filter(|index| **index > totals[field] as i64);
            if past.map(|index| *index = 0).count() > 0 {
                self.warnings.add(Code::MissingAttribute, line, missing_attribute(field));
            }
        }
        Ok(())
    }
}
