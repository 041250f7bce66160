//! Makes text from the scanned files fit to show: quoted, cut short, and with credentials masked.

pub mod secrets;
pub mod wording;
