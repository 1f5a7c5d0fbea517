//! Names that many records share, and enums whose values have names.

/// A name that many records share.
pub type Name = std::sync::Arc<str>;

/// An enum whose variants have fixed names in studies, in output and in options. `strum` derives them.
pub trait Named: strum::VariantArray + Into<&'static str> + Copy {
    /// Every variant, in the order of their declaration.
    const ALL: &'static [Self] = Self::VARIANTS;

    fn name(self) -> &'static str {
        self.into()
    }

    /// The error for a text that names no variant.
    fn unknown_name(text: &str) -> anyhow::Error {
        let names: Vec<&str> = Self::ALL.iter().map(|value| value.name()).collect();
        anyhow::anyhow!("{text:?} is not one of {}", names.join(", "))
    }
}

impl<T: strum::VariantArray + Into<&'static str> + Copy> Named for T {}
