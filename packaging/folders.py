"""Where the build reads and writes."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LOGO = ROOT / "resources/icons/memviz.svg"
BUILD = ROOT / "build"
BUNDLES = BUILD / "bundle"
ICONS = BUILD / "icons"
NOTICES = BUILD / "THIRD-PARTY-NOTICES.txt"
DIST = ROOT / "dist"
