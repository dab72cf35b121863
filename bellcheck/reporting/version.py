"""The version, which only the package's metadata holds."""

from importlib.metadata import PackageNotFoundError, version


def installed_version() -> str:
    try:
        return version("bellcheck")
    except PackageNotFoundError:
        return "not installed"
