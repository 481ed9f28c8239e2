"""Finding a question's video or graph file in a folder, by name."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from sgraph.errors import NotFoundError

# VQA calls COCO_val2014_000000262148.jpg image 262148.
_COCO = re.compile(r"(?:COCO_[a-z]+\d{4}_)?(\d{12})")


class Folder:
    """Files at any depth, since NExT-QA keeps its videos in numbered subfolders."""

    def __init__(self, root: Path, files: Iterable[Path], kind: str) -> None:
        self._root, self._kind = root, kind
        self._files: dict[str, list[Path]] = defaultdict(list)
        for file in files:
            inside = PurePosixPath(file.relative_to(root).as_posix())
            names = {str(inside), str(inside.parent / inside.stem), inside.name, inside.stem}
            if coco := _COCO.fullmatch(inside.stem):
                names.add(str(int(coco[1])))
            for name in names:
                self._files[name].append(file)

    def find(self, *names: str | None) -> Path:
        """The file of the first name that has one."""
        given = [name for name in names if name]
        if not given:
            raise NotFoundError(f"the question names no {self._kind}; add a video column")
        for name in given:
            if found := self._files.get(name.replace("\\", "/").removeprefix("./")):
                if len(found) > 1:
                    both = " and ".join(str(file.relative_to(self._root)) for file in found[:2])
                    raise NotFoundError(f"{name} could be {both}; name one in full")
                return found[0]
        raise NotFoundError(f"{self._root} has no {self._kind} named {given[-1]}; add it")
