//! How old each event is, by order and by the clock, and how much it still weighs.

use crate::NONE;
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

/// The events' times in any unit, and the present.
#[derive(Clone, Debug)]
pub struct Clock {
    pub times: Vec<f64>,
    pub now: f64,
}

#[derive(Debug)]
pub struct Timeline {
    pub decay: Decay,
    /// From 0 for the present to 1 for the first event.
    ages: Vec<f32>,
}

impl Timeline {
    /// `by_order` is the share of events that came after each. With a clock, an age is the mean of
    /// that and the share of the time that has passed since: a pause then counts, but a single date
    /// far in the past cannot make all other events look new.
    pub fn new(by_order: &[f64], clock: Option<&Clock>, decay: Decay) -> Result<Self> {
        let Some(Clock { times, now }) =
            clock.filter(|clock| clock.times.first().is_some_and(|&t| t < clock.now))
        else {
            return Ok(Self { decay, ages: by_order.iter().map(|&age| age as f32).collect() });
        };
        ensure!(times.len() == by_order.len(), "each event needs a time");
        let by_clock = times.iter().map(|time| ((now - time) / (now - times[0])).clamp(0.0, 1.0));
        let ages = by_order.iter().zip(by_clock).map(|(&order, clock)| order.midpoint(clock) as f32);
        Ok(Self { decay, ages: ages.collect() })
    }

    /// What never happened, marked by [`NONE`], is as old as the first event.
    #[inline]
    pub fn age(&self, event: u32) -> f32 {
        if event == NONE { 1.0 } else { self.ages[event as usize] }
    }

    /// The weight 0.5^(age / half-life).
    #[inline]
    pub fn weights(&self, event: u32) -> Lanes {
        let age = self.age(event);
        // Far smaller weights would be denormal numbers, which are slow.
        self.decay.half_lives.map(|half_life| (-age / half_life).max(-40.0).exp2())
    }
}
