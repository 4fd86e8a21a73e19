"""The macOS installer: memviz.app, signed, in a disk image that is notarised if it can be."""

import json
import os
import platform
import subprocess
import tempfile
import time
from pathlib import Path

ENTITLEMENTS = Path(__file__).with_name("entitlements.plist")
IMAGE_ATTEMPTS = 4
# The first four bytes of a 64-bit Mach-O file, and of a universal one.
MACH_O = b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"
NOTARY_OPTIONS = {
    "MACOS_NOTARY_KEY_FILE": "--key",
    "MACOS_NOTARY_KEY_ID": "--key-id",
    "MACOS_NOTARY_ISSUER": "--issuer",
}


def package(bundle: Path, version: str, dist: Path) -> list[Path]:
    identity = os.environ.get("MACOS_SIGNING_IDENTITY")
    credentials = notary_credentials()
    if credentials and not identity:
        raise SystemExit("Apple notarises only signed apps. Set MACOS_SIGNING_IDENTITY too.")

    image = dist / f"memviz-{version}-macos-{platform.machine()}.dmg"
    sign_app(bundle, identity)
    make_image(bundle, image)
    if identity:
        run("codesign", "--force", "--sign", identity, "--timestamp", image)
    else:
        print("MACOS_SIGNING_IDENTITY is not set, so the app is signed ad hoc.")
    if credentials:
        notarise(image, credentials)
    else:
        print("The image is not notarised, so Gatekeeper will stop its first start.")
    return [image]


def notary_credentials() -> list[str]:
    """Options for notarytool, or none if no part of a key is set."""
    missing = [name for name in NOTARY_OPTIONS if not os.environ.get(name)]
    if len(missing) == len(NOTARY_OPTIONS):
        return []
    if missing:
        raise SystemExit(f"Notarising also needs {' and '.join(missing)}.")
    return [word for name, option in NOTARY_OPTIONS.items() for word in (option, os.environ[name])]


def sign_app(app: Path, identity: str | None) -> None:
    sign = ["codesign", "--force", "--sign", identity or "-"]
    # The hardened runtime loads only libraries of the app's own team, and ad hoc there is no team.
    if identity:
        sign += ["--timestamp", "--options", "runtime"]
    run(*sign, *nested_code(app))
    run(*sign, "--entitlements", ENTITLEMENTS, app)
    run("codesign", "--verify", "--deep", "--strict", app)


def nested_code(app: Path) -> list[Path]:
    """Libraries and frameworks, innermost first, since a signature seals those inside it."""
    paths = (path for path in (app / "Contents/Frameworks").rglob("*") if not path.is_symlink())
    return sorted(filter(is_code, paths), key=lambda path: (-len(path.parts), path))


def is_code(path: Path) -> bool:
    if path.is_dir():
        return path.suffix == ".framework"
    with path.open("rb") as file:
        return file.read(4) in MACH_O


def make_image(app: Path, image: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        volume = Path(scratch, "memviz")
        # Unlike shutil, ditto keeps the extended attributes in which some signatures live.
        run("ditto", app, volume / app.name)
        (volume / "Applications").symlink_to("/Applications")
        create = ["hdiutil", "create", "-ov", "-volname", "memviz", "-fs", "HFS+"]
        create += ["-format", "ULMO", "-srcfolder", str(volume), str(image)]
        # hdiutil fails with "Resource busy" while the system's malware scan holds the new volume.
        for pause in range(IMAGE_ATTEMPTS):
            time.sleep(5 * pause)
            if subprocess.run(create).returncode == 0:
                return
    raise SystemExit(f"hdiutil could not make {image.name} in {IMAGE_ATTEMPTS} attempts.")


def notarise(image: Path, credentials: list[str]) -> None:
    submit = ["xcrun", "notarytool", "submit", str(image), *credentials]
    submit += ["--wait", "--timeout", "45m", "--output-format", "json"]
    # The exit status does not tell an accepted image from a rejected one; the reply does.
    reply = subprocess.run(submit, stdout=subprocess.PIPE, text=True).stdout
    verdict = json.loads(reply) if reply.startswith("{") else {}
    if verdict.get("status") != "Accepted":
        if verdict.get("status") == "Invalid":
            run("xcrun", "notarytool", "log", verdict["id"], *credentials)
        raise SystemExit(f"Apple did not notarise {image.name}. {reply}".strip())
    run("xcrun", "stapler", "staple", image)


def run(*command: str | Path) -> None:
    if status := subprocess.run(command).returncode:
        raise SystemExit(f"{command[0]} failed with status {status}.")
