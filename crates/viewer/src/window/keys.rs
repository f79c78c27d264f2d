//! What each key does, and the help that lists them.

use planish_render::View;
use planish_scene::Command;
use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey};

/// Something that a key or a button asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Scene(Command),
    Spin,
    PrintCamera,
    Help,
    Panel,
    Open,
    Export,
    Screenshot,
    Dismiss,
    Quit,
}

pub const HELP: [(&str, &str); 17] = [
    ("left drag", "orbit"),
    ("middle or Shift drag", "pan"),
    ("wheel, right drag", "zoom"),
    ("Enter", "frame all"),
    ("1, 3, 7, 5", "front, right, top, orthographic"),
    ("Space", "spin"),
    ("PageUp, PageDown, +, -", "level up, down"),
    ("Ctrl+0 to Ctrl+9", "go to that level"),
    ("M", "solid, wire, line"),
    ("S, P", "flat or smooth; vertex or pixel lighting"),
    ("E, C, F, N, G", "edges, cage, feature edges, normals, grid"),
    ("L, T, I", "limit surface, next style, isolines"),
    ("K", "print the camera"),
    ("R", "read the files again"),
    ("H, Tab", "help, panel"),
    ("Ctrl+O, Ctrl+S", "open, export"),
    ("F12, Ctrl+Q", "screenshot, quit"),
];

pub fn action(event: &KeyEvent, modifiers: ModifiersState) -> Option<Action> {
    use KeyCode::{Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9};
    let has_control = modifiers.control_key() || modifiers.super_key();
    // By their place, since some layouts need Shift for digits.
    let digits = [Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9];
    let digit = digits.iter().position(|&code| event.physical_key == PhysicalKey::Code(code));
    let text = event.logical_key.to_text().unwrap_or_default().to_lowercase();
    if has_control {
        return match text.as_str() {
            "o" => Some(Action::Open),
            "s" => Some(Action::Export),
            "q" => Some(Action::Quit),
            _ => digit.or(text.parse().ok()).map(|level| Action::Scene(Command::SetLevel(level as u32))),
        };
    }
    Some(Action::Scene(match (&event.logical_key, text.as_str()) {
        (Key::Named(NamedKey::Space), _) => return Some(Action::Spin),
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
        _ => return None,
    }))
}
