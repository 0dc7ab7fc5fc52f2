//! The self-driven graph Volterra model of who takes part in an event.
//!
//! Node i is present with probability sigmoid(h0 + Σ h1(j) + Σ h2(j,k) + ...), summed over the
//! subsets of its neighbours that are present. Nodes are independent problems.

mod design;
mod fit;
mod kernels;
mod pairwise;
mod score;
mod term;
mod tree;

pub use design::{Design, Designer};
pub use fit::{Method, Problem, Settings, design_entries, fit};
pub use kernels::Kernels;
pub use pairwise::{Activity, for_each_kernel, magnitude};
pub use score::{KERNEL_FLOOR, LargestKernel, LogKernels};
pub use term::Term;
