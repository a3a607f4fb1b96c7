//! N-grams, gapped pairs and positions, with their counts and TF-IDF.
