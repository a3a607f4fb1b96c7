//! Whole-method and plug-in tests through seqlore's public APIs.
