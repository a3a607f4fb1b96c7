//! Seeded generators of labelled sequences.
