//! Whether a crate must be a workspace of its own to build where it lands.
//!
//! Cargo refuses a package that lies under a workspace without belonging to it, and just as firmly one that belongs to
//! it and has a `[workspace]` too.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};
use toml::{Table, Value};

pub fn needs_own_workspace(folder: &Path) -> bool {
    let folder = resolve(folder);
    let mut around = folder.ancestors().skip(1).filter_map(Workspace::at);
    around.find(|workspace| !workspace.excludes(&folder)).is_some_and(|workspace| !workspace.claims(&folder))
}

/// The path with no link and no `..`, even if its last folders do not exist yet.
fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}

fn manifest(folder: &Path) -> Option<Table> {
    std::fs::read_to_string(folder.join("Cargo.toml")).ok()?.parse().ok()
}

struct Workspace<'a> {
    root: &'a Path,
    table: Value,
}

impl<'a> Workspace<'a> {
    fn at(root: &'a Path) -> Option<Self> {
        Some(Self { root, table: manifest(root)?.remove("workspace")? })
    }

    fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        self.table.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    fn excludes(&self, folder: &Path) -> bool {
        let lies_in = |key| self.list(key).any(|path| folder.starts_with(resolve(&self.root.join(path))));
        lies_in("exclude") && !lies_in("members")
    }

    fn claims(&self, folder: &Path) -> bool {
        let root = PathBuf::from(Pattern::escape(&self.root.to_string_lossy()));
        let patterns: Vec<String> = self
            .list("members")
            .map(|it| root.join(it).components().collect::<PathBuf>().display().to_string())
            .collect();
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        if patterns.iter().any(|pattern| Pattern::new(pattern).is_ok_and(|it| it.matches_path_with(folder, options))) {
            return true;
        }
        // Whatever a member depends on by path is a member too.
        let listed = patterns.iter().filter_map(|pattern| glob::glob(pattern).ok()).flatten().flatten();
        let mut pending: Vec<PathBuf> = listed.map(|path| resolve(&path)).chain([self.root.to_owned()]).collect();
        let mut members = HashSet::new();
        while let Some(member) = pending.pop() {
            if member.starts_with(self.root) && !self.excludes(&member) && members.insert(member.clone()) {
                pending.extend(self.path_dependencies(&member));
            }
        }
        members.contains(folder)
    }

    fn path_dependencies(&self, member: &Path) -> Vec<PathBuf> {
        const KINDS: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];
        let Some(manifest) = manifest(member) else { return Vec::new() };
        let targets = manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
        let scopes = targets.filter_map(Value::as_table).chain([&manifest]);
        let dependencies =
            scopes.flat_map(|scope| KINDS.iter().filter_map(|&kind| scope.get(kind)?.as_table())).flatten();
        let paths = dependencies.filter_map(|(name, dependency)| {
            let (base, dependency) = match dependency.get("workspace") {
                Some(_) => (self.root, self.table.get("dependencies")?.get(name)?),
                None => (member, dependency),
            };
            Some(resolve(&base.join(dependency.get("path")?.as_str()?)))
        });
        paths.collect()
    }
}
