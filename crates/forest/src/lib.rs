//! Categorical decision trees and forests that encode sequences by leaf or path.
