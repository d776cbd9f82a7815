//! Keeps text from modules, sources and file names from steering a terminal or Cargo.

/// Escapes every control character.
pub fn one_line(text: &str) -> String {
    let escape = |c: char| match c.is_control() {
        true => c.escape_default().collect(),
        false => String::from(c),
    };
    text.chars().map(escape).collect()
}

/// Escapes every control character but line breaks.
pub fn lines(text: &str) -> String {
    Vec::from_iter(text.trim_end().lines().map(one_line)).join("\n")
}
