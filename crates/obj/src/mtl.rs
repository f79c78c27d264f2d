//! Reads and writes MTL.

use std::io::{self, Write};
use std::path::Path;

use planish_mesh::{Code, Locator, Material, Texture, TextureSlot, Wrap, name_from};

use crate::problem::{Warnings, quoted};
use crate::text::{before_lone_hash, name, number, numbers, split_word, take_statement, words};
use crate::write::statement;

type Field<T> = (&'static str, fn(&mut Material) -> &mut Option<T>);

const COLORS: [Field<[f32; 3]>; 4] = [
    ("Ka", |m| &mut m.ambient),
    ("Kd", |m| &mut m.diffuse),
    ("Ks", |m| &mut m.specular),
    ("Ke", |m| &mut m.emissive),
];

const SCALARS: [Field<f32>; 9] = [
    ("Ns", |m| &mut m.shininess),
    ("d", |m| &mut m.opacity),
    ("Pr", |m| &mut m.roughness),
    ("Pm", |m| &mut m.metallic),
    ("Ps", |m| &mut m.sheen),
    ("Pc", |m| &mut m.clearcoat),
    ("Pcr", |m| &mut m.clearcoat_roughness),
    ("aniso", |m| &mut m.anisotropy),
    ("anisor", |m| &mut m.anisotropy_rotation),
];

/// The first keyword of each slot is the one that is written.
const MAPS: [(&str, TextureSlot); 20] = [
    ("map_Ka", TextureSlot::Ambient),
    ("map_Kd", TextureSlot::Diffuse),
    ("map_Ks", TextureSlot::Specular),
    ("map_Ke", TextureSlot::Emissive),
    ("map_Ns", TextureSlot::Shininess),
    ("map_d", TextureSlot::Opacity),
    ("map_Pr", TextureSlot::Roughness),
    ("map_Pm", TextureSlot::Metallic),
    ("map_Ps", TextureSlot::Sheen),
    ("norm", TextureSlot::Normal),
    ("map_norm", TextureSlot::Normal),
    ("map_Kn", TextureSlot::Normal),
    ("map_Bump", TextureSlot::Bump),
    ("bump", TextureSlot::Bump),
    ("disp", TextureSlot::Displacement),
    ("map_disp", TextureSlot::Displacement),
    ("decal", TextureSlot::Decal),
    ("refl", TextureSlot::Reflection),
    ("map_refl", TextureSlot::Reflection),
    ("map_ao", TextureSlot::Occlusion),
];

/// The names of red, green, blue and alpha, which MTL calls the matte.
const CHANNELS: [&str; 4] = ["r", "g", "b", "m"];

fn lookup<T: Copy>(table: &[(&str, T)], keyword: &str) -> Option<T> {
    table.iter().find(|entry| entry.0.eq_ignore_ascii_case(keyword)).map(|entry| entry.1)
}

/// Nothing in an MTL file is an error: a statement that cannot be understood is skipped with a warning.
pub(crate) fn parse(
    bytes: &[u8],
    path: &Path,
    locator: &mut Locator,
    all_warnings: &mut Warnings,
) -> Vec<Material> {
    let text = crate::text::text_of(bytes);
    let mut text = &*text;
    let mut lines = 0;
    let mut materials = Vec::<Material>::new();
    let mut warnings = Warnings::default();
    while !text.is_empty() {
        let line = lines + 1;
        let statement = take_statement(&mut text, &mut lines);
        let (keyword, rest) = split_word(&statement);
        if keyword.eq_ignore_ascii_case("newmtl") {
            materials.push(Material::new(name(rest)));
            continue;
        }
        let Some(material) =
            materials.last_mut().filter(|_| !keyword.is_empty() && !keyword.starts_with('#'))
        else {
            continue;
        };
        if let Some(slot) = lookup(&MAPS, keyword) {
            let (mut texture, file) = texture(before_lone_hash(rest));
            if !file.is_empty() {
                texture.path = locator.find(path.parent().unwrap_or(path), file).unwrap_or_else(|missing| {
                    warnings.add(
                        Code::MissingTexture,
                        line,
                        format!("the texture {} was not found", quoted(file)),
                    );
                    missing
                });
                add_texture(material, slot, texture);
            }
        } else if let Err(cause) = set_property(material, keyword, rest, line, &mut warnings) {
            warnings.add(
                Code::Malformed,
                line,
                format!("this {} statement was skipped: {cause}", quoted(keyword)),
            );
        }
    }
    all_warnings.take_from_file(warnings, path);
    materials
}

fn add_texture(material: &mut Material, slot: TextureSlot, texture: Texture) {
    match material.textures.remove(&slot) {
        // Exporters name one map under two keywords, with its options after only one.
        Some(old) if texture == Texture::new(&old.path) => drop(material.textures.insert(slot, old)),
        old => {
            material.other_reflections.extend(old.filter(|_| slot == TextureSlot::Reflection));
            material.textures.insert(slot, texture);
        }
    }
}

fn set_property(
    material: &mut Material,
    keyword: &str,
    rest: &str,
    line: usize,
    warnings: &mut Warnings,
) -> Result<(), String> {
    let mut values = || {
        let values: Vec<f32> = numbers(rest.strip_prefix("-halo").unwrap_or(rest), line, warnings)?;
        let is_usable = !values.is_empty() && values.iter().all(|x| x.is_finite());
        if is_usable { Ok(values) } else { Err("it needs a finite number".to_owned()) }
    };
    if let Some(field) = lookup(&COLORS, keyword) {
        let values = values()?;
        *field(material) = Some(values.first_chunk().copied().unwrap_or([values[0]; 3]));
    } else if let Some(field) = lookup(&SCALARS, keyword) {
        *field(material) = Some(values()?[0]);
    } else if keyword.eq_ignore_ascii_case("Tr") {
        // Exporters disagree on what `Tr` means, so `d` wins wherever it stands.
        material.opacity = material.opacity.or(Some(1.0 - values()?[0]));
    } else {
        material.other.push(format!("{keyword} {}", name(rest)));
    }
    Ok(())
}

/// The most values that a texture option takes.
fn option_size(word: &str) -> Option<usize> {
    match word.to_ascii_lowercase().as_str() {
        "-o" | "-s" | "-t" => Some(3),
        "-mm" => Some(2),
        "-blendu" | "-blendv" | "-bm" | "-boost" | "-cc" | "-clamp" | "-colorspace" | "-imfchan"
        | "-texres" | "-type" => Some(1),
        _ => None,
    }
}

/// A map's options, which may stand before or after its file name, and that name.
fn texture(mut text: &str) -> (Texture, &str) {
    let mut texture = Texture::new("");
    let mut file = "";
    while !text.is_empty() {
        let (option, mut rest) = split_word(text);
        let Some(size) = option_size(option) else {
            let next_option = words(text).find(|word| option_size(word).is_some());
            let (name, rest) = text
                .split_at(next_option.map_or(text.len(), |word| word.as_ptr().addr() - text.as_ptr().addr()));
            file = if file.is_empty() { name.trim_end() } else { file };
            text = rest;
            continue;
        };
        let value = |word: &str| number::<f32>(&word.replace(',', ".")).filter(|x| x.is_finite());
        let mut values = Vec::new();
        while values.len() < size && (values.is_empty() || value(split_word(rest).0).is_some()) {
            values.push(split_word(rest).0);
            rest = split_word(rest).1;
        }
        let pair = |default| [0, 1].map(|i| values.get(i).and_then(|word| value(word)).unwrap_or(default));
        let channel = CHANNELS.iter().position(|name| name.eq_ignore_ascii_case(values[0]));
        match option.to_ascii_lowercase().as_str() {
            "-o" => texture.offset = pair(0.0),
            "-s" => texture.scale = pair(1.0),
            "-clamp" if values[0].eq_ignore_ascii_case("on") => texture.wrap = [Wrap::Clamp; 2],
            "-clamp" => texture.wrap = [Wrap::Repeat; 2],
            "-bm" => texture.strength = pair(1.0)[0],
            "-imfchan" if channel.is_some() => texture.channel = channel,
            option => texture.other.push(format!("{option} {}", values.join(" "))),
        }
        text = rest;
    }
    (texture, file)
}

/// A material in the words that MTL has.
fn spelled_out(mut material: Material) -> Material {
    /// Black beside a texture, or no opacity at all, would be read as "not set".
    const NEARLY_ZERO: f32 = 1e-6;
    if material.is_literal {
        if material.textures.contains_key(&TextureSlot::Diffuse) && material.diffuse == Some([0.0; 3]) {
            material.diffuse = Some([NEARLY_ZERO; 3]);
        }
        material.opacity = material.opacity.map(|opacity| opacity.max(NEARLY_ZERO));
    }
    if material.is_unlit {
        material.other.push("illum 0".to_owned());
    }
    material
}

/// What follows a map's keyword.
fn texture_text(texture: &Texture, folder: &Path) -> String {
    let Texture { offset, scale, strength, .. } = *texture;
    let mut words = texture.other.clone();
    if strength != 1.0 {
        words.push(format!("-bm {strength}"));
    }
    if let Some(name) = texture.channel.and_then(|channel| CHANNELS.get(channel)) {
        words.push(format!("-imfchan {name}"));
    }
    if offset != [0.0; 2] {
        words.push(format!("-o {} {} 0", offset[0], offset[1]));
    }
    if scale != [1.0; 2] {
        words.push(format!("-s {} {} 1", scale[0], scale[1]));
    }
    if texture.wrap == [Wrap::Clamp; 2] {
        words.push("-clamp on".to_owned());
    }
    words.push(name_from(folder, &texture.path));
    words.join(" ")
}

/// Writes materials as an MTL file that will lie in `folder`. Textures are named by their way from there.
pub fn write_mtl(materials: &[Material], folder: &Path, mut out: impl Write) -> io::Result<()> {
    for mut material in materials.iter().cloned().map(spelled_out) {
        out.write_all(&statement("newmtl ", &material.name))?;
        for (keyword, field) in COLORS {
            if let Some([red, green, blue]) = field(&mut material) {
                writeln!(out, "{keyword} {red} {green} {blue}")?;
            }
        }
        for (keyword, field) in SCALARS {
            if let Some(value) = field(&mut material) {
                writeln!(out, "{keyword} {value}")?;
            }
        }
        for text in &material.other {
            out.write_all(&statement("", text))?;
        }
        let reflections = material.other_reflections.into_iter().map(|texture| ("refl", texture));
        let maps =
            MAPS.iter().filter_map(|(keyword, slot)| Some((*keyword, material.textures.remove(slot)?)));
        for (keyword, texture) in reflections.chain(maps) {
            out.write_all(&statement(&format!("{keyword} "), &texture_text(&texture, folder)))?;
        }
        writeln!(out)?;
    }
    out.flush()
}
