//! Messages on the standard streams.

use std::io::{self, BufRead, ErrorKind, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::json;

/// Room for the largest source text that isakit reads.
const MOST_BYTES: u64 = 512 << 20;
const MOST_HEADER_BYTES: u64 = 4096;

pub enum Incoming {
    Message(Message),
    /// Something that is no message, with the reason.
    Malformed(String),
    End,
}

pub fn read(input: &mut impl BufRead) -> Incoming {
    match header(input).and_then(|header| Message::read(&mut header.as_bytes().chain(input))) {
        Ok(Some(message)) => Incoming::Message(message),
        Err(cause) if cause.kind() == ErrorKind::InvalidData => {
            Incoming::Malformed(cause.to_string().chars().take(300).collect())
        }
        Ok(None) | Err(_) => Incoming::End,
    }
}

/// The header is looked at first, since `lsp_server` allocates whatever length it gives.
fn header(input: &mut impl BufRead) -> io::Result<String> {
    let (mut header, mut input) = (String::new(), input.take(MOST_HEADER_BYTES));
    while input.read_line(&mut header)? > "\r\n".len() {}
    let mut lengths = header.lines().filter_map(|line| line.split_once(": ")?.1.parse::<u64>().ok());
    if input.limit() == 0 || lengths.any(|length| length > MOST_BYTES) {
        let message = format!("the message is too long: the limit is {MOST_BYTES} bytes");
        return Err(io::Error::new(ErrorKind::InvalidData, message));
    }
    Ok(header)
}

/// A failed write means that the editor has gone, and so the input ends too.
pub fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

/// Answers something that has no id, which `lsp_server` has no way to do.
pub fn refuse(reason: &str) {
    let error = json!({ "code": ErrorCode::ParseError as i32, "message": reason });
    let text = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
    let mut out = io::stdout().lock();
    let _ = write!(out, "Content-Length: {}\r\n\r\n{text}", text.len()).and_then(|()| out.flush());
}
