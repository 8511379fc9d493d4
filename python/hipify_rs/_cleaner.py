"""Removes generated files when a build is over."""

from __future__ import annotations

import contextlib
import os


class GeneratedFileCleaner:
    """Pass one to `hipify` as `clean_ctx`. At the end of its `with` block, what that call created is removed."""

    def __init__(self, keep_intermediates: bool = False) -> None:
        self.keep_intermediates = keep_intermediates
        # PyTorch's class has the same two attributes, so `hipify` takes either.
        self.files_to_clean: set[str] = set()
        self.dirs_to_clean: list[str] = []

    def __enter__(self) -> GeneratedFileCleaner:
        return self

    def __exit__(self, *_exception: object) -> None:
        if self.keep_intermediates:
            return
        for file in self.files_to_clean:
            with contextlib.suppress(FileNotFoundError):
                os.remove(file)
        for directory in reversed(self.dirs_to_clean):
            # A directory in which the build has put something else stays.
            with contextlib.suppress(OSError):
                os.rmdir(directory)
