//! Values for specialization constants.

use crate::error::{Error, bail};
use std::fmt;

/// Values to bake into a module. The constants that it does not name stay adjustable.
///
/// ```
/// use spv_nir_opt::Specialization;
///
/// let values = Specialization::new().id(0, 64u32).name("USE_FOG", true).name("GAIN", 0.5);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Specialization {
    pub(crate) settings: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Setting {
    pub key: Key,
    pub value: SpecValue,
    /// Whether it is no mistake for a module to lack the constant.
    pub is_optional: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Key {
    Id(u32),
    Name(String),
}

/// A `bool`, an integer, a float, or the text of one. It must fit the type of its constant.
#[derive(Clone, Debug, PartialEq)]
pub struct SpecValue(pub(crate) Form);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Text(String),
    /// In the host's byte order.
    Bytes(Vec<u8>),
}

// Rust prints each number so that it parses back to itself, and a float with its point.
macro_rules! spec_values {
    ($($ty:ty)*) => {$(
        impl From<$ty> for SpecValue {
            fn from(value: $ty) -> Self {
                Self(Form::Text(format!("{value:?}")))
            }
        }
    )*};
}

spec_values!(bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64);

impl From<&str> for SpecValue {
    fn from(text: &str) -> Self {
        Self(Form::Text(text.into()))
    }
}

impl Specialization {
    /// No values yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the constant with this `SpecId`. It is an error for the module to have none.
    pub fn id(self, id: u32, value: impl Into<SpecValue>) -> Self {
        self.with(Key::Id(id), value.into(), false)
    }

    /// Sets the constant with this name. It is an error for the module to have none.
    pub fn name(self, name: impl Into<String>, value: impl Into<SpecValue>) -> Self {
        self.with(Key::Name(name.into()), value.into(), false)
    }

    /// Takes the map entries of a `VkSpecializationInfo`, each as its `constantID`, `offset` and
    /// `size`, and its data. As in Vulkan, an entry for a constant that a module lacks does nothing.
    ///
    /// ```
    /// let data = [64u32.to_ne_bytes(), 1u32.to_ne_bytes()].concat();
    /// let values = spv_nir_opt::Specialization::from_vulkan([(0, 0, 4), (1, 4, 4)], &data)?;
    /// # Ok::<(), spv_nir_opt::Error>(())
    /// ```
    pub fn from_vulkan(
        entries: impl IntoIterator<Item = (u32, u32, usize)>,
        data: &[u8],
    ) -> Result<Self, Error> {
        let (mut values, len) = (Self::new(), data.len());
        for (id, offset, size) in entries {
            let rest = data.get(offset as usize..);
            let Some(bytes) = rest.and_then(|rest| rest.get(..size)) else {
                bail!(
                    Options,
                    "the entry for constant {id} lies outside the {len} bytes of data"
                );
            };
            values = values.with(Key::Id(id), SpecValue(Form::Bytes(bytes.into())), true);
        }
        Ok(values)
    }

    pub(crate) fn with(mut self, key: Key, value: SpecValue, is_optional: bool) -> Self {
        self.settings.push(Setting {
            key,
            value,
            is_optional,
        });
        self
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Id(id) => write!(f, "{id}"),
            Self::Name(name) => write!(f, "{name:?}"),
        }
    }
}
