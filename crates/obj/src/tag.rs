//! OpenSubdiv's tags: `t NAME ints/floats/strings values...`, with indices that count from 0.

use std::io::{self, Write};

use planish_mesh::{
    Boundary, Choice, Code, Crease, CreaseMethod, Mesh, Rules, Scheme, SharpVertex, Topology, TriangleRule,
    UvLinear,
};

use crate::problem::{Warnings, quoted};
use crate::text::{before_comment, numbers, split_word, words};

/// In the order of the tags' numbers.
const BOUNDARIES: [Boundary; 3] = [Boundary::None, Boundary::EdgeAndCorner, Boundary::EdgeOnly];
const UV_MODES: [UvLinear; 6] = [
    UvLinear::None,
    UvLinear::CornersOnly,
    UvLinear::CornersPlus1,
    UvLinear::CornersPlus2,
    UvLinear::Boundaries,
    UvLinear::All,
];

#[derive(Debug)]
pub(crate) enum Tag {
    Creases(Vec<Crease>),
    SharpVertices(Vec<SharpVertex>),
    Holes(Vec<u32>),
    Boundary(Boundary),
    UvLinear(UvLinear),
    CreaseMethod(CreaseMethod),
    Triangles(TriangleRule),
    /// Our own, since OpenSubdiv takes the scheme from outside the file.
    Scheme(Scheme),
}

impl Tag {
    /// Warns of a tag that is not supported, and returns `None` for it.
    pub(crate) fn parse(text: &str, line: usize, warnings: &mut Warnings) -> Result<Option<Self>, String> {
        let text = before_comment(text).to_ascii_lowercase();
        let (name, rest) = split_word(&text);
        let (counts, rest) = split_word(rest);
        let bad = || {
            format!(
                "this {name} tag lacks a value or has a wrong one; a tag looks like \"t crease 2/1/0 0 1 2.5\""
            )
        };
        let index_count = counts.split('/').next().and_then(|count| count.parse().ok());
        // A negative index becomes one past any end, and is reported with those.
        let index = |word: &str| word.parse::<i64>().map(|index| index.try_into().unwrap_or(u32::MAX)).ok();
        let indices = index_count.and_then(|count| {
            words(rest)
                .take(count)
                .map(index)
                .collect::<Option<Vec<u32>>>()
                .filter(|list| list.len() == count)
        });
        let indices = || indices.clone().ok_or_else(bad);
        let choice = || indices()?.first().map(|&index| index as usize).ok_or_else(bad);
        Ok(Some(match (name, rest) {
            ("crease" | "corner", _) => {
                let indices = indices()?;
                let values: Vec<f32> = numbers(rest, line, warnings)?;
                let values =
                    values.get(indices.len()..).filter(|values| !values.is_empty()).ok_or_else(bad)?;
                let sharpness = |i: usize| values[i.min(values.len() - 1)];
                if name == "corner" {
                    Self::SharpVertices(
                        indices.iter().zip(0..).map(|(&v, i)| SharpVertex::new(v, sharpness(i))).collect(),
                    )
                } else {
                    // As in OpenSubdiv's reader, pair k takes number 2k.
                    let crease = |(&[a, b], k): (&[u32; 2], usize)| Crease::new(a, b, sharpness(2 * k));
                    Self::Creases(indices.as_chunks().0.iter().zip(0..).map(crease).collect())
                }
            }
            ("hole", _) => Self::Holes(indices()?),
            ("interpolateboundary", _) => Self::Boundary(*BOUNDARIES.get(choice()?).ok_or_else(bad)?),
            ("facevaryinginterpolateboundary", _) => {
                Self::UvLinear(*UV_MODES.get(choice()?).ok_or_else(bad)?)
            }
            ("creasemethod", "normal" | "uniform") => Self::CreaseMethod(CreaseMethod::Uniform),
            ("creasemethod", "chaikin") => Self::CreaseMethod(CreaseMethod::Chaikin),
            ("smoothtriangles", "catmark") => Self::Triangles(TriangleRule::CatmullClark),
            ("smoothtriangles", "smooth") => Self::Triangles(TriangleRule::Smooth),
            ("scheme", name) => Self::Scheme(Scheme::named(name).ok_or_else(bad)?),
            ("creasemethod" | "smoothtriangles", _) => return Err(bad()),
            _ => {
                warnings.add(
                    Code::Unsupported,
                    line,
                    format!("{} tags are not supported, and were skipped", quoted(name)),
                );
                return Ok(None);
            }
        }))
    }
}

/// Applies tags, each with its line.
pub(crate) fn apply(
    tags: Vec<(Tag, usize)>,
    topology: Topology,
    warnings: &mut Warnings,
) -> Result<(Topology, Rules), planish_mesh::Error> {
    let mut creases = Vec::new();
    let mut sharp_vertices = Vec::new();
    let mut holes = Vec::new();
    let mut rules = Rules::default();
    for (tag, line) in tags {
        let mut exists = |index: u32, count: usize| {
            if index as usize >= count {
                let message =
                    "a tag names a vertex or face that does not exist, and was skipped; tags count from 0";
                warnings.add(Code::BadTag, line, message);
            }
            (index as usize) < count
        };
        let vertices = topology.vertex_count();
        let faces = topology.face_count();
        match tag {
            Tag::Creases(new) => creases
                .extend(new.iter().filter(|crease| crease.vertices.iter().all(|&v| exists(v, vertices)))),
            Tag::SharpVertices(new) => {
                sharp_vertices.extend(new.iter().filter(|sharp| exists(sharp.vertex, vertices)))
            }
            Tag::Holes(new) => holes.extend(new.iter().filter(|&&face| exists(face, faces))),
            Tag::Boundary(boundary) => rules.boundary = boundary,
            Tag::UvLinear(mode) => rules.uv_linear = mode,
            Tag::CreaseMethod(method) => rules.crease_method = method,
            Tag::Scheme(scheme) => rules.scheme = scheme,
            Tag::Triangles(rule) => rules.triangles = rule,
        }
    }
    Ok((topology.with_creases(creases)?.with_sharp_vertices(sharp_vertices)?.with_holes(holes)?, rules))
}

/// Writes the creases, sharp vertices and holes, and the rules that are not the defaults.
pub(crate) fn write(mesh: &Mesh, out: &mut dyn Write) -> io::Result<()> {
    let topology = mesh.topology();
    let rules = mesh.rules();
    let default = Rules::default();
    if let Some(number) =
        BOUNDARIES.iter().position(|&rule| rule == rules.boundary && rule != default.boundary)
    {
        writeln!(out, "t interpolateboundary 1/0/0 {number}")?;
    }
    if let Some(number) =
        UV_MODES.iter().position(|&mode| mode == rules.uv_linear && mode != default.uv_linear)
    {
        writeln!(out, "t facevaryinginterpolateboundary 1/0/0 {number}")?;
    }
    if rules.scheme != default.scheme {
        write_scheme(rules.scheme, &mut *out)?;
    }
    if rules.crease_method == CreaseMethod::Chaikin {
        writeln!(out, "t creasemethod 0/0/1 chaikin")?;
    }
    if rules.triangles == TriangleRule::Smooth {
        writeln!(out, "t smoothtriangles 0/0/1 smooth")?;
    }
    for Crease { vertices: [a, b], sharpness, .. } in topology.creases() {
        writeln!(out, "t crease 2/1/0 {a} {b} {sharpness}")?;
    }
    for SharpVertex { vertex, sharpness, .. } in topology.sharp_vertices() {
        writeln!(out, "t corner 1/1/0 {vertex} {sharpness}")?;
    }
    topology.holes().iter().try_for_each(|face| writeln!(out, "t hole 1/0/0 {face}"))
}

/// Writes the tag that names a scheme. [`write`](crate::write()) leaves it out for Catmull-Clark.
pub fn write_scheme(scheme: Scheme, mut out: impl Write) -> io::Result<()> {
    writeln!(out, "t scheme 0/0/1 {}", scheme.name())
}
