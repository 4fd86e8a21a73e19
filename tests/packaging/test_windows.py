import re

import pytest

from tests.packaging.stand_ins import PACKAGING, StandIns, needs_shell, package_module

pytestmark = needs_shell

THUMBPRINT = "0123456789" * 4


@pytest.fixture
def tools(tmp_path, monkeypatch):
    tools = StandIns(tmp_path, monkeypatch)
    tools.set(LOCALAPPDATA=tmp_path / "Local", **{"ProgramFiles(x86)": tmp_path / "Program $"})
    return tools


@pytest.fixture
def build(tools, tmp_path):
    def build(version="1.2.0"):
        return package_module("windows").package(tmp_path / "a bundle", version, tmp_path)

    return build


def definitions(tools):
    [call] = tools.calls("ISCC")
    return dict(word[2:].partition("=")[::2] for word in call if word.startswith("/D"))


def test_the_script_gets_each_name_that_it_uses_and_is_not_signed_unasked(build, tools, tmp_path):
    tools.add("ISCC")
    tools.set(WINDOWS_SIGNING_THUMBPRINT="")

    [installer] = build()

    script = PACKAGING / "windows/memviz.iss"
    used = set(re.findall(r"\{#(\w+)\}", script.read_text()))
    assert set(definitions(tools)) == used - set(re.findall(r"#define (\w+)", script.read_text()))
    assert definitions(tools)["Bundle"] == str(tmp_path / "a bundle")
    assert installer == tmp_path / "memviz-1.2.0-windows-x64-setup.exe"
    assert tools.calls()[0][-3:] == [f"/O{tmp_path}", f"/F{installer.stem}", str(script)]


@pytest.mark.parametrize("version", ["1.2.0", "1.2.0rc1", "1.2.0.dev3"])
def test_the_version_of_the_file_is_only_numbers(build, tools, version):
    tools.add("ISCC")

    build(version)

    assert (definitions(tools)["Version"], definitions(tools)["FileVersion"]) == (version, "1.2.0")


def test_a_certificate_is_used_through_the_newest_signtool(build, tools, tmp_path):
    tools.add("ISCC")
    tools.set(WINDOWS_SIGNING_THUMBPRINT=THUMBPRINT)
    for kit in "10.0.26100.0", "10.0.19041.0":
        tools.add(tmp_path / f"Program $/Windows Kits/10/bin/{kit}/x64/signtool.exe")

    build()

    [command] = [word for word in tools.calls()[0] if word.startswith("/Ssigntool=")]
    program = f"{tmp_path}/Program $$/Windows Kits/10/bin/10.0.26100.0/x64/signtool.exe"
    assert command.startswith(f"/Ssigntool=$q{program}$q sign /sha1 {THUMBPRINT} ")
    assert command.endswith(" $f")
    assert "Signed" in definitions(tools)


@pytest.mark.parametrize(
    ("thumbprint", "cause"), [(THUMBPRINT, "needs signtool"), ("01 23", "40 hexadecimal digits")]
)
def test_a_build_that_cannot_be_signed_as_asked_fails(build, tools, thumbprint, cause):
    tools.add("ISCC")
    tools.set(WINDOWS_SIGNING_THUMBPRINT=thumbprint)

    with pytest.raises(SystemExit, match=cause):
        build()

    assert tools.calls() == []


def test_inno_setup_is_installed_once_if_it_is_missing(build, tools, tmp_path):
    download = tools.add(tmp_path / "download/Inno Setup 6/ISCC.exe").parents[1]
    (tmp_path / "Local").mkdir()
    tools.add("winget", f'mv "{download}" "$LOCALAPPDATA/Programs"')

    build()
    build()

    assert [call[0] for call in tools.calls()] == ["winget", "ISCC", "ISCC"]


def test_inno_setup_is_asked_for_if_it_cannot_be_installed(build, tools):
    tools.add("winget", "exit 1")

    with pytest.raises(SystemExit, match="Install Inno Setup"):
        build()


def test_a_script_that_does_not_compile_fails_the_build(build, tools):
    tools.add("ISCC", "exit 2")

    with pytest.raises(SystemExit, match="failed with status 2"):
        build()
