# The PyInstaller bundle: one folder that is the window, the command line and the MCP server.
# make.py runs this, against the memviz that is installed in build/venv.
# ruff: noqa: F821 - PyInstaller defines Analysis, EXE, SPECPATH and the like

import sys
from fnmatch import fnmatch
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)

from folders import ICONS, NOTICES
from linux.libraries import comes_from_host, slimmed
from memviz import __version__
from notices import write_notices

LINUX, MACOS, WINDOWS = (sys.platform == name for name in ("linux", "darwin", "win32"))
COPYRIGHT = "Copyright (c) The memviz authors"

# These load parts of themselves by name, where PyInstaller cannot see it.
LAZY_PACKAGES = ["anyio", "filelock", "importlib_metadata", "memviz", "watchdog"]
# pyqtgraph imports these by name as it starts, though memviz draws without OpenGL.
HIDDEN_MODULES = ["PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets"]

UNUSED_MODULES = [
    # Qt
    *(f"PySide6.Qt{name}" for name in ("DBus", "Designer", "Network", "PrintSupport", "Qml")),
    *(f"PySide6.Qt{name}" for name in ("Quick", "Sql", "SvgWidgets", "Test", "UiTools", "Xml")),
    # What pyqtgraph and numpy can work with, or offer besides
    *("IPython", "cupy", "h5py", "matplotlib", "numba", "OpenGL", "pandas", "PIL", "scipy"),
    *(f"pyqtgraph.{name}" for name in ("examples", "flowchart", "jupyter", "opengl")),
    *(f"numpy.{name}" for name in ("distutils", "f2py", "testing")),
    # Search by meaning, which would take the bundle over 250 MB
    *("huggingface_hub", "onnxruntime", "tokenizers"),
    # Tools for developers and terminals
    *("_curses", "curses", "mcp.cli", "pkg_resources", "pytest", "readline", "setuptools"),
    *("_distutils_hack", "distutils", "lib2to3", "pydoc_data", "tkinter"),
]

UNUSED_FILES = [
    # Qt's libraries that only the plugins below would bring in
    *(f"*Qt*{name}*" for name in ("EglFS", "EglFs", "Network", "Pdf", "Qml", "Quick")),
    *("*Qt*VirtualKeyboard*", "*Qt*WlShell*", "*/opengl32sw.dll"),
    # Screens with no desktop
    *(f"*/plugins/{kind}/*" for kind in ("egldeviceintegrations", "generic")),
    *(
        f"*/platforms/*q{name}*"
        for name in ("direct2d", "eglfs", "linuxfb", "minimal", "vk", "vnc")
    ),
    *(f"*/wayland-shell-integration/lib{name}-*" for name in ("fullscreen", "ivi", "qt", "wl")),
    "*/platforminputcontexts/*virtualkeyboard*",
    # OpenGL surfaces, and networking
    *("*/plugins/xcbglintegrations/*", "*/plugins/wayland-graphics-integration-*"),
    *("*/plugins/networkinformation/*", "*/plugins/tls/*"),
    # Pictures are PNG, JPEG and SVG
    *(f"*/imageformats/*q{name}.*" for name in ("gif", "pdf", "tga", "tiff", "wbmp", "webp")),
    # memviz is in English only
    *("PySide6/*translations/*", "humanize/locale/*"),
    # How a package was installed here is of no use there
    *(f"*.dist-info/{name}" for name in ("direct_url.json", "RECORD", "sboms/*")),
    "*.pyi",
]


def is_used(name, source, kind):
    name = Path(name).as_posix()
    if any(fnmatch(name, pattern) for pattern in UNUSED_FILES):
        return False
    if kind == "SYMLINK":
        # On Linux, the libraries of each wheel find one another without the links at the top.
        return not LINUX and is_used(source, source, "DATA")
    return not (LINUX and kind == "BINARY" and comes_from_host(Path(source)))


def slim(files):
    return [
        (name, str(slimmed(Path(source))) if kind in ("BINARY", "EXTENSION") else source, kind)
        for name, source, kind in files
    ]


def windows_version(filename):
    from packaging.version import Version
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*Version(__version__).release, 0, 0, 0)[:4]
    strings = {
        "FileDescription": "memviz",
        "FileVersion": __version__,
        "InternalName": "memviz",
        "LegalCopyright": COPYRIGHT,
        "OriginalFilename": filename,
        "ProductName": "memviz",
        "ProductVersion": __version__,
    }
    # 0409 is English, and 04B0, or 1200, is Unicode.
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in strings.items()])
    return info.VSVersionInfo(
        ffi=info.FixedFileInfo(filevers=numbers, prodvers=numbers),
        kids=[
            info.StringFileInfo([table]),
            info.VarFileInfo([info.VarStruct("Translation", [0x0409, 1200])]),
        ],
    )


def executable(name, *, console):
    extras = {}
    if WINDOWS:
        extras = {"icon": str(ICONS / "memviz.ico"), "version": windows_version(f"{name}.exe")}
    return EXE(archive, found.scripts, name=name, console=console, exclude_binaries=True, **extras)


found = Analysis(
    [str(Path(SPECPATH, "launcher.py"))],
    hiddenimports=[*HIDDEN_MODULES, *(m for p in LAZY_PACKAGES for m in collect_submodules(p))],
    # Libraries look up their own versions, and keyring its back ends, in the metadata.
    datas=[*collect_data_files("memviz"), *copy_metadata("memviz", recursive=True)],
    excludes=UNUSED_MODULES,
)
binaries = [file for file in found.binaries if is_used(*file)]
datas = [file for file in found.datas if is_used(*file)]

write_notices([*found.pure, *binaries])
datas.append((str(Path("memviz/resources", NOTICES.name)), str(NOTICES), "DATA"))

archive = PYZ(found.pure)
if LINUX:
    binaries, archive.dependencies = slim(binaries), slim(archive.dependencies)
    # This hook loads Qt at every start, which an agent's hook has no time for and a server may
    # have no libraries for. Qt lies as it does in its wheel, and finds its plugins unaided.
    found.scripts = [script for script in found.scripts if script[0] != "pyi_rth_pyside6"]

# A windowed program has standard streams on macOS. On Windows it has none, and MCP needs them.
executables = [executable("memviz", console=not MACOS)]
if WINDOWS:
    executables.append(executable("memvizw", console=False))
folder = COLLECT(*executables, binaries, datas, name="memviz")

if MACOS:
    BUNDLE(
        folder,
        name="memviz.app",
        icon=str(ICONS / "memviz.icns"),
        bundle_identifier="app.memviz.memviz",
        version=__version__,
        info_plist={
            "CFBundleVersion": __version__,
            "LSApplicationCategoryType": "public.app-category.developer-tools",
            "LSMinimumSystemVersion": "14.0",
            "NSHighResolutionCapable": True,
            "NSHumanReadableCopyright": COPYRIGHT,
            "NSPrincipalClass": "NSApplication",
        },
    )
