//! A 16550 on the console. It sends at once, and raises no interrupt.

use std::convert::Infallible;

use vm_superio::serial::NoEvents;
use vm_superio::{Serial, Trigger};

use super::host::Host;

const DATA: u8 = 0;
const LINE_CONTROL: u8 = 3;
const MODEM_CONTROL: u8 = 4;
const LINE_STATUS: u8 = 5;
/// A bit of each of those three.
const DIVISOR: u8 = 0x80;
const LOOPBACK: u8 = 0x10;
const DATA_READY: u8 = 1;

struct Unwired;

impl Trigger for Unwired {
    type E = Infallible;

    fn trigger(&self) -> Result<(), Infallible> {
        Ok(())
    }
}

pub struct Uart(Serial<Unwired, NoEvents, Vec<u8>>);

impl Uart {
    pub fn new() -> Self {
        Self(Serial::new(Unwired, Vec::new()))
    }

    /// Input stays with the host until it is read, since firmware that prints reads the status too.
    pub fn load(&mut self, offset: u8, host: &mut Host) -> u8 {
        let has_console = self.0.read(LINE_CONTROL) & DIVISOR == 0 && self.0.read(MODEM_CONTROL) & LOOPBACK == 0;
        match offset {
            LINE_STATUS if has_console && host.peek().is_some() => self.0.read(offset) | DATA_READY,
            DATA if has_console => host.poll().unwrap_or(0),
            _ => self.0.read(offset),
        }
    }

    pub fn store(&mut self, offset: u8, byte: u8, host: &mut Host) {
        self.0.write(offset, byte).expect("a `Vec` takes every byte");
        host.unwritten.append(self.0.writer_mut());
    }
}
