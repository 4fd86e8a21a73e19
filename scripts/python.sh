# shellcheck shell=sh
# Sourced by scripts that make an environment. find_python sets $python.

suitable() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

find_python() {
    if [ -n "${PYTHON:-}" ]; then
        set -- "$PYTHON"
    else
        set -- python3 python3.14 python3.13 python3.12 python3.11 python
    fi
    for python; do
        if suitable "$python"; then return; fi
    done
    echo "memviz needs Python 3.11 or newer, and found none among: $*"
    echo "Install one, or set PYTHON to its path."
    exit 1
}
