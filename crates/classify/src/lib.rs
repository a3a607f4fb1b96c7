//! SVM, nearest neighbours, naive Bayes, trees, sparse linear models and cross-validation.

pub mod linear;
