//! The `scanner._core` extension module.
