//! An extension of the user's, as LLVM knows it, and what LLVM is told of scheduling.

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Feature {
    /// As `XAcme`: a letter, and then letters and digits.
    pub name: String,
    pub is_standard: bool,
    pub major: u32,
    pub minor: u32,
    pub description: String,
}

impl Feature {
    /// `stem` is as `VendorXAcme` or `StdExtZicond`. `None` if no name can be made of it.
    pub fn new(stem: &str, version: Option<(u32, u32)>, description: &str) -> Option<Self> {
        let stem = stem.replace(|it: char| !it.is_ascii_alphanumeric(), "");
        let standard = stem.strip_prefix("StdExt").filter(|name| name.starts_with(|it: char| it.is_ascii_alphabetic()));
        let bare = standard.unwrap_or(stem.trim_start_matches("Vendor"));
        let name =
            if standard.is_some() || bare.starts_with(['X', 'x']) { bare.to_owned() } else { format!("X{bare}") };
        let (major, minor) = version.unwrap_or((1, 0));
        let description = if description.is_empty() { format!("{name} instructions") } else { description.to_owned() };
        (!bare.is_empty()).then_some(Self { name, is_standard: standard.is_some(), major, minor, description })
    }

    /// What follows `Feature` and `Has` in the names of its records.
    pub fn stem(&self) -> String {
        format!("{}{}", if self.is_standard { "StdExt" } else { "Vendor" }, self.name)
    }

    /// As `-march` has it.
    pub fn march(&self) -> String {
        self.name.to_ascii_lowercase()
    }
}

/// An entry of `Sched<[...]>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SchedClass {
    pub name: String,
    pub is_write: bool,
    /// The user's files declare it, so LLVM does not have it.
    pub is_own: bool,
}
