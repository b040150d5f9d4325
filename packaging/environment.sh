# Sourced by ./run, ./test and .ci/run: makes .venv with the right Python and packages, once.
root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
qt_libraries=(
    libegl1 libgl1 libfontconfig1 libdbus-1-3 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4
    libxcb-image0 libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 fonts-noto-core fonts-noto-cjk
)
export UV_SYSTEM_CERTS=1
export PATH="$root/.venv/bin:$PATH:$root/.tools/bin"

install_qt_libraries() {
    command -v dpkg-query >/dev/null || return 0
    local missing=() name
    for name in "${qt_libraries[@]}"; do
        # Newer systems add t64 to some names.
        [[ "$(dpkg-query -Wf '${Status}' "$name" "${name}t64" 2>/dev/null || true)" == *"ok installed"* ]] || missing+=("$name")
    done
    if ((${#missing[@]} == 0)); then
        return 0
    elif ((EUID == 0)) && apt-get update -qq >&2 &&
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2; then
        return 0
    fi
    echo "The window and the PDF need these. Run: sudo apt-get install ${missing[*]}" >&2
}

need_uv() {
    if ! command -v uv >/dev/null; then
        python3 -m venv "$root/.tools"
        "$root/.tools/bin/pip" install --quiet uv >&2
    fi
}

# Arguments go to `uv pip install`. With nothing changed this needs no network.
prepare() {
    local stamp
    stamp="$root/.venv/ready-$({ cat "$root/pyproject.toml" "$root/.python-version"; echo "$root $*"; } | cksum | cut -d' ' -f1)"
    install_qt_libraries
    [[ -e $stamp ]] && return 0
    echo "Setting up $root/.venv" >&2
    need_uv
    (cd "$root" && uv venv --quiet --allow-existing .venv && uv pip install --quiet --compile-bytecode --python .venv --editable . "$@")
    touch "$stamp"
}
