"""The addresses of other repositories."""

import re
from urllib.parse import unquote, urlsplit

from memviz.model.errors import Refusal
from memviz.model.secrets import find_secret

PROTOCOLS = "https", "http", "ssh", "git", "file"

_SCP = re.compile(r"(?P<host>(?:[^/\\@]+@)?(?:\[[^\]/]+\]|[^/\\:@]{2,})):(?P<path>.*)", re.DOTALL)
_PASSWORD = re.compile(r"[^/]*://[^/\[]*:(?![0-9]*/).*@|[^/@:]+:[^/@]+@[^/]+:")
# The hosts that spell one repository differently over ssh and over https.
_RESPELLINGS = (
    (r"^ssh\.dev\.azure\.com/v3/", "dev.azure.com/"),
    (r"^(?:www|ssh|altssh)\.(?=github\.com/|gitlab\.com/|bitbucket\.org/)", ""),
    (r"/_git/", "/"),
    (r"^([^/]+)/scm/(?=[^/]+/[^/]+$)", r"\1/"),
)


def is_url(location: str) -> bool:
    """As git tells a URL from a path: by a colon that comes before any slash."""
    return "://" in location or _SCP.fullmatch(location) is not None


def check_url(url: str) -> None:
    """Refuse what holds a credential, or could make git run a command."""
    if _PASSWORD.match(url) or find_secret(url):
        raise Refusal(
            "The URL holds a password or a token, and secrets are never stored. "
            "Leave it out: git's credential helper or your ssh agent will be asked."
        )
    if "?" in url or "#" in url:
        raise Refusal("The URL has a “?” or a “#”. Give the address that you would clone.")
    try:
        parts = urlsplit(_with_scheme(url))
    except ValueError as error:
        raise Refusal(f"The URL cannot be read: {error}.") from error
    if parts.scheme not in PROTOCOLS or re.match(r"[\w+.-]+::", url):
        raise Refusal(f"“{url}” is not a git URL over {', '.join(PROTOCOLS[:-1])} or file.")
    host = parts.hostname or ""
    if (
        not url.isprintable()
        or not parts.path.strip("/")
        or not (host or parts.scheme == "file")
        or any(unquote(part).startswith("-") for part in (url, host, parts.netloc))
    ):
        raise Refusal(f"“{url}” is not a git URL, such as git@example.com:team/handbook.git.")


def without_password(url: str) -> str:
    """A token may stand where the user's name does, too."""
    parts = re.fullmatch(r"(\w+://)([^/]*)@(.*)", url, re.DOTALL)
    if not parts:
        return url
    user = parts[2].partition(":")[0]
    return parts[1] + ("" if find_secret(user) or not user else f"{user}@") + parts[3]


def repository_name(location: str) -> str:
    """The same however a repository is reached. Of one on this machine, only the last part."""
    parts = urlsplit(_with_scheme(location) if is_url(location) else "file:")
    path = (unquote(parts.path) or location).replace("\\", "/").casefold()
    path = path.strip("/").removesuffix(".git").strip("/")
    if parts.scheme == "file":
        return path.rpartition("/")[2]
    name = f"{parts.hostname}/{path.removeprefix('~/')}"
    for spelling, usual in _RESPELLINGS:
        name = re.sub(spelling, usual, name)
    return name


def _with_scheme(url: str) -> str:
    short = None if "://" in url else _SCP.fullmatch(url)
    return f"ssh://{short['host']}/{short['path']}" if short else url
