//! Large groups as bits, so that what lies inside one is handled 64 members at a time.
//!
//! Every member of a large group has a high degree, and so their ranks lie close together. A group
//! gets a row where that is no longer than its list, so memory stays linear in the memberships.

use crate::lists::Lists;

/// With fewer members left than this, going through them is as fast.
pub const LARGE: usize = 32;

#[derive(Debug, Default)]
pub struct LargeGroups {
    /// Ascending.
    groups: Vec<u32>,
    first_words: Vec<usize>,
    rows: Lists<u64>,
}

/// Part of a group's members: the bits of the ranks from `64 * first_word` on.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub first_word: usize,
    pub words: &'a [u64],
}

impl Row<'_> {
    #[inline(always)]
    pub fn holds(&self, u: u32) -> bool {
        self.words
            .get((u as usize / 64).wrapping_sub(self.first_word))
            .is_some_and(|word| word >> (u % 64) & 1 == 1)
    }
}

impl LargeGroups {
    /// Takes groups of ascending ranks.
    pub fn new(groups: &Lists<u32>) -> Self {
        let mut large = Self::default();
        for (group, members) in (0..).zip(groups.iter()).filter(|entry| entry.1.len() >= LARGE) {
            let (first, last) = (members[0] as usize / 64, members[members.len() - 1] as usize / 64);
            if last - first < members.len() {
                let row = large.rows.push(std::iter::repeat_n(0, last - first + 1));
                for &u in members {
                    row[u as usize / 64 - first] |= 1 << (u % 64);
                }
                large.groups.push(group);
                large.first_words.push(first);
            }
        }
        large
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// The group's row from the word of the first of these, its last members, if they are many.
    #[inline(always)]
    pub fn row(&self, group: u32, last_members: &[u32]) -> Option<Row<'_>> {
        if last_members.len() < LARGE {
            return None;
        }
        let (place, first_word) = (self.groups.binary_search(&group).ok()?, last_members[0] as usize / 64);
        Some(Row { first_word, words: &self.rows[place][first_word - self.first_words[place]..] })
    }
}
