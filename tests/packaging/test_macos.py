import plistlib
import subprocess
from pathlib import Path

import pytest

from tests.packaging.stand_ins import PACKAGING, StandIns, needs_shell, package_module

pytestmark = needs_shell

IDENTITY = "Developer ID Application: A Tester"
NOTARY = {
    "MACOS_NOTARY_KEY_FILE": "key.p8",
    "MACOS_NOTARY_KEY_ID": "the-key",
    "MACOS_NOTARY_ISSUER": "the-issuer",
}
QT = "Qt/lib/QtCore.framework"


@pytest.fixture
def tools(tmp_path, monkeypatch):
    tools = StandIns(tmp_path, monkeypatch)
    tools.add("codesign")
    tools.add("ditto", 'mkdir -p "$2"')
    tools.add("hdiutil", 'shift $(($# - 2)); { ls "$1"; readlink "$1/Applications"; } >"$2"')
    tools.add("xcrun", """echo '{"id": "7", "status": "Accepted"}'""")
    return tools


@pytest.fixture
def app(tmp_path):
    app = tmp_path / "a bundle/memviz.app"
    libraries = app / "Contents/Frameworks"
    (libraries / QT / "Versions/A").mkdir(parents=True)
    (libraries / QT / "Versions/A/QtCore").write_bytes(b"\xca\xfe\xba\xbe")
    (libraries / "QtCore").symlink_to(f"{QT}/Versions/A/QtCore")
    (libraries / "_yaml.so").write_bytes(b"\xcf\xfa\xed\xfe")
    (libraries / "notes.txt").write_text("Not code.")
    return app


@pytest.fixture
def build(tools, app, tmp_path, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    return lambda: package_module("macos").package(app, "1.2.0", tmp_path)


def test_the_image_holds_the_app_and_a_link_to_applications(build):
    [image] = build()

    assert image.match("memviz-1.2.0-macos-*.dmg")
    assert image.read_text().split() == ["Applications", "memviz.app", "/Applications"]


def test_with_no_secrets_the_app_is_signed_ad_hoc_from_the_inside_out(build, tools, app):
    tools.set(MACOS_SIGNING_IDENTITY="", **dict.fromkeys(NOTARY, ""))

    build()

    libraries, whole = tools.calls("codesign", "--force", "--sign", "-")
    inside = f"{QT}/Versions/A/QtCore", QT, "_yaml.so"
    assert libraries[4:] == [str(app / "Contents/Frameworks" / name) for name in inside]
    assert whole[-1] == str(app)
    assert "runtime" not in whole
    assert tools.calls("xcrun") == []


def test_with_secrets_it_is_hardened_then_notarised_then_stapled(build, tools):
    tools.set(MACOS_SIGNING_IDENTITY=IDENTITY, **NOTARY)

    [image] = build()

    libraries, whole, disk = tools.calls("codesign", "--force", "--sign", IDENTITY, "--timestamp")
    assert libraries[5:7] == whole[5:7] == ["--options", "runtime"]
    entitlements = Path(whole[whole.index("--entitlements") + 1]).read_bytes()
    assert plistlib.loads(entitlements)["com.apple.security.cs.allow-jit"]
    *_, signing, submission, stapling = tools.calls()
    assert (signing, disk[-1]) == (disk, str(image))
    assert submission[1:4] == ["notarytool", "submit", str(image)]
    assert " ".join(submission[4:11]) == "--key key.p8 --key-id the-key --issuer the-issuer --wait"
    assert stapling == ["xcrun", "stapler", "staple", str(image)]


@pytest.mark.parametrize(
    ("answer", "last_step"),
    [("""echo '{"id": "7", "status": "Invalid"}'""", "log"), ("exit 69", "submit")],
)
def test_an_image_that_apple_does_not_accept_fails_the_build(build, tools, answer, last_step):
    tools.set(MACOS_SIGNING_IDENTITY=IDENTITY, **NOTARY)
    tools.add("xcrun", answer)

    with pytest.raises(SystemExit, match="did not notarise"):
        build()

    assert tools.calls()[-1][1:3] == ["notarytool", last_step]


@pytest.mark.parametrize("missing", ["MACOS_SIGNING_IDENTITY", *NOTARY])
def test_a_missing_secret_is_named_before_any_work(build, tools, missing):
    tools.set(**{"MACOS_SIGNING_IDENTITY": IDENTITY, **NOTARY, missing: ""})

    with pytest.raises(SystemExit, match=missing):
        build()

    assert tools.calls() == []


def test_no_image_is_made_of_an_app_whose_signature_does_not_verify(build, tools):
    tools.add("codesign", '[ "$1" != --verify ]')

    with pytest.raises(SystemExit, match="codesign failed"):
        build()

    assert tools.calls("hdiutil") == []


def test_a_busy_volume_is_tried_again_but_not_for_ever(build, tools):
    tools.add("hdiutil", '[ -e "$0.busy" ] || { touch "$0.busy"; exit 1; }')
    build()
    assert len(tools.calls("hdiutil")) == 2

    tools.add("hdiutil", "exit 1")
    with pytest.raises(SystemExit, match="hdiutil could not make"):
        build()


def import_secrets(folder):
    command = PACKAGING / "macos/import-secrets", folder
    return subprocess.run(command, capture_output=True, text=True)


def test_secrets_become_settings_and_no_secrets_become_none(tools, tmp_path):
    tools.add("security", f"""echo '  1) 0A1B "{IDENTITY}"'""")
    done = import_secrets(tmp_path)
    assert (done.returncode, done.stdout, tools.calls()) == (0, "", [])

    tools.set(MACOS_CERTIFICATE="cDEy", MACOS_NOTARY_KEY="first\nsecond")
    done = import_secrets(tmp_path)

    key = tmp_path / "notary.p8"
    assert done.stdout == f"MACOS_SIGNING_IDENTITY=0A1B\nMACOS_NOTARY_KEY_FILE={key}\n"
    assert (key.read_text(), key.stat().st_mode & 0o777) == ("first\nsecond\n", 0o600)
    assert list(tmp_path.glob("*.p12")) == []


def test_a_certificate_of_another_kind_is_refused(tools, tmp_path):
    tools.add("security", """echo '  1) 0A1B "Apple Development: A Tester"'""")
    tools.set(MACOS_CERTIFICATE="cDEy")

    done = import_secrets(tmp_path)

    assert (done.returncode, done.stdout) == (1, "")
    assert "no valid Developer ID Application" in done.stderr
