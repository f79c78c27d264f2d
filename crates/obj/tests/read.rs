//! What exporters write in OBJ, and what is wrong in it.

use planish_mesh::{Code, Crease, ElementKind, Mesh, NO_INDEX};
use planish_obj::parse;

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

fn mesh(text: &str) -> Mesh {
    parse(text.as_bytes(), None).unwrap().mesh
}

/// The code and the line of each warning, or of the error.
fn problems(text: &str) -> Vec<(Code, Vec<usize>)> {
    let problems = parse(text.as_bytes(), None).map_or_else(|error| vec![error], |obj| obj.warnings);
    problems.into_iter().map(|problem| (problem.code, Vec::from_iter(problem.line))).collect()
}

#[test]
fn every_corner_form_may_share_a_file() {
    let faces =
        "f 1 2 3\nf 1/1 2/2 3/1\nf 1//1 2//1 3//1\nf -4/-1/-1 2/1/1 3// 4/\nf 1/ 2/ 1 2/ 1/ 1 3/ 1/ 1";
    let mesh = mesh(&format!("{SQUARE}vt 0.5\nvt 0 1 0\nvn 0 0 1\n{faces}"));
    let topology = mesh.topology();
    let x = NO_INDEX;
    assert_eq!(topology.indices(), [0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 3, 0, 1, 2]);
    assert_eq!(mesh.uvs().unwrap().values(), [[0.5, 0.0], [0.0, 1.0]]);
    assert_eq!(mesh.uvs().unwrap().indices(topology), [x, x, x, 0, 1, 0, x, x, x, 1, 0, x, x, 1, 0, 0]);
    assert_eq!(mesh.normals().unwrap().indices(topology), [x, x, x, x, x, x, 0, 0, 0, 0, 0, x, x, 0, 0, 0]);
}

#[test]
fn numbers_read_as_programs_print_them() {
    for line in
        ["+.5 -2. 1E+002", "5e-1\t-2 100 1.0", "0,5 -2,0 100", "0.5, -2, 100", "0.5,-2,100", ".5 -2 100#a"]
    {
        assert_eq!(mesh(&format!("v {line}\n")).positions(), [[0.5, -2.0, 100.0]], "{line}");
    }
    for word in ["nan", "-NaN", "inf", "-Infinity", "1.#INF", "-1.#IND00", "1.#QNAN", "-nan(ind)", "1e999"] {
        assert_eq!(
            problems(&format!("v 0 0 0\nv 0 {word} 0\n")),
            [(Code::NonFinitePosition, vec![2])],
            "{word}"
        );
    }
}

#[test]
fn decimals_round_as_the_standard_library_rounds_them() {
    let mut rng = fastrand::Rng::with_seed(2);
    let number = |_| {
        // Half of them are as near as their digits allow to half way between two floats.
        let x = (rng.f32() - 0.5) * 10f32.powi(rng.i32(-3..9));
        let x = if rng.bool() { x.into() } else { f64::from(x).midpoint(x.next_up().into()) };
        format!("{x:.*}", rng.usize(..18))
    };
    let numbers: Vec<String> = (0..150_000).map(number).collect();
    let text: String = numbers.chunks(3).map(|line| format!("v {}\n", line.join(" "))).collect();
    for (found, number) in mesh(&text).positions().as_flattened().iter().zip(&numbers) {
        assert_eq!(found.to_bits(), number.parse::<f32>().unwrap().to_bits(), "{number}");
    }
}

#[test]
fn colours_come_on_some_vertices_as_bytes_or_in_comments() {
    let expected = Some(&[[1.0; 3], [1.0, 0.0, 0.2], [1.0; 3]][..]);
    assert_eq!(mesh("v 0 0 0\nv 1 0 0 1 0 0.2\nv 0 1 0 1\n").colors(), expected);
    assert_eq!(mesh("v 0 0 0 255 255 255\nv 1 0 0 255 0 51\nv 0 1 0 255 255 255\n").colors(), expected);
    assert_eq!(
        mesh("v 0 0 0\nv 1 0 0\nv 0 1 0\n#MRGB ffffffff00ff0033\n#MRGB ffffffff\n").colors(),
        expected
    );
}

#[test]
fn labels_lines_points_and_tags_are_kept() {
    let rest =
        "o Tea pot\ng lid knob\nusemtl Material #25\ns 4\nf 1 2 \\\n 3\ns off\nf 1 3 4\nl 1 2 -1\np 3\n";
    let mesh = mesh(&format!("{SQUARE}{rest}t crease 2/1/0 0 2 1.5\nt hole 1/0/0 1\n"));
    let labels = &mesh.parts()[0].labels;
    assert_eq!((labels.object.as_deref(), labels.group.as_deref()), (Some("Tea pot"), Some("lid knob")));
    assert_eq!(mesh.materials()[0].name, "Material #25");
    assert_eq!(mesh.parts().iter().map(|part| part.labels.smoothing_group).collect::<Vec<_>>(), [4, 0]);
    let elements: Vec<_> =
        mesh.elements().iter().map(|element| (element.kind, &element.vertices[..])).collect();
    assert_eq!(elements, [(ElementKind::Line, &[0, 1, 3][..]), (ElementKind::Points, &[2])]);
    assert_eq!(
        (mesh.topology().creases(), mesh.topology().holes()),
        (&[Crease::new(0, 2, 1.5)][..], &[1][..])
    );
}

#[test]
fn each_problem_has_its_code_and_line() {
    let cases = [
        ("f 1 2 5", Code::BadIndex),
        ("f 1 2 -5", Code::BadIndex),
        ("f 1 2 99999999999999999999", Code::BadIndex),
        ("l 1 9", Code::BadIndex),
        ("f 1 2 x", Code::Malformed),
        ("v 1 2", Code::Malformed),
        ("v 1 2 three", Code::Malformed),
        ("t crease 2/1/0 0 1", Code::Malformed),
        ("f 1/7 2/7 3/7", Code::MissingAttribute),
        ("t crease 2/1/0 0 9 1", Code::BadTag),
        ("vp 0.5", Code::Unsupported),
    ];
    for (line, code) in cases {
        assert_eq!(problems(&format!("{SQUARE}{line}\n# the end\n")), [(code, vec![5])], "{line}");
    }
}

#[test]
fn other_formats_are_named() {
    for (text, name) in [
        ("solid a\nfacet", "STL"),
        ("ply\nformat", "PLY"),
        ("glTF\x02", "glTF"),
        ("newmtl a", "MTL"),
        ("ISO-10303-21;\nHEADER;", "STEP"),
    ] {
        let error = parse(text.as_bytes(), None).unwrap_err();
        assert!(error.code == Code::NotObj && error.message.contains(name), "{error}");
    }
}

#[test]
fn a_file_of_many_pieces_keeps_its_relative_indices_and_line_numbers() {
    let text = "v 0 0 0\r\nv 1 0 0\r\nv 0 1 \\\r\n 0\r\nf -3 -2 -1\r\n".repeat(30_000);
    assert!(mesh(&text).topology().indices().iter().copied().eq(0..90_000));
    assert_eq!(problems(&(text + "f 1 2 90001\r\n")), [(Code::BadIndex, vec![150_001])]);
}

#[test]
fn a_message_cannot_steer_the_terminal() {
    let error = parse(b"v 1 2 \x1b[2J\n", None).unwrap_err();
    assert_eq!(error.to_string(), r#"line 1: "\u{1b}[2J" is not a number"#);
}
