//! `ioctl`, as far as `isatty` and `tcgetattr` need it.

use rustix::termios::{SpecialCodeIndex as Code, tcgetattr};

use super::call::{Answer, Call, Errno, int, pack};
use super::open_file::OpenFile;

/// In the order of Linux's `c_cc`. `None` is one that no terminal uses.
#[rustfmt::skip]
const CODES: [Option<Code>; 19] = [
    Some(Code::VINTR), Some(Code::VQUIT), Some(Code::VERASE), Some(Code::VKILL), Some(Code::VEOF), Some(Code::VTIME),
    Some(Code::VMIN), None, Some(Code::VSTART), Some(Code::VSTOP), Some(Code::VSUSP), Some(Code::VEOL),
    Some(Code::VREPRINT), Some(Code::VDISCARD), Some(Code::VWERASE), Some(Code::VLNEXT), Some(Code::VEOL2), None, None,
];

pub fn control(file: &OpenFile, call: &mut Call<'_>) -> Answer {
    const GET_SETTINGS: i32 = 0x5401;
    let [_, request, address, ..] = call.arguments;
    if int(request) != GET_SETTINGS {
        return Err(Errno::NOTTY);
    }
    let found = tcgetattr(file.host(Errno::NOTTY)?)?;
    let modes =
        [found.input_modes.bits(), found.output_modes.bits(), found.control_modes.bits(), found.local_modes.bits()];
    let codes = CODES.map(|code| (1, code.map_or(0, |code| found.special_codes[code].into())));
    let line_discipline = (1, 0);
    call.put(address, &pack(modes.map(|mode| (4, u64::from(mode))).into_iter().chain([line_discipline]).chain(codes)))
}
