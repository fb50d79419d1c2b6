//! LLVM IR as the text that clang prints, with a typed view of the few instructions that isakit reads.
//!
//! Whatever is not understood is kept as it is, so reading never fails, and a module that nobody edits prints unchanged.

mod instruction;
mod keywords;
mod layout;
pub(crate) mod loops;
mod metadata;
mod operand;
mod operation;
pub(crate) mod words;

use std::fmt;

use rustc_hash::FxHashMap;

pub(crate) use self::instruction::Instruction;
pub(crate) use self::keywords::{Arithmetic, Cast, Flags, FloatPredicate, Predicate};
pub(crate) use self::layout::Layout;
pub(crate) use self::metadata::MetadataId;
pub(crate) use self::operand::{Operand, Type, Value};
pub(crate) use self::operation::{Call, Operation};

const USE_ORDERS: &str = "; uselistorder directives";

/// One translation unit.
#[derive(Debug, Default)]
pub(crate) struct Module {
    /// Everything outside the bodies of functions: types, globals, declarations, attributes and metadata.
    /// Lines may be changed or added at the end, but not moved.
    pub lines: Vec<String>,
    pub functions: Vec<Function>,
    /// The line of each numbered metadata node.
    nodes: FxHashMap<MetadataId, usize>,
    next_node: u32,
    /// The `DICompileUnit`.
    unit: Option<MetadataId>,
}

/// A function with a body.
#[derive(Debug)]
pub(crate) struct Function {
    /// From `define` to `{`.
    pub header: String,
    pub blocks: Vec<Block>,
    /// The `uselistorder` directives. The code generator's choices depend on the order of a value's uses.
    use_orders: Vec<String>,
    /// The index of the module's line that it stands before.
    position: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    /// Without `%` and `:`. The entry block may have none.
    pub label: Option<String>,
    /// What follows the label on its line.
    comment: String,
    pub instructions: Vec<Instruction>,
}

impl Block {
    pub fn new(label: String, instructions: Vec<Instruction>) -> Self {
        Self { label: Some(label), comment: String::new(), instructions }
    }
}

impl Module {
    pub fn parse(text: &str) -> Self {
        let mut module = Self::default();
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            if line.starts_with("define ") && line.ends_with('{') {
                let mut body = lines.by_ref().take_while(|line| *line != "}").fuse();
                let blocks = blocks(body.by_ref().take_while(|line| *line != USE_ORDERS));
                let (header, use_orders) = (line.to_owned(), body.map(str::to_owned).collect());
                module.functions.push(Function { header, blocks, use_orders, position: module.lines.len() });
            // Those of globals and constants make no difference, and any edit could make them wrong.
            } else if !line.starts_with("uselistorder") {
                module.push_line(line.to_owned());
            }
        }
        module
    }

    /// Adds a declaration, a global or a metadata node.
    pub fn push_line(&mut self, line: String) {
        if let Some(id) = line.split_once(" = ").and_then(|(name, _)| MetadataId::parse(name)) {
            self.nodes.insert(id, self.lines.len());
            self.unit = self.unit.or(line.contains(" = distinct !DICompileUnit(").then_some(id));
            self.next_node = self.next_node.max(id.0.saturating_add(1));
        }
        self.lines.push(line);
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.functions.iter().flat_map(Function::instructions)
    }

    /// The attributes of a function, from its group.
    pub fn attributes(&self, function: &Function) -> &str {
        let Some(group) = words::words(&function.header).find(|word| word.starts_with('#')) else { return "" };
        let prefix = format!("attributes {group} = ");
        let first_node = self.nodes.get(&MetadataId(0)).map_or(self.lines.len(), |&line| line);
        // The groups stand just before the metadata.
        let (before, after) = self.lines.split_at(first_node);
        before.iter().rev().chain(after).find_map(|line| line.strip_prefix(&prefix)).unwrap_or("")
    }
}

impl Function {
    /// Without its `@`, and with its quotes if it has any.
    pub fn name(&self) -> &str {
        words::names(&self.header, b'@').next().map_or("", |name| &name[1..])
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// The order of a value's uses is kept if their number is.
    pub fn replace_blocks(&mut self, blocks: Vec<Block>) {
        fn mentions(blocks: &[Block]) -> FxHashMap<&str, usize> {
            let mut counts = FxHashMap::default();
            let instructions = blocks.iter().flat_map(|block| &block.instructions).filter(|it| !it.is_debug_record());
            instructions.flat_map(Instruction::locals).for_each(|name| *counts.entry(name).or_default() += 1);
            counts
        }
        let (before, after) = (mentions(&self.blocks), mentions(&blocks));
        self.use_orders
            .retain(|line| words::names(line, b'%').last().is_some_and(|it| before.get(it) == after.get(it)));
        self.blocks = blocks;
    }

    /// For new blocks that the optimiser is to see again, so the order of uses need not be kept.
    pub fn restructure(&mut self, blocks: Vec<Block>) {
        (self.blocks, self.use_orders) = (blocks, Vec::new());
    }

    /// The text between the brackets that follow its name.
    pub fn parameters(&self) -> &str {
        let signature = words::words(&self.header).find(|word| word.starts_with('@')).unwrap_or("");
        signature.get(1 + self.name().len()..).and_then(words::inside).unwrap_or("")
    }
}

/// For each of a function's blocks, the indices of those that it can go to.
pub(crate) fn successors(blocks: &[Block]) -> Vec<Vec<usize>> {
    let labels: FxHashMap<_, _> =
        blocks.iter().zip(0..).filter_map(|(it, at)| Some((it.label.as_deref()?, at))).collect();
    let of_block = |block: &Block| {
        let own = block.instructions.last().into_iter().flat_map(Instruction::successors);
        own.filter_map(|label| labels.get(label).copied()).collect()
    };
    blocks.iter().map(of_block).collect()
}

fn blocks<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Block> {
    let (mut blocks, mut block) = (Vec::new(), Block::default());
    let mut is_in_list = false;
    for line in lines.filter(|line| !line.trim().is_empty()) {
        let code = line.trim_start();
        let goes_on = is_in_list || ["to label ", "cleanup", "catch ", "filter "].iter().any(|it| code.starts_with(it));
        if let Some((label, comment)) = label(line) {
            let next = Block { label: Some(label.to_owned()), comment: comment.to_owned(), instructions: Vec::new() };
            blocks.extend(Some(std::mem::replace(&mut block, next)).filter(|it| !it.instructions.is_empty()));
        } else if let Some(last) = block.instructions.last_mut().filter(|_| goes_on && !code.starts_with("cleanupret"))
        {
            last.extend(line);
            is_in_list &= !code.starts_with(']');
        } else {
            block.instructions.push(Instruction::new(code));
            is_in_list = code.ends_with('[');
        }
    }
    blocks.push(block);
    blocks
}

fn label(line: &str) -> Option<(&str, &str)> {
    let is_indented = line.starts_with(|first: char| first.is_whitespace() || first == ';');
    let label = words::words(line).next().filter(|_| !is_indented)?.strip_suffix(':')?;
    Some((label, &line[label.len() + 1..]))
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut functions = self.functions.iter().peekable();
        for (index, line) in self.lines.iter().enumerate() {
            while let Some(function) = functions.next_if(|function| function.position <= index) {
                function.fmt(f)?;
            }
            writeln!(f, "{line}")?;
        }
        functions.try_for_each(|function| function.fmt(f))
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.header)?;
        for (index, block) in self.blocks.iter().enumerate() {
            if let Some(label) = &block.label {
                writeln!(f, "{}{label}:{}", if index == 0 { "" } else { "\n" }, block.comment)?;
            }
            for instruction in &block.instructions {
                writeln!(f, "{}{}", if instruction.is_debug_record() { "    " } else { "  " }, instruction.text())?;
            }
        }
        if !self.use_orders.is_empty() {
            writeln!(f, "\n{USE_ORDERS}\n{}", self.use_orders.join("\n"))?;
        }
        writeln!(f, "}}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = r#"%S = type { i8, [3 x i16], i64 }

define i32 @"a b"(ptr %p, i32 %0) #0 !dbg !1 {
  switch i32 %0, label %"x: y" [
    i32 1, label %2
  ], !dbg !2

2:                                                ; preds = %1
    #dbg_value(i32 %0, !3, !DIExpression(), !2)
  invoke void @g(ptr noundef align 4 getelementptr (i8, ptr @h, i32 4), i8 zeroext -56)
          to label %2 unwind label %"x: y"

"x: y":
  ret i32 %0
}

attributes #0 = { nounwind }

!0 = !DIFile(filename: "caf\C3\A9, \22.c", directory: "/")
!1 = distinct !DISubprogram(name: "f", file: !0, line: 1)
!2 = !DILocation(line: 7, column: 2, scope: !1)
"#;

    #[test]
    fn a_module_prints_as_it_was_read() {
        assert_eq!(Module::parse(SAMPLE).to_string(), SAMPLE);
    }

    #[test]
    fn instructions_of_several_lines_are_one() {
        let module = Module::parse(SAMPLE);
        let function = &module.functions[0];
        assert_eq!((function.name(), function.parameters()), ("\"a b\"", "ptr %p, i32 %0"));
        assert_eq!(module.attributes(function), "{ nounwind }");
        let all: Vec<_> = function.instructions().collect();
        assert_eq!(all.iter().map(|it| it.opcode()).collect::<Vec<_>>()[2..], ["invoke", "ret"]);
        assert_eq!(all[0].successors().collect::<Vec<_>>(), ["\"x: y\"", "2"]);
        assert_eq!(module.place(all[0]).unwrap().to_string(), "café, \".c:7:2");
        let Operation::Call(call) = all[2].operation() else { panic!() };
        assert_eq!(call.arguments[0].value, Value::Other("getelementptr (i8, ptr @h, i32 4)"));
        assert_eq!((call.arguments[1].attributes, call.arguments[1].value), ("zeroext", Value::Int(-56)));
    }

    #[test]
    fn an_address_is_a_sum_of_scaled_indices() {
        let module = Module::parse(SAMPLE);
        let instruction = Instruction::new("%q = getelementptr inbounds %S, ptr %p, i32 %i, i32 1, i32 2");
        let Operation::Address { element, indices, .. } = instruction.operation() else { panic!() };
        let offset = Layout::new(&module, 32).offset(element, &indices).unwrap();
        assert_eq!((offset.constant, offset.terms.len(), offset.terms[0].scale), (6, 1, 16));
    }
}
