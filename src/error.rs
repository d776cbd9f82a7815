//! What can go wrong with a module.

use std::fmt;

/// Why a module could not be optimized.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is something other than a SPIR-V binary.
    #[error("not a SPIR-V module: {0}")]
    NotSpirv(Cause),
    /// The module breaks a rule of SPIR-V.
    #[error("invalid SPIR-V: {0}")]
    Invalid(Cause),
    /// The module may be valid, but uses something that this version does not know.
    #[error("unsupported SPIR-V: {0}")]
    Unsupported(Cause),
    /// The module exceeds one of the documented limits.
    #[error("limit exceeded: {0}")]
    Limit(Cause),
    /// The options ask for something that does not exist, or that this module does not allow.
    #[error("{0}")]
    Options(Cause),
    /// WGSL or GLSL does not compile. The message has several lines, and shows the source.
    #[error("{0}")]
    Source(Cause),
    /// `spirv-val` rejects the input.
    #[error("spirv-val rejects the input: {0}")]
    InputRejected(Cause),
    /// `spirv-val` accepts the input, but rejects the result.
    #[error("spirv-val accepts the input but rejects the result: {0}")]
    OutputRejected(Cause),
    /// `spirv-val` cannot be run, or refuses its arguments.
    #[error("{0}")]
    Validator(Cause),
    /// The stages of a pipeline do not fit together.
    #[error("the stages do not fit together: {0}")]
    Link(Cause),
}

/// The description of an [`Error`], and the instruction at fault where there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    instruction: Option<(usize, String)>,
    module: Option<usize>,
}

impl Cause {
    /// The offset of the instruction at fault, in bytes from the start of the module.
    pub fn byte_offset(&self) -> Option<usize> {
        self.0.instruction.as_ref().map(|(offset, _)| *offset)
    }

    #[cold]
    pub(crate) fn new(message: fmt::Arguments) -> Self {
        Self(Box::new(Details {
            message: message.to_string(),
            instruction: None,
            module: None,
        }))
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.message)?;
        match &self.0.instruction {
            Some((offset, text)) => write!(f, " (in `{text}` at byte {offset:#x})"),
            None => Ok(()),
        }
    }
}

/// The cause in any variant, by whatever reference the error is held.
macro_rules! cause {
    ($error:expr) => {{
        let (Error::NotSpirv(cause)
        | Error::Invalid(cause)
        | Error::Unsupported(cause)
        | Error::Limit(cause)
        | Error::Options(cause)
        | Error::Source(cause)
        | Error::InputRejected(cause)
        | Error::OutputRejected(cause)
        | Error::Validator(cause)
        | Error::Link(cause)) = $error;
        cause
    }};
}

impl Error {
    /// In linking, the position among the inputs of the one module that the error is about.
    pub fn module(&self) -> Option<usize> {
        cause!(self).0.module
    }

    pub(crate) fn in_module(mut self, index: usize) -> Self {
        cause!(&mut self).0.module = Some(index);
        self
    }

    /// Turns `Invalid` into `Unsupported`. `excuse` names what may make the module legal.
    #[cold]
    pub(crate) fn excused(self, excuse: fmt::Arguments) -> Self {
        let Error::Invalid(mut cause) = self else {
            return self;
        };
        cause.0.message = format!("{}, which {excuse}", cause.0.message);
        Error::Unsupported(cause)
    }

    /// Names the instruction at fault, unless a more precise one is named already.
    pub(crate) fn at(mut self, byte_offset: usize, text: String) -> Self {
        let Cause(details) = cause!(&mut self);
        details.instruction.get_or_insert((byte_offset, text));
        self
    }
}

pub(crate) type Result<T = (), E = Error> = std::result::Result<T, E>;

/// `error!(Invalid, "…")` makes an error of that kind from a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        $crate::error::Error::$kind($crate::error::Cause::new(format_args!($($message)*)))
    };
}

/// Returns an [`error!`].
macro_rules! bail {
    ($($error:tt)*) => {
        return Err($crate::error::error!($($error)*))
    };
}

/// Returns [`Error::Invalid`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {{
        let holds: bool = $condition;
        if !holds {
            $crate::error::bail!(Invalid, $($message)*);
        }
    }};
}

pub(crate) use {bail, ensure, error};
