//! When given sets met, within a range of events. This labels candidates by what came after a cut.

use std::ops::Range;

use super::Incidence;
use crate::distinct::{Distinct, distinct};
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;
use crate::{NONE, ensure};

/// For each set of ids: how many events in the range hold it, and the first and the last of them, or
/// [`NONE`]. If it must meet `alone`, only events with no other member count.
pub fn meetings(
    n_nodes: usize,
    events: &Lists<u32>,
    range: Range<usize>,
    sets: &Lists<u32>,
    alone: bool,
    job: &Job,
) -> Result<Vec<[u32; 3]>> {
    ensure!(range.start <= range.end && range.end <= events.len(), "the range lies outside the events");
    let Distinct { codes, firsts } = distinct(range.len(), |event| &events[range.start + event], job)?;
    let mut of_groups: Vec<[u32; 3]> =
        firsts.iter().map(|first| [0, range.start as u32 + first, 0]).collect();
    for (event, &group) in (range.start as u32..).zip(&codes) {
        let [count, _, last] = &mut of_groups[group as usize];
        (*count, *last) = (*count + 1, event);
    }
    let groups = events.gathered(&of_groups.iter().map(|group| group[1]).collect::<Vec<_>>(), job)?;

    // The search is fastest with the rarest nodes first.
    let by_id = groups.transposed(n_nodes);
    let mut ids: Vec<u32> = (0..n_nodes as u32).collect();
    ids.sort_by_key(|&id| by_id[id as usize].len());
    let mut numbers = vec![0; ids.len()];
    (0..).zip(&ids).for_each(|(number, &id)| numbers[id as usize] = number);
    let memberships = by_id.gathered(&ids, job)?;

    Incidence::new(&groups, &memberships).map(
        &sets.renumbered(|id| numbers[id as usize]),
        job,
        |set, holders| {
            let counted =
                holders.iter().filter(|&&group| !alone || groups[group as usize].len() == set.len());
            let join = |a: [u32; 3], b: [u32; 3]| [a[0] + b[0], a[1].min(b[1]), a[2].max(b[2])];
            counted.map(|&group| of_groups[group as usize]).reduce(join).unwrap_or([0, NONE, NONE])
        },
    )
}
