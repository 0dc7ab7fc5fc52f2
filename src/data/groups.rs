//! The distinct groups among the first events.

use crate::data::events::Events;
use crate::distinct::{Distinct, distinct};
use crate::ensure;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

#[derive(Debug)]
pub struct Groups {
    /// Ascending ids, in the order in which the groups first met.
    pub members: Lists<u32>,
    /// Each id's groups, ascending.
    pub memberships: Lists<u32>,
    pub of_event: Vec<u32>,
    /// For each event, the share of events that came later.
    pub ages: Vec<f64>,
}

impl Groups {
    /// Nothing in the result depends on the events after the first `n_events`.
    pub fn new(events: &Events, n_events: usize, job: &Job) -> Result<Self> {
        ensure!(n_events <= events.groups().len(), "there are fewer than {n_events} events");
        let Distinct { codes: of_event, firsts } = distinct(n_events, |event| &events.groups()[event], job)?;
        let members = events.groups().gathered(&firsts, job)?;
        let (memberships, ages) = job.join(|| members.transposed(events.n_nodes()), || events.ages(n_events));
        Ok(Self { members, memberships, of_event, ages })
    }
}
