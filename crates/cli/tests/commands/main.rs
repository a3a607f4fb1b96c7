//! The commands, run as a script would run them.

mod classification;
mod clustering;
mod failures;
mod life_courses;
mod logs;
mod manual;
mod matrices;
mod models;
mod outputs;
mod patterns;
mod running;
mod search;
mod traminer;

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

/// A scratch folder that holds the bundled `careers.txt` and `motifs.txt`.
struct Folder(tempfile::TempDir);

fn fixture(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name)
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for name in ["careers.txt", "motifs.txt"] {
            std::fs::copy(fixture(name), folder.path(name)).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_seqlore"));
        command.args(args.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// The standard output of a command that must succeed.
    fn run(&self, args: &str) -> String {
        let Output { status, stdout, stderr } = self.command(args).output().unwrap();
        assert!(status.success(), "{args}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    fn json(&self, args: &str) -> Value {
        let fields: Value = serde_json::from_str(&self.run(&format!("{args} --json"))).unwrap();
        for part in ["read", "compute", "write"] {
            assert!(fields["seconds"][part].is_number(), "{args}");
        }
        fields
    }

    /// The notes of a command that must succeed.
    fn notes(&self, args: &str) -> String {
        let Output { status, stderr, .. } = self.command(args).output().unwrap();
        let notes = String::from_utf8(stderr).unwrap();
        assert!(status.success(), "{args}: {notes}");
        notes
    }

    /// The message of a command that must be refused.
    fn refusal(&self, args: &str) -> String {
        let Output { status, stdout, stderr } = self.command(args).output().unwrap();
        assert_eq!((status.code(), stdout.len()), (Some(2), 0), "{args}");
        String::from_utf8(stderr).unwrap()
    }
}
