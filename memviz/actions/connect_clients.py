"""The agents that memviz can connect: where each lists its servers, and what it is to start."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from memviz.actions.programs import own_command
from memviz.store.home import home


@dataclass(frozen=True, slots=True)
class Client:
    name: str
    file: str | None
    """Relative to the repository. Claude Desktop knows no repositories, and has none there."""
    next_step: str
    section: str = "mcpServers"
    typed: bool = False
    """Whether an entry names its transport."""


CLAUDE_CODE = Client(
    "Claude Code",
    ".mcp.json",
    "Start Claude Code in this repository, and approve memviz when it asks.",
    typed=True,
)
GEMINI = Client(
    "Gemini CLI",
    ".gemini/settings.json",
    "Start Gemini CLI in this repository. It starts servers once you trust the folder.",
)
CLIENTS = {
    "claude-code": CLAUDE_CODE,
    "claude-desktop": Client("Claude Desktop", None, "Quit Claude Desktop and start it again."),
    "cursor": Client(
        "Cursor",
        ".cursor/mcp.json",
        "Open this repository in Cursor, and turn memviz on in its MCP settings.",
        typed=True,
    ),
    "vscode": Client(
        "VS Code",
        ".vscode/mcp.json",
        "Open this repository in VS Code, and trust memviz when it asks.",
        section="servers",
        typed=True,
    ),
    "codex": Client(
        "Codex",
        ".codex/config.toml",
        "Start Codex in this repository. It reads this file once you trust the project.",
        section="mcp_servers",
    ),
    "gemini": GEMINI,
}


@dataclass(frozen=True, slots=True)
class Launch:
    command: str
    args: tuple[str, ...]
    env: Mapping[str, str]

    @property
    def shell_line(self) -> str:
        """For `sh`, which runs git's and Claude Code's hooks on Windows too."""
        settings = (f"{name}={_for_sh(value)}" for name, value in self.env.items())
        return " ".join((*settings, *map(_for_sh, (self.command, *self.args))))

    @property
    def typed_line(self) -> str:
        """For a person to paste, in the way of this system."""
        if sys.platform != "win32":
            return self.shell_line
        settings = (f'set "{name}={value}"' for name, value in self.env.items())
        return " && ".join((*settings, subprocess.list2cmdline((self.command, *self.args))))


def launch_for(root: Path, *arguments: str) -> Launch:
    """This very memviz on this repository, whatever the caller's PATH and working directory."""
    command, *args = own_command()
    # A client hides these from its servers, which would then sign as another device.
    moved = any(map(os.environ.get, ("MEMVIZ_HOME", "XDG_DATA_HOME")))
    env = {"MEMVIZ_HOME": str(home())} if moved else {}
    return Launch(command, (*args, "-C", str(root), *arguments), env)


def desktop_config() -> Path:
    folder = platformdirs.user_config_path("Claude", False, roaming=True)
    if sys.platform == "win32":
        # Installed as an MSIX package, it sees a private copy of the roaming folder.
        packages = platformdirs.user_data_path() / "Packages"
        folder = next(packages.glob("Claude_*/LocalCache/Roaming/Claude"), folder)
    return folder / "claude_desktop_config.json"


def _for_sh(word: str) -> str:
    return shlex.quote(word.replace("\\", "/") if sys.platform == "win32" else word)
