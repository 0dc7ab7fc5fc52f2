//! Every way in which the core can fail.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input is malformed or past a stated limit; the text is meant for the user.
    #[error("{0}")]
    Invalid(String),
    /// The input is past a limit that leaving out its largest events would meet.
    #[error("{0}")]
    EventsTooLarge(String),
    #[error("there is not enough memory for the result")]
    Memory(#[from] std::collections::TryReserveError),
    #[error("interrupted")]
    Interrupted,
    /// Work that the caller was asked to do has failed.
    #[error("{0}")]
    Elsewhere(Box<dyn std::error::Error + Send + Sync>),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Returns [`Error::Invalid`] with a formatted message unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::Invalid(format!($($message)+)).into());
        }
    };
}
