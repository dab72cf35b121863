import errno
import os

import pytest

from bellcheck.documents import DocumentError, write_atomically


@pytest.fixture(params=["renamed", "in place"])
def file(request, tmp_path):
    """A file with a second name cannot be replaced by renaming."""
    (tmp_path / "notes").mkdir()
    path = tmp_path / "notes" / "a.md"
    path.write_text("old text")
    if request.param == "in place":
        os.link(path, tmp_path / "other.md")
    return path


def fail_to_sync(monkeypatch, failures):
    """The nth call of fsync raises failures[n]."""
    calls = iter(range(100))

    def fsync(descriptor):
        if error := failures.get(next(calls)):
            raise error

    monkeypatch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize("text", ["new", "a longer text"])
def test_the_mode_and_all_links_are_kept(file, tmp_path, text):
    file.chmod(0o640)
    (link := tmp_path / "link.md").symlink_to(file)
    write_atomically(link, text.encode())
    assert link.is_symlink()
    assert {path.read_text() for path in tmp_path.rglob("*.md")} == {text}
    assert (file.stat().st_mode & 0o777, list(file.parent.iterdir())) == (0o640, [file])


def test_extended_attributes_are_kept(file):
    try:
        os.setxattr(file, "user.tag", b"draft")
    except (AttributeError, OSError):
        pytest.skip("needs extended attributes")
    write_atomically(file, b"new")
    assert (file.read_text(), os.getxattr(file, "user.tag")) == ("new", b"draft")


def test_the_owner_is_kept(file):
    try:
        os.chown(file, 1234, 5678)
    except (AttributeError, OSError):
        pytest.skip("needs the right to give a file away")
    write_atomically(file, b"new")
    assert (file.read_text(), file.stat().st_uid, file.stat().st_gid) == ("new", 1234, 5678)


def test_a_read_only_file_is_refused(file):
    file.chmod(0o444)
    with pytest.raises(DocumentError, match="read-only"):
        write_atomically(file, b"new")
    assert file.read_text() == "old text"


@pytest.mark.parametrize(
    ("error", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "Full"), DocumentError)],
)
@pytest.mark.parametrize("last", [False, True])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(
    file, monkeypatch, error, raised, last
):
    fail_to_sync(monkeypatch, {last * (file.stat().st_nlink - 1): error})
    with pytest.raises(raised):
        write_atomically(file, b"a longer text")
    assert (list(file.parent.iterdir()), file.read_text()) == ([file], "old text")


@pytest.mark.parametrize("file", ["in place"], indirect=True)
def test_old_content_that_cannot_be_put_back_is_kept_beside_the_file(file, monkeypatch):
    fail_to_sync(monkeypatch, dict.fromkeys([1, 2], OSError(errno.EIO, "Broken")))
    with pytest.raises(DocumentError, match="its old content is in") as failure:
        write_atomically(file, b"new")
    (backup,) = set(file.parent.iterdir()) - {file}
    assert (str(backup) in str(failure.value), backup.read_text()) == (True, "old text")
