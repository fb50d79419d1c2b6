//! A socket with buffers, since gdbstub reads and writes a byte at a time.

use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Write};
use std::net::TcpStream;

use gdbstub::conn::{Connection, ConnectionExt};

pub struct Buffered {
    reader: BufReader<TcpStream>,
    writer: BufWriter<TcpStream>,
}

impl Buffered {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        Ok(Self { reader: BufReader::new(stream.try_clone()?), writer: BufWriter::new(stream) })
    }
}

impl Connection for Buffered {
    type Error = io::Error;

    fn write(&mut self, byte: u8) -> io::Result<()> {
        self.writer.write_all(&[byte])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl ConnectionExt for Buffered {
    fn read(&mut self) -> io::Result<u8> {
        self.writer.flush()?;
        let mut byte = [0];
        self.reader.read_exact(&mut byte).map(|()| byte[0])
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        self.writer.flush()?;
        self.reader.get_ref().set_nonblocking(true)?;
        let first = match self.reader.fill_buf() {
            Ok(bytes) => bytes.first().copied().map(Some).ok_or(ErrorKind::UnexpectedEof.into()),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => Ok(None),
            Err(error) => Err(error),
        };
        self.reader.get_ref().set_nonblocking(false).and(first)
    }
}
