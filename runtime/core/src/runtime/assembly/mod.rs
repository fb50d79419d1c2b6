//! Assembly text: its syntax tables, the parser and the printer.

pub mod expression;
pub mod form;
pub mod parse;
pub mod parse_error;
pub mod print;
