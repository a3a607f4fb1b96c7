//! SIMD LCS, edit distances, optimal matching and string kernels for token sequences.
