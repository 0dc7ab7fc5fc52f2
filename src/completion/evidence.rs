//! The plain counts behind a suggestion. They are exact: every event counts, and none decays.

use super::index::Index;
use super::search::Search;
use crate::NONE;

/// The node was in `with` of the `of` events that held `n_held` members of the query: all of them,
/// one, or, if it has met no member, none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub with: u32,
    pub of: u32,
    pub n_held: u32,
    /// The one that was held, or else any; [`NONE`] if the query is empty.
    pub member: u32,
}

/// For each node: its events with all members or, if it had none, with the member that it joined most often.
pub fn count(search: &mut Search, index: &Index, nodes: &[u32]) -> Vec<Evidence> {
    search.list(nodes);
    let (n_members, overlaps) = (search.query.len(), &search.neighborhood.overlaps);
    let (mut places, mut members) = (Vec::new(), Vec::new());
    let (mut with_all, mut of_all) = (vec![0; nodes.len()], 0);
    for overlap in overlaps.iter().filter(|overlap| overlap.shared as usize == n_members) {
        let n_events = index.groups[overlap.group as usize].n_events;
        search.sort_out(&index.members[overlap.group as usize], nodes.len(), &mut places, &mut members);
        for &place in &places {
            with_all[place] += n_events;
        }
        of_all += n_events;
    }
    let with_each = count_with_each(search, index, nodes, &with_all);
    let (any, n_events) =
        (search.query.first().copied().unwrap_or(NONE), |u: u32| index.nodes[u as usize].n_events);
    let of_node = |(place, &u): (usize, &u32)| {
        if with_all[place] > 0 {
            return Evidence { with: with_all[place], of: of_all, n_held: n_members as u32, member: any };
        }
        let met = search.query.iter().zip(&with_each[place * n_members..]).filter(|entry| *entry.1 > 0);
        // One event is added, so that 9 of 11 comes before 1 of 1.
        let share = |own: &Evidence| f64::from(own.with) / f64::from(own.of + 1);
        met.map(|(&member, &with)| Evidence { with, of: n_events(member), n_held: 1, member })
            .max_by(|a, b| share(a).total_cmp(&share(b)))
            .unwrap_or(Evidence { with: n_events(u), of: index.n_events, n_held: 0, member: any })
    };
    nodes.iter().enumerate().map(of_node).collect()
}

/// Nodes × members: their events together. It is right only for the nodes that never met all members.
fn count_with_each(search: &Search, index: &Index, nodes: &[u32], with_all: &[u32]) -> Vec<u32> {
    let (n_members, neighborhood) = (search.query.len(), &search.neighborhood);
    let wanted = nodes.iter().zip(with_all).filter(|entry| *entry.1 == 0);
    let groups = wanted.flat_map(|(&u, _)| &index.memberships[u as usize]);
    let mut is_read = vec![false; neighborhood.overlaps.len()];
    let (mut counts, mut places, mut members) = (vec![0; nodes.len() * n_members], Vec::new(), Vec::new());
    for &group in groups {
        if is_read.get_mut(neighborhood.place(group)).is_some_and(|is_read| !std::mem::replace(is_read, true))
        {
            search.sort_out(&index.members[group as usize], nodes.len(), &mut places, &mut members);
            for &place in &places {
                for &member in &members {
                    counts[place * n_members + member] += index.groups[group as usize].n_events;
                }
            }
        }
    }
    counts
}
