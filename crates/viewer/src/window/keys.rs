//! What each key does, and the help that lists them.

use planish_render::View;
use planish_scene::{Command, Handle};
use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey};

/// Something that a key or a button asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Scene(Command),
    /// Plays or pauses the clip, or with none spins the camera.
    Play,
    PrintCamera,
    Help,
    Panel,
    Open,
    Export,
    SaveCage,
    /// At once, at the size of the viewport.
    Screenshot,
    /// After asking for a name and a size.
    SizedScreenshot,
    ChooseReference,
    /// Selects an edge or a vertex, and goes there.
    FlyTo(Handle),
    Dismiss,
    Quit,
}

pub const HELP: [(&str, &str); 23] = [
    ("left drag", "orbit"),
    ("middle or Shift drag", "pan"),
    ("wheel, right drag", "zoom toward the cursor"),
    ("double click", "orbit round that point"),
    ("click, Shift+click", "select an edge or vertex of the cage; add"),
    ("Alt+click, Ctrl+A, Esc", "its loop; all edges; none"),
    ("], [, X", "sharper, softer; infinitely sharp or smooth"),
    ("Ctrl+Z, Ctrl+Shift+Z", "undo, redo"),
    ("Ctrl+Shift+S", "save the cage with its creases"),
    ("Enter", "frame all"),
    ("1, 3, 7, 5", "front, right, top, orthographic"),
    ("Space", "play the clip, or with none spin"),
    ("PageUp, PageDown, +, -", "level up, down"),
    ("Ctrl+0 to Ctrl+9", "go to that level"),
    ("M", "solid, wire, line, outline"),
    ("S, P", "flat or smooth; vertex or pixel lighting"),
    ("E, C, F, N, G", "edges, cage, feature edges, normals, grid"),
    ("L, T, I", "limit surface, next style, isolines"),
    ("K", "print the camera"),
    ("R, V", "read the files again; the next one alone"),
    ("H, Tab", "help, panel"),
    ("Ctrl+O, Ctrl+S", "open, export"),
    ("F12, Ctrl+Q", "screenshot, quit"),
];

/// What a key does. Of one that is held down, only the steps repeat.
pub fn action(event: &KeyEvent, modifiers: ModifiersState) -> Option<Action> {
    use Command::{Redo, StepLevel, StepSharpness, Undo};
    let repeats =
        |action: &Action| matches!(action, Action::Scene(StepLevel(_) | StepSharpness(_) | Undo | Redo));
    meaning(&event.logical_key, event.physical_key, modifiers)
        .filter(|action| event.state.is_pressed() && (!event.repeat || repeats(action)))
}

/// What a key types, or on a layout that is not Latin what a US keyboard has in its place.
fn latin(key: &Key, place: PhysicalKey) -> String {
    #[rustfmt::skip]
    const PLACES: [KeyCode; 38] = {
        use KeyCode::*;
        [
            KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM,
            KeyN, KeyO, KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
            Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
            BracketLeft, BracketRight,
        ]
    };
    let text = key.to_text().unwrap_or_default().to_lowercase();
    let mut us_keys = PLACES.into_iter().zip(('a'..='z').chain('0'..='9').chain(['[', ']']));
    match us_keys.find(|&(code, _)| place == code) {
        Some((_, letter)) if !text.is_ascii() => letter.into(),
        _ => text,
    }
}

fn meaning(key: &Key, place: PhysicalKey, modifiers: ModifiersState) -> Option<Action> {
    use KeyCode::{Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9};
    let has_control = modifiers.control_key() || modifiers.super_key();
    // By their place, since some layouts need Shift for digits.
    let digits = [Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9];
    let digit = digits.iter().position(|&code| place == PhysicalKey::Code(code));
    let text = latin(key, place);
    if has_control {
        return match text.as_str() {
            "o" => Some(Action::Open),
            "s" => Some(if modifiers.shift_key() { Action::SaveCage } else { Action::Export }),
            "a" => Some(Action::Scene(Command::SelectAll)),
            "z" => Some(Action::Scene(if modifiers.shift_key() { Command::Redo } else { Command::Undo })),
            "y" => Some(Action::Scene(Command::Redo)),
            "q" => Some(Action::Quit),
            _ => digit.or(text.parse().ok()).map(|level| Action::Scene(Command::SetLevel(level as u32))),
        };
    }
    Some(Action::Scene(match (key, text.as_str()) {
        (Key::Named(NamedKey::Space), _) => return Some(Action::Play),
        (Key::Named(NamedKey::Tab), _) => return Some(Action::Panel),
        (Key::Named(NamedKey::F12), _) => return Some(Action::Screenshot),
        (Key::Named(NamedKey::Escape), _) => return Some(Action::Dismiss),
        (_, "h" | "?") => return Some(Action::Help),
        (_, "k") => return Some(Action::PrintCamera),
        (Key::Named(NamedKey::Enter), _) => Command::FrameAll,
        (Key::Named(NamedKey::PageUp), _) | (_, "+" | "=") => Command::StepLevel(1),
        (Key::Named(NamedKey::PageDown), _) | (_, "-") => Command::StepLevel(-1),
        (_, "1") => Command::Look(View::Front),
        (_, "3") => Command::Look(View::Right),
        (_, "7") => Command::Look(View::Top),
        (_, "5") => Command::ToggleOrthographic,
        (_, "m") => Command::NextMode,
        (_, "s") => Command::NextShading,
        (_, "p") => Command::NextLighting,
        (_, "t") => Command::NextStyle,
        (_, "l") => Command::ToggleLimit,
        (_, "e") => Command::ToggleEdges,
        (_, "i") => Command::ToggleIsolines,
        (_, "c") => Command::ToggleCage,
        (_, "f") => Command::ToggleFeatures,
        (_, "n") => Command::ToggleNormals,
        (_, "g") => Command::ToggleGrid,
        (_, "r") => Command::Reload,
        (_, "v") => Command::NextAlone,
        (_, "x") => Command::ToggleSharp,
        (_, "]") => Command::StepSharpness(0.5),
        (_, "[") => Command::StepSharpness(-0.5),
        _ => return None,
    }))
}

#[test]
fn a_latin_layout_goes_by_its_letters_and_any_other_by_their_places() {
    let pressed = |text: &str, code, modifiers| {
        meaning(&Key::Character(text.into()), PhysicalKey::Code(code), modifiers)
    };
    assert_eq!(
        pressed("m", KeyCode::Semicolon, ModifiersState::empty()),
        Some(Action::Scene(Command::NextMode))
    );
    assert_eq!(pressed("ь", KeyCode::KeyM, ModifiersState::empty()), Some(Action::Scene(Command::NextMode)));
    assert_eq!(
        pressed("Ы", KeyCode::KeyS, ModifiersState::CONTROL | ModifiersState::SHIFT),
        Some(Action::SaveCage)
    );
}
