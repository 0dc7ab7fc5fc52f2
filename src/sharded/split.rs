//! Splits events into shards, and groups into pieces.

use crate::data::events::Events;
use crate::data::fingerprint;
use crate::distinct::{Distinct, distinct, firsts};
use crate::ensure;
use crate::error::Result;
use crate::job::Job;
use crate::lists::{Lists, sort_short};

/// Some groups or parts of them, and the index of the group that each came from.
#[derive(Debug, Default)]
pub struct Selection {
    pub groups: Lists<u32>,
    pub sources: Vec<u32>,
}

impl Selection {
    fn push(&mut self, source: u32, members: impl Iterator<Item = u32>) {
        self.groups.push(members);
        self.sources.push(source);
    }

    /// Keeps the first of equal groups.
    pub fn without_repeats(&self, job: &Job) -> Result<Self> {
        let firsts = firsts(&self.groups, job)?;
        let sources = firsts.iter().map(|&first| self.sources[first as usize]).collect();
        Ok(Self { groups: self.groups.gathered(&firsts, job)?, sources })
    }
}

/// Writes the members' distinct remainders, ascending.
fn remainders(members: &[u32], modulus: u32, found: &mut Vec<u32>) {
    found.clear();
    found.extend(members.iter().map(|id| id % modulus));
    sort_short(found);
    found.dedup();
}

/// For each shard, the events that hold one of its nodes. The first also gets those that are empty.
pub fn deal(events: &Lists<u32>, n_shards: u32, job: &Job) -> Result<Vec<Selection>> {
    ensure!(n_shards > 0, "there must be a shard");
    let (mut shards, mut owners): (Vec<_>, _) =
        ((0..n_shards).map(|_| Selection::default()).collect(), Vec::new());
    for (event, members) in (0..).zip(events.iter()) {
        job.check()?;
        remainders(if members.is_empty() { &[0] } else { members }, n_shards, &mut owners);
        for &owner in &owners {
            shards[owner as usize].push(event, members.iter().copied());
        }
    }
    Ok(shards)
}

/// A shard's events in the order of [`Events::shuffled`].
#[derive(Debug)]
pub struct Arranged {
    /// Each event's position in the input, and the key that places it among those of its time.
    pub order: Vec<u32>,
    pub keys: Vec<u64>,
    /// The distinct groups, each with its first event, and each event's group.
    pub groups: Selection,
    pub of_event: Vec<u32>,
}

/// `ages` and `node_keys` are those among all events, of which these are a shard.
pub fn arrange(events: &Lists<u32>, ages: &[f64], node_keys: &[u64], job: &Job) -> Result<Arranged> {
    let times: Vec<i64> = ages.iter().map(|age| -age.to_bits().cast_signed()).collect();
    let (sorted, places) = Events::new(node_keys.len(), events, &times, job)?;
    let ages: Vec<f64> = places.iter().map(|&place| ages[place as usize]).collect();
    let (order, keys) = sorted.shuffled_order(fingerprint::of_events(&ages), node_keys, job)?;
    let events = sorted.groups().gathered(&order, job)?;
    let Distinct { codes, firsts } = distinct(events.len(), |event| &events[event], job)?;
    Ok(Arranged {
        keys: order.iter().map(|&event| keys[event as usize]).collect(),
        order: order.iter().map(|&event| places[event as usize]).collect(),
        groups: Selection { groups: events.gathered(&firsts, job)?, sources: firsts },
        of_event: codes,
    })
}

/// For each choice of up to three colours, the groups that have them all, cut down to them. Of equal
/// ones only the first is kept. A node's colour is its id modulo `n_colours`.
pub fn cut_to_colours<'a>(
    groups: impl Iterator<Item = (u32, &'a [u32])>,
    n_colours: u32,
    job: &Job,
) -> Result<Vec<(Vec<u32>, Selection)>> {
    ensure!(n_colours > 0, "there must be a colour");
    let (mut blocks, mut present) = (foldhash::HashMap::<[u32; 3], Selection>::default(), Vec::new());
    for (group, members) in groups {
        job.check()?;
        remainders(members, n_colours, &mut present);
        // A choice of fewer than three repeats its last colour.
        let mut cut = |colours: [u32; 3]| {
            let kept = members.iter().copied().filter(|id| colours.contains(&(id % n_colours)));
            if kept.clone().nth(1).is_some() {
                blocks.entry(colours).or_default().push(group, kept);
            }
        };
        for (first, &a) in present.iter().enumerate() {
            cut([a, a, a]);
            for (second, &b) in present.iter().enumerate().skip(first + 1) {
                present[second..].iter().for_each(|&c| cut([a, b, c]));
            }
        }
    }
    let finish = |(colours, block): ([u32; 3], Selection)| {
        let mut colours = colours.to_vec();
        colours.dedup();
        Ok((colours, block.without_repeats(job)?))
    };
    blocks.into_iter().map(finish).collect()
}
