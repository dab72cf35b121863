from itertools import count

import pytest

_numbers = count()


@pytest.fixture(scope="session", autouse=True)
def caches(tmp_path_factory):
    """No test, and no fixture, touches the user's cache."""
    folder = tmp_path_factory.mktemp("caches")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BELLCHECK_CACHE_DIR", str(folder / "fixtures"))
        patch.delenv("BELLCHECK_NO_CACHE", raising=False)
        yield folder


@pytest.fixture(autouse=True)
def cache_folder(caches):
    """Each test starts with none, so none is served what another found."""
    folder = caches / str(next(_numbers))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BELLCHECK_CACHE_DIR", str(folder))
        yield folder
