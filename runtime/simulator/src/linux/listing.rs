//! `getdents64`: the names in a folder.

use std::fs::File;
use std::io::SeekFrom;

use rustix::fs::{Dir, DirEntry};

use super::call::{Answer, Call, Errno, pack};

/// A position is an index into the entries, which are read afresh at position 0.
#[derive(Default)]
pub struct Listing {
    entries: Vec<DirEntry>,
    position: usize,
}

impl Listing {
    pub fn seek(&mut self, to: SeekFrom) -> Answer {
        match to {
            SeekFrom::Start(position) => self.position = i32::try_from(position).map_err(|_| Errno::INVAL)? as usize,
            SeekFrom::Current(0) => {}
            _ => return Err(Errno::INVAL),
        }
        Ok(self.position as u64)
    }

    pub fn read(&mut self, folder: &File, call: &mut Call<'_>) -> Answer {
        let [_, address, room, ..] = call.arguments;
        if self.position == 0 || self.entries.is_empty() {
            self.entries = Dir::read_from(folder)?.collect::<Result<_, _>>()?;
        }
        let (mut records, mut next) = (Vec::new(), self.position);
        while let Some(entry) = self.entries.get(next) {
            let record = record(entry, next + 1);
            if records.len() + record.len() > room as u32 as usize {
                if records.is_empty() {
                    return Err(Errno::INVAL);
                }
                break;
            }
            records.extend(record);
            next += 1;
        }
        call.put(address, &records)?;
        self.position = next;
        Ok(records.len() as u64)
    }
}

/// A `struct linux_dirent64`.
fn record(entry: &DirEntry, next: usize) -> Vec<u8> {
    const HEAD_SIZE: usize = 19;
    const UNKNOWN_KIND: u64 = 0;
    let name = entry.file_name().to_bytes_with_nul();
    let size = (HEAD_SIZE + name.len()).next_multiple_of(8);
    let kind = match entry.file_type() {
        rustix::fs::FileType::Unknown => UNKNOWN_KIND,
        kind => u64::from(kind.as_raw_mode() >> 12),
    };
    let mut record = pack([(8, entry.ino()), (8, next as u64), (2, size as u64), (1, kind)]);
    record.extend(name);
    record.resize(size, 0);
    record
}
