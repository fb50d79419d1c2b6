//! What a board has, and at which addresses. The compiler links for one, and the simulator runs one.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// A kind of board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Machine {
    /// QEMU's `virt`, which ends a run through its test finisher.
    Virt,
    /// Spike's, which talks to the host through `tohost` and `fromhost`.
    Spike,
}

/// A region of memory that can be read, written and executed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ram {
    start: u64,
    end: u64,
}

/// A machine, with its RAM and its UART where they are not the usual ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    machine: Machine,
    ram: Vec<Ram>,
    uart: Option<u64>,
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Device {
    Uart,
    Clint,
    Finisher,
}

/// Why some text describes no board.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BoardError {
    /// The text is no machine's name.
    #[error("the boards are `virt` and `spike`")]
    Machine,
    /// The text is no address.
    #[error("an address is a number such as 0x80000000")]
    Address,
    /// The text is no address and size.
    #[error("RAM is ADDRESS:SIZE, such as 0x80000000:64K, with a size in bytes, K, M or G")]
    Ram,
    /// The RAM has no bytes, or wraps round.
    #[error("RAM has at least one byte, and ends below 2^64")]
    Size,
}

impl FromStr for Machine {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        [Self::Virt, Self::Spike].into_iter().find(|it| text.eq_ignore_ascii_case(it.name())).ok_or(BoardError::Machine)
    }
}

impl Machine {
    /// As `--machine` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Virt => "virt",
            Self::Spike => "spike",
        }
    }
}

/// Reads a decimal number, or a hexadecimal one after `0x`.
pub fn parse_address(text: &str) -> Result<u64, BoardError> {
    let text = text.trim().to_ascii_lowercase().replace('_', "");
    text.strip_prefix("0x")
        .map_or_else(|| text.parse(), |hex| u64::from_str_radix(hex, 16))
        .or(Err(BoardError::Address))
}

impl Ram {
    /// `size` bytes from `address` on.
    pub fn new(address: u64, size: u64) -> Result<Self, BoardError> {
        let end = address.checked_add(size).filter(|_| size > 0).ok_or(BoardError::Size)?;
        Ok(Self { start: address, end })
    }

    /// Its addresses.
    pub fn range(self) -> Range<u64> {
        self.start..self.end
    }
}

impl FromStr for Ram {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let text = text.trim().to_ascii_lowercase();
        let (address, size) = text.split_once(':').ok_or(BoardError::Ram)?;
        let (digits, unit) = size.split_at(size.find(['k', 'm', 'g']).unwrap_or(size.len()));
        let shift = match unit {
            "" => 0,
            "k" | "kb" | "kib" => 10,
            "m" | "mb" | "mib" => 20,
            "g" | "gb" | "gib" => 30,
            _ => return Err(BoardError::Ram),
        };
        let [address, count] = [address, digits].map(|number| parse_address(number).or(Err(BoardError::Ram)));
        Self::new(address?, count?.checked_mul(1 << shift).ok_or(BoardError::Size)?)
    }
}

impl fmt::Display for Ram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x} to {:#x}", self.start, self.end - 1)
    }
}

impl Board {
    /// Where both machines have their RAM.
    pub const RAM: u64 = 0x8000_0000;
    /// Where `virt` has its test finisher.
    pub const FINISHER: u64 = 0x10_0000;
    /// Where both have their timer and software interrupts.
    pub const CLINT: u64 = 0x200_0000;
    const UART: u64 = 0x1000_0000;

    /// The machine as it comes.
    pub fn new(machine: Machine) -> Self {
        Self { machine, ram: Vec::new(), uart: None }
    }

    /// Adds RAM. The first takes the place of the machine's own, and any hides the devices at its addresses.
    #[must_use]
    pub fn with_ram(mut self, ram: Ram) -> Self {
        self.ram.push(ram);
        self
    }

    /// Moves the UART.
    #[must_use]
    pub fn with_uart(self, address: u64) -> Self {
        Self { uart: Some(address), ..self }
    }

    /// Its kind.
    pub fn machine(&self) -> Machine {
        self.machine
    }

    /// At least one region.
    pub fn ram(&self) -> Vec<Ram> {
        let size = if self.machine == Machine::Virt { 128 << 20 } else { 2 << 30 };
        if self.ram.is_empty() { vec![Ram { start: Self::RAM, end: Self::RAM + size }] } else { self.ram.clone() }
    }

    /// The address of its 16550.
    pub fn uart(&self) -> u64 {
        self.uart.unwrap_or(Self::UART)
    }

    /// The device that has an address, unless RAM hides it, and the address's offset there.
    #[doc(hidden)]
    pub fn device_at(&self, address: u64) -> Option<(Device, u64)> {
        let finisher_size = if self.machine == Machine::Virt { 0x1000 } else { 0 };
        let devices = [
            (Device::Uart, self.uart(), 8),
            (Device::Clint, Self::CLINT, 0x1_0000),
            (Device::Finisher, Self::FINISHER, finisher_size),
        ];
        devices
            .into_iter()
            .find_map(|(device, start, size)| Some((device, address.checked_sub(start).filter(|&it| it < size)?)))
    }

    #[doc(hidden)]
    pub fn has_device(&self, address: u64) -> bool {
        self.device_at(address).is_some()
    }

    /// The RAM that hides the UART.
    #[doc(hidden)]
    pub fn ram_over_uart(&self) -> Option<Ram> {
        self.ram().into_iter().find(|ram| ram.start < self.uart().saturating_add(8) && self.uart() < ram.end)
    }

    /// Whether any RAM has been added.
    #[doc(hidden)]
    pub fn has_own_ram(&self) -> bool {
        !self.ram.is_empty()
    }

    /// Whether the UART has been moved.
    #[doc(hidden)]
    pub fn has_own_uart(&self) -> bool {
        self.uart.is_some()
    }
}
