//! The features of a set of any size. All are logarithms, and symmetric in the members.
//!
//! A set is described by its Volterra kernels, and by the mean, least and greatest of the values of
//! its pairs and of its members. Those are stored by pair and by node, so that memory does not grow
//! with the candidates. Sets from a list are also described by their own past, in `whole`.

mod listed;
mod outline;
pub mod parts;
mod table;
mod whole;

pub use listed::Description;
pub use outline::{Findings, Outline, Scope};
pub use table::{Features, Pair, describe_pairs};

/// Columns that fit one vector register. Every kind of value comes in whole registers.
type Register = [f32; 8];

/// What one column holds.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub subject: &'static str,
    pub feature: &'static str,
    /// The position of its half-life, if it has one.
    pub lane: Option<usize>,
    pub statistic: &'static str,
}

/// Values in their order: a name, and the half-lives that it comes at, or none.
pub type Names = &'static [(&'static str, &'static [usize])];
pub const ALL_LANES: &[usize] = &[0, 1, 2, 3];
pub const PLAIN: &[usize] = &[];
const STATISTICS: &[&str] = &["mean", "least", "greatest"];

/// The columns of a description, in order.
pub fn columns(scope: Scope) -> Vec<Column> {
    let mut columns = name_columns(&[
        ("set", &[("Volterra kernels", ALL_LANES)], &["mean"]),
        ("pairs", parts::PAIR_NAMES, STATISTICS),
        ("members", parts::MEMBER_NAMES, STATISTICS),
        ("set", whole::SET_NAMES, &["mean"]),
        ("subsets", whole::SUBSET_NAMES, STATISTICS),
    ]);
    columns.truncate(scope.width());
    columns
}

/// Lists the columns of blocks that each have a subject, the names of its values, and their statistics.
pub fn name_columns(blocks: &[(&'static str, Names, &[&'static str])]) -> Vec<Column> {
    let mut columns = Vec::new();
    for &(subject, names, statistics) in blocks {
        for &statistic in statistics {
            for &(feature, lanes) in names {
                let lanes = lanes.iter().map(|&lane| Some(lane)).chain(lanes.is_empty().then_some(None));
                columns.extend(lanes.map(|lane| Column { subject, feature, lane, statistic }));
            }
        }
    }
    columns
}

/// Visits the mean, least and greatest of some items' values, each register with its column.
#[inline(always)]
fn summarise<'a, const N: usize>(
    items: &[u32],
    values: impl Fn(u32) -> &'a [f32; N],
    first_column: usize,
    visit: &mut impl FnMut(usize, Register),
) {
    let share = (items.len() as f32).recip();
    for part in 0..N / 8 {
        let first: Register = values(items[0]).as_chunks().0[part];
        let (mut mean, mut least, mut greatest) = (first, first, first);
        for &item in &items[1..] {
            let next: Register = values(item).as_chunks().0[part];
            for lane in 0..8 {
                mean[lane] += next[lane];
                least[lane] = if next[lane] < least[lane] { next[lane] } else { least[lane] };
                greatest[lane] = if next[lane] > greatest[lane] { next[lane] } else { greatest[lane] };
            }
        }
        for mean in &mut mean {
            *mean *= share;
        }
        let column = first_column + 8 * part;
        visit(column, mean);
        visit(column + N, least);
        visit(column + 2 * N, greatest);
    }
}
