//! Enums whose variants have one name on the command line, in files and on screen.

macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $kind:ident { $($(#[$own:meta])* $variant:ident = $name:literal,)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub enum $kind {
            $($(#[$own])* #[serde(rename = $name)] $variant,)+
        }

        impl $kind {
            pub const fn all() -> [Self; [$($name),+].len()] {
                [$(Self::$variant),+]
            }

            pub fn name(self) -> &'static str {
                [$($name),+][self as usize]
            }
        }

        impl std::str::FromStr for $kind {
            type Err = anyhow::Error;

            fn from_str(name: &str) -> anyhow::Result<Self> {
                let found = Self::all().into_iter().find(|variant| variant.name() == name);
                found.ok_or_else(|| anyhow::anyhow!("{name:?} is not one of {}", [$($name),+].join(", ")))
            }
        }

        impl std::fmt::Display for $kind {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
pub(crate) use named_enum;
