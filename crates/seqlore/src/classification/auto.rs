//! The default classifier.
