//! The shaders need no adapter to be checked.

use naga::back::{hlsl, msl, pipeline_constants};
use naga::valid::{Capabilities, ValidationFlags, Validator};

#[test]
fn every_entry_point_is_valid_with_no_optional_capability_and_translates_to_hlsl_and_metal() {
    use planish_shaders::{LINES, SKY, SMOOTH, SUBDIVIDE, SURFACE};
    for source in [SURFACE, LINES, SKY, SMOOTH, SUBDIVIDE] {
        let module = naga::front::wgsl::parse_str(source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
        // Shading by sample is in WebGPU's core, and naga has a name for it only because WebGL lacks it.
        let info = Validator::new(ValidationFlags::all(), Capabilities::MULTISAMPLED_SHADING)
            .validate(&module)
            .unwrap();
        assert!(!module.entry_points.is_empty());
        for entry in &module.entry_points {
            let (module, info) = pipeline_constants::process_overrides(
                &module,
                &info,
                Some((entry.stage, &entry.name)),
                &Default::default(),
            )
            .unwrap();
            let mut text = String::new();
            let options = Default::default();
            let names = hlsl::Writer::new(&mut text, &options, &Default::default())
                .write(&module, &info, None)
                .unwrap()
                .entry_point_names;
            assert!(text.contains(names[0].as_ref().unwrap()), "{} in HLSL", entry.name);
            let options = msl::Options { lang_version: (2, 1), ..Default::default() };
            let (text, translated) =
                msl::write_string(&module, &info, &options, &Default::default()).unwrap();
            assert!(
                text.contains(translated.entry_point_names[0].as_ref().unwrap()),
                "{} in Metal",
                entry.name
            );
        }
    }
}
