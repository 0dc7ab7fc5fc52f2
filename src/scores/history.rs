//! How often and how lately a group, a pair or a node met.

use crate::error::Result;
use crate::job::Job;
use crate::projection::Projection;

pub const L: usize = crate::volterra::LANES;
/// As shares of all events, so that they need no unit of time.
pub const HALF_LIVES: [f64; L] = [f64::INFINITY, 0.2, 0.04, 0.008];

/// The arrays hold one value for each half-life.
#[derive(Clone, Copy, Debug)]
pub struct History {
    /// Decayed events.
    pub meetings: [f32; L],
    /// The same, each distinct group damped by ln(1 + x): the Volterra model's weights.
    pub weight: [f32; L],
    /// That weight, shared out among a member's partners in the group.
    pub close: [f32; L],
    /// Groups of three or more, decayed from when they first met.
    pub new: [f32; L],
    /// The ages of the last and of the first event.
    pub last: f32,
    pub first: f32,
}

impl History {
    pub const NEVER: Self =
        Self { meetings: [0.0; L], weight: [0.0; L], close: [0.0; L], new: [0.0; L], last: 1.0, first: 0.0 };

    pub fn of_groups(projection: &Projection, job: &Job) -> Result<Vec<Self>> {
        let decayed = |age: f32| HALF_LIVES.map(|half_life| (-age / half_life as f32).exp2());
        let mut groups = vec![Self::NEVER; projection.groups.len()];
        for (&group, &age) in projection.group_of_event.iter().zip(&projection.ages) {
            job.check()?;
            let (group, age) = (&mut groups[group as usize], age as f32);
            for (sum, weight) in group.meetings.iter_mut().zip(decayed(age)) {
                *sum += weight;
            }
            (group.last, group.first) = (age, group.first.max(age));
        }
        job.fill(
            groups.chunks_mut(4096),
            || (),
            |(), block, groups| {
                for (offset, group) in groups.iter_mut().enumerate() {
                    let size = projection.groups[block * 4096 + offset].len();
                    group.weight = group.meetings.map(f32::ln_1p);
                    group.close =
                        group.weight.map(|weight| if size > 1 { weight / (size - 1) as f32 } else { 0.0 });
                    group.new = if size > 2 { decayed(group.first) } else { [0.0; L] };
                }
                Ok(())
            },
        )?;
        Ok(groups)
    }

    pub fn combined<'a>(groups: impl Iterator<Item = &'a Self>) -> Self {
        let mut sums = Sums::default();
        groups.for_each(|group| sums.add(group));
        sums.into()
    }
}

/// Adds histories up in double precision, since a hub may be in millions of groups.
#[derive(Clone, Copy, Debug)]
pub struct Sums {
    totals: [[f64; L]; 4],
    last: f32,
    first: f32,
}

impl Default for Sums {
    fn default() -> Self {
        Self { totals: [[0.0; L]; 4], last: History::NEVER.last, first: History::NEVER.first }
    }
}

impl Sums {
    #[inline]
    pub fn add(&mut self, group: &History) {
        for (sums, values) in
            self.totals.iter_mut().zip([group.meetings, group.weight, group.close, group.new])
        {
            for (sum, value) in sums.iter_mut().zip(values) {
                *sum += f64::from(value);
            }
        }
        (self.last, self.first) = (self.last.min(group.last), self.first.max(group.first));
    }
}

impl From<Sums> for History {
    fn from(Sums { totals, last, first }: Sums) -> Self {
        let [meetings, weight, close, new] = totals.map(|sums| sums.map(|sum| sum as f32));
        Self { meetings, weight, close, new, last, first }
    }
}
