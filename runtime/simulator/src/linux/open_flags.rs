//! The flags of `open`, as RISC-V's Linux numbers them, and as newlib and the host do.

use rustix::fs::OFlags;

bitflags::bitflags! {
    /// With neither of the first two, a file is only read.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct OpenFlags: u64 {
        const WRITE_ONLY = 0o1;
        const READ_WRITE = 0o2;
        const CREATE = 0o100;
        const EXCLUSIVE = 0o200;
        const TRUNCATE = 0o1000;
        const APPEND = 0o2000;
        const NONBLOCKING = 0o4000;
        const SYNC_DATA = 0o10_000;
        const FOLDER = 0o200_000;
        const NO_FOLLOW = 0o400_000;
        const CLOSE_ON_EXEC = 0o2_000_000;
        const SYNC = 0o4_010_000;
        const PATH = 0o10_000_000;
        const TEMPORARY = 0o20_200_000;
    }
}

/// The flags that the host acts on.
const HOSTS: &[(OpenFlags, OFlags)] = &[
    (OpenFlags::WRITE_ONLY, OFlags::WRONLY),
    (OpenFlags::READ_WRITE, OFlags::RDWR),
    (OpenFlags::CREATE, OFlags::CREATE),
    (OpenFlags::EXCLUSIVE, OFlags::EXCL),
    (OpenFlags::TRUNCATE, OFlags::TRUNC),
    (OpenFlags::APPEND, OFlags::APPEND),
    (OpenFlags::NONBLOCKING, OFlags::NONBLOCK),
    (OpenFlags::SYNC_DATA, OFlags::DSYNC),
    (OpenFlags::FOLDER, OFlags::DIRECTORY),
    (OpenFlags::SYNC, OFlags::SYNC),
    #[cfg(target_os = "linux")]
    (OpenFlags::PATH, OFlags::PATH),
    #[cfg(target_os = "linux")]
    (OpenFlags::TEMPORARY, OFlags::TMPFILE),
];

impl OpenFlags {
    /// Linux ignores the bits that it does not know, and most others beside `O_PATH`.
    pub fn linux(bits: u64) -> Self {
        let flags = Self::from_bits_truncate(bits);
        if flags.contains(Self::PATH) {
            flags & (Self::PATH | Self::FOLDER | Self::NO_FOLLOW | Self::CLOSE_ON_EXEC)
        } else {
            flags
        }
    }

    /// Some builds of newlib pass Linux's flags, and others their own, in which `CREATE`'s bit is never set.
    pub fn newlib(bits: u64) -> Self {
        const OWN: [(u64, OpenFlags); 6] = [
            (0x1, OpenFlags::WRITE_ONLY),
            (0x2, OpenFlags::READ_WRITE),
            (0x8, OpenFlags::APPEND),
            (0x200, OpenFlags::CREATE),
            (0x400, OpenFlags::TRUNCATE),
            (0x800, OpenFlags::EXCLUSIVE),
        ];
        if bits & Self::CREATE.bits() != 0 {
            return Self::linux(bits);
        }
        OWN.iter().filter(|(own, _)| bits & own != 0).map(|it| it.1).collect()
    }

    pub fn of_host(host: OFlags) -> Self {
        HOSTS.iter().filter(|it| host.contains(it.1)).map(|it| it.0).collect()
    }

    pub fn for_host(self) -> OFlags {
        HOSTS.iter().filter(|it| self.contains(it.0)).map(|it| it.1).collect()
    }

    pub fn reads(self) -> bool {
        !self.contains(Self::WRITE_ONLY)
    }

    pub fn writes(self) -> bool {
        self.intersects(Self::WRITE_ONLY | Self::READ_WRITE)
    }
}
