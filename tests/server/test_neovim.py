"""A real editor, set up with the very lines of docs/editors.md."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "editors.md"
LINE = "Café 𝔼 😀: $$Q^\\pi(s,a) = r(s,a) - \\gamma \\sum_{s'} P(s' \\mid s,a) V^\\pi(s')$$ 🎉"
SESSION = """
local function wait_until(count)
  assert(vim.wait(120000, function() return #vim.diagnostic.get(0) == count end, 20))
end
vim.cmd.edit("notes.md")
vim.api.nvim_buf_set_lines(0, -1, -1, false, { vim.env.LINE })
wait_until(1)
local shown = vim.diagnostic.get(0)[1]
shown.encoding = vim.lsp.get_clients()[1].offset_encoding
shown.on_disk = vim.fn.readfile("notes.md")
vim.api.nvim_win_set_cursor(0, { shown.lnum + 1, shown.col })
vim.lsp.buf.code_action({ apply = true })
wait_until(0)
vim.cmd.write()
vim.fn.writefile({ vim.json.encode(shown) }, "shown.json")
vim.cmd.quit()
"""


def has_neovim():
    if not shutil.which("nvim"):
        return False
    told = subprocess.check_output(["nvim", "--version"], text=True)
    return tuple(map(int, re.search(r"v(\d+)\.(\d+)", told).groups())) >= (0, 11)


@pytest.mark.skipif(not has_neovim(), reason="needs Neovim 0.11 or later on the PATH")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_neovim_shows_a_diagnostic_and_applies_its_fix(encoding, tmp_path, monkeypatch):
    setup = re.search(r"```lua\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]
    asked = f'{{ capabilities = {{ general = {{ positionEncodings = {{ "{encoding}" }} }} }} }}'
    (tmp_path / "init.lua").write_text(f'vim.lsp.config("*", {asked})\n{setup}')
    (tmp_path / "session.lua").write_text(SESSION)
    (tmp_path / "notes.md").write_text("# Notes\n\n")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("LINE", LINE)
    for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind))
    command = ["nvim", "--headless", "-u", "init.lua", "-l", "session.lua"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr

    shown = json.loads((tmp_path / "shown.json").read_text(encoding="utf-8"))
    assert (shown["encoding"], shown["on_disk"]) == (encoding, ["# Notes", ""])
    assert shown["message"].startswith("refuted: the two sides differ\nwith 1 state")
    assert shown["col"] == LINE.encode().index(b"-")
    assert (shown["lnum"], shown["end_col"] - shown["col"]) == (2, 1)
    mended = LINE.replace("-", "+")
    assert (tmp_path / "notes.md").read_text(encoding="utf-8") == f"# Notes\n\n{mended}\n"
