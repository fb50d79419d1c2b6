//! Lays out an instruction's bit fields, in rows of equal length, for the page to draw in SVG.

use serde::Serialize;

use crate::export::description::Field;

/// Lengths are in pixels.
const BIT: u32 = 24;
const CHARACTER: u32 = 8;
const BOX: u32 = 32;
/// The bits' numbers stand above a row, and the fields' names below it.
const MARGIN: u32 = 18;
const LONGEST_LABEL: usize = 16;

#[derive(Serialize)]
pub(super) struct Diagram {
    title: String,
    width: u32,
    height: u32,
    boxes: Vec<FieldBox>,
    texts: Vec<Text>,
}

#[derive(Serialize)]
struct FieldBox {
    x: u32,
    y: u32,
    width: u32,
    height: u32,
    operand: Option<usize>,
}

/// Centred on its point.
#[derive(Serialize)]
struct Text {
    x: u32,
    y: u32,
    text: String,
    style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Style {
    Label,
    Upright,
    Margin,
}

/// The bits of a field that lie in one row.
struct Part<'a> {
    field: &'a Field<'a>,
    high: u32,
    low: u32,
}

impl Part<'_> {
    fn width(&self) -> u32 {
        (self.high - self.low + 1) * BIT
    }

    fn holds(&self, text: &str) -> bool {
        text.chars().count() as u32 * CHARACTER + 4 <= self.width()
    }

    /// A field that runs over two rows says which of its bits each has.
    fn label(&self) -> String {
        let Field { label, low, high, operand_low, .. } = self.field;
        let name = label.split('[').next().unwrap_or(label);
        let label = match operand_low.map(|first| [self.high, self.low].map(|bit| bit - low + first)) {
            _ if (self.high, self.low) == (*high, *low) => label.clone(),
            Some([top, bottom]) if top != bottom => format!("{name}[{top}:{bottom}]"),
            Some([only, _]) => format!("{name}[{only}]"),
            None => label.clone(),
        };
        let is_short = self.holds(&label) || label.chars().count() <= LONGEST_LABEL;
        if is_short { label } else { label.chars().take(LONGEST_LABEL - 1).chain(['…']).collect() }
    }

    /// A label that is too long for its box stands upright.
    fn height(&self) -> u32 {
        let label = self.label();
        if self.field.operand.is_none() || self.holds(&label) {
            BOX
        } else {
            BOX.max((label.chars().count() as u32 + 1) * CHARACTER)
        }
    }
}

impl Diagram {
    /// `fields` run from the high end. The first row is the short one, if any is.
    pub fn new(title: &str, fields: &[Field<'_>], row_bits: u32) -> Self {
        let size = fields.first().map_or(1, |field| field.high + 1);
        let row_bits = row_bits.min(size);
        let mut diagram = Self {
            title: title.to_owned(),
            width: row_bits * BIT + 2,
            height: 0,
            boxes: Vec::new(),
            texts: Vec::new(),
        };
        for low in (0..size.div_ceil(row_bits)).rev().map(|row| row * row_bits) {
            let high = low + row_bits - 1;
            let inside = fields.iter().filter(|field| field.low <= high && field.high >= low);
            let parts: Vec<_> =
                inside.map(|field| Part { field, high: field.high.min(high), low: field.low.max(low) }).collect();
            let height = parts.iter().map(Part::height).max().unwrap_or(BOX);
            parts.iter().for_each(|part| diagram.draw(part, 1 + (high - part.high) * BIT, height));
            diagram.height += height + 2 * MARGIN;
        }
        diagram
    }

    fn draw(&mut self, part: &Part<'_>, x: u32, height: u32) {
        let (field, y, width) = (part.field, self.height + MARGIN, part.width());
        self.boxes.push(FieldBox { x, y, width, height, operand: field.operand });
        let mut write = |x, y, text: String, style| self.texts.push(Text { x, y, text, style });
        let middle_of = |bit: u32| x + (part.high - bit) * BIT + BIT / 2;
        for bit in std::iter::once(part.high).chain((part.low != part.high).then_some(part.low)) {
            write(middle_of(bit), y - MARGIN / 2, bit.to_string(), Style::Margin);
        }
        if field.operand.is_some() {
            let label = part.label();
            let style = if part.holds(&label) { Style::Label } else { Style::Upright };
            return write(x + width / 2, y + height / 2, label, style);
        }
        for (bit, digit) in
            (part.low..=part.high).rev().zip(field.label.chars().skip((field.high - part.high) as usize))
        {
            write(middle_of(bit), y + height / 2, digit.to_string(), Style::Label);
        }
        if let Some(name) = field.name.filter(|name| part.holds(name)) {
            write(x + width / 2, y + height + MARGIN / 2, name.to_owned(), Style::Margin);
        }
    }
}
