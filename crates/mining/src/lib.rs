//! Sequential pattern mining, matching, rules and pattern trees.
