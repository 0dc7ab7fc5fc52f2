//! Numbers equal keys alike: groups that met again, or cells with the same text.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;

use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

/// Keys are dealt by hash into tables of about this many, each of which stays in cache.
const KEYS_PER_TABLE: usize = 1 << 15;
/// The most keys that a worker remembers.
const MAX_SEEN: usize = 400_000;

#[derive(Debug)]
pub struct Distinct {
    /// Each key's number; they count up in the order in which keys first occur.
    pub codes: Vec<u32>,
    /// Where each number first occurs.
    pub firsts: Vec<u32>,
}

pub trait Key: Hash + Eq {
    /// A short key as one number, never zero, which compares without a look at the other key's place.
    fn packed(&self) -> Option<u128>;
}

impl Key for &[u8] {
    #[inline]
    fn packed(&self) -> Option<u128> {
        // The two ends overlap, and with the length they fix the text.
        let bits = match (self.first_chunk(), self.last_chunk(), self.len()) {
            (_, _, 16..) => return None,
            (Some(&head), Some(&tail), _) => {
                u128::from(u64::from_le_bytes(tail)) << 56 | u128::from(u64::from_le_bytes(head) << 8 >> 8)
            }
            _ => self.iter().fold(0, |bits, &byte| bits << 8 | u128::from(byte)),
        };
        Some(bits << 8 | (self.len() as u128 + 1))
    }
}

impl Key for &[u32] {
    #[inline]
    fn packed(&self) -> Option<u128> {
        const BITS: usize = 21;
        let push = |bits: u128, &v: &u32| (v >> BITS == 0).then_some(bits << BITS | u128::from(v));
        if self.len() * BITS < 128 { self.iter().try_fold(1, push) } else { None }
    }
}

/// A key where a worker first saw it; `packed` is zero for a long one.
#[derive(Clone, Copy)]
struct Seen {
    packed: [u64; 2],
    hash: u32,
    index: u32,
}

/// ```
/// use triadic::{distinct::distinct, job::Job};
/// let words = ["b", "a", "b"];
/// assert_eq!(distinct(3, |i| words[i].as_bytes(), &Job::new(1)).unwrap().codes, [0, 1, 0]);
/// ```
pub fn distinct<K: Key>(n: usize, key: impl Fn(usize) -> K + Sync, job: &Job) -> Result<Distinct> {
    let (hasher, n_tables) =
        (foldhash::quality::FixedState::default(), n.div_ceil(KEYS_PER_TABLE).next_power_of_two());
    let spread = |hash: u32| u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    // Each worker first finds the repeats among the keys that it sees; only the rest are dealt.
    let (mut codes, block_len) = (vec![0; n], (n / 8).max(KEYS_PER_TABLE));
    let blocks = job.fill(codes.chunks_mut(block_len), HashTable::new, |table, block, codes| {
        // A worker takes its blocks in order, so what it remembers always came earlier.
        if table.len() == MAX_SEEN {
            table.clear();
        }
        let (start, mut new) = (block * block_len, Vec::new());
        for (index, code) in (start..).zip(codes) {
            job.check()?;
            let own = key(index);
            let packed = own.packed();
            let hash = packed.map_or_else(|| hasher.hash_one(&own), |packed| hasher.hash_one(packed));
            let packed = packed.map_or([0; 2], |bits| [bits as u64, (bits >> 64) as u64]);
            let seen = Seen { packed, hash: hash as u32, index: index as u32 };
            let is_same = |other: &Seen| {
                other.packed == packed
                    && (packed != [0; 2] || other.hash == seen.hash && key(other.index as usize) == own)
            };
            if let Some(first) = table.find(spread(seen.hash), is_same) {
                *code = first.index;
                continue;
            }
            *code = seen.index;
            new.push(((hash >> 32) as u32 & (n_tables as u32 - 1), (seen.hash, seen.index)));
            let repeats_pay = new.len() < KEYS_PER_TABLE || new.len() < (index - start) / 32 * 31;
            if repeats_pay && table.len() < MAX_SEEN {
                table.insert_unique(spread(seen.hash), seen, |other| spread(other.hash));
            }
        }
        Ok(Lists::grouped(n_tables, new.iter().map(|&(dealt, entry)| (dealt as usize, entry))))
    })?;
    let repeats = job.map(n_tables, HashTable::new, |table, dealt| {
        table.clear();
        let mut repeats = Vec::new();
        for &entry in blocks.iter().flat_map(|block| &block[dealt]) {
            let is_same =
                |other: &(u32, u32)| other.0 == entry.0 && key(other.1 as usize) == key(entry.1 as usize);
            let first =
                table.entry(spread(entry.0), is_same, |other| spread(other.0)).or_insert(entry).get().1;
            repeats.extend((first != entry.1).then_some((entry.1, first)));
        }
        Ok(repeats)
    })?;
    for (index, first) in repeats.into_iter().flatten() {
        codes[index as usize] = first;
    }
    // Every entry now points to itself or to an earlier one, which already holds its number.
    let (mut firsts, mut count) = (vec![0; n], 0);
    for index in 0..n {
        let earlier = codes[index] as usize;
        codes[index] = count;
        codes[index] = codes[earlier];
        firsts[count as usize] = index as u32;
        count += u32::from(earlier == index);
    }
    firsts.truncate(count as usize);
    Ok(Distinct { codes, firsts })
}

/// As `distinct`. Keys that count up, as the numbers of invoices do, all differ, and need no hashing.
pub fn distinct_texts<'a>(n: usize, text: impl Fn(usize) -> &'a [u8] + Sync, job: &Job) -> Result<Distinct> {
    if (0..n).map(&text).is_sorted_by(|a, b| (a.len(), a) < (b.len(), b)) {
        let codes: Vec<u32> = (0..n as u32).collect();
        return Ok(Distinct { firsts: codes.clone(), codes });
    }
    distinct(n, text, job)
}

/// The index at which each distinct list first occurs, ascending.
pub fn firsts(lists: &Lists<u32>, job: &Job) -> Result<Vec<u32>> {
    Ok(distinct(lists.len(), |list| &lists[list], job)?.firsts)
}
