//! A weighted graph whose nodes may stand for groups of another graph's nodes.

use std::borrow::Cow;

use super::totals::Totals;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

#[derive(Debug)]
pub struct Weighted<'a> {
    /// Each node's neighbours, with positive weights. One may be listed several times.
    pub edges: Cow<'a, Lists<(u32, f32)>>,
    /// Each node's activity by period. By chance, a tie weighs the dot product of its ends' activities.
    pub activity: Cow<'a, Lists<(u32, f32)>>,
    pub n_periods: usize,
}

impl Weighted<'_> {
    /// The graph of the groups, without the ties inside each.
    pub(super) fn merged(&self, labels: &[u32], n_groups: usize, job: &Job) -> Result<Weighted<'static>> {
        let members: Lists<usize> =
            Lists::grouped(n_groups, labels.iter().map(|&label| label as usize).zip(0..));
        let (mut edges, mut activity) = (Lists::default(), Lists::default());
        let mut totals = Totals::new(n_groups.max(self.n_periods));
        for (group, nodes) in (0..).zip(members.iter()) {
            job.check()?;
            for &node in nodes {
                totals.add(self.edges[node].iter().map(|&(other, weight)| (labels[other as usize], weight)));
            }
            edges.push(totals.drain().filter(|edge| edge.0 != group));
            for &node in nodes {
                totals.add(self.activity[node].iter().copied());
            }
            activity.push(totals.drain());
        }
        Ok(Weighted { edges: Cow::Owned(edges), activity: Cow::Owned(activity), n_periods: self.n_periods })
    }

    /// Each group's activity in each period, as a dense groups × periods matrix.
    pub(super) fn volumes(&self, labels: impl Iterator<Item = u32>, n_groups: usize) -> Vec<f64> {
        let mut volumes = vec![0.0; n_groups * self.n_periods];
        for (label, own) in labels.zip(self.activity.iter()) {
            for &(period, value) in own {
                volumes[label as usize * self.n_periods + period as usize] += f64::from(value);
            }
        }
        volumes
    }
}
