//! Tests of the program and the library from outside. `tools/test` provides the tools they need.

mod bad_input;
mod cases;
mod command_line;
mod formats;
mod tools;
