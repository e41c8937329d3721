"""The lessons, and a student's own copies of them."""

import tempfile
from pathlib import Path

import jupytext

FIRST_LESSON = "00-first-ten-minutes"

# A wheel carries the lessons inside the package. In a checkout they are at the root.
_PACKAGED = Path(__file__).with_name("lessons")
LESSONS = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "lessons"


def student_copy(lesson: str, folder: Path) -> Path:
    """The lesson as an ordinary notebook in a folder that can be written to. One that is there already is kept."""
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()  # Better to fail now than when the student first saves.
    copy = folder / f"{lesson}.ipynb"
    if not copy.exists():
        notebook = jupytext.read(LESSONS / f"{lesson}.md")
        del notebook.metadata["jupytext"]
        text = jupytext.writes(notebook, "ipynb")
        with copy.open("x", encoding="utf-8") as file:
            file.write(text)
    return copy
