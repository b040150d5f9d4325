# The PyInstaller recipe for every system. packaging/README.md says how to run it.
import shutil
import sys
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from PyInstaller.utils.hooks import collect_data_files, collect_submodules
from PySide6.QtGui import QImage

from leukostation import __version__

here = Path(SPECPATH)
root = here.parent
icon = str(Path(workpath) / "icon.png")
QImage(str(root / "resources" / "icon.svg")).save(icon)

# The station draws with plain widgets, so none of these is ever loaded. Some are GPL only, as is readline.
UNUSED = (
    *("Qml", "Quick", "Pdf", "libqpdf", "VirtualKeyboard", "virtualkeyboard", "EglFS", "EglFs", "egldevice", "libqeglfs"),
    *("Qt6Network", "QtNetwork", "plugins/tls", "networkinformation", "tuiotouch", "libqvnc"),
    *("gtk", "libgdk", "libatk", "cairo", "pango", "pixman", "readline"),
)
# TIFF's usual compressions, and PNG. The other codecs are two thirds of imagecodecs.
CODECS = ("imcd", "shared", "shared_cython", "png", "zlib", "deflate", "zstd", "lzma", "jpeg", "ljpeg", "jpegsof3", "webp")


def needed(name, found):
    found[name] = package = distribution(name)
    for requirement in map(Requirement, package.requires or ()):
        if requirement.name not in found and (not requirement.marker or requirement.marker.evaluate({"extra": ""})):
            needed(requirement.name, found)
    return found


licences = [(str(root / "LICENSE"), "licences/leukostation"), (str(here / "NOTICE.md"), "licences")] + [
    (str(file.locate()), f"licences/{name}")
    for name, package in needed("leukostation", {}).items()
    for file in package.files or ()
    if any(word in file.name.lower() for word in ("licen", "copying", "notice")) and file.suffix not in (".py", ".pyc")
]
licences += [(str(path), "licences/texts") for name in ("LGPL-3", "GPL-3", "LGPL-2.1", "Apache-2.0") for path in Path("/usr/share/common-licenses").glob(name)]
analysis = Analysis(
    [str(root / "ui" / "__main__.py")],
    hiddenimports=[
        "leukostation_resources",
        *collect_submodules("leukostation", lambda name: "training" not in name),
        *collect_submodules("leukostation_ui"),
        *(f"imagecodecs._{codec}" for codec in CODECS),
    ],
    datas=collect_data_files("leukostation_resources") + licences,
    excludes=["torch", "tkinter", "readline", "matplotlib", "pytest", "pillow_heif", "leukostation.training", "setuptools", "sklearn.datasets", "sklearn.ensemble", "skimage.data"],
)
binaries = [entry for entry in analysis.binaries if not any(word in entry[0] for word in UNUSED)]
datas = [entry for entry in analysis.datas if "translations" not in entry[0] and not any(word in entry[0] for word in UNUSED)]
modules = PYZ(analysis.pure)
# Windows wants one program with a console, for the command, and one without, for the menu entry.
programs = {"leukostation": True, "leukostation-window": False} if sys.platform == "win32" else {"leukostation": sys.platform != "darwin"}
executables = [
    EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=None if sys.platform == "linux" else icon)
    for name, console in programs.items()
]
folder = COLLECT(*executables, binaries, datas, name="leukostation")
if sys.platform == "linux":
    for source in (here / "linux" / "install", root / "resources" / "icon.svg"):
        shutil.copy(source, Path(DISTPATH) / "leukostation")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="LeukoStation.app",
        icon=icon,
        version=__version__,
        bundle_identifier="org.leukostation.station",
        info_plist={"NSCameraUsageDescription": "LeukoStation uses the microscope's camera to find and count white blood cells."},
    )
