"""Who may read an output: no one who could not read all of its inputs."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Access(NamedTuple):
    anyone: bool = False
    group: int | None = None  # whose members may read, if not anyone

    def __and__(self, other: "Access") -> "Access":
        if self.anyone or other.anyone:
            return other if self.anyone else self
        return self if self == other else PRIVATE

    def grant(self, file: Path, earlier: os.stat_result | None) -> None:
        """Open a private file up as far as this allows, and no further than the one that it replaces."""
        if not hasattr(os, "chown"):  # on Windows a file takes its folder's permissions
            return
        os.umask(umask := os.umask(0o077))
        mode, group = (earlier.st_mode & 0o777, earlier.st_gid) if earlier else (0o666 & ~umask, self.group)
        with suppress(OSError):  # only a member may give a file to a group, and only root to another owner
            os.chown(file, -1, -1 if group is None else group)
            os.chown(file, earlier.st_uid if earlier else -1, -1)
        has_group = group in (None, file.stat().st_gid)
        shared = 0o077 if self.anyone else 0o070 if self.group is not None and group == self.group else 0
        with suppress(PermissionError):  # a share that has no modes
            file.chmod(mode & (0o700 | shared if has_group else 0o700))


ANYONE, PRIVATE = Access(anyone=True), Access()


def access_to(files: Iterable[Path], output: Path | None) -> Access:
    """The folders above a file guard it too, and count unless they guard the output as well."""
    above_output = set(output.resolve().parents) if output else set()

    @cache
    def through(folder: Path) -> Access:
        if folder in above_output or folder == folder.parent:
            return ANYONE
        return _allowed(folder, 0o011) & through(folder.parent)

    access = ANYONE
    for file in files:
        if (access := access & _allowed(file, 0o044) & through(file.resolve().parent)) == PRIVATE:
            break
    return access


def _allowed(path: Path, bits: int) -> Access:
    found = path.stat()
    with suppress(OSError, AttributeError):  # with an ACL, the group's bits no longer say who may read
        if os.getxattr(path, "system.posix_acl_access"):
            return PRIVATE
    if found.st_mode & bits == bits:
        return ANYONE
    return Access(group=found.st_gid) if found.st_mode & bits & 0o070 else PRIVATE
