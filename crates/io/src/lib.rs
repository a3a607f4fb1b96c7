//! Readers for sequence files, atomic writers and the model file.
