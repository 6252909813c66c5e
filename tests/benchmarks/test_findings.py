"""`make findings` fills its page from the studies that it names."""

import re
import shlex
import shutil

import pytest

from benchmarks import findings
from benchmarks.support import page
from romme_lab.cli import main


def test_every_table_and_plot_of_the_page_is_regenerated():
    text = (page.DOCS / "findings.md").read_text("utf-8")
    assert re.findall(r"<!-- end of (\S+) -->", text) == list(findings.PARTS)
    assert "\n|" not in re.sub(r"(?s)<!-- (\S+) -->.*?<!-- end of \1 -->", "", text)
    plots = {f"{name}.svg" for name, part in findings.PARTS.items() if part.picture}
    assert {path.name for path in (page.DOCS / "findings").iterdir()} == plots


@pytest.mark.parametrize("name", ["doubling", "opening"])
def test_a_table_holds_what_its_command_prints(name, tmp_path, capsys):
    docs = shutil.copytree(page.DOCS, tmp_path / "docs")
    table = findings.regenerate(name, 0.03, docs, tmp_path)
    assert table.markdown() in (docs / "findings.md").read_text("utf-8")
    words = shlex.split(table.note.split("`")[1])[1:]
    with pytest.raises(SystemExit, match="0"):
        main([*words, "--scale", "0.03", "--out", str(tmp_path / name)])
    printed = capsys.readouterr().out
    assert all(cell in printed for row in table.rows for cell in row[1:])
