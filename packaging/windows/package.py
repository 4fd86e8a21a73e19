"""The Windows installer, compiled from memviz.iss, and signed if a certificate is named."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from folders import ICONS

SCRIPT = Path(__file__).with_name("memviz.iss")
TIMESTAMP_SERVER = "http://timestamp.digicert.com"
PROGRAM_FOLDERS = {"ProgramFiles": "", "ProgramFiles(x86)": "", "LOCALAPPDATA": "Programs"}
INSTALL_INNO_SETUP = "install", "--exact", "--id", "JRSoftware.InnoSetup", "--scope", "user"


def package(bundle: Path, version: str, dist: Path) -> list[Path]:
    installer = dist / f"memviz-{version}-windows-x64-setup.exe"
    definitions = {
        "Bundle": bundle.resolve(),
        "Icon": ICONS / "memviz.ico",
        "Version": version,
        # A file's version holds only numbers: 1.2.0rc1 becomes 1.2.0.
        "FileVersion": re.split(r"\.?[^\d.]", version)[0],
    }
    options = [f"/D{name}={value}" for name, value in definitions.items()]
    if thumbprint := os.environ.get("WINDOWS_SIGNING_THUMBPRINT"):
        options += ["/DSigned", f"/Ssigntool={sign_command(thumbprint)}"]
    else:
        print("WINDOWS_SIGNING_THUMBPRINT is not set, so the installer is not signed.")

    options += ["/Q", f"/O{dist.resolve()}", f"/F{installer.stem}"]
    if status := subprocess.run([inno_setup(), *options, str(SCRIPT)]).returncode:
        raise SystemExit(f"Inno Setup failed with status {status}.")
    return [installer]


def sign_command(thumbprint: str) -> str:
    """What Inno Setup runs on each file. To it, $f is the file, $q a quote and $$ a dollar sign."""
    if not re.fullmatch(r"[0-9A-Fa-f]{40}", thumbprint):
        raise SystemExit("WINDOWS_SIGNING_THUMBPRINT must be 40 hexadecimal digits.")
    signtool = find("signtool", "Windows Kits/10/bin/*/x64")
    if not signtool:
        raise SystemExit("Signing needs signtool. Install the Windows SDK, or put it on the PATH.")
    program = signtool.replace("$", "$$")
    return f"$q{program}$q sign /sha1 {thumbprint} /fd sha256 /tr {TIMESTAMP_SERVER} /td sha256 $f"


def inno_setup() -> str:
    compiler = find("ISCC", "Inno Setup *")
    if not compiler and (winget := shutil.which("winget")):
        print("Installing Inno Setup with winget.", flush=True)
        if status := subprocess.run([winget, *INSTALL_INNO_SETUP]).returncode:
            print(f"winget failed with status {status}.")
        compiler = find("ISCC", "Inno Setup *")
    if not compiler:
        raise SystemExit("Install Inno Setup 6.3 or newer, or put its ISCC.exe on the PATH.")
    return compiler


def find(program: str, folders: str) -> str | None:
    """The program on the PATH, or else its newest version where programs are installed."""
    if on_path := shutil.which(program):
        return on_path
    for variable, below in PROGRAM_FOLDERS.items():
        home = os.environ.get(variable)
        if home and (installed := list(Path(home, below).glob(f"{folders}/{program}.exe"))):
            return str(max(installed))
    return None
