//! The default clusterer.
