impl Inst {
    /// One of each instruction, with some operands that encode, in the order of the variants.
    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        ANALYSIS.examples().map(|raw| Self::from_raw(&raw).expect("the decoder has made it"))
    }

    /// The name of its record, as `C_ADDI`.
    pub fn name(self) -> &'static str {
        tables::ISA.instructions[self.to_raw().opcode].name
    }

    /// Whether the library, a vendor or the user declared it.
    pub fn owner(self) -> Owner {
        tables::ISA.instructions[self.to_raw().opcode].owner
    }

    /// How many bytes it takes.
    pub fn size(self) -> usize {
        tables::ISA.instructions[self.to_raw().opcode].size
    }

    /// Its operands, in the order of the variant's fields.
    pub fn operands(self) -> impl ExactSizeIterator<Item = OperandValue> + Clone {
        ANALYSIS.operands(self.to_raw())
    }

    /// The operand that has this name in the definitions, without the `$`.
    pub fn operand(self, name: &str) -> Option<OperandValue> {
        self.operands().find(|operand| operand.name() == name)
    }

    /// What it reads and changes, and where control goes after it. It is an error if the instruction has no
    /// `Semantics`, or if [`Self::encode`] refuses its operands.
    pub fn effects(self) -> Result<Effects, UnknownEffects> {
        ANALYSIS.effects(self.to_raw())
    }

    /// Assembles one instruction as `FromStr` does, at an address and with a choice of how targets are written.
    pub fn parse_with(text: &str, options: &ParseOptions) -> Result<Self, ParseError> {
        let parsed = tables::ISA.parse(text, options, &|_| Symbol::Undefined)?;
        Ok(Self::from_raw(&parsed.inst).expect("the parser has encoded it"))
    }

    /// Its assembly as the options say. Width, fill and alignment apply as to a string.
    pub fn display_with(self, options: &PrintOptions) -> impl core::fmt::Display + use<> {
        ANALYSIS.display(self.to_raw(), *options)
    }
}
