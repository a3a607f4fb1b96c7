//! Selectors whose references are mined patterns.
