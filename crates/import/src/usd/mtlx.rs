//! Turns a MaterialX document into a USD layer, as Pixar's plug-in does, so that a stage can refer to its materials.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use planish_mesh::Problem;
use quick_xml::events::{BytesStart, Event};

use crate::context::{MAX_DEPTH, malformed, too_deep};

#[derive(Default)]
struct Element {
    tag: String,
    attributes: HashMap<String, String>,
    children: Vec<Element>,
}

impl Element {
    fn new(start: &BytesStart) -> Result<Self, Problem> {
        let mut element =
            Self { tag: String::from_utf8_lossy(start.name().as_ref()).into_owned(), ..Self::default() };
        for attribute in start.attributes() {
            let attribute = attribute.map_err(malformed)?;
            let value = String::from_utf8_lossy(&attribute.value);
            let value = quick_xml::escape::unescape(&value).map_err(malformed)?.into_owned();
            element.attributes.insert(String::from_utf8_lossy(attribute.key.as_ref()).into_owned(), value);
        }
        Ok(element)
    }

    fn parse(text: &str) -> Result<Self, Problem> {
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let mut open: Vec<Self> = Vec::new();
        loop {
            let event = reader.read_event().map_err(malformed)?;
            if let Event::Start(start) = &event {
                open.push(Self::new(start)?);
            } else if let Event::End(_) = event {
                let closed = open.pop().unwrap_or_default();
                let Some(parent) = open.last_mut() else { return Ok(closed) };
                parent.children.push(closed);
            } else if event == Event::Eof {
                return Err(malformed("this MaterialX file is cut off"));
            }
            if open.len() > MAX_DEPTH {
                return Err(too_deep());
            }
        }
    }

    fn get(&self, name: &str) -> &str {
        self.attributes.get(name).map_or("", String::as_str)
    }

    fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| !name.is_empty() && child.get("name") == name)
    }
}

fn identifier(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.starts_with(|c: char| !c.is_ascii_digit()) { name } else { format!("_{name}") }
}

/// A node, and the graph or the document that it is in.
#[derive(Clone, Copy)]
struct Node<'a> {
    scope: &'a Element,
    node: &'a Element,
}

impl Node<'_> {
    fn prim_name(self) -> String {
        identifier(&format!("{}_{}", self.scope.get("name"), self.node.get("name")))
    }
}

/// The node that feeds an input, and the name of its output.
fn source<'a>(document: &'a Element, scope: &'a Element, input: &'a Element) -> Option<(Node<'a>, &'a str)> {
    let (scope, link) = match document.child(input.get("nodegraph")) {
        Some(graph) => (
            graph,
            graph.child(input.get("output")).or(graph.children.iter().find(|child| child.tag == "output"))?,
        ),
        None => (scope, input),
    };
    let node = scope.child(link.get("nodename"))?;
    Some((Node { scope, node }, Some(link.get("output")).filter(|name| !name.is_empty()).unwrap_or("out")))
}

/// The type and the value of an input in USD's spelling.
fn literal(input: &Element, prefix: &str) -> Option<(String, String)> {
    let value = input.get("value");
    match input.get("type") {
        "filename" if !value.contains(['@', '\n']) => {
            Some(("asset".to_owned(), format!("@{prefix}{value}@")))
        }
        "string" => Some(("string".to_owned(), format!("\"{}\"", identifier(value)))),
        _ => {
            let numbers = value.split(',').map(|number| {
                number.trim().parse().ok().filter(|x: &f32| x.is_finite()).map(|x| x.to_string())
            });
            match &numbers.collect::<Option<Vec<_>>>()?[..] {
                [number] => Some(("float".to_owned(), number.clone())),
                numbers if numbers.len() <= 4 => {
                    Some((format!("float{}", numbers.len()), format!("({})", numbers.join(", "))))
                }
                _ => None,
            }
        }
    }
}

/// A material with a copy of every node that feeds it, since a reference brings only what lies under its prim.
fn material(document: &Element, material: &Element, out: &mut String) -> std::fmt::Result {
    let name = identifier(material.get("name"));
    let path = format!("/MaterialX/Materials/{name}");
    let Some((surface, _)) =
        material.child("surfaceshader").and_then(|input| source(document, document, input))
    else {
        return Ok(());
    };
    writeln!(
        out,
        "def Material \"{name}\" {{\ntoken outputs:mtlx:surface.connect = <{path}/{}.outputs:out>",
        surface.prim_name()
    )?;
    let mut waiting = vec![surface];
    let mut seen = HashSet::new();
    while let Some(next @ Node { scope, node }) = waiting.pop() {
        if !seen.insert(next.prim_name()) {
            continue;
        }
        writeln!(
            out,
            "def Shader \"{}\" {{\nuniform token info:id = \"ND_{}\"",
            next.prim_name(),
            identifier(&node.tag)
        )?;
        let mut names = HashSet::new();
        for input in &node.children {
            let name = identifier(input.get("name"));
            let input = scope.child(input.get("interfacename")).unwrap_or(input);
            let prefixes = [input, node, scope, document].map(|element| element.get("fileprefix"));
            let prefix = prefixes
                .into_iter()
                .find(|prefix| !prefix.is_empty() && !prefix.contains(['@', '\n']))
                .unwrap_or("");
            if !names.insert(name.clone()) {
                continue;
            } else if let Some((from, output)) = source(document, scope, input) {
                writeln!(
                    out,
                    "float inputs:{name}.connect = <{path}/{}.outputs:{}>",
                    from.prim_name(),
                    identifier(output)
                )?;
                waiting.push(from);
            } else if let Some((kind, value)) = literal(input, prefix) {
                writeln!(out, "{kind} inputs:{name} = {value}")?;
            }
        }
        writeln!(out, "}}")?;
    }
    writeln!(out, "}}")
}

/// The text of the layer, if it is no longer than `most` bytes.
pub(super) fn as_layer(bytes: &[u8], most: u64) -> Result<String, Problem> {
    let document = Element::parse(&encoding_rs::UTF_8.decode(bytes).0)?;
    let mut text =
        "#usda 1.0\n(\ndefaultPrim = \"MaterialX\"\n)\ndef \"MaterialX\" {\ndef \"Materials\" {\n".to_owned();
    for element in document.children.iter().filter(|child| child.tag == "surfacematerial") {
        material(&document, element, &mut text).map_err(malformed)?;
        if text.len() as u64 > most {
            return Err(Problem::new(
                planish_mesh::Code::TooLarge,
                "its MaterialX materials need more memory than is allowed",
            ));
        }
    }
    Ok(text + "}\n}\n")
}
