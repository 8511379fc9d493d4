//! The pre-commit hook and the GitHub Actions that the project ships.

use std::fs;

use crate::harness::get_repository_path;

#[test]
fn the_pre_commit_hook_runs_whichever_file_changes() {
    let manifest = fs::read_to_string(get_repository_path(".pre-commit-hooks.yaml")).unwrap();
    assert!(manifest.lines().any(|line| line.trim() == "always_run: true"), "{manifest}");
}

#[test]
fn github_actions_run_on_node_24() {
    let minimum_versions = [("cache", 5), ("checkout", 5), ("upload-artifact", 6), ("setup-python", 6)];
    let paths = ["action.yml", ".github/workflows/release.yml", "docs/guide.md"];
    let text = paths.map(|path| fs::read_to_string(get_repository_path(path)).unwrap()).concat();
    for (action, minimum_version) in minimum_versions {
        let prefix = format!("actions/{action}@v");
        let versions = text.split_whitespace().filter_map(|word| word.strip_prefix(&prefix)?.parse::<u32>().ok());
        assert!(versions.min().is_some_and(|version| version >= minimum_version), "{action}");
    }
}
