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
    let (mut with_each, any) = (vec![0; n_members], search.query.first().copied().unwrap_or(NONE));
    let n_events = |u: u32| index.nodes[u as usize].n_events;
    let of_node = |(&u, with): (&u32, u32)| {
        if with > 0 {
            return Evidence { with, of: of_all, n_held: n_members as u32, member: any };
        }
        with_each.fill(0);
        for &group in index.memberships[u as usize].iter().filter(|&&group| search.neighborhood.has(group)) {
            search.sort_out(&index.members[group as usize], nodes.len(), &mut places, &mut members);
            for &member in &members {
                with_each[member] += index.groups[group as usize].n_events;
            }
        }
        let met = search.query.iter().zip(&with_each).filter(|entry| *entry.1 > 0);
        // One event is added, so that 9 of 11 comes before 1 of 1.
        let share = |own: &Evidence| f64::from(own.with) / f64::from(own.of + 1);
        met.map(|(&member, &with)| Evidence { with, of: n_events(member), n_held: 1, member })
            .max_by(|a, b| share(a).total_cmp(&share(b)))
            .unwrap_or(Evidence { with: n_events(u), of: index.n_events, n_held: 0, member: any })
    };
    nodes.iter().zip(with_all).map(of_node).collect()
}
