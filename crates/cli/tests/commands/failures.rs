use std::process::Stdio;

use crate::Folder;

#[test]
fn a_refusal_names_its_cause() {
    let folder = Folder::new();
    folder.write("empty.txt", "");
    folder.write("same.txt", "x\ta b\nx\ta b\n");
    for (args, cause) in [
        ("cluster empty.txt", "empty"),
        ("cluster absent.txt", "absent.txt"),
        ("cluster same.txt -k 2", "distinct"),
        ("train same.txt", "class"),
        ("cluster motifs.txt --method isct --window 3", "no effect"),
        ("cluster motifs.txt --method ward --indel 2", "indel"),
        ("distance motifs.txt", "-o"),
        ("cluster absent.txt -o mine.xlsx", "not as .xlsx"),
        ("mine absent.txt -o table.npy", "not as .npy"),
        ("distance careers.txt -o d.npy --max-memory 0.00001", "memory"),
        ("predict motifs.txt motifs.txt", "model"),
        ("cluster motifs.txt -o a --save a", "two outputs"),
        ("cluster absent.txt --newick t.nwk", "--newick needs"),
        ("cluster absent.txt --method pam --newick t.nwk", "--newick needs"),
        ("cluster absent.txt --method ward --dot t.dot", "--dot needs"),
        ("cluster absent.txt --save -", "only -o"),
        ("cluster absent.txt --method ward --newick - --json", "only -o"),
        ("train absent.txt --save /dev/stdout", "only -o"),
        ("evaluate absent.txt --plots -", "only -o"),
        ("cluster motifs.txt --kmer 3", "--kmer:"),
        ("cluster motifs.txt --raw", "--raw:"),
        ("cluster motifs.txt --kmer-gap 1", "--kmer-gap:"),
        ("cluster motifs.txt --normalise gmean", "--normalise:"),
        ("cluster motifs.txt --substitution 2", "--substitution:"),
        ("cluster motifs.txt --measure om --substitution=-2", "--substitution:"),
        ("cluster motifs.txt --measure ssk --ssk-length 0", "--ssk-length:"),
    ] {
        let message = folder.refusal(args);
        assert!(message.contains(cause), "{args}: {message}");
    }
}

#[test]
fn no_output_replaces_an_input() {
    let folder = Folder::new();
    let before = folder.read("motifs.txt");
    folder.run("cluster motifs.txt -k 2 --save m.slm");
    for args in [
        "cluster motifs.txt -o ./motifs.txt",
        "cluster motifs.txt --save motifs.txt",
        "train motifs.txt --save motifs.txt",
        "distance careers.txt --against motifs.txt -o motifs.txt",
        "embed motifs.txt -o motifs.txt",
        "predict m.slm motifs.txt -o m.slm",
    ] {
        assert!(folder.refusal(args).contains("input"), "{args}");
    }
    assert_eq!(folder.read("motifs.txt"), before);
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let folder = Folder::new();
    for args in ["distance careers.txt -o -", "cluster careers.txt --json", "mine careers.txt"] {
        let mut child = folder.command(args).stdout(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        assert!(child.wait().unwrap().success(), "{args}");
    }
}

#[test]
fn tokens_cannot_steer_the_terminal() {
    let folder = Folder::new();
    folder.write("a.txt", &"\x1b[2J\t\x1b[31m a\n\x1b[1m\tb \x1b]0;x\x07\n".repeat(6));
    for command in ["inspect", "cluster", "cluster --method tree", "train", "evaluate", "mine"] {
        assert!(!folder.run(&format!("{command} a.txt")).contains(['\x1b', '\x07']), "{command}");
    }
}
