//! How old each event is, by order and by the clock, and how much it still weighs.

use crate::ensure;
use crate::error::Result;

/// Half-lives that are kept together, in one vector register.
pub const LANES: usize = 4;
pub type Lanes = [f32; LANES];

#[derive(Clone, Copy, Debug)]
pub struct Decay {
    /// As shares of the past, the longest first. The first is infinite, and so counts.
    pub half_lives: Lanes,
    /// Added to a sum of each half-life before its logarithm is taken.
    pub floors: Lanes,
}

impl Decay {
    /// The weight 0.5^(age / half-life).
    #[inline]
    pub fn weights(&self, age: f32) -> Lanes {
        // Far smaller weights would be denormal numbers, which are slow.
        self.half_lives.map(|half_life| (-age / half_life).max(-40.0).exp2())
    }
}

/// The events' times and the present, in any unit, counted from the first of all events.
#[derive(Clone, Debug)]
pub struct Clock {
    pub times: Vec<f64>,
    pub now: f64,
}

#[derive(Debug)]
pub struct Timeline {
    pub decay: Decay,
    /// From 0 for the present to 1 for the first event.
    pub ages: Vec<f32>,
}

impl Timeline {
    /// `by_order` is the share of events that came after each. With a clock, an age is the mean of
    /// that and the share of the time that has passed since: a pause then counts, but a single date
    /// far in the past cannot make all other events look new.
    pub fn new(by_order: &[f64], clock: Option<&Clock>, decay: Decay) -> Result<Self> {
        let Some(Clock { times, now }) = clock.filter(|clock| clock.now > 0.0) else {
            return Ok(Self { decay, ages: by_order.iter().map(|&age| age as f32).collect() });
        };
        ensure!(times.len() == by_order.len(), "each event needs a time");
        let by_clock = times.iter().map(|time| ((now - time) / now).clamp(0.0, 1.0));
        let ages = by_order.iter().zip(by_clock).map(|(&order, clock)| order.midpoint(clock) as f32);
        Ok(Self { decay, ages: ages.collect() })
    }
}
