//! Neighbour graphs, their fusion and spectral clustering.
