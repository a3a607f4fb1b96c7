use crate::Folder;

/// Each pattern's tokens, then its support.
fn mined(folder: &Folder, flags: &str) -> Vec<String> {
    let found = folder.json(&format!("mine rows.txt {flags}"));
    assert_eq!(found["truncated"], false, "{flags}");
    let written = |pattern: &serde_json::Value| {
        let tokens =
            pattern["tokens"].as_array().unwrap().iter().map(|token| token.as_str().unwrap());
        format!("{}{}", tokens.collect::<String>(), pattern["support"].as_u64().unwrap())
    };
    found["patterns"].as_array().unwrap().iter().map(written).collect()
}

#[test]
fn each_flag_narrows_the_patterns() {
    let folder = Folder::new();
    folder.write("rows.txt", "a b c\na c\na b\nd\n");
    for (flags, expected) in [
        ("--min-support 2", "a3 b2 c2 ab2 ac2"),
        ("--min-support 50%", "a3 b2 c2 ab2 ac2"),
        ("--top 2", "a3 b2"),
        ("--min-support 2 --min-length 2", "ab2 ac2"),
        ("--min-support 2 --max-length 1", "a3 b2 c2"),
        ("--min-support 2 --min-length 2 --max-gap 0", "ab2"),
        ("--min-length 2 --min-gap 1", "ac1"),
        ("--min-support 2 --closed", "a3 ab2 ac2"),
        ("--min-support 2 --maximal", "ab2 ac2"),
        ("--min-support 5", ""),
    ] {
        assert_eq!(mined(&folder, flags).join(" "), expected, "{flags}");
    }
}

#[test]
fn labels_put_the_telling_patterns_first() {
    let folder = Folder::new();
    folder.write("rows.txt", &"x\ta b\ny\tb a\n".repeat(6));
    assert_eq!(mined(&folder, ""), ["ab6", "ba6", "a12", "b12"]);
    assert_eq!(mined(&folder, "--by-support"), ["a12", "b12", "ab6", "ba6"]);
}

#[test]
fn a_request_over_a_limit_says_so() {
    let found = Folder::new().json("mine motifs.txt --min-support 2 --max-patterns 50");
    assert_eq!(found["truncated"], true);
    assert_eq!(found["patterns"].as_array().unwrap().len(), 50);
    let found = Folder::new().json("mine motifs.txt --min-support 20% --effort 0.00001");
    assert_eq!(found["truncated"], true);
}

#[test]
fn awkward_input_gives_patterns_or_a_reason() {
    let folder = Folder::new();
    for (text, expected) in [("a b\n", "a1 b1 ab1"), ("x\ta b\nx\t\nx\ta b\n", "a2 b2 ab2")] {
        folder.write("rows.txt", text);
        assert_eq!(mined(&folder, "").join(" "), expected);
    }
    for (flags, cause) in [
        ("--top 0", "top"),
        ("--effort 0", "effort"),
        ("--min-support 200%", "support"),
        ("--min-support 0.05", "%"),
        ("--min-length 3 --max-length 2", "length"),
        ("--min-gap 2 --max-gap 1", "gap"),
    ] {
        let message = folder.refusal(&format!("mine rows.txt {flags}"));
        assert!(message.contains(cause), "{flags}: {message}");
    }
    folder.write("rows.txt", "");
    assert!(folder.refusal("mine rows.txt").contains("empty"));
}
