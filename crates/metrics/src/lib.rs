//! Cluster validation indices and classification scores.
