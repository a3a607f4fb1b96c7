//! What a fitted classifier of vectors relies on.

use seqlore_core::Dense;

/// A fitted classifier that can say which features speak for each class.
pub trait Explain {
    /// For each class and feature, how strongly a high value speaks for the class. The unit is the
    /// classifier's own.
    fn evidence(&self) -> Dense;

    /// The classifier in a few words, such as "linear SVM".
    fn summary(&self) -> String;
}
