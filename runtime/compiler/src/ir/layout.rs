//! The sizes of IR's types under RISC-V's ABIs, and so the offset that a `getelementptr` adds.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::words::items;
use super::{Module, Operand, Type, Value};

/// A type that is nested deeper has no size here.
const DEEPEST: u32 = 128;

pub(crate) struct Layout<'a> {
    word_bytes: u64,
    named: FxHashMap<&'a str, &'a str>,
    /// `None` also marks a type that is being measured, so one that holds itself has no size.
    known: RefCell<FxHashMap<&'a str, Option<Extent>>>,
    depth: Cell<u32>,
}

#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    align: u64,
}

enum Shape<'a> {
    Scalar(u64),
    Array { length: u64, element: &'a str },
    Struct { fields: Vec<&'a str>, is_packed: bool },
}

/// In bytes.
#[derive(Default)]
pub(crate) struct Offset<'a> {
    pub terms: Vec<Term<'a>>,
    pub constant: i64,
}

pub(crate) struct Term<'a> {
    pub index: Operand<'a>,
    pub scale: u64,
}

impl<'a> Layout<'a> {
    pub fn new(module: &'a Module, word_bits: u32) -> Self {
        let types = module.lines.iter().filter(|line| line.starts_with('%'));
        let named = types.filter_map(|line| line.split_once(" = type ")).collect();
        Self { word_bytes: u64::from(word_bits / 8), named, known: RefCell::default(), depth: Cell::new(0) }
    }

    /// `None` for a type whose layout is not known here, such as a vector.
    pub fn offset(&self, element: &'a str, indices: &[Operand<'a>]) -> Option<Offset<'a>> {
        let mut offset = Offset::default();
        let mut shape = Some(Shape::Array { length: 0, element });
        for &index in indices {
            let (inner, bytes) = match (shape?, index.value) {
                (Shape::Array { element, .. }, Value::Int(count)) => {
                    (element, count.wrapping_mul(self.extent(element)?.size as i64))
                }
                (Shape::Array { element, .. }, _) => {
                    offset.terms.push(Term { index, scale: self.extent(element)?.size });
                    (element, 0)
                }
                (Shape::Struct { fields, is_packed }, Value::Int(position)) => {
                    let upto = fields.get(..=usize::try_from(position).ok()?)?;
                    let field = upto[upto.len() - 1];
                    (field, (self.fields(upto, is_packed)?.size - self.extent(field)?.size) as i64)
                }
                _ => return None,
            };
            offset.constant = offset.constant.wrapping_add(bytes);
            shape = self.shape(inner);
        }
        Some(offset)
    }

    fn shape(&self, ty: &'a str) -> Option<Shape<'a>> {
        let ty = self.named.get(ty).copied().unwrap_or(ty);
        let between = |open, close| ty.strip_prefix(open)?.strip_suffix(close);
        if let Some((length, element)) = between("[", "]").and_then(|text| text.split_once(" x ")) {
            return Some(Shape::Array { length: length.parse().ok()?, element });
        }
        if let Some(fields) = between("{", "}").or_else(|| between("<{", "}>")) {
            return Some(Shape::Struct { fields: items(fields).collect(), is_packed: ty.starts_with('<') });
        }
        match Type::parse(ty) {
            Type::Int(bits @ (8 | 16 | 32 | 64)) | Type::Float(bits) => Some(Shape::Scalar(u64::from(bits / 8))),
            Type::Pointer => Some(Shape::Scalar(self.word_bytes)),
            _ => None,
        }
    }

    fn extent(&self, ty: &'a str) -> Option<Extent> {
        if let Some(&known) = self.known.borrow().get(ty) {
            return known;
        }
        self.known.borrow_mut().insert(ty, None);
        let depth = self.depth.replace(self.depth.get() + 1);
        let extent = if depth < DEEPEST { self.measure(ty) } else { None };
        self.depth.set(depth);
        self.known.borrow_mut().insert(ty, extent);
        extent
    }

    fn measure(&self, ty: &'a str) -> Option<Extent> {
        Some(match self.shape(ty)? {
            Shape::Scalar(size) => Extent { size, align: size },
            Shape::Array { length, element } => {
                let element = self.extent(element)?;
                Extent { size: element.size.checked_mul(length)?, ..element }
            }
            Shape::Struct { fields, is_packed } => {
                let whole = self.fields(&fields, is_packed)?;
                Extent { size: whole.size.checked_next_multiple_of(whole.align)?, ..whole }
            }
        })
    }

    /// To the end of the last field, with no padding after it.
    fn fields(&self, fields: &[&'a str], is_packed: bool) -> Option<Extent> {
        fields.iter().try_fold(Extent { size: 0, align: 1 }, |whole, field| {
            let field = self.extent(field)?;
            let align = if is_packed { 1 } else { field.align };
            let size = whole.size.checked_next_multiple_of(align)?.checked_add(field.size)?;
            Some(Extent { size, align: whole.align.max(align) })
        })
    }
}
