//! clang's record of each builtin, and the case that lowers it to its intrinsic.

use isakit_ir::Trapping;

use super::cxx::Case;
use super::intrinsics::{effects, is_immediate, widened};
use super::{Exporter, Record, names};
use crate::export::rule::{bits_of, is_bool};
use crate::export::text::Namespace;
use crate::model::{Builtin, CType, Effects, Isa, Pattern, ValueType};

pub(super) const PREFIX: &str = "__builtin_riscv_";

/// As the prototypes of clang's TableGen spell it, which know few names and want `const` after what it qualifies.
pub(super) fn spelling(isa: &Isa, ty: &CType) -> String {
    const KNOWN: [&str; 8] = ["size_t", "ptrdiff_t", "int32_t", "uint32_t", "int64_t", "uint64_t", "float", "double"];
    let words: Vec<_> = ty.spelling.rsplit('*').next().unwrap_or_default().split_whitespace().collect();
    if let Some(pointee) = &ty.pointee {
        let own: Vec<_> = pointee.spelling.rsplit('*').next().unwrap_or_default().split_whitespace().collect();
        let qualifiers = ["const", "volatile"].into_iter().filter(|qualifier| own.contains(qualifier));
        return format!("{}{} *", spelling(isa, pointee), qualifiers.map(|it| format!(" {it}")).collect::<String>());
    }
    if let (Some(vector), Some([_, element, _])) = (ty.value.and_then(ValueType::vector), ty.around_vector()) {
        let lane = CType { spelling: element.to_owned(), value: Some(ValueType::Int(vector.lane)), ..ty.clone() };
        return format!("_Vector<{}, {}>", vector.lanes, spelling(isa, &lane));
    }
    if let Some(known) = KNOWN.into_iter().find(|known| words.contains(known)) {
        return known.to_owned();
    }
    let longs = words.iter().filter(|word| **word == "long").count();
    let base = match bits_of(ty) {
        _ if ty.value.is_none() => return "void".to_owned(),
        _ if is_bool(ty) => return "bool".to_owned(),
        8 if words.contains(&"char") && !words.iter().any(|word| word.ends_with("signed")) => return "char".to_owned(),
        8 if ty.is_signed => "signed char",
        8 => "char",
        16 => "short",
        32 if longs == 0 => "int",
        bits if longs < 2 && bits == isa.target.word.bits() => "long int",
        _ => "long long int",
    };
    format!("{}{base}", if ty.is_signed { "" } else { "unsigned " })
}

/// The name of `CodeGenFunction`'s field for a type.
fn ir_type(ty: &CType) -> String {
    match ty.value {
        _ if ty.pointee.is_some() => "Builder.getPtrTy()".to_owned(),
        Some(ty @ (ValueType::Float(_) | ValueType::BFloat)) => format!("{}Ty", super::intrinsics::float_name(ty)),
        _ => format!("Int{}Ty", bits_of(ty)),
    }
}

impl Exporter<'_, '_> {
    /// `selected` has the Pats that were exported.
    pub(super) fn builtins(&mut self, selected: &[&Pattern]) {
        let (isa, mut taken) = (self.isa, Namespace::default());
        for builtin in self.scope.builtins() {
            let Some(intrinsic) = self.names.intrinsics.get(&builtin.intrinsic).cloned() else { continue };
            let feature = self.names.target.feature.clone();
            let bare = builtin.c_name.strip_prefix(PREFIX).unwrap_or(&builtin.name);
            let name =
                taken.claim(&if names::is_llvms_builtin(bare) { format!("{feature}_{bare}") } else { bare.to_owned() });
            let c_name = format!("{PREFIX}{name}");
            if c_name != builtin.c_name {
                self.omit(
                    &builtin.place,
                    format!("`{}` becomes `{c_name}`, to fit among clang's own builtins", builtin.c_name),
                );
            }
            let count = isa.intrinsics[builtin.intrinsic].parameters.len();
            let parameters = builtin.parameters.iter().enumerate().map(|(index, ty)| {
                let is_constant = index < count && is_immediate(isa, builtin.intrinsic, index);
                format!("{}{}", if is_constant { "_Constant " } else { "" }, spelling(isa, ty))
            });
            let prototype =
                format!("{}({})", spelling(isa, &builtin.result), parameters.collect::<Vec<_>>().join(", "));
            let own = if names::is_plain(&name) { name.clone() } else { taken.claim(&format!("{feature}_{name}")) };
            let is_selected = |pattern: &&Pattern| selected.iter().any(|other| std::ptr::eq(*other, *pattern));
            let all: Vec<_> = builtin.patterns.iter().map(|&index| &isa.patterns[index]).collect();
            let patterns: Vec<_> = all.iter().copied().filter(is_selected).collect();
            let needs = self.needs(all.iter().flat_map(|it| it.to.instructions()).map(|(id, _)| id), None);
            let features: String = self.features.own(&needs).into_iter().map(|it| it.march() + ",").collect();
            let features = format!("\"{features}{}bit\"", isa.target.word.bits());
            let mut record = Record::of(&own, "RISCVBuiltin", &[format!("\"{prototype}\""), features]);
            record.body.extend((own != name).then(|| format!("let Spellings = [\"{c_name}\"];")));
            let Effects { may_load, may_store, may_touch_state, trapping, .. } = effects(isa, builtin.intrinsic);
            let purity =
                match may_store || may_touch_state || trapping != Trapping::Never || builtin.parameters.len() > count {
                    true => "",
                    false => {
                        if may_load {
                            ", Pure"
                        } else {
                            ", Const"
                        }
                    }
                };
            record.scopes.push(format!("Attributes = [NoThrow{purity}]"));
            self.output.builtins.push(record);
            self.output.lowerings.push(self.lowering(builtin, &c_name, &intrinsic));
            self.sema(builtin, &c_name, if patterns.is_empty() { &all } else { &patterns });
            self.call_test(builtin, &c_name, &intrinsic, &patterns);
        }
    }

    fn lowering(&self, builtin: &Builtin, c_name: &str, intrinsic: &str) -> Case {
        let (isa, label) = (self.isa, format!("RISCV::BI{c_name}"));
        let (own, pointers) = builtin.parameters.split_at(isa.intrinsics[builtin.intrinsic].parameters.len());
        let is_narrow = |ty: &CType| ty.value.is_some_and(|value| widened(isa, value) != value);
        let is_vector = |ty: &CType| ty.value.and_then(ValueType::vector).is_some();
        if pointers.is_empty() && !own.iter().chain([&builtin.result]).any(is_narrow) {
            return Case {
                label,
                lines: vec![format!("ID = Intrinsic::{intrinsic};"), "break;".to_owned()],
                is_block: false,
            };
        }
        let extensions = own.iter().enumerate().filter(|(_, ty)| is_narrow(ty)).map(|(index, ty)| {
            let (kind, word) = (if ty.is_signed || bits_of(ty) == 32 { 'S' } else { 'Z' }, isa.target.word.bits());
            let packed = format!("Builder.CreateBitCast(Ops[{index}], {})", ir_type(ty));
            match is_vector(ty) {
                true if bits_of(ty) >= word => format!("Ops[{index}] = {packed};"),
                true => format!("Ops[{index}] = Builder.CreateSExt({packed}, Int{word}Ty);"),
                false => format!("Ops[{index}] = Builder.Create{kind}Ext(Ops[{index}], Int{word}Ty);"),
            }
        });
        let mut lines: Vec<_> = extensions.collect();
        let arguments =
            if pointers.is_empty() { "Ops".to_owned() } else { format!("ArrayRef(Ops).take_front({})", own.len()) };
        lines.push(format!("Value *Call = Builder.CreateCall(CGM.getIntrinsic(Intrinsic::{intrinsic}), {arguments});"));
        let result = |index: usize, ty: &CType, ir_type: &str| {
            let value = if pointers.is_empty() {
                "Call".to_owned()
            } else {
                format!("Builder.CreateExtractValue(Call, {index})")
            };
            match is_bool(ty) {
                true => format!("Builder.CreateIsNotNull(Builder.CreateTrunc({value}, Int8Ty))"),
                false if is_narrow(ty) => format!("Builder.CreateTrunc({value}, {ir_type})"),
                false => value,
            }
        };
        for (index, ty) in pointers.iter().filter_map(|pointer| pointer.pointee.as_deref()).enumerate() {
            let (ir_type, bytes) = (ir_type(ty), bits_of(ty) / 8);
            let value = result(index + 1, ty, &ir_type);
            let value = if is_bool(ty) { format!("Builder.CreateZExt({value}, {ir_type})") } else { value };
            lines.push(format!("Builder.CreateStore({value},"));
            lines.push(format!(
                "                    Address(Ops[{}], {ir_type}, CharUnits::fromQuantity({bytes})));",
                own.len() + index
            ));
        }
        lines.push(match is_vector(&builtin.result) {
            true => {
                let packed = result(0, &builtin.result, &ir_type(&builtin.result));
                format!("return Builder.CreateBitCast({packed}, ResultType);")
            }
            false => format!("return {};", result(0, &builtin.result, "ResultType")),
        });
        Case { label, lines, is_block: true }
    }
}
