//! Numbers equal keys alike: groups that met again, or cells with the same text.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;

use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

/// Keys are dealt by hash into tables of about this many, each of which stays in cache.
const KEYS_PER_TABLE: usize = 1 << 15;

#[derive(Debug)]
pub struct Distinct {
    /// Each key's number; they count up in the order in which keys first occur.
    pub codes: Vec<u32>,
    /// Where each number first occurs.
    pub firsts: Vec<u32>,
}

/// ```
/// use triadic::{distinct::distinct, job::Job};
/// let words = ["b", "a", "b"];
/// assert_eq!(distinct(3, |i| words[i], &Job::new(1)).unwrap().codes, [0, 1, 0]);
/// ```
pub fn distinct<K: Hash + Eq>(n: usize, key: impl Fn(usize) -> K + Sync, job: &Job) -> Result<Distinct> {
    let (hasher, n_tables) =
        (foldhash::quality::FixedState::default(), n.div_ceil(KEYS_PER_TABLE).next_power_of_two());
    let spread = |hash: u32| u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    // Repeats within a block are found first, while its keys are in cache; only the rest are dealt.
    let (mut codes, block_len) = (vec![0; n], (n / 8).clamp(KEYS_PER_TABLE, 1 << 20));
    let blocks = job.fill(codes.chunks_mut(block_len), HashTable::new, |table, block, codes| {
        table.clear();
        let mut new = Vec::new();
        for (index, code) in (block * block_len..).zip(codes) {
            let hash = hasher.hash_one(key(index));
            let entry = (hash as u32, index as u32);
            let is_same = |other: &(u32, u32)| other.0 == entry.0 && key(other.1 as usize) == key(index);
            *code = table.entry(spread(entry.0), is_same, |other| spread(other.0)).or_insert(entry).get().1;
            if *code == entry.1 {
                new.push(((hash >> 32) as usize % n_tables, entry));
            }
        }
        Ok(Lists::grouped(n_tables, new.iter().copied()))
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
