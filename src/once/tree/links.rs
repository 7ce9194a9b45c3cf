//! Adds what lies behind the symlinks of a listing.

use std::fs;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;

use super::entry::{self, FileEntry, as_prefix, covers, on_disk, slashed, under, unreadable};
use super::walk::{Folder, Listing, Walk};
use crate::file_status::{Kind, Status, is_link_cycle};
use crate::once::CannotSkip;
use crate::once::files::unless_missing;
use crate::once::parallel::for_each_batch;

const MAX_LINKED_FILES: usize = 200_000;
const LINKS_PER_BATCH: usize = 256;

pub fn follow(walk: &Walk, listing: &mut Listing) -> Result<(), CannotSkip> {
    let is_link = |entry: &&FileEntry| entry.status.kind == Kind::Symlink;
    let mut links: Vec<_> = listing.lists().into_iter().flatten().filter(is_link).map(Some).collect();
    // pnpm makes thousands of links, and all lead to files that are listed anyway.
    for_each_batch(&mut links, LINKS_PER_BATCH, &walk.git.cancel, |batch| {
        for slot in batch {
            let Some(link) = slot.filter(|link| !link.role.is_source()) else { continue };
            let target = spelled_target(walk.root, link)?;
            slot.take_if(|_| is_listed(walk.root, listing, &target));
        }
        Ok(())
    })?;

    // Each comes with the linked directories passed on the way to it, so that a cycle ends.
    let mut pending: Vec<(FileEntry, Vec<PathBuf>)> =
        links.into_iter().flatten().map(|link| (link.clone(), Vec::new())).collect();
    let (mut found, mut replaced) = (Vec::new(), Vec::new());
    while let Some((link, mut passed)) = pending.pop() {
        walk.git.cancel.check()?;
        let Some(behind) = target(walk.root, &link)? else { continue };
        let real = dunce::canonicalize(on_disk(walk.root, &link.path)).map_err(unreadable(&link.path))?;
        if !link.role.is_source() && is_listed(walk.root, listing, &real) {
            continue;
        }
        if behind.status.kind != Kind::Directory {
            // A virtual environment links to its Python, which counts by what it is, not where.
            replaced.extend((!link.role.is_source()).then_some(link.path));
            found.push(behind);
        } else if !passed.iter().any(|directory| real.starts_with(directory)) {
            let limit = MAX_LINKED_FILES.saturating_sub(found.len());
            let children =
                children(walk, &link, &real, listing, limit)?.ok_or_else(|| CannotSkip::TooLarge {
                    path: first_link_on(walk.root, &link.path).to_str_lossy().into_owned(),
                    excess: format!("and other symlinks lead to over {MAX_LINKED_FILES} files"),
                })?;
            passed.push(real);
            pending.extend(children.iter().filter(is_link).map(|child| (child.clone(), passed.clone())));
            found.extend(children);
        }
    }

    if !found.is_empty() {
        replaced.sort();
        found.into_iter().for_each(|entry| listing.list_for(entry.role).push(entry));
        for list in [&mut listing.sources, &mut listing.ignored, &mut listing.installed] {
            list.retain(|entry| !is_link(&entry) || replaced.binary_search(&entry.path).is_err());
            entry::sort(list);
        }
    }
    Ok(())
}

/// `None` for a link that leads nowhere, or round in a circle.
pub fn target(root: &Path, link: &FileEntry) -> Result<Option<FileEntry>, CannotSkip> {
    match Status::of_target(&on_disk(root, &link.path)) {
        Ok(status) => Ok(Some(FileEntry { status, ..link.clone() })),
        Err(error) if is_link_cycle(&error) => Ok(None),
        Err(error) => unless_missing(Err(error)).map_err(unreadable(&link.path)),
    }
}

/// For a link that was reached through real directories, so that each leading `..` is its parent.
fn spelled_target(root: &Path, link: &FileEntry) -> Result<PathBuf, CannotSkip> {
    let mut path = on_disk(root, &link.path);
    let text = fs::read_link(&path).map_err(unreadable(&link.path))?;
    let mut rest = text.components().peekable();
    path.pop();
    while rest.next_if_eq(&Component::ParentDir).is_some() {
        path.pop();
    }
    path.extend(rest);
    Ok(path)
}

fn is_listed(root: &Path, listing: &Listing, path: &Path) -> bool {
    let inside = path.strip_prefix(root).map(slashed);
    inside.is_ok_and(|inside| listing.lists().iter().rev().any(|list| covers(list, &inside)))
}

fn children(
    walk: &Walk,
    link: &FileEntry,
    real: &Path,
    listing: &Listing,
    limit: usize,
) -> Result<Option<Vec<FileEntry>>, CannotSkip> {
    // Within the repository the listing is used, so that ignored files are no sources behind a link either.
    let prefix = real.strip_prefix(walk.root).map(|inside| as_prefix(&slashed(inside)));
    match prefix.map(|prefix| (prefix.len(), under(&listing.sources, &prefix))) {
        Err(_) | Ok((_, [])) => {
            let listed = walk.list(Folder::of(&link.path, link.role), limit)?;
            Ok(listed.map(|listed| listed.lists().concat()))
        }
        Ok((prefix_length, entries)) => {
            let through = |entry: &FileEntry| FileEntry {
                path: [&link.path[..], b"/", &entry.path[prefix_length..]].concat().into(),
                ..entry.clone()
            };
            Ok((entries.len() <= limit).then(|| entries.iter().map(through).collect()))
        }
    }
}

fn first_link_on<'p>(root: &Path, path: &'p [u8]) -> &'p [u8] {
    let mut ancestors = path.find_iter("/").map(|slash| &path[..slash]);
    ancestors.find(|ancestor| on_disk(root, ancestor).is_symlink()).unwrap_or(path)
}
