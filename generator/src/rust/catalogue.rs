//! The descriptions that a compiler reads: builtins, intrinsics, rules, and the instructions that those produce.

use std::collections::BTreeSet;

use codegen::Scope;
use indexmap::{IndexMap, IndexSet};
use isakit_ir::Trapping;
use isakit_runtime::rule::Effects;

use super::layer::{BASE, Part};
use super::{Emitter, commas, tables};
use crate::model::{
    Builtin, CType, Cost, Instruction, InstructionId, IntrinsicId, Matched, OperandKind, OperandType, OperandTypeId,
    Pattern, Port, Produced, Register, RegisterId, ValueType, VariableKind,
};

/// A header repeats a constant's holes only while they are few.
const MOST_HOLES: usize = 16;
/// No Pat matches more accesses of one size than this.
const MOST_ACCESSES: usize = 64;

pub(super) fn value_type(ty: Option<ValueType>) -> String {
    match ty {
        None => "Type::Void".to_owned(),
        Some(ValueType::Int(width)) => format!("Type::Int({})", width.bits()),
        Some(ValueType::Float(width)) => format!("Type::Float({})", width.bits()),
        Some(ValueType::BFloat) => "Type::BFloat".to_owned(),
        Some(ValueType::Vector(vector)) => format!("Type::Vector({}, {})", vector.lanes, vector.lane.bits()),
    }
}

fn signature_type(ty: &CType) -> String {
    if ty.pointee.is_some() { "Type::Pointer".to_owned() } else { value_type(ty.value.map(ValueType::packed)) }
}

fn text(text: &str) -> String {
    format!("Text::new({text:?})")
}

fn list(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    format!("Slice::new({})", array(items))
}

fn array(items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    format!("&[{}]", commas(items))
}

/// A call of a method, if it is needed.
fn call(is_needed: bool, method: &str, arguments: &[String]) -> String {
    if is_needed { format!(".{method}({})", commas(arguments)) } else { String::new() }
}

fn effects(effects: Effects) -> String {
    let Effects { loads, stores, is_ordered, may_trap, uses_float_environment } = effects;
    let fields = [
        ("loads", loads),
        ("stores", stores),
        ("is_ordered", is_ordered),
        ("may_trap", may_trap),
        ("uses_float_environment", uses_float_environment),
    ];
    let set: Vec<_> = fields.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| format!("{name}: true")).collect();
    match set.len() {
        0 => "Effects::NONE".to_owned(),
        count if count == fields.len() => format!("Effects {{ {} }}", commas(set)),
        _ => format!("Effects {{ {}, ..Effects::NONE }}", commas(set)),
    }
}

fn of_trapping(trapping: Trapping) -> Effects {
    Effects { is_ordered: trapping == Trapping::Explicitly, may_trap: trapping != Trapping::Never, ..Effects::NONE }
}

impl Emitter<'_> {
    /// ```text
    /// pub static CATALOGUE: Catalogue = Catalogue { builtins: ..., intrinsics: ..., rules: ... };
    /// pub static RULE_7: Rule = Rule::new("my.isa:25", "(add $a, (mul $b, $c))", ...);
    /// static USAGE_MAC: Usage = Usage::new(136, "$0, $1, $2", ...);
    /// static VALUES_GPR: Values = Values { register_bits: 32, names: ... };
    /// ```
    pub(super) fn catalogue(&self) -> Scope {
        let (isa, mut scope) = (self.isa, Scope::new());
        if self.layer.part != Part::Base {
            self.lists(&mut scope);
        }
        if self.layer.part != Part::Top {
            scope.raw(format!("pub static COSTS: &[Cost] = {};", array(isa.costs.iter().map(cost))));
            scope.raw(format!("pub static REGISTERS: &[Standard] = {};", self.standard_registers()));
        }
        let all = operators(&isa.patterns);
        for (rule, pattern) in self.layer.patterns(isa) {
            scope.raw(format!("pub static RULE_{rule}: Rule = {};", self.rule_record(pattern, &all)));
        }
        let compiled = self.layer.compiled(isa);
        compiled.iter().for_each(|&id| _ = scope.raw(self.usage(id)));
        let types: BTreeSet<_> =
            compiled.iter().flat_map(|&id| &isa.instructions[id].operands).map(|it| it.ty).collect();
        types.into_iter().for_each(|ty| _ = scope.raw(self.values(ty)));
        scope
    }

    fn lists(&self, scope: &mut Scope) {
        let isa = self.isa;
        let mut calls = vec![Vec::new(); isa.intrinsics.len()];
        isa.patterns
            .iter()
            .for_each(|pattern| pattern.bare_call().into_iter().for_each(|(id, _)| calls[id.index()].push(pattern)));
        let [costs, registers] = ["COSTS", "REGISTERS"].map(|name| self.layer.shared("catalogue", name));
        scope.raw(format!(
            "pub static CATALOGUE: Catalogue = Catalogue {{ builtins: Slice::new(BUILTINS), \
             intrinsics: Slice::new(INTRINSICS), rules: Slice::new(RULES), operators: Slice::new(OPERATORS), \
             costs: Slice::new({costs}), registers: Slice::new({registers}), implying: Slice::new(IMPLYING), \
             carried: Slice::new(CARRIED), own_names: Slice::new(OWN_NAMES), extensions: Slice::new(EXTENSIONS) }};",
        ));
        let builtins = isa.builtins.iter().map(|own| self.builtin_record(own, &calls[own.intrinsic.index()]));
        let intrinsics = isa.intrinsics.indices().map(|id| self.intrinsic_record(id, &calls[id.index()]));
        let rule = |rule| match self.layer.has_pattern(rule) {
            true => format!("&RULE_{rule}"),
            false => format!("&{BASE}::catalogue::RULE_{rule}"),
        };
        let on_scalars = operators(isa.patterns.iter().filter(|pattern| !pattern.is_on_lanes()));
        let operator =
            |name: &str| format!("Operator {{ name: {}, terms: {} }}", text(name), on_scalars.get(name).unwrap_or(&0));
        let written = isa.instructions.iter().flat_map(|it| &it.defs).flat_map(|&id| isa.operands.whole_registers(id));
        for (name, ty, items) in [
            ("BUILTINS", "Builtin", array(builtins)),
            ("INTRINSICS", "Intrinsic", array(intrinsics)),
            ("RULES", "&Rule", array((0..isa.patterns.len()).map(rule))),
            ("OPERATORS", "Operator", array(operators(&isa.patterns).into_keys().map(operator))),
            ("IMPLYING", "&Usage", array(isa.implying().map(|id| format!("&{}", self.usage_name(id))))),
            ("CARRIED", "Implicit", self.implicit(written.filter(|&id| isa.carried.has(&isa.operands, id)))),
            ("OWN_NAMES", "Text<'static>", array(self.own_names().into_iter().map(text))),
            ("EXTENSIONS", "Text<'static>", array(self.march_names().iter().map(|it| text(it)))),
        ] {
            scope.raw(format!("static {name}: &[{ty}] = {items};"));
        }
    }

    /// In the order of allocation. A single and the double that holds it are one.
    fn standard_registers(&self) -> String {
        let operands = &self.isa.operands;
        let mut known: Vec<_> = operands.registers.iter().filter(|register| register.rank.is_some()).collect();
        known.sort_by_key(|register| register.rank);
        let classes = || operands.types.iter().filter_map(OperandType::class);
        let records = known.into_iter().map(|Register { file, number, roles, .. }| {
            let is_float = classes().any(|it| Some(it.file) == *file && matches!(it.types[0], ValueType::Float(_)));
            format!("Standard {{ is_float: {is_float}, number: {number}, roles: Roles({:#b}) }}", roles.0)
        });
        array(records.collect::<IndexSet<_>>())
    }

    fn own_names(&self) -> BTreeSet<&str> {
        let standard = self.isa.instructions.iter().filter(|it| it.place.is_in_library()).flat_map(|it| &it.operands);
        let types: BTreeSet<_> = standard.map(|operand| operand.ty).collect();
        let names = types.into_iter().filter_map(|ty| self.isa.operands.types[ty].immediate()).flat_map(|it| &it.names);
        names.filter(|named| named.is_users || named.is_vendors).map(|named| named.name.as_str()).collect()
    }

    /// `dsp.isa` and `xdsp.isa` are both `xdsp`.
    fn march_names(&self) -> BTreeSet<String> {
        let own = self.isa.modules.iter().filter(|it| !it.in_library).filter_map(|it| it.file.split('.').next());
        let stems = own.chain([&*self.isa.name]).map(|stem| stem.replace(|it: char| !it.is_ascii_alphanumeric(), ""));
        let names = stems.flat_map(|stem| [format!("x{stem}"), format!("x{stem}ext"), stem]);
        let vendors = self.isa.modules.iter().flat_map(|it| &it.extension).filter(|it| !it.standard);
        let features = self.isa.instructions.iter().flat_map(|it| &it.features).chain(&self.isa.features);
        let names = names.chain(features.map(|it| it.name.clone()));
        let names = names.chain(vendors.map(|it| it.name.clone())).map(|name| name.to_ascii_lowercase());
        names.filter(|name| name.starts_with(['x', 'z', 's'])).collect()
    }

    /// A list of `Implicit`s.
    fn implicit(&self, registers: impl IntoIterator<Item = RegisterId>) -> String {
        let operands = &self.isa.operands;
        let whole: BTreeSet<_> = registers.into_iter().flat_map(|id| operands.whole_registers(id)).collect();
        let changing = whole.into_iter().map(|id| &operands.registers[id]).filter(|it| !it.is_constant);
        array(changing.map(|register| {
            let bits = register.file.map_or(0, |file| operands.files[file].width.bits());
            format!("Implicit::new({:?}, {bits})", register.asm_name())
        }))
    }

    fn implying(&self, uses: &[RegisterId], defs: &[RegisterId]) -> String {
        let lists = [uses, defs].map(|ids| self.implicit(ids.iter().copied()));
        call(lists.iter().any(|list| list != "&[]"), "implying", &lists)
    }

    fn builtin_record(&self, builtin: &Builtin, calls: &[&Pattern]) -> String {
        let parameters = builtin.parameters.iter().enumerate().map(|(index, parameter)| {
            let bounds = builtin.legal.get(index).filter(|_| needs_constant(calls, index));
            let within =
                bounds.map_or_else(String::new, |legal| format!(".within({})", self.bounds(calls, index, legal)));
            format!("Parameter::new({:?}, {}){within}", parameter.in_c(), parameter.is_signed)
        });
        let (name, result) = (&builtin.c_name, builtin.result.in_c());
        format!("Builtin::new({name:?}, {result:?}, {}, {})", array(parameters), builtin.intrinsic.index())
    }

    fn bounds(&self, calls: &[&Pattern], index: usize, legal: &str) -> String {
        let types = |pattern: &Pattern| match pattern.bare_call().map(|(_, arguments)| &arguments[index]) {
            Some(Matched::Variable(id)) => pattern.operand_types(*id, &self.isa.instructions),
            _ => Vec::new(),
        };
        // Each pattern takes at most what its narrowest type does.
        let narrowest = |pattern: &&Pattern| {
            types(pattern).into_iter().map(|ty| &self.isa.operands.types[ty]).min_by_key(|ty| ty.max.abs_diff(ty.min))
        };
        let types: Option<Vec<_>> = calls.iter().map(narrowest).collect();
        let types = types.unwrap_or_default();
        let min = types.iter().map(|ty| ty.min).min().map_or("i64::MIN".to_owned(), |min| min.to_string());
        let max = types.iter().map(|ty| ty.max).max().map_or("i64::MAX".to_owned(), |max| max.to_string());
        let (step, holes) = match types[..] {
            [ty] => (ty.step, ty.immediate().map_or(&[][..], |immediate| &immediate.exclude)),
            _ => (1, &[][..]),
        };
        let (holes, legal) = (list(holes.iter().take(MOST_HOLES)), text(legal));
        format!("Bounds {{ min: {min}, max: {max}, step: {step}, holes: {holes}, legal: {legal} }}")
    }

    fn intrinsic_record(&self, id: IntrinsicId, calls: &[&Pattern]) -> String {
        let intrinsic = &self.isa.intrinsics[id];
        let operands = &self.isa.operands;
        let produced = || calls.iter().flat_map(|it| it.to.instructions()).map(|(id, _)| &self.isa.instructions[id]);
        let mut uses: Vec<_> = produced().flat_map(|it| &it.uses).copied().collect();
        uses.extend(calls.iter().flat_map(|it| it.named_operands()));
        uses.retain(|&id| !operands.registers[id].is_constant);
        let defs: Vec<_> = produced().flat_map(|it| &it.defs).copied().collect();
        // Through an implicit register one call can tell on another, as through `State`.
        let is_tied_to_others = !uses.is_empty() || defs.iter().any(|&id| self.isa.carried.has(operands, id));
        let own = Effects {
            loads: intrinsic.effects.may_load,
            stores: intrinsic.effects.may_store,
            is_ordered: intrinsic.effects.may_touch_state || is_tied_to_others,
            uses_float_environment: intrinsic.effects.uses_float_environment,
            ..Effects::NONE
        };
        let indices = || 0..intrinsic.parameters.len();
        let takes_any_call = calls.iter().any(|&pattern| !indices().any(|index| needs_constant(&[pattern], index)));
        format!(
            "Intrinsic::new({:?}, {}, {}, {}){}{}",
            intrinsic.ir_name,
            array(intrinsic.results.iter().map(signature_type)),
            array(intrinsic.parameters.iter().map(signature_type)),
            effects(own | of_trapping(intrinsic.effects.trapping)),
            self.implying(&uses, &defs),
            call(!takes_any_call, "needing", &[array(indices().filter(|&index| needs_constant(calls, index)))]),
        )
    }

    fn parts(&self, pattern: &Pattern, all: &IndexMap<&str, usize>) -> String {
        array(pattern.from.nodes().into_iter().filter_map(|part| match part {
            Matched::Node { name, operands, .. } => {
                let (index, ty) = (all.get_index_of(name.as_str())?, value_type(part.key_type(pattern, self.isa)));
                Some(format!("Part::Node(Op::Operator({index}), {ty}, {})", operands.len()))
            }
            Matched::Type(ty) => Some(format!("Part::Node(Op::Narrow({}), Type::Void, 0)", ty.width().bits())),
            Matched::Variable(id) => Some(match pattern.variables[*id].kind {
                VariableKind::Constant { .. } => format!("Part::Constant({})", id.index()),
                VariableKind::Value(_) => format!("Part::Value({})", id.index()),
            }),
            Matched::Literal { value, ty } => Some(format!("Part::Literal({})", ty.sign_extended(*value))),
            Matched::Intrinsic { .. } => None,
        }))
    }

    fn rule_record(&self, pattern: &Pattern, all: &IndexMap<&str, usize>) -> String {
        let mut steps = Vec::new();
        self.step(pattern, &pattern.to, &mut steps, &mut 0);
        let operators = operators([pattern]);
        let passed = |ty: ValueType| if pattern.from.has_intrinsic() { ty.packed() } else { ty };
        let has = |kind: &str| operators.keys().any(|name| name.contains(kind));
        format!(
            "Rule::new({:?}, {:?}, {}, {}, {}){}{}{}",
            pattern.place.to_string(),
            pattern.source_text(self.isa),
            pattern.complexity(),
            array(pattern.variables.iter().map(|variable| value_type(Some(passed(variable.ty))))),
            array(steps),
            match pattern.from.has_intrinsic() {
                true => ".calling()".to_owned(),
                false => format!(".matching({})", self.parts(pattern, all)),
            },
            call(pattern.added_complexity != 0, "preferred", &[pattern.added_complexity.to_string()]),
            call(
                has("load") || has("store"),
                "accessing",
                &[effects(Effects { loads: has("load"), stores: has("store"), ..Effects::NONE })]
            ),
        )
    }

    /// Adds the steps of one instruction of a result, and gives the index of its own.
    fn step(
        &self,
        pattern: &Pattern,
        produced: &Produced,
        steps: &mut Vec<String>,
        immediates: &mut usize,
    ) -> Option<usize> {
        let Produced::Instruction { id, inputs } = produced else { return None };
        let earlier: Vec<_> = inputs.iter().map(|input| self.step(pattern, input, steps, immediates)).collect();
        let sources = inputs.iter().zip(earlier).map(|(input, step)| match input {
            Produced::Variable(id) if !pattern.is_immediate(input) => {
                format!("Source::Variable({})", id.index())
            }
            Produced::Variable(_) | Produced::Computed { .. } => {
                *immediates += 1;
                format!("Source::Immediate({})", *immediates - 1)
            }
            Produced::Literal(value) => format!("Source::Fixed({value})"),
            Produced::Register(id) => format!("Source::Fixed({})", self.isa.operands.registers[*id].number),
            Produced::Instruction { .. } => format!("Source::Step({})", step.unwrap_or(0)),
        });
        steps.push(format!("Step::new(&{}, {})", self.usage_name(*id), array(sources)));
        Some(steps.len() - 1)
    }

    fn usage_name(&self, id: InstructionId) -> String {
        format!("USAGE_{}", self.names.instructions[id].snake.to_uppercase())
    }

    fn values_name(&self, ty: OperandTypeId) -> String {
        format!("VALUES_{}", self.names.ty(ty).snake.to_uppercase())
    }

    fn usage(&self, id: InstructionId) -> String {
        let instruction = &self.isa.instructions[id];
        let ports = |ports: &[Port]| array(ports.iter().map(|port| self.port(instruction, port)));
        let flags = instruction.flags;
        let own = Effects {
            loads: flags.may_load == Some(true),
            stores: flags.may_store == Some(true),
            is_ordered: flags.has_side_effects == Some(true),
            uses_float_environment: instruction.uses_float_environment(),
            ..Effects::NONE
        };
        let sizes = instruction.behaviour.iter().flat_map(|it| &it.semantics.effects.access_sizes);
        let sizes: Vec<_> =
            sizes.flat_map(|(size, &count)| std::iter::repeat_n(size, count.min(MOST_ACCESSES))).collect();
        format!(
            "static {}: Usage = Usage::new({}, {:?}, {}, {}, {}){}{};",
            self.usage_name(id),
            id.index(),
            tables::template(&instruction.syntax),
            ports(&instruction.outputs),
            ports(&instruction.inputs),
            effects(own | of_trapping(instruction.trapping())),
            self.implying(&instruction.uses, &instruction.defs),
            call(!sizes.is_empty(), "accessing", &[array(&sizes)]),
        )
    }

    fn port(&self, instruction: &Instruction, port: &Port) -> String {
        let operand = &instruction.operands[port.operand];
        // A narrower instruction can also differ by its own condition or classes, so any operand may matter.
        let is_restricted = !instruction.narrower.is_empty()
            || instruction.condition_operands().any(|other| std::ptr::eq(other, operand));
        format!(
            "Port::new({}, &{}){}{}",
            port.operand,
            self.values_name(operand.ty),
            call(port.early_clobber, "clobbering_early", &[]),
            call(is_restricted, "restricted", &[]),
        )
    }

    fn values(&self, ty: OperandTypeId) -> String {
        let operands = &self.isa.operands;
        let named = |name: &str, value: i64| format!("Named({}, {value})", text(name));
        let (bits, names): (_, Vec<_>) = match &operands.types[ty].kind {
            OperandKind::Register(class) => {
                let name =
                    |&number: &i64| Some(named(operands.register(class.file, number)?.spellings.last()?, number));
                (operands.files[class.file].width.bits(), class.numbers.iter().filter_map(name).collect())
            }
            OperandKind::Immediate(immediate) => (
                0,
                immediate.names.iter().filter(|_| immediate.names_only).map(|it| named(&it.name, it.value)).collect(),
            ),
        };
        let (name, names) = (self.values_name(ty), list(names));
        format!("static {name}: Values = Values {{ register_bits: {bits}, names: {names} }};")
    }
}

/// Each node's name, in the order in which they are first met, and the most operands that it joins by itself.
pub(super) fn operators<'m>(patterns: impl IntoIterator<Item = &'m Pattern>) -> IndexMap<&'m str, usize> {
    fn terms(matched: &Matched, wanted: &str) -> usize {
        match matched {
            Matched::Node { name, operands, .. } if name == wanted => operands.iter().map(|it| terms(it, wanted)).sum(),
            _ => 1,
        }
    }
    let mut operators = IndexMap::new();
    for matched in patterns.into_iter().flat_map(|pattern| pattern.from.nodes()) {
        if let Matched::Node { name, .. } = matched {
            let most = operators.entry(name.as_str()).or_default();
            *most = terms(matched, name).max(*most);
        }
    }
    operators
}

fn cost(Cost { nodes, operands, extensions, count, per_byte }: &Cost) -> String {
    let [nodes, extensions] = [nodes, extensions].map(|names| list(names.iter().map(|name| text(name))));
    format!(
        "Cost {{ operators: {nodes}, operands: Operands::{operands:?}, extensions: {extensions}, count: {count}, \
         per_byte: {per_byte} }}"
    )
}

fn needs_constant(calls: &[&Pattern], index: usize) -> bool {
    calls.iter().all(|pattern| match pattern.bare_call().map(|(_, arguments)| &arguments[index]) {
        Some(Matched::Variable(id)) => matches!(pattern.variables[*id].kind, VariableKind::Constant { .. }),
        _ => true,
    })
}
