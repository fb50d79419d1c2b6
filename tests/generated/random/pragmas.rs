//! Loop pragmas.

use super::Writer;
use super::draft::Kind;
use super::names::Quoted;
use super::operands::Sort;

impl Writer {
    /// Gives its name. It may conflict with an earlier one.
    pub fn pragma(&mut self, earlier: &[Quoted]) -> Quoted {
        let (name, count) = (self.dice.record(), self.dice.pick(&[0, 1, 2, 3, 4, 12]));
        let names = self.dice.words(count);
        let arguments = Vec::from_iter(names.iter().map(|name| format!("{}:${name}", self.argument_type()))).join(", ");
        let spelling = format!("odd{} {}", earlier.len(), self.dice.word());
        let mut fields = String::new();
        if self.dice.one_in(2) {
            fields += &format!("let Metadata = {}; let Hook = \"{}\"; ", Quoted(self.dice.name()), self.dice.word());
        }
        if self.dice.one_in(2) {
            let entries = (0..self.dice.rng.usize(..=count + 1)).map(|_| self.metadata_entry(&names).to_string());
            fields += &format!("let MetadataArgs = [{}]; ", Vec::from_iter(entries).join(", "));
        }
        if let Some(other) = self.dice.rng.choice(earlier).filter(|_| self.dice.one_in(3)) {
            fields += &format!("let Conflicts = [{}]; ", other.cast("LoopPragma"));
        }
        let record = format!(
            "def {name} : LoopPragma<[\"{spelling}\", \"clang loop odd{}\"], (args {arguments})> {{ {fields}}}",
            earlier.len()
        );
        self.draft.add(Kind::Pragma, record);
        name
    }

    fn argument_type(&mut self) -> String {
        let ty = self.dice.pick(&self.types);
        match self.dice.rng.usize(..6) {
            _ if ty.sort == Sort::Number && ty.fits(16) => ty.record(),
            0 | 1 => "Object".to_owned(),
            2 => "InductionVar".to_owned(),
            count => format!("Keyword<{:?}>", self.dice.words(count - 2)),
        }
    }

    fn metadata_entry(&mut self, arguments: &[String]) -> Quoted {
        let count = self.dice.rng.usize(1..4);
        let piece = |_| match self.dice.rng.choice(arguments).filter(|_| !self.dice.one_in(3)) {
            Some(argument) => format!("${{{argument}}}"),
            None => self.dice.text().replace('$', "$$"),
        };
        Quoted((0..count).map(piece).collect())
    }
}
