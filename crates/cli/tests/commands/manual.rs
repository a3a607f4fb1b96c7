use std::fs;
use std::path::{Path, PathBuf};

use crate::{Folder, fixture};

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to);
        } else {
            fs::copy(from, to).unwrap();
        }
    }
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let files = fs::read_dir(fixture("../docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = files.filter(|file| file.extension().is_some_and(|extension| extension == "md"));
    pages.chain([fixture("../README.md")])
}

/// Each page's commands run in order, beside a copy of `fixtures/`.
#[test]
fn every_command_in_the_manual_runs() {
    let mut commands = 0;
    for page in pages() {
        let (text, folder) = (fs::read_to_string(page).unwrap(), Folder::new());
        copy_folder(&fixture(""), &folder.path("fixtures"));
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        for line in blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("seqlore ")) {
            folder.run(line.split(" #").next().unwrap());
            commands += 1;
        }
    }
    assert!(commands > 20, "only {commands} were found");
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    let mut dead = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_section = |text: String| {
                text.lines().any(|line| line.starts_with('#') && anchor(line) == section)
            };
            let is_alive = match section {
                "" => target.exists(),
                _ => fs::read_to_string(&target).is_ok_and(has_section),
            };
            dead.extend((!is_alive).then(|| format!("{link} in {}", page.display())));
        }
    }
    assert!(dead.is_empty(), "{dead:#?}");
}
