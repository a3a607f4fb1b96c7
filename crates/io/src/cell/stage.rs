//! The steps in the life of an activity, after the XES standard.

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Complete,
    Start,
    /// The activity was given up.
    Abort,
    Other,
}

const NAMES: [(Stage, &[&str]); 5] = [
    (Stage::Complete, &["complete", "completed", "end"]),
    (Stage::Start, &["start", "started", "begin"]),
    (Stage::Abort, &["ate_abort", "pi_abort", "abort", "withdraw"]),
    (Stage::Other, &["schedule", "assign", "reassign", "suspend", "resume"]),
    (Stage::Other, &["autoskip", "manualskip"]),
];

impl Stage {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let is_in = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        NAMES.iter().find(|(_, names)| is_in(names)).map(|(stage, _)| *stage)
    }
}
